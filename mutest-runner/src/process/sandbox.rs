//! The place in which one test run after another starts, and which each leaves as it found it.
//!
//! The system enforces where a process may write. Where it also tells of each write beforehand, the
//! sandbox knows which runs write at all, what to put back, and which path a refused one wanted.

use super::{
    Access, Process, Rights, TemporaryFolder,
    access::Ruling,
    confinement::{self, Launcher},
    journal::{self, Journal},
    keeper::{self, Group},
    memory, system,
};
use parking_lot::Mutex;
use std::{
    collections::{HashMap, hash_map::Entry},
    fs, io, mem,
    path::{Path, PathBuf},
    process::Command,
    sync::Arc,
};

const REFUSALS_KEPT: usize = 16;

/// What holds for one run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Terms {
    pub rights: Rights,
    pub is_mutated: bool,
    /// No other run is under way, so this one may change files that runs share.
    pub is_alone: bool,
}

/// What one run did to files outside its own temporary folder.
#[derive(Debug, Default)]
pub struct Writes {
    /// It wrote to files that runs share. Unless it was alone, that was refused and the run is void.
    pub touched_shared: bool,
    pub refused: Vec<PathBuf>,
}

/// What a process is about to do.
#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "no other system tells of these"))]
pub(super) enum Event {
    Write { path: PathBuf, only_attributes: bool },
    NewGroup(u32),
}

pub struct Sandbox {
    launchers: Mutex<HashMap<Rights, Launcher>>,
    state: Arc<Mutex<State>>,
    own: PathBuf,
    _folder: TemporaryFolder,
}

struct State {
    access: Arc<Access>,
    own: PathBuf,
    terms: Terms,
    writes: Writes,
    journal: Journal,
    groups: Vec<Group>,
}

impl Sandbox {
    pub fn new(access: &Arc<Access>) -> io::Result<Self> {
        keeper::prepare();
        let folder = TemporaryFolder::new()?;
        let own = folder.path().join("own");
        fs::create_dir_all(own.join("tmp"))?;
        let state = State {
            access: Arc::clone(access),
            own: own.clone(),
            terms: Terms::default(),
            writes: Writes::default(),
            journal: Journal::new(folder.path().join("saved")),
            groups: Vec::new(),
        };
        Ok(Self { launchers: Mutex::default(), state: Arc::new(Mutex::new(state)), own, _folder: folder })
    }

    /// Whether [`Writes`] are known and undone. If not, a [`super::Snapshot`] must do that.
    pub fn sees_writes() -> bool {
        confinement::can_watch()
    }

    /// For the files that the caller shares with its processes.
    pub fn folder(&self) -> &Path {
        &self.own
    }

    pub fn begin(&self, terms: Terms) {
        self.state.lock().terms = terms;
    }

    /// The process keeps the present rights for life.
    pub fn start(&self, mut command: Command) -> io::Result<Process> {
        let temporary = self.own.join("tmp");
        system::lead_group(&mut command).envs(system::TEMPORARY_VARIABLES.map(|name| (name, &temporary)));
        let (rights, memory_cap) = (self.state.lock().terms.rights, memory::cap_of(&command));
        let child = match self.launchers.lock().entry(rights) {
            Entry::Occupied(launcher) => launcher.get().spawn(command)?,
            Entry::Vacant(place) => place.insert(self.launcher(rights)?).spawn(command)?,
        };
        let known = self.state.lock().groups.extract_if(.., |group| group.is(child.id())).next();
        Process::new(known.unwrap_or_else(|| Group::new(child.id())), child, memory_cap)
    }

    /// Has the run end this group, which one of its processes made unseen.
    pub fn adopt(&self, group: u32) {
        self.state.lock().groups.push(Group::new(group));
    }

    /// Whether the run has tried to write to shared files while others were under way.
    pub fn is_void(&self) -> bool {
        let state = self.state.lock();
        state.writes.touched_shared && !state.terms.is_alone
    }

    /// Ends what the run left running, and takes back what it wrote.
    pub fn finish(&self) -> io::Result<Writes> {
        let mut state = self.state.lock();
        state.groups.clear();
        state.terms.is_alone = false;
        state.journal.undo()?;
        Ok(mem::take(&mut state.writes))
    }

    pub fn empty_temporary_folder(&self) -> io::Result<()> {
        let folder = self.own.join("tmp");
        match fs::read_dir(&folder).map(|mut entries| entries.next()) {
            Ok(None) => Ok(()),
            _ => journal::remove(&folder).and_then(|()| fs::create_dir(&folder)),
        }
    }

    fn launcher(&self, rights: Rights) -> io::Result<Launcher> {
        let mut allowed = self.state.lock().access.allowed(rights);
        allowed.iter_mut().for_each(|paths| paths.push(self.own.clone()));
        let state = Arc::clone(&self.state);
        Launcher::new(allowed, move |event| state.lock().permit(event))
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        _ = self.finish();
    }
}

impl State {
    fn permit(&mut self, event: Event) -> bool {
        let (path, only_attributes) = match event {
            Event::Write { path, only_attributes } => (path, only_attributes),
            Event::NewGroup(id) => {
                if !self.groups.iter().any(|group| group.is(id)) {
                    self.groups.push(Group::new(id));
                }
                return true;
            }
        };
        if path.starts_with(&self.own) {
            return true;
        }
        let is_permitted = match self.access.rule(&path, self.terms, |entry| self.journal.is_new(entry)) {
            Ruling::Free => true,
            Ruling::Refused => false,
            ruling => {
                self.writes.touched_shared = true;
                if !self.terms.is_alone {
                    return false;
                }
                // What cannot be saved cannot be put back.
                ruling == Ruling::Kept || self.journal.save(&path, only_attributes).is_ok()
            }
        };
        let refused = &mut self.writes.refused;
        if !is_permitted && refused.len() < REFUSALS_KEPT && !refused.contains(&path) {
            refused.push(path);
        }
        is_permitted
    }
}
