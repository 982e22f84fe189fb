//! Trace every test once, judge each mutant by the tests that reach it, and explain the survivors.
//! It knows tests only as a [`Suite`], and code only as catalogs.

mod assemble;
mod audit;
mod baseline;
mod budget;
mod control;
mod diagnosis;
mod failure;
mod guards;
mod hazards;
mod judge;
mod ledger;
mod order;
mod pool;
mod reuse;
mod sleep;
mod slots;
mod speed;
mod station;
mod suite;
mod test_state;
mod test_text;
#[cfg(test)]
mod tests;
mod trace;
mod trial;
mod untraced;
mod worker;

pub use budget::Budget;
pub use failure::how_it_panicked;
pub use reuse::{Fingerprints, KeptTraces, combined};
pub use station::Station;
pub use suite::{Exit, Runner, Speed, Suite, Test};

use crate::{
    error::{Error, Result},
    process::{despite_interruption, interruption},
    report::{Report, Timings},
    settings::Settings,
};
use control::Control;
use judge::{Judge, Outcome, Verdict};
use mutest_core::mutant::{Catalog, Id, Mutant};
use pool::Pool;
use reuse::Memory;
use std::{
    collections::{BTreeSet, HashSet},
    time::{Duration, Instant},
};
use trace::Trace;

/// What an interrupted run may still take, to give its last kills a control and to reset the services.
const TIME_TO_FINISH: Duration = Duration::from_secs(2);

pub enum Choice {
    Judge,
    /// Leave it out of the report.
    Omit,
}

pub struct Request<'a> {
    pub choose: &'a dyn Fn(&Mutant) -> Choice,
    /// Also establish which tests check nothing.
    pub audit: bool,
    /// Its killers are tried first.
    pub earlier: Option<&'a Report>,
    /// A gate would count these as lost, so they must survive many times.
    pub former_kills: &'a HashSet<Id>,
}

pub struct Campaign<'a> {
    pool: Pool<'a>,
    catalogs: &'a [Catalog],
    trace: Trace,
    trace_time: Duration,
}

impl<'a> Campaign<'a> {
    /// Runs each test with no mutant on, and records what it reaches.
    pub fn trace(suite: &'a dyn Suite, catalogs: &'a [Catalog], settings: &'a Settings) -> Result<Self> {
        let campaign = Self::trace_any(suite, catalogs, settings)?;
        if campaign.trace.costs.iter().all(Option::is_none) && interruption().is_none() {
            return Err(Error::Unmutated("there is no test to run, so no mutant can be judged".into()));
        }
        Ok(campaign)
    }

    /// With no test at all, no mutant is reached.
    pub fn trace_any(suite: &'a dyn Suite, catalogs: &'a [Catalog], settings: &'a Settings) -> Result<Self> {
        let started = Instant::now();
        let pool = Pool::new(suite, catalogs, settings)?;
        let trace = Trace::take(&pool, suite.fingerprints().map(KeptTraces::new))?;
        pool.ledger.end_tracing();
        Ok(Self { pool, catalogs, trace, trace_time: started.elapsed() })
    }

    /// With the time that it took with no mutant on.
    pub fn slowest_test(&self) -> Option<(&Test, Duration)> {
        let times = self
            .pool
            .tests
            .iter()
            .zip(&self.trace.costs)
            .filter_map(|(test, cost)| Some((test, cost.as_ref()?.time)));
        times.max_by_key(|(_, time)| *time)
    }

    pub fn tests_reaching(&self, mutant: &Mutant) -> impl Iterator<Item = &Test> {
        self.trace.visits(mutant.switching.site).iter().map(|visit| &self.pool.tests[visit.test])
    }

    pub fn judge(self, request: Request) -> Result<Report> {
        let started = Instant::now();
        let all = self.catalogs.iter().flat_map(|catalog| &catalog.mutants);
        let mutants: Vec<_> =
            all.filter(|mutant| matches!((request.choose)(mutant), Choice::Judge)).collect();
        let judge = Judge::new(&self, &request);

        let fingerprints = self.pool.suite.fingerprints().filter(|_| interruption().is_none());
        let mut memory = fingerprints.map(|fingerprints| Memory::open(&judge, fingerprints));
        let is_recalled = |mutant| memory.as_ref().is_some_and(|memory| memory.holds(mutant));
        let known = |mutant: &Mutant| memory.as_ref().map(|memory| memory.known(mutant)).unwrap_or_default();
        let undecided = |verdicts: &[Option<Verdict>]| {
            let open =
                (0..mutants.len()).filter(|&index| verdicts[index].is_none() && !is_recalled(mutants[index]));
            order::arrange(&judge, &mutants, open.collect())
        };

        // A test that turns out to be flaky, or to need running alone, takes its kills back.
        let mut verdicts: Vec<Option<Verdict>> = mutants.iter().map(|_| None).collect();
        let mut open = undecided(&verdicts);
        speed::prepare_to_judge(&judge, &Vec::from_iter(open.iter().map(|&index| mutants[index])), &known)?;
        while !open.is_empty() && interruption().is_none() {
            let judged = self.pool.each("Judging", &open, |worker, &index| {
                judge.verdict(worker, mutants[index], known(mutants[index]))
            })?;
            open.iter().zip(judged).for_each(|(&index, verdict)| verdicts[index] = verdict);
            despite_interruption(TIME_TO_FINISH, || self.run_last_controls(&verdicts))?;
            verdicts.iter_mut().for_each(|verdict| *verdict = verdict.take().filter(|it| self.upholds(it)));
            open = undecided(&verdicts);
        }

        let mut verdicts: Vec<_> = mutants.iter().copied().zip(verdicts).collect();
        let unchecking =
            if request.audit { audit::tests_checking_nothing(&judge, &verdicts)? } else { Vec::new() };
        match despite_interruption(TIME_TO_FINISH, || self.pool.slots.reset_used(self.pool.settings)) {
            Ok(()) | Err(Error::Interrupted(_)) => {}
            Err(error) => return Err(error),
        }
        memory.iter_mut().for_each(|memory| memory.note_survivors(&mut verdicts));
        let mut report = assemble::report(&self, verdicts, &unchecking);
        if let Some(memory) = memory {
            memory.exchange_with(&mut report, &mutants);
        }
        // Time that ends after the last verdict has cut nothing short.
        report.mutest.complete |= self.pool.settings.time.is_some() && open.is_empty() && !mutants.is_empty();
        report.mutest.spoiled = self.pool.spoiled.get().cloned();
        report.mutest.complete &= report.mutest.spoiled.is_none();
        let [trace, judge] = [self.trace_time, started.elapsed()].map(|time| time.as_millis() as u64);
        report.set_timings(Timings { build: 0, trace, judge });
        Ok(report)
    }

    /// Runs each test that has a kill with no control after it.
    fn run_last_controls(&self, verdicts: &[Option<Verdict>]) -> Result<()> {
        let mut killers = BTreeSet::new();
        for verdict in verdicts.iter().flatten() {
            if let Outcome::Detected(kill) = &verdict.outcome {
                let state = &self.pool.states[kill.test];
                if !kill.has_control(state) && !kill.is_in_doubt(state) && !self.pool.is_halted(kill.test) {
                    killers.insert(kill.test);
                }
            }
        }
        let control = |worker: &mut worker::Worker, &test: &usize| {
            let cost = self.trace.present_cost(&self.pool, worker, test)?;
            Control { test, budget: Budget::for_control(cost, self.pool.settings), after: None }.check(worker)
        };
        self.pool.each("Checking", &Vec::from_iter(killers), control).map(drop)
    }

    fn upholds(&self, verdict: &Verdict) -> bool {
        let Outcome::Detected(kill) = &verdict.outcome else { return true };
        let state = &self.pool.states[kill.test];
        kill.has_control(state) && !kill.is_in_doubt(state)
    }
}
