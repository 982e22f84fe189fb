//! Starts, confines, limits and ends processes. Every system call for that is here.

mod access;
mod advice;
mod build_sandbox;
mod cancellation;
mod channel;
mod claims;
mod dirty_build;
mod disk;
mod effects;
mod ending;
mod files;
mod journal;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
mod memory;
mod monitor;
mod protection;
mod reaper;
mod sandbox;
#[cfg(any(target_os = "macos", all(unix, test)))]
mod sandbox_profile;
mod services;
mod snapshot;
mod temporary;
#[cfg(all(test, target_os = "linux"))]
mod tests;
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
mod unconfined;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(target_os = "linux")]
use linux as confinement;
#[cfg(target_os = "macos")]
use macos as confinement;
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
use unconfined as confinement;
#[cfg(unix)]
use unix as system;
#[cfg(windows)]
use windows as system;

pub use access::{Access, Scratch};
pub use advice::advice;
pub use build_sandbox::BuildSandbox;
pub use cancellation::Cancellation;
pub use channel::Channel;
pub use dirty_build::DirtyBuild;
pub use disk::DiskQuota;
pub use effects::{Effects, Request, Rights, Terms};
pub use ending::describe;
pub use files::remove;
#[cfg(target_os = "linux")]
pub use linux::Standstill;
pub use memory::{cap_memory, give_back_free_memory, is_past_cap, watch_memory};
pub use protection::Protection;
pub use sandbox::{Sandbox, recover_from_killed_runs};
pub use services::{Slot, reset_services, run_script};
pub use snapshot::{Snapshot, is_bulky};
pub use system::{
    allocate, end_group, fork_for_each, most_open_files, open_for_locking, path_of, permissions_from_mode,
    processor_time, set_modified, temporary_file,
};
pub use temporary::{TemporaryFolder, short_link};

use crate::error::{Context, Result};
use reaper::Group;
use std::{
    io,
    process::{Child, Command, ExitStatus},
    time::Duration,
};

/// Only Linux tells what a thread waits for.
#[cfg(not(target_os = "linux"))]
#[derive(PartialEq)]
pub struct Standstill;

#[cfg(not(target_os = "linux"))]
impl Standstill {
    pub fn of(_process: u32) -> Option<Self> {
        None
    }
}

/// A process that leads a group of its own. The whole group ends when this is dropped, or when we die.
pub struct Process {
    pub child: Child,
    group: Group,
    memory_cap: Option<u64>,
}

impl Process {
    /// For what runs no mutant. Any other process starts in a [`Sandbox`].
    pub fn start(command: &mut Command) -> io::Result<Self> {
        reaper::prepare();
        let child = system::lead_group(command).spawn()?;
        Self::new(Group::new(child.id()), child, memory::cap_of(command))
    }

    fn new(group: Group, child: Child, memory_cap: Option<u64>) -> io::Result<Self> {
        let mut process = Self { child, group, memory_cap };
        system::enclose(&process.child, memory_cap).inspect_err(|_| _ = process.child.kill())?;
        Ok(process)
    }

    /// Call it often: it also ends a group that has outgrown a cap that the system does not enforce.
    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        if self.memory_cap.is_some_and(|cap| is_past_cap(self.child.id(), cap)) {
            self.group.end();
        }
        self.child.try_wait()
    }

    pub fn wait(&mut self, cancellation: &Cancellation, mut meanwhile: impl FnMut()) -> Result<()> {
        while self.try_wait().context("wait for the build")?.is_none() {
            cancellation.check()?;
            meanwhile();
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(())
    }

    pub fn stop(&mut self) -> io::Result<ExitStatus> {
        self.group.end();
        self.child.wait()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.stop();
    }
}
