//! Sites at a call that stays as it was written, since the method may be anyone's. `a.min(b)` becomes
//! `computed(key, (), receiver(key, a).min(argument(key, held(key), b)))`. The switch sees the operands
//! go in, and a mutant overwrites the result, if they are of types that it knows.
#![allow(clippy::not_unsafe_ptr_arg_deref, reason = "a `Trusted` vouches for the pointers")]

use super::{
    code::{Code, variant::ONLY},
    compute::compute,
    operators::observe,
    scalar::{Operand, Scalar, operand},
    shared_memory::Ending,
    state::{chosen, end, hot, note},
    trusted::Trusted,
    values::store,
};
use std::cell::Cell;

// A site's key, with its receiver or its mutant's result. Nothing runs between putting and taking.
thread_local!(static HELD: Cell<(u64, Scalar)> = const { Cell::new((0, Scalar::OTHER)) });

/// A receiver, kept on the stack while the argument runs, since that may recurse, wait or return.
pub struct Held(Option<Scalar>);

#[inline]
pub fn receiver<T>(key: u64, value: T) -> T {
    if hot(key) {
        peek(Trusted(key), &value);
    }
    value
}

/// In place of [`receiver`], for one that cannot be moved.
#[inline]
pub fn peek<T: ?Sized>(Trusted(key): Trusted, place: *const T) {
    note_receiver(key, operand!(place: T));
}

#[inline]
pub fn held(Trusted(key): Trusted) -> Held {
    Held(if hot(key) { Some(take_held(key)) } else { None })
}

#[inline(never)]
fn take_held(key: u64) -> Scalar {
    let (owner, value) = HELD.replace((0, Scalar::OTHER));
    if owner == key { value } else { Scalar::OTHER }
}

#[inline]
pub fn argument<T>(key: u64, receiver: Held, value: T) -> T {
    if let Held(Some(receiver)) = receiver {
        let place = &value;
        settle(key, receiver, Scalar::read(operand!(place: T)));
    }
    value
}

#[inline]
pub fn computed<T>(Trusted(key): Trusted, _peeked: (), mut result: T) -> T {
    if chosen(key) != 0 {
        let place = &raw mut result;
        store(operand!(place: T), take_held(key));
    }
    result
}

/// Gives back the whole text in place of its trimmed part.
#[inline]
pub fn untrimmed<T>(Trusted(key): Trusted, _peeked: (), mut part: T) -> T {
    if hot(key) {
        let place = &raw mut part;
        untrim(key, operand!(place: T));
    }
    part
}

#[inline(never)]
fn note_receiver(key: u64, receiver: Operand) {
    match Code::of(key) {
        Code::Floor | Code::Ceil => settle(key, Scalar::read(receiver), Scalar::OTHER),
        _ => HELD.set((key, Scalar::read(receiver))),
    }
}

/// None of these methods can overflow.
#[inline(never)]
fn settle(key: u64, left: Scalar, right: Scalar) {
    let code = Code::of(key);
    note(key, |record| observe(record, code, left, right, true));
    HELD.set((key, compute(code.alternatives()[0], left, right, true).unwrap_or(Scalar::OTHER)));
}

#[inline(never)]
fn untrim(key: u64, part: Operand) {
    let (text, trimmed) = (take_held(key), Scalar::read(part));
    // Another `trim` may have consumed the text. It is alive if the part still borrows from it.
    let whole =
        (part.type_name == "&str" && !text.in_some && text.encloses(trimmed)).then(|| text.text()).flatten();
    note(key, |record| match whole {
        Some(_) => {
            record.left.add(text);
            record.mark(ONLY, text != trimmed);
        }
        None => record.blind(),
    });
    if chosen(key) != 0 {
        let Some(whole) = whole else { end(Ending::Unswitchable) };
        // SAFETY: `part` is a local `&str` that borrows from this same text.
        unsafe { (*part.pointer).cast_mut().cast::<&str>().write(whole) };
    }
}
