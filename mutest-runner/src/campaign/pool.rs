//! Runs tests on all cores.

use super::{Station, Suite, Test, guards, ledger::Ledger, sleep, trust::Standing, worker::Worker};
use crate::{
    error::{Context, Error, Result},
    process::{Access, Sandbox, Snapshot},
    progress::Progress,
    settings::Settings,
};
use mutest_core::mutant::Catalog;
use parking_lot::{Mutex, RwLock};
use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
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
    pub standings: Vec<Standing>,
    /// By test: whether proptest may have saved cases for it.
    pub has_regressions: Vec<bool>,
    pub ledger: Ledger,
    sites: usize,
    sleepers: sleep::Sites,
    /// Held for writing by a test that runs alone.
    pub floor: RwLock<()>,
    /// Held by the worker that has the suite optimised.
    pub optimising: Mutex<()>,
    pub access: Arc<Access>,
    /// Where the system does not tell of writes.
    pub snapshot: Option<Snapshot>,
}

impl<'a> Pool<'a> {
    pub fn new(suite: &'a dyn Suite, catalogs: &[Catalog], settings: &'a Settings) -> Result<Self> {
        Access::announce(settings);
        let folders = suite.folders();
        let snapshot = (!Sandbox::sees_writes()).then(|| Snapshot::take(&folders));
        let tests = suite.tests();
        let is_serial =
            |test: &Test| test.serial || settings.serial.iter().any(|glob| glob.matches_test(&test.name));
        Ok(Self {
            suite,
            tests,
            settings,
            standings: tests.iter().map(|test| Standing::new(is_serial(test))).collect(),
            has_regressions: tests
                .iter()
                .map(|test| guards::has_regressions(&settings.workspace.join(&test.file)))
                .collect(),
            sites: catalogs.iter().map(|catalog| catalog.mutants.len() + catalog.functions.len()).sum(),
            sleepers: sleep::Sites::of(catalogs),
            ledger: Ledger::new(tests.len()),
            floor: RwLock::new(()),
            optimising: Mutex::new(()),
            access: Arc::new(Access::new(settings, &folders)?),
            snapshot: snapshot.transpose().to("save the tests' files")?,
        })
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
        let next = AtomicUsize::new(0);
        let serve = |station| {
            let mut worker = Worker::new(self, station);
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
            let threads: Vec<_> = stations.iter().map(spawn).collect();
            drop(working);
            while finished.recv_timeout(CLOCK_PERIOD) == Err(RecvTimeoutError::Timeout) {
                for station in &stations {
                    station.check_clock();
                    station.while_functions_may_sleep(|board| self.sleepers.let_sleep(board));
                }
                progress.show(next.load(Relaxed).saturating_sub(stations.len()));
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
