//! More methods of std swapped for their counterparts, or dropped.

use super::{call::*, respelt::*, *};

/// In pairs that have the same signature.
const OF_TEXT: &str = "find rfind strip_prefix strip_suffix split_once rsplit_once trim_start_matches \
    trim_end_matches to_lowercase to_uppercase to_ascii_lowercase to_ascii_uppercase";
const OF_SLICES: &str =
    "strip_prefix strip_suffix split_first split_last to_ascii_lowercase to_ascii_uppercase";
const OF_PRIMITIVES: &str = "rotate_left rotate_right leading_zeros trailing_zeros to_be_bytes to_le_bytes \
    to_ascii_lowercase to_ascii_uppercase";
const OF_ITERATORS: &str = "min_by max_by min_by_key max_by_key";
const OF_TWO_ENDED: &str = "find rfind position rposition";
const CHANGE_CASE: &str = "to_lowercase to_uppercase to_ascii_lowercase to_ascii_uppercase";
/// Their results borrow nothing.
const GIVE_OWN_RESULT: &str =
    "position rposition rotate_left rotate_right leading_zeros trailing_zeros to_be_bytes to_le_bytes";

pub fn swap(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let call = Call::any(whole, at)?;
    let Call { receiver, ref name, .. } = call;
    let tables = [OF_TEXT, OF_SLICES, OF_PRIMITIVES, OF_ITERATORS, OF_TWO_ENDED];
    let guess = tables.into_iter().find_map(|pairs| counterpart(pairs, name))?;
    let is_std = !at.options.facts.defines(name);
    let has_character = matches!(call.argument.and_then(literal), Some(syn::Lit::Char(_)));
    let is_on_text = is_text(at, receiver) || (is_std && has_character);
    let class = if is_on_text { Class::Text } else { at.type_of(receiver).class };
    let known = match (class, receiver) {
        (Class::Text, _) => counterpart(OF_TEXT, name),
        (Class::Slice, _) => counterpart(OF_SLICES, name),
        (Class::Other, Expr::MethodCall(source)) if at.is_iterator(receiver) => {
            let is_slice = source.method == "iter" && at.type_of(&source.receiver).class == Class::Slice;
            let has_two_ends = is_slice
                || (name.ends_with("find") && is_text(at, &source.receiver) && source.method == "chars");
            counterpart(OF_ITERATORS, name).or(counterpart(OF_TWO_ENDED, name).filter(|_| has_two_ends))
        }
        // Only text has these, or types that have both of a pair.
        (Class::Other, _) => counterpart(OF_TEXT, name).filter(|_| {
            is_std && (name.contains("ascii") || name.contains("split_once") || name.ends_with("_matches"))
        }),
        _ => counterpart(OF_PRIMITIVES, name),
    };
    let to = known.unwrap_or(guess);
    let spelling = (call.renamed(to), (call.syntax.method.span().byte_range(), to.into()));
    let result_borrows = !(is_among(name, CHANGE_CASE)
        || is_among(name, GIVE_OWN_RESULT)
        || (class == Class::Text && name.ends_with("find")));
    let site = site(at, whole, role, vec![spelling])
        .unless(known.is_none() || call.syntax.turbofish.is_some(), NOT_STD);
    Some(site.unless(needs_temporaries(whole, result_borrows), NEEDS_TEMPORARIES))
}

fn is_text(at: &Analysis, value: &Expr) -> bool {
    match unparenthesized(value) {
        Expr::Index(it) => is_text(at, &it.expr),
        // A character's case is an iterator.
        Expr::MethodCall(it) if calls(value, CHANGE_CASE) => is_text(at, &it.receiver),
        Expr::MethodCall(it) if calls(value, "trim trim_start trim_end") => {
            !at.options.facts.defines(&it.method.to_string())
        }
        value => at.type_of(value).class == Class::Text,
    }
}

pub fn swap_take_and_skip(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let call = Call::of(whole, at, "take skip", 1)?;
    let edit = call.renamed(counterpart("take skip", &call.name)?);
    let site = chain::wrapping(at, &call, role, edit, "portioned");
    Some(site.unless(!role.is_consumed, "other code may name the iterator's type"))
}

/// For calls that give their receiver back with a change.
pub fn drop_change(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let call = Call::of(whole, at, CHANGE_CASE, 0)
        .or_else(|| Call::of(whole, at, "abs round", 0))
        .or_else(|| Call::of(whole, at, "clamp", 2))?;
    let Call { receiver, ref name, .. } = call;
    let changes_case = is_among(name, CHANGE_CASE);
    let (known, is_text, bytes) = (at.type_of(receiver), is_text(at, receiver), at.bytes(whole));
    let gives_text = is_text || (changes_case && !name.contains("ascii"));
    if gives_text && known.class == Class::Char {
        return None;
    }
    let replacement = if gives_text { ".to_string()" } else { "" }.into();
    let edit = Edit { family: Operator::Call, replacement, ..call.dropped(call.outcome()) };
    // A variable stays where it is, since the method may only borrow it.
    let (first, value): (Template, Template) = match at.is_local_place(receiver) {
        true => ("()".into(), at.bytes(receiver).into()),
        false if gives_text => (template!("&($value)", value = at.bytes(receiver)), "(*__value)".into()),
        false => (at.bytes(receiver).into(), "__value".into()),
    };
    let text = "(match ($first) { __value => $switch::seen($key, if !$switch::on($key) { $value $tail } else { $switch::unchanged(&$value) }) },).0";
    let new = template!(text, first, value, tail = edit.bytes.clone());
    let is_known = is_text || known.is_scalar();
    let may_be_moved = !gives_text && !is_known && is_place(receiver) && !at.is_local_place(receiver);
    let is_borrow = !gives_text && known.held != Held::Directly;
    let may_be_own = at.options.facts.defines(name) || known.name.is_some() || (changes_case && !gives_text);
    let may_change_type = may_be_moved || is_borrow || at.may_be_packed(receiver);
    let has_temporaries = call.syntax.args.iter().any(|it| needs_temporaries(it, false) || steers_flow(it));
    let site = Site::new(Code::Other, [Edit { probed: !is_known, ..edit }], (bytes, new))
        .doubting((!is_known).then_some(Doubt::Switch))
        .unless(!is_known && may_be_own, NOT_STD)
        .unless(may_change_type, "its receiver may not have the type of its result")
        .unless(call.syntax.args.iter().any(|it| at.drops_early_in_an_arm(it, role)), DROPS_EARLY)
        .unless(role.semicolon.is_some(), Pointless("its result is not used"));
    Some(site.unless(has_temporaries, NEEDS_TEMPORARIES))
}
