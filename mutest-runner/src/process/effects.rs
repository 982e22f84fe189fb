//! What a test run may do outside its own processes, and what it did.

use super::services::Slot;
use crate::settings::Address;
use std::{
    fmt,
    path::{Path, PathBuf},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rights {
    #[default]
    Usual,
    /// Also new entries in the system's temporary folders, for a test that writes a fixed path there.
    SystemTemporary,
    /// Only with no mutant on, to learn what a test does where nothing is refused.
    Unlimited,
    /// Not even watched, since a watched process can gain no privileges. A mutant gets it only with `confine = false`.
    Unwatched,
}

/// What holds for one run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Terms {
    pub rights: Rights,
    pub is_mutated: bool,
    /// No other run is under way, so this one may change files that runs share.
    pub is_alone: bool,
    /// The copy of the allowed services that this run has to itself.
    pub slot: Option<Slot>,
    /// Its temporary folder is named by a link, to leave room for the path of a socket.
    pub has_short_temporary: bool,
}

/// What one run did outside its own temporary folder, as far as the system tells.
#[derive(Debug, Default)]
pub struct Effects {
    /// It wrote to files that runs share, or met another test's listener. Unless it was alone, the run is void.
    pub touched_shared: bool,
    /// It connected to an allowed service. Unless it had a slot, the run is void.
    pub used_service: bool,
    /// It made changes to real files that were not taken back.
    pub changed_real_files: bool,
    /// It had cargo build something in our folders.
    pub ran_cargo: bool,
    /// What it was refused. With unlimited rights, what it would have been refused.
    pub refused: Vec<Request>,
    /// Addresses of this machine at which nothing was seen to listen. A firewall may still forward them.
    pub unanswered: Vec<Address>,
    /// The most disk space that its files were seen to take.
    pub peak_bytes: u64,
}

impl Effects {
    pub fn is_void(&self, terms: Terms) -> bool {
        (self.touched_shared && !terms.is_alone) || (self.used_service && terms.slot.is_none())
    }

    /// Whether a later run may find what this one left.
    pub fn reach_outside(&self) -> bool {
        self.used_service || self.changed_real_files
    }
}

/// Something that a process asks for, and that confinement may refuse.
#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    Write(Write),
    Connection(Address),
    /// To a process that the test has not started.
    Signal(Recipient),
    /// The watch cannot read the process, so it knows only the kind of call.
    Unreadable(CallKind),
    /// Its operations pass no watch.
    IoUring,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Recipient {
    Everyone,
    /// This group of processes, or one of them.
    Group(u32),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Write {
    /// It is canonical but for its last part.
    pub path: PathBuf,
    pub change: Change,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Create,
    /// All of the old content goes.
    Replace,
    Remove,
    /// The old content may stay, as with an append or a hard link.
    Update,
    /// The path is the source of a rename.
    MoveAway,
    /// Permissions, owner, times or extended attributes.
    Attributes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallKind {
    Write,
    Attributes,
    Connection,
}

impl Change {
    /// Whether nothing that was at the path before is of use afterwards.
    pub fn discards_content(self) -> bool {
        matches!(self, Self::Create | Self::Replace | Self::Remove)
    }
}

impl Request {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Write(write) => Some(&write.path),
            _ => None,
        }
    }
}

/// Goes on from "it was refused".
impl fmt::Display for Request {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Write(write) => write!(formatter, "a write to {}", write.path.display()),
            Self::Connection(address) => write!(formatter, "a connection to {address}"),
            Self::Signal(Recipient::Everyone) => write!(formatter, "a signal to every process"),
            Self::Signal(Recipient::Group(_)) => {
                write!(formatter, "a signal to a process that it had not started")
            }
            Self::Unreadable(kind) => {
                let call = match kind {
                    CallKind::Write => "a write",
                    CallKind::Attributes => "a change to a file's attributes",
                    CallKind::Connection => "a connection",
                };
                write!(formatter, "{call}, as its process is not dumpable and cannot be watched")
            }
            Self::IoUring => write!(formatter, "io_uring, which cannot be watched"),
        }
    }
}
