//! Ctrl-C and SIGTERM ask the run to stop, so that it can end its workers and write its report.

use crate::error::{Error, Result};
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

static SIGNAL: AtomicI32 = AtomicI32::new(0);

/// Our processes have groups of their own, so the terminal's signals reach only us.
pub fn catch_interruptions() {
    extern "C" fn receive(signal: i32) {
        SIGNAL.store(signal, Relaxed);
    }
    super::system::on_interruption(receive);
}

/// Stands where a signal's number would, when a run has used up its time.
pub const OUT_OF_TIME: i32 = -1;

/// A signal that comes before or after prevails.
pub fn interrupt_at(deadline: std::time::Instant) {
    std::thread::spawn(move || {
        std::thread::sleep(deadline.saturating_duration_since(std::time::Instant::now()));
        _ = SIGNAL.compare_exchange(0, OUT_OF_TIME, Relaxed, Relaxed);
    });
}

/// The signal that has asked the run to stop, if any.
pub fn interruption() -> Option<i32> {
    Some(SIGNAL.load(Relaxed)).filter(|&signal| signal != 0)
}

/// Gives the signal and lets work go on, for a step that ends early and leaves a result.
pub fn forget_interruption() -> Option<i32> {
    Some(SIGNAL.swap(0, Relaxed)).filter(|&signal| signal != 0)
}

/// Lets `work` go on for a while if the run has been asked to stop. A second signal stops it at once.
pub fn despite_interruption<T>(grace: std::time::Duration, work: impl FnOnce() -> T) -> T {
    let Some(signal) = forget_interruption() else { return work() };
    interrupt_at(std::time::Instant::now() + grace);
    let result = work();
    SIGNAL.store(signal, Relaxed);
    result
}

pub fn stop_if_interrupted() -> Result<()> {
    interruption().map_or(Ok(()), |signal| Err(Error::Interrupted(signal)))
}
