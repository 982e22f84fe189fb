//! Chooses the tests whose calls may explain a survivor, and sums up what they show.

use super::call_comparison::{CallComparison, CallObserver, Changed, Comparison, Terms};
use crate::{
    campaign::{trace::ValueDiff, traced::Campaign, worker::Worker},
    error::Result,
};
use mutest_core::mutant::Mutant;
use std::{collections::HashMap, time::Duration};

/// Explaining a survivor must cost little beside judging it.
const MOST_TESTS: usize = 12;
const MOST_TIME: Duration = Duration::from_millis(150);
/// A longer test is cut short, and its first calls are compared.
const MOST_STEPS: u64 = 3_000_000;
/// For the likeliest test, whose only call may be long.
const MOST_STEPS_OF_FIRST: u64 = 10_000_000;

/// By test.
pub type CallComparisons = HashMap<usize, CallComparison>;

#[derive(Default)]
pub struct Observation {
    /// A test, with a call of its own that returned or did something else.
    pub reached_test: Option<(usize, Changed)>,
    /// The same for a call of the mutant's own function.
    pub left_function: Option<(usize, Changed)>,
    pub tests: usize,
    /// How many tests could have shown a difference.
    pub candidates: usize,
    pub tests_calls: Comparison,
    pub functions_calls: Comparison,
    /// What the rest was made from.
    pub comparisons: CallComparisons,
}

impl Observation {
    /// A test that has its look among `earlier` does not run.
    pub fn of(
        campaign: &Campaign,
        observer: &CallObserver,
        worker: &mut Worker,
        mutant: &Mutant,
        mut earlier: CallComparisons,
    ) -> Result<Self> {
        let (trace, switching) = (&campaign.trace, &mutant.switching);
        let cost = |test: usize| trace.costs[test].unwrap_or_default();
        let value_diff = |test| trace.value_diff(switching.observed_at, test);
        let visitors = trace.visits(switching.site).iter().map(|visit| visit.test);
        let could_differ =
            |test: &usize| !(switching.only_changes_value && value_diff(*test) == ValueDiff::Same);
        let mut tests: Vec<_> =
            visitors.filter(|&test| campaign.pool.states[test].judges()).filter(could_differ).collect();
        tests.sort_by_key(|&test| (value_diff(test), cost(test).steps));
        let mut seen = Self { candidates: tests.len(), ..Self::default() };
        let mut spent = Duration::ZERO;
        for test in tests.into_iter().take(MOST_TESTS) {
            // Steps, unlike the clock, give the same diagnosis on every machine.
            spent += cost(test).computing_time().min(MOST_TIME);
            let is_let_finish = seen.tests == 0 && cost(test).steps < MOST_STEPS_OF_FIRST;
            let steps = if is_let_finish { MOST_STEPS_OF_FIRST } else { MOST_STEPS };
            let terms = Terms { steps, minds_function: seen.left_function.is_none() };
            let comparison = match earlier.remove(&test).filter(|comparison| comparison.terms == terms) {
                Some(comparison) => comparison,
                None => observer.compare(campaign, worker, mutant, test, terms)?,
            };
            seen.add(test, comparison);
            if seen.reached_test.is_some() || spent >= MOST_TIME {
                break;
            }
        }
        Ok(seen)
    }

    fn add(&mut self, test: usize, comparison: CallComparison) {
        let in_test = |changed: &Option<Changed>| changed.clone().map(|changed| (test, changed));
        self.tests += 1;
        self.tests_calls.add(comparison.tests_calls);
        self.functions_calls.add(comparison.functions_calls);
        self.reached_test = in_test(&comparison.reached_test);
        self.left_function = self.left_function.take().or_else(|| in_test(&comparison.left_function));
        self.comparisons.insert(test, comparison);
    }

    /// Whether every call of the mutant's function was seen to return and do the same.
    pub fn function_always_agreed(&self) -> bool {
        let Comparison { equal, is_partial, .. } = self.functions_calls;
        self.left_function.is_none() && self.tests == self.candidates && equal > 0 && !is_partial
    }
}
