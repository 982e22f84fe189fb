//! Methods of std swapped for their opposites, or dropped.

use super::{call::*, operands::*, *};

const COMPUTED: &str =
    "min max checked_add checked_sub saturating_add saturating_sub wrapping_add wrapping_sub";
const NOT_SIMPLE: &str = "the switch cannot compute with its argument";

pub fn swap_computed(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let call = Call::of(whole, at, COMPUTED, 1).or_else(|| Call::of(whole, at, "floor ceil", 0))?;
    let Call { receiver, argument, ref name, .. } = call;
    let watch = match argument {
        Some(argument) => binary_watch(at, whole, [receiver, argument]),
        None => Watch::Unary { code: at.quote(whole), operand: at.quote(receiver) },
    };
    let doubt = unless_primitive(at, &[receiver]);
    let site = call.noted(role, call.swapped(watch.clone()), "computed").doubting(doubt);
    let stays = at.is_local_place(receiver) && !at.type_of(receiver).is_scalar();
    let Some(argument) = argument else { return Some(site) };
    let is_built = is_among(name, "min max") && is_wrapped(argument) && at.may_coerce_inside(argument);
    let site = observing(site, at, whole, [receiver, argument], &watch)
        .unless(is_built || matches!(argument, Expr::Reference(_)), NOT_SIMPLE);
    Some(site.unless(stays && at.disturbs(argument, receiver), "its argument may change its receiver"))
}

fn is_wrapped(value: &Expr) -> bool {
    matches!(unparenthesized(value), Expr::Tuple(_) | Expr::Reference(_))
        || calls(value, "Some Ok Err Borrowed")
}

/// `min(a, b)` and `max(a, b)`, by any path.
pub fn swap_function(whole: &Expr, _: &Role, at: &Analysis) -> Option<Site> {
    let path = function_path(whole)?;
    let name = last_name(path);
    let (&[left, right], "min" | "max") = (&arguments(whole)[..], &*name) else { return None };
    let (last, qualifier) = (path.segments.last()?, qualifier(path));
    let is_std = match &qualifier {
        Some(qualifier) => is_among(qualifier, "cmp Ord") || Class::of_primitive(qualifier).is_some(),
        None => !at.options.facts.defines(&name) && at.local(&name).is_none(),
    };
    let is_built = !last.arguments.is_none() || (is_wrapped(right) && at.may_coerce_inside(right));
    let (to, watch) = (opposite(&name), binary_watch(at, whole, [left, right]));
    let change = (last.ident.span().byte_range(), qualifier.map_or(format!("Ord::{to}"), |_| to.into()));
    let edit = Edit::new(Operator::Method, change, describe_swap(at, whole, &name, to), watch.clone());
    let new = template!("$switch::computed($trusted, (), $whole)", whole = at.bytes(whole));
    let edit = edit.named(at.bytes(whole), to).of_value(true);
    let mut site = Site::new(code_of_method(&name), [edit], (at.bytes(whole), new))
        .doubting(unless_primitive(at, &[left]));
    site.rewrites.extend([pass_through("receiver", at.bytes(left)), noted_argument(at.bytes(right))]);
    let site = observing(site, at, whole, [left, right], &watch).unless(!is_std, NOT_STD);
    let may_be_foreign = !at.is_known_function(path) && path.segments.len() == 1;
    Some(site.unless(is_built, NOT_SIMPLE).unless(may_be_foreign, Unproven(NOT_STD)))
}

pub fn negate_question(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let call = Call::of(whole, at, "is_some is_none is_ok is_err", 0)?;
    let edit = call.swapped(Watch::Value { code: at.quote(whole), becomes: "its opposite".into() });
    let site = call.site(role, edit, pass_through("flip", at.bytes(whole)));
    Some(site.unless(at.has_foreign_type(call.receiver), Unproven(NOT_STD)))
}

pub fn swap_ends(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let call =
        Call::of(whole, at, "starts_with ends_with", 1).or_else(|| Call::of(whole, at, "first last", 0))?;
    let Call { receiver, argument, name: ref from, .. } = call;
    let is_std = at.has_std_method(receiver, from);
    if let (Some(affix), false) = (argument, is_std) {
        // Its opposite may not exist, so the switch does that work itself, on text.
        let site = call.noted(role, call.swapped(binary_watch(at, whole, [receiver, affix])), "computed");
        let site = site.doubting(Some(Doubt::Switch));
        return Some(site.unless(at.has_foreign_type(receiver), Unproven(NOT_STD)));
    }
    // Binding it would move a `&mut`, or hide the type that is expected of it.
    let stays = |it: &Expr| is_place(it) || at.may_coerce_inside(it);
    let drops_early = argument.is_some_and(|it| stays(it) && at.drops_early_in_an_arm(it, role));
    let (second, right): (Template, Template) = match argument {
        None => ("()".into(), "".into()),
        Some(it) if stays(it) => ("()".into(), at.bytes(it).into()),
        Some(argument) => (at.bytes(argument).into(), "__right".into()),
    };
    let (first, left) = match argument.is_none() && at.is_local_place(receiver) {
        true => ("()".into(), plain(at.bytes(receiver))),
        false => (template!("&($receiver)", receiver = at.bytes(receiver)), "__left".into()),
    };
    let text = "(match ($first, $second) { (__left, __right) => \
        $switch::seen($key, if !$switch::on($key) { $left.$from($right) } else { $left.$to($again) }) })";
    let again = right.clone().into_plain();
    let new = template!(text, first, second, left, right, again, from, to = opposite(from));
    let site = call.site(role, call.swapped(call.outcome()), (at.bytes(whole), new));
    let site = site.unless(from == "last" && at.type_of(receiver).class != Class::Slice, NOT_STD);
    let site = site.unless(!is_std, Unproven(NOT_STD)).unless(drops_early, DROPS_EARLY);
    Some(site.unless(argument.is_none() && !is_calm(receiver), "its result may borrow from a temporary"))
}

pub fn drop_trim(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let call = Call::of(whole, at, "trim trim_start trim_end", 0)?;
    let (receiver, known) = (at.bytes(call.receiver), at.type_of(call.receiver));
    let mut edit = call.dropped(Watch::Unary { code: at.quote(whole), operand: at.quote(call.receiver) });
    if !role.is_receiver && (known.class, known.held) != (Class::Text, Held::Shared) {
        (edit.bytes, edit.replacement) = (at.bytes(whole), format!("(&{}[..])", at.text(call.receiver)));
    }
    let is_lent = !is_place(call.receiver) && at.source.words(&receiver).any(|word| word.ends_with("mut"));
    let site = call.noted(role, edit, "untrimmed");
    Some(site.unless(is_lent, "its receiver may be a mutable borrow that its result outlives"))
}
