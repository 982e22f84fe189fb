//! `cargo mutest verify`: makes each reported edit in a copy, rebuilds, and compares the verdicts.

use super::{arguments::LastReport, open_for_report};
use crate::{
    error::{Error, Result},
    output::{BAD, GOOD, NOTE, STEP, say},
    rebuild::{Found, edits::Edit, verify},
    report::{Status, count, words::place},
};
use std::num::NonZeroUsize;

#[derive(Clone, Copy, PartialEq)]
enum Comparison {
    Agrees,
    Differs,
    DoesNotCompile,
}

pub fn verify(last: &LastReport, sample: Option<NonZeroUsize>) -> Result<()> {
    let engine = open_for_report(last)?;
    let report = engine.last_report(last.report.as_deref())?;
    let edits = verify::sample(&engine.workspace, &report, sample.map_or(usize::MAX, Into::into))?;
    if let rebuilt @ 1.. = report.count_where(|mutant| mutant.rebuilt) {
        say(
            NOTE,
            "Left out",
            format_args!(
                "{} that a rebuild gave, as another is no second opinion",
                count(rebuilt, "verdict")
            ),
        );
    }
    if edits.is_empty() && report.mutest.scope.change_only {
        say(GOOD, "Verified", "nothing: the change had nothing to mutate");
        return Ok(());
    }
    if edits.is_empty() {
        return Err(Error::Unmutated("the report holds no verdict to check".into()));
    }
    say(STEP, "Verifying", format_args!("{} by rebuilding a copy", count(edits.len(), "verdict")));
    engine.cancellation().catch_signals();
    let mut comparisons = Vec::new();
    verify::check(&engine.workspace, &engine.settings, &report, &edits, |edit, found| {
        comparisons.push(compare(edit, found))
    })?;
    conclude(&comparisons)
}

fn compare(edit: &Edit, found: Found) -> Comparison {
    let mutant = edit.mutant;
    let show = |style, label, finding: &str| {
        let place = place(edit.file, mutant.location.start);
        let reported = format!("reported {:?}", mutant.status);
        say(style, label, format_args!("{} {place}: {}\n{reported}{finding}", mutant.id, mutant.description));
    };
    match found {
        Found::CompileError(_) if mutant.status == Status::CompileError => {}
        Found::CompileError(error) => {
            show(NOTE, "Not built", &format!("; the edit does not compile: {error}"));
            return Comparison::DoesNotCompile;
        }
        Found::Compiles => {
            show(BAD, "Differs", ", but the edit compiles");
            return Comparison::Differs;
        }
        Found::Agreement => {}
        Found::AgreementAlone(together) => {
            show(NOTE, "Shared state", &format!(", as with each test alone; in one process {together}"));
        }
        Found::Chance(other) => {
            show(NOTE, "By chance", &format!(", as in some runs of the rebuilt tests; in others {other}"));
        }
        Found::Difference(alone) => {
            show(BAD, "Differs", &format!(", but {alone}, also with each test alone"));
            return Comparison::Differs;
        }
    }
    Comparison::Agrees
}

fn conclude(comparisons: &[Comparison]) -> Result<()> {
    let [agreeing, differing, unbuilt] =
        [Comparison::Agrees, Comparison::Differs, Comparison::DoesNotCompile]
            .map(|kind| comparisons.iter().filter(|&&comparison| comparison == kind).count());
    let unbuilt = if unbuilt == 0 { String::new() } else { format!(", {unbuilt} did not compile") };
    let (style, label) = if differing == 0 { (GOOD, "Verified") } else { (BAD, "Checked") };
    let total = count(comparisons.len(), "verdict");
    say(style, label, format_args!("{total}: {agreeing} agree, {}{unbuilt}", count(differing, "difference")));
    if differing == 0 {
        return Ok(());
    }
    Err(Error::Gate(format!(
        "a rebuild contradicts {}. If tests changed since the run, run `cargo mutest` again",
        count(differing, "verdict")
    )))
}
