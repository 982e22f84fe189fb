//! Temporary folders. The crate for them would add five packages to every user's test build.

use super::{journal, system};
use mutest_core::system::canonical;
use std::{
    env,
    hash::{BuildHasher, RandomState},
    io,
    path::{Path, PathBuf},
};

/// It is removed when dropped.
pub struct TemporaryFolder(PathBuf);

impl TemporaryFolder {
    pub fn new() -> io::Result<Self> {
        let path = canonical(env::temp_dir())?.join(unique_name());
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

pub(super) fn unique_name() -> String {
    format!("mutest-{:012x}", RandomState::new().hash_one(std::process::id()) >> 16)
}
