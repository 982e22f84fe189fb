//! The tests that pin a difference, and how they get into the user's files.

use super::{
    Comparison,
    explore::PairedRun,
    subject::{NEW, OLD, Sides},
};
use crate::{
    error::{Context, Result},
    search::{Plan, Source},
    secrets,
    suggest::{self, Pinned},
    user_files,
    workspace::Workspace,
};
use diffy::{DiffOptions, Line};
use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

/// One test, as it would stand in each version.
pub struct Pins {
    pub tests: Sides<Pinned>,
    /// The old side, unless no test can assert what that does.
    pub passes_on: usize,
}

impl Pins {
    pub fn of(
        run: &PairedRun,
        plan: &Plan,
        workspaces: Sides<&Workspace>,
        sources: &Sides<Source>,
        name: &str,
    ) -> Option<Self> {
        let pinning = |(passes_on, other): (usize, usize)| {
            let outcome = &run.outcomes[passes_on];
            let difference = outcome.difference(&run.outcomes[other])?;
            let [old, new] = [OLD, NEW].map(|side| {
                suggest::pin(workspaces[side], &sources[side], plan, &run.input, outcome, &difference, name)
            });
            Some(Self { tests: [old?, new?], passes_on })
        };
        [(OLD, NEW), (NEW, OLD)].into_iter().find_map(pinning)
    }

    /// The working tree's, if it pins the old behaviour and holds no secret.
    pub fn for_user(&self) -> Option<&Pinned> {
        let test = &self.tests[NEW];
        let mut statements = test.code.lines().filter(|line| !line.trim_start().starts_with("#["));
        (self.passes_on == OLD && !statements.any(|line| secrets::has_part(line.as_bytes()))).then_some(test)
    }
}

impl Comparison {
    /// Adds the tests that pin the old behaviour, and gives the file and name of each.
    pub fn write_tests(&self, root: &Path) -> Result<Vec<(&str, &str)>> {
        let shown = self.reproduced().flat_map(|it| &it.pins);
        let tests = Vec::from_iter(shown.filter_map(Pins::for_user));
        let mut files = Vec::new();
        for file in BTreeSet::from_iter(tests.iter().map(|test| &test.file)) {
            let original = fs::read_to_string(root.join(file)).input_context(format_args!("read {file}"))?;
            let versions = tests.iter().filter(|test| test.file == *file).map(|test| &*test.text);
            files.push((root.join(file), merged(&original, versions)));
        }
        user_files::replace_all(&files)?;
        Ok(tests.iter().map(|test| (&*test.file, &*test.name)).collect())
    }
}

/// The original with what each version adds to it.
pub fn merged<'a>(original: &'a str, versions: impl Iterator<Item = &'a str>) -> String {
    let lines = Vec::from_iter(original.split_inclusive('\n'));
    let (mut added, mut removed) = (BTreeMap::<usize, Vec<String>>::new(), BTreeSet::new());
    for version in versions {
        for hunk in DiffOptions::new().set_context_len(0).create_patch(original, version).hunks() {
            // An empty range names the line before it.
            let start = hunk.old_range().start() - usize::from(!hunk.old_range().is_empty());
            removed.extend(start..start + hunk.old_range().len());
            let inserted = hunk.lines().iter().filter_map(|line| match line {
                Line::Insert(text) => Some(*text),
                _ => None,
            });
            let (text, known) = (String::from_iter(inserted), added.entry(start).or_default());
            if !known.contains(&text) {
                known.push(text);
            }
        }
    }
    let mut text = String::new();
    for at in 0..=lines.len() {
        text.extend(added.remove(&at).into_iter().flatten());
        text.extend(lines.get(at).copied().filter(|_| !removed.contains(&at)));
    }
    text
}
