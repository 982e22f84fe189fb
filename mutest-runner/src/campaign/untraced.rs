//! Production code that leaves no trace, so that a test of it is not accused of reaching nothing.

use super::{
    Test,
    test_text::{doctest_lines, words_in},
};
use mutest_core::mutant::Catalog;
use std::{collections::HashSet, path::Path};

/// The names of constants, `const fn`s, macros and skipped functions.
pub struct Untraced<'a>(HashSet<&'a str>);

impl<'a> Untraced<'a> {
    pub fn of(catalogs: &'a [Catalog]) -> Self {
        let mut names = HashSet::new();
        for catalog in catalogs {
            let lines: Vec<_> = catalog.source.split('\n').collect();
            for code in &catalog.unmutated {
                let spanned = &lines[code.location.start.line as usize - 1..code.location.end.line as usize];
                let words: Vec<_> = spanned.iter().flat_map(|line| words_in(line)).collect();
                let declarations = words
                    .windows(2)
                    .filter(|pair| ["fn", "const", "static", "macro_rules"].contains(&pair[0]));
                names.extend(declarations.map(|pair| pair[1]).filter(|name| *name != "fn"));
            }
            let skipped = catalog.mutants.iter().filter(|mutant| mutant.skipped.is_some());
            names.extend(skipped.filter_map(|mutant| mutant.function.rsplit("::").next()));
        }
        Self(names)
    }

    pub fn is_named_by(&self, test: &Test, workspace: &Path) -> bool {
        let Some(location) = test.location.filter(|_| !self.0.is_empty()) else { return false };
        let source = std::fs::read_to_string(workspace.join(&test.file)).unwrap_or_default();
        let lines: Vec<_> = match location.end.line - location.start.line {
            0 if test.is_doctest() => doctest_lines(&source, location.start.line).collect(),
            more => source.lines().skip(location.start.line as usize - 1).take(more as usize + 1).collect(),
        };
        lines.iter().flat_map(|line| words_in(line)).any(|word| self.0.contains(word))
    }
}
