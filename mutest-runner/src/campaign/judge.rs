//! The verdict on one mutant.

use super::{
    Campaign,
    budget::Budget,
    diagnosis::{
        Looker, Looks, Observation,
        busy_site::{self, WholeVisit},
    },
    failure, hazards,
    trace::{Sight, Visit},
    worker::{Mode, Run, Worker},
};
use crate::{
    error::Result,
    process::Access,
    report::{Finding, KilledHow, Report},
};
use mutest_core::{
    mutant::{Catalog, Id, Mutant},
    switch::{board::Ending, record::Record},
};
use parking_lot::Mutex;
use std::{
    collections::{HashMap, HashSet, VecDeque},
    path::PathBuf,
    sync::atomic::Ordering::Relaxed,
};

pub struct Judge<'a> {
    pub campaign: &'a Campaign<'a>,
    catalogs: HashMap<&'a str, &'a Catalog>,
    former_killers: HashMap<Id, usize>,
    /// Too dangerous to run where there is neither confinement nor a copy.
    hazards: HashSet<Id>,
    looker: Looker,
    /// The latest killer by file and function, since one test tends to kill neighbours.
    recent_killers: Mutex<HashMap<(&'a str, &'a str), usize>>,
}

pub struct Verdict {
    pub outcome: Outcome,
    pub tests_run: u32,
}

pub enum Outcome {
    Detected(Kill),
    Survived(Box<Survival>),
    NotReached,
    IllTyped,
    Unswitchable,
    Withdrawn,
    Skipped,
    Hazardous,
    /// Only tests that cannot pass confined reach it, such as this one.
    OutOfBounds(usize),
}

#[derive(Default)]
pub struct Survival {
    /// What the mutant's site recorded under each test that ran.
    pub records: Vec<(usize, Record)>,
    /// The tests that did not have to run again.
    pub recalled: Passes,
    pub calls: Observation,
    pub whole_visits: Vec<WholeVisit>,
}

/// The tests that are known to pass under a mutant, with what each saw of it.
pub type Passes = HashMap<usize, Sight>;

/// What an earlier run learnt of a mutant that must be judged again.
#[derive(Default)]
pub struct Known {
    pub survived: bool,
    pub passes: Passes,
    pub looks: Looks,
}

pub struct Kill {
    pub test: usize,
    pub how: KilledHow,
    /// A write that the test was refused, which may be why it failed.
    pub refused: Option<PathBuf>,
    /// The test's count of doubts when it began.
    doubts: u32,
}

/// What one test made of one mutant.
pub enum Trial {
    Detected(Kill),
    Passed(Option<Box<Record>>),
    /// It was stopped short of its budget, which tells nothing.
    Lengthy,
    IllTyped,
    Unswitchable,
}

impl<'a> Judge<'a> {
    pub fn new(campaign: &'a Campaign<'a>, earlier: Option<&Report>) -> Self {
        let tests: HashMap<_, _> =
            campaign.pool.tests.iter().enumerate().map(|(index, test)| (test.id(), index)).collect();
        let is_exposed =
            campaign.pool.suite.runs_in_place() && Access::why_unconfined(campaign.pool.settings).is_some();
        let results = earlier.into_iter().flat_map(Report::results);
        Self {
            campaign,
            catalogs: campaign.catalogs.iter().map(|catalog| (&*catalog.file, catalog)).collect(),
            former_killers: results
                .filter_map(|(_, it)| Some((it.id, *tests.get(it.killed_by.first()?)?)))
                .collect(),
            hazards: if is_exposed { hazards::hazardous(campaign.catalogs) } else { HashSet::new() },
            looker: Looker::default(),
            recent_killers: Mutex::default(),
        }
    }

    pub fn verdict(&self, worker: &mut Worker, mutant: &'a Mutant, known: Known) -> Result<Verdict> {
        let mut tests_run = 0;
        if let Some(outcome) = self.without_running(mutant) {
            return Ok(Verdict { outcome, tests_run });
        }
        let mut outcome = Outcome::Survived(Box::default());
        let cost = |test: usize| self.campaign.trace.costs[test].unwrap_or_default();
        let mut tests = VecDeque::from(self.likeliest_first(mutant));
        tests.retain(|test| !known.passes.contains_key(test));
        while let Some(test) = tests.pop_front() {
            let patience_beside = |other: usize| cost(test).patience_beside(cost(other));
            let patience = tests.iter().copied().find_map(patience_beside);
            let trial = self.trial(worker, mutant, (test, patience), tests_run > 0)?;
            tests_run += u32::from(!matches!(trial, Trial::Lengthy));
            match (trial, &mut outcome) {
                // If it never ends, a light test is likely to show that sooner.
                (Trial::Lengthy, _) => {
                    tests.push_front(test);
                    tests.make_contiguous().sort_by_key(|&other| patience_beside(other).is_none());
                }
                (Trial::Detected(kill), _) => {
                    self.recent_killers.lock().insert((&mutant.file, &mutant.function), test);
                    return Ok(Verdict { outcome: Outcome::Detected(kill), tests_run });
                }
                (Trial::IllTyped, _) => return Ok(Verdict { outcome: Outcome::IllTyped, tests_run }),
                // Generic code may be switchable under another test.
                (Trial::Unswitchable, _) => outcome = Outcome::Unswitchable,
                (Trial::Passed(Some(record)), Outcome::Survived(survival)) => {
                    survival.records.push((test, *record))
                }
                (Trial::Passed(_), _) => {}
            }
        }
        if let Outcome::Survived(survival) = &mut outcome {
            tests_run += known.passes.len() as u32;
            survival.recalled = known.passes;
            survival.calls = Observation::of(self.campaign, &self.looker, worker, mutant, known.looks)?;
            survival.whole_visits = busy_site::watch(self.campaign, worker, mutant, survival)?;
        }
        Ok(Verdict { outcome, tests_run })
    }

    /// False once something has cast doubt on the killer.
    pub fn upholds(&self, verdict: &Verdict) -> bool {
        let standings = &self.campaign.pool.standings;
        !matches!(&verdict.outcome, Outcome::Detected(kill) if kill.doubts != standings[kill.test].doubts())
    }

    pub fn without_running(&self, mutant: &Mutant) -> Option<Outcome> {
        let visits = self.campaign.trace.visits(mutant.switching.site);
        let is_barred = |visit: &Visit| {
            matches!(self.campaign.pool.standings[visit.test].unfitness(), Some((Finding::Confined, _)))
        };
        match mutant {
            Mutant { skipped: Some(_), .. } => Some(Outcome::Skipped),
            _ if mutant.switching.withdrawn => Some(Outcome::Withdrawn),
            _ if mutant.switching.ill_typed => Some(Outcome::IllTyped),
            _ if visits.is_empty() => Some(Outcome::NotReached),
            _ if self.hazards.contains(&mutant.id) => Some(Outcome::Hazardous),
            _ => visits.iter().all(is_barred).then(|| Outcome::OutOfBounds(visits[0].test)),
        }
    }

    pub fn cannot_kill(&self, mutant: &Mutant, test: usize) -> bool {
        mutant.switching.only_changes_value
            && self.campaign.trace.sight(mutant.switching.observed_at, test) == Sight::Same
    }

    /// The tests that could kill it, by the time that each is expected to take per kill.
    fn likeliest_first(&self, mutant: &Mutant) -> Vec<usize> {
        let Campaign { trace, pool, .. } = self.campaign;
        let recent = self.recent_killers.lock().get(&(&*mutant.file, &*mutant.function)).copied();
        let visits = trace.visits(mutant.switching.site).iter();
        let mut tests: Vec<_> =
            visits.map(|visit| visit.test).filter(|&test| pool.standings[test].judges()).collect();
        let sight = |test: usize| trace.sight(mutant.switching.observed_at, test);
        // A site that compares no values, such as a deleted statement's, sees no difference under any test.
        let tells =
            mutant.switching.only_changes_value || tests.iter().any(|&it| sight(it) == Sight::Differs);
        tests.sort_by_cached_key(|&test| {
            let [kills, misses] = [&pool.standings[test].failures, &pool.standings[test].passes]
                .map(|count| f64::from(count.load(Relaxed)));
            let chance = match sight(test) {
                _ if self.former_killers.get(&mutant.id) == Some(&test) => return 0,
                Sight::Same if tells => 0.001,
                _ if recent == Some(test) => 2.0,
                Sight::Differs => (kills + 1.0) / (kills + misses + 2.0),
                Sight::Same | Sight::Unseen => (kills + 1.0) / (kills + misses + 2.0) / 2.0,
            };
            (trace.costs[test].unwrap_or_default().time.as_nanos() as f64 / chance) as u64
        });
        // Whether a probed mutant is well typed shows only when it runs.
        let first = tests.first().copied().filter(|_| mutant.switching.probed);
        tests.retain(|&test| Some(test) == first || !self.cannot_kill(mutant, test));
        tests
    }

    /// `patience` is a number of steps to stop at, below the test's budget.
    pub fn trial(
        &self,
        worker: &mut Worker,
        mutant: &Mutant,
        (test, patience): (usize, Option<u64>),
        is_surprise: bool,
    ) -> Result<Trial> {
        let Campaign { trace, pool, .. } = self.campaign;
        let (standing, cost) = (&pool.standings[test], trace.present_cost(pool, worker, test)?);
        let mut budget = Budget::for_mutant(cost, pool.settings);
        let (full_steps, doubts) = (budget.steps, standing.doubts());
        budget.steps = patience.unwrap_or(full_steps);
        if !standing.judges() {
            return Ok(Trial::Passed(None));
        }
        let mut run = worker.run(test, Mode::Mutated(mutant), budget)?;
        // A busy machine cannot make a test take a hundred times its steps.
        let may_be_busy =
            run.clock_rang && run.cost.steps < (cost.steps + 10_000) * 100 && !budget.has_run_away(run.cost);
        // A loop that counts no steps may have filled the memory before its steps would have run out.
        if may_be_busy || (pool.suite.runs_in_place() && failure::is_out_of_memory(&run.output)) {
            budget = budget.relaxed(pool.settings);
            run = worker.run(test, Mode::Mutated(mutant), budget)?;
        }
        budget.steps = full_steps;
        let how = match run.ending {
            Some(Ending::OutOfSteps) if patience.is_some() => return Ok(Trial::Lengthy),
            Some(Ending::IllTyped) => return Ok(Trial::IllTyped),
            Some(Ending::Unswitchable) => return Ok(Trial::Unswitchable),
            Some(Ending::OutOfSteps) => KilledHow::Timeout,
            None if run.clock_rang => KilledHow::Timeout,
            None if run.passed() || !self.is_kill(worker, (test, budget), mutant, &run, is_surprise)? => {
                standing.passes.fetch_add(1, Relaxed);
                return Ok(Trial::Passed(run.records.pop().map(|(_, record)| Box::new(record))));
            }
            None => failure::killed_how(&run, &pool.tests[test], &self.catalogs),
        };
        Ok(Trial::Detected(Kill { test, how, refused: run.writes.refused.pop(), doubts }))
    }

    fn is_kill(
        &self,
        worker: &mut Worker,
        trial: (usize, Budget),
        mutant: &Mutant,
        run: &Run,
        is_surprise: bool,
    ) -> Result<bool> {
        // Running out of memory or stack is slow to repeat, and a test does not do it by chance.
        let ran_away =
            failure::is_out_of_memory(&run.output) || run.output.contains("has overflowed its stack");
        Ok(ran_away
            || self.campaign.pool.standings[trial.0].confirms(worker, trial, mutant, run, is_surprise)?)
    }
}
