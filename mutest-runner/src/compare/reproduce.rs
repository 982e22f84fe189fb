//! Checks differences with plain `cargo test`, so that none is owed to the instrumentation or to chance.

use super::{
    CompareEvent, Comparison, Difference,
    pin::{Pins, merged},
    subject::{NEW, OLD, Sides},
};
use crate::{
    change::Changeset,
    error::Result,
    index::Kind,
    output,
    rebuild::{Build, Cargo, End, Part},
    settings::Settings,
    suggest::Pinned,
    workspace::Workspace,
};
use mutest_core::paths;
use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    time::Duration,
};

const RUNS: usize = 3;
/// A test of one input that outlasts this has hung. Cargo's own start is in it.
const LIMIT: Duration = Duration::from_secs(10);

impl Comparison {
    /// The others count as not reproduced.
    pub fn reproduce(
        &mut self,
        is_wanted: impl Fn(&Difference) -> bool,
        workspaces: Sides<&Workspace>,
        changeset: &Changeset,
        settings: &Settings,
    ) -> Result<()> {
        let mut open =
            Vec::from_iter(self.differences.iter_mut().filter(|it| it.pins.is_some() && is_wanted(it)));
        if !open.is_empty() {
            let workspace = workspaces[NEW];
            workspace.frontend.tell(CompareEvent::Reproducing(open.len()));
            // Made-up inputs reach no service and write no file of the user's, whatever the tests may do.
            let settings = Settings {
                confine: true,
                connect: Vec::new(),
                writable: Vec::new(),
                reset: None,
                ..settings.clone()
            };
            let cargo = Cargo::new("red", workspace, &workspace.selection, &settings)?;
            // Both get the base's test data, so that only the code can make the difference.
            let undoing = changeset.undoing()?;
            let data = self.test_data.iter().map(|file| paths::normalize(&workspace.root.join(file)));
            let old_data =
                data.filter_map(|path| Some((path.clone(), Some(undoing.get(&path)?.clone()?)))).collect();
            for (side, edits) in [(OLD, undoing), (NEW, old_data)] {
                let version = Version {
                    cargo: &cargo,
                    workspace: workspaces[side],
                    root: workspace.root.clone(),
                    edits,
                    is_shifted: side == OLD,
                };
                let pins = Vec::from_iter(open.iter().flat_map(|difference| &difference.pins));
                let holding =
                    version.check(&Vec::from_iter(pins.into_iter().map(|pins| Claim::of(pins, side))))?;
                open.iter_mut().zip(holding).for_each(|(difference, holds)| difference.is_reproduced = holds);
                open.retain(|difference| difference.is_reproduced);
            }
        }
        self.withdraw_unreproduced();
        Ok(())
    }
}

/// That a test passes in every run, or else fails in every run.
#[derive(Clone, Copy)]
struct Claim<'a> {
    test: &'a Pinned,
    passes: bool,
}

impl<'a> Claim<'a> {
    fn of(pins: &'a Pins, side: usize) -> Self {
        Self { test: &pins.tests[side], passes: pins.passes_on == side }
    }
}

struct Version<'a> {
    cargo: &'a Cargo<'a>,
    workspace: &'a Workspace,
    /// Of the working tree.
    root: PathBuf,
    edits: BTreeMap<PathBuf, Option<Vec<u8>>>,
    /// Its edited files start a line later, so that a test fails there if it pins a line number.
    is_shifted: bool,
}

fn shift(path: &Path, text: &mut Vec<u8>) {
    if path.extension().is_some_and(|it| it == "rs") && !text.starts_with(b"#!/") {
        text.insert(if text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 }, b'\n');
    }
}

impl Version<'_> {
    /// Whether each holds. They share a build, unless one of them does not compile.
    fn check(&self, claims: &[Claim]) -> Result<Vec<bool>> {
        if self.build(claims)? {
            return claims.iter().map(|&claim| self.holds(claim)).collect();
        }
        claims
            .iter()
            .map(|&claim| Ok(claims.len() > 1 && self.build(&[claim])? && self.holds(claim)?))
            .collect()
    }

    fn build(&self, claims: &[Claim]) -> Result<bool> {
        let files = BTreeSet::from_iter(claims.iter().map(|claim| &claim.test.file));
        let (mut edits, texts) = (self.edits.clone(), self.workspace.index.texts());
        for &file in &files {
            let versions =
                claims.iter().filter(|claim| claim.test.file == *file).map(|claim| &*claim.test.text);
            let text = merged(texts.get(file).copied().unwrap_or_default(), versions);
            edits.insert(paths::normalize(&self.root.join(file)), Some(text.into_bytes()));
        }
        if self.is_shifted {
            edits.iter_mut().for_each(|(path, bytes)| bytes.iter_mut().for_each(|bytes| shift(path, bytes)));
        }
        self.cargo.edit(edits.iter().map(|(path, bytes)| (&**path, bytes.as_deref())))?;
        for part in files.into_iter().filter_map(|file| self.part_with(file)) {
            if let Build::Failed(failure) = self.cargo.build(&part, Duration::MAX)? {
                output::log(format_args!(
                    "that a test shows nothing, as it does not build:\n{}",
                    failure.text
                ));
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn holds(&self, Claim { test, passes }: Claim) -> Result<bool> {
        let Some(part) = self.part_with(&test.file) else { return Ok(false) };
        let names = self.cargo.list(&part, &[])?.unwrap_or_default();
        let Some(name) = names.into_iter().find(|name| name.rsplit("::").next() == Some(&test.name)) else {
            return Ok(false);
        };
        for _ in 0..RUNS {
            let finished = self.cargo.test(&part, &["--exact".into(), name.clone()], LIMIT)?;
            if (finished.end == End::Passed) != passes {
                output::log(format_args!("that `{name}` shows nothing:\n{}", finished.output));
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn part_with(&self, file: &str) -> Option<Part<'_>> {
        let mut crates = self.workspace.index.crates.iter();
        let krate = crates.find(|krate| krate.modules().iter().any(|it| krate.name_of(&it.file) == file))?;
        let package = self.cargo.members.iter().find(|package| package.name == krate.package)?;
        Some(Part { packages: vec![package], targets: vec![Kind::of(&krate.target)?.flag()] })
    }
}
