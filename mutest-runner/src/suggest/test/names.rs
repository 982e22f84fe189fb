//! Gives a group of drafts a name that is free, or else the test that has their name already.

use super::Draft;
use crate::{
    search::{
        Source, code,
        source::{Function, Scope},
    },
    suggest::group,
};
use std::collections::HashSet;
use syn::{Expr, Stmt};

/// Hands out each name once in a module.
pub struct Names<'a> {
    source: &'a Source,
    blind: bool,
    taken: HashSet<(usize, String)>,
}

impl<'a> Names<'a> {
    pub fn new(source: &'a Source, blind: bool) -> Self {
        Self { source, blind, taken: HashSet::new() }
    }

    /// The test that takes these lines, and the line after which they go. A test that has the very name which
    /// they would get is about the same thing.
    pub fn host(&mut self, group: &[Draft<'a>], lines: &[String]) -> Option<(&'a Function, u32)> {
        let first = &group[0];
        if let Some((test, extension)) = &first.extension {
            return Some((test, extension.after_line));
        }
        let (home, name) = (&first.place.scope, self.candidates(group).swap_remove(0));
        let test = self.source.named(&name).find(|it| it.is_test && it.scope == *home)?;
        // The place of a blind suggestion must not give its result away.
        let fits = !group::name(group).tells_result()
            && !first.kills.is_empty()
            && first.is_joinable()
            && first.place.runtime.is_none()
            && first.place.conditions.iter().all(|it| test.conditions.contains(it))
            && can_end_with(test, lines);
        (fits && self.claim(&name, home)).then(|| (test, test.lines.end() - 1))
    }

    pub fn first_free(&mut self, group: &[Draft]) -> String {
        let (home, names) = (&group[0].place.scope, self.candidates(group));
        let numbered = (2..).map(|number| format!("{}_{number}", names[0]));
        let is_free = |name: &String| {
            let is_in_the_way = |it: &Function| it.owner.is_none() && (!it.is_test || it.scope == *home);
            !self.source.named(name).any(is_in_the_way)
                && !self.source.has_in_scope(home.krate, &home.module, name)
                && syn::parse_str::<syn::Ident>(name).is_ok()
                && self.claim(name, home)
        };
        names.iter().cloned().chain(numbered).find(is_free).unwrap_or_default()
    }

    fn candidates(&self, group: &[Draft]) -> Vec<String> {
        let krate = group[0].place.scope.krate;
        let tests = self.source.functions.iter().filter(|it| it.is_test && it.scope.krate == krate);
        let (prefixed, others): (Vec<_>, Vec<_>) = tests.partition(|it| it.name.starts_with("test_"));
        let prefix = if prefixed.len() > others.len() { "test_" } else { "" };
        group::name(group).candidates(self.blind).iter().map(|it| format!("{prefix}{it}")).collect()
    }

    fn claim(&mut self, name: &str, home: &Scope) -> bool {
        self.taken.insert((home.krate, format!("{}{name}", home.module)))
    }
}

/// Whether lines at the end of a test are sure to run, and mean there what they do alone.
fn can_end_with(test: &Function, lines: &[String]) -> bool {
    let Ok(syn::Block { stmts, .. }) = syn::parse_str(&test.body) else { return false };
    let is_closed = match stmts.last() {
        Some(Stmt::Expr(Expr::ForLoop(_), _)) => true,
        last => last.is_some_and(|it| code::of(it, &test.body).ends_with(';')),
    };
    // A name that starts with `_` is that of a guard, which would still be held.
    let interferes = |name: String| name.starts_with('_') || lines.iter().any(|it| code::calls(it, &name));
    is_closed
        && test.body.lines().last().is_some_and(|it| it.trim() == "}")
        && test.attributes == ["#[test]"]
        && !code::free_names(&test.body).contains("return")
        && !stmts.iter().any(|it| matches!(it, Stmt::Item(item) if !matches!(item, syn::Item::Use(_))))
        && !stmts.iter().flat_map(code::defined_by).any(interferes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_takes_more_lines_only_where_they_run_and_mean_the_same() {
        for (attribute, body, expected) in [
            ("", "let a = fee(1); assert!(a > 0);", true),
            ("", "for a in 0..3 { assert!(fee(a) > 0); }", true),
            ("", "assert!(fee(1) > 0)", false),
            ("", "let fee = fee(1); assert!(fee > 0);", false),
            ("", "let _guard = lock(); assert!(fee(1) > 0);", false),
            ("", "if offline() { return; } assert!(fee(1) > 0);", false),
            ("#[should_panic]", "fee(0);", false),
        ] {
            let source = Source::of_library(&format!("#[test] {attribute} fn it() {{\n{body}\n}}"));
            let lines = ["assert_eq!(fee(2), 4);".to_owned()];
            assert_eq!(can_end_with(&source.functions[0], &lines), expected, "{body}");
        }
    }
}
