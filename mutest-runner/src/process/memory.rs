//! Caps the memory of a program that does not cap itself, as one with the switch in it does.

use super::system;
use std::process::Command;

/// A command has no other place to hold its cap until it starts.
const CAP_VARIABLE: &str = "__MUTEST_MEMORY_CAP";
/// A mutant may start processes without end, each of which stays below the cap.
const CAPS_FOR_GROUP: u64 = 2;
/// The system has only so many processes to give, however small they are.
const LEAST_BYTES_OF_PROCESS: u64 = 2 << 20;

/// Ends the hold of glibc's arenas on what other threads have freed, such as syntax trees.
pub fn give_back_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes a number.
    unsafe {
        libc::malloc_trim(0)
    };
}

/// Linux and Windows refuse an allocation past it. Elsewhere only [`super::Process::try_wait`] enforces it.
pub fn cap_memory(command: &mut Command, bytes: u64) {
    #[cfg(unix)]
    system::limit_resources(command, bytes);
    if !cfg!(target_os = "linux") {
        watch_memory(command, bytes);
    }
}

/// Counts only the memory that is in use, where the cap of Linux also counts what is merely reserved.
pub fn watch_memory(command: &mut Command, bytes: u64) {
    command.env(CAP_VARIABLE, bytes.to_string());
}

pub(super) fn cap_of(command: &Command) -> Option<u64> {
    command.get_envs().find(|(name, _)| *name == CAP_VARIABLE)?.1?.to_str()?.parse().ok()
}

/// Whether a process of the group holds more than the cap, or all of them together hold far more.
pub fn is_past_cap(group: u32, cap: u64) -> bool {
    let sizes = system::resident_bytes(group);
    let total: u64 = sizes.iter().map(|&bytes| bytes.max(LEAST_BYTES_OF_PROCESS)).sum();
    sizes.iter().any(|&bytes| bytes > cap) || total > cap.saturating_mul(CAPS_FOR_GROUP)
}

#[cfg(target_os = "linux")]
#[test]
fn a_process_that_the_system_lets_grow_is_ended_past_its_cap() {
    use std::os::unix::process::ExitStatusExt;
    let mut growing = Command::new("tail");
    cap_memory(growing.arg("/dev/zero").stderr(std::process::Stdio::null()), 2 << 30);
    watch_memory(&mut growing, 16 << 20);
    let mut process = super::Process::start(&mut growing).unwrap();
    let status = std::iter::repeat_with(|| process.try_wait().unwrap()).flatten().next().unwrap();
    assert_eq!(status.signal(), Some(libc::SIGKILL));
}

#[cfg(target_os = "linux")]
#[test]
fn many_small_processes_are_ended_past_the_cap_of_their_group() {
    use std::os::unix::process::ExitStatusExt;
    let mut crowd = system::shell("for _ in $(seq 20); do sleep 20 & done; wait");
    watch_memory(&mut crowd, 16 << 20);
    let mut process = super::Process::start(&mut crowd).unwrap();
    let status = std::iter::repeat_with(|| process.try_wait().unwrap()).flatten().next().unwrap();
    assert_eq!(status.signal(), Some(libc::SIGKILL));
}
