//! Processes and files on Windows.

mod job;

pub use job::{Keeper, enclose, end_group, lead_group, resident_bytes};

use super::{Channel, effects::Write, temporary::unique_name};
use std::{
    env,
    fs::{self, File, Metadata, Permissions},
    io,
    os::windows::{
        ffi::OsStrExt,
        fs::OpenOptionsExt,
        io::{AsHandle, AsRawHandle, HandleOrInvalid, IntoRawHandle, OwnedHandle},
        process::{CommandExt, ExitStatusExt},
    },
    path::{Path, PathBuf},
    process::{Command, ExitStatus},
    ptr,
    sync::OnceLock,
    thread,
    time::{Duration, SystemTime},
};
use windows_sys::Win32::{
    Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation},
    Storage::FileSystem::*,
    System::{Console::*, Pipes::*},
};

pub const TEMPORARY_VARIABLES: [&str; 3] = ["TMP", "TEMP", "TMPDIR"];

/// `receive` gets the number of the signal that means the same on Unix.
pub fn on_interruption(receive: extern "C" fn(i32)) {
    static RECEIVE: OnceLock<extern "C" fn(i32)> = OnceLock::new();
    unsafe extern "system" fn handle(event: u32) -> i32 {
        let is_key = matches!(event, CTRL_C_EVENT | CTRL_BREAK_EVENT);
        RECEIVE.wait()(if is_key { 2 } else { 15 });
        if !is_key {
            // The console is closing, and the system ends this process as soon as we return.
            thread::sleep(Duration::from_secs(5));
        }
        1
    }
    if RECEIVE.set(receive).is_ok() {
        // SAFETY: the handler lasts as long as the process.
        unsafe { SetConsoleCtrlHandler(Some(handle), 1) };
    }
}

/// Here a test cannot be kept from its console, which the shell sets anew.
pub fn restore_terminal() {}

/// It inherits the rights of the temporary folder, which is the user's own.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir(path)
}

/// A file that goes when it is closed.
pub fn temporary_file() -> io::Result<File> {
    let path = env::temp_dir().join(unique_name());
    File::options().read(true).write(true).create_new(true).custom_flags(FILE_FLAG_DELETE_ON_CLOSE).open(path)
}

pub fn shell(script: &str) -> Command {
    let mut shell = Command::new("cmd");
    shell.args(["/d", "/s", "/c"]).raw_arg(format!("\"{script}\""));
    shell
}

/// A file that is not marked as sparse takes its disk space at once.
pub fn allocate(file: &File, bytes: u64) -> io::Result<()> {
    file.set_len(bytes)
}

pub fn available_bytes(folder: &Path) -> Option<u64> {
    let wide: Vec<u16> = folder.as_os_str().encode_wide().chain([0]).collect();
    let mut available = 0;
    // SAFETY: the name ends with a zero, and the other pointers are null or to a live value.
    let succeeded =
        unsafe { GetDiskFreeSpaceExW(wide.as_ptr(), &mut available, ptr::null_mut(), ptr::null_mut()) };
    checked(succeeded).ok().map(|()| available)
}

/// No write is shown to us here.
pub fn may_change(_write: &Write) -> bool {
    true
}

/// The standard library does not tell.
pub fn has_other_links(_found: &Metadata) -> bool {
    false
}

/// The temporary folder is the user's own.
pub fn is_own(_found: &Metadata) -> bool {
    true
}

/// A copy inherits its rights from its folder, as the original did.
pub fn copy_owner(_source: &Metadata, _to: &Path) {}

/// A folder cannot be locked here, so a file that is named after it stands for it.
pub fn open_for_locking(folder: &Path) -> io::Result<File> {
    let folder = mutest_core::system::canonical(folder)?;
    let digest = mutest_core::mutant::Digest::of([folder.as_os_str().as_encoded_bytes()]);
    File::create(env::temp_dir().join(format!("mutest-{digest}.lock")))
}

pub fn set_modified(path: &Path, time: SystemTime) -> io::Result<()> {
    File::options().access_mode(FILE_WRITE_ATTRIBUTES).open(path)?.set_modified(time)
}

pub fn open_to_owner(found: &Metadata) -> Permissions {
    let mut permissions = found.permissions();
    #[expect(clippy::permissions_set_readonly_false, reason = "it warns of Unix")]
    permissions.set_readonly(false);
    permissions
}

pub fn processor_time(_process: u32) -> Option<std::time::Duration> {
    None
}

pub fn most_open_files() -> usize {
    usize::MAX
}

pub fn permissions_from_mode(_mode: u32) -> Option<Permissions> {
    None
}

/// Git writes paths in UTF-8 here. Other bytes name no file.
pub fn path_of(bytes: &[u8]) -> &Path {
    Path::new(str::from_utf8(bytes).unwrap_or("\u{fffd}"))
}

pub type Stream = File;

/// A pipe that carries both ways, whose other end becomes the worker's standard input.
pub fn stream_to(worker: &mut Command) -> io::Result<Stream> {
    let name = PathBuf::from(format!(r"\\.\pipe\{}", unique_name()));
    let wide: Vec<u16> = name.as_os_str().encode_wide().chain([0]).collect();
    let access = PIPE_ACCESS_DUPLEX | FILE_FLAG_FIRST_PIPE_INSTANCE;
    // SAFETY: the name ends with a zero, and the new handle is ours alone.
    let ours = unsafe {
        let pipe =
            CreateNamedPipeW(wide.as_ptr(), access, PIPE_REJECT_REMOTE_CLIENTS, 1, 64, 64, 0, ptr::null());
        HandleOrInvalid::from_raw_handle(pipe)
    };
    let ours = OwnedHandle::try_from(ours).map_err(|_| io::Error::last_os_error())?;
    worker.stdin(File::options().read(true).write(true).open(name)?);
    Ok(ours.into())
}

pub fn take_standard_input() -> io::Result<Stream> {
    let pipe = io::stdin().as_handle().try_clone_to_owned()?;
    let nothing = File::open("NUL")?;
    // SAFETY: the handles are open, and the new standard input is never closed.
    unsafe {
        checked(SetHandleInformation(io::stdin().as_raw_handle(), HANDLE_FLAG_INHERIT, 0))?;
        checked(SetStdHandle(STD_INPUT_HANDLE, nothing.into_raw_handle()))?;
    }
    Ok(pipe.into())
}

pub fn raw_status(exit_code: i32) -> i32 {
    exit_code
}

pub fn status_from(raw: i32) -> ExitStatus {
    ExitStatus::from_raw(raw as u32)
}

pub fn fork_for_each(_channel: &Channel, _work: impl Fn() -> io::Result<i32>) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

fn checked(succeeded: i32) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
