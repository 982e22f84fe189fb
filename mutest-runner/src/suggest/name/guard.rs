//! Puts into words what must have held for a run to get to a mutant, or to tell it from the original.

use super::{condition::Condition, words::slug};
use crate::search::{code, source::Function};
use mutest_core::mutant::{Location, Position};
use proc_macro2::LineColumn;
use syn::{BinOp, Expr, Lit, Pat, UnOp, spanned::Spanned, visit::Visit};

/// A shorter name, such as `i`, means nothing outside its function.
const SHORTEST_NAME: usize = 3;

/// What stands around one place in a function.
#[derive(Default)]
pub struct Surroundings {
    /// The innermost condition or pattern that leads there, if it has words.
    pub guard: Option<Condition>,
    /// The two sides of the comparison that the place is in.
    pub comparison: Option<(String, String)>,
    /// The named constant that is one of those sides.
    pub constant: Option<String>,
    pub is_in_loop: bool,
}

struct Finder {
    start: LineColumn,
    end: LineColumn,
    found: Surroundings,
}

impl Surroundings {
    pub fn of(place: Location, function: &Function) -> Self {
        // The first line of a body has lost what stands before the brace.
        let body = syn::parse_str(&function.body).ok().filter(|_| place.start.line > function.body_line);
        let Some(body) = body else { return Self::default() };
        let in_body = |Position { line, column }| LineColumn {
            line: (line - function.body_line) as usize + 1,
            column: column as usize - 1,
        };
        let mut finder =
            Finder { start: in_body(place.start), end: in_body(place.end), found: Self::default() };
        finder.visit_block(&body);
        finder.found
    }
}

impl Finder {
    fn is_in(&self, node: &impl Spanned) -> bool {
        node.span().start() <= self.start && self.end <= node.span().end()
    }
}

impl Visit<'_> for Finder {
    fn visit_expr(&mut self, expression: &Expr) {
        match expression {
            _ if !self.is_in(expression) => return,
            Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_) | Expr::Closure(_) => {
                self.found.is_in_loop = true
            }
            _ => {}
        }
        syn::visit::visit_expr(self, expression);
    }

    fn visit_expr_if(&mut self, choice: &syn::ExprIf) {
        if self.is_in(&choice.then_branch) {
            self.found.guard = phrase(&choice.cond, true);
        } else if choice.else_branch.iter().any(|(_, branch)| self.is_in(branch)) {
            self.found.guard = phrase(&choice.cond, false);
        }
        syn::visit::visit_expr_if(self, choice);
    }

    fn visit_expr_match(&mut self, choice: &syn::ExprMatch) {
        if let Some(arm) = choice.arms.iter().find(|arm| self.is_in(&arm.body)) {
            self.found.guard = case(&arm.pat, &choice.expr);
        }
        syn::visit::visit_expr_match(self, choice);
    }

    fn visit_expr_binary(&mut self, sides: &syn::ExprBinary) {
        if self.is_in(sides) && relation(&sides.op, true).is_some() {
            self.found.comparison = operand(&sides.left).zip(operand(&sides.right));
            self.found.constant = [&sides.right, &sides.left].into_iter().find_map(|it| constant(it));
        }
        syn::visit::visit_expr_binary(self, sides);
    }
}

/// Such as `when_age_exceeds_14_days`, for a condition that holds or does not.
pub fn phrase(condition: &Expr, holds: bool) -> Option<Condition> {
    match condition {
        Expr::Paren(inner) => phrase(&inner.expr, holds),
        Expr::Unary(it) if matches!(it.op, UnOp::Not(_)) => phrase(&it.expr, !holds),
        Expr::Let(test) if holds => case(&test.pat, &test.expr),
        Expr::Binary(sides) => match (&sides.op, holds) {
            (BinOp::And(_), true) | (BinOp::Or(_), false) => {
                phrase(&sides.right, holds).or_else(|| phrase(&sides.left, holds))
            }
            (operator, _) => {
                let (left, right) = (operand(&sides.left)?, operand(&sides.right)?);
                let is_telling = left != right && !left.starts_with(char::is_numeric);
                let differs = matches!((operator, holds), (BinOp::Eq(_), false) | (BinOp::Ne(_), true));
                let is_named = !right.starts_with(char::is_numeric);
                let relation = relation(operator, holds).or((differs && is_named).then_some("is_not"));
                let relation = relation.filter(|_| is_telling)?;
                Some(Condition::Other(format!("when_{left}_{relation}_{right}")))
            }
        },
        Expr::MethodCall(call) if holds && call.args.is_empty() => {
            let quality = call.method.to_string();
            let quality = quality.strip_prefix("is_").filter(|it| !["some", "ok"].contains(it))?;
            Some(Condition::Other(format!("when_{}_is_{quality}", operand(&call.receiver)?)))
        }
        _ => None,
    }
}

/// The method behind an operator that assigns.
pub fn assignment(operator: &BinOp) -> Option<&'static str> {
    Some(match operator {
        BinOp::AddAssign(_) => "add_assign",
        BinOp::SubAssign(_) => "sub_assign",
        BinOp::MulAssign(_) => "mul_assign",
        BinOp::BitAndAssign(_) => "bitand_assign",
        BinOp::BitOrAssign(_) => "bitor_assign",
        BinOp::BitXorAssign(_) => "bitxor_assign",
        _ => return None,
    })
}

fn constant(value: &Expr) -> Option<String> {
    let Expr::Path(path) = value else { return None };
    let name = path.path.get_ident()?.to_string();
    slug(&name).filter(|_| name.contains('_') && !name.contains(char::is_lowercase))
}

/// That two things merely differ most often says nothing.
fn relation(operator: &BinOp, holds: bool) -> Option<&'static str> {
    match (operator, holds) {
        (BinOp::Gt(_), true) | (BinOp::Le(_), false) => Some("exceeds"),
        (BinOp::Ge(_), true) | (BinOp::Lt(_), false) => Some("is_at_least"),
        (BinOp::Lt(_), true) | (BinOp::Ge(_), false) => Some("is_below"),
        (BinOp::Le(_), true) | (BinOp::Gt(_), false) => Some("is_at_most"),
        (BinOp::Eq(_), true) | (BinOp::Ne(_), false) => Some("is"),
        _ => None,
    }
}

/// Such as `for_gold_tier` or `for_other_country`.
fn case(pattern: &Pat, value: &Expr) -> Option<Condition> {
    let path = match pattern {
        Pat::Path(it) => &it.path,
        Pat::Struct(it) => &it.path,
        Pat::TupleStruct(it) => &it.path,
        Pat::Reference(it) => return case(&it.pat, value),
        Pat::Wild(_) => {
            return Some(Condition::Kind { words: format!("other_{}", operand(value)?), noun: None });
        }
        _ => return None,
    };
    let kind = code::owner_in(path).filter(|it| it != "Self" && it != "Ordering" && !it.ends_with("Error"));
    let noun = slug(&kind?)?;
    Some(Condition::Kind { words: format!("{}_{noun}", slug(&code::name_of(path))?), noun: Some(noun) })
}

/// Such as `quantity`, `name_len` or `14_days`.
pub fn operand(value: &Expr) -> Option<String> {
    let name = |name: &str| slug(name).filter(|it| it.len() >= SHORTEST_NAME && it != "self");
    match value {
        Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Reference(syn::ExprReference { expr, .. })
        | Expr::Cast(syn::ExprCast { expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, op: UnOp::Deref(_), .. }) => operand(expr),
        Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. }) => Some(number.base10_digits().into()),
        Expr::Macro(call) => call.mac.tokens.to_string().parse::<u64>().ok().map(|it| it.to_string()),
        Expr::Path(it) => name(&code::name_of(&it.path)),
        Expr::Field(it) => match &it.member {
            syn::Member::Named(field) if field == "id" => Some(format!("{}_id", operand(&it.base)?)),
            syn::Member::Named(field) => name(&field.to_string()),
            syn::Member::Unnamed(_) => operand(&it.base),
        },
        Expr::MethodCall(call) if call.args.is_empty() => match &*call.method.to_string() {
            size @ ("len" | "count") => Some(format!("{}_{size}", operand(&call.receiver)?)),
            "as_str" | "as_ref" | "clone" | "get" | "amount" | "unwrap" | "abs" => operand(&call.receiver),
            "next" | "peek" | "pop" => None,
            method => name(method),
        },
        Expr::Call(call) if call.args.len() == 1 => {
            let (amount, maker) = (operand(&call.args[0])?, operand(&call.func)?);
            let unit = maker.trim_start_matches("from_");
            let has_unit = unit.ends_with('s') && amount.starts_with(char::is_numeric);
            let unit = if amount == "1" { unit.trim_end_matches('s') } else { unit };
            Some(if has_unit { format!("{amount}_{unit}") } else { amount })
        }
        _ => None,
    }
}
