//! Finds and undoes changes by comparing folders, where the system cannot tell of each write.

use super::{DirtyBuild, Scratch, TemporaryFolder, files};
use std::{
    collections::BTreeMap,
    fs::Permissions,
    io,
    path::{Path, PathBuf},
    time::SystemTime,
};

const COPY: &str = "copy";

type Listing = BTreeMap<PathBuf, (Permissions, Option<(u64, SystemTime)>)>;

pub struct Snapshot {
    folders: Vec<SavedFolder>,
    /// Tests may change the build's output unseen for as long as this lasts.
    dirty_build: Option<DirtyBuild>,
}

struct SavedFolder {
    path: PathBuf,
    saved: TemporaryFolder,
    listing: Listing,
}

impl Snapshot {
    pub fn take(scratch: &Scratch) -> io::Result<Self> {
        let folders = scratch.folders.iter().filter(|folder| folder.is_dir());
        let folders = folders.map(|folder| SavedFolder::take(folder)).collect::<io::Result<_>>()?;
        Ok(Self { folders, dirty_build: scratch.build_output.as_deref().map(DirtyBuild::mark).transpose()? })
    }

    pub fn is_changed(&self) -> bool {
        self.folders.iter().any(SavedFolder::is_changed)
    }

    /// Gives whether anything had changed.
    pub fn restore(&self) -> io::Result<bool> {
        let mut had_changed = false;
        for folder in self.folders.iter().filter(|folder| folder.is_changed()) {
            files::copy(&folder.saved.path().join(COPY), &folder.path)?;
            had_changed = true;
        }
        Ok(had_changed)
    }
}

impl Drop for Snapshot {
    fn drop(&mut self) {
        if self.restore().is_ok() {
            _ = self.dirty_build.take().map(DirtyBuild::clear);
        }
    }
}

impl SavedFolder {
    fn take(path: &Path) -> io::Result<Self> {
        let saved = TemporaryFolder::new()?;
        files::copy(path, &saved.path().join(COPY))?;
        Ok(Self { path: path.into(), saved, listing: listing(path) })
    }

    fn is_changed(&self) -> bool {
        listing(&self.path) != self.listing
    }
}

fn listing(folder: &Path) -> Listing {
    let (mut listing, mut open) = (Listing::new(), vec![folder.to_owned()]);
    while let Some(path) = open.pop() {
        let Ok(found) = path.symlink_metadata() else { continue };
        if found.is_dir() {
            open.extend(path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()));
        }
        let content = found.modified().ok().filter(|_| found.is_file()).map(|time| (found.len(), time));
        listing.insert(path, (found.permissions(), content));
    }
    listing
}
