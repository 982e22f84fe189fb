//! Reads the memory and the descriptors of a thread whose call is held.

use libc::{AT_FDCWD, EPERM, PATH_MAX, c_void, iovec, pid_t};
use std::{
    cell::Cell,
    ffi::OsStr,
    fs, io,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

const LINKS_FOLLOWED: usize = 40;
/// As they are, these would lead to our own descriptors. Each comes with its place in the caller's `/proc`.
const PERSONAL_PATHS: [(&str, &str); 6] = [
    ("/proc/self", ""),
    ("/proc/thread-self", ""),
    ("/dev/fd", "fd"),
    ("/dev/stdin", "fd/0"),
    ("/dev/stdout", "fd/1"),
    ("/dev/stderr", "fd/2"),
];

pub struct Caller {
    pub thread: u32,
    pub arguments: [u64; 6],
    /// The system has refused us a look at it, as it does if the process is not dumpable.
    pub is_unreadable: Cell<bool>,
}

/// Yama's stricter scopes let a process read only itself.
pub fn can_read_children() -> bool {
    let scope = fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope").unwrap_or_default();
    // SAFETY: it takes nothing.
    let is_root = unsafe { libc::geteuid() } == 0;
    let is_forbidden = scope.trim() == "3" || (scope.trim() == "2" && !is_root);
    let byte = 1_u8;
    !is_forbidden && Caller::new(std::process::id(), [0; 6]).memory(&raw const byte as u64, 1) == [byte]
}

/// What follows `name` in an entry of `/proc`.
pub fn field<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    text.lines().find_map(|line| line.strip_prefix(name)).map(str::trim)
}

impl Caller {
    pub fn new(thread: u32, arguments: [u64; 6]) -> Self {
        Self { thread, arguments, is_unreadable: false.into() }
    }

    /// An entry of the thread's folder in `/proc`.
    pub fn proc(&self, name: impl AsRef<Path>) -> PathBuf {
        Path::new("/proc").join(self.thread.to_string()).join(name)
    }

    /// The number after `name` in such an entry.
    pub fn field(&self, entry: impl AsRef<Path>, name: &str) -> Option<u32> {
        let text = fs::read_to_string(self.proc(entry)).ok()?;
        field(&text, name)?.parse().ok()
    }

    /// The real path that `path` names from the folder with this descriptor. `None` for what is no file.
    pub fn resolve(&self, folder: i32, path: &[u8], follows: bool) -> Option<PathBuf> {
        let path = Path::new(OsStr::from_bytes(path));
        if path.as_os_str().is_empty() {
            return None;
        }
        let mut path = if path.is_absolute() { path.to_owned() } else { self.place_of(folder)?.join(path) };
        for _ in 0..LINKS_FOLLOWED {
            path = self.as_callers(path);
            let Some(name) = path.file_name() else { return path.canonicalize().ok() };
            let parent = path.parent()?.canonicalize().ok()?;
            let real = parent.join(name);
            match fs::read_link(&real) {
                Ok(target) if follows => path = parent.join(target),
                _ => return Some(real).filter(|real| !real.starts_with("/proc")),
            }
        }
        None
    }

    fn as_callers(&self, path: PathBuf) -> PathBuf {
        let own = |(start, place): &(&str, &str)| {
            Some(self.proc(place).join(path.strip_prefix(start).ok()?).components().collect())
        };
        PERSONAL_PATHS.iter().find_map(own).unwrap_or(path)
    }

    pub fn place_of(&self, descriptor: i32) -> Option<PathBuf> {
        let link = if descriptor == AT_FDCWD { "cwd".into() } else { format!("fd/{descriptor}") };
        match fs::read_link(self.proc(link)) {
            Ok(path) => path.is_absolute().then_some(path),
            Err(error) => {
                self.note_refusal(error.kind() == io::ErrorKind::PermissionDenied);
                None
            }
        }
    }

    pub fn text(&self, address: u64) -> Vec<u8> {
        let mut bytes = self.memory(address, PATH_MAX as usize);
        bytes.truncate(bytes.iter().position(|&byte| byte == 0).unwrap_or(0));
        bytes
    }

    pub fn bytes<const N: usize>(&self, address: u64) -> Option<[u8; N]> {
        self.memory(address, N).try_into().ok()
    }

    /// As many of the bytes as are mapped.
    pub fn memory(&self, address: u64, length: usize) -> Vec<u8> {
        const SMALLEST_PAGE: usize = 4096;
        let mut bytes = vec![0_u8; length];
        let first = length.min(SMALLEST_PAGE - address as usize % SMALLEST_PAGE);
        let part = |start: usize, iov_len| iovec { iov_base: start as *mut c_void, iov_len };
        let theirs =
            [part(address as usize, first), part((address as usize).wrapping_add(first), length - first)];
        let ours = iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: length };
        // SAFETY: `ours` is a live buffer of that length, and the kernel checks the other addresses.
        let read = unsafe { libc::process_vm_readv(self.thread as pid_t, &ours, 1, theirs.as_ptr(), 2, 0) };
        self.note_refusal(read < 0 && io::Error::last_os_error().raw_os_error() == Some(EPERM));
        bytes.truncate(read.max(0) as usize);
        bytes
    }

    fn note_refusal(&self, is_refused: bool) {
        self.is_unreadable.set(self.is_unreadable.get() || is_refused);
    }
}
