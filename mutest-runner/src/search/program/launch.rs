//! Starts every process that runs a sketch or a suggested test, confined like any mutant.

use crate::{
    build::Build,
    campaign::{Budget, Exit, Suite, Supervisor},
    error::{Context, Error, Result},
    events::Frontend,
    parallel,
    process::{Access, DiskQuota, Protection, Scratch, Terms},
    settings::Settings,
};
use mutest_core::{
    mutant::Switching,
    switch::{shared_memory, trial::BATCH_VARIABLE},
};
use std::{
    env,
    path::Path,
    process::Command,
    sync::Arc,
    time::{Duration, Instant},
};

/// What a run allows a test as short as a suggested one.
const STEP_LIMIT: u64 = 10_000_000;
/// For a hang in which no step is counted. The original took microseconds.
const LONGEST_STALL: Duration = Duration::from_secs(5);
const LONGEST_DEADLOCK: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Passed,
    Failed,
    OutOfSteps,
    /// It shows nothing: the switch could not compute the mutant.
    Void,
    /// It tried to write or connect outside its sandbox.
    ReachedOut,
    /// By the deadline or an interruption.
    Stopped,
}

#[derive(Clone, Copy)]
pub enum Surroundings<'a> {
    Usual,
    /// As on another machine: with another home and time zone, and none of the user's own variables.
    Other,
    /// It is to run the batch in this file.
    Batch(&'a Path),
}

/// One for each job.
pub struct Launchers {
    supervisors: Vec<Supervisor>,
    pub build: Build,
    pub frontend: Frontend,
}

pub struct Launcher<'a> {
    build: &'a Build,
    frontend: &'a Frontend,
    supervisor: &'a Supervisor,
}

impl Launchers {
    pub fn require_confinement() -> Result<()> {
        let message = "this calls your code with made-up inputs, and this system cannot keep those calls from your \
                       files and services. Run it on Linux, as under WSL, or on macOS";
        if Protection::of_system().is_complete() { Ok(()) } else { Err(Error::Usage(message.into())) }
    }

    pub fn new(build: Build, settings: &Settings, frontend: &Frontend) -> Result<Self> {
        let sites = build.catalogs.iter().map(|it| it.mutants.len() + it.functions.len()).sum();
        // Made-up inputs may write nowhere and reach no service, whatever the settings allow the user's tests.
        let strict =
            Settings { confine: true, connect: Vec::new(), writable: Vec::new(), ..settings.clone() };
        let access = Arc::new(Access::new(&strict, &Scratch::default())?);
        let supervisor = || {
            let supervisor = Supervisor::new(sites, settings, &access);
            supervisor
                .inspect(|it| it.shared().header.overflow_checks.set(build.suite.overflow_checks().into()))
        };
        let supervisors = (0..settings.jobs()).map(|_| supervisor()).collect::<Result<_>>()?;
        Ok(Self { supervisors, build, frontend: frontend.clone() })
    }

    /// The results are in the order of the items.
    pub fn each<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&Launcher, &T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let Self { supervisors, build, frontend } = self;
        let check_clocks = || supervisors.iter().for_each(|it| it.check_clock(&frontend.cancellation));
        let work = |supervisor: &Supervisor, item: &T| work(&Launcher { build, frontend, supervisor }, item);
        parallel::map(supervisors, items, work, check_clocks).into_iter().collect()
    }
}

impl Launcher<'_> {
    /// Where its processes may write.
    pub fn folder(&self) -> &Path {
        self.supervisor.sandbox.folder()
    }

    fn estrange(&self, command: &mut Command) {
        let is_needed = |name: &str| {
            ["CARGO", "RUST", "LD_", "DYLD_", "PATH", "OUT_DIR", "__MUTEST"]
                .iter()
                .any(|it| name.starts_with(it))
        };
        for (name, _) in env::vars_os().filter(|(name, _)| !is_needed(&name.to_string_lossy())) {
            command.env_remove(name);
        }
        command.env("HOME", self.folder()).envs([
            ("USER", "other"),
            ("TZ", "XYZ-11"),
            ("CARGO_PKG_VERSION", "987.6.5"),
        ]);
    }

    pub fn run(
        &self,
        test: usize,
        mutant: Option<&Switching>,
        surroundings: Surroundings,
        deadline: Instant,
    ) -> Result<Ending> {
        let is_over = || Instant::now() >= deadline || self.frontend.cancellation.is_cancelled();
        if is_over() {
            return Ok(Ending::Stopped);
        }
        let mut budget = Budget::UNMUTATED;
        (budget.steps, budget.total) = (STEP_LIMIT, deadline.saturating_duration_since(Instant::now()));
        (budget.stall, budget.deadlock) = (LONGEST_STALL, LONGEST_DEADLOCK);
        let terms = Terms { is_mutated: true, ..Terms::default() };
        self.supervisor.reset(
            mutant.map_or((0, 0), |it| (it.site, it.variant)),
            budget,
            DiskQuota::default(),
            terms,
        )?;
        let mut command = self.build.suite.command(test);
        match surroundings {
            Surroundings::Usual => {}
            Surroundings::Other => self.estrange(&mut command),
            Surroundings::Batch(file) => _ = command.env(BATCH_VARIABLE, file),
        }
        let exit = self.supervisor.run(command)?;
        let effects = self.supervisor.sandbox.finish().context("clean up after a test")?;
        self.supervisor.sandbox.empty_temporary_folder().context("clean up after a test")?;
        let has_reached_out =
            effects.touched_shared || !effects.refused.is_empty() || !effects.unanswered.is_empty();
        Ok(match self.supervisor.shared().take_ending() {
            _ if has_reached_out => Ending::ReachedOut,
            Some(shared_memory::Ending::OutOfSteps) => Ending::OutOfSteps,
            Some(_) => Ending::Void,
            None if exit == Exit::Passed => Ending::Passed,
            None if exit == Exit::Crashed && is_over() => Ending::Stopped,
            None => Ending::Failed,
        })
    }
}
