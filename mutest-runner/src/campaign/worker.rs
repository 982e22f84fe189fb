//! Runs one test at a time, each on the files that the build left.

use super::{
    Exit, Runner, Station,
    budget::{Bodies, Budget, Cost},
    guards,
    pool::Pool,
    station::Stop,
};
use crate::{
    error::{Context, Result},
    output,
    process::{Rights, Snapshot, Terms, Writes, stop_if_interrupted},
};
use mutest_core::{
    mutant::Mutant,
    switch::{
        board::{Ending, Entry, TRACING},
        record::Record,
    },
};
use std::collections::HashMap;

const WATCHED_UPDATES: i32 = 2_000_000;

pub struct Worker<'a> {
    pool: &'a Pool<'a>,
    station: &'a Station,
    /// A process keeps what it was started with, so each has a runner. True is for replaying saved cases.
    runners: HashMap<(Needs, bool), Box<dyn Runner + 'a>>,
}

/// What a test's process must be given for it to pass.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Needs {
    pub rights: Rights,
    pub many_threads: bool,
    /// It looks at line numbers, which the command's plain bodies do not keep.
    pub true_lines: bool,
}

#[derive(Clone, Copy)]
pub enum Mode<'a> {
    /// From fresh state.
    Traced,
    /// In whatever process the suite would give a mutant.
    Retraced,
    Unmutated,
    Mutated(&'a Mutant),
    /// It logs calls, and so gives no verdict.
    Observed {
        mutant: &'a Mutant,
        is_on: bool,
    },
    /// The site that tells of the mutant records for longer.
    Watched {
        mutant: &'a Mutant,
        is_on: bool,
    },
}

impl Mode<'_> {
    fn is_mutated(self) -> bool {
        matches!(
            self,
            Self::Mutated(_) | Self::Observed { is_on: true, .. } | Self::Watched { is_on: true, .. }
        )
    }
}

pub struct Run {
    pub exit: Exit,
    pub ending: Option<Ending>,
    pub clock_rang: bool,
    /// A mutated operator overflowed or divided by zero.
    pub raised_panic: bool,
    /// A trace let some function go back to its plain body.
    pub has_slept: bool,
    pub cost: Cost,
    pub records: Vec<(u64, Record)>,
    pub entered: Vec<Entry>,
    /// The log of an observed run.
    pub calls: String,
    pub writes: Writes,
    /// Empty if it passed.
    pub output: String,
}

impl Run {
    pub fn passed(&self) -> bool {
        self.exit == Exit::Passed && self.ending.is_none() && !self.clock_rang
    }
}

impl<'a> Worker<'a> {
    pub fn new(pool: &'a Pool<'a>, station: &'a Station) -> Self {
        Self { pool, station, runners: HashMap::new() }
    }

    /// Most runs write nothing and share the files. One that turns out to write starts again, alone.
    pub fn run(&mut self, test: usize, mode: Mode, budget: Budget) -> Result<Run> {
        let pool = self.pool;
        if !pool.standings[test].runs_alone() && !pool.standings[test].writes() {
            let _shared = pool.floor.read();
            let run = self.run_now(test, mode, budget, false);
            let is_spoilt = pool.snapshot.as_ref().is_some_and(Snapshot::is_changed);
            if !is_spoilt && !run.as_ref().is_ok_and(|run| run.writes.touched_shared) {
                return run;
            }
        }
        self.run_alone(test, mode, budget)
    }

    pub fn run_alone(&mut self, test: usize, mode: Mode, budget: Budget) -> Result<Run> {
        let pool = self.pool;
        let restore =
            || pool.snapshot.as_ref().map_or(Ok(false), Snapshot::restore).to("restore the tests' files");
        let _exclusive = pool.floor.write();
        restore()?;
        let run = self.run_now(test, mode, budget, true);
        let wrote = restore()? || run.as_ref().is_ok_and(|run| run.writes.touched_shared);
        if wrote && !mode.is_mutated() && !pool.standings[test].note_writing() {
            output::log(format_args!("`{}` writes files, so it runs alone", pool.tests[test].name));
        }
        run
    }

    fn run_now(&mut self, test: usize, mode: Mode, budget: Budget, is_alone: bool) -> Result<Run> {
        stop_if_interrupted()?;
        let (switch, own_process) = match mode {
            Mode::Traced => ((TRACING, 0), true),
            Mode::Retraced => ((TRACING, 0), false),
            Mode::Unmutated => ((0, 0), true),
            Mode::Observed { mutant: Mutant { switching, .. }, is_on } => {
                ((switching.site, if is_on { switching.variant } else { 0 }), true)
            }
            Mode::Watched { mutant: Mutant { switching, .. }, is_on } => {
                (if is_on { (switching.site, switching.variant) } else { (switching.observed_at.0, 0) }, true)
            }
            Mode::Mutated(Mutant { switching, .. }) => {
                ((switching.site, switching.variant), switching.unsafe_code)
            }
        };
        let (station, needs) = (self.station, self.pool.standings[test].needs());
        let terms = Terms { rights: needs.rights, is_mutated: mode.is_mutated(), is_alone };
        station.reset(
            switch,
            if needs.true_lines { budget.with_bodies(Bodies::All) } else { budget },
            terms,
        )?;
        station.board().header.logs_calls.set(matches!(mode, Mode::Observed { .. }).into());
        if matches!(mode, Mode::Watched { .. }) {
            station.board().allow(switch.0, WATCHED_UPDATES);
        }
        station.make_room_for_threads(needs.many_threads);
        let overflow_checks = match mode {
            Mode::Mutated(mutant) | Mode::Observed { mutant, .. } | Mode::Watched { mutant, .. } => {
                !mutant.switching.overflow_wraps
            }
            _ => self.pool.suite.overflow_checks(),
        };
        station.board().header.overflow_checks.set(overflow_checks.into());
        let started = std::time::Instant::now();
        let exit = match self.runner(needs, false).run(test, own_process) {
            Ok(Exit::Passed) if self.pool.has_regressions[test] => self.replay(test, needs),
            exit => exit,
        };
        let time = started.elapsed();
        let writes = station.sandbox.finish().to("take back what a test wrote")?;
        let mutant = if let Mode::Mutated(mutant) = mode { Some(mutant.id) } else { None };
        let entered = station.board().header.take_entered();
        self.pool.ledger.note(test, mutant, time, &entered);
        stop_if_interrupted()?;
        let board = station.board();
        let mut run = Run {
            exit: exit?,
            ending: board.take_ending(),
            clock_rang: station.stopped() == Some(Stop::OutOfTime),
            cost: Cost { steps: board.header.steps.get(), time },
            raised_panic: board.header.raised_panic.get() != 0,
            has_slept: board.header.has_sleepers(),
            records: board.take_records(),
            entered,
            calls: board.take_log(),
            writes,
            output: String::new(),
        };
        if !run.passed() {
            run.output = station.output()?;
            run.output.extend(
                (station.stopped() == Some(Stop::OutOfMemory)).then_some(super::failure::OUT_OF_MEMORY),
            );
        }
        // A process that lives on may still need its temporary files.
        if !self.pool.suite.shares_processes() || !run.passed() {
            station.sandbox.empty_temporary_folder().to("empty a test's temporary folder")?;
        }
        Ok(run)
    }

    fn runner(&mut self, needs: Needs, replays: bool) -> &mut dyn Runner {
        &mut **self.runners.entry((needs, replays)).or_insert_with(|| self.pool.suite.runner(self.station))
    }

    fn replay(&mut self, test: usize, needs: Needs) -> Result<Exit> {
        let station = self.station;
        let exit = station.guards.replaying(|| self.runner(needs, true).run(test, true))?;
        // With no new cases a test may fail for other reasons, as one that should panic does.
        Ok(if exit == Exit::Failed && !guards::saved_case_failed(&station.output()?) {
            Exit::Passed
        } else {
            exit
        })
    }
}
