//! The tests, and all that the workers which run them share.

mod cores;
mod sharing;

pub use sharing::Company;

use super::{
    run_stats::RunStats,
    sleep,
    slots::Slots,
    suite::{Suite, Test},
    test_libraries,
    test_state::{Moment, TestState},
};
use crate::{
    error::{Context, Result},
    events::Frontend,
    process::{Access, Protection, Snapshot, recover_from_killed_runs},
    report::terminal::escape_control,
    settings::Settings,
};
use cores::Cores;
use mutest_core::mutant::{Catalog, Mutant};
use parking_lot::{Mutex, RwLock};
use sharing::Sharing;
use std::{
    collections::HashMap,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU64, Ordering::SeqCst},
    },
};

pub struct Pool {
    pub suite: Arc<dyn Suite>,
    pub tests: Vec<Test>,
    pub settings: Settings,
    pub frontend: Frontend,
    /// One for each test.
    pub states: Vec<TestState>,
    /// By test: whether proptest may have saved cases for it.
    pub has_regressions: Vec<bool>,
    pub run_stats: RunStats,
    pub sites: usize,
    pub sleepers: sleep::Sites,
    /// Held for writing by a test that runs alone.
    pub exclusive_run_lock: RwLock<()>,
    pub sharing: Sharing,
    pub cores: Cores,
    /// Held by the worker that has the suite optimised.
    pub optimising: Mutex<()>,
    pub access: Arc<Access>,
    /// Where the system does not tell of writes.
    pub snapshot: Option<Snapshot>,
    pub slots: Slots,
    /// What to tell the user, once a test has stopped passing because of something outside its processes.
    pub spoiled: OnceLock<String>,
    /// The first test that was seen to fail under plain `cargo test` too.
    pub plainly_failing: OnceLock<usize>,
    /// The mutants that may have left something outside, as users know them, each with its latest run.
    suspects: Mutex<HashMap<String, Moment>>,
    moments: AtomicU64,
}

impl Pool {
    pub fn new(
        suite: Arc<dyn Suite>,
        catalogs: &[Catalog],
        settings: &Settings,
        frontend: &Frontend,
    ) -> Result<Self> {
        Protection::announce(settings, frontend);
        recover_from_killed_runs(frontend);
        let has_watch = Protection::of_system().watch;
        let scratch = suite.scratch();
        let snapshot = (!has_watch).then(|| Snapshot::take(&scratch));
        // Without the watch, nothing tells which tests use a service.
        let may_use_service = !has_watch && (!settings.connect.is_empty() || settings.reset.is_some());
        let mut access = Access::new(settings, &scratch)?;
        access.is_earlier_revision = suite.is_earlier_revision();
        let tests = suite.tests();
        let is_serial =
            |test: &Test| test.serial || settings.serial.iter().any(|glob| glob.matches_test(&test.name));
        Ok(Self {
            suite: Arc::clone(&suite),
            tests: tests.into(),
            settings: settings.clone(),
            frontend: frontend.clone(),
            states: tests.iter().map(|test| TestState::new(is_serial(test), may_use_service)).collect(),
            has_regressions: tests
                .iter()
                .map(|test| test_libraries::has_regressions(&settings.workspace.join(&test.file)))
                .collect(),
            sites: catalogs.iter().map(|catalog| catalog.mutants.len() + catalog.functions.len()).sum(),
            sleepers: sleep::Sites::of(catalogs),
            run_stats: RunStats::new(tests.len()),
            exclusive_run_lock: RwLock::new(()),
            sharing: Sharing::new(tests.len()),
            cores: Cores::new(settings.jobs()),
            optimising: Mutex::new(()),
            access: Arc::new(access),
            snapshot: snapshot.transpose().context("save the tests' files")?,
            slots: Slots::new(settings),
            spoiled: OnceLock::new(),
            plainly_failing: OnceLock::new(),
            suspects: Mutex::default(),
            moments: AtomicU64::new(1),
        })
    }

    pub fn is_cancelled(&self) -> bool {
        self.frontend.cancellation.is_cancelled()
    }

    pub fn included_tests(&self) -> Vec<usize> {
        (0..self.tests.len()).filter(|&test| !self.settings.excludes_test(&self.tests[test].name)).collect()
    }

    pub fn now(&self) -> Moment {
        Moment(self.moments.fetch_add(1, SeqCst))
    }

    /// Gives whether anything had changed.
    pub fn restore_snapshot(&self) -> Result<bool> {
        self.snapshot.as_ref().map_or(Ok(false), Snapshot::restore).context("restore the tests' files")
    }

    /// They are too large to compare after each run. If one has changed, that may have caused any kill.
    pub fn restore_bulky_folders(&self) -> Result<()> {
        let Some(snapshot) = &self.snapshot else { return Ok(()) };
        if snapshot.restore_bulky_folders().context("restore the tests' files")? {
            self.states.iter().for_each(|state| state.lock().epoch += 1);
        }
        Ok(())
    }

    /// Whether the test may no longer judge, as it may rest on what has been spoiled.
    pub fn is_halted(&self, test: usize) -> bool {
        let state = &self.states[test];
        let is_spoiled = state.lock().is_spoiled;
        is_spoiled || (self.spoiled.get().is_some() && state.reaches_outside())
    }

    /// Whether a mutant can change real files unseen.
    pub fn hides_real_writes(&self) -> bool {
        let protection = Protection::under(&self.settings);
        !protection.watch && (!protection.is_complete() || !self.settings.writable.is_empty())
    }

    pub fn note_suspect(&self, mutant: &Mutant, moment: Moment) {
        let Mutant { id, file, location, description, .. } = mutant;
        let name = format!("{id} at {file}:{} ({description})", location.start.line);
        self.suspects.lock().insert(escape_control(&name), moment);
    }

    /// The latest first.
    pub fn suspects_since(&self, start: Moment) -> Vec<String> {
        let suspects = self.suspects.lock();
        let mut since = Vec::from_iter(suspects.iter().filter(|(_, moment)| **moment > start));
        since.sort_by_key(|(_, moment)| std::cmp::Reverse(**moment));
        since.into_iter().map(|(name, _)| name.clone()).collect()
    }
}
