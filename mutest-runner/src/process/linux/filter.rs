//! The seccomp filters: one that holds calls for the watch, and one that stands in where there can be none.

use super::{
    calls::{CALLS, Call, Name, OPENS_TO_WRITE, SET_FILE_FLAGS},
    looks::LOOKS,
    signals::Naming,
};
use crate::process::unix::checked;
use libc::{
    BPF_ABS, BPF_JEQ, BPF_JMP, BPF_JSET, BPF_K, BPF_LD, BPF_RET, BPF_W, c_long, seccomp_data, sock_filter,
};
use std::{
    io,
    mem::offset_of,
    os::fd::{FromRawFd, OwnedFd},
};

/// How the kernel names the architecture whose call numbers we know.
const ARCHITECTURE: Option<u32> = if cfg!(target_arch = "x86_64") {
    Some(0xc000_003e)
} else if cfg!(all(target_arch = "aarch64", target_endian = "little")) {
    Some(0xc000_00b7)
} else {
    None
};
/// As the unused third argument of `setpgid`, it marks a call of our own.
const OURS: u32 = 0x6d75_7465;
const SET_LISTENER_FLAGS: u32 = 0x4008_2104;
const STAY_ON_THIS_CORE: usize = 1;

const ALLOW: sock_filter = answer(libc::SECCOMP_RET_ALLOW);
const HOLD: sock_filter = answer(libc::SECCOMP_RET_USER_NOTIF);
const DENY: sock_filter = answer(libc::SECCOMP_RET_ERRNO | libc::EACCES as u32);
const UNSUPPORTED: sock_filter = answer(libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32);

/// Binds this thread and all that it starts, and gives the descriptor on which their calls wait.
pub fn hold_calls(with_looks: bool) -> io::Result<OwnedFd> {
    let rule = |call: &Call| match call {
        Call::Open(_, flags) => {
            vec![argument(*flags), skip(BPF_JSET, OPENS_TO_WRITE as u32, 0, 1), HOLD, ALLOW]
        }
        // Without an address it goes where the socket is connected, which was checked.
        Call::SendTo => vec![argument(5), skip(BPF_JEQ, 0, 1, 0), HOLD, ALLOW],
        Call::SetFileFlags => if_any_of(1, &SET_FILE_FLAGS, HOLD),
        Call::SetGroup => vec![argument(2), skip(BPF_JEQ, OURS, 1, 0), HOLD, ALLOW],
        // Signal 0 only asks whether the process is there.
        Call::Signal(_) => vec![argument(1), skip(BPF_JEQ, 0, 1, 0), HOLD, ALLOW],
        _ => vec![HOLD],
    };
    let looks = LOOKS.iter().map(|(number, _)| *number).chain([libc::SYS_inotify_add_watch]);
    let looks = looks.filter(|_| with_looks).map(|number| (number, vec![HOLD]));
    let rules = looks.chain(CALLS.iter().map(|(number, call)| (*number, rule(call))));
    let listener = install(rules, libc::SECCOMP_FILTER_FLAG_NEW_LISTENER)? as i32;
    // SAFETY: the descriptor is new. The request is only a matter of speed, which kernels before 6.6 refuse.
    unsafe {
        libc::ioctl(listener, SET_LISTENER_FLAGS as _, STAY_ON_THIS_CORE);
        Ok(OwnedFd::from_raw_fd(listener))
    }
}

/// Binds this thread and all that it starts. A filter cannot read a path or an address, so it refuses
/// whole kinds of call that Landlock does not cover.
pub fn refuse_unwatched(allows_sockets: bool) -> io::Result<()> {
    let mut rules = Vec::new();
    for (number, call) in CALLS {
        let rule = match call {
            // `futimens` is this call without a path.
            Call::Attributes(..) if *number == libc::SYS_utimensat => {
                vec![argument(1), skip(BPF_JEQ, 0, 1, 0), DENY, ALLOW]
            }
            Call::Attributes(Name::Bare(_) | Name::At(_), _) => vec![DENY],
            Call::IoUring => vec![UNSUPPORTED],
            // These are every process, and the system's first.
            Call::Signal(Naming::Number) => if_any_of(0, &[-1_i32 as u32, 1], DENY),
            _ => continue,
        };
        rules.push((*number, rule));
    }
    if !allows_sockets {
        let families = [libc::AF_INET, libc::AF_INET6, libc::AF_UNIX].map(|family| family as u32);
        rules.push((libc::SYS_socket, if_any_of(0, &families, DENY)));
    }
    install(rules, 0).map(drop)
}

/// Gives a child a process group of its own, unseen: it is made ahead of the run that it belongs to.
pub fn set_apart(child: i32) -> io::Result<()> {
    // SAFETY: the call takes numbers.
    checked(unsafe { libc::syscall(libc::SYS_setpgid, child, child, OURS) }).map(drop)
}

/// Each rule ends in an answer for the call of its number. Other calls are allowed.
fn install(
    rules: impl IntoIterator<Item = (c_long, Vec<sock_filter>)>,
    flags: libc::c_ulong,
) -> io::Result<c_long> {
    let mut filter = vec![
        load(offset_of!(seccomp_data, arch)),
        skip(BPF_JEQ, ARCHITECTURE.ok_or(io::ErrorKind::Unsupported)?, 1, 0),
        ALLOW,
        load(offset_of!(seccomp_data, nr)),
    ];
    for (number, rule) in rules {
        filter.push(skip(BPF_JEQ, number as u32, 0, rule.len() as u8));
        filter.extend(rule);
    }
    filter.push(ALLOW);
    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
    // Without `SPEC_ALLOW`, some kernels slow down every filtered process.
    let flags = flags | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    super::forgo_privileges()?;
    // SAFETY: the program outlives the call.
    checked(unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program) })
}

/// Gives `answer` if the argument has one of the values, and allows the call otherwise.
fn if_any_of(index: usize, values: &[u32], answer: sock_filter) -> Vec<sock_filter> {
    let mut rule = vec![argument(index)];
    for value in values {
        rule.extend([skip(BPF_JEQ, *value, 0, 1), answer]);
    }
    rule.push(ALLOW);
    rule
}

/// Loads the lower half.
fn argument(index: usize) -> sock_filter {
    load(offset_of!(seccomp_data, args) + index * 8)
}

fn load(offset: usize) -> sock_filter {
    sock_filter { code: (BPF_LD | BPF_W | BPF_ABS) as u16, jt: 0, jf: 0, k: offset as u32 }
}

fn skip(test: u32, value: u32, if_true: u8, if_false: u8) -> sock_filter {
    sock_filter { code: (BPF_JMP | test | BPF_K) as u16, jt: if_true, jf: if_false, k: value }
}

const fn answer(action: u32) -> sock_filter {
    sock_filter { code: BPF_RET as u16, jt: 0, jf: 0, k: action }
}
