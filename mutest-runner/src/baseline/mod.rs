//! Compares a run with an earlier one, mutant by mutant, so that no gain offsets a loss.

pub mod entry;
mod hidden;
pub mod pairing;
mod regrouping;
#[cfg(test)]
mod tests;
mod undetected;
pub mod version;

use crate::{
    error::{Error, Result},
    policy::{gap, identity::files_of},
    report::{Report, TestId, count},
};
use entry::{MutantEntry, State, entries};
use mutest_core::mutant::{Catalog, Id, Mutant};
use pairing::Pairing;
use std::collections::{HashMap, HashSet};
pub use undetected::functions as known_functions;
use version::Version;

/// One line for each mutant.
#[derive(Debug, Default)]
pub struct Comparison {
    lost: Vec<String>,
    surplus: Vec<String>,
    hidden: Vec<String>,
    unfollowed: Vec<String>,
    /// The baseline's kills that lie outside the change that this run took.
    not_compared: usize,
}

impl Comparison {
    pub fn failures(&self) -> Vec<String> {
        let sections = [
            ("detected in the baseline, and no longer", &self.lost),
            ("changed code has more undetected mutants than in the baseline", &self.surplus),
            ("hidden by a skip, acceptance or exclusion that is new since the baseline", &self.hidden),
        ];
        sections.into_iter().filter_map(|(title, lines)| section(title, lines)).collect()
    }

    /// What the comparison could not establish. None of it fails the gate.
    pub fn notices(&self) -> Vec<String> {
        let title = "could not follow these former kills, as their code was rewritten or deleted";
        let outside = (self.not_compared > 0).then(|| {
            format!(
                "not compared, as this run did not take them: {}",
                count(self.not_compared, "former kill")
            )
        });
        section(title, &self.unfollowed).into_iter().chain(outside).collect()
    }
}

fn section(title: &str, lines: &[String]) -> Option<String> {
    let count = count(lines.len(), "mutant");
    (!lines.is_empty()).then(|| format!("{title} ({count}):\n  {}", lines.join("\n  ")))
}

/// Refuses a baseline that a run by these test targets cannot be held to.
pub fn check_comparable(baseline: &Report, targets: &[String]) -> Result<()> {
    if let Some(gap) = gap(baseline) {
        return Err(Error::Usage(format!("the baseline is incomplete: {gap}")));
    }
    let earlier = &baseline.mutest.targets;
    let only = |side: &str, these: &[String], others: &[String]| {
        let names: Vec<_> = these.iter().filter(|it| !others.contains(it)).map(String::as_str).collect();
        if names.is_empty() { String::new() } else { format!("\n  only in {side}: {}", names.join(", ")) }
    };
    match only("the baseline", earlier, targets) + &only("this run", targets, earlier) {
        differences if differences.is_empty() => Ok(()),
        differences => Err(Error::Usage(format!(
            "the baseline was judged by another set of test targets{differences}\n\
             Select the same packages and targets, or take a new baseline."
        ))),
    }
}

/// The present mutants that a comparison needs: those in the files that the baseline judged or did not
/// know, and those that have moved out of them.
pub fn guarded<'a>(baseline: &Report, catalogs: &'a [Catalog]) -> impl Iterator<Item = &'a Mutant> {
    let mutants = || catalogs.iter().flat_map(|catalog| &catalog.mutants);
    let present: HashSet<_> = mutants().map(|mutant| mutant.id).collect();
    let judged_files: HashSet<_> = baseline.results().map(|(file, _)| file).collect();
    let omitted_files: HashSet<_> = baseline.mutest.omitted.iter().map(|omitted| &*omitted.file).collect();
    let known: HashSet<_> =
        baseline.mutest.omitted.iter().flat_map(|it| &it.mutants).map(|it| it.id).collect();
    let moved = baseline.results().filter(|(_, mutant)| !present.contains(&mutant.id));
    let moved: HashSet<_> = moved.map(|(_, mutant)| mutant.tokens).collect();
    mutants().filter(move |mutant| {
        judged_files.contains(&*mutant.file)
            || !omitted_files.contains(&*mutant.file)
            || (!known.contains(&mutant.id) && moved.contains(&mutant.tokens))
    })
}

/// The present mutants that the baseline detected, in their place or before they moved.
pub fn former_kills(baseline: &Report, catalogs: &[Catalog]) -> HashSet<Id> {
    let mutants = || catalogs.iter().flat_map(|catalog| &catalog.mutants);
    let present: HashSet<_> = mutants().map(|mutant| mutant.id).collect();
    let earlier: HashMap<_, _> = baseline.results().map(|(_, result)| (result.id, result)).collect();
    let moved = earlier.values().filter(|it| it.status.is_detected() && !present.contains(&it.id));
    let moved: HashSet<_> = moved.map(|result| result.tokens).collect();
    let was_detected = |mutant: &&Mutant| match earlier.get(&mutant.id) {
        Some(result) => result.status.is_detected(),
        None => moved.contains(&mutant.tokens),
    };
    mutants().filter(was_detected).map(|mutant| mutant.id).collect()
}

pub fn compare(baseline: &Report, report: &Report) -> Result<Comparison> {
    check_comparable(baseline, &report.mutest.targets)?;
    let [old, new] = Version::both(files_of(baseline), files_of(report));
    let (before, mut after) = (entries(baseline, &old, &[]), entries(report, &new, &[]));
    // The baseline says nothing of the families that its run did not take, or that came after it.
    let known = &baseline.mutest.scope.operators;
    after.retain(|entry| entry.edit.is_none_or(|edit| known.contains(&edit.operator)));
    let pairing = Pairing::of(&before, &after);
    let tests: HashMap<_, _> = baseline.tests().map(|(_, test)| (test.id, &*test.name)).collect();
    let mut comparison = Comparison::default();

    for &(was, now) in pairing.pairs.iter().filter(|(was, _)| was.is_reliable_kill()) {
        match now.state {
            State::Undetected => comparison.lost.push(format!("{now}{}", history(was, now, &tests))),
            State::NotAsked => comparison.not_compared += 1,
            State::Detected | State::Hidden(_) => {}
        }
    }
    comparison.surplus =
        undetected::surplus(&pairing, baseline, report).iter().map(ToString::to_string).collect();
    for (was, now, hiding) in hidden::newly_hidden(&pairing, baseline, report) {
        let history = was.map(|was| history(was, now, &tests)).unwrap_or_default();
        comparison.hidden.push(format!("{now}; {hiding}{history}"));
    }

    // Code that is still there and has lost its mutants was left out of the build.
    let builds_differently = baseline.mutest.scope.cargo_arguments != report.mutest.scope.cargo_arguments;
    let functions: HashSet<_> = undetected::functions(report).collect();
    for &was in pairing.vanished.iter().filter(|was| was.state == State::Detected) {
        let line = format!("{was}{}", history(was, was, &tests));
        if builds_differently && functions.contains(&(was.file, was.function, was.function_tokens)) {
            comparison.hidden.push(format!("{line}; now excluded by cargo's flags"));
        } else {
            comparison.unfollowed.push(line);
        }
    }
    Ok(comparison)
}

/// The mutant's former place, if it has moved, and its former killers.
pub fn history(was: &MutantEntry, now: &MutantEntry, tests: &HashMap<TestId, &str>) -> String {
    let killers = was.result.iter().flat_map(|result| &result.killed_by).filter_map(|id| tests.get(id));
    let killers: Vec<_> = killers.map(|name| format!("`{name}`")).collect();
    let mut history = String::new();
    if was.id != now.id {
        history += &format!("; was {} at {}:{}", was.id, was.file, was.line);
    }
    if !killers.is_empty() {
        history += &format!("; was killed by {}", killers.join(", "));
    }
    history
}
