//! Starts, confines, limits and ends processes. Every system call for that is here.

mod access;
mod interrupt;
mod journal;
mod keeper;
#[cfg(target_os = "linux")]
mod linux;
mod sandbox;
mod snapshot;
mod temporary;
#[cfg(all(test, target_os = "linux"))]
mod tests;
#[cfg(not(target_os = "linux"))]
mod unconfined;
mod unix;

#[cfg(target_os = "linux")]
use linux as confinement;
#[cfg(not(target_os = "linux"))]
use unconfined as confinement;
use unix as system;

pub use access::{Access, Rights};
pub use interrupt::{
    OUT_OF_TIME, catch_interruptions, forget_interruption, interrupt_at, interruption, stop_if_interrupted,
};
pub use journal::remove;
pub use sandbox::{Sandbox, Terms, Writes};
pub use snapshot::Snapshot;
pub use system::{Channel, become_program, cap_memory, end_group, fork_for_each, link, resident_bytes};
pub use temporary::{TemporaryFolder, temporary_file};

use keeper::Group;
use std::{
    io,
    process::{Child, Command, ExitStatus},
};

/// A process that leads a group of its own. The whole group ends when this is dropped, or when we die.
pub struct Process {
    pub child: Child,
    group: Group,
}

impl Process {
    /// For what runs no mutant. Any other process starts in a [`Sandbox`].
    pub fn start(command: &mut Command) -> io::Result<Self> {
        let child = system::lead_group(command).spawn()?;
        Ok(Self { group: Group::new(child.id()), child })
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
