//! Moves the clocks on in place of a short wait, such as that between retries, if only time can end it.

use std::{
    ffi::{c_int, c_long},
    sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
    time::Duration,
};

/// In one run. The test that is made of an input does wait, so it must not be for long.
const MOST_SKIPPED: Duration = Duration::from_secs(2);
const ANY_CHILD: c_int = 0;
/// `WEXITED | WNOHANG | WNOWAIT`, with which `waitid` only asks.
const ONLY_ASK: c_int = 0x0100_0005;

/// The thread that runs the sketches, or zero once it has started another.
static LONE_THREAD: AtomicUsize = AtomicUsize::new(0);
static SKIPPED_NANOSECONDS: AtomicU64 = AtomicU64::new(0);

unsafe extern "C" {
    fn pthread_self() -> usize;
    fn waitid(kind: c_int, id: u32, info: *mut [u64; 16], options: c_int) -> c_int;
}

#[repr(C)]
pub(super) struct Timespec {
    seconds: c_long,
    nanoseconds: c_long,
}

impl Timespec {
    pub(super) fn duration(&self) -> Duration {
        Duration::from_secs(self.seconds as u64).saturating_add(Duration::from_nanos(self.nanoseconds as u64))
    }

    pub(super) fn add(&mut self, time: Duration) {
        let later = self.duration().saturating_add(time);
        *self = Self { seconds: later.as_secs() as c_long, nanoseconds: later.subsec_nanos() as c_long };
    }
}

/// No thread that exists by now takes part in a run, but for this one.
pub(super) fn begin_alone() {
    // SAFETY: it has no preconditions.
    LONE_THREAD.store(unsafe { pthread_self() }, Relaxed);
}

/// A thread may outlast its run, so this holds for the rest of the process.
pub(super) fn note_new_thread() {
    LONE_THREAD.store(0, Relaxed);
}

pub(super) fn begin_run() {
    SKIPPED_NANOSECONDS.store(0, Relaxed);
}

pub(super) fn skipped() -> Duration {
    Duration::from_nanos(SKIPPED_NANOSECONDS.load(Relaxed))
}

/// Gives whether it did. `is_idle` is asked last, and tells that nothing has happened which would end the wait.
pub(super) fn skip(wait: Duration, is_idle: impl FnOnce() -> bool) -> bool {
    // SAFETY: the array is as large as a `siginfo_t`.
    let is_alone = || unsafe {
        LONE_THREAD.load(Relaxed) == pthread_self() && waitid(ANY_CHILD, 0, &mut [0; 16], ONLY_ASK) < 0
    };
    let is_skipped = skipped().saturating_add(wait) <= MOST_SKIPPED && is_alone() && is_idle();
    if is_skipped {
        SKIPPED_NANOSECONDS.fetch_add(wait.as_nanos() as u64, Relaxed);
    }
    is_skipped
}
