//! Runs a survivor's tests again with the mutant off and on, and compares what their calls return.

use super::difference::{self, Difference};
use crate::{
    campaign::{
        Campaign,
        budget::Budget,
        test_text,
        trace::Sight,
        worker::{Mode, Worker},
    },
    error::Result,
};
use mutest_core::{
    mutant::Mutant,
    switch::{call_log::Logged, function_of},
};
use parking_lot::Mutex;
use std::{
    collections::{HashMap, HashSet, VecDeque},
    sync::Arc,
    time::Duration,
};

/// Explaining a survivor must cost little beside judging it.
const MOST_TESTS: usize = 12;
const MOST_TIME: Duration = Duration::from_millis(150);
/// A longer test is cut short, and its first calls are compared.
const MOST_STEPS: u64 = 3_000_000;
/// For the likeliest test, whose only call may be long.
const MOST_STEPS_OF_FIRST: u64 = 10_000_000;

/// A random result may be the same in two runs by chance. So a test whose calls vary must show a difference
/// against this many more runs with no mutant on, and any other against enough to repeat this many calls.
const MOST_REPEATS: usize = 12;
const CALLS_TO_SETTLE: usize = 4;

/// A function's mutants are judged close together, so older logs are rarely wanted again.
const MOST_KEPT_BYTES: usize = 8 << 20;

#[derive(Default)]
pub struct Observation {
    /// A call that a test makes, and that returned or did something else.
    pub reached_test: Option<Changed>,
    /// The same for a call of the mutant's own function.
    pub left_function: Option<Changed>,
    pub tests: usize,
    /// How many tests could have shown a difference.
    pub candidates: usize,
    pub tests_calls: Comparison,
    pub functions_calls: Comparison,
}

/// What is known of some calls in which no difference was found.
#[derive(Clone, Copy, Default)]
pub struct Comparison {
    pub equal: usize,
    /// Some were not seen in full, or the two runs made other calls.
    pub is_partial: bool,
}

#[derive(PartialEq)]
pub struct Changed {
    pub test: usize,
    pub function: String,
    pub arguments: String,
    /// The parameter that it changed otherwise, or `None` for its result.
    pub parameter: Option<String>,
    pub difference: Difference,
}

struct Log {
    calls: Vec<Logged>,
    is_complete: bool,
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
pub struct Observer {
    /// The oldest first.
    originals: Mutex<VecDeque<(Original, Arc<Log>)>>,
    /// The words of each test's code.
    words: Mutex<HashMap<usize, Arc<HashSet<String>>>>,
}

impl Observer {
    pub fn observe(&self, campaign: &Campaign, worker: &mut Worker, mutant: &Mutant) -> Result<Observation> {
        let (trace, switching) = (&campaign.trace, &mutant.switching);
        let cost = |test: usize| trace.costs[test].unwrap_or_default();
        let sight = |test| trace.sight(switching.observed_at, test);
        let visitors = trace.visits(switching.site).iter().map(|visit| visit.test);
        let could_differ = |test: &usize| !(switching.only_changes_value && sight(*test) == Sight::Same);
        let mut tests: Vec<_> =
            visitors.filter(|&test| campaign.pool.standings[test].judges()).filter(could_differ).collect();
        tests.sort_by_key(|&test| (sight(test), cost(test).steps));
        let mut seen = Observation { candidates: tests.len(), ..Observation::default() };
        let mut spent = Duration::ZERO;
        for test in tests.into_iter().take(MOST_TESTS) {
            // Steps, unlike the clock, give the same diagnosis on every machine.
            spent += cost(test).computing_time().min(MOST_TIME);
            let is_let_finish = seen.tests == 0 && cost(test).steps < MOST_STEPS_OF_FIRST;
            let steps = if is_let_finish { MOST_STEPS_OF_FIRST } else { MOST_STEPS };
            let budget = Budget::for_mutant(cost(test), campaign.pool.settings).with_steps(steps);
            let log = |worker: &mut Worker, is_on| -> Result<Log> {
                let run = worker.run(test, Mode::Observed { mutant, is_on }, budget)?;
                let (calls, is_complete) = Logged::read(&run.calls);
                Ok(Log {
                    bytes: run.calls.len() + size_of_val(&calls[..]),
                    calls,
                    is_complete: is_complete && run.passed(),
                })
            };
            let unmutated = |worker: &mut Worker, repeat| -> Result<Arc<Log>> {
                let key = Original { test, function: function_of(switching.site), steps, repeat };
                self.original(key, || log(worker, false))
            };
            let (original, mutated) = (unmutated(worker, 0)?, log(worker, true)?);
            let words = Arc::clone(
                self.words.lock().entry(test).or_insert_with(|| test_text::words(campaign, test).into()),
            );
            let is_tests_own = |call: &Logged| test_text::calls(&words, &call.function);
            let of_test = |original: &Log, mutated: &Log| {
                compare(test, original, mutated, |it| it.is_outermost, is_tests_own)
            };
            let of_function = |original: &Log, mutated: &Log| {
                compare(test, original, mutated, |it| it.is_mutants_function, |_| true)
            };
            let (mut reached, tests_calls) = of_test(&original, &mutated);
            let (mut left, functions_calls) = of_function(&original, &mutated);
            // Times and random data differ between any two runs.
            let mut is_steady = true;
            for repeat in 1..=MOST_REPEATS {
                let is_settled = is_steady && (repeat - 1) * original.calls.len() >= CALLS_TO_SETTLE;
                if is_settled || (reached.is_none() && (left.is_none() || seen.left_function.is_some())) {
                    break;
                }
                let again = unmutated(worker, repeat)?;
                is_steady &= again.calls == original.calls;
                seen.tests_calls.is_partial |=
                    reached.take_if(|it| of_test(&again, &mutated).0.as_ref() != Some(it)).is_some();
                seen.functions_calls.is_partial |=
                    left.take_if(|it| of_function(&again, &mutated).0.as_ref() != Some(it)).is_some();
            }
            seen.tests += 1;
            seen.tests_calls.add(tests_calls);
            seen.functions_calls.add(functions_calls);
            (seen.reached_test, seen.left_function) = (reached, seen.left_function.or(left));
            if seen.reached_test.is_some() || spent >= MOST_TIME {
                break;
            }
        }
        Ok(seen)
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

impl Observation {
    /// Whether every call of the mutant's function was seen to return and do the same.
    pub fn function_always_agreed(&self) -> bool {
        let Comparison { equal, is_partial } = self.functions_calls;
        self.left_function.is_none() && self.tests == self.candidates && equal > 0 && !is_partial
    }
}

impl Comparison {
    fn add(&mut self, other: Self) {
        self.equal += other.equal;
        self.is_partial |= other.is_partial;
    }
}

/// The first of the chosen calls that counts and differs. Once the runs make other calls, none can be paired.
fn compare(
    test: usize,
    original: &Log,
    mutated: &Log,
    is_chosen: fn(&&Logged) -> bool,
    counts: impl Fn(&Logged) -> bool,
) -> (Option<Changed>, Comparison) {
    let [before, after] = [original, mutated].map(|log| Vec::from_iter(log.calls.iter().filter(is_chosen)));
    let is_partial = !original.is_complete || !mutated.is_complete || before.len() != after.len();
    let mut comparison = Comparison { equal: 0, is_partial };
    for (before, after) in before.into_iter().zip(after) {
        if (&before.function, &before.arguments) != (&after.function, &after.arguments) {
            comparison.is_partial = true;
            break;
        }
        let of_result = difference::between(&before.result, &after.result).map(|it| (None, it));
        let of_effect = || {
            difference::between(&before.effect, &after.effect).map(|it| (Some(before.changed.clone()), it))
        };
        if let Some((parameter, difference)) = of_result.or_else(of_effect).filter(|_| counts(before)) {
            let (function, arguments) = (before.function.clone(), before.arguments.clone());
            return (Some(Changed { test, function, arguments, parameter, difference }), comparison);
        }
        comparison.equal += usize::from(before == after && before.is_whole);
        comparison.is_partial |= before != after || !before.is_whole;
    }
    (None, comparison)
}
