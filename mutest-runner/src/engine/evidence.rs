//! Gathers what the gate's findings rest on: tests on the old code, and a search for inputs.

use super::{Engine, base::Base};
use crate::{
    campaign::Test,
    compare::{Comparison, Difference},
    error::{Error, Result},
    gate::{Affected, Reach},
    process::Protection,
    red::{self, RedResult},
    report::{Report, Suggestions},
    suggest,
};
use mutest_core::mutant::Id;
use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    time::Duration,
};

/// The search ends sooner once every mutant has a test, or after so many tries.
const SEARCH_TIME: Duration = Duration::from_secs(40);
const MOST_TRIES: u64 = 10_000;
const MOST_TESTS: usize = 30;

impl Engine {
    /// Reproduces the differences on whose way no test fails on the old code.
    pub(super) fn reproduce_unnoticed(
        &self,
        comparison: &mut Comparison,
        base: &Base,
        affected: &Affected,
        now: &Reach,
    ) -> Result<()> {
        // A test that is as it was passes on the old code, or the base could not have been judged.
        let edited_tests = |difference: &Difference| -> BTreeSet<(&str, &str)> {
            let tests = difference.mutants.iter().flat_map(|&id| now.of(id));
            tests.filter(|test| affected.has_edited(test)).map(label_and_name).collect()
        };
        let tests = Vec::from_iter(BTreeSet::from_iter(comparison.differences.iter().flat_map(edited_tests)));
        let results = match tests.is_empty() {
            true => Vec::new(),
            false => red::on_earlier_code(&self.workspace, base.changeset, &tests)?,
        };
        let results: BTreeMap<_, _> = tests.into_iter().zip(results).collect();
        // One that does not even compile there uses what the change adds.
        let is_noticed = |difference: &Difference| {
            edited_tests(difference).iter().any(|test| !matches!(results[test], RedResult::Passes))
        };
        self.reproduce(comparison, base, |difference| !is_noticed(difference))
    }

    pub(super) fn search_for_tests(&self, report: &Report, mutants: &HashSet<Id>) -> Result<Suggestions> {
        let survivors =
            Vec::from_iter(report.results().filter(|(_, it)| mutants.contains(&it.id) && !it.rebuilt));
        if survivors.is_empty() || !Protection::of_system().is_complete() {
            return Ok(Suggestions::default());
        }
        let request = suggest::Request {
            report,
            survivors: &survivors,
            time: SEARCH_TIME,
            most_tries: MOST_TRIES,
            most_tests: MOST_TESTS,
        };
        let found = suggest::suggest(&self.workspace.for_search(), &self.settings_for_search(), &request)?;
        if let Some(cause) = found.cancelled {
            return Err(Error::Cancelled(cause));
        }
        let tests = found.tests.into_iter().map(|proven| proven.test).collect();
        Ok(Suggestions { tests, no_input_found: found.no_input_found, ..Suggestions::default() })
    }
}

fn label_and_name(test: &Test) -> (&str, &str) {
    (&test.target, &test.name)
}
