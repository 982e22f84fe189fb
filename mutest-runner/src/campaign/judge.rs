//! The verdict on one mutant.

use super::{
    affinity,
    budget::Cost,
    diagnosis::{CallComparisons, CallObserver, Observation, Passes, Survival},
    hazards,
    trace::{ValueDiff, Visit},
    traced::Campaign,
    trial::{Kill, Trial, TrialResult, affordable_repeats},
    worker::Worker,
};
use crate::{error::Result, process, report::Report};
use mutest_core::mutant::{Id, Mutant};
use parking_lot::Mutex;
use std::collections::{HashMap, HashSet, VecDeque};

pub struct Request<'a> {
    /// The others are left out of the report.
    pub takes: &'a dyn Fn(&Mutant) -> bool,
    /// Also establish which tests check nothing.
    pub audit: bool,
    /// Its killers are tried first.
    pub earlier: Option<&'a Report>,
    /// A gate would count these as lost, so they must survive many times.
    pub former_kills: &'a HashSet<Id>,
}

pub struct Judge<'a> {
    pub campaign: &'a Campaign,
    former_killers: HashMap<Id, usize>,
    /// They count as survivors only if they survive many times.
    former_kills: HashSet<Id>,
    /// Too dangerous to run where the system cannot confine them.
    hazards: HashSet<Id>,
    observer: CallObserver,
    /// The latest killer by file and function, since one test tends to kill neighbours.
    recent_killers: Mutex<HashMap<(&'a str, &'a str), usize>>,
}

pub struct Verdict {
    pub outcome: MutantOutcome,
    pub tests_run: u32,
}

pub enum MutantOutcome {
    Detected(Kill),
    Survived(Box<Survival>),
    NotReached,
    IllTyped,
    Unswitchable,
    Withdrawn,
    /// No test reaches it, but the build may.
    InBuild,
    Skipped,
    Hazardous,
    /// A test that might detect it rests on something that has been spoiled.
    Undecided,
    /// Only tests that cannot pass confined reach it, such as this one.
    OutOfBounds(usize),
    /// No test failed, but this was refused to one.
    Refused(process::Request),
}

/// What an earlier run learnt of a mutant that must be judged again.
#[derive(Default)]
pub struct Known {
    pub survived: bool,
    pub passes: Passes,
    pub comparisons: CallComparisons,
}

impl<'a> Judge<'a> {
    pub fn new(campaign: &'a Campaign, request: &Request) -> Self {
        let tests: HashMap<_, _> =
            campaign.pool.tests.iter().enumerate().map(|(index, test)| (test.id(), index)).collect();
        let earlier = || request.earlier.into_iter().flat_map(Report::results).map(|(_, result)| result);
        let chance_kills = earlier().filter(|result| result.by_chance).map(|result| result.id);
        Self {
            campaign,
            former_killers: earlier()
                .filter_map(|it| Some((it.id, *tests.get(it.killed_by.first()?)?)))
                .collect(),
            former_kills: chance_kills.chain(request.former_kills.iter().copied()).collect(),
            hazards: hazards::withheld(campaign),
            observer: CallObserver::default(),
            recent_killers: Mutex::default(),
        }
    }

    pub fn verdict(&self, worker: &mut Worker, mutant: &'a Mutant, known: Known) -> Result<Verdict> {
        if let Some(outcome) = self.without_running(mutant) {
            return Ok(Verdict { outcome, tests_run: 0 });
        }
        let mut tests = self.likeliest_first(mutant);
        tests.retain(|test| !known.passes.contains_key(test));
        let mut verdict = self.try_tests(worker, mutant, &tests)?;
        let MutantOutcome::Survived(survival) = &mut verdict.outcome else { return Ok(verdict) };
        if let Some(kill) = self.kill_by_chance(worker, mutant, &tests)? {
            return Ok(Verdict { outcome: MutantOutcome::Detected(kill), ..verdict });
        }
        verdict.tests_run += known.passes.len() as u32;
        survival.recalled = known.passes;
        survival.calls = Observation::of(self.campaign, &self.observer, worker, mutant, known.comparisons)?;
        Ok(verdict)
    }

    fn try_tests(&self, worker: &mut Worker, mutant: &'a Mutant, tests: &[usize]) -> Result<Verdict> {
        let mut tests = VecDeque::from_iter(tests.iter().copied());
        let mut outcome = MutantOutcome::Survived(Box::default());
        let mut tests_run = 0;
        while let Some(test) = tests.pop_front() {
            let patience_beside = |other: usize| self.cost(test).patience_beside(self.cost(other));
            let patience = tests.iter().copied().find_map(patience_beside);
            let result =
                Trial { patience, is_surprise: tests_run > 0, ..self.trial(mutant, test) }.run(worker)?;
            tests_run += u32::from(!matches!(result, TrialResult::Lengthy));
            match (result, &mut outcome) {
                // If it never ends, a light test is likely to show that sooner.
                (TrialResult::Lengthy, _) => {
                    tests.push_front(test);
                    tests.make_contiguous().sort_by_key(|&other| patience_beside(other).is_none());
                }
                // Another test may kill it every time.
                (TrialResult::Detected(kill), _) if kill.by_chance => outcome = MutantOutcome::Detected(kill),
                (TrialResult::Detected(kill), _) => {
                    self.recent_killers.lock().insert((&mutant.file, &mutant.function), test);
                    return Ok(Verdict { outcome: MutantOutcome::Detected(kill), tests_run });
                }
                (TrialResult::IllTyped, _) => {
                    return Ok(Verdict { outcome: MutantOutcome::IllTyped, tests_run });
                }
                (_, MutantOutcome::Detected(_) | MutantOutcome::Undecided) => {}
                (TrialResult::Undecided, _) => outcome = MutantOutcome::Undecided,
                (TrialResult::Refused(request), _) => outcome = MutantOutcome::Refused(request),
                // Generic code may be switchable under another test.
                (TrialResult::Unswitchable, _) => outcome = MutantOutcome::Unswitchable,
                (TrialResult::Passed(Some(record)), MutantOutcome::Survived(survival)) => {
                    survival.records.push((test, *record))
                }
                (TrialResult::Passed(_), _) => {}
            }
        }
        Ok(Verdict { outcome, tests_run })
    }

    /// A former kill that has just survived may have been luck, and so may this.
    fn kill_by_chance(
        &self,
        worker: &mut Worker,
        mutant: &'a Mutant,
        tests: &[usize],
    ) -> Result<Option<Kill>> {
        if !self.former_kills.contains(&mutant.id) {
            return Ok(None);
        }
        let time = tests.iter().map(|&test| self.cost(test).time).sum();
        for _ in 0..affordable_repeats(Cost { steps: 0, time }) {
            if let MutantOutcome::Detected(mut kill) = self.try_tests(worker, mutant, tests)?.outcome {
                kill.by_chance = true;
                return Ok(Some(kill));
            }
        }
        Ok(None)
    }

    pub fn trial<'t>(&'t self, mutant: &'t Mutant, test: usize) -> Trial<'t> {
        // A run that is cut short has no time for controls at its end.
        let controls_at_once = self.campaign.pool.settings.time.is_some();
        Trial { campaign: self.campaign, mutant, test, patience: None, is_surprise: false, controls_at_once }
    }

    fn cost(&self, test: usize) -> Cost {
        self.campaign.trace.costs[test].unwrap_or_default()
    }

    pub fn without_running(&self, mutant: &Mutant) -> Option<MutantOutcome> {
        let visits = self.campaign.trace.visits(mutant.switching.site);
        let is_unconfinable = |visit: &Visit| self.campaign.pool.states[visit.test].is_unconfinable();
        match mutant {
            Mutant { skipped: Some(_), .. } => Some(MutantOutcome::Skipped),
            _ if mutant.switching.withdrawn => Some(MutantOutcome::Withdrawn),
            _ if mutant.switching.ill_typed => Some(MutantOutcome::IllTyped),
            _ if visits.is_empty() && mutant.switching.function.may_run_in_build => {
                Some(MutantOutcome::InBuild)
            }
            _ if visits.is_empty() => Some(MutantOutcome::NotReached),
            _ if self.hazards.contains(&mutant.id) => Some(MutantOutcome::Hazardous),
            _ => visits.iter().all(is_unconfinable).then(|| MutantOutcome::OutOfBounds(visits[0].test)),
        }
    }

    pub fn cannot_kill(&self, mutant: &Mutant, test: usize) -> bool {
        mutant.switching.only_changes_value
            && self.campaign.trace.value_diff(mutant.switching.observed_at, test) == ValueDiff::Same
    }

    /// The tests that could kill it, by the time that each is expected to take per kill.
    fn likeliest_first(&self, mutant: &Mutant) -> Vec<usize> {
        let Campaign { trace, pool, .. } = self.campaign;
        let recent = self.recent_killers.lock().get(&(&*mutant.file, &*mutant.function)).copied();
        let visits = trace.visits(mutant.switching.site).iter();
        let mut tests: Vec<_> =
            visits.map(|visit| visit.test).filter(|&test| pool.states[test].judges()).collect();
        let value_diff = |test: usize| trace.value_diff(mutant.switching.observed_at, test);
        // A site that compares no values, such as a deleted statement's, sees no difference under any test.
        let tells = mutant.switching.only_changes_value
            || tests.iter().any(|&it| value_diff(it) == ValueDiff::Differs);
        let affinity = affinity::of_tests(self.campaign, mutant);
        tests.sort_by_cached_key(|&test| {
            let kill_rate = pool.states[test].kill_rate() * affinity[&test];
            let chance = match value_diff(test) {
                _ if self.former_killers.get(&mutant.id) == Some(&test) => return 0,
                ValueDiff::Same if tells => 0.001 * affinity[&test],
                _ if recent == Some(test) => 1.0,
                ValueDiff::Differs => kill_rate,
                ValueDiff::Same | ValueDiff::Unseen => kill_rate / 2.0,
            };
            (trace.costs[test].unwrap_or_default().time.as_nanos() as f64 / chance) as u64
        });
        // Whether a probed mutant is well typed shows only when it runs.
        let first = tests.first().copied().filter(|_| mutant.switching.probed);
        tests.retain(|&test| Some(test) == first || !self.cannot_kill(mutant, test));
        tests
    }
}
