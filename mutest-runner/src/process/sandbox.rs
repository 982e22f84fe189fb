//! The place in which one test run after another starts, and which each leaves as it found it.
//!
//! The system enforces where a process may write. Where it also tells of each write and connection
//! beforehand, the sandbox knows which runs have any, what to put back, and what a refused one wanted.

use super::{
    Access, Effects, Process, Rights, TemporaryFolder, Terms,
    confinement::Launcher,
    disk, files,
    journal::Journal,
    memory,
    monitor::Monitor,
    reaper::{self, Group},
    system,
    temporary::short_link,
};
use crate::events::{Frontend, Warning};
use parking_lot::Mutex;
use std::{
    collections::{HashMap, hash_map::Entry},
    fs, io,
    path::{Path, PathBuf},
    process::Command,
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

const JOURNAL: &str = "saved";
/// With less room than this, any failure may be the disk's doing.
const LEAST_ROOM: u64 = 4 << 20;
/// Measuring a run's files takes at most one part in so many of the time.
const MEASURING_SHARE: u32 = 10;

pub struct Sandbox {
    access: Arc<Access>,
    /// By their rights, and whether they watch looks at files.
    launchers: Mutex<HashMap<(Rights, bool), Launcher>>,
    monitor: Arc<Mutex<Monitor>>,
    next_measurement: Mutex<Instant>,
    own: PathBuf,
    /// It leads to the temporary folder, once a run has needed that.
    short_link: OnceLock<Option<PathBuf>>,
    _folder: TemporaryFolder,
}

impl Sandbox {
    pub fn new(access: &Arc<Access>) -> io::Result<Self> {
        reaper::prepare();
        let folder = TemporaryFolder::new()?;
        let own = folder.path().join("own");
        fs::create_dir_all(own.join("tmp"))?;
        let monitor = Monitor::new(access, own.clone(), Journal::new(folder.path().join(JOURNAL)));
        Ok(Self {
            access: Arc::clone(access),
            launchers: Mutex::default(),
            monitor: Arc::new(Mutex::new(monitor)),
            next_measurement: Mutex::new(Instant::now()),
            own,
            short_link: OnceLock::new(),
            _folder: folder,
        })
    }

    /// For the files that the caller shares with its processes.
    pub fn folder(&self) -> &Path {
        &self.own
    }

    pub fn begin(&self, terms: Terms) {
        self.monitor.lock().terms = terms;
    }

    /// The process keeps the present rights and slot for life.
    pub fn start(&self, mut command: Command) -> io::Result<Process> {
        let terms = self.monitor.lock().terms;
        let mut temporary = self.temporary_folder();
        if terms.has_short_temporary {
            temporary =
                self.short_link.get_or_init(|| short_link(&temporary, true)).clone().unwrap_or(temporary);
        }
        if terms.rights == Rights::Unwatched {
            self.monitor.lock().expect_anything()?;
        }
        system::lead_group(&mut command)
            .envs(system::TEMPORARY_VARIABLES.map(|name| (name, &temporary)))
            .envs(terms.slot.unwrap_or_default().variables());
        let memory_cap = memory::cap_of(&command);
        let watches_looks = self.access.claims.is_open() && !terms.is_alone;
        let child = match self.launchers.lock().entry((terms.rights, watches_looks)) {
            Entry::Occupied(launcher) => launcher.get().spawn(command)?,
            Entry::Vacant(place) => {
                place.insert(self.launcher(terms.rights, watches_looks)?).spawn(command)?
            }
        };
        let group = self.monitor.lock().hand_over(child.id());
        Process::new(group, child, memory_cap)
    }

    /// Has the run end this group, which one of its processes made unseen.
    pub fn adopt(&self, group: u32) {
        self.monitor.lock().groups.push(Group::new(group));
    }

    /// Whether the run has asked for what it must have to itself, and does not.
    pub fn is_void(&self) -> bool {
        let monitor = self.monitor.lock();
        monitor.effects.is_void(monitor.terms)
    }

    /// For how long a confined run with no mutant on has gone on since it was refused a service.
    pub fn time_without_service(&self) -> Option<Duration> {
        let monitor = self.monitor.lock();
        let is_unmutated_and_confined =
            !monitor.terms.is_mutated && monitor.terms.rights != Rights::Unlimited;
        monitor.refused_service_at.filter(|_| is_unmutated_and_confined).map(|at| at.elapsed())
    }

    /// The most disk space that the run's files were seen to take. Call it often.
    pub fn peak_bytes(&self) -> u64 {
        let mut next = self.next_measurement.lock();
        let started = Instant::now();
        if started >= *next {
            self.measure_files();
            *next = started + started.elapsed() * MEASURING_SHARE;
        }
        self.monitor.lock().effects.peak_bytes
    }

    pub fn measure_files(&self) {
        let own_bytes = disk::bytes_below(&self.temporary_folder());
        let mut monitor = self.monitor.lock();
        monitor.effects.peak_bytes = monitor.effects.peak_bytes.max(own_bytes + monitor.bytes_written());
    }

    /// Fails if a disk that tests write to is nearly full. Call it before the run's files are removed.
    pub fn require_some_room(&self) -> io::Result<()> {
        self.require_room(LEAST_ROOM)
    }

    pub fn require_room(&self, bytes: u64) -> io::Result<()> {
        let mut folders = [&self.own].into_iter().chain(self.access.scratch.folders.first());
        folders.try_for_each(|folder| disk::require_room(folder, bytes))
    }

    /// Ends what the run left running, and takes back what it wrote.
    pub fn finish(&self) -> io::Result<Effects> {
        let effects = self.monitor.lock().finish();
        system::restore_terminal();
        effects
    }

    pub fn empty_temporary_folder(&self) -> io::Result<()> {
        let folder = self.temporary_folder();
        match fs::read_dir(&folder).map(|mut entries| entries.next()) {
            Ok(None) => Ok(()),
            _ => files::remove(&folder).and_then(|()| fs::create_dir(&folder)),
        }
    }

    fn temporary_folder(&self) -> PathBuf {
        self.own.join("tmp")
    }

    fn launcher(&self, rights: Rights, watches_looks: bool) -> io::Result<Launcher> {
        if rights == Rights::Unwatched {
            return Launcher::unbound();
        }
        let mut limits = self.access.limits(rights);
        if let Some(limits) = &mut limits {
            limits.writable.push(self.own.clone());
            limits.watches_looks = watches_looks;
        }
        let monitor = Arc::clone(&self.monitor);
        Launcher::new(limits, move |event| monitor.lock().answer(event))
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        _ = self.finish();
        if let Some(Some(link)) = self.short_link.get() {
            _ = fs::remove_file(link);
        }
    }
}

pub fn recover_from_killed_runs(frontend: &Frontend) {
    for folder in TemporaryFolder::abandoned() {
        if let Err(error) = Journal::recover(&folder.path().join(JOURNAL)) {
            frontend.tell(Warning::NotRecovered(error));
        }
    }
}
