//! Statements, match arms and fields deleted, and `break` swapped with `continue`.

use super::*;
use syn::Pat;

/// Each field's mutant repeats the whole literal.
const MOST_FIELDS: usize = 16;
const MAY_DIVERGE: Withheld =
    Unproven("nothing shows that the call returns, and later code may rely on it not to");

pub fn delete(expr: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let end = role.semicolon?;
    let (statement, name) = (at.bytes(expr).start..end, callee(expr).unwrap_or_default());
    let call = without_waiting(expr);
    let assigns_inside = || runs_any(call, |inner| matches!(inner, Expr::Assign(_)));
    let obstacle = match expr {
        Expr::Assign(assignment) if steers_flow(&assignment.right) => Some(STEERS_FLOW),
        Expr::Assign(assignment) => (!at.only_overwrites(&assignment.left, &statement))
            .then_some("without it, its target may have no value or hold a stale borrow"),
        Expr::Binary(binary) if assigns(binary.op) => assigns_inside().then_some(STEERS_FLOW),
        Expr::Macro(it) if is_among(&last_name(&it.mac.path), "print println write writeln try r#try") => {
            None
        }
        Expr::Try(_) | Expr::Await(_) if matches!(call, Expr::Macro(it) if is_transparent(&it.mac)) => None,
        _ if !matches!(call, Expr::Call(_) | Expr::MethodCall(_)) => return None,
        _ if !role.is_unit && !is_tried(expr) => {
            Some("its block has no value, so the call must never return")
        }
        _ if at.may_diverge(call) => Some("the call may never return, and later code may rely on that"),
        _ => assigns_inside().then_some(STEERS_FLOW),
    };
    // An attribute left behind would bear on the next statement.
    let replacement = if at.attributes_of(expr).is_empty() { "" } else { "{}" };
    let edit = deletion(statement.clone(), replacement, format!("`{}`", at.source.quote(&statement)));
    let discards = discards(at, &statement);
    let only_moves = is_among(&name, "drop forget") && !discards.is_empty();
    let new = template!("if !$switch::on($key) { $statement } else { $discards };", statement, discards);
    let is_call = matches!(expr, Expr::Call(_) | Expr::MethodCall(_));
    let may_diverge = role.ends.is_some_and(|branch| is_call && at.may_need_to_diverge(expr, branch));
    let site = Site::new(Code::Other, [edit], (statement.clone(), new))
        .unless(may_diverge, MAY_DIVERGE)
        .unless(at.may_need_a_move(&statement), MAY_MOVE)
        .unless(at.may_settle_a_type(&statement), Unproven("it may settle a type that the function looks at"))
        .unless(obstacle.is_some(), obstacle.unwrap_or_default())
        .unless(only_moves, "later code needs the move, which is all that it does");
    let hints = "reserve reserve_exact shrink_to shrink_to_fit";
    // A collection's `reserve` gives nothing to wait for or to fail with.
    let is_spared = at.reserves_a_thing(call) || matches!(expr, Expr::Try(_) | Expr::Await(_));
    let rule = if is_spared { Withheld::Spared(Noise::Capacity) } else { Noise::Capacity.into() };
    Some(site.unless(calls(call, hints), rule))
}

/// What stands before any `?` and `.await`.
fn without_waiting(expr: &Expr) -> &Expr {
    match expr {
        Expr::Try(syn::ExprTry { expr, .. }) | Expr::Await(syn::ExprAwait { base: expr, .. }) => {
            without_waiting(expr)
        }
        other => other,
    }
}

fn is_tried(expr: &Expr) -> bool {
    matches!(expr, Expr::Try(_)) || matches!(expr, Expr::Await(awaited) if is_tried(&awaited.base))
}

fn deletion(bytes: Range<usize>, replacement: &str, code: String) -> Edit {
    let change = (bytes.clone(), replacement.into());
    Edit::new(Operator::Statement, change, format!("delete {code}"), Watch::Effect { code })
        .named(bytes, "delete")
}

pub fn swap_loop_exit(exit: &Expr, _: &Role, at: &Analysis) -> Option<Site> {
    let (label, from, to) = match exit {
        Expr::Break(syn::ExprBreak { label, expr: None, .. }) => (label, "break", "continue"),
        Expr::Continue(syn::ExprContinue { label, .. }) => (label, "continue", "break"),
        _ => return None,
    };
    let (label, exit) = (label.as_ref().map(ToString::to_string), at.bytes(exit));
    let target = at.function.loops.iter().rfind(|target| label.is_none() || target.label == label)?;
    let statement = target.statements.iter().find(|statement| statement.contains(&exit.start))?;
    // What only this path runs: the statement around the exit, or all before an exit at the top.
    let start = if statement.start == exit.start { target.statements[0].start } else { statement.start };
    let is_last_turn = at.may_keep_a_borrow(start..exit.end, exit.end)
        || at.is_refilled(target.bytes.start..exit.start, statement.start..target.bytes.end);
    let may_lack_value = !at.can_repeat(start..exit.end, target.repeats) || (from == "break" && is_last_turn);
    let edit = Edit {
        description: format!("replace `{from}` with `{to}`"),
        watch: Watch::Value { code: from.into(), becomes: to.into() },
        ..deletion(exit.start..exit.start + from.len(), to, String::new())
    };
    let text = "(if $switch::on($key) { $to $label } else { $exit })";
    let new = template!(text, to, label = label.unwrap_or_default(), exit);
    let site = Site::new(Code::Other, [edit], (exit, new)).unless(!target.may_end, "the loop needs a value");
    Some(site.unless(may_lack_value, "on the other path, a variable may be moved, borrowed or unset"))
}

pub fn delete_arm(choice: &ExprMatch, index: usize, at: &Analysis) -> Option<Site> {
    let (arm, later) = choice.arms[index..].split_first()?;
    let has_fallback = later.last().is_some_and(|it| matches!(it.pat, Pat::Wild(_)) && it.attrs.is_empty());
    if !has_fallback || matches!(arm.pat, Pat::Guard(_)) {
        return None;
    }
    let pattern = arm.pat.span().byte_range();
    let edit =
        deletion(arm.span().byte_range(), "", format!("the match arm `{}`", at.source.quote(&pattern)));
    let new = template!("$pattern if !$switch::on($key)", pattern);
    let is_equivalent = is_like_the_rest(at, arm, later);
    let site = Site::new(Code::Other, [edit], (pattern, new)).unless(is_equivalent, Noise::Equivalent);
    Some(site.unless(at.may_borrow_for_good(choice, arm), Unproven("what the arm borrows may outlive it")))
}

/// Whether the only later arm does just what this one does.
pub fn is_like_the_rest(at: &Analysis, arm: &syn::Arm, later: &[syn::Arm]) -> bool {
    let result = |arm: &syn::Arm| at.source.digest(&at.bytes(&arm.body));
    matches!(later, [last] if result(arm) == result(last))
}

pub fn delete_fields(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let Expr::Struct(literal @ syn::ExprStruct { rest: Some(base), .. }) = whole else { return None };
    let (bytes, mut edits, mut arms) = (at.bytes(whole), Vec::new(), Vec::new());
    let stays_whole = is_place(base) || at.has_own_drop(&literal.path);
    for (pair, variant) in literal.fields.pairs().zip(1..=u8::MAX) {
        let (field, deleted) = (*pair.value(), pair.span().byte_range());
        let must_be_copied = stays_whole && !at.type_of(&field.expr).is_scalar();
        let mut edit = deletion(deleted.clone(), "", format!("the field `{}`", member_name(&field.member)));
        (edit.variant, edit.attributes) = (variant, field.attrs.clone());
        edit.watch = Watch::Outcome { code: at.quote(&field.expr) };
        edits.push(edit.unless(must_be_copied, "the base lives on, and the field is not known to be `Copy`"));
        let (before, after) = (plain(bytes.start..deleted.start), plain(deleted.end..bytes.end));
        if !must_be_copied {
            arms.push(template!("$variant => $before $after,", variant, before, after));
        }
    }
    // In a match arm temporaries end sooner, and each copy of a closure has its own type.
    let is_owned = |value: &Expr| calls(value, "to_string to_owned to_vec clone len");
    let can_be_copied = |value: &Expr| is_calm(value) || !respelt::needs_temporaries(value, !is_owned(value));
    let is_unique = !literal.fields.iter().map(|field| &field.expr).chain([&**base]).all(can_be_copied)
        || at.source.words(&bytes).any(|word| matches!(word, "|" | "async"))
        || !discards(at, &bytes).is_empty();
    let has_arms = !arms.is_empty();
    let mut site = Site::new(Code::Other, edits, pick(arms, bytes.clone()))
        .unless(at.may_need_a_move(&bytes), MAY_MOVE)
        .unless(literal.fields.len() > MOST_FIELDS, "the struct has too many fields to repeat for each")
        .unless(is_unique, "the struct holds a closure, a temporary or a move, and cannot be written twice")
        .unless(steers_flow(whole), STEERS_FLOW)
        .unless(at.drops_early_in_an_arm(whole, role), DROPS_EARLY);
    site.rewrites.retain(|_| has_arms);
    Some(site)
}
