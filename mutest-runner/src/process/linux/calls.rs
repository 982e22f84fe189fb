//! Reads what a held system call is about to do.

use super::{
    caller::Caller,
    signals::{self, Naming},
    sockets::{self, OwnSockets},
};
use crate::{
    process::{
        effects::{CallKind, Change, Write},
        monitor::Event,
    },
    settings::Address,
};
use libc::*;
use std::{
    fs,
    mem::offset_of,
    path::{Path, PathBuf},
};

pub const OPENS_TO_WRITE: i32 = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC;
/// The requests of `ioctl` that `chattr` makes.
pub const SET_FILE_FLAGS: [u32; 2] = [0x4008_6602, 0x401c_5820];
// The same on every architecture, and newer than some versions of the libc crate.
const SYS_FCHMODAT2: c_long = 452;
const SYS_SETXATTRAT: c_long = 463;
const SYS_REMOVEXATTRAT: c_long = 466;
const SYS_FILE_SETATTR: c_long = 469;
/// The kernel sends no more in one call.
const MOST_MESSAGES: u64 = 1024;

/// Which arguments name a file.
#[derive(Clone, Copy)]
pub enum Name {
    Bare(usize),
    /// A folder's descriptor, and after it a path from there.
    At(usize),
    Descriptor(usize),
}

/// What a call does if its path names a symbolic link.
#[derive(Clone, Copy)]
pub enum Link {
    Follow,
    Keep,
    /// The flags in this argument say.
    AsFlagged(usize),
}

#[derive(Clone, Copy)]
pub enum Call {
    /// With the argument that holds its flags.
    Open(Name, usize),
    /// `openat2`, whose flags are in memory.
    OpenHow,
    Overwrite(Name),
    Truncate(Name),
    Create(Name),
    Remove(Name),
    Rename(Name, Name),
    HardLink(Name, Name),
    /// Landlock does not cover these.
    Attributes(Name, Link),
    SetFileFlags,
    Bind,
    Listen,
    Connect,
    SendTo,
    SendMessage,
    SendMessages,
    IoUring,
    SetGroup,
    NewSession,
    /// The calls that signal a thread need two numbers that belong together, so no slip makes them stray.
    Signal(Naming),
}

use {Call::*, Link::*, Name::*};

pub const CALLS: &[(c_long, Call)] = &[
    (SYS_openat, Open(At(0), 2)),
    (SYS_openat2, OpenHow),
    (SYS_truncate, Truncate(Bare(0))),
    (SYS_mkdirat, Create(At(0))),
    (SYS_mknodat, Create(At(0))),
    (SYS_symlinkat, Create(At(1))),
    (SYS_unlinkat, Remove(At(0))),
    (SYS_renameat2, Rename(At(0), At(2))),
    (SYS_linkat, HardLink(At(0), At(2))),
    (SYS_fchmod, Attributes(Descriptor(0), Follow)),
    (SYS_fchown, Attributes(Descriptor(0), Follow)),
    (SYS_fchmodat, Attributes(At(0), Follow)),
    (SYS_FCHMODAT2, Attributes(At(0), AsFlagged(3))),
    (SYS_fchownat, Attributes(At(0), AsFlagged(4))),
    (SYS_utimensat, Attributes(At(0), AsFlagged(3))),
    (SYS_setxattr, Attributes(Bare(0), Follow)),
    (SYS_lsetxattr, Attributes(Bare(0), Keep)),
    (SYS_fsetxattr, Attributes(Descriptor(0), Follow)),
    (SYS_SETXATTRAT, Attributes(At(0), AsFlagged(2))),
    (SYS_removexattr, Attributes(Bare(0), Follow)),
    (SYS_lremovexattr, Attributes(Bare(0), Keep)),
    (SYS_fremovexattr, Attributes(Descriptor(0), Follow)),
    (SYS_REMOVEXATTRAT, Attributes(At(0), AsFlagged(2))),
    (SYS_FILE_SETATTR, Attributes(At(0), AsFlagged(4))),
    (SYS_ioctl, SetFileFlags),
    (SYS_bind, Bind),
    (SYS_listen, Listen),
    (SYS_connect, Connect),
    (SYS_sendto, SendTo),
    (SYS_sendmsg, SendMessage),
    (SYS_sendmmsg, SendMessages),
    (SYS_io_uring_setup, IoUring),
    (SYS_setpgid, SetGroup),
    (SYS_setsid, NewSession),
    (SYS_kill, Signal(Naming::Number)),
    (SYS_rt_sigqueueinfo, Signal(Naming::Number)),
    (SYS_pidfd_send_signal, Signal(Naming::Descriptor)),
    #[cfg(target_arch = "aarch64")]
    (38, Rename(At(0), At(2))),
    #[cfg(target_arch = "x86_64")]
    (SYS_renameat, Rename(At(0), At(2))),
    #[cfg(target_arch = "x86_64")]
    (SYS_open, Open(Bare(0), 1)),
    #[cfg(target_arch = "x86_64")]
    (SYS_creat, Overwrite(Bare(0))),
    #[cfg(target_arch = "x86_64")]
    (SYS_mkdir, Create(Bare(0))),
    #[cfg(target_arch = "x86_64")]
    (SYS_mknod, Create(Bare(0))),
    #[cfg(target_arch = "x86_64")]
    (SYS_symlink, Create(Bare(1))),
    #[cfg(target_arch = "x86_64")]
    (SYS_unlink, Remove(Bare(0))),
    #[cfg(target_arch = "x86_64")]
    (SYS_rmdir, Remove(Bare(0))),
    #[cfg(target_arch = "x86_64")]
    (SYS_rename, Rename(Bare(0), Bare(1))),
    #[cfg(target_arch = "x86_64")]
    (SYS_link, HardLink(Bare(0), Bare(1))),
    #[cfg(target_arch = "x86_64")]
    (SYS_chmod, Attributes(Bare(0), Follow)),
    #[cfg(target_arch = "x86_64")]
    (SYS_chown, Attributes(Bare(0), Follow)),
    #[cfg(target_arch = "x86_64")]
    (SYS_lchown, Attributes(Bare(0), Keep)),
    #[cfg(target_arch = "x86_64")]
    (SYS_utime, Attributes(Bare(0), Follow)),
    #[cfg(target_arch = "x86_64")]
    (SYS_utimes, Attributes(Bare(0), Follow)),
    #[cfg(target_arch = "x86_64")]
    (SYS_futimesat, Attributes(At(0), Follow)),
];

/// A call that is bound to fail has no events: the kernel deals with it.
pub fn events(thread: u32, data: &seccomp_data, sockets: &mut OwnSockets) -> Vec<Event> {
    let Some((_, call)) = CALLS.iter().find(|(number, _)| *number == c_long::from(data.nr)) else {
        return Vec::new();
    };
    let caller = Caller::new(thread, data.args);
    let (events, kind) = match *call {
        IoUring => return vec![Event::IoUring],
        SetGroup | NewSession => return Vec::from_iter(caller.new_group(*call).map(Event::NewGroup)),
        Signal(naming) => return Vec::from_iter(signals::recipient(&caller, naming).map(Event::Signal)),
        Listen => {
            sockets.adopt(&caller);
            return Vec::new();
        }
        Bind => (Vec::from_iter(caller.bind(sockets).map(Event::Write)), CallKind::Write),
        Connect | SendTo | SendMessage | SendMessages => {
            let addresses = caller.destinations(*call).into_iter();
            (addresses.filter_map(|address| sockets.reach(&caller, address)).collect(), CallKind::Connection)
        }
        _ => {
            let is_of_attributes = matches!(call, Attributes(..) | SetFileFlags);
            let kind = if is_of_attributes { CallKind::Attributes } else { CallKind::Write };
            (caller.writes(*call).into_iter().flatten().map(Event::Write).collect(), kind)
        }
    };
    if caller.is_unreadable.get() { vec![Event::Unreadable(kind)] } else { events }
}

impl Caller {
    fn writes(&self, call: Call) -> Option<Vec<Write>> {
        let write = |path, change| Write { path, change };
        let only = match call {
            Open(name, flags) => self.opened(name, self.arguments[flags] as i32)?,
            OpenHow => self.opened(At(0), u64::from_ne_bytes(self.bytes(self.arguments[2])?) as i32)?,
            Overwrite(name) => self.opened(name, O_CREAT | O_TRUNC)?,
            Truncate(name) => self.opened(name, O_WRONLY)?,
            Create(name) => write(self.path(name, false).filter(|path| !exists(path))?, Change::Create),
            Remove(name) => write(
                self.path(name, false).filter(|path| exists(path) && !has_entries(path))?,
                Change::Remove,
            ),
            Rename(from, to) => {
                let (from, to) = (self.path(from, false).filter(|path| exists(path))?, self.path(to, false)?);
                let change = if exists(&to) { Change::Replace } else { Change::Create };
                return Some(vec![write(from, Change::MoveAway), write(to, change)]);
            }
            HardLink(from, to) => {
                // A file that has no name yet is linked by its descriptor.
                let from = self.path(from, false).filter(|path| exists(path));
                let to = write(self.path(to, false).filter(|path| !exists(path))?, Change::Create);
                return Some(from.map(|from| write(from, Change::Update)).into_iter().chain([to]).collect());
            }
            Attributes(name, link) => write(self.with_attributes(name, link)?, Change::Attributes),
            SetFileFlags => write(self.with_attributes(Descriptor(0), Follow)?, Change::Attributes),
            _ => return None,
        };
        Some(vec![only])
    }

    fn opened(&self, name: Name, flags: i32) -> Option<Write> {
        if flags & OPENS_TO_WRITE == 0 {
            return None;
        }
        let path = self.path(name, flags & (O_NOFOLLOW | O_EXCL) == 0)?;
        let change = match path.symlink_metadata() {
            Ok(found) if found.is_dir() || flags & O_EXCL != 0 => return None,
            Ok(_) if flags & O_TRUNC != 0 => Change::Replace,
            Ok(_) => Change::Update,
            Err(_) if flags & O_CREAT != 0 => Change::Create,
            Err(_) => return None,
        };
        Some(Write { path, change })
    }

    fn with_attributes(&self, name: Name, link: Link) -> Option<PathBuf> {
        let follows = match link {
            Follow => true,
            Keep => false,
            AsFlagged(flags) => self.arguments[flags] as i32 & AT_SYMLINK_NOFOLLOW == 0,
        };
        let name = match name {
            At(index) if self.text(self.arguments[index + 1]).is_empty() => Descriptor(index),
            name => name,
        };
        self.path(name, follows).filter(|path| exists(path))
    }

    fn path(&self, name: Name, follows: bool) -> Option<PathBuf> {
        match name {
            Bare(index) => self.resolve(AT_FDCWD, &self.text(self.arguments[index]), follows),
            At(index) => {
                self.resolve(self.arguments[index] as i32, &self.text(self.arguments[index + 1]), follows)
            }
            Descriptor(index) => self.place_of(self.arguments[index] as i32),
        }
    }

    /// Binding a socket to a path makes a file.
    fn bind(&self, sockets: &mut OwnSockets) -> Option<Write> {
        sockets.adopt(self);
        match sockets::read_address(self, self.arguments[1], self.arguments[2] as u32)? {
            Address::Socket(path) if !exists(&path) => {
                sockets.adopt_path(path.clone());
                Some(Write { path, change: Change::Create })
            }
            _ => None,
        }
    }

    fn destinations(&self, call: Call) -> Vec<Address> {
        let at = |index: usize| {
            sockets::read_address(self, self.arguments[index], self.arguments[index + 1] as u32)
        };
        let of_message = |number: u64| {
            let header = self.arguments[1].wrapping_add(number * size_of::<mmsghdr>() as u64);
            let field = |offset: usize| header.wrapping_add(offset as u64);
            let name = u64::from_ne_bytes(self.bytes(field(offset_of!(msghdr, msg_name)))?);
            let length = u32::from_ne_bytes(self.bytes(field(offset_of!(msghdr, msg_namelen)))?);
            sockets::read_address(self, name, length)
        };
        match call {
            Connect => Vec::from_iter(at(1)),
            SendTo => Vec::from_iter(at(4)),
            SendMessage => Vec::from_iter(of_message(0)),
            _ => (0..MOST_MESSAGES.min(self.arguments[2])).filter_map(of_message).collect(),
        }
    }

    fn new_group(&self, call: Call) -> Option<u32> {
        let [named, group] =
            if let SetGroup = call { [0, 1].map(|index| self.arguments[index] as u32) } else { [0; 2] };
        // SAFETY: it takes numbers, and signal 0 only asks whether this thread is its process's first.
        let is_first = unsafe { syscall(SYS_tgkill, self.thread, self.thread, 0) } == 0;
        let caller = if is_first { self.thread } else { self.field("status", "Tgid:")? };
        let leader = if named == 0 { caller } else { named };
        // In a namespace of its own the caller has other numbers, which must not be taken for ours.
        let parent = || Self::new(leader, self.arguments).field("status", "PPid:");
        let is_callers = leader == caller || parent() == Some(caller);
        (is_callers && (group == 0 || group == leader)).then_some(leader)
    }
}

fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn has_entries(path: &Path) -> bool {
    !path.is_symlink() && fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_some())
}
