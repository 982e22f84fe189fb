//! Makes named and formatted tests of the drafts that were proven.

use super::{Draft, Formatter};
use crate::{
    report::SuggestedTest,
    search::{
        Source, code,
        source::{Function, Scope},
    },
    suggest::{group, write::Proven},
};
use std::collections::{BTreeSet, HashSet};
use syn::{Expr, Stmt};

pub fn finish<'a>(drafts: Vec<Draft<'a>>, source: &'a Source, formatter: &Formatter) -> Vec<Proven> {
    let groups = group::groups(drafts);
    let imports = groups.iter().flatten().flat_map(|draft| {
        draft.lines().into_iter().filter(|it| it.starts_with("use ")).map(|it| (&draft.place.scope, it))
    });
    let imports = BTreeSet::from_iter(imports);
    let [mut names, mut blind_names] =
        [false, true].map(|blind| Names { source, blind, taken: HashSet::new() });
    let proven = |group: &Vec<Draft<'a>>| {
        let first @ Draft { place, .. } = &group[0];
        let mut lines = joined(group.iter().map(Draft::lines));
        let mut blind_lines = blind_lines(group);
        let host = names.host(group, &lines);
        let (name, blind_name) = match host {
            Some((test, _)) => {
                let is_new = |line: &String| !line.starts_with("use ") || !test.body.contains(line);
                [&mut lines, &mut blind_lines].into_iter().for_each(|it| it.retain(is_new));
                (test.name.clone(), test.name.clone())
            }
            None => (names.first_free(group), blind_names.first_free(group)),
        };
        let format = |name: &str, lines: &[String]| match host {
            Some(_) => formatter.statements(lines, &place.scope, source.crates[place.scope.krate].edition),
            None => formatted(first, name, lines, formatter),
        };
        let ((code, margin), (blind_code, _)) = (format(&name, &lines), format(&blind_name, &blind_lines));
        let test = SuggestedTest {
            name,
            file: place.scope.file.clone(),
            line: host.map_or(place.after_line, |(_, after_line)| after_line),
            extends: host.is_some(),
            input: Vec::from_iter(group.iter().map(|it| it.snippet.on_one_line())).join("; "),
            code,
            blind_code,
            kills: group.iter().flat_map(|it| &it.kills).map(|it| it.id).collect(),
        };
        let (imports, end_of_imports) = (first.module_imports(&lines, &imports), first.end_of_imports());
        Proven { test, blind_name, margin, new_module: place.new_module.clone(), imports, end_of_imports }
    };
    groups.iter().map(proven).collect()
}

/// Hands out each name once in a module.
struct Names<'a> {
    source: &'a Source,
    blind: bool,
    taken: HashSet<(usize, String)>,
}

impl<'a> Names<'a> {
    /// The test that takes these lines, and the line after which they go. A test that has the very name which
    /// they would get is about the same thing.
    fn host(&mut self, group: &[Draft<'a>], lines: &[String]) -> Option<(&'a Function, u32)> {
        let first = &group[0];
        if let Some((test, extension)) = &first.extension {
            return Some((test, extension.after_line));
        }
        let (home, name) = (&first.place.scope, self.candidates(group).swap_remove(0));
        let test = self.source.named(&name).find(|it| it.is_test && it.scope == *home)?;
        let fits = !first.kills.is_empty()
            && first.is_joinable()
            && first.place.runtime.is_none()
            && first.place.conditions.iter().all(|it| test.conditions.contains(it))
            && can_end_with(test, lines);
        (fits && self.claim(&name, home)).then(|| (test, test.lines.end() - 1))
    }

    fn first_free(&mut self, group: &[Draft]) -> String {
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

/// What they share comes first and once. Inputs of several lines are set apart.
fn joined(inputs: impl Iterator<Item = Vec<String>>) -> Vec<String> {
    let is_item = |line: &String| ["extern ", "use ", "fn "].iter().any(|it| line.starts_with(it));
    let (items, blocks): (Vec<Vec<_>>, Vec<Vec<_>>) =
        inputs.map(|it| it.into_iter().partition(is_item)).unzip();
    let blocks = without_repeated_start(blocks);
    let mut lines = items.concat();
    lines.sort_by_cached_key(|line| (line.starts_with("fn "), line.clone()));
    lines.dedup();
    let has_paragraphs = blocks[1..].iter().any(|block| block.len() > 1);
    lines.extend_from_slice(&blocks[0]);
    for pair in blocks.windows(2) {
        if pair[1].len() > 1 || pair[0].len() > 1 && has_paragraphs {
            lines.push(String::new());
        }
        lines.extend_from_slice(&pair[1]);
    }
    lines
}

/// A variable that each input starts with, and only borrows, is defined once.
fn without_repeated_start(mut blocks: Vec<Vec<String>>) -> Vec<Vec<String>> {
    let first = blocks[0][0].clone();
    let Ok([name]) =
        <[_; 1]>::try_from(syn::parse_str(&first).map_or(Vec::new(), |it| code::defined_by(&it)))
    else {
        return blocks;
    };
    let only_borrows = |line: &String| {
        let uses = code::words(line).into_iter().filter(|it| it.name == name && !it.is_member);
        uses.into_iter().all(|it| line[..it.bytes.start].ends_with('&'))
    };
    if blocks.iter().all(|block| block[0] == first && block[1..].iter().all(only_borrows)) {
        blocks[1..].iter_mut().for_each(|block| _ = block.remove(0));
    }
    blocks
}

/// Only the last `todo!` stays, as code after one would be unreachable.
fn blind_lines(group: &[Draft]) -> Vec<String> {
    let mut lines = joined(group.iter().map(Draft::blind_lines));
    lines.extract_if(.., |it| it.starts_with("todo!")).take(group.len() - 1).for_each(drop);
    lines
}

/// With the indentation that it is to have.
fn formatted(first: &Draft, name: &str, lines: &[String], formatter: &Formatter) -> (String, String) {
    let scope = &first.place.scope;
    let edition = first.source.crates[scope.krate].edition;
    let is_blind = lines.iter().any(|it| it.starts_with("todo!"));
    let function = first.function(name, lines);
    let shown =
        function.split_inclusive('\n').filter(|line| !(is_blind && line.starts_with("#[should_panic")));
    formatter.function(&String::from_iter(shown), scope, edition)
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
