//! Has the kernel hold each call that changes a file or makes a process group, until we have seen it.

use super::calls::{self, CALLS, Call, OPENS_TO_WRITE};
use crate::process::{sandbox::Event, unix::checked};
use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_JSET, BPF_K, BPF_LD, BPF_RET, BPF_W, seccomp_data, sock_filter};
use std::{
    fs,
    io::{self, PipeReader},
    mem::{self, offset_of},
    os::fd::{AsRawFd, FromRawFd, OwnedFd},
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
const RECEIVE: u32 = 0xc050_2100;
const SEND: u32 = 0xc018_2101;
const SET_FLAGS: u32 = 0x4008_2104;
const STAY_ON_THIS_CORE: usize = 1;

/// Binds this thread. A call can be let through since Linux 5.5, and a process can have only one watch.
pub fn is_possible() -> bool {
    let release = fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
    let version: Vec<u32> = release.split('.').take(2).flat_map(str::parse).collect();
    version[..] >= [5, 5][..] && calls::can_read_memory() && install().is_ok()
}

/// Binds this thread and all that it starts, and gives the descriptor on which their calls wait.
pub fn install() -> io::Result<OwnedFd> {
    let mut filter = filter(ARCHITECTURE.ok_or(io::ErrorKind::Unsupported)?);
    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
    // Without `SPEC_ALLOW`, some kernels slow down every filtered process.
    let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    // SAFETY: the program outlives the call, which gives a new descriptor.
    unsafe {
        super::forgo_privileges()?;
        let listener =
            checked(libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program))?;
        // Only a matter of speed, which kernels before 6.6 refuse.
        libc::ioctl(listener as i32, SET_FLAGS as _, STAY_ON_THIS_CORE);
        Ok(OwnedFd::from_raw_fd(listener as i32))
    }
}

fn filter(architecture: u32) -> Vec<sock_filter> {
    let step = |code: u32, k: u32, jt: u8, jf: u8| sock_filter { code: code as u16, jt, jf, k };
    let load = |offset: usize| step(BPF_LD | BPF_W | BPF_ABS, offset as u32, 0, 0);
    let argument = |index: usize| load(offset_of!(seccomp_data, args) + index * 8);
    let skip = |test: u32, value: u32, if_true: u8, if_false: u8| {
        step(BPF_JMP | test | BPF_K, value, if_true, if_false)
    };
    let [allow, hold] =
        [libc::SECCOMP_RET_ALLOW, libc::SECCOMP_RET_USER_NOTIF].map(|it| step(BPF_RET, it, 0, 0));
    let mut filter = vec![
        load(offset_of!(seccomp_data, arch)),
        skip(BPF_JEQ, architecture, 1, 0),
        allow,
        load(offset_of!(seccomp_data, nr)),
    ];
    for (number, call) in CALLS {
        let steps = match call {
            Call::Open(_, flags) => {
                vec![argument(*flags), skip(BPF_JSET, OPENS_TO_WRITE as u32, 0, 1), hold, allow]
            }
            Call::SetGroup => vec![argument(2), skip(BPF_JEQ, OURS, 1, 0), hold, allow],
            _ => vec![hold],
        };
        filter.push(skip(BPF_JEQ, *number as u32, 0, steps.len() as u8));
        filter.extend(steps);
    }
    filter.push(allow);
    filter
}

/// Answers the held calls until `until` closes. One that is not permitted fails as Landlock would fail it.
pub fn serve(listener: &OwnedFd, until: &PipeReader, permit: impl Fn(Event) -> bool) {
    let listener = listener.as_raw_fd();
    loop {
        let mut polled =
            [listener, until.as_raw_fd()].map(|fd| libc::pollfd { fd, events: libc::POLLIN, revents: 0 });
        // SAFETY: each call gets a live value of the type that it expects, and zeroes are a valid notice.
        unsafe {
            libc::poll(polled.as_mut_ptr(), 2, -1);
            if polled[1].revents != 0 || polled[0].revents & libc::POLLHUP != 0 {
                return;
            }
            let mut notice: libc::seccomp_notif = mem::zeroed();
            // Its process may have died since.
            if polled[0].revents & libc::POLLIN == 0 || libc::ioctl(listener, RECEIVE as _, &mut notice) != 0
            {
                continue;
            }
            let (error, flags) = match calls::events(notice.pid, &notice.data).into_iter().all(&permit) {
                true => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
                false => (-libc::EACCES, 0),
            };
            libc::ioctl(
                listener,
                SEND as _,
                &libc::seccomp_notif_resp { id: notice.id, val: 0, error, flags },
            );
        }
    }
}

/// Gives a child a process group of its own, unseen: it is made ahead of the run that it belongs to.
pub fn set_apart(child: i32) -> io::Result<()> {
    // SAFETY: the call takes numbers.
    checked(unsafe { libc::syscall(libc::SYS_setpgid, child, child, OURS) }).map(drop)
}
