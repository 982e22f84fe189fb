//! Keeps two runs out of each other's folders.

use super::mirror;
use crate::{
    error::{Context, Result},
    events::{Frontend, Step},
};
use std::{
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

/// Letting go also removes the links around the copies.
pub struct WorkspaceLock {
    copies: Vec<PathBuf>,
    _file: File,
}

impl WorkspaceLock {
    pub fn take(folder: &Path, copies: Vec<PathBuf>, frontend: &Frontend) -> Result<Self> {
        let file = fs::create_dir_all(folder).and_then(|()| File::create(folder.join("lock")));
        let file = file.context(format_args!("lock {}", folder.display()))?;
        wait_for(|| file.try_lock(), folder, frontend)?;
        Ok(Self { copies, _file: file })
    }
}

impl Drop for WorkspaceLock {
    fn drop(&mut self) {
        self.copies.iter().for_each(|into| mirror::remove_links(into));
    }
}

/// It polls, so that the wait can be cancelled.
pub fn wait_for(
    try_lock: impl Fn() -> Result<(), TryLockError>,
    folder: &Path,
    frontend: &Frontend,
) -> Result<()> {
    let mut has_told = false;
    loop {
        match try_lock() {
            Err(TryLockError::WouldBlock) => frontend.cancellation.check()?,
            taken => return taken.context(format_args!("lock {}", folder.display())),
        }
        if !std::mem::replace(&mut has_told, true) {
            frontend.tell(Step::Waiting { folder: folder.into() });
        }
        thread::sleep(Duration::from_millis(50));
    }
}
