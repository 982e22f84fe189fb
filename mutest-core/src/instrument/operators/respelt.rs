//! What the operators share whose mutants are each a second spelling of a whole call.

use super::*;

/// Calls of std whose results have no effect when they are dropped.
const HARMLESS: &str = "clone to_string to_owned to_vec into iter chars bytes lines split unwrap expect \
    unwrap_or to_lowercase to_uppercase trim_start trim_end min max last";

/// An edit, and the code that takes the place of some bytes in its spelling of the call.
pub type Spelling = (Edit, Rewrite);

/// Only the result is recorded.
pub fn site(at: &Analysis, whole: &Expr, role: &Role, spellings: Vec<Spelling>) -> Site {
    observed_site(at, whole, role, spellings, "$switch::seen($key, $choice)", Template::default())
}

/// `around` has a hole for the choice, and `first` runs ahead of it.
pub fn observed_site(
    at: &Analysis,
    whole: &Expr,
    role: &Role,
    spellings: Vec<Spelling>,
    around: &str,
    first: Template,
) -> Site {
    let (bytes, count) = (at.bytes(whole), spellings.len());
    let (mut edits, mut arms) = (Vec::new(), Vec::new());
    for ((edit, (changed, code)), variant) in spellings.into_iter().zip(1..=u8::MAX) {
        let pattern = if usize::from(variant) == count { "_".into() } else { variant.to_string() };
        let (before, after) = (plain(bytes.start..changed.start), plain(changed.end..bytes.end));
        arms.push(template!("$pattern => $before $code $after,", pattern, before, code, after));
        edits.push(Edit { variant, ..edit });
    }
    let text = "(match { $first $switch::pick($key) } { 0 => $bytes, $arms })";
    let choice = template!(text, first, bytes, arms = Template::from_iter(arms));
    // A borrow may be meant to deref, and would pass the target's type on to the arms.
    let text = if role.is_borrowed { "($value,).0" } else { "$value" };
    let new = template!(text, value = template!(around, choice));
    Site::new(Code::Other, edits, (bytes, new)).unless(at.drops_early_in_an_arm(whole, role), DROPS_EARLY)
}

/// Whether it matters that, in a match arm, the call's temporaries end sooner.
pub fn needs_temporaries(call: &Expr, result_borrows: bool) -> bool {
    let is_harmless = |value: &Expr| match borrowed_value(value) {
        Expr::Macro(it) => is_transparent(&it.mac),
        value @ Expr::MethodCall(_) => {
            [HARMLESS, READING_METHODS, ADAPTERS].iter().any(|names| calls(value, names))
        }
        value => is_calm(value),
    };
    let only_lends = |value: &Expr| is_calm(value) || calls(value, "iter chars trim_start trim_end");
    runs_any(call, |inner| match inner {
        Expr::Reference(it) => is_temporary(&it.expr) && (result_borrows || !is_harmless(&it.expr)),
        // It may be a guard, as in `*cell.borrow()`.
        Expr::Unary(it) if matches!(it.op, syn::UnOp::Deref(_)) => {
            is_temporary(&it.expr) && !is_harmless(&it.expr)
        }
        Expr::Field(it) => is_temporary(&it.base) && !is_harmless(&it.base),
        Expr::MethodCall(it) if result_borrows => is_temporary(&it.receiver) && !only_lends(&it.receiver),
        Expr::MethodCall(it) => is_temporary(&it.receiver) && !is_harmless(&it.receiver),
        Expr::Macro(it) if is_transparent(&it.mac) => {
            macro_arguments(&it.mac).iter().any(|argument| needs_temporaries(argument, result_borrows))
        }
        Expr::Macro(it) => result_borrows || !is_repeatable(&it.mac),
        _ => false,
    })
}

pub const NEEDS_TEMPORARIES: &str = "a temporary in it may have to outlive the call";
