//! Checks the new tests in a plain copy as a project's CI would: with clippy, and with the whole suite under
//! `cargo test`, also without the default features.

use super::write::{self, Proven};
use crate::{
    error::{Error, Result},
    rebuild::{Build, Cargo, End, Part},
    report::Report,
    search::Source,
    settings::Settings,
    workspace::{Selection, Workspace},
};
use cargo_metadata::diagnostic::Diagnostic;
use std::{cell::OnceCell, collections::BTreeSet, path::Path, time::Duration};

const BUILD_LIMIT: Duration = Duration::from_secs(3_600);
const TEST_LIMIT: Duration = Duration::from_secs(900);
/// A line that is no longer, such as `);`, could be of any test.
const LONGEST_COMMON_LINE: usize = 12;

struct Suite<'a> {
    cargo: &'a Cargo<'a>,
    part: Part<'a>,
    source: &'a Source,
    tests: &'a [Proven],
    /// The tests that fail in the copy as it is, for want of a service for example.
    failing_anyway: OnceCell<BTreeSet<String>>,
}

enum Trouble {
    /// With the lines that the compiler points to.
    Unbuildable(String, Vec<String>),
    /// A test that crashes or hangs has no name.
    Failing(BTreeSet<String>),
}

/// A test that can be added.
pub struct Admitted {
    pub position: usize,
    /// One of the default features, without which it does not pass.
    pub feature: Option<String>,
}

/// Those that can be added together.
pub fn admitted(
    tests: &[Proven],
    workspace: &Workspace,
    settings: &Settings,
    report: &Report,
) -> Result<Vec<Admitted>> {
    let selection = Selection::recorded(&report.mutest.scope)?;
    let (cargo, source) = (Cargo::new("verify-0", workspace, &selection, settings)?, Source::of(workspace));
    let is_tested = |name: &str| report.mutest.targets.iter().any(|it| it.split(' ').next() == Some(name));
    let packages = cargo.members.iter().filter(|it| is_tested(&it.name)).collect();
    // No doctest can tell whether a test was added.
    let mut targets = selection.target_arguments();
    if targets.is_empty() {
        targets.push("--tests".into());
    }
    let part = Part { packages, targets };
    let plain = Suite { cargo: &cargo, part, source: &source, tests, failing_anyway: OnceCell::new() };
    let suite = plain.with(&["--no-fail-fast"]);
    let passing = suite.passing(&plain.without_new_lints()?)?;
    if selection.no_default_features || selection.all_features {
        return Ok(passing.into_iter().map(|position| Admitted { position, feature: None }).collect());
    }
    suite.with_needed_features(passing)
}

/// The first line of each place that they point to.
fn lines_of<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> Vec<String> {
    let spans = diagnostics.into_iter().flat_map(|it| &it.spans).filter(|it| it.is_primary);
    spans.flat_map(|it| it.text.first()).map(|line| line.text.trim().into()).collect()
}

fn has_one_of(Proven { test, .. }: &Proven, lines: &[String]) -> bool {
    test.code.lines().any(|own| own.len() > LONGEST_COMMON_LINE && lines.iter().any(|it| it == own.trim()))
}

impl Suite<'_> {
    fn with(&self, flags: &[&str]) -> Self {
        let targets =
            self.part.targets.iter().cloned().chain(flags.iter().map(|it| it.to_string())).collect();
        let part = Part { packages: self.part.packages.clone(), targets };
        Self { part, failing_anyway: OnceCell::new(), ..*self }
    }

    /// Leaves out those that need several features, or would make a test that exists need one.
    fn with_needed_features(&self, mut open: Vec<usize>) -> Result<Vec<Admitted>> {
        let defaults = self.part.packages.iter().flat_map(|package| {
            let listed = package.features.get("default").into_iter().flatten();
            listed.map(move |feature| (*package, feature))
        });
        let defaults = Vec::from_iter(defaults);
        let bare = self.with(&["--no-default-features"]);
        let passing = if defaults.is_empty() { None } else { bare.passing_if_testable(&open)? };
        let free = passing.unwrap_or_else(|| open.clone());
        open.retain(|at| !free.contains(at) && !self.tests[*at].test.extends);
        let mut admitted =
            Vec::from_iter(free.into_iter().map(|position| Admitted { position, feature: None }));
        for (package, feature) in defaults.into_iter().filter(|(it, name)| it.features.contains_key(*name)) {
            let is_its_own =
                |at: &usize| self.source.package_of(&self.tests[*at].test.file) == Some(&package.name);
            let own = Vec::from_iter(open.iter().copied().filter(is_its_own));
            let mut with_it = bare.with(&[&format!("--features={feature}")]);
            with_it.part.packages = vec![package];
            for position in with_it.passing_if_testable(&own)?.unwrap_or_default() {
                open.retain(|at| *at != position);
                admitted.push(Admitted { position, feature: Some(feature.clone()) });
            }
        }
        Ok(admitted)
    }

    /// Not every package builds with every choice of features.
    fn passing_if_testable(&self, candidates: &[usize]) -> Result<Option<Vec<usize>>> {
        match self.passing(candidates) {
            Err(Error::Unbuildable(_)) => Ok(None),
            passing => passing.map(Some),
        }
    }

    /// A lint that the package's own code sets off is not one that the package heeds.
    fn without_new_lints(&self) -> Result<Vec<usize>> {
        let mut all = Vec::from_iter(0..self.tests.len());
        self.write(&all)?;
        let mut found = self.cargo.lints(&self.part, BUILD_LIMIT)?;
        found.retain(|it| it.code.as_ref().is_some_and(|it| it.code.starts_with("clippy::")));
        let is_added = |lint: &Diagnostic| self.tests.iter().any(|it| has_one_of(it, &lines_of([lint])));
        let (added, old): (Vec<_>, Vec<_>) = found.into_iter().partition(is_added);
        let lines = lines_of(added.iter().filter(|lint| old.iter().all(|it| it.code != lint.code)));
        all.retain(|&at| !has_one_of(&self.tests[at], &lines));
        Ok(all)
    }

    fn passing(&self, candidates: &[usize]) -> Result<Vec<usize>> {
        let mut accepted = Vec::new();
        self.admit(candidates, &mut accepted)?;
        Ok(accepted)
    }

    fn admit(&self, candidates: &[usize], accepted: &mut Vec<usize>) -> Result<()> {
        if candidates.is_empty() {
            return Ok(());
        }
        let mut trouble = self.run(&[accepted, candidates].concat())?;
        if let Some(Trouble::Failing(names)) = &mut trouble {
            let known = self.failing_anyway()?;
            names.retain(|name| !known.contains(name));
        } else if trouble.is_some() {
            self.failing_anyway()?;
        }
        let is_blamed = |at: &usize| match &trouble {
            Some(Trouble::Failing(names)) => {
                names.iter().any(|it| it.rsplit("::").next() == Some(&self.tests[*at].test.name))
            }
            Some(Trouble::Unbuildable(_, lines)) => has_one_of(&self.tests[*at], lines),
            None => false,
        };
        let rest = Vec::from_iter(candidates.iter().copied().filter(|at| !is_blamed(at)));
        match trouble {
            None => accepted.extend(candidates),
            Some(Trouble::Failing(names)) if names.is_empty() => accepted.extend(candidates),
            _ if rest.len() < candidates.len() => self.admit(&rest, accepted)?,
            _ if candidates.len() == 1 => {}
            _ => {
                let (first, second) = candidates.split_at(candidates.len() / 2);
                self.admit(first, accepted)?;
                self.admit(second, accepted)?;
            }
        }
        Ok(())
    }

    fn failing_anyway(&self) -> Result<&BTreeSet<String>> {
        if let Some(known) = self.failing_anyway.get() {
            return Ok(known);
        }
        let names = match self.run(&[])? {
            Some(Trouble::Unbuildable(text, _)) => return Err(Error::Unbuildable(text)),
            Some(Trouble::Failing(names)) => names,
            None => BTreeSet::new(),
        };
        Ok(self.failing_anyway.get_or_init(|| names))
    }

    fn write(&self, chosen: &[usize]) -> Result<()> {
        let texts =
            write::texts(&Vec::from_iter(chosen.iter().map(|&at| &self.tests[at])), false, self.source);
        self.cargo.edit(texts.iter().map(|(file, text)| (Path::new(file), Some(text.as_bytes()))))
    }

    fn run(&self, chosen: &[usize]) -> Result<Option<Trouble>> {
        self.write(chosen)?;
        if let Build::Failed(failure) = self.cargo.build(&self.part, BUILD_LIMIT)? {
            let lines = lines_of(&failure.errors);
            return Ok(Some(Trouble::Unbuildable(failure.text, lines)));
        }
        let finished = self.cargo.test(&self.part, &[], TEST_LIMIT)?;
        let failed =
            finished.output.lines().filter_map(|it| it.strip_prefix("test ")?.strip_suffix(" ... FAILED"));
        let mut names =
            BTreeSet::from_iter(failed.map(|it| it.trim_end_matches(" - should panic").to_owned()));
        if names.is_empty() || finished.end == End::TimedOut || finished.output.contains("(signal: ") {
            names.insert(String::new());
        }
        Ok((finished.end != End::Passed).then_some(Trouble::Failing(names)))
    }
}
