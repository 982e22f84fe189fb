//! Moves the clocks on in place of a short wait, such as that between retries, if only time can end it.

use super::world::Arguments;
use std::{
    ffi::{c_int, c_long},
    io,
    sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
    time::Duration,
};

/// In one run. The test that is made of an input does wait, so it must not be for long.
const MOST_SKIPPED: Duration = Duration::from_secs(2);
const ANY_CHILD: c_int = 0;
/// `WEXITED | WNOHANG | WNOWAIT`, with which `waitid` only asks.
const ONLY_ASK: c_int = 0x0100_0005;
const STEADY_CLOCK: c_int = 1;
/// The number of that system call.
const FUTEX: Option<usize> = if cfg!(target_arch = "x86_64") {
    Some(202)
} else if cfg!(target_arch = "aarch64") {
    Some(98)
} else {
    None
};
/// Its operations within one process: to wait for a time, and until one on the steady clock.
const FUTEX_WAIT: c_int = 128;
const FUTEX_WAIT_UNTIL: c_int = 137;

/// The thread that runs the sketches, or zero once it has started another.
static LONE_THREAD: AtomicUsize = AtomicUsize::new(0);
static SKIPPED_NANOSECONDS: AtomicU64 = AtomicU64::new(0);

unsafe extern "C" {
    fn clock_gettime(clock: c_int, time: *mut Timespec) -> c_int;
    fn pthread_self() -> usize;
    fn waitid(kind: c_int, id: u32, info: *mut [u64; 16], options: c_int) -> c_int;
}

#[derive(Default)]
#[repr(C)]
pub(super) struct Timespec {
    seconds: c_long,
    nanoseconds: c_long,
}

impl Timespec {
    fn duration(&self) -> Duration {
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

/// What a call of a watched function gives, if it is a wait that need not be waited.
///
/// # Safety
/// The arguments are those of a call of that function, which `forward` makes.
pub(super) unsafe fn skipping(
    function: &str,
    arguments: Arguments,
    forward: impl Fn(Arguments) -> usize,
) -> Option<usize> {
    // SAFETY: it is only asked for arguments that are times.
    let time = |at: usize| unsafe { (arguments[at] as *const Timespec).as_ref() }.map(Timespec::duration);
    let forward_with = |at: usize, value: usize| {
        let mut arguments = arguments;
        arguments[at] = value;
        forward(arguments)
    };
    match function {
        "nanosleep" => skip(time(0)?, || true).then_some(0),
        // With a flag, the time is one to wait until.
        "clock_nanosleep" if arguments[1] as c_int == 0 => skip(time(2)?, || true).then_some(0),
        "epoll_wait" if arguments[3] as c_int > 0 => {
            let wait = Duration::from_millis(arguments[3] as u32 as u64);
            skip(wait, || forward_with(3, 0) as c_int == 0).then_some(0)
        }
        "syscall" if Some(arguments[0]) == FUTEX => {
            let wait = match arguments[2] as c_int {
                FUTEX_WAIT => time(4),
                FUTEX_WAIT_UNTIL => time(4).map(|end| end.saturating_sub(steady_time())),
                _ => return None,
            };
            let no_time = Timespec::default();
            let is_idle = || {
                forward_with(4, &raw const no_time as usize) as c_int == -1
                    && io::Error::last_os_error().kind() == io::ErrorKind::TimedOut
            };
            skip(wait.unwrap_or(Duration::MAX), is_idle).then_some(usize::MAX)
        }
        _ => None,
    }
}

fn steady_time() -> Duration {
    let mut time = Timespec::default();
    // SAFETY: it has room for the answer.
    unsafe { clock_gettime(STEADY_CLOCK, &mut time) };
    time.duration()
}

fn is_alone() -> bool {
    // SAFETY: the array is as large as a `siginfo_t`.
    unsafe { LONE_THREAD.load(Relaxed) == pthread_self() && waitid(ANY_CHILD, 0, &mut [0; 16], ONLY_ASK) < 0 }
}

/// Gives whether it did. `is_idle` is asked last, and tells that nothing has happened which would end the wait.
fn skip(wait: Duration, is_idle: impl FnOnce() -> bool) -> bool {
    if !is_alone() || !is_idle() {
        return false;
    }
    if skipped().saturating_add(wait) > MOST_SKIPPED {
        // It is stuck, as when it retries without end, or reads a channel to which nothing was sent.
        std::process::abort();
    }
    SKIPPED_NANOSECONDS.fetch_add(wait.as_nanos() as u64, Relaxed);
    true
}
