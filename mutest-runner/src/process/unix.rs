//! Processes and files on Unix.

use std::{
    fs::{self, File, Metadata, Permissions},
    io::{self, Read, Write},
    os::{
        fd::{AsFd, AsRawFd, OwnedFd},
        unix::{
            fs::{DirBuilderExt, FileExt, PermissionsExt},
            net::UnixStream,
            process::{CommandExt, ExitStatusExt},
        },
    },
    path::Path,
    process::{self, Child, Command, ExitStatus, Stdio},
    time::SystemTime,
};

pub const TEMPORARY_VARIABLES: [&str; 1] = ["TMPDIR"];

pub fn lead_group(command: &mut Command) -> &mut Command {
    command.process_group(0)
}

pub fn end_group(group: u32) {
    // To `killpg`, 0 is our own group and 1 is every process that we may signal.
    assert!(group > 1, "{group} is not a test's process group");
    // SAFETY: it takes no pointer. The group is one that a process of ours made, and may be empty by now.
    unsafe { libc::killpg(group as libc::pid_t, libc::SIGKILL) };
}

/// A shell that waits for our end, which not even SIGKILL can hide, and then ends the listed groups.
pub struct Keeper {
    list: File,
    longest: usize,
    _shell: Child,
}

impl Keeper {
    pub fn start() -> io::Result<Self> {
        const SCRIPT: &str =
            "read _; read groups <&1; for group in $groups; do kill -s KILL -- -$group; done";
        let list = super::temporary_file()?;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", SCRIPT]).current_dir("/").stdin(Stdio::piped());
        let _shell = lead_group(shell.stdout(list.try_clone()?).stderr(Stdio::null())).spawn()?;
        Ok(Self { list, longest: 0, _shell })
    }

    pub fn entrust(&mut self, groups: &[u32]) {
        let text: String = groups.iter().map(|group| format!("{group} ")).collect();
        self.longest = self.longest.max(text.len());
        _ = self.list.write_all_at(format!("{text:0$}", self.longest).as_bytes(), 0);
    }
}

/// For a program that does not cap itself, as one with the switch in it does.
pub fn cap_memory(command: &mut Command, bytes: u64) {
    let limits = move || {
        for (resource, most) in [(libc::RLIMIT_DATA, bytes), (libc::RLIMIT_CORE, 0)] {
            // SAFETY: the pointer is to a live value. It fails only where a lower limit already holds.
            unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: most }) };
        }
        Ok(())
    };
    // SAFETY: the closure only makes system calls, which is allowed between fork and exec.
    unsafe { command.pre_exec(limits) };
}

/// The memory that a process really holds, without the mapped files.
pub fn resident_bytes(process: u32) -> Option<u64> {
    let sizes = fs::read_to_string(format!("/proc/{process}/statm")).ok()?;
    let mut pages = sizes.split(' ').skip(1).map(|pages| pages.parse::<u64>().ok());
    // SAFETY: it takes a number.
    let page_bytes = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64;
    Some(pages.next()??.saturating_sub(pages.next()??) * page_bytes)
}

pub fn on_interruption(receive: extern "C" fn(i32)) {
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        // SAFETY: the handler only stores a number.
        unsafe { libc::signal(signal, receive as libc::sighandler_t) };
    }
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::DirBuilder::new().mode(0o700).create(path)
}

pub fn link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

pub fn set_modified(path: &Path, time: SystemTime) -> io::Result<()> {
    File::open(path)?.set_modified(time)
}

pub fn open_to_owner(found: &Metadata) -> Permissions {
    Permissions::from_mode(found.permissions().mode() | if found.is_dir() { 0o700 } else { 0o600 })
}

/// Carries numbers between the harness and a worker, whose standard input it is.
pub struct Channel(UnixStream);

impl Channel {
    pub fn to(worker: &mut Command) -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        worker.stdin(OwnedFd::from(theirs));
        Ok(Self(ours))
    }

    /// The worker's end, which is taken out of the tests' reach.
    pub fn from_standard_input() -> io::Result<Self> {
        let socket = io::stdin().as_fd().try_clone_to_owned()?;
        let nothing = File::open("/dev/null")?;
        // SAFETY: both descriptors are open, and standard input stays so.
        checked(unsafe { libc::dup2(nothing.as_raw_fd(), libc::STDIN_FILENO) })?;
        Ok(Self(socket.into()))
    }

    pub fn send(&self, number: i32) -> io::Result<()> {
        (&self.0).write_all(&number.to_ne_bytes())
    }

    pub fn receive(&self) -> io::Result<i32> {
        let mut bytes = [0; 4];
        (&self.0).read_exact(&mut bytes).map(|()| i32::from_ne_bytes(bytes))
    }

    pub fn send_exit_code(&self, code: i32) -> io::Result<()> {
        self.send(code << 8)
    }

    pub fn receive_status(&self) -> io::Result<ExitStatus> {
        self.receive().map(ExitStatus::from_raw)
    }
}

/// Keeps a fork ready that runs `work` and exits. It sends each fork's id, and later its status.
/// This process must have one thread.
pub fn fork_for_each(channel: &Channel, work: impl Fn() -> io::Result<i32>) -> io::Result<()> {
    loop {
        // SAFETY: this process has one thread, so the child may do whatever it could.
        let child = checked(unsafe { libc::fork() })?;
        if child == 0 {
            process::exit(work()?);
        }
        // The child does nothing until the harness has its id.
        super::confinement::set_apart(child)?;
        channel.send(child)?;
        let mut status = 0;
        // SAFETY: `status` is a valid place for the result.
        checked(unsafe { libc::waitpid(child, &mut status, 0) })?;
        end_group(child as u32);
        channel.send(status)?;
    }
}

pub(super) fn checked<Number: Default + PartialOrd>(result: Number) -> io::Result<Number> {
    if result < Number::default() { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// Runs it in place of this process, and returns only on failure.
pub fn become_program(command: &mut Command) -> io::Error {
    command.exec()
}
