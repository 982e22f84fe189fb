//! What the switch asks of Windows.

use std::{
    ffi::OsString,
    fs::File,
    os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle, RawHandle},
    ptr,
};

#[link(name = "kernel32")]
unsafe extern "system" {
    fn CreateFileMappingW(
        file: RawHandle,
        security: *const u8,
        protection: u32,
        size_high: u32,
        size_low: u32,
        name: *const u16,
    ) -> HandleOrNull;
    fn MapViewOfFile(mapping: RawHandle, access: u32, high: u32, low: u32, bytes: usize) -> *mut u8;
    safe fn GetCurrentProcess() -> RawHandle;
    fn TerminateProcess(process: RawHandle, code: u32) -> i32;
    safe fn SetErrorMode(mode: u32) -> u32;
    fn CreateJobObjectW(security: *const u8, name: *const u16) -> HandleOrNull;
    fn SetInformationJobObject(job: RawHandle, class: i32, limits: &JobLimits, bytes: u32) -> i32;
    fn AssignProcessToJobObject(job: RawHandle, process: RawHandle) -> i32;
}

/// `JOBOBJECT_EXTENDED_LIMIT_INFORMATION`.
#[derive(Default)]
#[repr(C)]
struct JobLimits {
    times: [i64; 2],
    flags: u32,
    working_set: [usize; 2],
    processes: u32,
    affinity: usize,
    classes: [u32; 2],
    counters: [u64; 6],
    process_memory: usize,
    other_memory: [usize; 3],
}

/// Ends the process without running anything more of it.
pub fn exit(code: i32) -> ! {
    // SAFETY: the handle is this process's own.
    unsafe { TerminateProcess(GetCurrentProcess(), code as u32) };
    std::process::abort()
}

pub fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name)
}

/// Maps the whole file, shared and for good.
pub fn map(file: &File) -> Option<*mut u8> {
    const PAGE_READWRITE: u32 = 4;
    const FILE_MAP_WRITE: u32 = 2;
    // SAFETY: the file is open, sizes of zero stand for all of it, and a view outlives its mapping's handle.
    let memory = unsafe {
        let mapping =
            CreateFileMappingW(file.as_raw_handle(), ptr::null(), PAGE_READWRITE, 0, 0, ptr::null());
        let mapping = OwnedHandle::try_from(mapping).ok()?;
        MapViewOfFile(mapping.as_raw_handle(), FILE_MAP_WRITE, 0, 0, 0)
    };
    (!memory.is_null()).then_some(memory)
}

/// Caps this process and each that it starts, and keeps a crash from opening a dialog.
pub fn limit_resources(memory_bytes: u64) {
    const NO_DIALOGS: u32 = 3;
    const EXTENDED_LIMITS: i32 = 9;
    const LIMIT_PROCESS_MEMORY: u32 = 0x100;
    SetErrorMode(NO_DIALOGS);
    let process_memory = memory_bytes.try_into().unwrap_or(usize::MAX);
    let limits = JobLimits { flags: LIMIT_PROCESS_MEMORY, process_memory, ..JobLimits::default() };
    // SAFETY: the size is that of `limits`. A job lasts as long as a process is in it.
    unsafe {
        let Ok(job) = OwnedHandle::try_from(CreateJobObjectW(ptr::null(), ptr::null())) else { return };
        SetInformationJobObject(job.as_raw_handle(), EXTENDED_LIMITS, &limits, size_of::<JobLimits>() as u32);
        AssignProcessToJobObject(job.as_raw_handle(), GetCurrentProcess());
    }
}

/// Windows has no such limit.
pub fn limit_file_size(_bytes: u64) {}
