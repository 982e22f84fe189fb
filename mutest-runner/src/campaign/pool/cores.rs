//! Lets more tests run at once than there are cores, where some of them mostly sleep.

use super::Pool;
use parking_lot::{Condvar, Mutex};

/// Workers for each core, if a test sleeps.
const WORKERS_PER_CORE: usize = 3;

pub struct Cores {
    free: Mutex<usize>,
    freed: Condvar,
}

pub struct Core<'a>(&'a Cores);

impl Cores {
    pub fn new(count: usize) -> Self {
        Self { free: Mutex::new(count), freed: Condvar::new() }
    }

    /// Waits until one is free.
    pub fn take(&self) -> Core<'_> {
        let mut free = self.free.lock();
        self.freed.wait_while(&mut free, |free| *free == 0);
        *free -= 1;
        Core(self)
    }
}

impl Drop for Core<'_> {
    fn drop(&mut self) {
        *self.0.free.lock() += 1;
        self.0.freed.notify_one();
    }
}

impl Pool {
    /// A number of jobs that the user gave is never passed.
    pub fn workers(&self) -> usize {
        let has_sleeper = (0..self.tests.len()).any(|test| self.needs_no_core(test));
        self.settings.jobs() * if has_sleeper { WORKERS_PER_CORE } else { 1 }
    }

    /// A test that waits for a service has a slot to wait for too, so more workers would not help it.
    pub fn needs_no_core(&self, test: usize) -> bool {
        let facts = self.states[test].lock();
        facts.mostly_waits
            && !facts.uses_service
            && self.settings.jobs.is_none()
            && !self.suite.shares_processes()
    }
}
