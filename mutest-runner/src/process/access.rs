//! Where a process that runs a mutant may write, and what becomes of its writes.

use super::confinement;
use crate::{
    error::{Context, Error, Result},
    output,
    settings::Settings,
};
use mutest_core::system::canonical;
use parking_lot::Mutex;
use std::{
    collections::HashSet,
    env, fs,
    path::{Path, PathBuf},
    sync::Once,
};

/// Writing to these changes no file.
const DEVICES: [&str; 8] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
    "/dev/tty",
    "/dev/ptmx",
    "/dev/pts",
];
const SYSTEM_TEMPORARY_FOLDERS: [&str; 3] = ["/tmp", "/var/tmp", "/dev/shm"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rights {
    #[default]
    Usual,
    /// Also the system's temporary folders, for a test that writes a fixed path there.
    SystemTemporary,
    /// Only with no mutant on, to learn what a test that cannot pass confined would reach.
    Unlimited,
}

/// What is to become of a write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ruling {
    /// No other run can see it.
    Free,
    /// Its run must be the only one, and it stays.
    Kept,
    /// Its run must be the only one, and it is taken back afterwards.
    Undone,
    Refused,
}

/// Every path here is canonical.
#[derive(Default)]
pub struct Access {
    is_confined: bool,
    workspace: PathBuf,
    /// The innermost zone that holds a path decides.
    zones: Vec<(PathBuf, Ruling)>,
    system_temporary: Vec<PathBuf>,
    /// The entries of the system's temporary folders that tests have written with no mutant on.
    tests_own: Mutex<HashSet<PathBuf>>,
}

impl Access {
    /// `restored` are the folders that each test run may change, and finds as they are now.
    pub fn new(settings: &Settings, restored: &[PathBuf]) -> Result<Self> {
        let workspace = canonical(&settings.workspace).unwrap_or_default();
        let mut zones = Vec::from_iter(existing(restored).map(|folder| (folder, Ruling::Undone)));
        for path in &settings.writable {
            let path = writable(&workspace.join(path))?;
            let ruling = if path.starts_with(&workspace) { Ruling::Undone } else { Ruling::Kept };
            zones.push((path, ruling));
        }
        let temporary = SYSTEM_TEMPORARY_FOLDERS.map(PathBuf::from).into_iter().chain([env::temp_dir()]);
        let system_temporary = existing(temporary).filter(|folder| !workspace.starts_with(folder)).collect();
        Ok(Self {
            is_confined: settings.confine,
            workspace,
            zones,
            system_temporary,
            tests_own: Mutex::default(),
        })
    }

    /// Lets a tool that starts the tests keep its own files in this folder.
    pub fn sparing(mut self, folder: &Path) -> Self {
        self.zones.extend(existing([folder]).map(|folder| (folder, Ruling::Free)));
        self
    }

    /// Why nothing keeps a mutant from writing anywhere, if nothing does.
    pub fn why_unconfined(settings: &Settings) -> Option<&'static str> {
        if settings.confine { confinement::why_unavailable() } else { Some("`confine` is false") }
    }

    /// Says so if nothing does.
    pub fn announce(settings: &Settings) {
        static ONCE: Once = Once::new();
        if let Some(cause) = Self::why_unconfined(settings) {
            ONCE.call_once(|| {
                output::warning(&format!(
                    "mutants run unconfined and can change any file that you can: {cause}"
                ))
            });
        }
    }

    pub fn is_system_temporary(&self, path: &Path) -> bool {
        self.temporary_entry(path).is_some()
    }

    /// What the system is to allow, or `None` for everything.
    pub(super) fn allowed(&self, rights: Rights) -> Option<Vec<PathBuf>> {
        let temporary = self.system_temporary.iter().filter(|_| rights == Rights::SystemTemporary);
        let paths = self.zones.iter().map(|(path, _)| path).chain(temporary).cloned();
        (self.is_confined && rights != Rights::Unlimited)
            .then(|| paths.chain(DEVICES.map(Into::into)).collect())
    }

    /// `is_new` tells whether an entry did not exist when the run began.
    pub(super) fn rule(&self, path: &Path, terms: super::Terms, is_new: impl Fn(&Path) -> bool) -> Ruling {
        let zones = self.zones.iter().filter(|(folder, _)| path.starts_with(folder));
        if let Some((_, ruling)) = zones.max_by_key(|(folder, _)| folder.as_os_str().len()) {
            return *ruling;
        }
        if DEVICES.iter().any(|device| path.starts_with(device)) {
            return Ruling::Free;
        }
        let entry = self.temporary_entry(path);
        if !self.is_confined {
            return if entry.is_some() || path.starts_with(&self.workspace) {
                Ruling::Undone
            } else {
                Ruling::Kept
            };
        }
        match (terms.rights, entry) {
            (Rights::Unlimited, _) => Ruling::Undone,
            // Other programs keep their files there too, so a mutant gets only what its test had.
            (Rights::SystemTemporary, Some(entry)) if !terms.is_mutated => {
                self.tests_own.lock().insert(entry);
                Ruling::Undone
            }
            (Rights::SystemTemporary, Some(entry))
                if is_new(&entry) || self.tests_own.lock().contains(&entry) =>
            {
                Ruling::Undone
            }
            _ => Ruling::Refused,
        }
    }

    fn temporary_entry(&self, path: &Path) -> Option<PathBuf> {
        let is_temporary = |folder: &Path| self.system_temporary.iter().any(|other| other == folder);
        path.ancestors().find(|entry| entry.parent().is_some_and(is_temporary)).map(Into::into)
    }
}

fn existing(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> impl Iterator<Item = PathBuf> {
    paths.into_iter().filter_map(|path| canonical(path).ok())
}

/// The system can allow only what exists, so a missing folder is made.
fn writable(path: &Path) -> Result<PathBuf> {
    if !path.exists() && path.extension().is_some() {
        let path = path.display();
        return Err(Error::Usage(format!(
            "`writable` names {path}, which does not exist; create it, or name its folder"
        )));
    }
    let real = canonical(path).or_else(|_| fs::create_dir_all(path).and_then(|()| canonical(path)));
    real.when_asked_to(format_args!("create the `writable` folder {}", path.display()))
}
