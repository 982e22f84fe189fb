//! This binary's tests as the campaign sees them, under each isolation.

use super::{
    registry::{self, Named},
    worker::{Channel, Role},
};
use crate::{
    campaign::{Exit, Runner, Seat, Suite, Test, end_group},
    error::{Context, Result},
    settings::Isolation,
};
use mutest_core::mutant::{Location, Position};
use std::{
    os::{
        fd::OwnedFd,
        unix::{net::UnixStream, process::ExitStatusExt},
    },
    process::{Child, ExitStatus},
};

pub struct OwnTests {
    target: String,
    isolation: Isolation,
    tests: Vec<Test>,
    /// Where each of `tests` is in the registry.
    indices: Vec<i32>,
}

impl OwnTests {
    pub fn new(target: String, isolation: Isolation, judges: impl Fn(&Named) -> bool) -> Self {
        let judging =
            registry::tests().iter().zip(0..).filter(|(test, _)| test.ignored.is_none() && judges(test));
        let (tests, indices) = judging.map(|(test, index)| (describe(test, &target), index)).unzip();
        Self { target, isolation, tests, indices }
    }
}

fn describe(test: &Named, target: &str) -> Test {
    let (file, line, column) = test.place;
    let end = Position { line, column: column + test.function.encode_utf16().count() as u32 };
    Test {
        name: test.name.clone(),
        target: target.into(),
        file: file.into(),
        location: Some(Location { start: Position { line, column }, end }),
        serial: test.serial,
    }
}

impl Suite for OwnTests {
    fn tests(&self) -> &[Test] {
        &self.tests
    }

    fn targets(&self) -> Vec<String> {
        vec![self.target.clone()]
    }

    fn overflow_checks(&self) -> bool {
        registry::code().all(|code| code.overflow_checks)
    }

    fn shares_processes(&self) -> bool {
        self.isolation == Isolation::None
    }

    fn runner<'a>(&'a self, seat: &'a Seat) -> Box<dyn Runner + 'a> {
        Box::new(Driver { suite: self, seat, forking: None, lasting: None })
    }
}

struct Driver<'a> {
    suite: &'a OwnTests,
    seat: &'a Seat,
    /// Each is started on first use, and again after a test has taken it down.
    forking: Option<Worker>,
    lasting: Option<Worker>,
}

impl Runner for Driver<'_> {
    fn run(&mut self, test: usize, own_process: bool) -> Result<Exit> {
        let index = self.suite.indices[test];
        match self.suite.isolation {
            Isolation::None if !own_process => self.run_in_worker(index),
            Isolation::None | Isolation::Fork => self.run_in_fork(index),
            Isolation::Process => {
                self.seat.run(&mut Role::Test(self.suite.tests[test].name.clone()).command()?)
            }
        }
    }
}

impl Driver<'_> {
    fn run_in_fork(&mut self, index: i32) -> Result<Exit> {
        let worker = self.forking.take().map_or_else(|| Worker::start(Role::Forking, self.seat), Ok)?;
        let fork = worker.channel.receive().to("fork a process for a test")? as u32;
        let exit = worker.ask(index, fork, self.seat);
        let exit = exit.inspect_err(|_| end_group(fork)).to("hear from the worker that forks tests")?;
        self.forking = Some(worker);
        Ok(exit)
    }

    fn run_in_worker(&mut self, index: i32) -> Result<Exit> {
        // If it has died since its last test, that is not this test's doing.
        self.lasting.take_if(|worker| !worker.is_alive());
        let mut worker = self.lasting.take().map_or_else(|| Worker::start(Role::Lasting, self.seat), Ok)?;
        let Ok(exit) = worker.ask(index, worker.process.id(), self.seat) else {
            // The test ended the process, or the watchdog did.
            return worker.stop().map(Exit::from).to("wait for a test's process");
        };
        self.lasting = Some(worker);
        Ok(exit)
    }
}

struct Worker {
    process: Child,
    channel: Channel,
}

impl Worker {
    fn start(role: Role, seat: &Seat) -> Result<Self> {
        let (ours, theirs) = UnixStream::pair().to("connect to a worker")?;
        let mut command = role.command()?;
        seat.prepare(&mut command);
        let process = command.stdin(OwnedFd::from(theirs)).spawn().to("start a worker")?;
        Ok(Self { process, channel: Channel(ours) })
    }

    fn ask(&self, index: i32, process_group: u32, seat: &Seat) -> std::io::Result<Exit> {
        let status =
            seat.watch(process_group, || self.channel.send(index).and_then(|()| self.channel.receive()));
        status.map(|status| ExitStatus::from_raw(status).into())
    }

    fn is_alive(&mut self) -> bool {
        matches!(self.process.try_wait(), Ok(None))
    }

    fn stop(&mut self) -> std::io::Result<ExitStatus> {
        end_group(self.process.id());
        self.process.wait()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if self.is_alive() {
            let _ = self.stop();
        }
    }
}
