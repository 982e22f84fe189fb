//! Boundaries that an enclosing condition excludes, as `a != b` does that of `a > b`.

use crate::instrument::analysis::{Analysis, syntax::*};
use std::ops::Range;
use syn::{BinOp, Expr, spanned::Spanned};

/// The operator of each such comparison in this `if`, with the one that would do just the same.
pub fn excluded(at: &Analysis, branch: &syn::ExprIf) -> Vec<(Range<usize>, &'static str)> {
    let Expr::Binary(outer) = unparenthesized(&branch.cond) else { return Vec::new() };
    let unequal = match (outer.op, else_branch(branch)) {
        (BinOp::Ne(_), _) => &branch.then_branch,
        (BinOp::Eq(_), Some(Expr::Block(it))) => &it.block,
        _ => return Vec::new(),
    };
    // Only the first statement is sure to see the values that the condition saw.
    let (Some(syn::Stmt::Expr(first, _)), true) = (unequal.stmts.first(), is_calm(&branch.cond)) else {
        return Vec::new();
    };
    let sides = |it: &syn::ExprBinary| {
        let mut sides = [&it.left, &it.right].map(|side| at.source.digest(&at.bytes(side)));
        sides.sort();
        sides
    };
    let is_in_condition = |name: &syn::Ident| {
        runs_any(&branch.cond, |it| matches!(it, Expr::Path(path) if path.path.is_ident(name)))
    };
    let shadows_a_side = |statement: &syn::Stmt| {
        let syn::Stmt::Local(local) = statement else { return false };
        bindings_in(&local.pat).any(|it| is_in_condition(&it.ident))
    };
    let mut found = Vec::new();
    // It stops at the first thing that may change a value.
    runs_any(first, |inner| match inner {
        Expr::Binary(it) if compares(it.op) && sides(it) == sides(outer) => {
            let other = match it.op {
                BinOp::Lt(_) => "<=",
                BinOp::Le(_) => "<",
                BinOp::Gt(_) => ">=",
                BinOp::Ge(_) => ">",
                _ => return false,
            };
            found.push((it.op.span().byte_range(), other));
            false
        }
        Expr::If(it) if it.then_branch.stmts.iter().any(shadows_a_side) => true,
        Expr::Return(_) | Expr::If(_) => false,
        _ => !is_calm(inner) && !calls(inner, "Some Ok"),
    });
    found
}
