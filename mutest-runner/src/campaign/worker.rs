//! Runs one test at a time, each on the files that the build left.

use super::{
    budget::{Bodies, Budget, Cost, Waiting},
    failure,
    pool::{Company, Pool},
    slots::Lease,
    suite::Runner,
    supervisor::{Exit, Stop, Supervisor},
    test_libraries,
    test_state::{Moment, Needs},
};
use crate::{
    error::{Context, Error, Result},
    events::Stage,
    output,
    parallel::{self, Queue},
    process::{DiskQuota, Effects, Rights, Slot, Snapshot, Terms, reset_services},
};
use mutest_core::{
    mutant::Mutant,
    switch::{
        progress::Forecast,
        record::Record,
        shared_memory::{Ending, FunctionIndex, TRACING},
    },
};
use std::{collections::HashMap, time::Instant};

/// Runs tests on all cores. Gives a result for each item, or `None` for those that cancellation left undone.
pub fn each<Item: Sync, T: Send>(
    pool: &Pool,
    stage: Stage,
    items: &[Item],
    work: impl Fn(&mut Worker, &Item) -> Result<T> + Sync,
) -> Result<Vec<Option<T>>> {
    let settings = &pool.settings;
    let mut supervisors = Vec::new();
    for number in 0..pool.workers().min(items.len()) {
        match Supervisor::new(pool.sites, settings, &pool.access) {
            Ok(supervisor) => supervisors.push((number, supervisor)),
            // Those for sleepers only save time, and the tests need room too.
            Err(_) if number >= settings.jobs() => {
                supervisors.truncate(settings.jobs().max(number / 2));
                break;
            }
            Err(error) => return Err(error),
        }
    }
    // Work for services comes first. Workers for which there is no slot start at the other end.
    let has_two_ends = settings.time.is_none() && pool.states.iter().any(|state| state.lock().uses_service);
    let serve = |(number, supervisor): &(usize, Supervisor), queue: &Queue| {
        let next = if has_two_ends && *number >= settings.slots.get() { Queue::last } else { Queue::first };
        let mut worker = Worker::new(pool, supervisor);
        let mut done = Vec::new();
        while let Some(index) = next(queue) {
            match work(&mut worker, &items[index]) {
                Ok(result) => done.push((index, result)),
                Err(Error::Cancelled(_)) => break,
                Err(error) => return Err(error),
            }
        }
        Ok(done)
    };
    let progress = pool.frontend.begin(stage, Some(items.len()), settings.time.map(|time| time.ends));
    let results = parallel::serve(&supervisors, items.len(), serve, |done| {
        for (_, supervisor) in &supervisors {
            supervisor.check_clock(&pool.frontend.cancellation);
            supervisor.while_functions_may_sleep(|shared| pool.sleepers.let_sleep(shared));
        }
        progress.reached(done);
    })?;
    pool.restore_bulky_folders().map(|()| results)
}

pub struct Worker<'a> {
    pub pool: &'a Pool,
    supervisor: &'a Supervisor,
    /// A process keeps what it was started with, so each kind has a runner.
    runners: HashMap<RunnerKind, Box<dyn Runner + 'a>>,
    lease: Option<Lease<'a>>,
    keeps_lease: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct RunnerKind {
    rights: Rights,
    address_space: bool,
    short_temporary: bool,
    slot: Slot,
    replays_saved_cases: bool,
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
    /// It is watched for so many steps, to see whether it would end.
    Forecast {
        mutant: &'a Mutant,
        steps: u64,
    },
}

impl<'a> Mode<'a> {
    /// The mutant that the run is about, on or off.
    fn subject(self) -> Option<&'a Mutant> {
        match self {
            Self::Traced | Self::Retraced | Self::Unmutated => None,
            Self::Mutated(mutant) | Self::Observed { mutant, .. } | Self::Forecast { mutant, .. } => {
                Some(mutant)
            }
        }
    }

    /// The mutant that is on.
    fn mutant(self) -> Option<&'a Mutant> {
        match self {
            Self::Observed { is_on: false, .. } => None,
            _ => self.subject(),
        }
    }

    /// The site and the variant that the switch is set to.
    fn switch(self) -> (u64, u8) {
        match self {
            Self::Traced | Self::Retraced => (TRACING, 0),
            Self::Observed { mutant, is_on: false } => (mutant.switching.site, 0),
            _ => self.mutant().map_or((0, 0), |mutant| (mutant.switching.site, mutant.switching.variant)),
        }
    }

    fn needs_own_process(self) -> bool {
        match self {
            Self::Retraced => false,
            Self::Mutated(mutant) => mutant.switching.unsafe_code,
            _ => true,
        }
    }

    fn disk_quota(self, needs: Needs) -> DiskQuota {
        match self {
            Self::Traced | Self::Retraced => DiskQuota::UNLIMITED,
            Self::Unmutated => needs.disk.for_control(),
            _ => needs.disk,
        }
    }
}

pub struct Run {
    pub exit: Exit,
    pub ending: Option<Ending>,
    pub timed_out: bool,
    /// It timed out, and a busy machine is not to blame.
    pub has_run_away: bool,
    pub is_out_of_disk: bool,
    /// A mutated operator overflowed or divided by zero.
    pub raised_panic: bool,
    /// A trace let some function go back to its plain body.
    pub has_slept: bool,
    pub cost: Cost,
    pub records: Vec<(u64, Record)>,
    pub entered: Vec<FunctionIndex>,
    /// The log of an observed run.
    pub calls: String,
    pub effects: Effects,
    /// Of a run that was watched for it.
    pub forecast: Forecast,
    pub ended: Moment,
    /// Empty if it passed.
    pub output: String,
}

impl Run {
    pub fn passed(&self) -> bool {
        self.exit == Exit::Passed && self.ending.is_none() && !self.timed_out
    }

    fn touching_shared_files(mut self, has_written: bool) -> Self {
        self.effects.touched_shared |= has_written;
        self
    }
}

impl<'a> Worker<'a> {
    pub fn new(pool: &'a Pool, supervisor: &'a Supervisor) -> Self {
        Self { pool, supervisor, runners: HashMap::new(), lease: None, keeps_lease: false }
    }

    /// All the runs of `work` that use a service use the same copy, and no other test comes between them.
    /// They must be of one test.
    pub fn keeping_slot<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.keeps_lease = true;
        let result = work(self);
        self.keeps_lease = false;
        self.lease = None;
        result
    }

    pub fn run(&mut self, test: usize, mode: Mode, budget: Budget) -> Result<Run> {
        let company = self.pool.sharing.company(self.pool, test);
        // Many sleepers run at once, so one that a mutant makes compute starts again on a core of its own.
        if let (Mode::Mutated(_), Some(waiting)) = (mode, self.pool.waiting(test))
            && waiting.most_steps < budget.steps
        {
            let run = self.run_until_valid(test, mode, budget.with_steps(waiting.most_steps), company)?;
            if run.ending != Some(Ending::OutOfSteps) {
                return Ok(run);
            }
        }
        self.run_until_valid(test, mode, budget, company)
    }

    pub fn runs_alone(&self, test: usize) -> bool {
        self.pool.sharing.company(self.pool, test) == Company::Nobody
    }

    pub fn run_alone(&mut self, test: usize, mode: Mode, budget: Budget) -> Result<Run> {
        self.run_until_valid(test, mode, budget, Company::Nobody)
    }

    /// Most runs write nothing and use no service. One that turns out to starts again, with that to itself.
    fn run_until_valid(
        &mut self,
        test: usize,
        mode: Mode,
        budget: Budget,
        mut company: Company,
    ) -> Result<Run> {
        let state = &self.pool.states[test];
        let Needs { rights, short_temporary, .. } = state.needs();
        let is_mutated = mode.mutant().is_some();
        let mut terms =
            Terms { rights, is_mutated, is_alone: false, slot: None, has_short_temporary: short_temporary };
        let mut needs_slot = state.lock().uses_service || rights >= Rights::Unlimited;
        let result = loop {
            if needs_slot {
                terms.slot = Some(self.lease.get_or_insert_with(|| self.pool.slots.lease(test)).slot);
            }
            terms.is_alone = company == Company::Nobody;
            let (sharing, is_writer) = (&self.pool.sharing, state.lock().writes_shared_files);
            let _no_writer = (company == Company::NoWriter).then(|| sharing.writers.write());
            let _writing = (company == Company::Any && is_writer).then(|| sharing.writers.read());
            match self.run_on(terms, test, mode, budget) {
                Ok(run) if run.effects.is_void(terms) => {
                    if run.effects.touched_shared && !terms.is_alone {
                        company = sharing.narrowed(self.pool, test, company);
                    }
                    needs_slot |= run.effects.used_service;
                }
                result => break result,
            }
        };
        if !self.keeps_lease {
            self.lease = None;
        }
        result
    }

    fn run_on(&mut self, terms: Terms, test: usize, mode: Mode, budget: Budget) -> Result<Run> {
        let pool = self.pool;
        if let Some(slot) = terms.slot {
            reset_services(&pool.settings, slot, &pool.frontend.cancellation)?;
        }
        let began = pool.now();
        let run = if terms.is_alone {
            let _exclusive = pool.exclusive_run_lock.write();
            pool.sharing.end_if_harmful(pool, test);
            if terms.is_mutated {
                pool.restore_snapshot()?;
            } else {
                pool.restore_bulky_folders()?;
            }
            pool.suite.show_plain_sources(pool.states[test].needs().plain_sources)?;
            let run = self.run_now(terms, test, mode, budget);
            pool.suite.show_plain_sources(false)?;
            let has_written = pool.restore_snapshot()?;
            run?.touching_shared_files(has_written)
        } else {
            let shared = pool.exclusive_run_lock.read();
            let run = self.run_now(terms, test, mode, budget);
            let has_written = pool.snapshot.as_ref().is_some_and(Snapshot::is_changed);
            // Another run may have removed what this one needed to start.
            if has_written && run.is_err() {
                drop(shared);
                return self.run_on(Terms { is_alone: true, ..terms }, test, mode, budget);
            }
            run?.touching_shared_files(has_written)
        };
        if !run.effects.is_void(terms) {
            self.learn(test, mode, began, &run);
        }
        Ok(run)
    }

    fn learn(&self, test: usize, mode: Mode, began: Moment, run: &Run) {
        if let Some(mutant) = mode.mutant() {
            let is_put_back = self.pool.settings.reset.is_some() && !run.effects.changed_real_files;
            if (run.effects.reach_outside() || self.pool.states[test].reaches_outside()) && !is_put_back {
                self.pool.note_suspect(mutant, run.ended);
            }
            return;
        }
        let name = &self.pool.tests[test].name;
        let mut facts = self.pool.states[test].lock();
        if run.effects.touched_shared && !facts.writes_shared_files {
            output::log(format_args!("`{name}` writes files, so it runs alone"));
            facts.writes_shared_files = true;
        }
        if run.effects.used_service && !facts.uses_service {
            output::log(format_args!("`{name}` uses a service, so it takes a slot"));
            facts.uses_service = true;
        }
        facts.changes_real_files |= run.effects.changed_real_files;
        if run.passed() && matches!(mode, Mode::Unmutated) {
            facts.last_good_control = facts.last_good_control.max(began);
        }
    }

    fn run_now(&mut self, terms: Terms, test: usize, mode: Mode, budget: Budget) -> Result<Run> {
        self.pool.frontend.cancellation.check()?;
        let (pool, supervisor) = (self.pool, self.supervisor);
        let needs = pool.states[test].needs();
        self.set_up(terms, needs, mode, budget)?;
        let kind = RunnerKind {
            rights: terms.rights,
            address_space: needs.address_space,
            short_temporary: needs.short_temporary,
            slot: terms.slot.unwrap_or_default(),
            replays_saved_cases: false,
        };
        let stays_idle = |it: &Waiting| !matches!(mode, Mode::Mutated(_)) || budget.steps <= it.most_steps;
        let core = pool.cores.take(pool.waiting(test).filter(stays_idle));
        let started = Instant::now();
        let exit = match self.runner(kind).run(test, mode.needs_own_process()) {
            Ok(Exit::Passed) if pool.has_regressions[test] => self.replay(test, kind),
            exit => exit,
        };
        let time = started.elapsed();
        drop(core);
        let cost = Cost { steps: supervisor.shared().header.steps.get(), time };
        if matches!(mode, Mode::Traced) {
            pool.states[test].lock().waiting =
                supervisor.processor_time().and_then(|it| Waiting::of(cost, it));
        }
        let has_passed = matches!(exit, Ok(Exit::Passed));
        let (mut peak_bytes, mut room) = (0, Ok(()));
        if !has_passed || matches!(mode, Mode::Traced) {
            supervisor.sandbox.measure_files();
            peak_bytes = supervisor.peak_bytes();
            room = supervisor.sandbox.require_some_room();
        }
        let effects =
            Effects { peak_bytes, ..supervisor.sandbox.finish().context("take back what a test wrote")? };
        let shared = supervisor.shared();
        // SAFETY: the test has ended, with all that it started.
        let (entered, records) = unsafe { (shared.header.take_entered(), shared.take_records()) };
        let judged = if let Mode::Mutated(mutant) = mode { Some(mutant.id) } else { None };
        pool.run_stats.note(test, judged, time, &entered);
        self.pool.frontend.cancellation.check()?;
        let is_forecast = matches!(mode, Mode::Forecast { .. });
        let mut run = Run {
            exit: exit?,
            ending: shared.take_ending(),
            timed_out: matches!(supervisor.stopped(), Some(Stop::OutOfTime | Stop::RanAway)),
            has_run_away: supervisor.stopped() == Some(Stop::RanAway),
            is_out_of_disk: peak_bytes >= mode.disk_quota(needs).bytes(),
            cost,
            raised_panic: shared.header.raised_panic.get() != 0,
            has_slept: shared.header.has_sleepers(),
            records,
            entered,
            calls: shared.take_log(),
            effects,
            forecast: if is_forecast { shared.header.progress.forecast() } else { Forecast::Endless },
            ended: pool.now(),
            output: String::new(),
        };
        if !run.passed() {
            run.output = supervisor.output()?;
            if supervisor.stopped() == Some(Stop::OutOfMemory) {
                run.output += failure::OUT_OF_MEMORY;
            }
        }
        // A process that lives on may still need its temporary files.
        if !pool.suite.shares_processes() || !run.passed() {
            supervisor.sandbox.empty_temporary_folder().context("empty a test's temporary folder")?;
        }
        room.context("run the tests").map(|()| run)
    }

    fn set_up(&self, terms: Terms, needs: Needs, mode: Mode, budget: Budget) -> Result<()> {
        let budget = if needs.true_lines { budget.with_bodies(Bodies::All) } else { budget };
        self.supervisor.reset(mode.switch(), budget, mode.disk_quota(needs), terms)?;
        self.supervisor.cap_address_space(!needs.address_space);
        let shared = self.supervisor.shared();
        let overflow_checks = match mode.subject() {
            Some(mutant) => !mutant.switching.overflow_wraps,
            None => self.pool.suite.overflow_checks(),
        };
        shared.header.overflow_checks.set(overflow_checks.into());
        shared.header.logs_calls.set(matches!(mode, Mode::Observed { .. }).into());
        if let Mode::Forecast { steps, .. } = mode {
            shared.header.wakes_all.set(1);
            shared.header.step_limit.set(0);
            shared.header.progress.watch_for(steps);
        }
        Ok(())
    }

    fn runner(&mut self, kind: RunnerKind) -> &mut dyn Runner {
        &mut **self.runners.entry(kind).or_insert_with(|| self.pool.suite.runner(self.supervisor))
    }

    fn replay(&mut self, test: usize, kind: RunnerKind) -> Result<Exit> {
        let supervisor = self.supervisor;
        let kind = RunnerKind { replays_saved_cases: true, ..kind };
        let exit = supervisor.test_libraries.replaying(|| self.runner(kind).run(test, true))?;
        // With no new cases a test may fail for other reasons, as one that should panic does.
        Ok(if exit == Exit::Failed && !test_libraries::saved_case_failed(&supervisor.output()?) {
            Exit::Passed
        } else {
            exit
        })
    }
}
