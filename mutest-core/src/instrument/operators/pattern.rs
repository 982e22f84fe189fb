//! Patterns narrowed: a range loses an end, and a choice one of its alternatives.

use super::*;
use crate::instrument::visit::{self, Visit};
use syn::{Lit, Pat};

/// Each mutant repeats the pattern.
const MOST_MUTANTS: usize = 16;

struct Narrowing {
    change: Change,
    /// The range or choice, and what it no longer matches.
    part: Range<usize>,
    lost: String,
    /// One value that it no longer matches.
    example: Option<Turn>,
}

/// `deletion` is the site that deletes this arm. A pattern has one guard, so the two become one site.
pub fn narrow_arm(
    choice: &ExprMatch,
    index: usize,
    at: &Analysis,
    deletion: &mut Option<Site>,
) -> Option<Site> {
    let (arm, later) = choice.arms[index..].split_first()?;
    let takes_all = |pattern: &Pat| {
        matches!(pattern, Pat::Wild(_))
            || matches!(pattern, Pat::Ident(it) if it.subpat.is_none() && is_binding(it))
    };
    if !later.iter().any(|it| takes_all(&it.pat) && it.attrs.is_empty()) {
        return None;
    }
    let may_lend = !matches!(arm.pat, Pat::Guard(_)) && at.may_borrow_for_good(choice, arm);
    let mut site =
        narrow(at, &choice.expr, &arm.pat)?.unless(may_lend, Unproven("what the arm borrows may outlive it"));
    let is_equivalent = statement::is_like_the_rest(at, arm, later);
    site.edits = site.edits.into_iter().map(|edit| edit.unless(is_equivalent, Noise::Equivalent)).collect();
    if let Some(mut deleting) = deletion.take_if(|_| site.withheld.is_empty()) {
        for edit in &mut deleting.edits {
            edit.withheld.splice(..0, deleting.withheld.iter().copied());
        }
        site.edits.splice(..0, deleting.edits);
    }
    Some(site)
}

/// In `matches!`, and in a `let` that is a condition.
pub fn narrow_test(whole: &Expr, _: &Role, at: &Analysis) -> Option<Site> {
    match whole {
        Expr::Macro(call) if !at.options.facts.defines_macro("matches") => {
            matches_arguments(&call.mac).and_then(|(value, pattern)| narrow(at, &value, &pattern))
        }
        Expr::Let(test) if !has_binding(&test.pat) => {
            let mut site = narrow(at, &test.expr, &test.pat)?;
            let pattern = site.rewrites.remove(0).1.into_plain();
            let value = at.bytes(&test.expr);
            let new = template!("(match ($value) { $pattern => true, _ => false })", value, pattern);
            site.rewrites.push((at.bytes(whole), new));
            Some(site.unless(!is_calm(&test.expr), respelt::NEEDS_TEMPORARIES))
        }
        _ => None,
    }
}

fn narrow(at: &Analysis, value: &Expr, guarded: &Pat) -> Option<Site> {
    let (pattern, guard) =
        if let Pat::Guard(it) = guarded { (&*it.pat, Some(&*it.guard)) } else { (guarded, None) };
    // The guard looks at a part that binds nothing. Other fields of a place may be moved or borrowed.
    let has_fields = is_place(value) && matches!(pattern, Pat::Struct(_) | Pat::Tuple(_));
    let is_whole = !has_binding(pattern) && !has_fields;
    let (part, own_name) = if is_whole { (pattern, None) } else { first_scalar_choice(pattern)? };
    let name = own_name.clone().unwrap_or("__value".into());
    let found = Vec::from_iter(visit::patterns_in(part).into_iter().flat_map(|it| narrowings(at, it)));
    let (all, inner) = (pattern.span().byte_range(), part.span().byte_range());
    let step = found.len().div_ceil(MOST_MUTANTS).max(1);
    let (is_scalar, subject) = (is_scalar(part, true), at.quote(value));
    let (mut edits, mut tests) = (Vec::new(), Vec::new());
    // Variant 1 is the deletion of the arm.
    for (narrowing, variant) in found.into_iter().step_by(step).zip(2..) {
        let Narrowing { change: (changed, replacement), part, lost, example } = narrowing;
        let (before, after) = (plain(inner.start..changed.start), plain(changed.end..inner.end));
        let text = "match $value { $before $replacement $after => true, _ => false },";
        let value = if is_whole { "*__value" } else { &name };
        tests.push(template!(text, value = value, before, replacement, after));
        let code = at.source.quote(&part);
        let description = format!("drop `{lost}` from the pattern `{code}`");
        let watch = if is_scalar {
            let left = if is_whole { subject.clone() } else { "the value".into() };
            Watch::Comparison { code, left, right: String::new(), turns_at: example }
        } else {
            let [before, after] = [all.start..part.start, part.end..all.end].map(|it| at.source.quote(&it));
            Watch::Condition { code: format!("matches!({subject}, {before}{lost}{after})"), forced: false }
        };
        let edit =
            Edit::new(Operator::Pattern, (changed, replacement), description, watch).named(part, &lost);
        edits.push(Edit { variant, ..edit.of_value(true) });
    }
    let (own_guard, end) = match guard {
        Some(guard) => (
            template!(if binds(guard) { "&& $guard" } else { "&& ($guard)" }, guard = at.bytes(guard)),
            at.bytes(guard).end,
        ),
        None => (Template::default(), all.end),
    };
    let binding = match own_name {
        Some(_) => "",
        None if is_whole => "ref __value @",
        None => "__value @",
    };
    let new = template!(
        "$before $binding ($inner) $after if (!$switch::hot($key) || $switch::narrowed($key, $seen, &[false, $tests])) $own_guard",
        before = all.start..inner.start,
        binding = binding,
        after = inner.end..all.end,
        seen = if is_scalar { format!("&{name}") } else { "&()".into() },
        tests = Template::from_iter(tests),
        inner,
        own_guard,
    );
    let outlives_await = !is_scalar && at.function.last_await > all.start;
    let site = (!edits.is_empty()).then(|| Site::new(Code::Other, edits, (all.start..end, new)))?;
    let cannot_borrow = is_whole && (at.may_be_packed(value) || outlives_await);
    Some(site.unless(cannot_borrow, "the matched value may not be borrowed"))
}

fn is_binding(name: &syn::PatIdent) -> bool {
    name.subpat.is_some() || name.by_ref.is_some() || !name.ident.to_string().starts_with(char::is_uppercase)
}

fn has_binding(pattern: &Pat) -> bool {
    bindings_in(pattern).any(is_binding)
        || visit::patterns_in(pattern).iter().any(|part| matches!(part, Pat::Macro(_)))
}

/// Whether it matches a number or a character, or else text where that is allowed.
fn is_scalar(pattern: &Pat, or_text: bool) -> bool {
    match pattern {
        Pat::Or(choice) => choice.cases.iter().all(|case| is_scalar(case, or_text)),
        Pat::Paren(inner) => is_scalar(&inner.pat, or_text),
        Pat::Range(_) => true,
        Pat::Lit(it) => {
            matches!(it.lit, Lit::Int(_) | Lit::Char(_) | Lit::Byte(_))
                || (or_text && matches!(it.lit, Lit::Str(_)))
        }
        _ => false,
    }
}

/// With the name that it is bound to. It is outside any other choice, whose alternatives would all have
/// to bind it, and outside any other binding, which may be a mutable borrow.
fn first_scalar_choice(pattern: &Pat) -> Option<(&Pat, Option<String>)> {
    struct Search<'p>(Option<(&'p Pat, Option<String>)>);
    impl<'p> Visit<'p> for Search<'p> {
        fn visit_pat(&mut self, pattern: &'p Pat) {
            let (part, name) = match pattern {
                Pat::Or(_) | Pat::Range(_) => (pattern, None),
                Pat::Ident(syn::PatIdent { ident, subpat: Some((_, part)), .. }) => {
                    (&**part, Some(ident.to_string()))
                }
                _ => return visit::visit_pat(self, pattern),
            };
            if self.0.is_none() && is_scalar(part, false) {
                self.0 = Some((part, name));
            }
        }
    }
    let mut search = Search(None);
    search.visit_pat(pattern);
    search.0
}

/// Those of the pattern itself, and not of its parts.
fn narrowings(at: &Analysis, pattern: &Pat) -> Vec<Narrowing> {
    let narrowing = |change, lost, example: Option<String>, boundary| {
        let example = example.map(|value| Turn { is_argument: false, left: true, value, boundary });
        Narrowing { change, part: pattern.span().byte_range(), lost, example }
    };
    let mut found = Vec::new();
    match pattern {
        Pat::Or(choice) if choice.cases.len() > 1 => {
            let cases = Vec::from_iter(choice.cases.iter().map(|case| case.span().byte_range()));
            for (index, (case, bytes)) in choice.cases.iter().zip(&cases).enumerate() {
                let changed =
                    if index == 0 { bytes.start..cases[1].start } else { cases[index - 1].end..bytes.end };
                let example = match case {
                    Pat::Range(range) => range.start.as_deref().map(|start| at.text(start).into()),
                    _ => Some(at.source.text[bytes.clone()].into()),
                };
                found.push(narrowing((changed, String::new()), at.source.quote(bytes), example, false));
            }
        }
        Pat::Range(range) => {
            for (change, lost) in ends(at, range) {
                found.push(narrowing(change, lost.clone(), Some(lost), true));
            }
        }
        _ => {}
    }
    found
}

/// Each change that takes one value off a range, with that value.
fn ends(at: &Analysis, range: &syn::PatRange) -> Vec<(Change, String)> {
    let is_closed = matches!(range.limits, syn::RangeLimits::Closed(_));
    let [start, end] = [&range.start, &range.end].map(|end| end.as_deref());
    let [first, last] = [start, end].map(|end| end.and_then(code_point));
    let is_wide = first.zip(last).is_none_or(|(first, last)| last - first > i128::from(!is_closed));
    // Beside a constant or an open end, a literal may be its type's limit.
    let has_room = |value: i128| {
        first.zip(last).is_some()
            || (value.unsigned_abs() > 1 && ![127, 128, 255].contains(&value.unsigned_abs()))
    };
    let mut changes = Vec::new();
    if first.is_some_and(|it| has_room(it) || it == 1)
        && let Some(start) = start
        && let Some(moved) = stepped(start, 1)
    {
        changes.push(((at.bytes(start), moved), at.text(start).into()));
    }
    if last.is_some_and(has_room)
        && let Some(end) = end
        && let Some(moved) = stepped(end, -1)
    {
        let lost = if is_closed { at.text(end).into() } else { moved.clone() };
        changes.push(((at.bytes(end), moved), lost));
    }
    changes.retain(|_| is_wide);
    changes
}

fn code_point(end: &Expr) -> Option<i128> {
    match literal(end)? {
        Lit::Int(it) => it.base10_parse().ok(),
        Lit::Char(it) => Some(u32::from(it.value()).into()),
        Lit::Byte(it) => Some(it.value().into()),
        _ => None,
    }
}

/// The literal of the same kind that is `step` further on.
pub fn stepped(end: &Expr, step: i8) -> Option<String> {
    let Lit::Int(number) = literal(end)? else { return character::moved(literal(end)?, step) };
    let value = code_point(end)?.checked_add(step.into())?;
    let is_hex = number.to_string().starts_with("0x") && value >= 0;
    let digits = if is_hex { format!("{value:#x}") } else { value.to_string() };
    Some(digits + number.suffix())
}
