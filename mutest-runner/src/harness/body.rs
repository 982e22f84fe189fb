//! Calls one test function, in this process, as libtest would.

use super::registry::Named;
use std::{
    any::Any,
    env,
    io::{self, Write},
    process::ExitCode,
    sync::LazyLock,
    thread,
};

/// Instrumented frames are larger, and recursion that fits libtest's 2 MiB must go on fitting.
pub static STACK_BYTES: LazyLock<usize> = LazyLock::new(|| {
    env::var("RUST_MIN_STACK").ok().and_then(|bytes| bytes.parse().ok()).unwrap_or(16 << 20)
});

/// Whether it passed. Why not is on standard error.
pub fn run(test: &Named) -> bool {
    let thread = thread::Builder::new().name(test.name.clone()).stack_size(*STACK_BYTES);
    let body = test.body;
    // Under a memory cap there may be no room for a stack. libtest falls back likewise.
    let ended = thread.spawn(body).map_or_else(|_| std::panic::catch_unwind(body), |thread| thread.join());
    let _ = io::stdout().flush();
    match (ended, test.should_panic) {
        (ended, None) => ended.is_ok_and(|code| code == ExitCode::SUCCESS),
        (Ok(_), Some(_)) => {
            let (file, line, column) = test.place;
            eprintln!("note: test did not panic as expected at {file}:{line}:{column}");
            false
        }
        (Err(_), Some("")) => true,
        (Err(payload), Some(expected)) => says(&*payload, expected),
    }
}

fn says(payload: &dyn Any, expected: &str) -> bool {
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    match owned.or_else(|| payload.downcast_ref::<&str>().copied()) {
        Some(message) if message.contains(expected) => return true,
        Some(message) => {
            eprintln!("note: panic did not contain expected string\n      panic message: {message:?}")
        }
        None => eprintln!("note: expected panic with string value, found non-string value"),
    }
    eprintln!(" expected substring: {expected:?}");
    false
}
