//! Methods of std swapped for their opposites, or dropped.

use super::{operands::*, *};
use crate::instrument::site::Rewrite;
use syn::ExprMethodCall as Call;

const COMPUTED: [(&str, Code); 10] = [
    ("min", Code::Min),
    ("max", Code::Max),
    ("checked_add", Code::CheckedAdd),
    ("checked_sub", Code::CheckedSub),
    ("saturating_add", Code::SaturatingAdd),
    ("saturating_sub", Code::SaturatingSub),
    ("wrapping_add", Code::WrappingAdd),
    ("wrapping_sub", Code::WrappingSub),
    ("floor", Code::Floor),
    ("ceil", Code::Ceil),
];
/// In pairs.
const OPPOSITES: &str = "min max checked_add checked_sub saturating_add saturating_sub wrapping_add wrapping_sub \
    floor ceil any all first last starts_with ends_with is_some is_none is_ok is_err sum max";
const COERCES: &str = "its argument may rely on a coercion";
pub const NOT_STD: &str = "the method is not known to be the standard one";

pub fn computed(name: &str) -> Option<Code> {
    COMPUTED.iter().find(|(known, _)| *known == name).map(|&(_, code)| code)
}

/// Empty for a method that is dropped.
fn opposite(name: &str) -> &'static str {
    let index = OPPOSITES.split(' ').position(|known| known == name);
    index.and_then(|index| OPPOSITES.split(' ').nth(index ^ 1)).unwrap_or("")
}

pub fn swap_edit(at: &Analysis, whole: &Expr, call: &Call, watch: Watch) -> Edit {
    let (from, to) = (call.method.to_string(), opposite(&call.method.to_string()));
    let change = (call.method.span().byte_range(), to.into());
    Edit::new(Operator::Method, change, describe_swap(at, whole, &from, to), watch).named(at.bytes(whole), to)
}

pub fn drop_edit(at: &Analysis, whole: &Expr, call: &Call, watch: Watch) -> Edit {
    let change = (call.dot_token.span.byte_range().start..at.bytes(whole).end, String::new());
    let description = format!("drop `{}` from `{}`", call.method, at.quote(whole));
    Edit::new(Operator::Method, change, description, watch).named(at.bytes(whole), "")
}

pub fn outcome(at: &Analysis, whole: &Expr) -> Watch {
    Watch::Outcome { code: at.quote(whole) }
}

/// A site, unless something holds that rules out every mutant of a method.
pub fn method_site(at: &Analysis, call: &Call, role: &Role, code: Code, edit: Edit, new: Rewrite) -> Site {
    // A method of the package's own may take `self` in any way, and have no opposite.
    let is_std = at.is_iterator(&call.receiver)
        || at.type_of(&call.receiver).class != Class::Other
        || !at.options.facts.defines(&call.method.to_string());
    Site::new(code, [edit], new)
        .unless(!is_std, NOT_STD)
        .unless(role.semicolon.is_some(), "its result is not used")
}

pub fn swap_computed(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let Expr::MethodCall(call) = whole else { return None };
    let (name, receiver, argument) = (call.method.to_string(), &*call.receiver, call.args.first());
    let code = computed(&name)
        .filter(|code| call.args.len() == usize::from(!matches!(code, Code::Floor | Code::Ceil)))?;
    let watch = match argument {
        Some(argument) => binary_watch(at, whole, [receiver, argument]),
        None => Watch::Unary { code: at.quote(whole), operand: at.quote(receiver) },
    };
    let edit = Edit { only_changes_value: true, ..swap_edit(at, whole, call, watch.clone()) };
    // A variable of unknown type stays where it is, since the method may only borrow it.
    let stays = at.is_local_place(receiver) && !at.type_of(receiver).is_scalar();
    let (first, left): (Template, _) = match stays {
        true => ("()".into(), template!("($receiver)", receiver = plain(at.bytes(receiver)))),
        false => (at.bytes(receiver).into(), "__left".into()),
    };
    let new = template!(
        "(match ($first, $second) { (__left, __right) => match $decision { 0 => $left.$name($right), _ => $switch::take() } })",
        decision = while_hot(template!("$switch::operate($key, &raw const $left, &__right)", left), stays),
        second = argument.map_or(Template::from("()"), |argument| at.bytes(argument).into()),
        right = argument.map_or("", |_| "__right"),
        first,
        left,
        name,
    );
    let site = method_site(at, call, role, code, edit, (at.bytes(whole), new));
    let Some(argument) = argument else { return Some(site) };
    let may_coerce = matches!(code, Code::Min | Code::Max) && at.may_coerce_inside(argument);
    let site = observing(site, at, whole, [receiver, argument], &watch)
        .unless(may_coerce || matches!(argument, Expr::Reference(_)), COERCES);
    Some(site.unless(stays && at.disturbs(argument, receiver), "its argument may change its receiver"))
}

/// `min(a, b)` and `max(a, b)`, by any path.
pub fn swap_function(whole: &Expr, _: &Role, at: &Analysis) -> Option<Site> {
    let Expr::Call(call) = whole else { return None };
    let (Expr::Path(syn::ExprPath { path, .. }), name) = (&*call.func, callee(whole)?) else { return None };
    let (&[left, right], "min" | "max") = (&Vec::from_iter(&call.args)[..], &*name) else { return None };
    let (last, qualifier) =
        (path.segments.last()?, path.segments.iter().nth_back(1).map(|it| it.ident.to_string()));
    let is_std = match &qualifier {
        Some(qualifier) => is_among(qualifier, "cmp Ord") || Class::of_primitive(qualifier).is_some(),
        None => !at.options.facts.defines(&name) && at.local(&name).is_none(),
    };
    let (to, watch) = (opposite(&name), binary_watch(at, whole, [left, right]));
    let change = (last.ident.span().byte_range(), qualifier.map_or(format!("Ord::{to}"), |_| to.into()));
    let edit = Edit::new(Operator::Method, change, describe_swap(at, whole, &name, to), watch.clone());
    let edit = Edit { only_changes_value: true, ..edit.named(at.bytes(whole), to) };
    let text = "(match ($left, $right) { (__left, __right) => match $switch::operate($key, &__left, &__right) \
        { 0 => $function(__left, __right), _ => $switch::take() } })";
    let new = template!(
        text,
        left = at.bytes(left),
        right = at.bytes(right),
        function = plain(at.bytes(&call.func))
    );
    let site = observing(
        Site::new(computed(&name)?, [edit], (at.bytes(whole), new)),
        at,
        whole,
        [left, right],
        &watch,
    );
    Some(
        site.unless(!is_std, NOT_STD)
            .unless(!last.arguments.is_none() || at.may_coerce_inside(right), COERCES),
    )
}

pub fn negate_question(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let (call, []) = method_call(whole, "is_some is_none is_ok is_err")?;
    let edit =
        swap_edit(at, whole, call, Watch::Value { code: at.quote(whole), becomes: "its opposite".into() });
    Some(method_site(at, call, role, Code::Other, edit, pass_through("flip", at.bytes(whole))))
}

/// For pairs that take `&self` and have the same types.
pub fn swap_ends(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let with_argument = method_call::<1>(whole, "starts_with ends_with").map(|(call, _)| call);
    let call = with_argument.or(method_call::<0>(whole, "first last").map(|(call, _)| call))?;
    let (from, receiver) = (call.method.to_string(), &*call.receiver);
    let (second, right): (Template, Template) = match call.args.first() {
        None => ("()".into(), "".into()),
        // Binding a `&mut` would move it.
        Some(argument) if at.is_local_place(argument) => ("()".into(), plain(at.bytes(argument))),
        Some(argument) => (at.bytes(argument).into(), "__right".into()),
    };
    let (first, left) = match call.args.is_empty() && at.is_local_place(receiver) {
        true => ("()".into(), plain(at.bytes(receiver))),
        false => (template!("&($receiver)", receiver = at.bytes(receiver)), "__left".into()),
    };
    let text = "(match ($first, $second) { (__left, __right) => \
        $switch::seen($key, if !$switch::on($key) { $left.$from($right) } else { $left.$to($right) }) })";
    let new = template!(text, first, second, left, right, from, to = opposite(&from));
    let site = method_site(
        at,
        call,
        role,
        Code::Other,
        swap_edit(at, whole, call, outcome(at, whole)),
        (at.bytes(whole), new),
    )
    .unless(
        from == "last" && at.type_of(receiver).class != Class::Slice,
        "its receiver is not known to be a slice",
    );
    Some(site.unless(call.args.is_empty() && !is_calm(receiver), "its result may borrow from a temporary"))
}

pub fn drop_trim(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let (call, []) = method_call(whole, "trim trim_start trim_end")?;
    let (receiver, known) = (at.bytes(&call.receiver), at.type_of(&call.receiver));
    let watch = Watch::Unary { code: at.quote(whole), operand: at.quote(&call.receiver) };
    let mut edit = Edit { only_changes_value: true, ..drop_edit(at, whole, call, watch) };
    if !role.is_receiver && (known.class, known.held) != (Class::Text, Held::Shared) {
        (edit.bytes, edit.replacement) = (at.bytes(whole), format!("(&{}[..])", at.text(&call.receiver)));
    }
    // Through a borrow of a variable that holds a `&mut`, the result could not outlive it.
    let text = match at.is_local_place(&call.receiver) {
        true => "$switch::untrimmed($key, &($again), $receiver.$name())",
        false => "(match &($receiver) { __text => $switch::untrimmed($key, __text, __text.$name()) })",
    };
    let new = template!(text, again = plain(receiver.clone()), receiver, name = call.method.to_string());
    let is_fresh_borrow =
        !is_place(&call.receiver) && at.source.words(&receiver).any(|word| word.ends_with("mut"));
    let site = method_site(at, call, role, Code::Other, edit, (at.bytes(whole), new));
    Some(site.unless(is_fresh_borrow, "its receiver may be a mutable borrow that its result outlives"))
}
