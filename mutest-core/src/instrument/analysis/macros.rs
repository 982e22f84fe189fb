//! What is known of macros by their names.

use super::syntax::*;
use proc_macro2::{TokenStream, TokenTree};
use syn::{
    Expr, Macro, Pat, Stmt, Token,
    parse::{ParseStream, Parser, discouraged::Speculative},
    punctuated::Punctuated,
};

/// Macros whose arguments are ordinary code.
const TRANSPARENT_MACROS: &str = "vec format write writeln print println try r#try";
pub const DIVERGING_MACROS: &str = "panic unreachable todo unimplemented bail";
const LOGGING_MACROS: &str = "eprint eprintln dbg log trace debug info warn error event";

pub fn is_transparent(call: &Macro) -> bool {
    is_among(&last_name(&call.path), TRANSPARENT_MACROS)
}

/// Whether it is known to declare no item, so that it can stand in two copies of a body.
pub fn is_repeatable(call: &Macro) -> bool {
    let name = last_name(&call.path);
    let others = "matches assert assert_eq assert_ne cfg concat format_args anyhow ensure";
    is_transparent(call) || is_noise(call) || is_among(&name, DIVERGING_MACROS) || is_among(&name, others)
}

pub fn is_noise(call: &Macro) -> bool {
    let name = last_name(&call.path);
    is_among(&name, LOGGING_MACROS) || name.starts_with("debug_assert")
}

fn macro_in(statement: &Stmt) -> Option<&Macro> {
    match statement {
        Stmt::Macro(call) => Some(&call.mac),
        Stmt::Expr(Expr::Macro(call), _) => Some(&call.mac),
        _ => None,
    }
}

/// Whether it does something, and nothing but log or check in debug builds.
pub fn only_logs(block: &syn::Block) -> bool {
    let logs = |statement: &Stmt| match statement {
        Stmt::Expr(Expr::If(branch), _) => if_only_logs(branch),
        _ => macro_in(statement).is_some_and(is_noise),
    };
    !block.stmts.is_empty() && block.stmts.iter().all(logs)
}

/// Whether it does something, and nothing but assert.
pub fn only_asserts(block: &syn::Block) -> bool {
    let is_assertion = |statement: &Stmt| match statement {
        Stmt::Expr(Expr::ForLoop(each), _) => only_asserts(&each.body),
        _ => macro_in(statement).is_some_and(|call| last_name(&call.path).starts_with("assert")),
    };
    !block.stmts.is_empty() && block.stmts.iter().all(is_assertion)
}

pub fn if_only_logs(branch: &syn::ExprIf) -> bool {
    let otherwise = match else_branch(branch) {
        Some(Expr::Block(block)) => only_logs(&block.block),
        Some(Expr::If(next)) => if_only_logs(next),
        _ => true,
    };
    otherwise && only_logs(&branch.then_branch) && is_calm(&branch.cond)
}

/// The arguments of a transparent macro. Of `vec![item; count]` these are the item and the count.
pub fn macro_arguments(call: &Macro) -> Vec<Expr> {
    let repeated = |input: ParseStream| {
        let (item, _, count): (Expr, Token![;], Expr) = (input.parse()?, input.parse()?, input.parse()?);
        Ok(vec![item, count])
    };
    let listed = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).map(Vec::from_iter);
    listed.or_else(|_| call.parse_body_with(repeated)).unwrap_or_default()
}

/// The largest expressions among the tokens of any macro, but for the keys of maps.
pub fn expressions_in(tokens: TokenStream) -> Vec<Expr> {
    let search = |input: ParseStream| {
        let mut found = Vec::new();
        while !input.is_empty() {
            let ahead = input.fork();
            let is_block = input.peek(syn::token::Brace);
            let parsed = if is_block { ahead.parse().map(Expr::Block) } else { ahead.parse() };
            let is_whole = is_block
                || ahead.is_empty()
                || ahead.peek(Token![,])
                || ahead.peek(Token![;])
                || ahead.peek(Token![=>]);
            if let (Ok(expr), true) = (parsed, is_whole) {
                input.advance_to(&ahead);
                found.push(expr);
            } else if let TokenTree::Group(group) = input.parse()? {
                found.extend(expressions_in(group.stream()));
            }
        }
        Ok(found)
    };
    search.parse2(tokens).unwrap_or_default()
}

/// Which of its arguments is a format string.
pub fn format_string_index(call: &Macro) -> Option<usize> {
    match &*last_name(&call.path) {
        "write" | "writeln" => Some(1),
        "format" | "print" | "println" => Some(0),
        _ => None,
    }
}

/// The value and the pattern, with its guard, of a call of `matches!`.
pub fn matches_arguments(call: &Macro) -> Option<(Expr, Pat)> {
    let parse = |input: ParseStream| {
        let (value, _): (Expr, Token![,]) = (input.parse()?, input.parse()?);
        let mut pattern = Pat::parse_multi_with_leading_vert(input)?;
        if let Some(if_token) = input.parse()? {
            let guard = Box::new(input.parse()?);
            pattern =
                Pat::Guard(syn::PatGuard { attrs: Vec::new(), pat: Box::new(pattern), if_token, guard });
        }
        input.parse::<Option<Token![,]>>()?;
        Ok((value, pattern))
    };
    (last_name(&call.path) == "matches").then(|| call.parse_body_with(parse).ok())?
}

pub fn as_expression(statement: &syn::StmtMacro) -> Expr {
    Expr::Macro(syn::ExprMacro { attrs: Vec::new(), mac: statement.mac.clone() })
}

/// The `cfg` predicate that a condition stands for, if it is only about features.
pub fn feature_condition(condition: &Expr) -> Option<String> {
    match unparenthesized(condition) {
        Expr::Macro(call) if call.mac.path.is_ident("cfg") => {
            Some(call.mac.tokens.to_string()).filter(|predicate| predicate.contains("feature"))
        }
        Expr::Unary(it) if matches!(it.op, syn::UnOp::Not(_)) => {
            Some(format!("not({})", feature_condition(&it.expr)?))
        }
        _ => None,
    }
}
