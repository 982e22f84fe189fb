//! The campaign's side of the shared memory. The switch is one for the process, so runs take turns.

use memmap2::MmapMut;
use mutest_core::switch::{
    self, Code, Trusted,
    record::{Record, Samples},
    shared_memory::{Ending, FunctionIndex, Header, SharedMemory, TRACING},
};
use std::{
    collections::HashMap,
    env,
    panic::{self, AssertUnwindSafe},
    sync::{LazyLock, Mutex, MutexGuard, PoisonError},
};

const SITES: usize = 100;
/// The function that [`key`] puts its sites in.
pub const FUNCTION: u64 = 7;

static MEMORY: LazyLock<Mutex<SharedMemory>> = LazyLock::new(|| Mutex::new(attach()));

fn attach() -> SharedMemory<'static> {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(SharedMemory::bytes_for(SITES) as u64).unwrap();
    // SAFETY: the file is this test's own.
    let mapping = Box::leak(Box::new(unsafe { MmapMut::map_mut(&file) }.unwrap()));
    // SAFETY: it is zeroed, of that size, and never unmapped.
    let shared = unsafe { SharedMemory::create(mapping.as_mut_ptr(), SITES) };
    shared.header.memory_limit.set(u64::MAX);
    shared.header.file_size_limit.set(u64::MAX);
    // SAFETY: the other tests read variables only through std, which locks them.
    unsafe { env::set_var(switch::SHARED_MEMORY_VARIABLE, file.path()) };
    switch::reload();
    shared
}

pub fn key(code: Code) -> u64 {
    switch::site_key(FUNCTION, 1, code as u8)
}

pub fn trusted(key: u64) -> Trusted {
    // SAFETY: each test passes pointers to its own live variables, as instrumented code does.
    unsafe { switch::trusted(key) }
}

/// What is switched on. It holds the turn until it is dropped.
pub struct Setup(MutexGuard<'static, SharedMemory<'static>>);

pub fn mutant(site: u64, variant: u8) -> Setup {
    let shared = MEMORY.lock().unwrap_or_else(PoisonError::into_inner);
    let header = shared.header;
    header.site.set(site);
    header.variant.set(variant.into());
    header.step_limit.set(u64::MAX);
    header.overflow_checks.set(1);
    for word in [&header.steps, &header.raised_panic, &header.wakes_all, &header.logs_calls] {
        word.set(0);
    }
    header.progress.watch_for(0);
    header.end_all_sleep();
    Setup(shared)
}

pub fn tracing() -> Setup {
    mutant(TRACING, 0)
}

/// A mutant of another function is on.
pub fn elsewhere() -> Setup {
    mutant(switch::site_key(FUNCTION + 1, 99, 0), 1)
}

pub struct Run<T> {
    /// Or the message of its panic.
    pub result: Result<T, String>,
    pub records: HashMap<u64, Record>,
    pub entered: Vec<FunctionIndex>,
    pub log: String,
}

impl Setup {
    pub fn header(&self) -> &'static Header {
        self.0.header
    }

    pub fn with(self, change: impl FnOnce(&Header)) -> Self {
        change(self.header());
        self
    }

    pub fn run<T>(&self, code: impl FnOnce() -> T) -> Run<T> {
        switch::reload();
        let result = panic::catch_unwind(AssertUnwindSafe(code))
            .map_err(|payload| payload.downcast_ref::<&str>().copied().unwrap_or_default().to_owned());
        // SAFETY: the code has ended, and this holds the turn.
        let (records, entered) = unsafe { (self.0.take_records(), self.header().take_entered()) };
        Run { result, records: HashMap::from_iter(records), entered, log: self.0.take_log() }
    }

    #[track_caller]
    pub fn value<T>(self, code: impl FnOnce() -> T) -> T {
        self.run(code).result.unwrap()
    }

    /// Of the one site that the code reaches.
    #[track_caller]
    pub fn record<T>(self, code: impl FnOnce() -> T) -> Record {
        let records = Vec::from_iter(self.run(code).records.into_values());
        assert_eq!(records.len(), 1);
        records[0]
    }

    /// Runs the code in a process of its own, and gives what it logged and why the switch ended it.
    pub fn apart<T>(&self, code: impl FnOnce() -> T) -> Run<Option<Ending>> {
        self.run(|| {
            // SAFETY: the child leaves at once after the code, which takes no lock that another test holds.
            unsafe {
                let child = libc::fork();
                assert!(child >= 0);
                if child == 0 {
                    _ = panic::catch_unwind(AssertUnwindSafe(code));
                    libc::_exit(0);
                }
                libc::waitpid(child, std::ptr::null_mut(), 0);
            }
            self.0.take_ending()
        })
    }

    pub fn ending<T>(self, code: impl FnOnce() -> T) -> Option<Ending> {
        self.apart(code).result.unwrap()
    }
}

/// What a trace says of a variant. Only `Same` lets the campaign skip a test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sight {
    Differs,
    Same,
    Unseen,
}

pub fn sight(record: &Record, variant: u8) -> Sight {
    match (record.differs_for(variant), record.saw_all_of(variant)) {
        (true, _) => Sight::Differs,
        (false, true) => Sight::Same,
        (false, false) => Sight::Unseen,
    }
}

/// Of variants 1, 2 and so on, when the code is traced.
#[track_caller]
pub fn sights<T, const N: usize>(code: impl FnOnce() -> T) -> [Sight; N] {
    let record = tracing().record(code);
    std::array::from_fn(|index| sight(&record, index as u8 + 1))
}

/// With no mutant on here, while it is traced, and with variants 1, 2 and so on.
#[track_caller]
pub fn check_variants<T: PartialEq + std::fmt::Debug>(site: u64, code: impl Fn() -> T, expected: &[T]) {
    assert_eq!([&elsewhere().value(&code), &tracing().value(&code)], [&expected[0]; 2], "the original");
    for (variant, expected) in (0..).zip(expected) {
        assert_eq!(&mutant(site, variant).value(&code), expected, "variant {variant}");
    }
}

pub fn shown(samples: &Samples) -> Vec<String> {
    samples.values().iter().map(ToString::to_string).collect()
}
