//! Chooses among the copies of a function that the compiler has accepted. Each holds one edit as a user would write it.

use super::{
    key::function_of,
    shared_memory::Ending,
    state::{chosen, end, hot, note, site},
};
use std::{future::Future, pin::Pin};

/// Whether the mutant that is on may be in the function that has this key.
#[inline(always)]
pub fn is_in(function: u64) -> bool {
    function_of(site()) == function_of(function)
}

/// Whether the function is to run the copy that holds this mutant.
#[inline(never)]
pub fn takes(key: u64, variant: u8) -> bool {
    let takes = chosen(key) == variant;
    if takes {
        note(key, |record| record.blind());
    }
    takes
}

/// Stands before code whose mutants only copies hold. With one of them on, only a build without its copy gets here.
#[inline]
pub fn reach(key: u64) {
    if hot(key) {
        note_reach(key);
    }
}

#[inline(never)]
fn note_reach(key: u64) {
    note(key, |record| record.blind());
    if chosen(key) != 0 {
        end(Ending::Unswitchable);
    }
}

/// Keeps a copy's variables out of the function's own stack frame.
#[inline(never)]
pub fn run<R>(copy: impl FnOnce() -> R) -> R {
    copy()
}

/// Computes the edited value of a constant. If that panics, the edit would not compile.
pub fn constant<T>(value: fn() -> T) -> T {
    std::panic::catch_unwind(value).unwrap_or_else(|_| end(Ending::IllTyped))
}

/// Keeps a copy's variables out of the function's own future.
pub fn boxed<F: Future>(copy: F) -> Pin<Box<F>> {
    Box::pin(copy)
}

/// Gives an `async` block its result type, in a branch that is never taken.
pub fn never<T>() -> T {
    unreachable!()
}

/// A primitive, or two values of one type. The command reads the probe's number from the compiler's error.
#[diagnostic::on_unimplemented(message = "mutest: probe {PROBE}")]
pub trait Holds<const PROBE: usize> {}

impl<T: ?Sized, const PROBE: usize> Holds<PROBE> for (&T, &T) {}

macro_rules! primitives {
    ($($primitive:ty)*) => {$(impl<const PROBE: usize> Holds<PROBE> for &$primitive {})*};
}

primitives!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 bool char);

pub fn probe<T: Holds<PROBE>, const PROBE: usize>(value: T) -> T {
    value
}
