//! Sorts the inputs on which the versions differ by their cause, and finds the smallest for each.

use super::{
    explore::{Exploration, PairedRun, Repeats},
    subject::{NEW, OLD},
};
use crate::{
    error::Result,
    search::{self, Input},
};
use mutest_core::mutant::Id;
use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    time::Instant,
};

const MOST_PER_FUNCTION: usize = 3;

/// A difference that the instrumented programs show every time.
pub struct Witness {
    /// The subject that is most likely its cause.
    pub subject: usize,
    pub run: PairedRun,
    /// By file: the changed lines of the working tree that it runs through.
    pub lines: BTreeMap<String, BTreeSet<u32>>,
    /// The mutants that stand for its way through the change, in the working tree.
    pub mutants: HashSet<Id>,
}

pub fn witnesses(exploration: &Exploration, deadline: Instant) -> Result<Vec<Witness>> {
    let mut open = Vec::from_iter(&exploration.differing);
    open.sort_by_cached_key(|run| exploration.plan.code(&run.input).len());
    let mut found = Vec::new();
    let mut counts = vec![0; exploration.subjects.len()];
    while let Some(subject) = likeliest_cause(exploration, &open) {
        counts[subject] += 1;
        let Some(&first) = open.iter().find(|run| run.entered.contains(&subject)) else { break };
        let shrunk = smallest(exploration, first, subject, deadline)?;
        let ways = [first, &shrunk].into_iter();
        let way: HashSet<_> = ways.flat_map(|run| changed_sites(exploration, run, subject)).collect();
        open.retain(|run| {
            let other = changed_sites(exploration, run, subject);
            let is_another_way = !way.is_empty() && !other.is_empty() && way.is_disjoint(&other);
            !run.entered.contains(&subject) || (is_another_way && counts[subject] < MOST_PER_FUNCTION)
        });
        found.push(witness(exploration, shrunk, subject));
    }
    Ok(found)
}

/// The subject that the differing inputs enter most, and the agreeing ones least: Ochiai's measure.
/// One that both versions have comes before a helper that was added or removed.
fn likeliest_cause(exploration: &Exploration, open: &[&PairedRun]) -> Option<usize> {
    let rank = |at: usize| {
        let subject = &exploration.subjects[at];
        let runs = Vec::from_iter(open.iter().copied().filter(|run| run.entered.contains(&at)));
        let differing = runs.len() as f64;
        let suspicion = differing / (differing + agreeing_on_way(exploration, &runs, at) as f64).sqrt();
        let has_lines = subject.bodies.iter().flatten().any(|body| !body.changed_words.is_empty());
        (differing > 0.0).then_some((subject.is_on_both_sides(), has_lines, suspicion.to_bits(), at))
    };
    (0..exploration.subjects.len()).filter_map(rank).max().map(|(.., at)| at)
}

/// How many inputs agree at the least travelled of the subject's changed lines that all these runs pass.
/// Most inputs may leave a function before its fault, which would make it look more innocent than its caller.
fn agreeing_on_way(exploration: &Exploration, runs: &[&PairedRun], subject: usize) -> u64 {
    let mut fewest = exploration.agreeing[subject];
    for side in [OLD, NEW] {
        let (Some(sites), Some(first)) = (&exploration.sites[subject][side], runs.first()) else { continue };
        for (site, _) in sites.passed(&first.reached[side]) {
            if runs.iter().all(|run| run.reached[side].contains(&site)) {
                fewest = fewest.min(exploration.evidence[side].reached.get(&site).copied().unwrap_or(0));
            }
        }
    }
    fewest
}

/// The probes of a subject's changed lines that a run has passed, on either side.
fn changed_sites(exploration: &Exploration, run: &PairedRun, subject: usize) -> HashSet<u64> {
    let sides = exploration.sites[subject].iter().zip(&run.reached);
    sides
        .flat_map(|(sites, reached)| sites.iter().flat_map(|it| it.passed(reached)))
        .map(|(site, _)| site)
        .collect()
}

fn smallest(
    exploration: &Exploration,
    first: &PairedRun,
    subject: usize,
    deadline: Instant,
) -> Result<PairedRun> {
    let kind = |run: &PairedRun| run.outcomes.each_ref().map(std::mem::discriminant);
    let shows_it =
        |run: &PairedRun| run.entered.contains(&subject) && kind(run) == kind(first) && run.differs();
    let mut best = first.clone();
    search::shrink(exploration.plan, first.input.clone(), |candidates: &[Input]| {
        let quick = exploration.run_both(candidates, Repeats::None, deadline)?;
        for at in (0..candidates.len()).filter(|&at| quick[at].as_ref().is_some_and(shows_it)) {
            let repeated = exploration.run_both(&candidates[at..=at], Repeats::Several, deadline)?;
            if let Some(run) = repeated.into_iter().flatten().find(shows_it) {
                best = run;
                return Ok(Some(at));
            }
        }
        Ok(None)
    })?;
    Ok(best)
}

fn witness(exploration: &Exploration, run: PairedRun, subject: usize) -> Witness {
    let mut lines: BTreeMap<String, BTreeSet<u32>> = BTreeMap::new();
    let mut mutants = HashSet::new();
    for &entered in &run.entered {
        let Some(sites) = &exploration.sites[entered][NEW] else { continue };
        let own: BTreeSet<_> = sites.passed(&run.reached[NEW]).flat_map(|(_, lines)| lines).collect();
        if entered == subject || !exploration.subjects[entered].is_on_both_sides() {
            let changed = sites.mutants.iter().filter(|(mutant, _)| {
                own.contains(&mutant.location.start.line) && run.reached[NEW].contains(&mutant.switching.site)
            });
            mutants.extend(changed.map(|(_, id)| id));
        }
        for line in own {
            lines.entry(exploration.subjects[entered].body().file.clone()).or_default().insert(*line);
        }
    }
    // The change may be a removal, or stand where no mutant does.
    if mutants.is_empty() {
        mutants.extend(exploration.sites[subject][NEW].iter().flat_map(|it| &it.listed));
    }
    Witness { subject, run, lines, mutants }
}
