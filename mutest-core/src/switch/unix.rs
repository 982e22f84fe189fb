//! What the switch asks of Unix.

use std::{ffi::OsString, fs::File, os::fd::AsRawFd};

unsafe extern "C" {
    fn mmap(at: *mut u8, bytes: usize, protection: i32, flags: i32, file: i32, offset: isize) -> *mut u8;
    fn getrlimit(resource: i32, limits: *mut [usize; 2]) -> i32;
    fn setrlimit(resource: i32, limits: *const [usize; 2]) -> i32;
    safe fn _exit(code: i32) -> !;
}

/// Ends the process without running anything more of it.
pub fn exit(code: i32) -> ! {
    _exit(code)
}

#[cfg(not(all(mutest_command, target_os = "linux")))]
pub fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name)
}

/// A test may clear the environment of a program that it starts. The test leads their group.
#[cfg(all(mutest_command, target_os = "linux"))]
pub fn variable(name: &str) -> Option<OsString> {
    use std::os::unix::ffi::OsStringExt;
    unsafe extern "C" {
        safe fn getpgrp() -> i32;
    }
    std::env::var_os(name).or_else(|| {
        let variables = std::fs::read(format!("/proc/{}/environ", getpgrp())).ok()?;
        let mut variables = variables.split(|&byte| byte == 0);
        let value = variables.find_map(|pair| pair.strip_prefix(name.as_bytes())?.strip_prefix(b"="))?;
        Some(OsString::from_vec(value.to_vec()))
    })
}

/// Maps the whole file, shared and for good.
pub fn map(file: &File) -> Option<*mut u8> {
    const READ_AND_WRITE: i32 = 3;
    const SHARED: i32 = 1;
    let bytes = file.metadata().ok()?.len() as usize;
    // SAFETY: a new mapping of a whole open file.
    let memory = unsafe { mmap(std::ptr::null_mut(), bytes, READ_AND_WRITE, SHARED, file.as_raw_fd(), 0) };
    (memory as isize != -1).then_some(memory)
}

/// Done here and not between fork and exec, so that the campaign can use the faster `posix_spawn`.
pub fn limit_resources(memory_bytes: u64) {
    const DATA: i32 = 2;
    const CORE: i32 = 4;
    #[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
    extend_main_stack();
    for (resource, cap) in [(DATA, memory_bytes as usize), (CORE, 0)] {
        let mut limits = [0; 2];
        // SAFETY: an `rlimit` is two words, the soft limit first.
        unsafe {
            if getrlimit(resource, &mut limits) == 0 {
                setrlimit(resource, &[limits[0].min(cap), limits[1]]);
            }
        }
    }
}

/// Instrumented frames are larger, and what fitted on the main thread's stack must go on fitting.
/// A shell's `ulimit` forbids raising the limit, so the stack runs on into a mapping below it.
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
fn extend_main_stack() {
    const STACK: i32 = 3;
    /// It asks for the address of some bytes near the top of that stack.
    const AT_RANDOM: usize = 25;
    /// Private and anonymous, a stack, and only where nothing is mapped yet.
    const FLAGS: i32 = 0x22 | 0x100 | 0x10_0000;
    /// The system leaves twice as much free below the stack.
    const EXTENSION: usize = 64 << 20;
    unsafe extern "C" {
        safe fn getauxval(kind: usize) -> usize;
    }
    let mut limits = [0; 2];
    // SAFETY: an `rlimit` is two words, and the mapping replaces nothing.
    unsafe {
        if getrlimit(STACK, &mut limits) == 0 && limits[0] < EXTENSION {
            let end = getauxval(AT_RANDOM).saturating_sub(limits[0] / 4 * 3) & !0xffff;
            mmap(end.saturating_sub(EXTENSION) as *mut u8, EXTENSION, 3, FLAGS, -1, 0);
        }
    }
}

/// A write past it ends the process. A process that serves several tests may be given more again.
pub fn limit_file_size(bytes: u64) {
    const FILE_SIZE: i32 = 1;
    let mut limits = [0; 2];
    // SAFETY: as above.
    unsafe {
        if getrlimit(FILE_SIZE, &mut limits) == 0 {
            setrlimit(FILE_SIZE, &[limits[1].min(bytes.try_into().unwrap_or(usize::MAX)), limits[1]]);
        }
    }
}
