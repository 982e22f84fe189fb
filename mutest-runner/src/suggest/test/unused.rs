//! Tells without a build which statements drop a value that must be used.

use crate::{
    index::tree,
    search::{Snippet, Source, code, source::Function},
};
use syn::{BinOp, Expr, Stmt};

const QUERIES: [&str; 4] = ["is_ok", "is_err", "is_some", "is_none"];

pub fn may_warn(statement: &str, source: &Source) -> bool {
    matches!(syn::parse_str(statement), Ok(Stmt::Expr(value, _)) if must_be_used(&value, source))
}

fn must_be_used(value: &Expr, source: &Source) -> bool {
    let name = match value {
        Expr::Await(it) => return must_be_used(&it.base, source),
        Expr::Paren(it) => return must_be_used(&it.expr, source),
        Expr::Call(it) if let Expr::Path(it) = &*it.func => code::name_of(&it.path),
        Expr::MethodCall(it) => it.method.to_string(),
        Expr::Binary(it) => {
            return !quote::ToTokens::to_token_stream(&it.op).to_string().ends_with('=')
                || matches!(it.op, BinOp::Eq(_) | BinOp::Ne(_) | BinOp::Le(_) | BinOp::Ge(_));
        }
        Expr::Unary(_) => return true,
        _ => return false,
    };
    let gives_value = |function: &Function| {
        let result = function.result();
        let attributes = source.definition(&result, &function.scope).map(|it| tree::attributes(&it.content));
        let is_marked = attributes.into_iter().flatten().any(|it| it.path().is_ident("must_use"));
        is_marked || function.has_attribute("must_use") || result.name.ends_with("Result")
    };
    QUERIES.contains(&&*name) || source.named(&name).any(gives_value)
}

/// The step with its variable at this column marked as unused. `None` if a later step assigns to it.
pub fn underscored(snippet: &Snippet, step: &str, column: usize) -> Option<String> {
    let word = code::words(step).into_iter().find(|it| it.bytes.start >= column && it.name != "mut")?;
    let mut later = snippet.setup.iter().skip_while(|it| it.code != step).skip(1);
    if later.any(|it| code::free_names(&it.code).contains(word.name)) {
        return None;
    }
    Some(format!("{}_{}", step.get(..column)?, &step[word.bytes.start..]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::Statement;

    #[test]
    fn an_unused_variable_loses_its_mut_and_keeps_its_name_if_it_is_assigned_to() {
        let steps = ["let mut idle = 0;", "let mut count = 0;", "let (a, b) = f();", "count += 1;"];
        let snippet =
            Snippet { setup: steps.map(|it| Statement::fixed(it.into())).into(), ..Snippet::default() };
        assert_eq!(underscored(&snippet, steps[0], 4).as_deref(), Some("let _idle = 0;"));
        assert_eq!(underscored(&snippet, steps[1], 4), None);
        assert_eq!(underscored(&snippet, steps[2], 8).as_deref(), Some("let (a, _b) = f();"));
    }

    #[test]
    fn a_result_is_seen_behind_an_await_and_in_any_type() {
        let source = Source::of_library(
            "pub struct Till; #[must_use] pub struct Receipt;
            impl Till {
                pub async fn pay(&self) -> Result<u8, ()> { Ok(1) }
                pub async fn open(&self) {}
                pub fn add(&self) -> bool { true }
                pub fn receipt(&self) -> Receipt { Receipt }
            }",
        );
        for step in
            ["till.pay().await;", "Till::receipt(&till);", "till.pay().await.is_ok();", "a / b;", "a == b;"]
        {
            assert!(may_warn(step, &source), "{step}");
        }
        for step in [
            "till.open().await;",
            "till.add();",
            "till.pay().await.unwrap();",
            "let a = till.pay();",
            "a += 1;",
        ] {
            assert!(!may_warn(step, &source), "{step}");
        }
    }
}
