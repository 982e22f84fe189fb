//! Saves what a process is about to change, and puts it back. What concerns the user's own files is
//! also logged on disk, so that the next run can put it back after a `kill -9`.

use super::{
    files::{copy, copy_attributes, remove, separate_links},
    system,
};
use crate::reading;
use std::{
    collections::HashMap,
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

const LOG: &str = "log";
/// A run marks its log as alive many times within this.
const TIME_TO_DIE: Duration = Duration::from_secs(1);

pub struct Journal {
    /// Holds the log, and each saved copy under the number of its entry.
    folder: PathBuf,
    entries: Vec<SavedPath>,
    /// The paths that were saved with all that is below them, and whether each existed.
    saved: HashMap<PathBuf, bool>,
    /// What is written in these folders stays.
    kept: Vec<PathBuf>,
    log: Option<File>,
}

/// Whose file a path names.
#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    Mutest,
    User,
}

struct SavedPath {
    number: usize,
    path: PathBuf,
    before: Before,
    owner: Owner,
}

/// Each stands in the log as its letter.
#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
enum Before {
    Absent = b'n',
    Copy = b'c',
    /// Of a folder whose contents are not about to change.
    Attributes = b'a',
}

impl Journal {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, entries: Vec::new(), saved: HashMap::new(), kept: Vec::new(), log: None }
    }

    /// Whether there was nothing at this path when the journal began.
    pub fn is_new(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.saved.get(above) == Some(&false))
            || (!self.saved.contains_key(path) && path.symlink_metadata().is_err())
    }

    /// It holds until the next [`Self::undo`].
    pub fn keep(&mut self, folders: impl IntoIterator<Item = PathBuf>) {
        self.kept.extend(folders);
    }

    pub fn save(&mut self, path: &Path, only_attributes: bool, owner: Owner) -> io::Result<()> {
        let is_kept = self.kept.iter().any(|folder| path.starts_with(folder));
        if is_kept || path.ancestors().any(|above| self.saved.contains_key(above)) {
            return Ok(());
        }
        let before = match path.symlink_metadata() {
            Err(_) => Before::Absent,
            Ok(found) if found.is_dir() && only_attributes => Before::Attributes,
            Ok(found) if found.is_dir() || found.is_file() || found.is_symlink() => Before::Copy,
            // A socket or a pipe has no content, and one that is removed cannot be brought back.
            Ok(_) => return Ok(()),
        };
        let entry = SavedPath { number: self.entries.len(), path: path.into(), before, owner };
        if before != Before::Absent || owner == Owner::User {
            fs::create_dir_all(&self.folder)?;
        }
        let saved = entry.saved_in(&self.folder);
        match before {
            Before::Absent => {}
            Before::Copy => copy(path, &saved)?,
            Before::Attributes => fs::create_dir(&saved).and_then(|()| copy_attributes(path, &saved))?,
        }
        if owner == Owner::User {
            self.write_to_log(&entry)?;
        }
        if before != Before::Attributes {
            self.saved.insert(path.into(), before == Before::Copy);
        }
        self.entries.push(entry);
        // Undoing goes by paths, so after a rename it would not reach the file that other links share.
        if before == Before::Copy {
            separate_links(&saved, path)?;
        }
        Ok(())
    }

    /// The changes to this owner's files will stay. Call it only just before [`Self::undo`].
    pub fn forget(&mut self, owner: Owner) {
        self.entries.retain(|entry| entry.owner != owner);
    }

    pub fn undo(&mut self) -> io::Result<()> {
        let kept = std::mem::take(&mut self.kept);
        if self.entries.is_empty() && self.log.is_none() {
            return Ok(());
        }
        self.saved.clear();
        self.log = None;
        for entry in std::mem::take(&mut self.entries).iter().rev() {
            entry.undo(&self.folder, &kept)?;
        }
        remove(&self.folder)
    }

    /// Lets a later run tell what this one changed from what anyone changed after its death.
    pub fn mark_alive(&self) {
        if let Some(log) = &self.log {
            _ = log.set_modified(SystemTime::now());
        }
    }

    /// Undoes the journal that a killed run left in this folder, but for paths that have changed since.
    pub fn recover(folder: &Path) -> io::Result<()> {
        let Ok(log) = fs::read(folder.join(LOG)) else { return Ok(()) };
        let died = fs::metadata(folder.join(LOG))?.modified()? + TIME_TO_DIE;
        let whole_records = log.split_inclusive(|&byte| byte == 0).filter_map(|it| it.strip_suffix(&[0]));
        let mut entries = Vec::from_iter(whole_records.filter_map(SavedPath::parse));
        // All are looked at first, since undoing one changes the times of the folders above it.
        entries.retain(|entry| !has_changed_since(&entry.path, died));
        entries.iter().rev().try_for_each(|entry| entry.undo(folder, &[]))
    }

    fn write_to_log(&mut self, entry: &SavedPath) -> io::Result<()> {
        let log = match &mut self.log {
            Some(log) => log,
            absent => absent.insert(File::create(self.folder.join(LOG))?),
        };
        let head = format!("{}{} ", char::from(entry.before as u8), entry.number);
        log.write_all(&[head.as_bytes(), entry.path.as_os_str().as_encoded_bytes(), &[0]].concat())
    }
}

impl SavedPath {
    fn parse(record: &[u8]) -> Option<Self> {
        let (letter, rest) = record.split_first()?;
        let before =
            [Before::Absent, Before::Copy, Before::Attributes].into_iter().find(|it| *it as u8 == *letter)?;
        let (number, path) = rest.split_at(rest.iter().position(|&byte| byte == b' ')?);
        let number = str::from_utf8(number).ok()?.parse().ok()?;
        Some(Self { number, path: system::path_of(&path[1..]).into(), before, owner: Owner::User })
    }

    fn saved_in(&self, folder: &Path) -> PathBuf {
        folder.join(self.number.to_string())
    }

    fn undo(&self, folder: &Path, kept: &[PathBuf]) -> io::Result<()> {
        match self.before {
            Before::Absent => remove_all_but(&self.path, kept),
            Before::Copy => copy(&self.saved_in(folder), &self.path),
            Before::Attributes => copy_attributes(&self.saved_in(folder), &self.path),
        }
    }
}

fn remove_all_but(path: &Path, kept: &[PathBuf]) -> io::Result<()> {
    let is_folder = path.symlink_metadata().is_ok_and(|found| found.is_dir());
    if !is_folder || !kept.iter().any(|folder| folder.starts_with(path)) {
        return remove(path);
    }
    if kept.iter().any(|folder| folder == path) {
        return Ok(());
    }
    fs::read_dir(path)?.try_for_each(|entry| remove_all_but(&entry?.path(), kept))
}

fn has_changed_since(path: &Path, time: SystemTime) -> bool {
    let Ok(found) = path.symlink_metadata() else { return false };
    found.modified().is_ok_and(|modified| modified > time)
        || (found.is_dir() && reading::entries(path).any(|entry| has_changed_since(&entry.path(), time)))
}
