//! Runs tests on all cores.

use super::{
    Station, Suite, Test, guards,
    ledger::Ledger,
    sleep,
    slots::Slots,
    test_state::{Moment, TestState},
    worker::Worker,
};
use crate::{
    error::{Context, Error, Result},
    process::{Access, Protection, Snapshot},
    progress::Progress,
    report::terminal::harmless,
    settings::Settings,
};
use mutest_core::mutant::{Catalog, Mutant};
use parking_lot::{Mutex, RwLock};
use std::{
    collections::HashMap,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU64, Ordering::SeqCst},
        mpsc::{self, RecvTimeoutError},
    },
    time::Duration,
};

const CLOCK_PERIOD: Duration = Duration::from_millis(20);

pub struct Pool<'a> {
    pub suite: &'a dyn Suite,
    pub tests: &'a [Test],
    pub settings: &'a Settings,
    /// One for each test.
    pub states: Vec<TestState>,
    /// By test: whether proptest may have saved cases for it.
    pub has_regressions: Vec<bool>,
    pub ledger: Ledger,
    sites: usize,
    sleepers: sleep::Sites,
    /// Held for writing by a test that runs alone.
    pub exclusive_run_lock: RwLock<()>,
    /// Held by the worker that has the suite optimised.
    pub optimising: Mutex<()>,
    pub access: Arc<Access>,
    /// Where the system does not tell of writes.
    pub snapshot: Option<Snapshot>,
    pub slots: Slots,
    /// What to tell the user, once a test has stopped passing because of something outside its processes.
    pub spoiled: OnceLock<String>,
    /// The mutants that may have left something outside, as users know them, each with its latest run.
    suspects: Mutex<HashMap<String, Moment>>,
    moments: AtomicU64,
}

impl<'a> Pool<'a> {
    pub fn new(suite: &'a dyn Suite, catalogs: &[Catalog], settings: &'a Settings) -> Result<Self> {
        Protection::announce(settings);
        let has_watch = Protection::of_system().watch;
        let scratch = suite.scratch();
        let snapshot = (!has_watch).then(|| Snapshot::take(&scratch));
        // Without the watch, nothing tells which tests use a service.
        let may_use_service = !has_watch && (!settings.connect.is_empty() || settings.reset.is_some());
        let tests = suite.tests();
        let is_serial =
            |test: &Test| test.serial || settings.serial.iter().any(|glob| glob.matches_test(&test.name));
        Ok(Self {
            suite,
            tests,
            settings,
            states: tests.iter().map(|test| TestState::new(is_serial(test), may_use_service)).collect(),
            has_regressions: tests
                .iter()
                .map(|test| guards::has_regressions(&settings.workspace.join(&test.file)))
                .collect(),
            sites: catalogs.iter().map(|catalog| catalog.mutants.len() + catalog.functions.len()).sum(),
            sleepers: sleep::Sites::of(catalogs),
            ledger: Ledger::new(tests.len()),
            exclusive_run_lock: RwLock::new(()),
            optimising: Mutex::new(()),
            access: Arc::new(Access::new(settings, &scratch)?),
            snapshot: snapshot.transpose().to("save the tests' files")?,
            slots: Slots::new(settings),
            spoiled: OnceLock::new(),
            suspects: Mutex::default(),
            moments: AtomicU64::new(1),
        })
    }

    pub fn now(&self) -> Moment {
        Moment(self.moments.fetch_add(1, SeqCst))
    }

    /// Gives whether anything had changed.
    pub fn restore_snapshot(&self) -> Result<bool> {
        self.snapshot.as_ref().map_or(Ok(false), Snapshot::restore).to("restore the tests' files")
    }

    /// Whether the test may no longer judge, as it may rest on what has been spoiled.
    pub fn is_halted(&self, test: usize) -> bool {
        let state = &self.states[test];
        let is_spoiled = state.lock().is_spoiled;
        is_spoiled || (self.spoiled.get().is_some() && state.reaches_outside())
    }

    /// Whether a mutant can change real files unseen.
    pub fn hides_real_writes(&self) -> bool {
        let protection = Protection::under(self.settings);
        !protection.watch && (!protection.is_complete() || !self.settings.writable.is_empty())
    }

    pub fn note_suspect(&self, mutant: &Mutant, moment: Moment) {
        let Mutant { id, file, location, description, .. } = mutant;
        let name = format!("{id} at {file}:{} ({description})", location.start.line);
        self.suspects.lock().insert(harmless(&name), moment);
    }

    /// The latest first.
    pub fn suspects_since(&self, start: Moment) -> Vec<String> {
        let suspects = self.suspects.lock();
        let mut since = Vec::from_iter(suspects.iter().filter(|(_, moment)| **moment > start));
        since.sort_by_key(|(_, moment)| std::cmp::Reverse(**moment));
        since.into_iter().map(|(name, _)| name.clone()).collect()
    }

    /// Gives a result for each item, or `None` for those that an interruption left undone.
    pub fn each<Item: Sync, T: Send>(
        &self,
        label: &'static str,
        items: &[Item],
        work: impl Fn(&mut Worker, &Item) -> Result<T> + Sync,
    ) -> Result<Vec<Option<T>>> {
        let stations = (0..self.settings.jobs().min(items.len()))
            .map(|_| Station::new(self.sites, self.settings, &self.access))
            .collect::<Result<Vec<_>>>()?;
        let queue = Mutex::new(0..items.len());
        // Work for services comes first. Workers for which there is no slot start at the other end.
        let has_two_ends =
            self.settings.time.is_none() && self.states.iter().any(|it| it.lock().uses_service);
        let serve = |(number, station)| {
            let starts_at_end = has_two_ends && number >= self.settings.slots.get();
            let next = || if starts_at_end { queue.lock().next_back() } else { queue.lock().next() };
            let mut worker = Worker::new(self, station);
            let mut done = Vec::new();
            while let Some(index) = next() {
                match work(&mut worker, &items[index]) {
                    Ok(result) => done.push((index, result)),
                    Err(Error::Interrupted(_)) => break,
                    Err(error) => {
                        *queue.lock() = 0..0;
                        return Err(error);
                    }
                }
            }
            Ok(done)
        };
        let mut progress = Progress::new(label, items.len());
        progress.deadline = self.settings.time.map(|time| time.ends);
        let mut results: Vec<_> = items.iter().map(|_| None).collect();
        std::thread::scope(|scope| {
            // Nothing is sent: the channel closes when the last worker ends.
            let (working, finished) = mpsc::channel::<()>();
            let spawn = |station| {
                let (working, serve) = (working.clone(), &serve);
                scope.spawn(move || (serve(station), drop(working)).0)
            };
            let threads: Vec<_> = stations.iter().enumerate().map(spawn).collect();
            drop(working);
            while finished.recv_timeout(CLOCK_PERIOD) == Err(RecvTimeoutError::Timeout) {
                for station in &stations {
                    station.check_clock();
                    station.while_functions_may_sleep(|board| self.sleepers.let_sleep(board));
                }
                let waiting = queue.lock().len();
                progress.show(items.len().saturating_sub(waiting + stations.len()));
            }
            drop(progress);
            for thread in threads {
                let done = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
                done.into_iter().for_each(|(index, result)| results[index] = Some(result));
            }
            Ok(results)
        })
    }
}
