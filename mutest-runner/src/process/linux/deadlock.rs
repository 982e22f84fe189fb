//! Tells a process that can never go on from one that is only waiting.

use super::caller::field;
use libc::{FUTEX_CMD_MASK, FUTEX_PRIVATE_FLAG, FUTEX_WAIT, FUTEX_WAIT_BITSET, SIGBUS, SIGSEGV, c_long};
use std::{
    collections::BTreeMap,
    fs,
    os::fd::{AsRawFd, FromRawFd, OwnedFd},
    path::{Path, PathBuf},
};

/// Rust catches the first two to report a stack overflow, and glibc the others for its threads.
const USUAL_SIGNALS: [i32; 4] = [SIGSEGV, SIGBUS, 32, 33];
const EPOLL_WAITS: &[c_long] = &[
    libc::SYS_epoll_pwait,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_epoll_wait,
];

/// Every thread of a process was seen to wait, with no time limit, for what only another of them could do.
/// The threads are read in turn, so it takes two equal looks to show that they all waited at once.
#[derive(PartialEq)]
pub struct Standstill {
    /// By thread, how often it has gone to sleep.
    sleeps: BTreeMap<u64, u64>,
}

impl Standstill {
    pub fn of(process: u32) -> Option<Self> {
        let mut threads = BTreeMap::<u64, PathBuf>::new();
        for entry in fs::read_dir(format!("/proc/{process}/task")).ok()? {
            let entry = entry.ok()?;
            threads.insert(entry.file_name().to_str()?.parse().ok()?, entry.path());
        }
        let mut sleeps = BTreeMap::new();
        for (&thread, folder) in &threads {
            let read = |name| fs::read_to_string(folder.join(name)).ok();
            let waits_within = match Wait::parse(&read("syscall")?)? {
                Wait::Lock => true,
                Wait::Join(other) => threads.contains_key(&other),
                Wait::Events(epoll) => watches_only_itself(process, folder, epoll)?,
            };
            let status = read("status")?;
            let is_asleep = field(&status, "State:")?.starts_with('S');
            if !waits_within || !is_asleep || awaits_signal(&status)? || !read("children")?.is_empty() {
                return None;
            }
            sleeps.insert(thread, field(&status, "voluntary_ctxt_switches:")?.parse().ok()?);
        }
        Some(Self { sleeps })
    }
}

/// A system call that waits with no time limit.
enum Wait {
    /// A futex that no other process can see.
    Lock,
    /// A shared futex with this value. A join waits on the id of its thread.
    Join(u64),
    /// The descriptor of an epoll instance.
    Events(u64),
}

impl Wait {
    fn parse(call: &str) -> Option<Self> {
        let (number, arguments) = call.split_once(' ')?;
        let number: c_long = number.parse().ok()?;
        let argument = |at| u64::from_str_radix(arguments.split(' ').nth(at)?.strip_prefix("0x")?, 16).ok();
        let timeout = argument(3)?;
        if EPOLL_WAITS.contains(&number) && timeout as i32 == -1 {
            return argument(0).map(Self::Events);
        }
        let operation = argument(1)? as i32;
        let is_wait = [FUTEX_WAIT, FUTEX_WAIT_BITSET].contains(&(operation & FUTEX_CMD_MASK));
        if number != libc::SYS_futex || !is_wait || timeout != 0 {
            return None;
        }
        if operation & FUTEX_PRIVATE_FLAG == 0 { argument(2).map(Self::Join) } else { Some(Self::Lock) }
    }
}

/// A timer may end any wait by a signal that the process catches.
fn awaits_signal(status: &str) -> Option<bool> {
    let caught = u64::from_str_radix(field(status, "SigCgt:")?, 16).ok()?;
    let usual: u64 = USUAL_SIGNALS.iter().map(|signal| 1 << (signal - 1)).sum();
    Some(caught & !usual != 0)
}

/// An async runtime with nothing to do watches an event counter and a socket pair, by which it wakes itself.
fn watches_only_itself(process: u32, thread: &Path, epoll: u64) -> Option<bool> {
    let watched = fs::read_to_string(thread.join(format!("fdinfo/{epoll}"))).ok()?;
    for line in watched.lines().filter_map(|line| line.strip_prefix("tfd:")) {
        let descriptor: i32 = line.split_whitespace().next()?.parse().ok()?;
        let kind = fs::read_link(thread.join(format!("fd/{descriptor}"))).ok()?;
        if kind != Path::new("anon_inode:[eventfd]") && peer_of(process, descriptor)? != process {
            return Some(false);
        }
    }
    Some(true)
}

/// The process that made the other end of a Unix socket.
fn peer_of(process: u32, descriptor: i32) -> Option<u32> {
    // SAFETY: each of the two calls gives a new descriptor, or a negative number.
    let own = |result: c_long| (result >= 0).then(|| unsafe { OwnedFd::from_raw_fd(result as i32) });
    // SAFETY: it takes numbers.
    let handle = own(unsafe { libc::syscall(libc::SYS_pidfd_open, process, 0) })?;
    // SAFETY: it takes numbers.
    let socket = own(unsafe { libc::syscall(libc::SYS_pidfd_getfd, handle.as_raw_fd(), descriptor, 0) })?;
    let mut peer = libc::ucred { pid: 0, uid: 0, gid: 0 };
    let mut length = size_of_val(&peer) as libc::socklen_t;
    let (level, option) = (libc::SOL_SOCKET, libc::SO_PEERCRED);
    // SAFETY: `peer` is live, and has that length.
    let result =
        unsafe { libc::getsockopt(socket.as_raw_fd(), level, option, (&raw mut peer).cast(), &mut length) };
    (result == 0).then_some(peer.pid as u32)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::{net::UdpSocket, os::unix::net::UnixStream, ptr::null, thread, time::Duration};

    /// Whether a child is at a standstill once `wait` has put it to sleep. `wait` may only call the system.
    fn stands_still(wait: impl FnOnce()) -> bool {
        // SAFETY: the child takes no lock, and never returns.
        let child = unsafe { libc::fork() };
        if child == 0 {
            // SAFETY: it takes numbers. Other tests may have set handlers.
            (1..32).for_each(|signal| _ = unsafe { libc::signal(signal, libc::SIG_DFL) });
            wait();
            // SAFETY: it takes a number.
            unsafe { libc::_exit(0) };
        }
        let status = || fs::read_to_string(format!("/proc/{child}/status")).unwrap();
        while !field(&status(), "State:").unwrap().starts_with(['S', 'Z']) {
            thread::sleep(Duration::from_millis(1));
        }
        let standstill = Standstill::of(child as u32);
        // SAFETY: the process is our own child.
        unsafe {
            libc::kill(child, libc::SIGKILL);
            libc::waitpid(child, std::ptr::null_mut(), 0);
        }
        standstill.is_some()
    }

    fn futex(operation: i32, timeout: *const libc::timespec) {
        // SAFETY: the word is live, and the timeout is live or null.
        unsafe { libc::syscall(libc::SYS_futex, &0_u32, operation, 0, timeout) };
    }

    fn epoll(descriptor: i32, milliseconds: i32) {
        let mut event = libc::epoll_event { events: libc::EPOLLIN as u32, u64: 0 };
        // SAFETY: the event is live, and there is room for one.
        unsafe {
            let epoll = libc::epoll_create1(0);
            libc::epoll_ctl(epoll, libc::EPOLL_CTL_ADD, descriptor, &mut event);
            libc::epoll_wait(epoll, &mut event, 1, milliseconds);
        }
    }

    #[test]
    fn a_wait_is_endless_only_if_no_timer_and_no_other_process_can_end_it() {
        extern "C" fn ignore(_signal: i32) {}
        // SAFETY: it takes numbers.
        let counter = || unsafe { libc::eventfd(0, 0) };
        let private = FUTEX_WAIT | FUTEX_PRIVATE_FLAG;
        assert!(stands_still(|| futex(private, null())));
        assert!(stands_still(|| epoll(counter(), -1)));

        assert!(!stands_still(|| futex(private, &libc::timespec { tv_sec: 600, tv_nsec: 0 })));
        assert!(!stands_still(|| futex(FUTEX_WAIT, null())));
        assert!(!stands_still(|| epoll(counter(), 600_000)));
        let (parents, network) = (UnixStream::pair().unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
        assert!(!stands_still(|| epoll(parents.0.as_raw_fd(), -1)));
        assert!(!stands_still(|| epoll(network.as_raw_fd(), -1)));
        assert!(!stands_still(|| {
            // SAFETY: the handler does nothing.
            unsafe { libc::signal(libc::SIGALRM, ignore as *const () as libc::sighandler_t) };
            futex(private, null());
        }));
    }
}
