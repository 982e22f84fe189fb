//! Runs the whole suite with the new tests in it, under plain `cargo test` and in another folder.

use super::write::{self, Proven};
use crate::{
    error::{Error, Result},
    rebuild::{Build, Cargo, End, Part},
    report::Report,
    search::Source,
    settings::Settings,
    workspace::{Selection, Workspace},
};
use std::{cell::OnceCell, collections::BTreeSet, path::Path, time::Duration};

const BUILD_LIMIT: Duration = Duration::from_secs(3_600);
const TEST_LIMIT: Duration = Duration::from_secs(900);

struct Suite<'a> {
    cargo: &'a Cargo<'a>,
    part: Part<'a>,
    source: Source,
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

/// The positions of those that can be added together.
pub fn passing(
    tests: &[Proven],
    workspace: &Workspace,
    settings: &Settings,
    report: &Report,
) -> Result<Vec<usize>> {
    let selection = Selection::recorded(&report.mutest.scope)?;
    let cargo = Cargo::new("verify-0", workspace, &selection, settings)?;
    let is_tested = |name: &str| report.mutest.targets.iter().any(|it| it.split(' ').next() == Some(name));
    let packages = cargo.members.iter().filter(|it| is_tested(&it.name)).collect();
    // No doctest can tell whether a test was added.
    let mut targets = selection.target_arguments();
    if targets.is_empty() {
        targets.push("--tests".into());
    }
    targets.push("--no-fail-fast".into());
    let part = Part { packages, targets };
    let suite =
        Suite { cargo: &cargo, part, source: Source::of(workspace), tests, failing_anyway: OnceCell::new() };
    let mut accepted = Vec::new();
    suite.admit(&Vec::from_iter(0..tests.len()), &mut accepted)?;
    Ok(accepted)
}

impl Suite<'_> {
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
            Some(Trouble::Unbuildable(_, lines)) => self.tests[*at]
                .test
                .code
                .lines()
                .any(|own| own.len() > 12 && lines.iter().any(|it| it.trim() == own.trim())),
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

    fn run(&self, chosen: &[usize]) -> Result<Option<Trouble>> {
        let texts =
            write::texts(&Vec::from_iter(chosen.iter().map(|&at| &self.tests[at])), false, &self.source);
        self.cargo.edit(texts.iter().map(|(file, text)| (Path::new(file), Some(text.as_bytes()))))?;
        if let Build::Failed(failure) = self.cargo.build(&self.part, BUILD_LIMIT)? {
            let lines = failure
                .errors
                .iter()
                .flat_map(|it| &it.spans)
                .filter(|it| it.is_primary)
                .flat_map(|it| it.text.first());
            let lines = lines.map(|line| line.text.clone()).collect();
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
