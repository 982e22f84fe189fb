//! Sites that a value passes through, unchanged unless their mutant is on.

use super::{
    branches::{on, test},
    code::{Code, variant::*},
    compute::{compute, neighbour, nudge},
    operators::{fail, same},
    scalar::{Kind, Operand, Scalar, discriminant_of, operand, variant_of},
    shared_memory::Ending,
    state::{chosen, end, hot, is_cold, is_hot, note, overflow_checks, watched_progress},
    trusted::Trusted,
};
pub use std::ops::Bound;
use std::ops::RangeInclusive;

/// A numeric literal, a numeric constant or the end of a range.
#[inline]
pub fn number<T>(key: u64, value: T) -> T {
    if is_cold(key) { value } else { move_if_hot(key, value) }
}

#[cold]
#[inline(never)]
fn move_if_hot<T>(key: u64, mut value: T) -> T {
    if is_hot(key) {
        let place = &raw mut value;
        move_number(key, operand!(place: T), None);
    }
    value
}

#[inline]
pub fn inclusive<T>(key: u64, range: RangeInclusive<T>) -> RangeInclusive<T> {
    let (mut start, mut end) = range.into_inner();
    if hot(key) {
        let (first, last) = (&raw mut start, &raw mut end);
        move_number(key, operand!(last: T), Some(operand!(first: T)));
    }
    start..=end
}

#[inline]
pub fn flag(key: u64, value: bool) -> bool {
    value != on(key)
}

#[inline]
pub fn text(key: u64, value: &'static str) -> &'static str {
    if on(key) { "" } else { value }
}

/// Negates a `bool` result, and records it.
#[inline]
pub fn flip<T>(key: u64, value: T) -> T {
    seen(key, invert(key, value))
}

/// Negates a `bool`, unrecorded.
#[inline]
pub fn invert<T>(key: u64, mut value: T) -> T {
    if chosen(key) != 0 {
        let place = &raw mut value;
        let operand = operand!(place: T);
        let old = Scalar::read(operand);
        store(operand, if old.kind == Kind::Bool { old.with(old.bits ^ 1) } else { Scalar::OTHER });
    }
    value
}

/// Records a result, to be compared with the same test's result under the mutant.
#[inline]
pub fn seen<T>(key: u64, value: T) -> T {
    if hot(key) {
        let place = &value;
        note_result(key, operand!(place: T));
    }
    value
}

/// Records the answer of a comparison, which shows a boundary where the operands cannot be read.
#[inline]
pub fn compared(key: u64, answer: bool) -> bool {
    if hot(key) {
        note_answer(key, answer);
    }
    answer
}

#[inline(never)]
fn note_answer(key: u64, answer: bool) {
    if watched_progress().is_none() {
        note(key, |record| record.result(Scalar::flag(answer)));
    }
}

/// Records what a function returns.
#[inline]
pub(super) fn note_returned<T>(key: u64, value: T) -> T {
    if hot(key) {
        let place = &value;
        note_return(key, operand!(place: T), discriminant_of(place));
    }
    value
}

/// The bounds of `start..end` or of `start..=end`, as the key says, or else those of the other.
#[inline]
pub fn bounds<T>(key: u64, start: Bound<T>, end: T) -> (Bound<T>, Bound<T>) {
    let is_inclusive = (key as u8 == Code::InclusiveEnd as u8) != on(key);
    (start, if is_inclusive { Bound::Included(end) } else { Bound::Excluded(end) })
}

/// Records the verdict of a `filter`'s predicate.
#[inline]
pub fn tested<T>(key: u64, verdict: T) -> T {
    if hot(key) {
        let place = &verdict;
        let value = Scalar::read(operand!(place: T));
        if value.kind == Kind::Bool {
            test(key, value.bits != 0);
        }
    }
    verdict
}

/// The verdict of a predicate that is left out.
#[inline]
pub fn passed<T>(key: u64) -> T {
    same(Trusted(key), test(key, true))
}

#[inline(never)]
pub(super) fn store(place: Operand, value: Scalar) {
    // SAFETY: every caller made `place` from a mutable local.
    if !unsafe { value.write(place.type_name, (*place.pointer).cast_mut()) } {
        end(Ending::Unswitchable);
    }
}

#[inline(never)]
fn move_number(key: u64, place: Operand, range_start: Option<Operand>) {
    let (value, variant) = (Scalar::read(place), chosen(key));
    note(key, |record| record.left.add(value));
    if variant == 0 {
        return;
    }
    let moved = match Code::of(key) {
        Code::ExclusiveEnd => neighbour(value, true),
        Code::InclusiveEnd => neighbour(value, false),
        _ if variant == NEGATED => compute(Code::Neg, value, value, false),
        code => nudge(value, variant == UP, code == Code::Constant && overflow_checks()),
    };
    match (moved, range_start, neighbour(value, true)) {
        (Ok(moved), ..) => store(place, moved),
        // Nothing comes before the type's least value, so empty the range from its other end.
        (_, Some(start), Ok(after)) if Scalar::read(start) == value => store(start, after),
        (_, Some(_), Ok(_)) => {}
        _ => fail(moved),
    }
}

#[inline(never)]
pub(super) fn note_result(key: u64, result: Operand) {
    let value = Scalar::read(result);
    note(key, |record| {
        record.left.add(value);
        record.result(value);
    });
}

#[inline(never)]
fn note_return(key: u64, result: Operand, discriminant: isize) {
    let mut value = Scalar::read(result);
    if value.kind == Kind::Other {
        value = variant_of(result.type_name, discriminant);
    }
    note(key, |record| {
        record.unfinished -= 1;
        record.left.add(value);
        if value.kind == Kind::Other {
            record.blind();
        }
    });
}
