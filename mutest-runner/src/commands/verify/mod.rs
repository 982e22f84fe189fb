//! `cargo mutest verify`: makes each reported edit in a copy, rebuilds, and compares the verdicts.

pub(super) mod rebuild;
pub(super) mod sample;
mod selection;
pub(super) mod workers;

use super::project::Project;
use crate::{
    error::{Error, Result},
    output::{BAD, GOOD, NOTE, STEP, say},
    report::count,
    report::{Report, Status},
};
use rebuild::{Found, Rebuilder};
use sample::Edit;
use std::{fs, path::Path};

#[derive(Clone, Copy, PartialEq)]
enum Comparison {
    Agrees,
    Differs,
    DoesNotCompile,
}

pub(super) fn verify(project: &Project, report: &Report, sample: Option<usize>) -> Result<()> {
    if sample == Some(0) {
        return Err(Error::Usage("`--sample 0` would check nothing".into()));
    }
    if !report.mutest.complete {
        return Err(Error::Gate("the report is incomplete; run `cargo mutest` again".into()));
    }
    refuse_changed_sources(&project.workspace.root, report)?;
    let edits = sample::choose(report, sample.unwrap_or(usize::MAX))?;
    if edits.is_empty() && report.mutest.scope.change_only {
        say(GOOD, "Verified", "nothing: the change had nothing to mutate");
        return Ok(());
    }
    if edits.is_empty() {
        return Err(Error::Unmutated("the report holds no verdict to check".into()));
    }
    crate::process::Protection::announce(&project.settings);
    say(STEP, "Verifying", format_args!("{} by rebuilding a copy", count(edits.len(), "verdict")));

    let mut comparisons = Vec::new();
    let check = |rebuilder: &Rebuilder, edit: &Edit| rebuilder.check(edit);
    workers::each("Verifying", project, report, &edits, check, |edit, found| {
        comparisons.push(compare(edit, found))
    })?;
    conclude(&comparisons)
}

fn refuse_changed_sources(workspace_root: &Path, report: &Report) -> Result<()> {
    let is_same = |path: &str, source: &str| {
        let text = fs::read_to_string(workspace_root.join(path));
        text.is_ok_and(|text| text.trim_start_matches('\u{feff}').lines().eq(source.lines()))
    };
    let changed = report.files.iter().filter(|(path, file)| !is_same(path, &file.source));
    let changed: Vec<_> = changed.map(|(path, _)| &**path).collect();
    if changed.is_empty() {
        return Ok(());
    }
    Err(Error::Usage(format!(
        "{} changed since the report was made; run `cargo mutest` again",
        changed.join(", ")
    )))
}

fn compare(edit: &Edit, found: Found) -> Comparison {
    let (mutant, start) = (edit.mutant, edit.mutant.location.start);
    let show = |style, label, finding: &str| {
        let place = format!("{}:{}:{}", edit.file, start.line, start.column);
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
