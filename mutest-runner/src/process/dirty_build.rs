//! Marks cargo's output while a test has changed it. Cargo would not notice, so after a `kill -9`
//! the next run must discard it.

use super::files::remove;
use crate::events::{Frontend, Note};
use std::{
    fs, io,
    path::{Path, PathBuf},
};

/// The mark stays on disk unless it is cleared.
pub struct DirtyBuild(PathBuf);

impl DirtyBuild {
    pub fn mark(build_output: &Path) -> io::Result<Self> {
        let mark = mark_of(build_output);
        fs::write(&mark, "").map(|()| Self(mark))
    }

    /// Call it once the changes are taken back.
    pub fn clear(self) -> io::Result<()> {
        remove(&self.0)
    }

    pub fn is_marked(build_output: &Path) -> bool {
        mark_of(build_output).exists()
    }

    pub fn discard_if_marked(build_output: &Path, frontend: &Frontend) -> io::Result<()> {
        if Self::is_marked(build_output) {
            frontend.tell(Note::DiscardedBuild);
            remove(build_output)?;
            remove(&mark_of(build_output))?;
        }
        Ok(())
    }
}

/// Beside the folder, where no test can remove it.
fn mark_of(build_output: &Path) -> PathBuf {
    build_output.with_extension("dirty")
}
