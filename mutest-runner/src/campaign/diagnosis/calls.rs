//! Says what became of the calls that were compared with the mutant off and on.

use super::{
    call_comparison::Changed,
    difference::{Difference, shortened},
    observation::Observation,
};
use crate::{campaign::traced::Campaign, report::count};
use mutest_core::switch::call_log::Logged;

const ADVICE: &str =
    "another input (`cargo mutest suggest` looks for one), or accept the mutant if it is equivalent.";

pub fn unchecked(campaign: &Campaign, (test, changed): &(usize, Changed)) -> String {
    let subject = match (&changed.parameter, &*changed.difference.path) {
        _ if changed.function == Logged::PRINTING => "what it prints".into(),
        (None, _) if changed.is_handler => "the response".into(),
        (None, "") => "the result".into(),
        (None, path) => format!("the result's `{}`", path.trim_start_matches('.')),
        (Some(parameter), path) => format!("`{parameter}{path}` after the call"),
    };
    format!("{}, and the test passed. Assert on {subject}.", account(campaign, *test, changed))
}

pub fn left_function(campaign: &Campaign, (test, changed): &(usize, Changed), seen: &Observation) -> String {
    format!("{}, {}", account(campaign, *test, changed), masking(seen))
}

/// Goes on from a sentence about what the mutant did.
pub fn masking(seen: &Observation) -> String {
    // A function whose results tell nothing is called for its effects, which only a test can look at.
    let is_for_effects = seen.left_function.is_none() && seen.functions_calls.telling == 0;
    let lead = if is_for_effects { "Assert on what it changes or sends, use" } else { "Use" };
    format!("but that was not seen to reach a test. {}. {lead} {ADVICE}", results(seen))
}

pub fn results(seen: &Observation) -> String {
    let (equal, is_partial) = (seen.tests_calls.equal, seen.tests_calls.is_partial);
    let tests = match seen.tests < seen.candidates {
        true => format!("{} of the {} tests", seen.tests, seen.candidates),
        false => "the tests".into(),
    };
    match (equal, is_partial) {
        (0, _) => format!("The results of the calls in {tests} could not be compared"),
        (_, true) => {
            format!("{} in {tests} returned the same, and others could not be compared", count(equal, "call"))
        }
        (_, false) => format!("Every call in {tests} returned the same"),
    }
}

fn account(campaign: &Campaign, test: usize, changed: &Changed) -> String {
    let Changed {
        function, arguments, parameter, difference: Difference { path, original, mutated }, ..
    } = changed;
    let (test, arguments) = (&campaign.pool.tests[test].name, shortened(arguments, 0));
    if function == Logged::PRINTING {
        return format!("In `{test}`, the program prints {original}, but {mutated} under the mutant");
    }
    let outcome = match (parameter, path.trim_start_matches('.')) {
        (None, "") => "returns".into(),
        (None, field) => format!("returns a value whose `{field}` is"),
        (Some(parameter), _) => format!("leaves `{parameter}{path}` as"),
    };
    format!("In `{test}`, `{function}({arguments})` {outcome} {original}, but {mutated} under the mutant")
}
