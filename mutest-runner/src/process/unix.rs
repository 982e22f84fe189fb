//! Processes and files on Unix.

#[cfg(target_os = "linux")]
use super::linux::set_apart;
#[cfg(target_os = "macos")]
pub use super::macos::resident_bytes;

use super::{
    Channel, TemporaryFolder,
    effects::{Change, Write},
};
use std::{
    ffi::{CString, OsStr},
    fs::{self, File, Metadata, Permissions},
    io,
    os::{
        fd::{AsFd, AsRawFd, OwnedFd},
        unix::{
            ffi::OsStrExt,
            fs::{DirBuilderExt, FileExt, MetadataExt, PermissionsExt, lchown},
            net::UnixStream,
            process::{CommandExt, ExitStatusExt},
        },
    },
    path::Path,
    process::{self, Child, Command, ExitStatus, Stdio},
    sync::LazyLock,
    time::{Duration, SystemTime},
};

pub const TEMPORARY_VARIABLES: [&str; 1] = ["TMPDIR"];

/// Ours, with the modes that it had before we started any process. `None` if a pager has it.
static TERMINAL: LazyLock<Option<(File, libc::termios)>> = LazyLock::new(|| {
    // A group of its own is in the background, where this signal would stop a test that sets the terminal.
    // SAFETY: no handler is installed.
    unsafe { libc::signal(libc::SIGTTOU, libc::SIG_IGN) };
    let terminal = File::open("/dev/tty").ok()?;
    let modes = modes_of(&terminal).filter(|modes| modes.c_lflag & libc::ICANON != 0)?;
    Some((terminal, modes))
});

pub fn lead_group(command: &mut Command) -> &mut Command {
    LazyLock::force(&TERMINAL);
    command.process_group(0)
}

/// A mutant may leave the terminal raw, and so deaf to Ctrl-C.
pub fn restore_terminal() {
    let Some((terminal, usual)) = &*TERMINAL else { return };
    let flags = |modes: &libc::termios| (modes.c_iflag, modes.c_oflag, modes.c_lflag);
    if modes_of(terminal).is_some_and(|modes| flags(&modes) != flags(usual)) {
        // SAFETY: the descriptor is open, and the pointer is to a live value.
        unsafe { libc::tcsetattr(terminal.as_raw_fd(), libc::TCSANOW, usual) };
    }
}

/// `None` while another program is in the foreground.
fn modes_of(terminal: &File) -> Option<libc::termios> {
    // SAFETY: zeroes are a valid record, and the descriptor is open.
    unsafe {
        let mut modes = std::mem::zeroed();
        checked(libc::tcgetattr(terminal.as_raw_fd(), &mut modes)).ok()?;
        (libc::tcgetpgrp(terminal.as_raw_fd()) == libc::getpgrp()).then_some(modes)
    }
}

/// A process is in its group from the start.
pub fn enclose(_child: &Child, _memory_cap: Option<u64>) -> io::Result<()> {
    Ok(())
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
        let list = temporary_file()?;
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

pub fn limit_resources(command: &mut Command, bytes: u64) {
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

pub fn shell(script: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", script]);
    shell
}

/// The memory that a process and each of its descendants really holds, without the mapped files.
/// It is empty if it is too soon to look again: a test may have hundreds of processes.
#[cfg(not(target_os = "macos"))]
pub fn resident_bytes(process: u32) -> Vec<u64> {
    use std::time::Instant;
    /// Looking takes at most one part in so many of the time.
    const SHARE: u32 = 20;
    static NEXT_LOOKS: parking_lot::Mutex<Vec<(u32, Instant)>> = parking_lot::Mutex::new(Vec::new());

    let (mut next_looks, started) = (NEXT_LOOKS.lock(), Instant::now());
    next_looks.retain(|(_, time)| *time > started);
    if next_looks.iter().any(|(other, _)| *other == process) {
        return Vec::new();
    }
    let bytes = family(process).filter_map(own_resident_bytes).collect();
    // On a busy machine a look may seem long, and memory fills fast.
    next_looks
        .push((process, started + (started.elapsed() * SHARE).min(std::time::Duration::from_millis(200))));
    bytes
}

#[cfg(not(target_os = "macos"))]
fn own_resident_bytes(process: u32) -> Option<u64> {
    let sizes = fs::read_to_string(format!("/proc/{process}/statm")).ok()?;
    let mut pages = sizes.split(' ').skip(1).map(|pages| pages.parse::<u64>().ok());
    // SAFETY: it takes a number.
    let page_bytes = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64;
    Some(pages.next()??.saturating_sub(pages.next()??) * page_bytes)
}

pub fn most_open_files() -> usize {
    // SAFETY: it takes a number.
    usize::try_from(unsafe { libc::sysconf(libc::_SC_OPEN_MAX) }).unwrap_or(usize::MAX)
}

/// What a process or its busiest descendant has computed, with the children that have ended. Only Linux tells.
pub fn processor_time(process: u32) -> Option<Duration> {
    family(process).filter_map(own_processor_time).max()
}

fn own_processor_time(process: u32) -> Option<Duration> {
    let status = fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    // The name before them may hold any character.
    let user_and_system = status.rsplit_once(") ")?.1.split(' ').skip(11).take(4);
    let ticks: u64 = user_and_system.flat_map(str::parse::<u64>).sum();
    // SAFETY: it takes a number.
    Duration::from_secs(ticks).checked_div(unsafe { libc::sysconf(libc::_SC_CLK_TCK) } as u32)
}

/// A process and its descendants. It gives up on a family that grows as fast as it is read.
fn family(process: u32) -> impl Iterator<Item = u32> {
    const MOST_PROCESSES: usize = 8192;
    let mut unread = vec![process];
    let next = move || unread.pop().inspect(|&process| unread.extend(children(process)));
    std::iter::from_fn(next).take(MOST_PROCESSES)
}

fn children(process: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let list: String =
        threads.flat_map(|thread| fs::read_to_string(thread.path().join("children"))).collect();
    list.split_whitespace().flat_map(str::parse).collect()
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

/// A file that has no name, and goes when it is closed.
pub fn temporary_file() -> io::Result<File> {
    File::create_new(TemporaryFolder::new()?.path().join("file"))
}

/// Takes the disk space now. A mapped file that finds none later ends its process with SIGBUS.
pub fn allocate(file: &File, bytes: u64) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    // SAFETY: it takes numbers.
    return match unsafe { libc::posix_fallocate(file.as_raw_fd(), 0, bytes as libc::off_t) } {
        0 => Ok(()),
        error => Err(io::Error::from_raw_os_error(error)),
    };
    #[cfg(not(target_os = "linux"))]
    file.write_all_at(&vec![0; bytes as usize], 0)
}

/// `None` where the file system does not tell.
#[allow(clippy::unnecessary_cast, reason = "the fields have other types on other systems")]
pub fn available_bytes(folder: &Path) -> Option<u64> {
    let folder = c_path(folder)?;
    // SAFETY: zeroes are a valid record, and both pointers are to live values.
    let disk = unsafe {
        let mut disk: libc::statvfs = std::mem::zeroed();
        checked(libc::statvfs(folder.as_ptr(), &mut disk)).ok()?;
        disk
    };
    if disk.f_files > 0 && disk.f_ffree == 0 {
        return Some(0);
    }
    (disk.f_blocks > 0).then(|| disk.f_bavail as u64 * disk.f_frsize as u64)
}

/// Whether the file system's own permissions let this user make the change.
pub fn may_change(write: &Write) -> bool {
    let in_place = matches!(write.change, Change::Replace | Change::Update);
    // SAFETY: the pointer is to a live string.
    let may_write =
        |path: &Path| c_path(path).is_some_and(|it| unsafe { libc::access(it.as_ptr(), libc::W_OK) } == 0);
    match write.change {
        Change::Attributes => {
            may_write(&write.path) || write.path.symlink_metadata().is_ok_and(|it| is_own(&it))
        }
        _ => (in_place && may_write(&write.path)) || write.path.parent().is_some_and(may_write),
    }
}

pub fn has_other_links(found: &Metadata) -> bool {
    found.nlink() > 1
}

pub fn is_own(found: &Metadata) -> bool {
    // SAFETY: it takes nothing.
    found.uid() == unsafe { libc::geteuid() }
}

/// Only root may give a file away, and only root's mutants could have.
pub fn copy_owner(source: &Metadata, to: &Path) {
    _ = lchown(to, Some(source.uid()), Some(source.gid()));
}

pub(super) fn c_path(path: &Path) -> Option<CString> {
    CString::new(path.as_os_str().as_bytes()).ok()
}

pub fn open_for_locking(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

pub fn set_modified(path: &Path, time: SystemTime) -> io::Result<()> {
    File::open(path)?.set_modified(time)
}

pub fn open_to_owner(found: &Metadata) -> Permissions {
    Permissions::from_mode(found.permissions().mode() | if found.is_dir() { 0o700 } else { 0o600 })
}

pub fn permissions_from_mode(mode: u32) -> Option<Permissions> {
    Some(Permissions::from_mode(mode))
}

pub fn path_of(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

pub type Stream = UnixStream;

/// Its other end becomes the worker's standard input.
pub fn stream_to(worker: &mut Command) -> io::Result<Stream> {
    let (ours, theirs) = UnixStream::pair()?;
    worker.stdin(OwnedFd::from(theirs));
    Ok(ours)
}

pub fn take_standard_input() -> io::Result<Stream> {
    let socket = io::stdin().as_fd().try_clone_to_owned()?;
    let nothing = File::open("/dev/null")?;
    // SAFETY: both descriptors are open, and standard input stays so.
    checked(unsafe { libc::dup2(nothing.as_raw_fd(), libc::STDIN_FILENO) })?;
    Ok(socket.into())
}

/// Gives a child a process group of its own.
#[cfg(not(target_os = "linux"))]
fn set_apart(child: i32) -> io::Result<()> {
    // SAFETY: the call takes two numbers.
    checked(unsafe { libc::setpgid(child, child) }).map(drop)
}

pub fn raw_status(exit_code: i32) -> i32 {
    exit_code << 8
}

pub fn status_from(raw: i32) -> ExitStatus {
    ExitStatus::from_raw(raw)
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
        set_apart(child)?;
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
