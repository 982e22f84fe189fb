//! Starts every process that runs a sketch or a suggested test, confined like any mutant.

use crate::{
    campaign::{Budget, Exit, Station, Suite},
    cargo::Build,
    error::{Context, Result},
    parallel,
    process::{self, Access, DiskQuota, Scratch, Terms},
    settings::Settings,
};
use mutest_core::{mutant::Switching, switch::board};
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
pub struct Launchers<'a>(Vec<Launcher<'a>>);

pub struct Launcher<'a> {
    build: &'a Build,
    station: Station,
}

impl<'a> Launchers<'a> {
    pub fn new(build: &'a Build, settings: &Settings) -> Result<Self> {
        let sites = build.catalogs.iter().map(|it| it.mutants.len() + it.functions.len()).sum();
        // Made-up inputs may write nowhere and reach no service, whatever the settings allow the user's tests.
        let strict =
            Settings { confine: true, connect: Vec::new(), writable: Vec::new(), ..settings.clone() };
        let access = Arc::new(Access::new(&strict, &Scratch::default())?);
        let station = || {
            let station = Station::new(sites, settings, &access);
            station.inspect(|it| it.board().header.overflow_checks.set(build.suite.overflow_checks().into()))
        };
        (0..settings.jobs())
            .map(|_| Ok(Launcher { build, station: station()? }))
            .collect::<Result<_>>()
            .map(Self)
    }

    /// The results are in the order of the items.
    pub fn each<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&Launcher, &T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let check_clocks = || self.0.iter().for_each(|launcher| launcher.station.check_clock());
        parallel::map(&self.0, items, |launcher, item| work(launcher, item), check_clocks)
            .into_iter()
            .collect()
    }
}

impl Launcher<'_> {
    /// Where its processes may write.
    pub fn folder(&self) -> &Path {
        self.station.sandbox.folder()
    }

    pub fn run(
        &self,
        test: usize,
        mutant: Option<&Switching>,
        variables: &[(&str, &Path)],
        deadline: Instant,
    ) -> Result<Ending> {
        let is_over = || Instant::now() >= deadline || process::interruption().is_some();
        if is_over() {
            return Ok(Ending::Stopped);
        }
        let mut budget = Budget::UNMUTATED;
        (budget.steps, budget.total) = (STEP_LIMIT, deadline.saturating_duration_since(Instant::now()));
        budget.stall = LONGEST_STALL;
        let terms = Terms { is_mutated: true, ..Terms::default() };
        self.station.reset(
            mutant.map_or((0, 0), |it| (it.site, it.variant)),
            budget,
            DiskQuota::default(),
            terms,
        )?;
        let mut command = self.build.suite.command(test);
        command.envs(variables.iter().copied());
        let exit = self.station.run(command)?;
        let effects = self.station.sandbox.finish().to("clean up after a test")?;
        self.station.sandbox.empty_temporary_folder().to("clean up after a test")?;
        let has_reached_out =
            effects.touched_shared || !effects.refused.is_empty() || !effects.unanswered.is_empty();
        Ok(match self.station.board().take_ending() {
            _ if has_reached_out => Ending::Void,
            Some(board::Ending::OutOfSteps) => Ending::OutOfSteps,
            Some(_) => Ending::Void,
            None if exit == Exit::Passed => Ending::Passed,
            None if exit == Exit::Crashed && is_over() => Ending::Stopped,
            None => Ending::Failed,
        })
    }
}
