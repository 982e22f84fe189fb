//! A system that offers no way to confine a process or to watch its writes.

use super::sandbox::Event;
use std::{
    io,
    path::PathBuf,
    process::{Child, Command},
};

pub fn why_unavailable() -> Option<&'static str> {
    Some("only Linux can confine them")
}

pub fn can_watch() -> bool {
    false
}

pub struct Launcher;

impl Launcher {
    pub fn new(_allowed: Option<Vec<PathBuf>>, _permit: impl Fn(Event) -> bool) -> io::Result<Self> {
        Ok(Self)
    }

    pub fn spawn(&self, mut command: Command) -> io::Result<Child> {
        command.spawn()
    }
}

/// Gives a child a process group of its own.
#[cfg(unix)]
pub fn set_apart(child: i32) -> io::Result<()> {
    // SAFETY: the call takes two numbers.
    super::unix::checked(unsafe { libc::setpgid(child, child) }).map(drop)
}
