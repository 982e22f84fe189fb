//! Finds and undoes changes by comparing folders, where the system cannot tell of each write.

use super::{DirtyBuild, Scratch, TemporaryFolder, files};
use crate::reading;
use std::{
    collections::{BTreeMap, BTreeSet},
    ffi::OsStr,
    fs::Permissions,
    io,
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::SystemTime,
};

const COPY: &str = "copy";

type Listing = BTreeMap<PathBuf, (Permissions, Option<(u64, SystemTime)>)>;

pub struct Snapshot {
    folders: Vec<SavedFolder>,
    /// A test has changed a bulky folder, so every comparison looks into those.
    is_thorough: AtomicBool,
    /// Tests may change the build's output unseen for as long as this lasts.
    dirty_build: Option<DirtyBuild>,
}

struct SavedFolder {
    path: PathBuf,
    saved: TemporaryFolder,
    whole: Listing,
    without_bulk: Listing,
}

/// Whether it names a folder of many files that only tools write.
pub fn is_bulky(name: &OsStr) -> bool {
    [".git", "node_modules", ".venv", "venv"].iter().any(|bulky| name == *bulky)
}

impl Snapshot {
    pub fn take(scratch: &Scratch) -> io::Result<Self> {
        let folders = scratch.folders.iter().filter(|folder| folder.is_dir());
        Ok(Self {
            folders: folders.map(|folder| SavedFolder::take(folder)).collect::<io::Result<_>>()?,
            is_thorough: false.into(),
            dirty_build: scratch.build_output.as_deref().map(DirtyBuild::mark).transpose()?,
        })
    }

    pub fn is_changed(&self) -> bool {
        self.folders.iter().any(|folder| !folder.changes(self.is_thorough.load(Relaxed)).is_empty())
    }

    /// Gives whether anything had changed.
    pub fn restore(&self) -> io::Result<bool> {
        self.restore_with(self.is_thorough.load(Relaxed))
    }

    /// Gives whether anything had changed that the other comparisons do not see.
    pub fn restore_bulky_folders(&self) -> io::Result<bool> {
        self.restore()?;
        let was_unseen = !self.is_thorough.load(Relaxed) && self.restore_with(true)?;
        self.is_thorough.fetch_or(was_unseen, Relaxed);
        Ok(was_unseen)
    }

    fn restore_with(&self, with_bulk: bool) -> io::Result<bool> {
        let mut had_changed = false;
        for folder in &self.folders {
            for path in folder.changes(with_bulk) {
                folder.restore(&path)?;
                had_changed = true;
            }
        }
        Ok(had_changed)
    }
}

impl Drop for Snapshot {
    fn drop(&mut self) {
        if self.restore_with(true).is_ok() {
            _ = self.dirty_build.take().map(DirtyBuild::clear);
        }
    }
}

impl SavedFolder {
    fn take(path: &Path) -> io::Result<Self> {
        let saved = TemporaryFolder::new()?;
        files::copy(path, &saved.path().join(COPY))?;
        Ok(Self { path: path.into(), saved, whole: listing(path, true), without_bulk: listing(path, false) })
    }

    /// The outermost paths that differ.
    fn changes(&self, with_bulk: bool) -> Vec<PathBuf> {
        let before = if with_bulk { &self.whole } else { &self.without_bulk };
        let now = listing(&self.path, with_bulk);
        if now == *before {
            return Vec::new();
        }
        let differing = before.keys().chain(now.keys()).filter(|&path| before.get(path) != now.get(path));
        let mut paths = Vec::from_iter(BTreeSet::from_iter(differing.cloned()));
        paths.dedup_by(|below, above| below.starts_with(above));
        paths
    }

    fn restore(&self, path: &Path) -> io::Result<()> {
        let mut saved = self.saved.path().join(COPY);
        saved.extend(path.strip_prefix(&self.path).unwrap_or(path));
        if saved.symlink_metadata().is_ok() { files::copy(&saved, path) } else { files::remove(path) }
    }
}

fn listing(folder: &Path, with_bulk: bool) -> Listing {
    let (mut listing, mut open) = (Listing::new(), vec![folder.to_owned()]);
    while let Some(path) = open.pop() {
        let Ok(found) = path.symlink_metadata() else { continue };
        if found.is_dir() && (with_bulk || !path.file_name().is_some_and(is_bulky)) {
            open.extend(reading::entries(&path).map(|entry| entry.path()));
        }
        let content = found.modified().ok().filter(|_| found.is_file()).map(|time| (found.len(), time));
        listing.insert(path, (found.permissions(), content));
    }
    listing
}
