//! Links of iterator chains swapped or dropped.

use super::{call::*, *};

const NOT_ITERATOR: &str = "its receiver is not known to be an iterator";
const CANNOT_WRAP: &str = "its predicate cannot be wrapped, or may leave early";

/// Hands the receiver to a method of the switch's probe, which wraps it if it is an iterator.
pub fn wrapping(at: &Analysis, call: &Call, role: &Role, edit: Edit, method: &str) -> Site {
    let items = at.bytes(call.receiver);
    let text = "(match ($items) { __items => $switch::items(&__items).$method($key, __items) })";
    let new = template!(text, items, method);
    // Another crate's iterator may have a method of its own by this name.
    let is_foreign =
        matches!(call.receiver, Expr::MethodCall(source) if at.has_foreign_type(&source.receiver));
    let site = call.site(role, edit, (items, new)).unless(role.is_cut_short, CUT_SHORT);
    site.unless(!at.is_iterator(call.receiver), NOT_ITERATOR).unless(is_foreign, Unproven(NOT_STD))
}

pub fn swap_extreme(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let call = Call::of(whole, at, "min max", 0)?;
    Some(wrapping(at, &call, role, call.swapped(call.outcome()), "ordered"))
}

pub fn replace_sum(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let call = Call::of(whole, at, "sum", 0)?;
    let edit = call.swapped(Watch::Items { code: at.quote(whole) }).of_value(true);
    // Summing the one greatest item keeps the result's type, whatever the items are.
    let edit = Edit { replacement: "max().into_iter().sum".into(), probed: true, ..edit };
    Some(wrapping(at, &call, role, edit, "summable").doubting(Some(Doubt::Switch)))
}

/// `all(p)` is `!any(!p)`, down to where it stops.
pub fn swap_quantifier(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let call = Call::of(whole, at, "any all", 1)?;
    let mut site = call.site(role, call.swapped(call.outcome()), pass_through("flip", at.bytes(whole)));
    site.rewrites.push(wrap(at, call.argument?, "$switch::invert($key, $verdict)"));
    let site = site.unless(is_value(call.argument?), Unproven(NOT_STD));
    Some(site.unless(!can_wrap(at, call.argument?, call.receiver), CANNOT_WRAP))
}

pub fn drop_rev(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let call = Call::of(whole, at, "rev", 0)?;
    let site = wrapping(at, &call, role, call.dropped(Watch::Items { code: at.quote(whole) }), "reversible");
    Some(site.unless(!role.is_consumed, "other code may name the iterator's type"))
}

pub fn drop_filter(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let call = Call::of(whole, at, "filter", 1)?;
    let predicate = call.argument?;
    let edit =
        Edit { variant: TRUE, ..call.dropped(Watch::Condition { code: at.quote(predicate), forced: true }) };
    let text = "if $switch::runs($key) { $switch::tested($key, $verdict) } else { $switch::passed($key) }";
    let new = wrap(at, predicate, text);
    let is_boolean = matches!(predicate, Expr::Closure(it) if at.type_of(&it.body).class == Class::Bool);
    let site = call.site(role, edit, new).unless(!is_boolean && !at.is_iterator(call.receiver), NOT_ITERATOR);
    // The switch keeps the closure, and so drops what that has taken.
    let takes = matches!(predicate, Expr::Closure(it) if it.capture.is_some());
    let site = site.unless(is_value(predicate), Unproven(NOT_STD)).doubting(takes.then_some(Doubt::Switch));
    Some(site.unless(!can_wrap(at, predicate, call.receiver), CANNOT_WRAP))
}

/// A constant or a variant, which a method of another crate may take in place of a predicate.
fn is_value(argument: &Expr) -> bool {
    matches!(argument, Expr::Path(it) if last_name(&it.path).starts_with(char::is_uppercase))
}

fn can_wrap(at: &Analysis, predicate: &Expr, items: &Expr) -> bool {
    match predicate {
        Expr::Closure(closure) => {
            let leaves_early = runs_any(&closure.body, |inner| matches!(inner, Expr::Try(_)));
            closure.asyncness.is_none() && !steers_flow(&closure.body) && !leaves_early
        }
        Expr::Path(_) => {
            at.is_iterator(items) && variable(predicate).is_none_or(|name| at.local(&name).is_none())
        }
        _ => false,
    }
}

/// `around` has a hole for the predicate's verdict.
fn wrap(at: &Analysis, predicate: &Expr, around: &str) -> Rewrite {
    let (code, call, closure) = match predicate {
        Expr::Closure(closure) => (at.bytes(&closure.body), "$code", "{ $wrapped }"),
        _ => (at.bytes(predicate), "$code(__item)", "|__item| $wrapped"),
    };
    (code.clone(), template!(closure, wrapped = template!(around, verdict = template!(call, code))))
}
