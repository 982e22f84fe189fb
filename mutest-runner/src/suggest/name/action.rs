//! Puts into words what the code does at a mutant, where that tells more than the input does.

use super::{Subject, condition::Condition, guard, words::slug};
use mutest_core::mutant::{Mutant, Operator, Watch};

/// Such as `trims_sku`, for a mutant of a method that tidies a field.
pub fn cleaning(mutant: &Mutant) -> Option<Condition> {
    let (Watch::Unary { code, .. } | Watch::Value { code, .. }) = &mutant.switching.watch else {
        return None;
    };
    let syn::Expr::MethodCall(call) = syn::parse_str(code).ok()? else { return None };
    let verb = match &*call.method.to_string() {
        "trim" | "trim_start" | "trim_end" => "trims",
        "to_uppercase" | "to_ascii_uppercase" => "uppercases",
        "to_lowercase" | "to_ascii_lowercase" => "lowercases",
        "round" | "floor" | "ceil" => "rounds",
        _ => return None,
    };
    let mut value = &*call.receiver;
    while let syn::Expr::MethodCall(inner) = value {
        value = &inner.receiver;
    }
    let field = guard::operand(value).filter(|_| matches!(value, syn::Expr::Field(_)))?;
    Some(Condition::Does(format!("{verb}_{field}")))
}

/// Such as `subtracts_shipping`, for a mutant of a sum that has a field in it.
pub fn term(mutant: &Mutant) -> Option<Condition> {
    let Watch::Binary { code, .. } = &mutant.switching.watch else { return None };
    let syn::Expr::Binary(sides) = syn::parse_str(code).ok()? else { return None };
    let verb = match (&sides.op, &*sides.right) {
        (syn::BinOp::Add(_), syn::Expr::Field(_)) => "adds",
        (syn::BinOp::Sub(_), syn::Expr::Field(_)) => "subtracts",
        _ => return None,
    };
    Some(Condition::Does(format!("{verb}_{}", guard::operand(&sides.right)?)))
}

/// Such as `is_capped`. That a bound is gone shows only where it held the value back.
pub fn bound(mutant: &Mutant) -> Option<Condition> {
    let words = match mutant.description.strip_prefix("drop `")?.split('`').next()? {
        "min" => "is_capped",
        "max" => "has_a_floor",
        "clamp" => "is_clamped",
        _ => return None,
    };
    Some(Condition::Does(words.into()))
}

/// Such as `uses_midpoint_away_from_zero`, for a variant that steers the code and is not its result.
pub fn setting(subject: &Subject) -> Option<Condition> {
    let lead = subject.killed.first().filter(|it| it.operator == Operator::Variant)?;
    let Watch::Value { code, .. } = &lead.switching.watch else { return None };
    let (_, variant) = code.trim_matches('`').rsplit_once("::")?;
    let is_result = subject.facts.iter().any(|it| format!("{:?}", it.check).contains(variant));
    let is_constant = !variant.contains(char::is_lowercase);
    Some(Condition::Does(format!("uses_{}", slug(variant).filter(|_| !is_result && !is_constant)?)))
}
