//! Temporary folders and files. The crate for them would add five packages to every user's test build.

use super::{journal, system};
use std::{
    env,
    fs::File,
    hash::{BuildHasher, RandomState},
    io,
    path::{Path, PathBuf},
};

/// It is removed when dropped.
pub struct TemporaryFolder(PathBuf);

impl TemporaryFolder {
    pub fn new() -> io::Result<Self> {
        let name = format!("mutest-{:012x}", RandomState::new().hash_one(std::process::id()) >> 16);
        let path = env::temp_dir().canonicalize()?.join(name);
        system::create_private_folder(&path).map(|()| Self(path))
    }

    /// It is canonical.
    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for TemporaryFolder {
    fn drop(&mut self) {
        _ = journal::remove(&self.0);
    }
}

/// A file that has no name, and goes when it is closed.
pub fn temporary_file() -> io::Result<File> {
    let folder = TemporaryFolder::new()?;
    File::create_new(folder.path().join("file"))
}
