//! Swaps of comparison operators, and of `..` with `..=`.

use super::{call::*, operands::*, *};
use syn::{ExprRange, RangeLimits};

pub fn swap(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let Expr::Binary(binary) = whole else { return None };
    let code = Some(code_of(binary.op)).filter(|code| code.compares())?;
    let (left, right) = (&*binary.left, &*binary.right);
    let (left_type, right_type) = (at.type_of(left), at.type_of(right));
    // An observed field is reached after the right side has run, and so is any `Deref` on the way to it.
    let is_reached_late = matches!(unparenthesized(left), Expr::Field(_))
        && is_calm(left)
        && !at.is_pure(right)
        && at.may_notice_another_visit(left);
    // A primitive is copied before the right side runs, which a borrow cannot imitate.
    let is_disturbed = !left_type.is_scalar() && (is_reached_late || at.disturbs(right, left));
    let is_packed_element = |operand: &Expr| at.may_be_packed(operand) && simple_place(operand).is_none();
    let may_become_pointer = right_type.held == Held::Mutably && variable(right).is_none();
    let is_coerced = may_become_pointer || (!left_type.is_scalar() && at.may_coerce_inside(right));
    let is_observable = !(is_disturbed || is_coerced || is_packed_element(left) || is_packed_element(right));
    let is_ordering = !matches!(code, Code::Eq | Code::Ne);
    let own_arms = !is_observable
        || !(left_type.is_primitive() && right_type.is_primitive())
            && !(is_ordering && (left_type.is_primitive() || right_type.is_primitive()));
    let watch = |turns_at| match [whole, left, right].map(|part| at.quote(part)) {
        [code, left, right] if is_observable => Watch::Comparison { code, left, right, turns_at },
        [code, ..] => Watch::Outcome { code },
    };
    let edits = alternatives(code).map(|(variant, to)| {
        let description = describe_swap(at, whole, symbol(code), symbol(to));
        let watch = watch((is_ordering && variant == 1).then(|| tie(at, left, right)));
        let edit = Edit::new(Operator::Comparison, swapped(at, whole, binary, to, 0), description, watch);
        Edit { variant, only_changes_value: is_observable, ..edit.named(at.bytes(whole), symbol(to)) }
    });
    let arms = |left: &Template, right: &Template| -> Template {
        let arm = |(variant, to): (u8, Code)| {
            template!("$variant => $left $to $right,", variant, left, to = symbol(to), right)
        };
        alternatives(code).filter(|_| own_arms).map(arm).collect()
    };
    let operator = symbol(code);
    let site = |new| Site { own_arms, ..Site::new(code, edits, (at.bytes(whole), new)) };
    if !is_observable {
        let [left, right] = [left, right].map(|operand| template!("($operand)", operand = at.bytes(operand)));
        let arms = arms(&left, &right).into_plain();
        let text = "$switch::seen($key, match $switch::pick($key) { $arms _ => $left $operator $right })";
        let site = site(template!(text, arms, left, operator, right));
        return Some(site.unless(at.drops_early_in_an_arm(whole, role), DROPS_EARLY));
    }
    let operand = |operand, name: &str| match at.type_of(operand).is_scalar() && is_place(operand) {
        true => {
            // A block would copy it too, but end its temporaries.
            let binding = template!("&($operand,).0", operand = at.bytes(operand));
            let access = template!("(*$name)", name = name);
            Place { binding, switched: access.clone(), access, is_field: false }
        }
        false => place(at, operand, name, "&"),
    };
    let (first, second) = (operand(left, "__left"), operand(right, "__right"));
    let (a, b, has_field) = (first.access, second.access, first.is_field || second.is_field);
    let is_pure = |operand: &Expr, is_field: bool| !is_field || at.is_pure(operand);
    let is_pure = is_pure(left, first.is_field) && is_pure(right, second.is_field);
    let [left_at, right_at] = [&a, &b].map(|place| template!("&raw const $place", place));
    let decision = match has_field {
        true => decision("operate", left_at, right_at, is_pure),
        false => template!("$switch::operate($trusted, $left_at, $right_at)", left_at, right_at),
    };
    let text = "(match ($first, $second) { (__left, __right) => $choice })";
    let choice =
        "match $decision { 0 => $own_a $operator $own_b, $arms __answer => __answer == $switch::HOLDS }";
    let (own_a, own_b) = (first.switched, second.switched);
    let choice = template!(choice, decision, arms = arms(&a, &b), own_a, operator, own_b);
    let choice = template!(if own_arms { "$switch::compared($key, $choice)" } else { "$choice" }, choice);
    let new = template!(text, first = first.binding, second = second.binding, choice);
    Some(observing(site(new), at, whole, [left, right], &watch(None)))
}

/// The input that makes the two sides equal.
fn tie(at: &Analysis, left: &Expr, right: &Expr) -> Turn {
    let left_varies = !is_constant(left);
    let value = at.quote(if left_varies { right } else { left });
    Turn { is_argument: false, left: left_varies, value, boundary: true }
}

pub fn swap_range(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let Expr::Range(ExprRange { start, end: Some(end), limits, .. }) = whole else { return None };
    let (code, from, to, becomes) = match limits {
        RangeLimits::Closed(_) => (Code::InclusiveEnd, "..=", "..", "a range without its end"),
        RangeLimits::HalfOpen(_) => (Code::ExclusiveEnd, "..", "..=", "a range with its end"),
    };
    let watch = Watch::Value { code: at.quote(whole), becomes: becomes.into() };
    let change = (limits.span().byte_range(), to.into());
    let mut edit = Edit::new(Operator::Comparison, change, describe_swap(at, whole, from, to), watch);
    if let Some(ObservedAt { site, watch: Watch::Comparison { code, left, right, .. }, .. }) =
        role.observed_at.clone()
        && matches!(Code::of(site), Code::InclusiveEnd | Code::ExclusiveEnd)
    {
        let turns_at = Some(Turn { is_argument: false, left: true, value: at.quote(end), boundary: true });
        edit.watch = Watch::Comparison { code, left, right, turns_at };
        (edit.observed_at, edit.only_changes_value) = (Some((site, ONLY)), true);
    }
    let is_passed = !role.is_consumed && !role.is_receiver;
    let new = match (code, start) {
        _ if role.takes_bounds => {
            let start = start.as_ref().map(|start| template!("Included($start)", start = at.bytes(start)));
            let text = "$switch::bounds($key, $switch::Bound::$start, $end)";
            let new = template!(text, start = start.unwrap_or("Unbounded".into()), end = at.bytes(end));
            (at.bytes(whole), new)
        }
        // Emptying a range from its start gives the same items, but not the same slice.
        (Code::InclusiveEnd, Some(_)) if !is_passed => pass_through("inclusive", at.bytes(whole)),
        _ => pass_through("number", at.bytes(end)),
    };
    let may_panic = !role.takes_bounds && role.argument_of.as_deref() == Some("range");
    let site = Site::new(code, [edit.named(at.bytes(whole), to)], new).unless(may_panic, Unproven(NOT_STD));
    let doubt = match role.takes_any_range {
        // An inclusive range of wide numbers has no exact length, which `enumerate().rev()` needs.
        true => (role.is_consumed && role.is_receiver).then_some(Doubt::Compiles),
        false => Some(Doubt::Guess(None)),
    };
    let site = site.doubting(doubt);
    Some(site.unless(!role.takes_any_range, "the other kind of range is another type"))
}

/// Has the mutants of the range in `(start..end).contains(&item)` observed against the item.
pub fn observe_range_test(whole: &Expr, _: &Role, at: &Analysis) -> Option<Site> {
    let Call { receiver: range, argument: Some(item), .. } = Call::of(whole, at, "contains", 1)? else {
        return None;
    };
    let Expr::Range(ExprRange { start: Some(start), end: Some(end), limits, .. }) = unparenthesized(range)
    else {
        return None;
    };
    let (code, bounds, upper) = match limits {
        RangeLimits::Closed(_) => (Code::InclusiveEnd, "__left.start(), __left.end()", Code::Le),
        RangeLimits::HalfOpen(_) => (Code::ExclusiveEnd, "&__left.start, &__left.end", Code::Lt),
    };
    let left = at.quote(item).trim_start_matches('&').to_owned();
    let watch = Watch::Comparison { code: at.quote(whole), left, right: at.quote(range), turns_at: None };
    let operands = [
        (&**start, [LEFT_UP, LEFT_DOWN], Code::Ge),
        (end, [RIGHT_UP, RIGHT_DOWN], upper),
        (range, [0, 0], upper),
    ];
    let observes = operands.map(|(operand, variants, test)| {
        let (subject, watch) = (at.bytes(whole), watch.clone());
        (&raw const *operand, ObservedAt { site: 0, variants, subject, watch, threshold: Some((test, true)) })
    });
    let text = "(match (&$range, $item) { (__left, __right) => { let __found = __left.contains(__right); \
        $switch::within($key, $bounds, __right); __found } })";
    let new = template!(text, range = at.bytes(range), item = at.bytes(item), bounds = bounds);
    Some(Site { observes: observes.into(), ..Site::new(code, [], (at.bytes(whole), new)) })
}
