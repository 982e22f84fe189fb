//! Starts every process that runs a sketch or a suggested test, confined like any mutant.

use crate::{
    build::Build,
    campaign::{Budget, Exit, Suite, Supervisor},
    error::{Context, Result},
    events::Frontend,
    parallel,
    process::{Access, DiskQuota, Scratch, Terms},
    settings::Settings,
};
use mutest_core::{mutant::Switching, switch::shared_memory};
use std::{
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

/// What a run allows a test as short as a suggested one.
const STEP_LIMIT: u64 = 10_000_000;
/// For a hang in which no step is counted. The original took microseconds.
const LONGEST_STALL: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Passed,
    Failed,
    OutOfSteps,
    /// It shows nothing: the switch could not compute the mutant, or it tried to write or connect outside.
    Void,
    /// By the deadline or an interruption.
    Stopped,
}

/// One for each job.
pub struct Launchers<'a> {
    all: Vec<Launcher<'a>>,
    pub frontend: &'a Frontend,
}

pub struct Launcher<'a> {
    build: &'a Build,
    frontend: &'a Frontend,
    supervisor: Supervisor,
}

impl<'a> Launchers<'a> {
    pub fn new(build: &'a Build, settings: &Settings, frontend: &'a Frontend) -> Result<Self> {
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
        (0..settings.jobs())
            .map(|_| Ok(Launcher { build, frontend, supervisor: supervisor()? }))
            .collect::<Result<_>>()
            .map(|all| Self { all, frontend })
    }

    /// The results are in the order of the items.
    pub fn each<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&Launcher, &T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let check_clocks = || {
            self.all.iter().for_each(|launcher| launcher.supervisor.check_clock(&self.frontend.cancellation))
        };
        parallel::map(&self.all, items, |launcher, item| work(launcher, item), check_clocks)
            .into_iter()
            .collect()
    }
}

impl Launcher<'_> {
    /// Where its processes may write.
    pub fn folder(&self) -> &Path {
        self.supervisor.sandbox.folder()
    }

    pub fn run(
        &self,
        test: usize,
        mutant: Option<&Switching>,
        variables: &[(&str, &Path)],
        deadline: Instant,
    ) -> Result<Ending> {
        let is_over = || Instant::now() >= deadline || self.frontend.cancellation.is_cancelled();
        if is_over() {
            return Ok(Ending::Stopped);
        }
        let mut budget = Budget::UNMUTATED;
        (budget.steps, budget.total) = (STEP_LIMIT, deadline.saturating_duration_since(Instant::now()));
        budget.stall = LONGEST_STALL;
        let terms = Terms { is_mutated: true, ..Terms::default() };
        self.supervisor.reset(
            mutant.map_or((0, 0), |it| (it.site, it.variant)),
            budget,
            DiskQuota::default(),
            terms,
        )?;
        let mut command = self.build.suite.command(test);
        command.envs(variables.iter().copied());
        let exit = self.supervisor.run(command)?;
        let effects = self.supervisor.sandbox.finish().context("clean up after a test")?;
        self.supervisor.sandbox.empty_temporary_folder().context("clean up after a test")?;
        let has_reached_out =
            effects.touched_shared || !effects.refused.is_empty() || !effects.unanswered.is_empty();
        Ok(match self.supervisor.shared().take_ending() {
            _ if has_reached_out => Ending::Void,
            Some(shared_memory::Ending::OutOfSteps) => Ending::OutOfSteps,
            Some(_) => Ending::Void,
            None if exit == Exit::Passed => Ending::Passed,
            None if exit == Exit::Crashed && is_over() => Ending::Stopped,
            None => Ending::Failed,
        })
    }
}
