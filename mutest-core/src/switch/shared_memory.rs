//! Memory that the campaign shares with a test and all of its child processes.

use super::{
    progress::Progress,
    record::{Record, Slot},
};
use std::sync::atomic::{
    AtomicU8, AtomicU32, AtomicU64, AtomicUsize,
    Ordering::{Relaxed, Release},
};

/// The `site` that makes every site hot.
pub const TRACING: u64 = u64::MAX;

/// Room for the most calls that are logged, each with the longest texts.
const LOG_BYTES: usize = 8 << 20;

/// A number that threads and processes share. Nothing is ordered by it.
#[repr(transparent)]
pub struct Word(AtomicU64);

impl Word {
    pub const fn new(value: u64) -> Self {
        Self(AtomicU64::new(value))
    }

    #[inline(always)]
    pub fn get(&self) -> u64 {
        access::load(&self.0)
    }

    #[inline(always)]
    pub fn set(&self, value: u64) {
        access::store(&self.0, value);
    }
}

/// The instructions that relaxed accesses compile to. Every call of every function reads a word, and as
/// an atomic that costs several calls unoptimised.
#[cfg(all(any(debug_assertions, mutest_command), target_arch = "x86_64"))]
mod access {
    use std::{
        arch::asm,
        sync::atomic::{AtomicU8, AtomicU64},
    };

    #[inline(always)]
    pub fn load(word: &AtomicU64) -> u64 {
        let value;
        // SAFETY: the word is aligned, so this is an atomic load.
        unsafe {
            asm!("mov {}, [{}]", lateout(reg) value, in(reg) word, options(nostack, readonly, preserves_flags))
        };
        value
    }

    #[inline(always)]
    pub fn store(word: &AtomicU64, value: u64) {
        // SAFETY: the word is aligned, so this is an atomic store.
        unsafe { asm!("mov [{}], {}", in(reg) word, in(reg) value, options(nostack, preserves_flags)) };
    }

    #[inline(always)]
    pub fn raise(flag: &AtomicU8) {
        // SAFETY: a store of one byte is atomic.
        unsafe { asm!("mov byte ptr [{}], 1", in(reg) flag, options(nostack, preserves_flags)) };
    }
}

#[cfg(not(all(any(debug_assertions, mutest_command), target_arch = "x86_64")))]
mod access {
    use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};

    #[inline(always)]
    pub fn load(word: &AtomicU64) -> u64 {
        word.load(Relaxed)
    }

    #[inline(always)]
    pub fn store(word: &AtomicU64, value: u64) {
        word.store(value, Relaxed);
    }

    #[inline(always)]
    pub fn raise(flag: &AtomicU8) {
        flag.store(1, Relaxed);
    }
}

/// Why the switch ended a test's process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    OutOfSteps = 1,
    IllTyped,
    Unswitchable,
}

#[repr(C, align(64))]
pub struct Header {
    pub site: Word,
    pub variant: Word,
    pub steps: Word,
    pub step_limit: Word,
    pub overflow_checks: Word,
    pub memory_limit: Word,
    pub file_size_limit: Word,
    /// Set when the switch panics on behalf of a mutated operator, as the operator itself would have.
    pub raised_panic: Word,
    /// Whether a function with two bodies takes the instrumented one even if the mutant is elsewhere.
    pub wakes_all: Word,
    pub logs_calls: Word,
    /// Zero until a thread has claimed the log, and then one more than its length.
    log_end: AtomicUsize,
    ending: Word,
    capacity: Word,
    used: AtomicUsize,
    /// Functions that a trace has no more to learn from. Two that share a place cost only speed.
    asleep: [Word; ASLEEP_PLACES],
    /// By [`FunctionIndex`]: whether a function has been entered. Reused verdicts rest on this being complete.
    entered: [AtomicU8; ENTRIES],
    /// A run that this watches has a step limit of zero, so that every step is shown to it.
    pub progress: Progress,
}

const ASLEEP_PLACES: usize = 256;
const ENTRIES: usize = 1 << u16::BITS;

/// Stands for a function, and by chance for another too.
pub type FunctionIndex = u16;

#[inline(always)]
pub const fn function_index(key: u64) -> FunctionIndex {
    (key >> 8) as FunctionIndex
}

impl Header {
    /// Lets a traced function, as [`super::function_of`] names it, take its plain body.
    pub fn put_to_sleep(&self, function: u64) {
        self.asleep[function as usize % ASLEEP_PLACES].set(!function);
    }

    #[inline(always)]
    pub(super) fn is_asleep(&self, function: u64) -> bool {
        self.asleep[function as usize % ASLEEP_PLACES].get() == !function
    }

    pub fn has_sleepers(&self) -> bool {
        self.asleep.iter().any(|place| place.get() != 0)
    }

    pub fn end_all_sleep(&self) {
        self.asleep.iter().for_each(|place| place.set(0));
    }

    #[inline(always)]
    pub fn mark_entered(&self, key: u64) {
        access::raise(&self.entered[function_index(key) as usize]);
    }

    /// In order, and forgets them.
    ///
    /// # Safety
    /// No test is running.
    pub unsafe fn take_entered(&self) -> Vec<FunctionIndex> {
        const BLOCK: usize = 128;
        // SAFETY: no test is running.
        let table = unsafe { &mut *(&raw const self.entered as *mut [[u8; BLOCK]; ENTRIES / BLOCK]) };
        let mut entered = Vec::new();
        for (index, block) in table.iter_mut().enumerate().filter(|(_, block)| **block != [0; BLOCK]) {
            entered.extend(
                (0..BLOCK).filter(|&at| block[at] != 0).map(|at| (index * BLOCK + at) as FunctionIndex),
            );
            *block = [0; BLOCK];
        }
        entered
    }
}

/// A header, a hash table of records by site, the list of the table's used slots, and the log of calls.
#[derive(Clone, Copy)]
pub struct SharedMemory<'a> {
    pub header: &'a Header,
    slots: &'a [Slot],
    used_slots: &'a [AtomicU32],
    log: &'a [AtomicU8],
}

impl<'a> SharedMemory<'a> {
    fn capacity_for(sites: usize) -> usize {
        (sites * 4 + 1024).next_power_of_two()
    }

    pub fn bytes_for(sites: usize) -> usize {
        size_of::<Header>()
            + Self::capacity_for(sites) * (size_of::<Slot>() + size_of::<AtomicU32>())
            + LOG_BYTES
    }

    /// # Safety
    /// `memory` is a zeroed, page-aligned, writable mapping of `bytes_for(sites)` that outlives `'a`.
    pub unsafe fn create(memory: *mut u8, sites: usize) -> Self {
        // SAFETY: by the contract, and zeroes are a valid header.
        unsafe {
            (*memory.cast::<Header>()).capacity.set(Self::capacity_for(sites) as u64);
            Self::at(memory)
        }
    }

    /// # Safety
    /// `memory` maps shared memory that was made by `create`, and outlives `'a`.
    pub unsafe fn at(memory: *mut u8) -> Self {
        // SAFETY: by the contract. Every part is made of integers and changes only through cells.
        unsafe {
            let header = &*memory.cast::<Header>();
            let capacity = header.capacity.get() as usize;
            let slots = memory.add(size_of::<Header>()).cast::<Slot>();
            Self {
                header,
                slots: std::slice::from_raw_parts(slots, capacity),
                used_slots: std::slice::from_raw_parts(slots.add(capacity).cast(), capacity),
                log: std::slice::from_raw_parts(
                    slots.add(capacity).cast::<AtomicU32>().add(capacity).cast(),
                    LOG_BYTES,
                ),
            }
        }
    }

    pub(super) fn slot(self, key: u64) -> Option<&'a Slot> {
        let mask = self.slots.len() - 1;
        let mut index = (key >> 8) as usize & mask;
        loop {
            let slot = &self.slots[index];
            let mut owner = slot.key.load(Relaxed);
            if owner == 0 {
                // A table that always has free slots keeps this search finite.
                if self.header.used.load(Relaxed) > mask - mask / 8 {
                    return None;
                }
                // It is listed first. If the process ended with it taken but not listed, its site
                // would seem to be reached by no later run.
                self.used_slots.get(self.header.used.fetch_add(1, Relaxed))?.store(index as u32, Relaxed);
                owner = slot.key.compare_exchange(0, key, Release, Relaxed).unwrap_or_else(|other| other);
                if owner == 0 {
                    return Some(slot);
                }
            }
            if owner == key {
                return Some(slot);
            }
            index = (index + 1) & mask;
        }
    }

    /// Gives whether the site had recorded enough already.
    pub fn note(self, key: u64, change: impl FnOnce(&mut Record)) -> bool {
        let Some(slot) = self.slot(key) else { return false };
        let was_full = slot.is_full();
        if !was_full {
            slot.update(change);
        }
        was_full
    }

    /// True for the first thread that asks.
    pub(super) fn claim_log(self) -> bool {
        self.header.log_end.compare_exchange(0, 1, Relaxed, Relaxed).is_ok()
    }

    pub fn append_to_log(self, text: &str) {
        let start = self.header.log_end.load(Relaxed).saturating_sub(1);
        let Some(room) = self.log.get(start..start + text.len()) else { return };
        room.iter().zip(text.bytes()).for_each(|(place, byte)| place.store(byte, Relaxed));
        self.header.log_end.store(start + text.len() + 1, Relaxed);
    }

    pub fn take_log(self) -> String {
        let length = self.header.log_end.swap(0, Relaxed).saturating_sub(1);
        String::from_utf8_lossy(&Vec::from_iter(self.log.iter().take(length).map(|byte| byte.load(Relaxed))))
            .into()
    }

    pub fn end(self, ending: Ending) {
        self.header.ending.set(ending as u64);
    }

    pub fn take_ending(self) -> Option<Ending> {
        let code = self.header.ending.get();
        self.header.ending.set(0);
        [Ending::OutOfSteps, Ending::IllTyped, Ending::Unswitchable]
            .into_iter()
            .find(|&end| end as u64 == code)
    }

    /// The sites that the running test has reached so far, each with whether it has recorded enough.
    pub fn sites_reached(self) -> impl Iterator<Item = (u64, bool)> {
        self.used().map(|slot| (slot.key.load(Relaxed), slot.is_full()))
    }

    /// One that two threads asked for at once may come twice.
    fn used(self) -> impl Iterator<Item = &'a Slot> {
        let listed = self.used_slots.iter().take(self.header.used.load(Relaxed));
        let slots = listed.filter_map(|index| self.slots.get(index.load(Relaxed) as usize));
        slots.filter(|slot| slot.key.load(Relaxed) != 0)
    }

    /// Empties the table.
    ///
    /// # Safety
    /// No test is running.
    pub unsafe fn take_records(self) -> Vec<(u64, Record)> {
        // SAFETY: by the contract.
        let records = self.used().map(|slot| unsafe { slot.take() }).collect();
        // The list goes last, so that another process can finish what this one was killed in.
        self.header.used.store(0, Release);
        records
    }
}
