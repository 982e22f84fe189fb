//! Runs one test again with a survivor off and on, and compares what its calls return.

use super::difference::{self, Difference};
use crate::{
    campaign::{
        budget::Budget,
        traced::Campaign,
        worker::{Mode, Worker},
    },
    error::Result,
    secrets,
};
use mutest_core::{
    mutant::Mutant,
    switch::{call_log::Logged, function_of, shared_memory::FunctionIndex},
};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use std::{
    collections::{HashMap, HashSet, VecDeque},
    sync::Arc,
};

/// A random result may be the same in two runs by chance. So a test whose calls vary must show a difference
/// against this many more runs with no mutant on, and any other against enough to repeat this many calls.
const MOST_REPEATS: usize = 12;
const CALLS_TO_SETTLE: usize = 4;

/// A function's mutants are judged close together, so older logs are rarely wanted again.
const MOST_KEPT_BYTES: usize = 8 << 20;

/// std's functions that hand on the result of a trait's method as it is.
const CALLED_THROUGH: [(&str, &str); 3] = [("from_str", "parse"), ("from", "into"), ("try_from", "try_into")];

/// What a test names when it sends a request to a router, has a runtime poll a future, or starts a program.
const SENDS_REQUEST: [&str; 8] =
    ["oneshot", "Request", "TestRequest", "TestServer", "TestClient", "reqwest", "request", "dispatch"];
const HAS_RUNTIME_POLL: [&str; 5] = ["await", "join", "try_join", "select", "block_on"];
const STARTS_PROGRAM: [&str; 4] = ["Command", "cargo_bin", "cargo_bin_cmd", "assert_cmd"];

/// An outermost call is not always the test's: std or a macro may have made it.
fn is_called(names: &HashSet<String>, function: &str) -> bool {
    names.contains(function)
        || CALLED_THROUGH.iter().any(|(method, caller)| *method == function && names.contains(*caller))
}

/// Whether the result of an outermost call gets to the test.
fn reaches_test(names: &HashSet<String>, call: &Logged) -> bool {
    let is_poll =
        call.function.starts_with("poll") && (call.result == "Pending" || call.result.starts_with("Ready("));
    match &*call.function {
        Logged::PRINTING => true,
        _ if is_poll && names_one(names, &HAS_RUNTIME_POLL) => false,
        function if is_called(names, function) => true,
        function => (call.is_async || function == "into_response") && names_one(names, &SENDS_REQUEST),
    }
}

fn names_one(names: &HashSet<String>, words: &[&str]) -> bool {
    words.iter().any(|word| names.contains(*word))
}

/// All that was printed, as the result of one call.
fn take_printed(calls: &mut Vec<Logged>) -> Logged {
    let parts = Vec::from_iter(calls.extract_if(.., |call| call.function == Logged::PRINTING));
    Logged {
        is_outermost: true,
        is_whole: parts.iter().all(|part| part.is_whole),
        function: Logged::PRINTING.into(),
        result: format!("\"{}\"", Vec::from_iter(parts.iter().map(|part| &*part.result)).join(" ")),
        ..Logged::default()
    }
}

/// What one test's calls show of a survivor.
#[derive(Clone, Serialize, Deserialize)]
pub struct CallComparison {
    pub(super) terms: Terms,
    /// A call that the test makes, and that returned or did something else.
    pub(super) reached_test: Option<Changed>,
    /// The same for a call of the mutant's own function.
    pub(super) left_function: Option<Changed>,
    pub(super) tests_calls: Comparison,
    pub(super) functions_calls: Comparison,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    /// Where to cut the test short.
    pub steps: u64,
    /// Whether a change in the mutant's own function is worth repeats to confirm it.
    pub minds_function: bool,
}

/// What is known of some calls in which no difference was found.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Comparison {
    pub equal: usize,
    /// Those that showed the same result or effect, in a test of which no call went unlogged.
    pub telling: usize,
    /// Some were not seen in full, or the two runs made other calls.
    pub is_partial: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Changed {
    pub function: String,
    pub arguments: String,
    /// The parameter that it changed otherwise, or `None` for its result.
    pub parameter: Option<String>,
    pub difference: Difference,
    /// A router made the call, and the test has only the response.
    pub is_handler: bool,
}

struct Log {
    calls: Vec<Logged>,
    is_complete: bool,
    /// Those that show its values are among them.
    entered: Vec<FunctionIndex>,
    /// Roughly, in memory.
    bytes: usize,
}

/// A run with no mutant on, which serves all the survivors of one function.
#[derive(Clone, Copy, PartialEq)]
struct Original {
    test: usize,
    function: u64,
    steps: u64,
    repeat: usize,
}

#[derive(Default)]
pub struct CallObserver {
    /// The oldest first.
    originals: Mutex<VecDeque<(Original, Arc<Log>)>>,
    /// The words of each test's code.
    words: Mutex<HashMap<usize, Arc<HashSet<String>>>>,
}

impl CallObserver {
    pub(super) fn compare(
        &self,
        campaign: &Campaign,
        worker: &mut Worker,
        mutant: &Mutant,
        test: usize,
        terms: Terms,
    ) -> Result<CallComparison> {
        let (Campaign { pool, trace, .. }, steps) = (campaign, terms.steps);
        let budget =
            Budget::for_mutant(trace.present_cost(pool, worker, test)?, &pool.settings).with_steps(steps);
        let words =
            Arc::clone(self.words.lock().entry(test).or_insert_with(|| pool.suite.names_in(test).into()));
        let run = |worker: &mut Worker, is_on| -> Result<Log> {
            let run = worker.run(test, Mode::Observed { mutant, is_on }, budget)?;
            let (mut calls, is_complete) = Logged::read(&run.calls);
            let printed = take_printed(&mut calls);
            if names_one(&words, &STARTS_PROGRAM) {
                calls.insert(0, printed);
            }
            Ok(Log {
                bytes: run.calls.len() + size_of_val(&calls[..]),
                calls,
                is_complete: is_complete && run.passed(),
                entered: run.entered,
            })
        };
        let unmutated = |worker: &mut Worker, repeat| -> Result<Arc<Log>> {
            let key = Original { test, function: function_of(mutant.switching.site), steps, repeat };
            self.original(key, || run(worker, false))
        };
        let (original, mutated) = (unmutated(worker, 0)?, run(worker, true)?);
        [&*original, &mutated]
            .iter()
            .for_each(|log| pool.run_stats.note_detours(test, mutant.id, &log.entered));
        let is_tests_own = |call: &Logged| reaches_test(&words, call);
        let of_test = |original: &Log| compare(original, &mutated, |it| it.is_outermost, is_tests_own);
        let of_function = |original: &Log| compare(original, &mutated, |it| it.is_mutants_function, |_| true);
        let (mut reached_test, mut tests_calls) = of_test(&original);
        let (mut left_function, mut functions_calls) = of_function(&original);
        // Times and random data differ between any two runs.
        let mut is_steady = true;
        for repeat in 1..=MOST_REPEATS {
            let is_settled = is_steady && (repeat - 1) * original.calls.len() >= CALLS_TO_SETTLE;
            if is_settled || (reached_test.is_none() && (left_function.is_none() || !terms.minds_function)) {
                break;
            }
            let again = unmutated(worker, repeat)?;
            is_steady &= again.calls == original.calls;
            tests_calls.is_partial |=
                reached_test.take_if(|it| of_test(&again).0.as_ref() != Some(it)).is_some();
            functions_calls.is_partial |=
                left_function.take_if(|it| of_function(&again).0.as_ref() != Some(it)).is_some();
        }
        if let Some(changed) = &mut reached_test {
            changed.is_handler = !is_called(&words, &changed.function);
        }
        Ok(CallComparison { terms, reached_test, left_function, tests_calls, functions_calls })
    }

    fn original(&self, key: Original, run: impl FnOnce() -> Result<Log>) -> Result<Arc<Log>> {
        if let Some((_, known)) = self.originals.lock().iter().rfind(|(other, _)| *other == key) {
            return Ok(Arc::clone(known));
        }
        let log = Arc::new(run()?);
        let mut originals = self.originals.lock();
        originals.push_back((key, Arc::clone(&log)));
        let mut bytes: usize = originals.iter().map(|(_, log)| log.bytes).sum();
        while let Some((_, oldest)) = originals.pop_front_if(|_| bytes > MOST_KEPT_BYTES) {
            bytes -= oldest.bytes;
        }
        Ok(log)
    }
}

impl Comparison {
    pub(super) fn add(&mut self, other: Self) {
        self.equal += other.equal;
        self.telling += other.telling;
        self.is_partial |= other.is_partial;
    }
}

/// The first of the chosen calls that counts and differs. Once the runs make other calls, none can be paired.
fn compare(
    original: &Log,
    mutated: &Log,
    is_chosen: fn(&&Logged) -> bool,
    counts: impl Fn(&Logged) -> bool,
) -> (Option<Changed>, Comparison) {
    let [before, after] = [original, mutated].map(|log| Vec::from_iter(log.calls.iter().filter(is_chosen)));
    let is_partial = !original.is_complete || !mutated.is_complete || before.len() != after.len();
    let mut comparison = Comparison { is_partial, ..Comparison::default() };
    for (before, after) in before.into_iter().zip(after) {
        if (&before.function, &before.arguments) != (&after.function, &after.arguments) {
            return (None, Comparison { is_partial: true, telling: 0, ..comparison });
        }
        let between =
            |one, other| difference::between(&secrets::mask_parts(one), &secrets::mask_parts(other));
        let of_result = between(&before.result, &after.result).map(|it| (None, it));
        let of_effect =
            || between(&before.effect, &after.effect).map(|it| (Some(before.changed.clone()), it));
        if let Some((parameter, difference)) = of_result.or_else(of_effect).filter(|_| counts(before)) {
            let (function, arguments) = (before.function.clone(), secrets::mask_parts(&before.arguments));
            return (
                Some(Changed { function, arguments, parameter, difference, is_handler: false }),
                comparison,
            );
        }
        comparison.equal += usize::from(before == after && before.is_whole);
        let shows_something =
            !before.effect.is_empty() || !["", "_", "()", "Ok(())"].contains(&&*before.result);
        comparison.telling += usize::from(before == after && shows_something && !is_partial);
        comparison.is_partial |= before != after || !before.is_whole;
    }
    (None, comparison)
}

#[test]
fn a_poll_is_the_tests_own_only_if_no_runtime_can_have_made_it() {
    let reaches = |function: &str, result: &str, words: &[&str]| {
        let call = Logged { function: function.into(), result: result.into(), ..Logged::default() };
        reaches_test(&words.iter().map(|&word| word.into()).collect(), &call)
    };
    assert!(reaches("poll", "Pending", &["poll"]));
    assert!(!reaches("poll", "Ready(())", &["poll", "await"]));
    assert!(reaches("poll_orders", "3", &["poll_orders", "await"]));
}
