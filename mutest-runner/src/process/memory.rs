//! Caps the memory of a program that does not cap itself, as one with the switch in it does.

use super::system;
use std::process::Command;

/// A command has no other place to hold its cap until it starts.
const CAP_VARIABLE: &str = "__MUTEST_MEMORY_CAP";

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

pub(super) fn is_past(group: u32, cap: u64) -> bool {
    system::resident_bytes(group).is_some_and(|bytes| bytes > cap)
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
