//! What one site saw during one test run. It is all integers with no padding, so any bytes are a valid record.

use super::scalar::{Kind, Scalar};
use std::{
    cell::UnsafeCell,
    fmt,
    sync::atomic::{AtomicI32, AtomicU32, AtomicU64, Ordering::*},
};

/// A site that has run this often in one test stops recording, and counts as not fully seen.
const ENOUGH: i32 = 20_000;
const SAMPLES: usize = 3;
const TEXT_BYTES: usize = 28;
/// Counted from the fields, so that padding would not compile.
const WORDS: usize = 4 + 2 * (SAMPLES * (2 + (TEXT_BYTES + 4) / 8) + 1);

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Record {
    /// A bit for each variant that gave another value than the original at least once.
    pub differs: u64,
    /// A bit for each variant whose value could not be told at least once, and the lowest for the results.
    pub unseen: u64,
    /// A hash of the results in order, to compare a mutant's run with the trace.
    pub results: u64,
    /// Evaluations that began and did not finish, because of a panic or an early return.
    pub unfinished: i32,
    /// How often the sides of a comparison were equal.
    pub ties: u32,
    pub left: Samples,
    pub right: Samples,
}

impl Record {
    pub fn to_words(self) -> [u64; WORDS] {
        // SAFETY: it is all integers, with no padding.
        unsafe { std::mem::transmute(self) }
    }

    pub fn from_words(words: [u64; WORDS]) -> Self {
        // SAFETY: as above.
        unsafe { std::mem::transmute(words) }
    }

    pub fn differs_for(&self, variant: u8) -> bool {
        self.differs >> variant & 1 == 1
    }

    /// An evaluation that did not finish leaves every variant in doubt.
    pub fn in_doubt(&self) -> u64 {
        if self.unfinished == 0 { self.unseen } else { u64::MAX }
    }

    pub fn saw_all_of(&self, variant: u8) -> bool {
        self.in_doubt() >> variant & 1 == 0
    }

    pub(super) fn mark(&mut self, variant: u8, differs: bool) {
        self.differs |= u64::from(differs) << variant;
    }

    pub fn saw_all_results(&self) -> bool {
        self.saw_all_of(0)
    }

    /// No variant's value could be told.
    pub(super) fn blind(&mut self) {
        self.unseen |= !1;
    }

    pub(super) fn result(&mut self, value: Scalar) {
        if matches!(value.kind, Kind::Other | Kind::Variant) {
            self.unseen = u64::MAX;
        }
        // The kind tells `None` from `Some(0)`, and gives a zero its weight.
        let Sample { kind, bits: [low, high], .. } = Sample::of(value);
        self.results = mixed(mixed(mixed(self.results, kind as u64), low), high);
    }
}

#[inline(always)]
fn mixed(hash: u64, word: u64) -> u64 {
    let product = (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ product >> 32
}

/// The first few distinct values.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Samples {
    values: [Sample; SAMPLES],
    /// One more than fits means that there were others.
    count: u64,
}

impl Samples {
    pub fn values(&self) -> &[Sample] {
        &self.values[..SAMPLES.min(self.count as usize)]
    }

    pub fn has_more(&self) -> bool {
        self.count as usize > SAMPLES
    }

    pub(super) fn add(&mut self, value: Scalar) {
        if !self.has_more() && value.kind != Kind::Other {
            self.insert(Sample::of(value));
        }
    }

    pub fn absorb(&mut self, other: &Self) {
        other.values().iter().for_each(|&sample| self.insert(sample));
        self.count = self.count.max(other.count).min(SAMPLES as u64 + 1);
    }

    fn insert(&mut self, sample: Sample) {
        if self.values().iter().all(|known| (known.kind, known.bits) != (sample.kind, sample.bits)) {
            if let Some(free) = self.values.get_mut(self.count as usize) {
                *free = sample;
            }
            self.count += 1;
        }
    }
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Sample {
    bits: [u64; 2],
    text: [u8; TEXT_BYTES],
    kind: u8,
    in_some: u8,
    spare: u16,
}

impl Sample {
    pub(super) fn of(value: Scalar) -> Self {
        let mut sample = Self { kind: value.kind as u8, in_some: value.in_some.into(), ..Self::default() };
        sample.bits = [value.bits as u64, (value.bits >> 64) as u64];
        if let Some(text) = value.text() {
            let start = &text.as_bytes()[..text.len().min(TEXT_BYTES)];
            sample.text[..start.len()].copy_from_slice(start);
            let hash =
                text.bytes().fold(0_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
            sample.bits = [hash, text.len() as u64];
        }
        sample
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bits = u128::from(self.bits[0]) | u128::from(self.bits[1]) << 64;
        let (open, close) = if self.in_some == 0 { ("", "") } else { ("Some(", ")") };
        out.write_str(open)?;
        match Kind::from_byte(self.kind) {
            Kind::Unsigned => write!(out, "{bits}"),
            Kind::Signed => write!(out, "{}", bits as i128),
            Kind::F32 => write!(out, "{:?}", f32::from_bits(bits as u32)),
            Kind::F64 => write!(out, "{:?}", f64::from_bits(bits as u64)),
            Kind::Bool => write!(out, "{}", bits != 0),
            Kind::Char => write!(out, "{:?}", char::from_u32(bits as u32).unwrap_or('?')),
            Kind::Duration => write!(out, "{:?}", super::scalar::duration(bits)),
            Kind::Text => {
                let length = self.bits[1] as usize;
                let start = self.text[..length.min(TEXT_BYTES)].utf8_chunks().next();
                let rest = if length > TEXT_BYTES { "…" } else { "" };
                write!(out, "{:?}{rest}", start.map_or("", |chunk| chunk.valid()))
            }
            Kind::Nothing => out.write_str("None"),
            Kind::Variant => out.write_str(["Some(..)", "Ok(..)", "Err(..)"][bits as usize % 3]),
            Kind::Other => out.write_str("?"),
        }?;
        out.write_str(close)
    }
}

/// A record's place in the shared memory.
#[repr(C)]
pub(super) struct Slot {
    pub key: AtomicU64,
    updates: AtomicI32,
    locked: AtomicU32,
    record: UnsafeCell<Record>,
}

// SAFETY: `locked` guards the record.
unsafe impl Sync for Slot {}

impl Slot {
    pub fn is_full(&self) -> bool {
        self.updates.load(Relaxed) >= ENOUGH
    }

    pub fn update(&self, change: impl FnOnce(&mut Record)) {
        // The holder may be a process that died, so the wait is bounded.
        for _ in 0..1000 {
            if self.is_full() {
                return;
            }
            if self.locked.swap(1, Acquire) == 0 {
                // SAFETY: the lock is held.
                change(unsafe { &mut *self.record.get() });
                self.updates.fetch_add(1, Relaxed);
                return self.locked.store(0, Release);
            }
            std::thread::yield_now();
        }
        self.updates.store(ENOUGH, Relaxed);
    }

    /// # Safety
    /// No test is running.
    pub unsafe fn take(&self) -> (u64, Record) {
        // SAFETY: no test is running.
        let mut record = unsafe { self.record.get().replace(Record::default()) };
        if (self.locked.swap(0, Relaxed) == 1) | (self.updates.swap(0, Relaxed) >= ENOUGH) {
            record.unseen = u64::MAX;
        }
        (self.key.swap(0, Relaxed), record)
    }
}
