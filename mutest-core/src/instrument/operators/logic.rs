//! `&&` and `||`, and conditions forced true or false.

use super::{operands::swapped, *};

pub fn swap(whole: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let Expr::Binary(binary) = whole else { return None };
    let (left, right, code) = (&*binary.left, &*binary.right, code_of(binary.op));
    let other = match code {
        // A `let` cannot leave its chain, so the other links are forced where they stand.
        Code::And if !binds(whole) => Code::Or,
        Code::Or => Code::And,
        _ => return None,
    };
    let watch = Watch::Logic { code: at.quote(whole), left: at.quote(left), right: at.quote(right) };
    let edit = |variant, label, change, description, affected| {
        let edit = Edit { variant, ..Edit::new(Operator::Logic, change, description, watch.clone()) };
        edit.named(at.bytes(whole), label).of_value(at.is_pure(affected))
    };
    let alone = |variant, label, kept, dropped| {
        let description = format!("drop `{}` from `{}`", at.quote(dropped), at.quote(whole));
        let edit = edit(variant, label, (at.bytes(whole), at.text(kept).into()), description, dropped);
        // The operator ends the temporaries of each side, and without it they live on.
        match at.drops_early_in_an_arm(kept, role) {
            true => Edit { doubt: Some(Doubt::Switch), ..edit.of_value(false) },
            false => edit,
        }
    };
    let change = swapped(at, whole, binary, other, role.precedence);
    let description = describe_swap(at, whole, symbol(code), symbol(other));
    let edits = [
        edit(SWAP, symbol(other), change, description, right),
        alone(LEFT_ALONE, "left", left, right),
        alone(RIGHT_ALONE, "right", right, left),
    ];
    let text =
        "(match $switch::left($key, $left) { 0 => false, 1 => true, _ => $switch::right($key, $right) })";
    let new = template!(text, left = only_if(at, "runs_left", left), right = at.bytes(right));
    let site = Site::new(code, edits, (at.bytes(whole), new)).unless(steers_flow(whole), STEERS_FLOW);
    Some(site.unless(at.may_need_a_move(&at.bytes(left)), MAY_MOVE))
}

pub fn force_condition(condition: &Expr, role: &Role, at: &Analysis) -> Option<Site> {
    let test = role.test.filter(|_| !binds(condition))?;
    let is_fixed = match unparenthesized(condition) {
        Expr::Macro(call) => call.mac.path.is_ident("cfg"),
        other => matches!(other, Expr::Lit(_)),
    };
    let (bytes, code) = (at.bytes(condition), at.quote(condition));
    let edits =
        [(TRUE, true), (FALSE, false)].into_iter().filter(|&(_, forced)| forced || test != Test::Link);
    let edits = edits.map(|(variant, forced)| {
        let description = format!("replace the condition `{code}` with `{forced}`");
        let watch = Watch::Condition { code: code.clone(), forced };
        let edit = Edit::new(Operator::Logic, (bytes.clone(), forced.to_string()), description, watch);
        let is_endless = forced && test == Test::Loop { has_exit: false };
        Edit { variant, ..edit }
            .of_value(at.is_pure(condition))
            .unless(is_endless, Pointless("the loop could never end"))
    });
    let new = template!("$switch::test($key, $condition)", condition = only_if(at, "runs", condition));
    let site = Site::new(Code::Other, edits, (bytes.clone(), new))
        .unless(at.may_need_a_move(&bytes), MAY_MOVE)
        .unless(is_fixed, Pointless("the condition is a constant"));
    Some(site.unless(steers_flow(condition), STEERS_FLOW))
}

/// Evaluates the condition only if that function of the switch says so.
fn only_if(at: &Analysis, runs: &str, condition: &Expr) -> Template {
    let (condition, discards) = (at.bytes(condition), discards(at, &at.bytes(condition)));
    let text = match discards.is_empty() {
        true => "$switch::$runs($key) && ($condition)",
        false => "if $switch::$runs($key) { $condition } else { $discards false }",
    };
    template!(text, runs, condition, discards)
}
