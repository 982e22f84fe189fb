//! How much of a disk a test's files take, and how much is left.

use super::system;
use crate::reading;
use std::{io, path::Path};

/// What a mutant may write, beyond a multiple of what its test writes.
const SPARE_BYTES: u64 = 32 << 20;
const FACTOR: u64 = 10;
/// An entry takes a block and an inode, however small it is.
const LEAST_BYTES_OF_ENTRY: u64 = 4096;

/// The bytes that one test run may hold on disk: in all, and in any one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DiskQuota(u64);

impl DiskQuota {
    pub const UNLIMITED: Self = Self(u64::MAX);
    /// For a run of which nothing is known, or that compiles.
    pub const LARGE: Self = Self(16 << 30);

    /// For a test that was seen to hold so many bytes with no mutant on.
    pub fn for_mutant(peak_bytes: u64) -> Self {
        // Rounded, so that most tests have the same.
        Self(SPARE_BYTES + (peak_bytes >> 20).saturating_mul(FACTOR << 20))
    }

    /// A test that passes within this has room to spare under a mutant.
    pub fn for_control(self) -> Self {
        Self(self.0 / 4)
    }

    /// The next to try, for a test whose files could not be seen.
    pub fn larger(self) -> Option<Self> {
        (self.0 < Self::LARGE.0).then(|| Self(self.0 * 8))
    }

    pub fn bytes(self) -> u64 {
        self.0
    }
}

impl Default for DiskQuota {
    fn default() -> Self {
        Self::for_mutant(0)
    }
}

pub(super) fn bytes_of_entry(path: &Path) -> u64 {
    path.symlink_metadata().map_or(0, |found| found.len().max(LEAST_BYTES_OF_ENTRY))
}

pub(super) fn bytes_below(folder: &Path) -> u64 {
    let mut bytes = 0;
    let mut folders = vec![folder.to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in reading::entries(&folder) {
            bytes += bytes_of_entry(&entry.path());
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push(entry.path());
            }
        }
    }
    bytes
}

/// Fails if the disk that holds this folder has less room.
pub(super) fn require_room(folder: &Path, bytes: u64) -> io::Result<()> {
    match system::available_bytes(folder) {
        Some(available) if available < bytes => {
            let message =
                format!("the disk that holds {} is full: {} KiB are left", folder.display(), available >> 10);
            Err(io::Error::new(io::ErrorKind::StorageFull, message))
        }
        _ => Ok(()),
    }
}
