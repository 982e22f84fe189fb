//! What makes the calls of instrumented code safe, though they pass pointers.

/// A site's key, from code that the instrumenter wrote.
#[derive(Clone, Copy)]
pub struct Trusted(pub(super) u64);

/// The user's operands must stand outside any `unsafe` block, whose end would drop their temporaries.
/// So the promise is made here, and the functions that rely on it take its result.
///
/// # Safety
/// The result goes straight to one call, as the instrumenter writes it. Each pointer that this call is given
/// is to a live place of its type, which it may read or, if the pointer is `*mut`, write. A receiver that was
/// noted lives until its method returns, and a `Call` is dropped before any that began earlier.
#[inline(always)]
pub const unsafe fn trusted(key: u64) -> Trusted {
    Trusted(key)
}
