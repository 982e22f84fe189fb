//! This binary's tests as the campaign sees them, under each isolation.

use super::{
    package::Package,
    registry::{self, Named},
    test_text,
    worker::Role,
};
use crate::{
    campaign::{Exit, Runner, Suite, Supervisor, Test},
    error::{Context, Result},
    process::{self, Channel, Process, Scratch},
    reading,
    settings::Isolation,
};
use mutest_core::mutant::{Location, Position};
use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

pub struct OwnTests {
    target: String,
    isolation: Isolation,
    workspace: PathBuf,
    tests: Vec<Test>,
    /// Where each of `tests` is in the registry.
    indices: Vec<i32>,
}

impl OwnTests {
    pub fn new(
        target: String,
        isolation: Isolation,
        are_all_serial: bool,
        judges: impl Fn(&Named) -> bool,
        package: &Package,
    ) -> Self {
        let judging =
            registry::tests().iter().zip(0..).filter(|(test, _)| test.ignored.is_none() && judges(test));
        let (tests, indices) =
            judging.map(|(test, index)| (describe(test, &target, are_all_serial), index)).unzip();
        Self { target, isolation, workspace: package.workspace.clone(), tests, indices }
    }
}

/// `CARGO_TARGET_TMPDIR`, which every package with this target directory shares.
fn temporary_folder() -> Option<&'static Path> {
    registry::target()?.temporary_folder.map(Path::new)
}

pub fn temporary_entries() -> HashSet<PathBuf> {
    temporary_folder().into_iter().flat_map(reading::entries).map(|entry| entry.path()).collect()
}

/// Lets the tests start as they did the first time. Under nextest, others may still be using what is new.
pub fn remove_temporary_entries_but(earlier: &HashSet<PathBuf>) {
    if std::env::var_os("NEXTEST").is_none() {
        temporary_entries().difference(earlier).for_each(|entry| _ = process::remove(entry));
    }
}

fn describe(test: &Named, target: &str, are_all_serial: bool) -> Test {
    let (file, line, column) = test.place;
    let end = Position { line, column: column + test.function.encode_utf16().count() as u32 };
    Test {
        name: test.name.clone(),
        target: target.into(),
        file: mutest_core::paths::with_slashes(file),
        location: Some(Location { start: Position { line, column }, end }),
        serial: test.serial || are_all_serial,
    }
}

impl Suite for OwnTests {
    fn tests(&self) -> &[Test] {
        &self.tests
    }

    fn targets(&self) -> Vec<String> {
        vec![self.target.clone()]
    }

    fn names_in(&self, test: usize) -> HashSet<String> {
        let Test { file, location, .. } = &self.tests[test];
        let source = std::fs::read_to_string(self.workspace.join(file)).unwrap_or_default();
        test_text::words(&source, location.map_or(1, |place| place.start.line))
    }

    fn overflow_checks(&self) -> bool {
        registry::code().any(|code| code.overflow_checks)
    }

    fn scratch(&self) -> Scratch {
        Scratch { folders: Vec::from_iter(temporary_folder().map(Into::into)), build_output: None }
    }

    fn runs_in_place(&self) -> bool {
        true
    }

    fn shares_processes(&self) -> bool {
        self.isolation == Isolation::None
    }

    fn runner<'a>(&'a self, supervisor: &'a Supervisor) -> Box<dyn Runner + 'a> {
        Box::new(Driver { suite: self, supervisor, forking: None, lasting: None })
    }
}

struct Driver<'a> {
    suite: &'a OwnTests,
    supervisor: &'a Supervisor,
    /// Each is started on first use, and again after a test has taken it down.
    forking: Option<Worker>,
    lasting: Option<Worker>,
}

impl Runner for Driver<'_> {
    fn run(&mut self, test: usize, own_process: bool) -> Result<Exit> {
        let index = self.suite.indices[test];
        let isolation = match self.suite.isolation {
            Isolation::None if own_process => Isolation::default_on(std::env::consts::OS),
            asked => asked,
        };
        match isolation {
            Isolation::None => self.run_in_worker(index),
            Isolation::Fork => self.run_in_fork(index),
            Isolation::Process => {
                self.supervisor.run(Role::Test(self.suite.tests[test].name.clone()).command()?)
            }
        }
    }
}

impl Driver<'_> {
    fn run_in_fork(&mut self, index: i32) -> Result<Exit> {
        let worker = self.forking.take().map_or_else(|| Worker::start(Role::Forking, self.supervisor), Ok)?;
        let fork = worker.channel.receive().context("fork a process for a test")? as u32;
        self.supervisor.sandbox.adopt(fork);
        let exit =
            worker.ask(index, fork, self.supervisor).context("hear from the worker that forks tests")?;
        self.forking = Some(worker);
        Ok(exit)
    }

    fn run_in_worker(&mut self, index: i32) -> Result<Exit> {
        // If it has died since its last test, that is not this test's doing.
        self.lasting.take_if(|worker| !matches!(worker.process.child.try_wait(), Ok(None)));
        let mut worker =
            self.lasting.take().map_or_else(|| Worker::start(Role::Lasting, self.supervisor), Ok)?;
        let Ok(exit) = worker.ask(index, worker.process.child.id(), self.supervisor) else {
            // The test ended the process, or the watchdog did.
            return worker.process.stop().map(Exit::from).context("wait for a test's process");
        };
        self.lasting = Some(worker);
        Ok(exit)
    }
}

struct Worker {
    process: Process,
    channel: Channel,
}

impl Worker {
    fn start(role: Role, supervisor: &Supervisor) -> Result<Self> {
        let mut command = role.command()?;
        let channel = Channel::to(&mut command).context("connect to a worker")?;
        Ok(Self { process: supervisor.start(command)?, channel })
    }

    fn ask(&self, index: i32, process_group: u32, supervisor: &Supervisor) -> std::io::Result<Exit> {
        let answer = || self.channel.send(index).and_then(|()| self.channel.receive_status());
        supervisor.watch(process_group, answer).map(Exit::from)
    }
}
