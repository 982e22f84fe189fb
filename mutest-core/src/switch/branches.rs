//! Sites that choose what runs.

use super::{
    code::{Code, variant::*},
    scalar::Scalar,
    shared_memory::Ending,
    state::{chosen, end, hot, is_cold, is_hot, note, step_into},
};

/// The start of a function. Gives the number of the body's replacement, or zero.
#[inline]
pub fn enter(key: u64) -> u8 {
    let variant = begin(key);
    step_into(key);
    variant
}

/// The variant that is on here, or zero.
#[inline]
pub fn pick(key: u64) -> u8 {
    if is_cold(key) { 0 } else { note_visit(key) }
}

#[inline]
pub fn on(key: u64) -> bool {
    !is_cold(key) && note_visit(key) != 0
}

#[cold]
#[inline(never)]
fn note_visit(key: u64) -> u8 {
    if is_hot(key) {
        note(key, |_| {});
    }
    chosen(key)
}

/// Makes a move that skipped code would have made, where the borrow checker may rely on it.
/// That drops the value sooner than a rebuild would, so it refuses types whose drop has effects.
#[inline]
pub fn discard<T>(_: T) {
    if std::mem::needs_drop::<T>() {
        refuse_resource(std::any::type_name::<T>());
    }
}

#[inline(never)]
fn refuse_resource(type_name: &str) {
    let resources =
        ["::sync::", "::cell::Ref", "::fs::", "::io::", "::net::", "::process::", "Guard", "Sender"];
    if resources.iter().any(|part| type_name.contains(part)) {
        end(Ending::Unswitchable);
    }
}

/// A condition is written `test(key, runs(key) && condition)`.
#[inline]
pub fn runs(key: u64) -> bool {
    begin(key) == 0
}

#[inline]
pub fn test(key: u64, value: bool) -> bool {
    if is_cold(key) { value } else { decide_condition(key, value) }
}

#[cold]
#[inline(never)]
fn decide_condition(key: u64, value: bool) -> bool {
    if !is_hot(key) {
        return value;
    }
    note(key, |record| {
        record.unfinished -= 1;
        record.left.add(Scalar::flag(value));
        record.mark(if value { FALSE } else { TRUE }, true);
    });
    match chosen(key) {
        0 => value,
        forced => forced == TRUE,
    }
}

/// `a && b` is written `match left(key, runs_left(key) && a) { 0 => false, 1 => true, _ => right(key, b) }`.
#[inline]
pub fn runs_left(key: u64) -> bool {
    begin(key) != RIGHT_ALONE
}

#[inline]
pub fn left(key: u64, value: bool) -> u8 {
    const GO_ON: u8 = 2;
    let decides = value == (key as u8 == Code::Or as u8);
    let stops = if hot(key) { stops_at_left(key, value, decides) } else { decides };
    if stops { value as u8 } else { GO_ON }
}

#[inline(never)]
fn stops_at_left(key: u64, value: bool, decides: bool) -> bool {
    let stops = match chosen(key) {
        SWAP => !decides,
        LEFT_ALONE => true,
        RIGHT_ALONE => false,
        _ => decides,
    };
    note(key, |record| {
        record.left.add(Scalar::flag(value));
        if stops {
            record.unfinished -= 1;
            record.result(Scalar::flag(value));
            // These two would now evaluate the right side, whose value nobody has seen.
            record.unseen |= 1 << SWAP | 1 << RIGHT_ALONE;
        }
    });
    stops
}

#[inline]
pub fn right(key: u64, value: bool) -> bool {
    if hot(key) {
        note_right(key, value);
    }
    value
}

#[inline(never)]
fn note_right(key: u64, value: bool) {
    let overrules = value == (key as u8 == Code::Or as u8);
    note(key, |record| {
        record.unfinished -= 1;
        record.right.add(Scalar::flag(value));
        record.result(Scalar::flag(value));
        record.mark(SWAP, overrules);
        record.mark(LEFT_ALONE, overrules);
    });
}

/// Counts the site as reached before its code runs, since that code may panic or return.
#[inline(always)]
pub(super) fn begin(key: u64) -> u8 {
    if is_cold(key) { 0 } else { note_beginning(key) }
}

#[cold]
#[inline(never)]
fn note_beginning(key: u64) -> u8 {
    if is_hot(key) {
        note(key, |record| record.unfinished += 1);
    }
    chosen(key)
}
