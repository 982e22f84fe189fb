//! Confinement on Linux: Landlock limits writes, and seccomp tells of them.
//!
//! Both bind a thread and all that it starts. So a thread is bound once and then starts every process,
//! which costs a run nothing and keeps the fast `posix_spawn`.

mod calls;
mod landlock;
mod watch;

pub use watch::set_apart;

use super::sandbox::Event;
use once_cell::sync::Lazy;
use std::{
    io::{self, PipeWriter},
    path::PathBuf,
    process::{Child, Command},
    sync::mpsc::{self, Receiver, Sender},
    thread,
};

/// Whether Landlock and the watch work here, as a thread that tried them found.
static SUPPORT: Lazy<(bool, bool)> = Lazy::new(|| {
    let attempt = || (landlock::restrict(&[]).is_ok(), watch::is_possible());
    thread::spawn(attempt).join().unwrap_or_default()
});

pub fn why_unavailable() -> Option<&'static str> {
    (!SUPPORT.0).then_some("this kernel has no Landlock")
}

pub fn can_watch() -> bool {
    SUPPORT.1
}

pub struct Launcher {
    commands: Sender<Command>,
    children: Receiver<io::Result<Child>>,
    /// The watch ends when this closes.
    _watching: PipeWriter,
}

impl Launcher {
    /// Its processes can write only below `allowed`, and only where `permit` agrees.
    pub fn new(
        allowed: Option<Vec<PathBuf>>,
        permit: impl Fn(Event) -> bool + Send + 'static,
    ) -> io::Result<Self> {
        let (commands, asked) = mpsc::channel::<Command>();
        let (started, children) = mpsc::channel();
        let (bound, binding) = mpsc::channel();
        let (allowed, watches) = (allowed.filter(|_| SUPPORT.0), can_watch());
        thread::Builder::new().spawn(move || {
            let restricted = allowed.map(|paths| landlock::restrict(&paths)).transpose();
            _ = bound.send(restricted.and_then(|_| watches.then(watch::install).transpose()));
            for mut command in asked {
                let child = command.spawn();
                // It holds the child's ends of pipes.
                drop(command);
                _ = started.send(child);
            }
        })?;
        let (until, _watching) = io::pipe()?;
        if let Some(listener) = binding.recv().map_err(io::Error::other)?? {
            thread::Builder::new().spawn(move || watch::serve(&listener, &until, permit))?;
        }
        Ok(Self { commands, children, _watching })
    }

    pub fn spawn(&self, command: Command) -> io::Result<Child> {
        self.commands.send(command).map_err(io::Error::other)?;
        self.children.recv().map_err(io::Error::other)?
    }
}

/// What lets a thread bind itself without privileges: no program that it starts can gain any.
fn forgo_privileges() -> io::Result<()> {
    // SAFETY: the call takes numbers.
    super::unix::checked(unsafe {
        libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1_usize, 0_usize, 0_usize, 0_usize)
    })
    .map(drop)
}
