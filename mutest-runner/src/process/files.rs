//! Copies and removes trees of files, whatever a test has done to them.

use super::system;
use mutest_core::system::{link, unlink};
use std::{
    fs::{self, File, Metadata},
    io,
    path::Path,
};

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
        // Only its owner may set a file's time.
        _ = system::set_modified(to, source.modified()?);
    } else {
        // A socket, pipe or device has no content to save.
        return Ok(());
    }
    copy_attributes(from, to)
}

/// Replaces each file at or below `path` that has other links by its equal in `saved`.
pub(super) fn separate_links(saved: &Path, path: &Path) -> io::Result<()> {
    let found = path.symlink_metadata()?;
    if found.is_dir() {
        for entry in fs::read_dir(saved)? {
            let name = entry?.file_name();
            separate_links(&saved.join(&name), &path.join(name))?;
        }
    } else if found.is_file() && system::has_other_links(&found) {
        remove(path)?;
        copy(saved, path)?;
    }
    Ok(())
}

/// As far as this user may set them.
pub(super) fn copy_attributes(from: &Path, to: &Path) -> io::Result<()> {
    let source = from.symlink_metadata()?;
    system::copy_owner(&source, to);
    #[cfg(target_os = "linux")]
    super::linux::copy_extended_attributes(from, to);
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
