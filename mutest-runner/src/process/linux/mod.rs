//! Confinement on Linux: Landlock limits writes, and seccomp tells of writes, connections and signals.
//!
//! Both bind a thread and all that it starts. So a thread is bound once and then starts every process,
//! which costs a run nothing and keeps the fast `posix_spawn`.

mod attributes;
mod caller;
mod calls;
mod deadlock;
mod filter;
mod landlock;
mod looks;
mod signals;
mod sockets;
mod watch;

pub use attributes::copy_extended_attributes;
pub use deadlock::Standstill;
pub use filter::set_apart;

use super::{
    Protection,
    access::Limits,
    monitor::{Answer, Event},
    services::AllowedServices,
};
use std::{
    io::{self, PipeWriter},
    os::fd::OwnedFd,
    path::PathBuf,
    process::{Child, Command},
    sync::{
        LazyLock,
        mpsc::{self, Receiver, Sender},
    },
    thread,
};

/// Without the watch, a process gets either every socket or none.
pub const FILTERS_ADDRESSES: bool = false;

/// As a thread that tried each means found.
pub fn protection() -> Protection {
    static FOUND: LazyLock<Protection> = LazyLock::new(|| {
        let attempt = || {
            let files = landlock::restrict(&[]).is_ok();
            let watch = watch::is_possible();
            Protection { files, connections: watch || filter::refuse_unwatched(false).is_ok(), watch }
        };
        thread::spawn(attempt).join().unwrap_or_default()
    });
    *FOUND
}

pub struct Launcher {
    commands: Sender<Command>,
    children: Receiver<io::Result<Child>>,
    /// The watch ends when this closes.
    _watching: PipeWriter,
}

impl Launcher {
    /// Its processes are held to `limits`, and do only what `answer` allows.
    pub fn new(
        limits: Option<Limits>,
        answer: impl Fn(Event) -> Answer + Send + 'static,
    ) -> io::Result<Self> {
        Self::with(protection(), limits, answer)
    }

    /// Its processes are neither limited nor watched.
    pub fn unbound() -> io::Result<Self> {
        Self::with(Protection::default(), None, |_| Answer::Allow)
    }

    fn with(
        mut protection: Protection,
        limits: Option<Limits>,
        answer: impl Fn(Event) -> Answer + Send + 'static,
    ) -> io::Result<Self> {
        let (commands, asked) = mpsc::channel::<Command>();
        let (started, children) = mpsc::channel();
        let (bound, binding) = mpsc::channel();
        let services = limits.as_ref().map(|limits| limits.services);
        let has_services =
            matches!(services, Some(AllowedServices::Only(addresses)) if !addresses.is_empty());
        // The filter that stands in for the watch also refuses to set a file's time, which a build does.
        protection.connections &= !matches!(services, Some(AllowedServices::Any));
        let with_looks = limits.as_ref().is_some_and(|limits| limits.watches_looks);
        let writable = limits.map(|limits| limits.writable);
        thread::Builder::new().spawn(move || {
            _ = bound.send(bind_this_thread(protection, writable.as_deref(), has_services, with_looks));
            for mut command in asked {
                let child = command.spawn();
                // It holds the child's ends of pipes.
                drop(command);
                _ = started.send(child);
            }
        })?;
        let (until, _watching) = io::pipe()?;
        if let Some(listener) = binding.recv().map_err(io::Error::other)?? {
            thread::Builder::new().spawn(move || watch::serve(&listener, &until, with_looks, answer))?;
        }
        Ok(Self { commands, children, _watching })
    }

    pub fn spawn(&self, command: Command) -> io::Result<Child> {
        self.commands.send(command).map_err(io::Error::other)?;
        self.children.recv().map_err(io::Error::other)?
    }
}

/// Gives the descriptor on which held calls wait, if there is a watch. Without `writable`, nothing is limited.
fn bind_this_thread(
    protection: Protection,
    writable: Option<&[PathBuf]>,
    has_services: bool,
    with_looks: bool,
) -> io::Result<Option<OwnedFd>> {
    if let Some(writable) = writable.filter(|_| protection.files) {
        landlock::restrict(writable)?;
    }
    if protection.watch {
        return filter::hold_calls(with_looks).map(Some);
    }
    if writable.is_some() && protection.connections {
        filter::refuse_unwatched(has_services)?;
    }
    Ok(None)
}

/// What lets a thread bind itself without privileges: no program that it starts can gain any.
fn forgo_privileges() -> io::Result<()> {
    // SAFETY: the call takes numbers.
    super::unix::checked(unsafe {
        libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1_usize, 0_usize, 0_usize, 0_usize)
    })
    .map(drop)
}
