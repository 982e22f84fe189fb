//! Landlock's three calls. The crate for them would add a second `syn` to every user's test build.

use crate::process::unix::checked;
use std::{
    fs::File,
    io,
    os::{
        fd::{AsRawFd, FromRawFd, OwnedFd},
        unix::fs::OpenOptionsExt,
    },
    path::PathBuf,
};

const WRITE_FILE: u64 = 1 << 1;
/// Removing and making every kind of entry.
const CHANGE_FOLDER: u64 = 0x1ff << 4;
const MOVE_BETWEEN_FOLDERS: u64 = 1 << 13;
const TRUNCATE: u64 = 1 << 14;
const SIGNAL_OUTSIDERS: u64 = 1 << 1;
const ASK_VERSION: usize = 1;
const PATH_BENEATH: usize = 1;

#[repr(C)]
struct Ruleset {
    files: u64,
    network: u64,
    scopes: u64,
}

#[repr(C, packed)]
struct Rule {
    rights: u64,
    descriptor: i32,
}

/// Binds this thread and all that it starts. An older kernel enforces the part that it knows.
pub fn restrict(allowed: &[PathBuf]) -> io::Result<()> {
    // SAFETY: with this flag it reads no memory.
    let version =
        checked(unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0_usize, 0_usize, ASK_VERSION) })?;
    let since = |first, right| if version >= first { right } else { 0 };
    let files = WRITE_FILE | CHANGE_FOLDER | since(2, MOVE_BETWEEN_FOLDERS) | since(3, TRUNCATE);
    let ruleset = Ruleset { files, network: 0, scopes: since(6, SIGNAL_OUTSIDERS) };
    // SAFETY: each pointer is to a live value with the kernel's layout, and the first call gives a new descriptor.
    unsafe {
        let made = libc::syscall(libc::SYS_landlock_create_ruleset, &ruleset, size_of::<Ruleset>(), 0_usize);
        let ruleset = OwnedFd::from_raw_fd(checked(made)? as i32);
        // Not every system has each device.
        for place in
            allowed.iter().flat_map(|path| File::options().read(true).custom_flags(libc::O_PATH).open(path))
        {
            let rights = if place.metadata()?.is_dir() { files } else { files & (WRITE_FILE | TRUNCATE) };
            let rule = Rule { rights, descriptor: place.as_raw_fd() };
            checked(libc::syscall(
                libc::SYS_landlock_add_rule,
                ruleset.as_raw_fd(),
                PATH_BENEATH,
                &rule,
                0_usize,
            ))?;
        }
        super::forgo_privileges()?;
        checked(libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0_usize)).map(drop)
    }
}
