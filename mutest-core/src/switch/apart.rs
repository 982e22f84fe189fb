//! Keeps instrumented bodies out of the optimiser's way.

/// Runs a function's instrumented body, so that its plain body is still inlined as it was.
#[cold]
#[inline(never)]
pub fn apart<R>(body: impl FnOnce() -> R) -> R {
    body()
}

/// The same where the instrumented body must be fast too.
#[inline(never)]
pub fn beside<R>(body: impl FnOnce() -> R) -> R {
    body()
}
