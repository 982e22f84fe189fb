//! Asks a run to stop, so that it can end its workers and write its report.

use crate::error::{Cancelled, Error, Result};
use parking_lot::Mutex;
use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicI32, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

/// All clones are cancelled together.
#[derive(Clone, Default)]
pub struct Cancellation {
    /// Zero until one comes.
    signal: Arc<AtomicI32>,
    deadline: Arc<Mutex<Option<Instant>>>,
}

impl Cancellation {
    /// Has Ctrl-C and SIGTERM cancel this. Our processes have groups of their own, so those reach only us.
    pub fn catch_signals(&self) {
        static RECEIVER: OnceLock<Arc<AtomicI32>> = OnceLock::new();
        extern "C" fn receive(signal: i32) {
            if let Some(receiver) = RECEIVER.get() {
                receiver.store(signal, Relaxed);
            }
        }
        RECEIVER.get_or_init(|| Arc::clone(&self.signal));
        super::system::on_interruption(receive);
    }

    pub fn cancel_at(&self, deadline: Instant) {
        *self.deadline.lock() = Some(deadline);
    }

    pub fn cause(&self) -> Option<Cancelled> {
        match self.signal.load(Relaxed) {
            0 => self.deadline.lock().is_some_and(|it| Instant::now() >= it).then_some(Cancelled::OutOfTime),
            signal => Some(Cancelled::Signal(signal)),
        }
    }

    pub fn is_cancelled(&self) -> bool {
        self.cause().is_some()
    }

    pub fn check(&self) -> Result<()> {
        self.cause().map_or(Ok(()), |cause| Err(Error::Cancelled(cause)))
    }

    /// Gives the cause and lets work go on, for a step that ends early and leaves a result.
    pub fn take_cause(&self) -> Option<Cancelled> {
        let cause = self.cause()?;
        self.signal.store(0, Relaxed);
        *self.deadline.lock() = None;
        Some(cause)
    }

    /// Lets `work` go on for a while if the run has been cancelled. A second signal stops it at once.
    pub fn with_grace<T>(&self, grace: Duration, work: impl FnOnce() -> T) -> T {
        let Some(cause) = self.take_cause() else { return work() };
        self.cancel_at(Instant::now() + grace);
        let result = work();
        match cause {
            Cancelled::Signal(signal) => self.signal.store(signal, Relaxed),
            Cancelled::OutOfTime => self.cancel_at(Instant::now()),
        }
        result
    }
}
