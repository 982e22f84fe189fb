//! Reads why a test run failed.

use super::{suite::Test, supervisor::Exit, worker::Run};
use crate::{report::KilledHow, secrets};
use mutest_core::mutant::{Catalog, Function};

const PANICKED_AT: &str = " panicked at ";
/// Starts as the allocator's own complaint does.
pub const OUT_OF_MEMORY: &str = "\nmemory allocation of more than the `memory` setting allows";
/// What std says where a fault has ended only the test's thread, as a stack overflow does under wine.
const THREAD_DIED: &str = "threads should not terminate unexpectedly";
const JOINED: [&str; 3] = ["Any { .. }", "JoinError::Panic", "a scoped thread panicked"];
const LINES_OF_ACCOUNT: usize = 8;

/// Whether it failed over something that another worker held.
pub fn is_contention(output: &str) -> bool {
    ["AddrInUse", "Address already in use", "Only one usage of each socket address"]
        .iter()
        .any(|sign| output.contains(sign))
}

pub fn is_full_disk(output: &str) -> bool {
    ["StorageFull", "No space left on device", "not enough space on the disk"]
        .iter()
        .any(|sign| output.contains(sign))
}

pub fn blames_surroundings(output: &str) -> bool {
    is_contention(output) || is_full_disk(output)
}

/// Running out of memory, stack or disk is slow to repeat, and a test does not do it by chance.
pub fn has_run_away(run: &Run) -> bool {
    is_out_of_memory(&run.output) || run.output.contains("has overflowed its stack") || run.is_out_of_disk
}

/// A limit of ours that may be why the run failed.
pub fn limit_met(run: &Run) -> Option<String> {
    if run.is_out_of_disk {
        return Some("the test wrote far more than it does with no mutant on".into());
    }
    run.effects.refused.last().map(|request| format!("the test was refused {request}"))
}

pub fn is_out_of_memory(output: &str) -> bool {
    output.contains("memory allocation of")
}

pub fn is_refusal(output: &str) -> bool {
    ["PermissionDenied", "Permission denied", "Operation not permitted"]
        .iter()
        .any(|sign| output.contains(sign))
}

pub fn is_out_of_threads(output: &str) -> bool {
    [
        "spawn thread",
        "spawn worker thread",
        "alternative stack",
        "Resource temporarily unavailable",
        "memory allocation of",
    ]
    .iter()
    .any(|sign| output.contains(sign))
}

/// The few lines that tell most.
pub fn account(run: &Run) -> Vec<String> {
    if run.timed_out {
        return vec![format!("it was stopped after {:.0?}", run.cost.time)];
    }
    let is_telling =
        |line: &&str| !line.trim().is_empty() && !line.starts_with("note: run with `RUST_BACKTRACE");
    let output = secrets::mask_parts(&run.output);
    let lines: Vec<_> =
        output.lines().filter(is_telling).take_while(|line| !line.starts_with("test result:")).collect();
    let panic = lines.iter().position(|line| line.contains(PANICKED_AT));
    let start = panic.unwrap_or(lines.len().saturating_sub(LINES_OF_ACCOUNT));
    let lines = lines[start..].iter().take_while(|line| panic.is_none() || **line != "failures:");
    let mut account: Vec<String> =
        lines.take(LINES_OF_ACCOUNT).map(|line| line.chars().take(300).collect()).collect();
    if is_out_of_threads(&run.output) {
        account.push("It may need more than the `memory` setting allows.".into());
    }
    account
}

pub fn killed_how(run: &Run, test: &Test, catalogs: &[Catalog]) -> KilledHow {
    if run.exit == Exit::Crashed || run.output.contains(THREAD_DIED) {
        return KilledHow::Crash;
    }
    let functions = |file: &str| {
        catalogs.iter().find(|catalog| catalog.file == file).map(|catalog| &catalog.functions[..])
    };
    how_it_panicked(&run.output, test.is_doctest(), run.raised_panic, functions)
}

/// `functions` gives those of a file of the code under test.
pub fn how_it_panicked<'a>(
    output: &str,
    is_doctest: bool,
    raised_by_switch: bool,
    functions: impl Fn(&str) -> Option<&'a [Function]>,
) -> KilledHow {
    let panics = output.split(PANICKED_AT).skip(1).map(|it| it.split_once('\n').unwrap_or((it, "")));
    // Joining a thread or a task only hands its panic on.
    let hands_on =
        |message: &str| message.lines().take(1).any(|it| JOINED.iter().any(|sign| it.contains(sign)));
    let last = panics.filter(|(_, message)| !hands_on(message)).last();
    let Some((place, message)) = last else { return KilledHow::Assertion };
    let mut parts = place.trim_end_matches(':').rsplitn(3, ':').skip(1);
    let (line, file) = (parts.next().and_then(|line| line.parse().ok()), parts.next().unwrap_or_default());
    let file = &*mutest_core::paths::with_slashes(file);
    let in_function = |functions: &[Function]| {
        functions.iter().any(|it| line.is_some_and(|line| it.location.spans_line(line)))
    };
    // A doctest's panics name its file, with lines of their own.
    let is_doctests_own = is_doctest && message.starts_with("assertion");
    let in_library =
        ["/library/core/", "/library/alloc/", "/library/std/"].iter().any(|part| file.contains(part));
    // An assertion that tracks its caller is placed here when it is passed as a function, as assert_cmd's are.
    let in_library = in_library && !file.ends_with("/core/src/ops/function.rs");
    let in_code =
        raised_by_switch || in_library || (functions(file).is_some_and(in_function) && !is_doctests_own);
    if in_code && !message.contains("did not contain expected string") {
        KilledHow::Panic
    } else {
        KilledHow::Assertion
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_librarys_check_is_an_assertion_though_std_is_named_as_its_place() {
        let how = |file: &str| {
            let output =
                format!("thread 't' panicked at /rustc/1/library/core/src/{file}:250:5:\nUnexpected stdout");
            how_it_panicked(&output, false, false, |_| None)
        };
        assert_eq!([how("ops/function.rs"), how("slice/index.rs")], [KilledHow::Assertion, KilledHow::Panic]);
    }

    #[test]
    fn the_panic_of_a_joined_thread_is_the_cause() {
        let output = "thread '<unnamed>' panicked at /rustc/1/library/core/src/str/mod.rs:5:5:\nout of bounds\n\
            thread 't' panicked at tests/t.rs:3:9:\ncalled `Result::unwrap()` on an `Err` value: Any { .. }\n";
        assert_eq!(how_it_panicked(output, false, false, |_| None), KilledHow::Panic);
    }
}
