//! What macOS does otherwise than Linux. It takes a limit on a process's data, and does not enforce it.

use std::mem;

const MOST_PROCESSES: usize = 1024;

/// The footprint of the group's largest process, which counts compressed and swapped memory too.
pub fn resident_bytes(group: u32) -> Option<u64> {
    let footprint = |&process: &libc::pid_t| {
        // SAFETY: zeroes are a valid record, and the version that is asked for is its own.
        unsafe {
            let mut usage: libc::rusage_info_v2 = mem::zeroed();
            let result = libc::proc_pid_rusage(process, libc::RUSAGE_INFO_V2, (&raw mut usage).cast());
            (result == 0).then_some(usage.ri_phys_footprint)
        }
    };
    let mut processes: [libc::pid_t; MOST_PROCESSES] = [0; _];
    let bytes = size_of_val(&processes) as i32;
    // SAFETY: the size is that of the array.
    unsafe { libc::proc_listpgrppids(group as libc::pid_t, processes.as_mut_ptr().cast(), bytes) };
    processes.iter().take_while(|&&process| process != 0).filter_map(footprint).max()
}
