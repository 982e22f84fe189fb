//! Reads what a held system call is about to do.

use crate::process::sandbox::Event;
use libc::*;
use std::{
    ffi::OsStr,
    fs,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

pub const OPENS_TO_WRITE: i32 = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC;
/// The same on every architecture, and newer than some versions of the libc crate.
const SYS_FCHMODAT2: c_long = 452;
const LINKS_FOLLOWED: usize = 40;

/// Which arguments name a file.
#[derive(Clone, Copy)]
pub enum Name {
    Bare(usize),
    /// A folder's descriptor, and after it a path from there.
    At(usize),
    Descriptor(usize),
}

#[derive(Clone, Copy)]
pub enum Call {
    /// With the argument that holds its flags.
    Open(Name, usize),
    /// `openat2`, whose flags are in memory.
    OpenHow,
    Overwrite(Name),
    Create(Name),
    Remove(Name),
    /// A rename or a hard link.
    Move(Name, Name),
    /// With the argument whose flags may say not to follow a link. Landlock does not cover these.
    Attributes(Name, Option<usize>),
    Bind,
    SetGroup,
    NewSession,
}

use {Call::*, Name::*};

pub const CALLS: &[(c_long, Call)] = &[
    (SYS_openat, Open(At(0), 2)),
    (SYS_openat2, OpenHow),
    (SYS_truncate, Overwrite(Bare(0))),
    (SYS_mkdirat, Create(At(0))),
    (SYS_mknodat, Create(At(0))),
    (SYS_symlinkat, Create(At(1))),
    (SYS_unlinkat, Remove(At(0))),
    (SYS_renameat2, Move(At(0), At(2))),
    (SYS_linkat, Move(At(0), At(2))),
    (SYS_fchmod, Attributes(Descriptor(0), None)),
    (SYS_fchown, Attributes(Descriptor(0), None)),
    (SYS_fchmodat, Attributes(At(0), None)),
    (SYS_FCHMODAT2, Attributes(At(0), Some(3))),
    (SYS_fchownat, Attributes(At(0), Some(4))),
    (SYS_utimensat, Attributes(At(0), Some(3))),
    (SYS_bind, Bind),
    (SYS_setpgid, SetGroup),
    (SYS_setsid, NewSession),
    #[cfg(target_arch = "aarch64")]
    (38, Move(At(0), At(2))),
    #[cfg(target_arch = "x86_64")]
    (SYS_renameat, Move(At(0), At(2))),
    #[cfg(target_arch = "x86_64")]
    (SYS_open, Open(Bare(0), 1)),
    #[cfg(target_arch = "x86_64")]
    (SYS_creat, Overwrite(Bare(0))),
    #[cfg(target_arch = "x86_64")]
    (SYS_mkdir, Create(Bare(0))),
    #[cfg(target_arch = "x86_64")]
    (SYS_symlink, Create(Bare(1))),
    #[cfg(target_arch = "x86_64")]
    (SYS_unlink, Remove(Bare(0))),
    #[cfg(target_arch = "x86_64")]
    (SYS_rmdir, Remove(Bare(0))),
    #[cfg(target_arch = "x86_64")]
    (SYS_rename, Move(Bare(0), Bare(1))),
    #[cfg(target_arch = "x86_64")]
    (SYS_link, Move(Bare(0), Bare(1))),
    #[cfg(target_arch = "x86_64")]
    (SYS_chmod, Attributes(Bare(0), None)),
    #[cfg(target_arch = "x86_64")]
    (SYS_chown, Attributes(Bare(0), None)),
];

/// A call that is bound to fail, or that cannot be read, has no events: the kernel deals with it.
pub fn events(thread: u32, data: &seccomp_data) -> Vec<Event> {
    let call = CALLS.iter().find(|(number, _)| *number == c_long::from(data.nr));
    call.and_then(|(_, call)| Caller { thread, arguments: data.args }.events(*call)).unwrap_or_default()
}

pub fn can_read_memory() -> bool {
    let byte = 1_u8;
    Caller { thread: std::process::id(), arguments: [0; 6] }.memory(&raw const byte as u64, 1) == [byte]
}

struct Caller {
    thread: u32,
    arguments: [u64; 6],
}

impl Caller {
    fn events(&self, call: Call) -> Option<Vec<Event>> {
        let exists = |path: &PathBuf| path.symlink_metadata().is_ok();
        let paths = match call {
            Open(name, flags) => vec![self.opened(name, self.arguments[flags] as i32)?],
            OpenHow => {
                let flags = u64::from_ne_bytes(self.memory(self.arguments[2], 8).try_into().ok()?);
                vec![self.opened(At(0), flags as i32)?]
            }
            Overwrite(name) => vec![self.opened(name, O_CREAT)?],
            Create(name) => vec![self.path(name, false).filter(|path| !exists(path))?],
            Remove(name) => vec![self.path(name, false).filter(|path| exists(path) && !has_entries(path))?],
            Move(from, to) => {
                self.path(from, false).filter(exists).into_iter().chain(self.path(to, false)).collect()
            }
            Attributes(name, flags) => {
                let follows =
                    flags.is_none_or(|flags| self.arguments[flags] as i32 & AT_SYMLINK_NOFOLLOW == 0);
                let of_descriptor = || match name {
                    At(index) if self.text(self.arguments[index + 1]).is_empty() => {
                        self.path(Descriptor(index), false)
                    }
                    _ => None,
                };
                vec![self.path(name, follows).or_else(of_descriptor).filter(exists)?]
            }
            Bind => vec![self.socket().filter(|path| !exists(path))?],
            SetGroup | NewSession => return Some(vec![Event::NewGroup(self.new_group(call)?)]),
        };
        let only_attributes = matches!(call, Attributes(..));
        Some(paths.into_iter().map(|path| Event::Write { path, only_attributes }).collect())
    }

    fn opened(&self, name: Name, flags: i32) -> Option<PathBuf> {
        let path =
            self.path(name, flags & (O_NOFOLLOW | O_EXCL) == 0).filter(|_| flags & OPENS_TO_WRITE != 0)?;
        match path.symlink_metadata() {
            Ok(found) => (!found.is_dir() && flags & O_EXCL == 0).then_some(path),
            Err(_) => (flags & O_CREAT != 0).then_some(path),
        }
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

    fn socket(&self) -> Option<PathBuf> {
        let address =
            self.memory(self.arguments[1], size_of::<sockaddr_un>().min(self.arguments[2] as usize));
        let path = address.strip_prefix(&(AF_UNIX as sa_family_t).to_ne_bytes())?;
        self.resolve(AT_FDCWD, path.split(|&byte| byte == 0).next()?, false)
    }

    fn resolve(&self, folder: i32, path: &[u8], follows: bool) -> Option<PathBuf> {
        let path = Path::new(OsStr::from_bytes(path));
        // These would lead to our own descriptors, not to the caller's.
        let is_personal =
            ["/proc", "/dev/fd", "/dev/stdout", "/dev/stderr"].iter().any(|it| path.starts_with(it));
        if is_personal || path.as_os_str().is_empty() {
            return None;
        }
        let mut path = if path.is_absolute() { path.to_owned() } else { self.place_of(folder)?.join(path) };
        for _ in 0..LINKS_FOLLOWED {
            let Some(name) = path.file_name() else { return path.canonicalize().ok() };
            let parent = path.parent()?.canonicalize().ok()?;
            let real = parent.join(name);
            match fs::read_link(&real) {
                Ok(target) if follows => path = parent.join(target),
                _ => return Some(real),
            }
        }
        None
    }

    fn place_of(&self, descriptor: i32) -> Option<PathBuf> {
        let link = if descriptor == AT_FDCWD { "cwd".into() } else { format!("fd/{descriptor}") };
        fs::read_link(format!("/proc/{}/{link}", self.thread)).ok().filter(|path| path.is_absolute())
    }

    fn new_group(&self, call: Call) -> Option<u32> {
        let [named, group] =
            if let SetGroup = call { [0, 1].map(|index| self.arguments[index] as u32) } else { [0; 2] };
        // SAFETY: it takes numbers, and signal 0 only asks whether this thread is its process's first.
        let is_first = unsafe { syscall(SYS_tgkill, self.thread, self.thread, 0) } == 0;
        let caller = if is_first { self.thread } else { status(self.thread, "Tgid:")? };
        let leader = if named == 0 { caller } else { named };
        // In a namespace of its own the caller has other numbers, which must not be taken for ours.
        let is_callers = leader == caller || status(leader, "PPid:") == Some(caller);
        (is_callers && (group == 0 || group == leader)).then_some(leader)
    }

    fn text(&self, address: u64) -> Vec<u8> {
        let mut bytes = self.memory(address, PATH_MAX as usize);
        bytes.truncate(bytes.iter().position(|&byte| byte == 0).unwrap_or(0));
        bytes
    }

    /// As many of the bytes as are mapped.
    fn memory(&self, address: u64, length: usize) -> Vec<u8> {
        const SMALLEST_PAGE: usize = 4096;
        let mut bytes = vec![0_u8; length];
        let first = length.min(SMALLEST_PAGE - address as usize % SMALLEST_PAGE);
        let part = |start: usize, iov_len| iovec { iov_base: start as *mut c_void, iov_len };
        let theirs =
            [part(address as usize, first), part((address as usize).wrapping_add(first), length - first)];
        let ours = iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: length };
        // SAFETY: `ours` is a live buffer of that length, and the kernel checks the other addresses.
        let read = unsafe { process_vm_readv(self.thread as pid_t, &ours, 1, theirs.as_ptr(), 2, 0) };
        bytes.truncate(read.max(0) as usize);
        bytes
    }
}

fn has_entries(path: &Path) -> bool {
    !path.is_symlink() && fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_some())
}

fn status(thread: u32, field: &str) -> Option<u32> {
    let status = fs::read_to_string(format!("/proc/{thread}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix(field))?.trim().parse().ok()
}
