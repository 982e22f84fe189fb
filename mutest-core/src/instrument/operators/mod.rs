//! The mutation operators. Each is a function from a piece of code and the analysis to a [`Site`],
//! whose mutants it may withhold with a reason, or to `None` where it has nothing to say.

mod argument;
mod arithmetic;
pub mod body;
mod call;
mod chain;
mod character;
mod comparison;
mod counterpart;
mod decimal;
mod error;
mod format;
mod literal;
mod logic;
mod method;
mod neighbour;
mod operands;
mod pattern;
mod respelt;
mod sibling;
mod slip;
mod sql;
mod statement;
pub mod table;
mod values;
mod variable;
mod variant;

use super::{
    analysis::{Analysis, Class, Held, ObservedAt, Role, Test, syntax::*},
    emit::{Template, plain, template},
    site::{Change, Doubt, Edit, Rewrite, Site, pass_through, pick},
    withheld::Withheld::{self, Pointless, Unproven},
};
use crate::{
    mutant::{Noise, Operator, Turn, Watch, questions::Probe},
    switch::{Code, variant::*},
};
use std::ops::Range;
use syn::{Expr, ExprMatch, spanned::Spanned};

type OfExpression = fn(&Expr, &Role, &Analysis) -> Option<Site>;

/// Where two rewrite the same bytes, the earlier one's code goes around the later one's.
const OF_EXPRESSIONS: &[OfExpression] = &[
    logic::force_condition,
    statement::delete,
    statement::swap_loop_exit,
    statement::delete_fields,
    logic::swap,
    comparison::swap,
    comparison::swap_range,
    comparison::observe_range_test,
    arithmetic::swap,
    arithmetic::swap_assignment,
    arithmetic::drop_sign,
    literal::flip_or_empty,
    literal::nudge_number,
    literal::nudge_constant,
    method::swap_computed,
    method::swap_function,
    method::negate_question,
    method::swap_ends,
    method::drop_trim,
    chain::swap_extreme,
    chain::replace_sum,
    chain::swap_quantifier,
    chain::drop_rev,
    chain::drop_filter,
    error::swallow,
    error::drop_return,
    argument::swap,
    counterpart::swap,
    counterpart::drop_change,
    counterpart::swap_take_and_skip,
    format::drop_layout,
    pattern::narrow_test,
    character::replace,
    variant::replace,
    variable::replace_variable::<false>,
    variable::replace_variable::<true>,
    variable::replace_field::<false>,
    variable::replace_field::<true>,
    decimal::nudge,
    sql::swap,
    neighbour::replace,
    sibling::replace,
    slip::drop_limit,
    slip::swap_length_and_capacity,
    slip::cycle_zipped,
];

pub fn sites(expr: &Expr, role: &Role, at: &Analysis) -> Vec<Site> {
    let mut sites = Vec::from_iter(OF_EXPRESSIONS.iter().filter_map(|operator| operator(expr, role, at)));
    // `&a.min(b)` may be meant to deref, but a `match` or a generic call would take the target's type for its own.
    if role.is_borrowed && matches!(expr, Expr::Binary(_) | Expr::MethodCall(_) | Expr::Call(_)) {
        let whole = at.bytes(expr);
        let rewrites = sites.iter_mut().flat_map(|site| &mut site.rewrites);
        for (_, value) in rewrites.filter(|(bytes, _)| *bytes == whole) {
            *value = template!("($value,).0", value);
        }
    }
    sites
}

/// For the `w` of `Rect { w, h }`.
pub fn sites_of_shorthand(field: &Expr, role: &Role, at: &Analysis) -> Vec<Site> {
    let declared = variable::replace_variable::<false>(field, role, at)
        .or_else(|| variable::replace_variable::<true>(field, role, at));
    let mut sites = Vec::from_iter(declared.into_iter().chain(neighbour::replace(field, role, at)));
    for site in &mut sites {
        for edit in &mut site.edits {
            edit.replacement = format!("{}: {}", at.text(field), edit.replacement);
        }
        for (_, value) in &mut site.rewrites {
            *value = template!("$name: $value", name = plain(at.bytes(field)), value);
        }
    }
    sites
}

pub fn sites_of_arm(choice: &ExprMatch, index: usize, at: &Analysis) -> Vec<Site> {
    let mut deletion = statement::delete_arm(choice, index, at);
    let narrowing = pattern::narrow_arm(choice, index, at, &mut deletion);
    deletion.into_iter().chain(narrowing).collect()
}

const STEERS_FLOW: &str = "what is initialised or moved afterwards may depend on the path taken through it";

const MAY_MOVE: Withheld = Unproven("a method in it may take a value whose borrow later code needs ended");

const DROPS_EARLY: Withheld =
    Unproven("a temporary in it would be dropped before the rest of its statement runs");

const CUT_SHORT: Withheld = Unproven("`zip` or `take` could ask one more item of the switch's iterator");

fn describe_swap(at: &Analysis, whole: &Expr, from: &str, to: &str) -> String {
    format!("replace `{from}` with `{to}` in `{}`", at.quote(whole))
}

/// A string literal as it is written, with a part replaced, and spelt on one line.
fn edited_string(literal: &str, part: &Range<usize>, new: &str) -> Option<String> {
    let edited = [&literal[..part.start], new, &literal[part.end..]].concat().replace("\r\n", "\n");
    let value = syn::parse_str::<syn::LitStr>(&edited).ok()?.value();
    Some(proc_macro2::Literal::string(&value).to_string())
}

/// The switch computes only with primitives, so a copy takes over unless the compiler shows these to be such.
fn unless_primitive(at: &Analysis, operands: &[&Expr]) -> Option<Doubt> {
    let unknown = operands.iter().filter(|operand| !at.type_of(operand).is_scalar());
    let unknown = Vec::from_iter(unknown.map(|operand| at.bytes(operand)));
    (!unknown.is_empty()).then_some(Doubt::Types(Probe::Primitive(unknown)))
}

fn wrapped(code: &str, in_parentheses: bool) -> String {
    if in_parentheses { format!("({code})") } else { code.into() }
}

/// The moves that must be made on the path which skips these bytes.
fn discards(at: &Analysis, skipped: &Range<usize>) -> Template {
    at.moves_relied_on(skipped).into_iter().map(|name| template!("$switch::discard($name);", name)).collect()
}
