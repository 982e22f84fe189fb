//! Shows what a result owes to the machine. With glibc, a search's test program stands in for a few of
//! the library's functions. A repeated run then meets another clock and other variables.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// The functions that [`call`] stands in for.
pub const WATCHED: [&str; 14] = [
    "getenv",
    "clock_gettime",
    "getaddrinfo",
    "getcwd",
    "sched_getaffinity",
    "statx",
    "open64",
    "fsync",
    "fdatasync",
    "nanosleep",
    "clock_nanosleep",
    "epoll_wait",
    "syscall",
    "pthread_create",
];

/// Those of any watched function, and whatever lies after them.
pub type Arguments = [usize; 7];

static IS_WATCHING: AtomicBool = AtomicBool::new(false);
/// Zero in the first run of an input.
static REPEAT: AtomicUsize = AtomicUsize::new(0);
static READS_MACHINE: AtomicBool = AtomicBool::new(false);

pub(super) fn prepare(repeat: usize) {
    REPEAT.store(repeat, Relaxed);
    READS_MACHINE.store(false, Relaxed);
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    super::waits::begin_run();
}

/// It starts within the sketch, since an async runtime may ask the machine what it likes.
pub(super) fn watch(is_wanted: bool) {
    IS_WATCHING.store(is_wanted, Relaxed);
}

pub(super) fn was_machine_read() -> bool {
    READS_MACHINE.load(Relaxed)
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub use glibc::call;

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod glibc {
    use super::{
        super::waits::{self, Timespec},
        *,
    };
    use std::{
        ffi::{CStr, c_char},
        time::Duration,
    };

    const NEXT_LIBRARY: isize = -1;
    const REAL_TIME_CLOCKS: [i32; 2] = [0, 5];
    const STEADY_CLOCKS: [i32; 4] = [1, 4, 6, 7];
    const NO_SUCH_HOST: isize = -2;
    /// It changes the year, the month, the day of the week and each part of the time.
    const CLOCK_SHIFT: Duration = Duration::from_secs(403 * 86_400 + 7 * 3_600 + 11 * 60 + 13);

    static ORIGINALS: [AtomicUsize; WATCHED.len()] = [const { AtomicUsize::new(0) }; WATCHED.len()];

    unsafe extern "C" {
        fn dlsym(library: isize, name: *const c_char) -> usize;
        fn secure_getenv(name: usize) -> usize;
    }

    /// # Safety
    /// The arguments are those of a call of `WATCHED[function]`, and any words after them.
    pub unsafe fn call(function: usize, arguments: Arguments) -> usize {
        // SAFETY: it is only asked for arguments that are texts.
        let text = |at: usize| unsafe { text_at(arguments[at]) };
        let (is_watching, repeat) = (IS_WATCHING.load(Relaxed), REPEAT.load(Relaxed));
        // SAFETY: by the contract.
        let skip = || unsafe { waits::skipping(WATCHED[function], arguments, |it| forward(function, it)) };
        if let Some(result) = is_watching.then(skip).flatten() {
            return result;
        }
        let reads_machine = match WATCHED[function] {
            "pthread_create" => {
                waits::note_new_thread();
                false
            }
            _ if !is_watching => false,
            // The files of a run do not outlast it, and waiting for the disk would take most of its time.
            "fsync" | "fdatasync" => return 0,
            "getenv" if repeat > 0 && !is_set_by_tools(text(0)) => {
                return if repeat % 2 == 1 { c"7".as_ptr() as usize } else { 0 };
            }
            // A made-up name is not to be looked up.
            "getaddrinfo" if text(0) != "localhost" => {
                READS_MACHINE.store(true, Relaxed);
                return NO_SUCH_HOST as usize;
            }
            "getcwd" | "sched_getaffinity" => true,
            "statx" => is_outside(text(1)),
            "open64" => is_outside(text(0)),
            _ => false,
        };
        READS_MACHINE.fetch_or(reads_machine, Relaxed);
        // SAFETY: by the contract.
        let result = unsafe { forward(function, arguments) };
        if is_watching && WATCHED[function] == "clock_gettime" && result as i32 == 0 {
            let shift = match arguments[0] as i32 {
                clock if REAL_TIME_CLOCKS.contains(&clock) => waits::skipped() + CLOCK_SHIFT * repeat as u32,
                clock if STEADY_CLOCKS.contains(&clock) => waits::skipped(),
                _ => Duration::ZERO,
            };
            // SAFETY: the call has filled it in.
            unsafe { &mut *(arguments[1] as *mut Timespec) }.add(shift);
        }
        result
    }

    unsafe fn text_at<'a>(address: usize) -> &'a str {
        // SAFETY: the caller passes null or a C string.
        let text = (address != 0).then(|| unsafe { CStr::from_ptr(address as *const c_char) });
        text.and_then(|text| text.to_str().ok()).unwrap_or_default()
    }

    fn is_set_by_tools(variable: &str) -> bool {
        variable.ends_with("TMPDIR")
            || variable == "CARGO_MANIFEST_DIR"
            || variable.starts_with("CARGO_TARGET_") && variable.ends_with("_RUNNER")
            || ["RUST_", "CARGO_BIN_", "TOKIO_", "__MUTEST"].iter().any(|start| variable.starts_with(start))
    }

    /// Whether a file is neither the package's nor a temporary one.
    fn is_outside(path: &str) -> bool {
        // SAFETY: each name is a C string, and so is any value.
        let own = [c"TMPDIR", c"CARGO_MANIFEST_DIR"]
            .map(|name| unsafe { text_at(secure_getenv(name.as_ptr() as _)) });
        path.starts_with('/')
            && !path.starts_with("/dev/")
            && !path.contains("/target/")
            && !own.iter().any(|folder| !folder.is_empty() && path.starts_with(folder))
    }

    /// It allocates nothing, since an allocator may be the caller.
    unsafe fn forward(function: usize, [a, b, c, d, e, f, g]: Arguments) -> usize {
        // SAFETY: each watched function takes at most seven words, which its caller clears away, and gives one.
        unsafe {
            if WATCHED[function] == "getenv" {
                return secure_getenv(a);
            }
            if ORIGINALS[function].load(Relaxed) == 0 {
                let mut name = [0; 32];
                name[..WATCHED[function].len()].copy_from_slice(WATCHED[function].as_bytes());
                ORIGINALS[function].store(dlsym(NEXT_LIBRARY, name.as_ptr().cast()), Relaxed);
            }
            type Original =
                Option<unsafe extern "C" fn(usize, usize, usize, usize, usize, usize, usize) -> usize>;
            let original = std::mem::transmute::<usize, Original>(ORIGINALS[function].load(Relaxed));
            original.map_or(usize::MAX, |original| original(a, b, c, d, e, f, g))
        }
    }
}
