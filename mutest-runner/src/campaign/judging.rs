//! Judges the chosen mutants, again and again until every verdict stands.

use super::{
    assemble, audit,
    budget::Budget,
    cache::VerdictCache,
    control::Control,
    judge::{Judge, MutantOutcome, Request, Verdict},
    optimising, order,
    traced::Campaign,
    worker::{self, Worker},
};
use crate::{
    error::{Error, Result},
    events::{Event, Stage},
    report::{Report, Timings},
};
use mutest_core::mutant::Mutant;
use std::{
    collections::BTreeSet,
    time::{Duration, Instant},
};

/// What a cancelled run may still take, to give its last kills a control and to reset the services.
const TIME_TO_FINISH: Duration = Duration::from_secs(2);

impl Campaign {
    pub fn judge(&self, request: Request) -> Result<Report> {
        let started = Instant::now();
        let cancellation = &self.pool.frontend.cancellation;
        let mutants = Vec::from_iter(self.mutants().filter(|mutant| (request.takes)(mutant)));
        let judge = Judge::new(self, &request);
        let fingerprints = self.pool.suite.fingerprints().filter(|_| !cancellation.is_cancelled());
        let mut cache = fingerprints.map(|fingerprints| VerdictCache::open(&judge, fingerprints));
        let is_cached = |mutant| cache.as_ref().is_some_and(|cache| cache.holds(mutant));
        let known = |mutant: &Mutant| cache.as_ref().map(|cache| cache.known(mutant)).unwrap_or_default();
        let undecided = |verdicts: &[Option<Verdict>]| {
            let open =
                (0..mutants.len()).filter(|&index| verdicts[index].is_none() && !is_cached(mutants[index]));
            order::arrange(&judge, &mutants, open.collect())
        };

        let mut verdicts: Vec<Option<Verdict>> = mutants.iter().map(|_| None).collect();
        let mut open = undecided(&verdicts);
        optimising::prepare_to_judge(
            &judge,
            &Vec::from_iter(open.iter().map(|&index| mutants[index])),
            &known,
        )?;
        self.pool.sharing.begin_if_worth_it(&self.pool, &self.trace.costs);
        // A test that turns out to be flaky, or to need running alone, takes its kills back.
        while !open.is_empty() && !cancellation.is_cancelled() {
            let judged = worker::each(&self.pool, Stage::Judging, &open, |worker, &index| {
                let verdict = judge.verdict(worker, mutants[index], known(mutants[index]))?;
                self.announce(mutants[index], &verdict);
                Ok(verdict)
            })?;
            for (&index, verdict) in open.iter().zip(judged) {
                verdicts[index] = verdict;
            }
            cancellation.with_grace(TIME_TO_FINISH, || self.run_last_controls(&verdicts))?;
            for verdict in &mut verdicts {
                verdict.take_if(|verdict| !self.upholds(verdict));
            }
            open = undecided(&verdicts);
        }

        let mut verdicts = Vec::from_iter(mutants.iter().copied().zip(verdicts));
        let unchecking =
            if request.audit { audit::tests_checking_nothing(&judge, &verdicts)? } else { Vec::new() };
        let reset = || self.pool.slots.reset_used(&self.pool.settings, cancellation);
        match cancellation.with_grace(TIME_TO_FINISH, reset) {
            Ok(()) | Err(Error::Cancelled(_)) => {}
            Err(error) => return Err(error),
        }
        if let Some(cache) = &mut cache {
            cache.note_survivors(&mut verdicts);
        }
        let mut report = assemble::report(self, verdicts, &unchecking);
        if let Some(cache) = cache {
            cache.exchange_with(&mut report, &mutants);
        }
        // Time that ends after the last verdict has cut nothing short.
        report.mutest.complete |= self.pool.settings.time.is_some() && open.is_empty() && !mutants.is_empty();
        report.mutest.audited = request.audit;
        report.mutest.spoiled = self.pool.spoiled.get().cloned();
        report.mutest.complete &= report.mutest.spoiled.is_none();
        let [trace, judge] = [self.trace_time, started.elapsed()].map(|time| time.as_millis() as u64);
        report.set_timings(Timings { build: 0, trace, judge });
        Ok(report)
    }

    fn announce(&self, mutant: &Mutant, verdict: &Verdict) {
        if matches!(verdict.outcome, MutantOutcome::Survived(_)) {
            let place = format!("{}:{}", mutant.file, mutant.location.start.line);
            self.pool.frontend.tell(Event::Survived {
                id: mutant.id,
                place,
                description: mutant.description.clone(),
            });
        }
    }

    /// Runs each test that has a kill with no control after it.
    fn run_last_controls(&self, verdicts: &[Option<Verdict>]) -> Result<()> {
        let mut killers = BTreeSet::new();
        for verdict in verdicts.iter().flatten() {
            if let MutantOutcome::Detected(kill) = &verdict.outcome {
                let state = &self.pool.states[kill.test];
                if !kill.has_control(state) && !kill.is_in_doubt(state) && !self.pool.is_halted(kill.test) {
                    killers.insert(kill.test);
                }
            }
        }
        let control = |worker: &mut Worker, &test: &usize| {
            let cost = self.trace.present_cost(&self.pool, worker, test)?;
            Control { test, budget: Budget::for_control(cost, &self.pool.settings), after: None }
                .check(worker)
        };
        worker::each(&self.pool, Stage::Checking, &Vec::from_iter(killers), control).map(drop)
    }

    fn upholds(&self, verdict: &Verdict) -> bool {
        let MutantOutcome::Detected(kill) = &verdict.outcome else { return true };
        let state = &self.pool.states[kill.test];
        kill.has_control(state) && !kill.is_in_doubt(state)
    }
}
