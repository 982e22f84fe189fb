//! Where one worker runs its tests: a sandbox with shared memory and an output file in it, and a clock.

use super::{
    budget::{Bodies, Budget, Cost, UNCOUNTED_TIME},
    test_libraries::TestLibraries,
};
use crate::{
    error::{Context, Result},
    output,
    process::{self, Access, Cancellation, DiskQuota, Process, Sandbox, Standstill, Terms},
    settings::Settings,
};
use memmap2::MmapRaw;
use mutest_core::switch::{
    SHARED_MEMORY_VARIABLE,
    shared_memory::{SharedMemory, TRACING},
};
use parking_lot::Mutex;
use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
    process::{Command, Stdio},
    sync::Arc,
    time::{Duration, Instant},
};

/// Instrumented functions have larger frames, and what fitted in libtest's 2 MiB must go on fitting.
const STACK_BYTES: usize = 16 << 20;
const STACK_VARIABLE: &str = "RUST_MIN_STACK";
const OUTPUT_TAIL: u64 = 256 << 10;
/// A client may wait for its service for half a minute, which would show nothing more.
const TIME_WITHOUT_SERVICE: Duration = Duration::from_secs(2);
/// What a busy machine is taken to do to a test, where the system does not tell its share of the processor.
const MOST_SLOWDOWN: u32 = 4;

pub struct Supervisor {
    memory: MmapRaw,
    output: File,
    /// The same file, as Windows lets no handle that appends cut it short.
    output_to_empty: File,
    memory_limit: u64,
    pub(super) test_libraries: TestLibraries,
    clock: Mutex<Clock>,
    pub sandbox: Sandbox,
}

struct Clock {
    budget: Budget,
    process_group: Option<u32>,
    started: Instant,
    last_step: (u64, Instant),
    stopped: Option<Stop>,
    /// A trace's time on the processor, as it was at the last look.
    computed: Option<Duration>,
    standstill: Option<Standstill>,
}

impl Clock {
    fn sees_deadlock(&mut self, process: u32) -> bool {
        let is_due = self.last_step.1.elapsed() > self.budget.deadlock;
        let earlier = self.standstill.take();
        self.standstill = is_due.then(|| Standstill::of(process)).flatten();
        earlier.is_some() && earlier == self.standstill
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Passed,
    /// The test reported its failure.
    Failed,
    /// Its process ended some other way: by a signal, or by `exit` with a code of its own.
    Crashed,
}

impl From<std::process::ExitStatus> for Exit {
    fn from(status: std::process::ExitStatus) -> Self {
        match status.code() {
            Some(0) => Self::Passed,
            Some(101) => Self::Failed,
            _ => Self::Crashed,
        }
    }
}

/// Why the supervisor ended a test.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    OutOfTime,
    /// It is out of time, and its steps show that a busy machine is not to blame.
    RanAway,
    OutOfMemory,
    OutOfDisk,
}

impl Supervisor {
    pub fn new(sites: usize, settings: &Settings, access: &Arc<Access>) -> Result<Self> {
        let open = || {
            let sandbox = Sandbox::new(access)?;
            let shared = File::create_new(sandbox.folder().join("shared"))?;
            // A page that the disk has no room for would end us with SIGBUS.
            process::allocate(&shared, SharedMemory::bytes_for(sites) as u64)?;
            sandbox.require_some_room()?;
            let output_to_empty = File::create(sandbox.folder().join("output"))?;
            let output = File::options().read(true).append(true).open(sandbox.folder().join("output"))?;
            std::io::Result::Ok((MmapRaw::map_raw(&shared)?, output, output_to_empty, sandbox))
        };
        let (memory, output, output_to_empty, sandbox) =
            open().context("set up a worker in the temporary directory")?;
        let memory_limit = settings.memory.get().saturating_mul(1 << 20);
        // SAFETY: the file is new, has the right size, and stays mapped as long as the supervisor.
        let header = unsafe { SharedMemory::create(memory.as_mut_ptr(), sites) }.header;
        header.memory_limit.set(memory_limit);
        let now = Instant::now();
        let clock = Clock {
            budget: Budget::UNMUTATED,
            process_group: None,
            started: now,
            last_step: (0, now),
            stopped: None,
            computed: None,
            standstill: None,
        };
        Ok(Self {
            memory,
            output,
            output_to_empty,
            memory_limit,
            test_libraries: TestLibraries::new(settings),
            clock: Mutex::new(clock),
            sandbox,
        })
    }

    /// Starts a process that runs tests. The caller has chosen its standard input.
    pub fn start(&self, mut command: Command) -> Result<Process> {
        let output = || self.output.try_clone().map_or_else(|_| Stdio::null(), Stdio::from);
        let given = command.get_envs().find(|(name, _)| *name == STACK_VARIABLE).and_then(|(_, bytes)| bytes);
        let asked = given.map(Into::into).or_else(|| std::env::var_os(STACK_VARIABLE));
        let asked = asked.and_then(|bytes| bytes.to_str()?.parse::<usize>().ok()).unwrap_or(0);
        command
            .env(SHARED_MEMORY_VARIABLE, self.sandbox.folder().join("shared"))
            .env(STACK_VARIABLE, STACK_BYTES.max(asked.saturating_mul(4)).to_string())
            .stdout(output())
            .stderr(output());
        self.test_libraries.apply(&mut command);
        output::log_command(&command);
        let program = command.get_program().to_owned();
        self.sandbox.start(command).context(format_args!("start {}", program.display()))
    }

    pub fn run(&self, mut command: Command) -> Result<Exit> {
        command.stdin(Stdio::null());
        let mut process = self.start(command)?;
        Ok(self.watch(process.child.id(), || process.child.wait()).context("wait for a test")?.into())
    }

    /// While `wait` blocks, the group is ended if it overruns its limits or the run is interrupted.
    pub fn watch<T>(&self, process_group: u32, wait: impl FnOnce() -> T) -> T {
        let (mut clock, now) = (self.clock.lock(), Instant::now());
        (clock.process_group, clock.started, clock.last_step) = (Some(process_group), now, (0, now));
        drop(clock);
        let result = wait();
        self.clock.lock().process_group = None;
        result
    }

    pub fn check_clock(&self, cancellation: &Cancellation) {
        let mut clock = self.clock.lock();
        let Some(group) = clock.process_group else { return };
        let steps = self.shared().header.steps.get();
        if steps != clock.last_step.0 {
            clock.last_step = (steps, Instant::now());
        }
        let spent = Cost { steps, time: clock.started.elapsed() };
        let is_pointless = cancellation.is_cancelled()
            || self.sandbox.is_void()
            || self.sandbox.time_without_service().is_some_and(|time| time > TIME_WITHOUT_SERVICE);
        let computed =
            || Cost { steps, time: process::processor_time(group).unwrap_or(spent.time / MOST_SLOWDOWN) };
        let budget = clock.budget;
        if self.shared().header.site.get() == TRACING && spent.time > UNCOUNTED_TIME {
            clock.computed = process::processor_time(group);
        }
        let has_run_away = budget.has_run_away(spent)
            || (budget.has_run_away_slowly(spent) && budget.has_run_away_slowly(computed()));
        clock.stopped = if has_run_away {
            Some(Stop::RanAway)
        } else if is_pointless
            || budget.is_out_of_time(spent, clock.last_step.1.elapsed())
            || clock.sees_deadlock(group)
        {
            Some(Stop::OutOfTime)
        } else if process::is_past_cap(group, self.memory_limit) {
            Some(Stop::OutOfMemory)
        } else if self.is_out_of_disk() {
            Some(Stop::OutOfDisk)
        } else {
            return;
        };
        process::end_group(group);
    }

    /// The most disk space that the run's files and output were seen to take.
    pub(super) fn peak_bytes(&self) -> u64 {
        self.sandbox.peak_bytes() + self.output.metadata().map_or(0, |output| output.len())
    }

    pub(super) fn is_out_of_disk(&self) -> bool {
        self.peak_bytes() >= self.shared().header.file_size_limit.get()
    }

    /// The run cannot make way for another until `act` returns.
    pub(super) fn while_functions_may_sleep(&self, act: impl FnOnce(SharedMemory)) {
        let clock = self.clock.lock();
        if clock.process_group.is_some() && clock.budget.bodies == Bodies::UntilFull {
            act(self.shared());
        }
    }

    pub fn shared(&self) -> SharedMemory<'_> {
        // SAFETY: `new` created it.
        unsafe { SharedMemory::at(self.memory.as_mut_ptr()) }
    }

    /// Readies the supervisor for one test run.
    pub fn reset(
        &self,
        (site, variant): (u64, u8),
        budget: Budget,
        disk: DiskQuota,
        terms: Terms,
    ) -> Result<()> {
        let header = self.shared().header;
        header.site.set(site);
        header.variant.set(variant.into());
        header.steps.set(0);
        header.raised_panic.set(0);
        header.wakes_all.set((budget.bodies == Bodies::All).into());
        header.end_all_sleep();
        header.step_limit.set(budget.steps);
        header.progress.watch_for(0);
        header.file_size_limit.set(disk.bytes());
        self.sandbox.begin(terms);
        let mut clock = self.clock.lock();
        (clock.budget, clock.stopped, clock.computed) = (budget, None, None);
        self.output_to_empty.set_len(0).context("empty a test's output")
    }

    /// The system's cap counts what is reserved too. Without it, only the clock's look at the memory in use
    /// stops a run. This applies to the processes that start from now on.
    pub(super) fn cap_address_space(&self, is_capped: bool) {
        self.shared().header.memory_limit.set(if is_capped { self.memory_limit } else { u64::MAX });
    }

    /// Of a traced run.
    pub(super) fn processor_time(&self) -> Option<Duration> {
        self.clock.lock().computed
    }

    pub(super) fn stopped(&self) -> Option<Stop> {
        self.clock.lock().stopped
    }

    /// The end of what the last test printed.
    pub fn output(&self) -> Result<String> {
        let (mut file, mut bytes) = (&self.output, Vec::new());
        let mut read = || {
            file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(OUTPUT_TAIL)))?;
            file.take(OUTPUT_TAIL).read_to_end(&mut bytes)
        };
        read().context("read a test's output")?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}
