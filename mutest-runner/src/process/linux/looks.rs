//! Reads which files a held system call is about to look at. A call that changes a file looks at it too.

use super::{
    caller::Caller,
    calls::{CALLS, Call, Name},
};
use crate::process::claims::Look;
use Name::*;
use libc::*;
use mutest_core::paths::normalize;
use std::{ffi::OsStr, os::unix::ffi::OsStrExt, path::Path};

/// The calls that are held only while runs share folders. One that takes a descriptor lists a folder.
pub const LOOKS: &[(c_long, Name)] = &[
    (SYS_openat, At(0)),
    (SYS_statx, At(0)),
    (SYS_newfstatat, At(0)),
    (SYS_faccessat, At(0)),
    (SYS_faccessat2, At(0)),
    (SYS_readlinkat, At(0)),
    (SYS_execveat, At(0)),
    (SYS_execve, Bare(0)),
    (SYS_chdir, Bare(0)),
    (SYS_getdents64, Descriptor(0)),
    #[cfg(target_arch = "x86_64")]
    (SYS_getdents, Descriptor(0)),
    #[cfg(target_arch = "x86_64")]
    (SYS_open, Bare(0)),
    #[cfg(target_arch = "x86_64")]
    (SYS_stat, Bare(0)),
    #[cfg(target_arch = "x86_64")]
    (SYS_lstat, Bare(0)),
    #[cfg(target_arch = "x86_64")]
    (SYS_access, Bare(0)),
    #[cfg(target_arch = "x86_64")]
    (SYS_readlink, Bare(0)),
];

pub fn of(thread: u32, data: &seccomp_data) -> Vec<Look> {
    let (caller, number) = (Caller::new(thread, data.args), c_long::from(data.nr));
    let mut looks = Vec::new();
    // It would tell of each entry that is added.
    if number == SYS_inotify_add_watch {
        return vec![Look::Anywhere];
    }
    for name in names(number) {
        let (folder, text) = match name {
            Bare(index) => (AT_FDCWD, caller.arguments[index]),
            At(index) => (caller.arguments[index] as i32, caller.arguments[index + 1]),
            Descriptor(index) => {
                looks.extend(caller.place_of(caller.arguments[index] as i32).map(Look::Into));
                continue;
            }
        };
        looks.extend(at(&caller, folder, Path::new(OsStr::from_bytes(&caller.text(text)))));
    }
    if caller.is_unreadable.get() { vec![Look::Anywhere] } else { looks }
}

fn names(number: c_long) -> Vec<Name> {
    if let Some((_, name)) = LOOKS.iter().find(|(other, _)| *other == number) {
        return vec![*name];
    }
    match CALLS.iter().find(|(other, _)| *other == number).map(|(_, call)| *call) {
        Some(Call::OpenHow) => vec![At(0)],
        Some(Call::Rename(from, to) | Call::HardLink(from, to)) => vec![from, to],
        Some(Call::Attributes(Descriptor(_), _)) => Vec::new(),
        Some(
            Call::Overwrite(name)
            | Call::Truncate(name)
            | Call::Create(name)
            | Call::Remove(name)
            | Call::Attributes(name, _),
        ) => vec![name],
        _ => Vec::new(),
    }
}

/// The path as it is spelt, and where its links lead. Most are the loader's tries, and lead nowhere.
fn at(caller: &Caller, folder: i32, path: &Path) -> Vec<Look> {
    let start = match path {
        _ if path.as_os_str().is_empty() => None,
        _ if path.is_absolute() => Some("/".into()),
        _ => caller.place_of(folder),
    };
    let Some(path) = start.map(|start| start.join(path)) else { return Vec::new() };
    let mut paths = vec![normalize(&path)];
    if path.symlink_metadata().is_ok() {
        let resolved = |follows| caller.resolve(AT_FDCWD, path.as_os_str().as_bytes(), follows);
        paths.extend(resolved(false));
        paths.extend(path.is_symlink().then(|| resolved(true)).flatten());
    }
    paths.dedup();
    paths.into_iter().map(Look::At).collect()
}
