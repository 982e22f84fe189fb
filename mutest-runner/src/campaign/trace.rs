//! What each test reaches, sees and costs with no mutant on.

use super::{
    baseline,
    budget::Cost,
    cache::{TraceCache, Traced},
    pool::Pool,
    worker::{self, Worker},
};
use crate::{error::Result, events::Stage};
use mutest_core::switch::record::{Record, Samples};
use once_cell::sync::OnceCell;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

#[derive(Default)]
pub struct Trace {
    sites: HashMap<u64, Site>,
    /// By test. `None` for a test that is excluded.
    pub costs: Vec<Option<Cost>>,
    /// By test. A trace that was kept lacks it until its test is needed.
    present_costs: Vec<OnceCell<Cost>>,
    pub reaches_code: Vec<bool>,
}

#[derive(Default)]
pub struct Site {
    /// In the order of the tests.
    pub visits: Vec<Visit>,
    pub left: Samples,
    pub right: Samples,
}

/// What one test saw at one site.
#[derive(Clone, Copy)]
pub struct Visit {
    pub test: usize,
    differs: u64,
    unseen: u64,
    /// A hash of the site's results, if all of them could be read.
    pub results: Option<u64>,
    /// Its first operand could be read.
    pub has_values: bool,
}

/// How a mutant's values compare with the original's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ValueDiff {
    Differs,
    Unseen,
    Same,
}

impl Visit {
    pub fn new(test: usize, record: &Record) -> Self {
        Self {
            test,
            differs: record.differs,
            unseen: record.in_doubt(),
            results: record.saw_all_results().then_some(record.results),
            has_values: !record.left.values().is_empty(),
        }
    }

    /// It is equal for two tests that saw the same.
    pub fn sight(&self) -> (Option<u64>, u64) {
        (self.results, self.differs)
    }

    pub fn value_diff(&self, variant: u8) -> ValueDiff {
        match (self.differs >> variant & 1, self.unseen >> variant & 1) {
            (1, _) => ValueDiff::Differs,
            (_, 1) => ValueDiff::Unseen,
            _ => ValueDiff::Same,
        }
    }
}

impl Trace {
    pub fn take(pool: &Pool) -> Result<Self> {
        let kept = pool.suite.fingerprints().map(TraceCache::new);
        let tests = pool.included_tests();
        let (costs, reaches_code) = (vec![None; pool.tests.len()], vec![false; pool.tests.len()]);
        let present_costs = vec![OnceCell::new(); pool.tests.len()];
        let trace = Mutex::new(Self { sites: HashMap::new(), costs, present_costs, reaches_code });
        let failures = worker::each(pool, Stage::Tracing, &tests, |worker, &test| {
            if let Some(traced) =
                kept.as_ref().filter(|_| pool.settings.incremental).and_then(|it| it.recall(test))
            {
                pool.run_stats.note(test, None, traced.cost.time, &traced.entered);
                trace.lock().add(test, &traced);
                return Ok(None);
            }
            kept.iter().for_each(|kept| kept.forget(test));
            let run = baseline::first_pass(pool, worker, test)?;
            if !run.passed() && !pool.states[test].is_set_aside() {
                return Ok(Some((&pool.tests[test], run)));
            }
            if pool.suite.shares_processes() && pool.states[test].judges() {
                baseline::refuse_if_stateful(pool, worker, test, &run)?;
            }
            let entered = Vec::from_iter(pool.run_stats.traced(test));
            let (traced, state) =
                (Traced { cost: run.cost, entered, records: run.records }, &pool.states[test]);
            let has_finding = state.lock().finding.is_some();
            if let Some(kept) = kept.as_ref().filter(|_| !has_finding && state.epoch() == 0) {
                kept.keep(test, &traced, &pool.frontend);
            }
            let mut trace = trace.lock();
            trace.present_costs[test] = traced.cost.into();
            trace.add(test, &traced);
            Ok(None)
        })?;
        kept.iter().for_each(TraceCache::forget_others);
        let failures: Vec<_> = failures.into_iter().flatten().flatten().collect();
        if !failures.is_empty() {
            return Err(baseline::failing_tests(pool, &failures));
        }
        let mut trace = trace.into_inner();
        for Site { visits, .. } in trace.sites.values_mut() {
            visits.sort_by_key(|visit| visit.test);
            visits.shrink_to_fit();
        }
        Ok(trace)
    }

    /// What a test's budget follows from. One whose trace was kept must first pass here too, as its time,
    /// its build and what it needs of the sandbox may all be others now.
    pub fn present_cost(&self, pool: &Pool, worker: &mut Worker, test: usize) -> Result<Cost> {
        let measure = || match baseline::first_pass(pool, worker, test)? {
            run if run.passed() || pool.states[test].is_set_aside() => Ok(run.cost),
            run => Err(baseline::failing_tests(pool, &[(&pool.tests[test], run)])),
        };
        self.present_costs[test].get_or_try_init(measure).copied()
    }

    fn add(&mut self, test: usize, traced: &Traced) {
        (self.costs[test], self.reaches_code[test]) = (Some(traced.cost), !traced.records.is_empty());
        for (key, record) in &traced.records {
            let site = self.sites.entry(*key).or_default();
            site.visits.push(Visit::new(test, record));
            site.left.absorb(&record.left);
            site.right.absorb(&record.right);
        }
    }

    pub fn site(&self, key: u64) -> Option<&Site> {
        self.sites.get(&key)
    }

    pub fn visits(&self, key: u64) -> &[Visit] {
        self.site(key).map_or(&[], |site| &site.visits)
    }

    pub fn visit(&self, key: u64, test: usize) -> Option<&Visit> {
        let visits = self.visits(key);
        visits.binary_search_by_key(&test, |visit| visit.test).ok().map(|index| &visits[index])
    }

    /// Of the tests that reach the site.
    pub fn most_steps(&self, key: u64) -> Option<u64> {
        self.visits(key).iter().filter_map(|visit| Some(self.costs[visit.test]?.steps)).max()
    }

    pub fn value_diff(&self, (key, variant): (u64, u8), test: usize) -> ValueDiff {
        self.visit(key, test).map_or(ValueDiff::Unseen, |visit| visit.value_diff(variant))
    }
}
