//! Methods of std swapped for their opposites, or dropped.

use super::{call::*, operands::*, *};

const COMPUTED: &str =
    "min max checked_add checked_sub saturating_add saturating_sub wrapping_add wrapping_sub";
const COERCES: &str = "its argument may rely on a coercion";

pub fn swap_computed(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let call = Call::of(whole, at, COMPUTED, 1).or_else(|| Call::of(whole, at, "floor ceil", 0))?;
    let Call { receiver, argument, ref name, .. } = call;
    let watch = match argument {
        Some(argument) => binary_watch(at, whole, [receiver, argument]),
        None => Watch::Unary { code: at.quote(whole), operand: at.quote(receiver) },
    };
    // A variable of unknown type stays where it is, since the method may only borrow it.
    let stays = at.is_local_place(receiver) && !at.type_of(receiver).is_scalar();
    let (first, left): (Template, _) = match stays {
        true => ("()".into(), template!("($receiver)", receiver = plain(at.bytes(receiver)))),
        false => (at.bytes(receiver).into(), "__left".into()),
    };
    let decision = while_hot(template!("$switch::operate($key, &raw const $left, &__right)", left), stays);
    let (second, right) = argument.map_or(("()".into(), ""), |it| (Template::from(at.bytes(it)), "__right"));
    let text = "(match ($first, $second) { (__left, __right) => \
        match $decision { 0 => $left.$name($right), _ => $switch::take() } })";
    let new = template!(text, first, second, decision, left, name, right);
    let site = call.site(role, call.swapped(watch.clone()).of_value(true), (at.bytes(whole), new));
    let Some(argument) = argument else { return Some(site) };
    let may_coerce = is_among(name, "min max") && at.may_coerce_inside(argument);
    let site = observing(site, at, whole, [receiver, argument], &watch)
        .unless(may_coerce || matches!(argument, Expr::Reference(_)), COERCES);
    Some(site.unless(stays && at.disturbs(argument, receiver), "its argument may change its receiver"))
}

/// `min(a, b)` and `max(a, b)`, by any path.
pub fn swap_function(whole: &Expr, _: &Role, at: &Analysis) -> Option<Site> {
    let Expr::Call(call) = whole else { return None };
    let (Expr::Path(syn::ExprPath { path, .. }), name) = (&*call.func, callee(whole)?) else { return None };
    let (&[left, right], "min" | "max") = (&Vec::from_iter(&call.args)[..], &*name) else { return None };
    let (last, qualifier) = (path.segments.last()?, qualifier(path));
    let is_std = match &qualifier {
        Some(qualifier) => is_among(qualifier, "cmp Ord") || Class::of_primitive(qualifier).is_some(),
        None => !at.options.facts.defines(&name) && at.local(&name).is_none(),
    };
    let may_coerce = !last.arguments.is_none() || at.may_coerce_inside(right);
    let (to, watch) = (opposite(&name), binary_watch(at, whole, [left, right]));
    let change = (last.ident.span().byte_range(), qualifier.map_or(format!("Ord::{to}"), |_| to.into()));
    let edit = Edit::new(Operator::Method, change, describe_swap(at, whole, &name, to), watch.clone());
    let text = "(match ($a, $b) { (__left, __right) => match $switch::operate($key, &__left, &__right) \
        { 0 => $function(__left, __right), _ => $switch::take() } })";
    let (a, b, function) = (at.bytes(left), at.bytes(right), plain(at.bytes(&call.func)));
    let new = (at.bytes(whole), template!(text, a, b, function));
    let site = Site::new(code_of_method(&name), [edit.named(at.bytes(whole), to).of_value(true)], new);
    let site = observing(site, at, whole, [left, right], &watch);
    Some(site.unless(!is_std, NOT_STD).unless(may_coerce, COERCES))
}

pub fn negate_question(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let call = Call::of(whole, at, "is_some is_none is_ok is_err", 0)?;
    let edit = call.swapped(Watch::Value { code: at.quote(whole), becomes: "its opposite".into() });
    Some(call.site(role, edit, pass_through("flip", at.bytes(whole))))
}

/// For pairs that take `&self` and have the same types.
pub fn swap_ends(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let call =
        Call::of(whole, at, "starts_with ends_with", 1).or_else(|| Call::of(whole, at, "first last", 0))?;
    let Call { receiver, argument, name: ref from, .. } = call;
    let (second, right): (Template, Template) = match argument {
        None => ("()".into(), "".into()),
        // Binding a `&mut` would move it.
        Some(argument) if at.is_local_place(argument) => ("()".into(), plain(at.bytes(argument))),
        Some(argument) => (at.bytes(argument).into(), "__right".into()),
    };
    let (first, left) = match argument.is_none() && at.is_local_place(receiver) {
        true => ("()".into(), plain(at.bytes(receiver))),
        false => (template!("&($receiver)", receiver = at.bytes(receiver)), "__left".into()),
    };
    let text = "(match ($first, $second) { (__left, __right) => \
        $switch::seen($key, if !$switch::on($key) { $left.$from($right) } else { $left.$to($right) }) })";
    let new = template!(text, first, second, left, right, from, to = opposite(from));
    let site = call.site(role, call.swapped(call.outcome()), (at.bytes(whole), new));
    let site = site.unless(from == "last" && at.type_of(receiver).class != Class::Slice, NOT_STD);
    Some(site.unless(argument.is_none() && !is_calm(receiver), "its result may borrow from a temporary"))
}

pub fn drop_trim(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let call = Call::of(whole, at, "trim trim_start trim_end", 0)?;
    let (receiver, known) = (at.bytes(call.receiver), at.type_of(call.receiver));
    let mut edit = call.dropped(Watch::Unary { code: at.quote(whole), operand: at.quote(call.receiver) });
    if !role.is_receiver && (known.class, known.held) != (Class::Text, Held::Shared) {
        (edit.bytes, edit.replacement) = (at.bytes(whole), format!("(&{}[..])", at.text(call.receiver)));
    }
    // Through a borrow of a variable that holds a `&mut`, the result could not outlive it.
    let text = match at.is_local_place(call.receiver) {
        true => "$switch::untrimmed($key, &($again), $receiver.$name())",
        false => "(match &($receiver) { __text => $switch::untrimmed($key, __text, __text.$name()) })",
    };
    let new = template!(text, again = plain(receiver.clone()), receiver, name = &*call.name);
    let is_lent = !is_place(call.receiver) && at.source.words(&receiver).any(|word| word.ends_with("mut"));
    let site = call.site(role, edit.of_value(true), (at.bytes(whole), new));
    Some(site.unless(is_lent, "its receiver may be a mutable borrow that its result outlives"))
}
