//! Where a process that runs a mutant may write and connect, and what becomes of its writes.

use super::{
    Protection,
    claims::Claims,
    effects::{Change, Rights, Terms, Write},
    services::AllowedServices,
};
use crate::{
    error::{Context, Error, Result},
    settings::Settings,
};
use mutest_core::{paths::normalize, system::canonical};
use parking_lot::Mutex;
use std::{
    collections::HashSet,
    env, fs,
    path::{Path, PathBuf},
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

/// The folders that are mutest's own, and that each test run may change.
#[derive(Clone, Debug, Default)]
pub struct Scratch {
    /// Each run finds them as the build left them.
    pub folders: Vec<PathBuf>,
    /// Cargo's output. It is too large to compare, so only a watch can put it back.
    pub build_output: Option<PathBuf>,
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
    /// Only unlimited rights allow it.
    OutOfBounds,
}

#[derive(Clone, Copy, PartialEq)]
enum Zone {
    Scratch,
    /// A tool that starts the tests keeps its own files here.
    Spared,
    /// The user's own files, which the `writable` setting names.
    Writable,
}

/// What the system is to enforce for a process.
#[cfg_attr(windows, expect(dead_code, reason = "Windows enforces nothing"))]
pub(super) struct Limits<'a> {
    pub writable: Vec<PathBuf>,
    pub services: &'a AllowedServices,
    /// The watch is to tell of each look at a file too.
    #[cfg_attr(target_os = "macos", allow(dead_code, reason = "only Linux has a watch"))]
    pub watches_looks: bool,
}

/// Every path here is canonical.
#[derive(Default)]
pub struct Access {
    pub(super) is_confined: bool,
    pub(super) services: AllowedServices,
    pub(super) scratch: Scratch,
    pub(super) claims: Claims,
    /// Its tests are not the user's own even with no mutant on.
    pub is_earlier_revision: bool,
    workspace: PathBuf,
    /// The innermost zone that holds a path decides.
    zones: Vec<(PathBuf, Zone)>,
    system_temporary: Vec<PathBuf>,
    /// Entries of the system's temporary folders that a test replaced or removed with no mutant on.
    /// That shows them to be the tests' own, and no other program's.
    claimed: Mutex<HashSet<PathBuf>>,
}

impl Access {
    pub fn new(settings: &Settings, scratch: &Scratch) -> Result<Self> {
        let workspace = canonical(&settings.workspace).unwrap_or_default();
        let scratch = Scratch {
            folders: existing(&scratch.folders).collect(),
            build_output: existing(&scratch.build_output).next(),
        };
        let mut zones = Vec::new();
        for folder in scratch.folders.iter().chain(&scratch.build_output) {
            zones.push((folder.clone(), Zone::Scratch));
        }
        for path in &settings.writable {
            zones.push((writable(&workspace.join(path))?, Zone::Writable));
        }
        let temporary = SYSTEM_TEMPORARY_FOLDERS.map(PathBuf::from).into_iter().chain([env::temp_dir()]);
        let system_temporary = existing(temporary).filter(|folder| !workspace.starts_with(folder)).collect();
        Ok(Self {
            is_confined: settings.confine,
            services: AllowedServices::resolve(settings)?,
            scratch,
            claims: Claims::default(),
            is_earlier_revision: false,
            workspace,
            zones,
            system_temporary,
            claimed: Mutex::default(),
        })
    }

    /// Lets a tool that starts the tests keep its own files in this folder.
    pub fn sparing(mut self, folder: &Path) -> Self {
        self.zones.extend(existing([folder]).map(|folder| (folder, Zone::Spared)));
        self
    }

    /// Whether a run that is not alone may add files to the scratch folders, where no other looks.
    pub fn lets_runs_add_files(&self) -> bool {
        self.claims.is_open()
    }

    /// It has no effect where looks cannot be watched. No run may be under way.
    pub fn let_runs_add_files(&self, is_wanted: bool) {
        self.claims.set_open(is_wanted && self.is_confined && Protection::of_system().watch);
    }

    pub fn is_system_temporary(&self, path: &Path) -> bool {
        self.system_temporary.iter().any(|folder| path.starts_with(folder) && path != folder)
    }

    pub(super) fn is_scratch(&self, path: &Path) -> bool {
        self.zone(path) == Some(Zone::Scratch)
    }

    /// `None` if the process is not confined.
    pub(super) fn limits(&self, rights: Rights) -> Option<Limits<'_>> {
        if !self.is_confined || rights >= Rights::Unlimited {
            return None;
        }
        let mut writable = Vec::from(DEVICES.map(PathBuf::from));
        let has_watch = Protection::of_system().watch;
        for (path, zone) in &self.zones {
            // Making or removing the path itself takes rights to its folder. The watch guards the rest of that.
            let is_widened = has_watch && *zone == Zone::Writable;
            let folder = path.ancestors().skip(1).find(|folder| is_widened && folder.exists());
            writable.push(folder.unwrap_or(path).into());
        }
        // Only the watch can tell other programs' files there from new ones.
        if has_watch && rights == Rights::SystemTemporary {
            writable.extend_from_slice(&self.system_temporary);
        }
        Some(Limits { writable, services: &self.services, watches_looks: false })
    }

    /// Whether the kernel refuses all that [`Self::rule`] does, so that a write which cannot be read is safe.
    pub(super) fn is_enforced_by_kernel(&self, rights: Rights) -> bool {
        let is_widened = self.zones.iter().any(|(_, zone)| *zone == Zone::Writable);
        Protection::of_system().files && rights == Rights::Usual && !is_widened
    }

    /// `is_new` tells that nothing was at the path when the run began.
    pub(super) fn rule(&self, write: &Write, terms: Terms, is_new: bool) -> Ruling {
        let path = &write.path;
        // With no mutant on it is the user's own test, and what it writes to real files is theirs.
        let is_users_own = !terms.is_mutated && !self.is_earlier_revision;
        let in_real_files = if is_users_own { Ruling::Kept } else { Ruling::Undone };
        match self.zone(path) {
            Some(Zone::Scratch) => return Ruling::Undone,
            Some(Zone::Spared) => return Ruling::Free,
            Some(Zone::Writable) if path.starts_with(&self.workspace) => return in_real_files,
            Some(Zone::Writable) => return Ruling::Kept,
            None => {}
        }
        if DEVICES.iter().any(|device| path.starts_with(device)) {
            return Ruling::Free;
        }
        if self.is_system_temporary(path) && (terms.rights != Rights::Usual || !self.is_confined) {
            let mut claimed = self.claimed.lock();
            if !terms.is_mutated && !is_new && matches!(write.change, Change::Replace | Change::Remove) {
                claimed.insert(path.clone());
            }
            if claimed.contains(path) {
                return in_real_files;
            }
            if is_new {
                return Ruling::Undone;
            }
        }
        if self.is_confined {
            Ruling::OutOfBounds
        } else if path.starts_with(&self.workspace) {
            in_real_files
        } else {
            Ruling::Kept
        }
    }

    fn zone(&self, path: &Path) -> Option<Zone> {
        let zones = self.zones.iter().filter(|(folder, _)| path.starts_with(folder));
        zones.max_by_key(|(folder, _)| folder.as_os_str().len()).map(|(_, zone)| *zone)
    }
}

fn existing(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> impl Iterator<Item = PathBuf> {
    paths.into_iter().filter_map(|path| canonical(path).ok())
}

/// With the watch, a test may create the path itself. The kernel alone can allow only what exists.
fn writable(path: &Path) -> Result<PathBuf> {
    if let Ok(real) = canonical(path) {
        return Ok(real);
    }
    if Protection::of_system().watch {
        let below_real_folder = |folder| Some(canonical(folder).ok()?.join(path.strip_prefix(folder).ok()?));
        return Ok(normalize(&path.ancestors().find_map(below_real_folder).unwrap_or_else(|| path.into())));
    }
    if path.extension().is_some() {
        let path = path.display();
        return Err(Error::Usage(format!(
            "`writable` names {path}, which does not exist; create it, or name its folder"
        )));
    }
    let real = fs::create_dir_all(path).and_then(|()| canonical(path));
    real.input_context(format_args!("create the `writable` folder {}", path.display()))
}
