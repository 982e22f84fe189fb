//! Workspaces may share a target directory. The report in its usual place is then that of the last
//! to run, and each other's is set aside.

use super::Workspace;
use mutest_core::{mutant::Digest, paths::relative};
use std::{
    fs, io,
    path::{Path, PathBuf},
};

/// Holds the way from the target directory to the workspace that ran last.
const OWNER: &str = "last-workspace";
const REPORT: &str = "report.json";

impl Workspace {
    /// Where reports go unless a setting says otherwise.
    pub fn default_out(&self) -> PathBuf {
        self.target_directory.join("mutest")
    }

    /// The last report that the command wrote there for this workspace.
    pub fn own_report(&self) -> Option<PathBuf> {
        let usual = self.other_owner().is_none().then(|| self.default_out().join(REPORT));
        usual.into_iter().chain([self.set_aside_for(&self.as_owner())]).find(|path| path.exists())
    }

    /// Whether a harness of this workspace, by default, writes to a folder of that name.
    pub fn owns_harness_report(&self, report: &Path) -> bool {
        let folder = report.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        self.members.iter().any(|member| folder.starts_with(&format!("{}-", member.name)))
    }

    /// Call it under the lock.
    pub(super) fn take_over_reports(&self) -> io::Result<()> {
        let usual = self.default_out().join(REPORT);
        if let Some(other) = self.other_owner().filter(|_| usual.exists()) {
            fs::rename(usual, self.set_aside_for(&other))?;
        }
        fs::write(self.build_directory().join(OWNER), self.as_owner())
    }

    /// A relative path, so that a workspace which moves with its target directory stays the owner.
    fn as_owner(&self) -> String {
        relative(&self.root, &mutest_core::paths::normalize(&self.target_directory))
    }

    fn other_owner(&self) -> Option<String> {
        fs::read_to_string(self.build_directory().join(OWNER)).ok().filter(|owner| *owner != self.as_owner())
    }

    fn set_aside_for(&self, owner: &str) -> PathBuf {
        self.build_directory().join(format!("report-{}.json", Digest::of([owner])))
    }
}
