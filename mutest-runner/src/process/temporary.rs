//! Temporary folders. The crate for them would add five packages to every user's test build.

use super::{files, system};
use crate::reading;
use mutest_core::{
    mutant::Digest,
    system::{canonical, link},
};
use std::{
    env,
    fs::{self, File},
    hash::{BuildHasher, RandomState},
    io,
    path::{Path, PathBuf},
};

const PREFIX: &str = "mutest-";
/// A file that is locked for as long as the folder's maker lives.
const LOCK: &str = "in-use.lock";

/// It is removed when dropped.
pub struct TemporaryFolder {
    path: PathBuf,
    _lock: File,
}

impl TemporaryFolder {
    pub fn new() -> io::Result<Self> {
        let path = canonical(env::temp_dir())?.join(unique_name());
        system::create_private_folder(&path)?;
        // The lock gets its name only once it is held, so that no other run takes the folder for abandoned.
        let lock = || {
            let draft = path.join("lock");
            let file = File::create_new(&draft)?;
            file.lock()?;
            fs::rename(draft, path.join(LOCK)).map(|()| file)
        };
        let _lock = lock().inspect_err(|_| _ = files::remove(&path))?;
        Ok(Self { path, _lock })
    }

    /// Takes over the folders of this user's runs that were killed.
    pub fn abandoned() -> impl Iterator<Item = Self> {
        let entries = reading::entries(&env::temp_dir());
        entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX)).filter_map(|entry| {
            let path = entry.path();
            entry.metadata().ok().filter(|found| found.is_dir() && system::is_own(found))?;
            let _lock = File::open(path.join(LOCK)).ok()?;
            _lock.try_lock().ok()?;
            Some(Self { path, _lock })
        })
    }

    /// That of a new folder is canonical.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for TemporaryFolder {
    fn drop(&mut self) {
        _ = files::remove(&self.path);
    }
}

/// A link to the folder, whose path leaves room for that of a socket: those hold only about 100 bytes.
/// It has the same name each time, and is made only if `creates` says so.
pub fn short_link(folder: &Path, creates: bool) -> Option<PathBuf> {
    let digest = Digest::of([folder.as_os_str().as_encoded_bytes()]);
    let path = Path::new("/tmp").join(format!("{PREFIX}{:08x}", digest.bits() as u32));
    if creates && cfg!(unix) {
        _ = link(folder, &path);
    }
    // Any user can foresee the name.
    let is_own = path.symlink_metadata().is_ok_and(|found| system::is_own(&found));
    (is_own && fs::read_link(&path).is_ok_and(|target| target == folder)).then_some(path)
}

pub(super) fn unique_name() -> String {
    format!("{PREFIX}{:012x}", RandomState::new().hash_one(std::process::id()) >> 16)
}
