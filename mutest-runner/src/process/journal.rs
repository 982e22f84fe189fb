//! Saves what a process is about to change, and puts it back.

use super::system;
use mutest_core::system::{link, unlink};
use std::{
    collections::HashMap,
    fs::{self, File, Metadata},
    io,
    path::{Path, PathBuf},
};

pub struct Journal {
    /// Holds the saved copies.
    folder: PathBuf,
    entries: Vec<(PathBuf, Before)>,
    /// The paths that were saved with all that is below them, and whether each existed.
    saved: HashMap<PathBuf, bool>,
}

enum Before {
    Absent,
    Copy(PathBuf),
    /// Of a folder whose contents are not about to change.
    Permissions(fs::Permissions),
}

impl Journal {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, entries: Vec::new(), saved: HashMap::new() }
    }

    /// Whether there was nothing at this path when the journal began.
    pub fn is_new(&self, path: &Path) -> bool {
        self.saved.get(path).map_or_else(|| path.symlink_metadata().is_err(), |existed| !existed)
    }

    pub fn save(&mut self, path: &Path, only_attributes: bool) -> io::Result<()> {
        if path.ancestors().any(|above| self.saved.contains_key(above)) {
            return Ok(());
        }
        let before = match path.symlink_metadata() {
            Ok(found) if found.is_dir() && only_attributes => Before::Permissions(found.permissions()),
            Ok(_) => {
                let saved = self.folder.join(self.entries.len().to_string());
                fs::create_dir_all(&self.folder)?;
                copy(path, &saved)?;
                Before::Copy(saved)
            }
            Err(_) => Before::Absent,
        };
        if !matches!(before, Before::Permissions(_)) {
            self.saved.insert(path.into(), !matches!(before, Before::Absent));
        }
        self.entries.push((path.into(), before));
        Ok(())
    }

    pub fn undo(&mut self) -> io::Result<()> {
        if self.entries.is_empty() {
            return Ok(());
        }
        self.saved.clear();
        for (path, before) in std::mem::take(&mut self.entries).into_iter().rev() {
            match before {
                Before::Absent => remove(&path)?,
                Before::Copy(saved) => copy(&saved, &path)?,
                Before::Permissions(permissions) => fs::set_permissions(path, permissions)?,
            }
        }
        remove(&self.folder)
    }
}

/// Makes `to` equal to `from`. What is already there is changed in place, as others may hold it open.
pub(super) fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let source = from.symlink_metadata()?;
    let found = to.symlink_metadata().ok();
    let reusable = found.filter(|found| found.file_type() == source.file_type() && !found.is_symlink());
    match &reusable {
        Some(found) => unlock(to, found)?,
        None => remove(to)?,
    }
    if source.is_symlink() {
        return link(&fs::read_link(from)?, to);
    } else if source.is_dir() {
        fs::create_dir_all(to)?;
        for entry in fs::read_dir(to)? {
            let name = entry?.file_name();
            if from.join(&name).symlink_metadata().is_err() {
                remove(&to.join(name))?;
            }
        }
        for entry in fs::read_dir(from)? {
            let name = entry?.file_name();
            copy(&from.join(&name), &to.join(name))?;
        }
    } else if source.is_file() {
        let is_equal =
            |found: &Metadata| found.len() == source.len() && fs::read(to).ok() == fs::read(from).ok();
        if !reusable.as_ref().is_some_and(is_equal) {
            io::copy(&mut File::open(from)?, &mut File::create(to)?)?;
        }
        // Only its owner may set a file's time and permissions.
        _ = system::set_modified(to, source.modified()?);
    } else {
        // A socket, pipe or device has no content to save.
        return Ok(());
    }
    _ = fs::set_permissions(to, source.permissions());
    Ok(())
}

/// Removes whatever is there, even if a test has made it read-only.
pub fn remove(path: &Path) -> io::Result<()> {
    let Ok(found) = path.symlink_metadata() else { return Ok(()) };
    if !found.is_dir() {
        return unlink(path);
    }
    fs::remove_dir_all(path).or_else(|_| {
        unlock(path, &found)?;
        fs::read_dir(path)?.try_for_each(|entry| remove(&entry?.path()))?;
        fs::remove_dir(path)
    })
}

fn unlock(path: &Path, found: &Metadata) -> io::Result<()> {
    let unlocked = system::open_to_owner(found);
    if unlocked == found.permissions() { Ok(()) } else { fs::set_permissions(path, unlocked) }
}
