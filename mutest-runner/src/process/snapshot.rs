//! Finds and undoes changes by comparing folders, where the system cannot tell of each write.

use super::{TemporaryFolder, journal};
use std::{
    collections::BTreeMap,
    fs::Permissions,
    io,
    path::{Path, PathBuf},
    time::SystemTime,
};

type Listing = BTreeMap<PathBuf, (Permissions, Option<(u64, SystemTime)>)>;

pub struct Snapshot {
    folders: Vec<(PathBuf, TemporaryFolder, Listing)>,
}

impl Snapshot {
    pub fn take(folders: &[PathBuf]) -> io::Result<Self> {
        let save = |folder: &PathBuf| {
            let saved = TemporaryFolder::new()?;
            journal::copy(folder, saved.path())?;
            Ok((folder.clone(), saved, listing(folder)))
        };
        // Cargo's own output is too large to compare after each run.
        let is_worth_it = |folder: &&PathBuf| folder.is_dir() && !folder.join(".rustc_info.json").exists();
        Ok(Self { folders: folders.iter().filter(is_worth_it).map(save).collect::<io::Result<_>>()? })
    }

    pub fn is_changed(&self) -> bool {
        self.folders.iter().any(|(folder, _, before)| listing(folder) != *before)
    }

    /// Gives whether anything had changed.
    pub fn restore(&self) -> io::Result<bool> {
        let mut changed = self.folders.iter().filter(|(folder, _, before)| listing(folder) != *before);
        changed.try_fold(false, |_, (folder, saved, _)| journal::copy(saved.path(), folder).map(|()| true))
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
