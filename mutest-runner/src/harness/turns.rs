//! Keeps serial tests apart from all others, and the mutation run after them all.

use parking_lot::{Condvar, Mutex, RwLock};

pub struct Turns {
    exclusive_run_lock: RwLock<()>,
    unfinished: Mutex<usize>,
    finished: Condvar,
}

impl Turns {
    pub fn new(tests: usize) -> Self {
        Self { exclusive_run_lock: RwLock::new(()), unfinished: Mutex::new(tests), finished: Condvar::new() }
    }

    pub fn take<T>(&self, alone: bool, test: impl FnOnce() -> T) -> T {
        let _finish = Finish(self);
        let _exclusive = alone.then(|| self.exclusive_run_lock.write());
        let _shared = (!alone).then(|| self.exclusive_run_lock.read());
        test()
    }

    pub fn wait_for_all(&self) {
        self.finished.wait_while(&mut self.unfinished.lock(), |unfinished| *unfinished > 0);
    }
}

/// Counts a test as finished even if running it panics.
struct Finish<'a>(&'a Turns);

impl Drop for Finish<'_> {
    fn drop(&mut self) {
        *self.0.unfinished.lock() -= 1;
        self.0.finished.notify_all();
    }
}
