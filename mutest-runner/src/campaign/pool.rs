//! Runs tests on all cores.

use super::{
    Exit, Runner, Seat, Suite, Test,
    budget::{Budget, Cost},
    guards, interruption,
    trust::Standing,
};
use crate::{
    error::{Error, Result},
    settings::Settings,
};
use indicatif::{ProgressBar, ProgressStyle};
use mutest_core::{
    mutant::{Catalog, Mutant},
    switch::{
        board::{Ending, TRACING},
        record::Record,
    },
};
use parking_lot::RwLock;
use std::{
    sync::{
        atomic::{AtomicUsize, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    time::{Duration, Instant},
};

const CLOCK_PERIOD: Duration = Duration::from_millis(20);

pub struct Pool<'a> {
    pub suite: &'a dyn Suite,
    pub tests: &'a [Test],
    pub settings: &'a Settings,
    /// One for each test.
    pub standings: Vec<Standing>,
    /// By test: whether proptest may have saved cases for it.
    has_regressions: Vec<bool>,
    sites: usize,
    /// Held for writing by a test that runs alone.
    floor: RwLock<()>,
}

pub struct Worker<'a> {
    pool: &'a Pool<'a>,
    seat: &'a Seat,
    runner: Box<dyn Runner + 'a>,
    /// Its processes replay saved cases, and so have other variables.
    replayer: Option<Box<dyn Runner + 'a>>,
}

#[derive(Clone, Copy)]
pub enum Mode<'a> {
    /// From fresh state.
    Traced,
    /// In whatever process the suite would give a mutant.
    Retraced,
    Unmutated,
    Mutated(&'a Mutant),
}

pub struct Run {
    pub exit: Exit,
    pub ending: Option<Ending>,
    pub clock_rang: bool,
    pub cost: Cost,
    pub records: Vec<(u64, Record)>,
    /// Empty if it passed.
    pub output: String,
}

impl Run {
    pub fn passed(&self) -> bool {
        self.exit == Exit::Passed && self.ending.is_none() && !self.clock_rang
    }
}

impl<'a> Pool<'a> {
    pub fn new(suite: &'a dyn Suite, catalogs: &[Catalog], settings: &'a Settings) -> Self {
        let tests = suite.tests();
        let is_serial =
            |test: &Test| test.serial || settings.serial.iter().any(|glob| glob.matches_test(&test.name));
        Self {
            suite,
            tests,
            settings,
            standings: tests.iter().map(|test| Standing::new(is_serial(test))).collect(),
            has_regressions: tests
                .iter()
                .map(|test| guards::has_regressions(&settings.workspace.join(&test.file)))
                .collect(),
            sites: catalogs.iter().map(|catalog| catalog.mutants.len() + catalog.functions.len()).sum(),
            floor: RwLock::new(()),
        }
    }

    /// Gives a result for each item, or `None` for those that an interruption left undone.
    pub fn each<Item: Sync, T: Send>(
        &self,
        label: &'static str,
        items: &[Item],
        work: impl Fn(&mut Worker, &Item) -> Result<T> + Sync,
    ) -> Result<Vec<Option<T>>> {
        let seats = (0..self.settings.jobs().min(items.len()))
            .map(|_| Seat::new(self.sites, self.suite.overflow_checks(), self.settings))
            .collect::<Result<Vec<_>>>()?;
        let next = AtomicUsize::new(0);
        let serve = |seat| {
            let mut worker = Worker { pool: self, seat, runner: self.suite.runner(seat), replayer: None };
            let mut done = Vec::new();
            loop {
                let index = next.fetch_add(1, Relaxed);
                match items.get(index).map(|item| work(&mut worker, item)) {
                    Some(Ok(result)) => done.push((index, result)),
                    None | Some(Err(Error::Interrupted(_))) => return Ok(done),
                    Some(Err(error)) => {
                        next.store(items.len(), Relaxed);
                        return Err(error);
                    }
                }
            }
        };
        let progress = progress_bar(label, items.len());
        let mut results: Vec<_> = items.iter().map(|_| None).collect();
        std::thread::scope(|scope| {
            // Nothing is sent: the channel closes when the last worker ends.
            let (working, finished) = mpsc::channel::<()>();
            let spawn = |seat| {
                let (working, serve) = (working.clone(), &serve);
                scope.spawn(move || (serve(seat), drop(working)).0)
            };
            let threads: Vec<_> = seats.iter().map(spawn).collect();
            drop(working);
            while finished.recv_timeout(CLOCK_PERIOD) == Err(RecvTimeoutError::Timeout) {
                seats.iter().for_each(Seat::check_clock);
                progress.set_position(next.load(Relaxed).saturating_sub(seats.len()) as u64);
            }
            progress.finish_and_clear();
            for thread in threads {
                let done = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
                done.into_iter().for_each(|(index, result)| results[index] = Some(result));
            }
            Ok(results)
        })
    }
}

impl Worker<'_> {
    pub fn run(&mut self, test: usize, mode: Mode, budget: Budget) -> Result<Run> {
        if self.pool.standings[test].runs_alone() {
            return self.run_alone(test, mode, budget);
        }
        let _shared = self.pool.floor.read();
        self.run_now(test, mode, budget)
    }

    pub fn run_alone(&mut self, test: usize, mode: Mode, budget: Budget) -> Result<Run> {
        let _exclusive = self.pool.floor.write();
        self.run_now(test, mode, budget)
    }

    fn run_now(&mut self, test: usize, mode: Mode, budget: Budget) -> Result<Run> {
        let stop_if_asked = || interruption().map_or(Ok(()), |signal| Err(Error::Interrupted(signal)));
        stop_if_asked()?;
        let (switch, own_process) = match mode {
            Mode::Traced => ((TRACING, 0), true),
            Mode::Retraced => ((TRACING, 0), false),
            Mode::Unmutated => ((0, 0), true),
            Mode::Mutated(Mutant { switching, .. }) => {
                ((switching.site, switching.variant), switching.unsafe_code)
            }
        };
        self.seat.reset(switch, budget)?;
        let started = Instant::now();
        let exit = match self.runner.run(test, own_process) {
            Ok(Exit::Passed) if self.pool.has_regressions[test] => self.replay(test),
            exit => exit,
        };
        stop_if_asked()?;
        let board = self.seat.board();
        let mut run = Run {
            exit: exit?,
            ending: board.take_ending(),
            clock_rang: self.seat.clock_rang(),
            cost: Cost { steps: board.header.steps.get(), time: started.elapsed() },
            records: board.take_records(),
            output: String::new(),
        };
        if !run.passed() {
            run.output = self.seat.output()?;
        }
        // A process that lives on may still need its temporary files.
        if !self.pool.suite.shares_processes() || !run.passed() {
            self.seat.sweep();
        }
        Ok(run)
    }

    fn replay(&mut self, test: usize) -> Result<Exit> {
        let Self { pool, seat, replayer, .. } = self;
        let exit = seat
            .guards
            .replaying(|| replayer.get_or_insert_with(|| pool.suite.runner(seat)).run(test, true))?;
        // With no new cases a test may fail for other reasons, as one that should panic does.
        Ok(if exit == Exit::Failed && !guards::saved_case_failed(&seat.output()?) {
            Exit::Passed
        } else {
            exit
        })
    }
}

/// It stays hidden off a terminal.
fn progress_bar(label: &'static str, length: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix:>12.bold} [{bar:30}] {pos}/{len} {elapsed}");
    let style = style.expect("the template is valid").progress_chars("=> ");
    ProgressBar::new(length as u64).with_prefix(label).with_style(style)
}
