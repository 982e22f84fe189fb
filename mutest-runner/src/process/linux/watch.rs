//! Answers the calls that the kernel holds: those that change a file, reach a socket, signal or make a group.

use super::{caller, calls, filter, looks, sockets::OwnSockets};
use crate::process::monitor::{Answer, Event};
use std::{
    fs,
    io::PipeReader,
    iter, mem,
    os::fd::{AsRawFd, OwnedFd},
};

const RECEIVE: u32 = 0xc050_2100;
const SEND: u32 = 0xc018_2101;

/// Binds this thread. A call can be let through since Linux 5.5, and a process can have only one watch.
pub fn is_possible() -> bool {
    let release = fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
    let version: Vec<u32> = release.split('.').take(2).flat_map(str::parse).collect();
    version[..] >= [5, 5][..] && caller::can_read_children() && filter::hold_calls(false).is_ok()
}

/// Answers the held calls until `until` closes.
pub fn serve(listener: &OwnedFd, until: &PipeReader, with_looks: bool, answer: impl Fn(Event) -> Answer) {
    let listener = listener.as_raw_fd();
    let mut sockets = OwnSockets::default();
    loop {
        let mut polled =
            [listener, until.as_raw_fd()].map(|fd| libc::pollfd { fd, events: libc::POLLIN, revents: 0 });
        // SAFETY: the pointer is to two live values.
        unsafe { libc::poll(polled.as_mut_ptr(), 2, -1) };
        if polled[1].revents != 0 || polled[0].revents & libc::POLLHUP != 0 {
            return;
        }
        // SAFETY: zeroes are a valid notice.
        let mut notice: libc::seccomp_notif = unsafe { mem::zeroed() };
        // Its process may have died since.
        // SAFETY: the request gets a live value of the type that it expects.
        if polled[0].revents & libc::POLLIN == 0
            || unsafe { libc::ioctl(listener, RECEIVE as _, &mut notice) } != 0
        {
            continue;
        }
        let looks = if with_looks { looks::of(notice.pid, &notice.data) } else { Vec::new() };
        // These are read only after the looks are allowed, from when no other run can change those files.
        let others = iter::once_with(|| calls::events(notice.pid, &notice.data, &mut sockets)).flatten();
        let mut answers = looks.into_iter().map(Event::Look).chain(others).map(&answer);
        let (error, flags) = match answers.find(|it| *it != Answer::Allow).unwrap_or(Answer::Allow) {
            Answer::Allow => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Answer::Deny => (-libc::EACCES, 0),
            Answer::NotPermitted => (-libc::EPERM, 0),
            Answer::ConnectionRefused => (-libc::ECONNREFUSED, 0),
            Answer::Unsupported => (-libc::ENOSYS, 0),
        };
        let response = libc::seccomp_notif_resp { id: notice.id, val: 0, error, flags };
        // SAFETY: as above.
        unsafe { libc::ioctl(listener, SEND as _, &response) };
    }
}
