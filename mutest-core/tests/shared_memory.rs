//! The table of records outlives the processes that write to it, however they end.

#![cfg(unix)]

use memmap2::MmapMut;
use mutest_core::switch::shared_memory::SharedMemory;
use std::time::Duration;

const SITES: u64 = 500;

/// Reaches every site, and gives those that the table then has.
fn reach_all(shared: SharedMemory) -> Vec<u64> {
    for key in keys() {
        shared.note(key, |record| record.ties += 1);
    }
    // SAFETY: one process at a time uses the table.
    unsafe { shared.take_records() }.into_iter().map(|(key, _)| key).collect()
}

fn keys() -> impl Iterator<Item = u64> {
    (1..=SITES).map(|site| site.wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

#[test]
fn a_process_that_is_killed_hides_no_site_from_later_runs() {
    let file = tempfile::tempfile().unwrap();
    file.set_len(SharedMemory::bytes_for(SITES as usize) as u64).unwrap();
    // SAFETY: the file is this test's own, and is zeroed.
    let mut memory = unsafe { MmapMut::map_mut(&file) }.unwrap();
    // SAFETY: the mapping has that size, and lasts to the end of the test.
    let shared = unsafe { SharedMemory::create(memory.as_mut_ptr(), SITES as usize) };
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        // SAFETY: this program has no other test, so no other thread holds a lock.
        let child = unsafe { libc::fork() };
        assert!(child >= 0);
        if child == 0 {
            loop {
                reach_all(shared);
            }
        }
        std::thread::sleep(Duration::from_micros(random.u64(..2_000)));
        // SAFETY: the child is this test's own.
        unsafe {
            libc::kill(child, libc::SIGKILL);
            libc::waitpid(child, std::ptr::null_mut(), 0);
            shared.take_records();
        }
        assert_eq!(reach_all(shared), Vec::from_iter(keys()));
    }
}
