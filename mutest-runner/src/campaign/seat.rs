//! One worker's surroundings: its board, temporary directory and output file, and a watch on its process.

use super::{
    Exit,
    budget::{Budget, Cost},
    guards::Guards,
    interruption,
};
use crate::{
    error::{Context, Result},
    settings::Settings,
};
use memmap2::MmapRaw;
use mutest_core::switch::{BOARD_VARIABLE, board::Board};
use parking_lot::Mutex;
use std::{
    fs::{self, File},
    io::{Read, Seek, SeekFrom},
    os::unix::process::CommandExt,
    path::PathBuf,
    process::{Command, Stdio},
    time::Instant,
};

/// Instrumented functions have larger frames, and what fitted in libtest's 2 MiB must go on fitting.
const STACK_BYTES: usize = 16 << 20;
const OUTPUT_TAIL: u64 = 256 << 10;

pub struct Seat {
    memory: MmapRaw,
    output: File,
    pub(super) guards: Guards,
    clock: Mutex<Clock>,
    folder: tempfile::TempDir,
}

struct Clock {
    budget: Budget,
    process_group: Option<u32>,
    started: Instant,
    last_step: (u64, Instant),
    rang: bool,
}

impl Seat {
    pub(super) fn new(sites: usize, overflow_checks: bool, settings: &Settings) -> Result<Self> {
        let open = || {
            let folder = tempfile::Builder::new().prefix("mutest-").tempdir()?;
            fs::create_dir(folder.path().join("tmp"))?;
            let board = File::create_new(folder.path().join("board"))?;
            board.set_len(Board::bytes_for(sites) as u64)?;
            let output =
                File::options().create(true).read(true).append(true).open(folder.path().join("output"))?;
            std::io::Result::Ok((MmapRaw::map_raw(&board)?, output, folder))
        };
        let (memory, output, folder) = open().to("set up a worker in the temporary directory")?;
        // SAFETY: the file is new, has the right size, and stays mapped as long as the seat.
        let header = unsafe { Board::create(memory.as_mut_ptr(), sites) }.header;
        header.overflow_checks.set(overflow_checks.into());
        header.memory_limit.set(settings.memory.get().saturating_mul(1 << 20));
        header.supervisor.set(std::process::id().into());
        let now = Instant::now();
        let clock = Clock {
            budget: Budget::UNMUTATED,
            process_group: None,
            started: now,
            last_step: (0, now),
            rang: false,
        };
        Ok(Self { memory, output, guards: Guards::new(settings), clock: Mutex::new(clock), folder })
    }

    /// Sets up a test's process. It leads its own group, so that its children can be ended with it.
    pub fn prepare(&self, command: &mut Command) {
        let output = || self.output.try_clone().map_or_else(|_| Stdio::null(), Stdio::from);
        let asked = std::env::var("RUST_MIN_STACK").ok().and_then(|bytes| bytes.parse::<usize>().ok());
        command
            .env(BOARD_VARIABLE, self.folder.path().join("board"))
            .env("TMPDIR", self.temporary_directory())
            .env("RUST_MIN_STACK", asked.map_or(STACK_BYTES, |bytes| STACK_BYTES.max(bytes * 4)).to_string())
            .process_group(0)
            .stdin(Stdio::null())
            .stdout(output())
            .stderr(output());
        self.guards.apply(command);
    }

    pub fn run(&self, command: &mut Command) -> Result<Exit> {
        self.prepare(command);
        let mut child = command.spawn().to(format_args!("start {}", command.get_program().display()))?;
        let status = self.watch(child.id(), || child.wait());
        end_group(child.id());
        Ok(status.to("wait for a test")?.into())
    }

    /// While `wait` blocks, the group is killed if it overruns its time or the run is interrupted.
    pub fn watch<T>(&self, process_group: u32, wait: impl FnOnce() -> T) -> T {
        let (mut clock, now) = (self.clock.lock(), Instant::now());
        (clock.process_group, clock.started, clock.last_step) = (Some(process_group), now, (0, now));
        drop(clock);
        let result = wait();
        self.clock.lock().process_group = None;
        result
    }

    pub(super) fn check_clock(&self) {
        let mut clock = self.clock.lock();
        let Some(group) = clock.process_group else { return };
        let steps = self.board().header.steps.get();
        if steps != clock.last_step.0 {
            clock.last_step = (steps, Instant::now());
        }
        let spent = Cost { steps, time: clock.started.elapsed() };
        if clock.budget.is_out_of_time(spent, clock.last_step.1.elapsed()) || interruption().is_some() {
            clock.rang = true;
            end_group(group);
        }
    }

    pub(super) fn board(&self) -> Board<'_> {
        // SAFETY: `new` created it.
        unsafe { Board::at(self.memory.as_mut_ptr()) }
    }

    /// Readies the seat for one test run.
    pub(super) fn reset(&self, (site, variant): (u64, u8), budget: Budget) -> Result<()> {
        let header = self.board().header;
        header.site.set(site);
        header.variant.set(variant.into());
        header.steps.set(0);
        header.step_limit.set(budget.steps);
        let mut clock = self.clock.lock();
        (clock.budget, clock.rang) = (budget, false);
        self.output.set_len(0).to("empty a test's output")
    }

    pub(super) fn clock_rang(&self) -> bool {
        self.clock.lock().rang
    }

    /// Removes what a failed test left, which could fail the next one.
    pub(super) fn sweep(&self) {
        for entry in fs::read_dir(self.temporary_directory()).into_iter().flatten().flatten() {
            _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
        }
    }

    /// The end of what the last test printed.
    pub(super) fn output(&self) -> Result<String> {
        let (mut file, mut bytes) = (&self.output, Vec::new());
        let mut read = || {
            file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(OUTPUT_TAIL)))?;
            file.take(OUTPUT_TAIL).read_to_end(&mut bytes)
        };
        read().to("read a test's output")?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn temporary_directory(&self) -> PathBuf {
        self.folder.path().join("tmp")
    }
}

pub fn end_group(process_group: u32) {
    // To `killpg`, 0 is our own group and 1 is every process that we may signal.
    assert!(process_group > 1, "{process_group} is not a test's process group");
    // SAFETY: it takes no pointer. The group is one that we made, and may be empty by now.
    unsafe { libc::killpg(process_group as libc::pid_t, libc::SIGKILL) };
}
