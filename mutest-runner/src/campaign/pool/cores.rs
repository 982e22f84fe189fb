//! Lets more tests run at once than there are cores, where some of them mostly sleep.

use super::Pool;
use crate::{campaign::budget::Waiting, process};
use parking_lot::{Condvar, Mutex};

/// A core is divided into so many parts.
const PARTS: usize = 48;
/// Each takes 10 MB of the temporary folder.
const MOST_FURTHER_WORKERS: usize = 64;
/// A worker holds six, and needs more to start a test.
const DESCRIPTORS_PER_WORKER: usize = 16;

/// Runs that compute each take a core. Those that sleep share the same cores once more among themselves.
pub struct Cores {
    computing: Semaphore,
    sleeping: Semaphore,
}

struct Semaphore {
    free: Mutex<usize>,
    freed: Condvar,
}

pub struct Share<'a> {
    of: &'a Semaphore,
    parts: usize,
}

impl Cores {
    pub fn new(count: usize) -> Self {
        let semaphore = || Semaphore { free: Mutex::new(count * PARTS), freed: Condvar::new() };
        Self { computing: semaphore(), sleeping: semaphore() }
    }

    /// Waits until there is room for the run.
    pub fn take(&self, waiting: Option<Waiting>) -> Share<'_> {
        let (of, parts) = match waiting {
            Some(waiting) => (&self.sleeping, PARTS / waiting.runs_per_core),
            None => (&self.computing, PARTS),
        };
        let mut free = of.free.lock();
        of.freed.wait_while(&mut free, |free| *free < parts);
        *free -= parts;
        Share { of, parts }
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        *self.of.free.lock() += self.parts;
        self.of.freed.notify_all();
    }
}

impl Pool {
    pub fn workers(&self) -> usize {
        let sleepers = (0..self.tests.len()).filter_map(|test| self.waiting(test));
        let (jobs, per_core) = (self.settings.jobs(), sleepers.map(|it| it.runs_per_core).max().unwrap_or(1));
        let affordable =
            (jobs + MOST_FURTHER_WORKERS).min(process::most_open_files() / DESCRIPTORS_PER_WORKER);
        (jobs * per_core).min(affordable).max(jobs)
    }

    /// `None` if the test needs a core. A number of jobs that the user gave is never passed.
    /// A test that waits for a service has a slot to wait for too, so more workers would not help it.
    /// One that changes real files must not be cut short and started again.
    pub fn waiting(&self, test: usize) -> Option<Waiting> {
        let state = &self.states[test];
        let may_share =
            !state.reaches_outside() && self.settings.jobs.is_none() && !self.suite.shares_processes();
        state.lock().waiting.filter(|_| may_share)
    }
}
