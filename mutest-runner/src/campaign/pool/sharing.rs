//! Which other runs a test's run can have beside it, as far as files go.

use super::Pool;
use crate::{campaign::budget::Cost, output, process::Rights};
use parking_lot::RwLock;
use std::{
    sync::atomic::{AtomicU32, Ordering::Relaxed},
    time::Duration,
};

/// About what it adds to each run that the watch also holds every look at a file.
const COST_OF_LOOKS: Duration = Duration::from_millis(2);
/// After so many void runs in one company, a test no longer tries it.
const MOST_VOID_RUNS: u32 = 3;

/// The widest first. A run that is void starts again with the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Company {
    Any,
    NoWriter,
    Nobody,
}

pub struct Sharing {
    /// By test.
    void_runs: Vec<VoidRuns>,
    /// Held for reading by a test that is known to write, and for writing by one that bears none of those.
    pub writers: RwLock<()>,
}

#[derive(Default)]
struct VoidRuns {
    beside_any: AtomicU32,
    beside_no_writer: AtomicU32,
}

impl Sharing {
    pub fn new(tests: usize) -> Self {
        Self { void_runs: (0..tests).map(|_| VoidRuns::default()).collect(), writers: RwLock::new(()) }
    }

    /// Lets writers run beside others, if these would otherwise lose more time. No test may be running.
    pub fn begin_if_worth_it(&self, pool: &Pool, costs: &[Option<Cost>]) {
        let writers = pool.states.iter().zip(costs).filter(|(state, _)| state.lock().writes_shared_files);
        let alone: Duration = writers.filter_map(|(_, cost)| Some((*cost)?.time)).sum();
        let is_worth_it = alone * (pool.settings.jobs() as u32 - 1) > COST_OF_LOOKS * costs.len() as u32;
        pool.access.let_runs_add_files(is_worth_it && !pool.suite.runs_in_place());
        if pool.access.lets_runs_add_files() {
            output::log(
                "tests that only add files run beside others, for as long as those do not look there",
            );
        }
    }

    /// Stops that if it keeps a test alone which writes nothing, but looks at very many files.
    /// No test may be running.
    pub fn end_if_harmful(&self, pool: &Pool, test: usize) {
        let is_writer = pool.states[test].lock().writes_shared_files;
        if !is_writer && self.void_runs[test].beside_no_writer.load(Relaxed) >= MOST_VOID_RUNS {
            pool.access.let_runs_add_files(false);
        }
    }

    pub fn company(&self, pool: &Pool, test: usize) -> Company {
        let (state, void_runs) = (&pool.states[test], &self.void_runs[test]);
        if !pool.access.lets_runs_add_files() {
            return if state.runs_alone() { Company::Nobody } else { Company::Any };
        }
        let facts = state.lock();
        // With such rights, its looks are not watched.
        let is_unconfined = facts.needs.rights >= Rights::Unlimited;
        let needs_nobody = facts.is_serial || facts.needs.excludes_others() || is_unconfined;
        if needs_nobody || void_runs.beside_no_writer.load(Relaxed) >= MOST_VOID_RUNS {
            Company::Nobody
        } else if void_runs.beside_any.load(Relaxed) >= MOST_VOID_RUNS {
            Company::NoWriter
        } else {
            Company::Any
        }
    }

    /// For a test whose run in this company was void.
    pub fn narrowed(&self, pool: &Pool, test: usize, company: Company) -> Company {
        let void_runs = &self.void_runs[test];
        if !pool.access.lets_runs_add_files() {
            Company::Nobody
        } else if company == Company::Any {
            void_runs.beside_any.fetch_add(1, Relaxed);
            Company::NoWriter
        } else {
            void_runs.beside_no_writer.fetch_add(1, Relaxed);
            Company::Nobody
        }
    }
}
