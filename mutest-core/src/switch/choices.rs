//! Sites that choose between values which the user's code has already made.

use super::{
    code::variant::ONLY,
    scalar::{Kind, Operand, Scalar, operand},
    shared_memory::Ending,
    state::{chosen, end, has_recorded_enough, hot, is_cold, is_hot, note},
};
use std::{any::type_name, mem::MaybeUninit};

/// A variable, or its neighbour. Both are primitives or shared references.
#[inline]
pub fn either<T>(key: u64, original: T, other: T) -> T {
    if is_cold(key) { original } else { choose_if_hot(key, original, other) }
}

#[cold]
#[inline(never)]
fn choose_if_hot<T>(key: u64, original: T, other: T) -> T {
    let (first, second) = (&original, &other);
    if is_hot(key) && takes_other(key, operand!(first: T), operand!(second: T)) { other } else { original }
}

#[inline(never)]
fn takes_other(key: u64, original: Operand, other: Operand) -> bool {
    if !has_recorded_enough(key) {
        note_pair(key, original, other);
    }
    chosen(key) != 0
}

#[inline(never)]
fn note_pair(key: u64, original: Operand, other: Operand) {
    let (original, other) = (Scalar::read(original), Scalar::read(other));
    note(key, |record| {
        record.left.add(original);
        record.right.add(other);
        match original.kind {
            Kind::Other => record.blind(),
            Kind::Text => record.mark(ONLY, original.text() != other.text()),
            _ => record.mark(ONLY, original != other),
        }
    });
}

/// The guard of a pattern that has matched `value`. `matches` tells, for each variant, whether it does too.
#[inline]
pub fn narrowed<T>(key: u64, value: &T, matches: &[bool]) -> bool {
    note_narrowed(key, operand!(value: T), matches)
}

#[inline(never)]
fn note_narrowed(key: u64, value: Operand, matches: &[bool]) -> bool {
    note(key, |record| {
        record.left.add(Scalar::read(value));
        matches.iter().zip(1..).for_each(|(matches, variant)| record.mark(variant, !matches));
    });
    usize::from(chosen(key)).checked_sub(1).is_none_or(|index| matches[index])
}

/// A constant table, or one of its changed copies. Unless [`row`] follows, any element may be read.
#[inline]
pub fn table<'t, T>(key: u64, is_indexed: bool, original: &'t T, copies: &[&'t T]) -> &'t T {
    if !hot(key) {
        return original;
    }
    usize::from(pick_table(key, is_indexed)).checked_sub(1).map_or(original, |index| copies[index])
}

#[inline(never)]
fn pick_table(key: u64, is_indexed: bool) -> u8 {
    if !is_indexed {
        note(key, |record| record.blind());
    }
    chosen(key)
}

/// An index into a table. `changed` has the row that each variant changes.
#[inline]
pub fn row<I>(key: u64, index: I, changed: &[usize]) -> I {
    if hot(key) {
        let place = &index;
        note_row(key, operand!(place: I), changed);
    }
    index
}

#[inline(never)]
fn note_row(key: u64, index: Operand, changed: &[usize]) {
    let index = Scalar::read(index);
    note(key, |record| match index.kind {
        Kind::Unsigned => {
            record.left.add(index);
            changed
                .iter()
                .zip(1..)
                .for_each(|(&row, variant)| record.mark(variant, index.bits == row as u128));
        }
        _ => record.blind(),
    });
}

/// The receiver of a dropped call in place of its result, if it is a primitive of that type or text.
#[inline]
pub fn unchanged<T: ?Sized, Output>(receiver: &T) -> Output {
    let mut result = MaybeUninit::<Output>::uninit();
    copy(operand!(receiver: T), type_name::<Output>(), result.as_mut_ptr().cast());
    // SAFETY: `copy` returns only after writing an `Output`.
    unsafe { result.assume_init() }
}

#[inline(never)]
fn copy(receiver: Operand, output: &str, at: *mut u8) {
    let value = Scalar::read(receiver);
    // SAFETY: `at` is a place for the type that `output` names.
    unsafe {
        match value.text() {
            Some(text) if output == type_name::<String>() && !value.in_some => {
                at.cast::<String>().write(text.into())
            }
            _ if receiver.type_name == output && value.write(output, at) => {}
            _ => end(Ending::Unswitchable),
        }
    }
}
