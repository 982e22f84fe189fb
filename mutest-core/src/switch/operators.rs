//! Sites with an operator. The original stays in the user's code and keeps charge of inference.
#![allow(clippy::not_unsafe_ptr_arg_deref, reason = "a `Trusted` vouches for the pointers")]

use super::{
    code::{Code, variant::*},
    compute::{Computed, Failure, compute, holds, neighbour, nudge},
    record::Record,
    scalar::{Operand, Scalar, operand},
    shared_memory::Ending,
    state::{
        chosen, end, has_recorded_enough, hot, is_cold, is_hot, note, overflow_checks, watched_progress,
    },
    trusted::Trusted,
};
use std::{
    any::{TypeId, type_name},
    cell::Cell,
    marker::PhantomData,
    mem::MaybeUninit,
};

/// The site is to run its original operator.
const ORIGINAL: u8 = 0;
/// The switch has done the operation.
const COMPUTED: u8 = u8::MAX;
/// The switch has done the comparison, with one of these answers.
pub const HOLDS: u8 = u8::MAX;
const FAILS: u8 = HOLDS - 1;

thread_local!(static RESULT: Cell<Scalar> = const { Cell::new(Scalar::OTHER) });

/// Says what the site is to do: run the original (0) or one of its own arms, [`take`] the result, or else
/// whether the comparison [`HOLDS`].
/// Pointers, not references, because an operand may be a packed field.
#[inline]
pub fn operate<L: ?Sized, R: ?Sized>(Trusted(key): Trusted, left: *const L, right: *const R) -> u8 {
    if is_cold(key) { ORIGINAL } else { decide_if_hot(key, left, right, false) }
}

/// Like [`operate`] for `left op= right`, which it carries out itself where it can.
#[inline]
pub fn assign<L: ?Sized, R>(Trusted(key): Trusted, left: *mut L, right: &R) -> u8 {
    if is_cold(key) { ORIGINAL } else { decide_if_hot::<L, R>(key, left, right, true) }
}

#[cold]
#[inline(never)]
fn decide_if_hot<L: ?Sized, R: ?Sized>(key: u64, left: *const L, right: *const R, assigns: bool) -> u8 {
    if is_hot(key) { decide(key, operand!(left: L), operand!(right: R), assigns) } else { ORIGINAL }
}

/// The operands of [`operate`] or [`assign`], where reaching them may run a user's `Deref` or `Index`.
pub struct Places<L: ?Sized, R: ?Sized>(Option<(*const L, *const R)>);

impl<L: ?Sized, R: ?Sized> Places<L, R> {
    pub const UNREAD: Self = Self(None);

    /// Whether the switch computes with these types, so that the site will not reach them again.
    #[inline]
    pub fn are_wanted(&self, key: u64) -> bool {
        computes(key, type_name::<L>(), type_name::<R>())
    }

    #[inline]
    pub fn at(left: *const L, right: *const R) -> Self {
        Self(Some((left, right)))
    }

    #[inline]
    pub fn operate(self, Trusted(key): Trusted) -> u8 {
        self.decide(key, false)
    }

    #[inline]
    pub fn assign(self, Trusted(key): Trusted) -> u8 {
        self.decide(key, true)
    }

    fn decide(self, key: u64, assigns: bool) -> u8 {
        const UNKNOWN: Operand = Operand { type_name: "", pointer: std::ptr::null() };
        match self.0 {
            Some((left, right)) => decide(key, operand!(left: L), operand!(right: R), assigns),
            None => decide(key, UNKNOWN, UNKNOWN, assigns),
        }
    }
}

#[inline(never)]
fn computes(key: u64, left: &str, right: &str) -> bool {
    let code = Code::of(key);
    (code.compares() || !has_own_arms(key))
        && compute(code, Scalar::example(left), Scalar::example(right), false).is_ok()
}

#[inline]
pub fn take<T>() -> T {
    let mut result = MaybeUninit::<T>::uninit();
    deliver(type_name::<T>(), result.as_mut_ptr() as *mut u8);
    // SAFETY: `deliver` returns only after writing a `T`.
    unsafe { result.assume_init() }
}

/// The operand of a dropped unary operator, if it has the operator's result type.
#[inline]
pub fn same<T, Output>(_: Trusted, operand: T) -> Output {
    if type_id::<T>() != type_id::<Output>() {
        end(Ending::Unswitchable);
    }
    // SAFETY: they are one type but for lifetimes, and an operator's result outlives no operand of its own type.
    unsafe { std::mem::transmute_copy(&std::mem::ManuallyDrop::new(operand)) }
}

/// Unlike `TypeId::of`, it takes a type with lifetimes, and passes over them. Two types may share a name.
fn type_id<T>() -> TypeId {
    trait Identified {
        fn id(&self) -> TypeId
        where
            Self: 'static;
    }
    impl<T> Identified for PhantomData<T> {
        fn id(&self) -> TypeId
        where
            Self: 'static,
        {
            TypeId::of::<T>()
        }
    }
    // SAFETY: only a lifetime changes, and the value holds nothing that could be borrowed.
    unsafe { std::mem::transmute::<&dyn Identified, &(dyn Identified + 'static)>(&PhantomData::<T>) }.id()
}

/// Records what other bounds would do to `(start..end).contains(item)`.
#[inline]
pub fn within<T, Item: ?Sized>(key: u64, start: &T, end: &T, item: &Item) {
    if hot(key) {
        note_bounds(key, [operand!(start: T), operand!(end: T), operand!(item: Item)].map(Scalar::read));
    }
}

#[inline(never)]
fn deliver(type_name: &str, at: *mut u8) {
    // SAFETY: `take` passes a place for the named type.
    if !unsafe { RESULT.get().write(type_name, at) } {
        end(Ending::Unswitchable);
    }
}

#[inline(never)]
fn decide(key: u64, left: Operand, right: Operand, assigns: bool) -> u8 {
    let (original, variant) = (Code::of(key), chosen(key));
    if !has_recorded_enough(key) {
        note_operands(key, left, right);
    }
    // Comparisons and assignments are computed even when traced, so that a place is evaluated once.
    if original.compares() {
        let code = original.variant(variant);
        calculate(key, code, left, right, false)
    } else if has_own_arms(key) || (variant == ORIGINAL && !assigns) {
        variant
    } else {
        calculate(key, original.variant(variant), left, right, assigns)
    }
}

#[inline(never)]
fn calculate(key: u64, code: Code, left: Operand, right: Operand, assigns: bool) -> u8 {
    match compute(code, Scalar::read(left), Scalar::read(right), overflow_checks()) {
        Ok(value) if code.compares() => answer(value.bits != 0),
        Ok(value) if settle(value, assigns.then_some(left)) => COMPUTED,
        _ if has_own_arms(key) || chosen(key) == ORIGINAL => chosen(key),
        failed => fail(failed),
    }
}

fn answer(holds: bool) -> u8 {
    if holds { HOLDS } else { FAILS }
}

/// Writes a value to its place, or else leaves it for [`take`]. False if it is not of the place's type.
#[inline(always)]
fn settle(value: Scalar, place: Option<Operand>) -> bool {
    let Some(place) = place else {
        RESULT.set(value);
        return true;
    };
    // SAFETY: `assign` passes a pointer to a writable place of the named type.
    unsafe { value.write(place.type_name, (*place.pointer).cast_mut()) }
}

fn has_own_arms(key: u64) -> bool {
    key as u8 & Code::OWN_ARMS != 0
}

#[inline(never)]
fn note_operands(key: u64, left: Operand, right: Operand) {
    let (a, b) = (Scalar::read(left), Scalar::read(right));
    match watched_progress() {
        Some((progress, step)) if Code::of(key).compares() => progress.compare(key, a, b, step),
        _ => note(key, |record| observe(record, Code::of(key), a, b, overflow_checks())),
    }
}

pub(super) fn fail(outcome: Computed) -> ! {
    match outcome {
        Err(Failure::Panics(message)) => super::state::raise(message),
        Err(Failure::IllTyped) => end(Ending::IllTyped),
        _ => end(Ending::Unswitchable),
    }
}

pub(super) fn observe(record: &mut Record, code: Code, a: Scalar, b: Scalar, checked: bool) {
    record.left.add(a);
    record.right.add(b);
    let original = compute(code, a, b, checked);
    if original == Err(Failure::Unknown) {
        return record.blind();
    }
    if code.compares() && holds(Code::Eq, a.order(b)) {
        record.ties += 1;
    }
    let differs = |outcome: Computed| outcome.is_err() || outcome != original;
    for (variant, &other) in (1..).zip(code.alternatives()) {
        if !record.differs_for(variant) {
            record.mark(variant, differs(compute(other, a, b, checked)));
        }
    }
    for (on_left, on_right, up) in [(LEFT_UP, RIGHT_UP, true), (LEFT_DOWN, RIGHT_DOWN, false)] {
        if !record.differs_for(on_left) {
            record.mark(on_left, differs(nudge(a, up, true).and_then(|a| compute(code, a, b, checked))));
        }
        if !record.differs_for(on_right) {
            record.mark(on_right, differs(nudge(b, up, true).and_then(|b| compute(code, a, b, checked))));
        }
    }
}

#[inline(never)]
fn note_bounds(key: u64, [start, end, item]: [Scalar; 3]) {
    note(key, |record| {
        record.left.add(item);
        if !start.is_like(item) {
            return record.blind();
        }
        let inclusive = Code::of(key) == Code::InclusiveEnd;
        let contains = |start: Scalar, end: Scalar| {
            holds(Code::Le, start.order(item))
                && holds(if inclusive { Code::Le } else { Code::Lt }, item.order(end))
        };
        let original = Ok(contains(start, end));
        for (on_start, on_end, up) in [(LEFT_UP, RIGHT_UP, true), (LEFT_DOWN, RIGHT_DOWN, false)] {
            record.mark(on_start, nudge(start, up, true).map(|start| contains(start, end)) != original);
            record.mark(on_end, nudge(end, up, true).map(|end| contains(start, end)) != original);
        }
        record.mark(ONLY, neighbour(end, !inclusive).map(|end| contains(start, end)) != original);
    });
}
