//! `cargo mutest verify`: makes each reported edit in a copy, rebuilds, and compares the verdicts.

mod rebuild;
mod sample;
mod selection;

use crate::cargo::rebuild::Arguments;
use crate::progress::Progress;
use crate::{
    error::{Error, Result},
    output::{BAD, GOOD, NOTE, STEP, say},
    report::count,
    report::{Report, Status},
    settings::Settings,
};
use parking_lot::Mutex;
use rebuild::{Found, Rebuilder};
use sample::Edit;
use std::{fs, path::Path, thread};

/// Each worker builds all the dependencies again, which only pays over many edits.
const EDITS_PER_WORKER: usize = 25;
const MOST_WORKERS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Comparison {
    Agrees,
    Differs,
    DoesNotCompile,
}

pub(crate) fn verify(
    workspace_root: &Path,
    target_directory: &Path,
    report: &Report,
    settings: &Settings,
    sample: Option<usize>,
) -> Result<()> {
    if sample == Some(0) {
        return Err(Error::Usage("`--sample 0` would check nothing".into()));
    }
    if !report.mutest.complete {
        return Err(Error::Gate("the report is of an interrupted run; run `cargo mutest` again".into()));
    }
    refuse_changed_sources(workspace_root, report)?;
    let edits = sample::choose(report, sample.unwrap_or(usize::MAX))?;
    if edits.is_empty() && report.mutest.scope.change_only {
        say(GOOD, "Verified", "nothing: the change had nothing to mutate");
        return Ok(());
    }
    if edits.is_empty() {
        return Err(Error::Unmutated("the report holds no verdict to check".into()));
    }
    crate::process::Access::announce(settings);
    say(STEP, "Verifying", format_args!("{} by rebuilding a copy", count(edits.len(), "verdict")));

    let arguments = Arguments::parse(&report.mutest.scope.cargo_arguments);
    let settings = Settings { seed: report.mutest.seed, ..settings.clone() };
    let progress = Mutex::new(Progress::new("Verifying", edits.len()));
    let (queue, testing) = (Mutex::new(edits.iter()), Mutex::new(()));
    let work = |worker: usize| {
        let name = format!("verify-{worker}");
        let cargo = crate::cargo::rebuild::Cargo::new(
            &name,
            workspace_root,
            target_directory,
            &arguments,
            &settings,
        )?;
        let rebuilder = Rebuilder::new(&cargo, report, &arguments, &testing)?;
        let check = |edit| {
            let found = rebuilder.check(edit)?;
            Ok(progress.lock().advance(|| compare(edit, found)))
        };
        std::iter::from_fn(|| queue.lock().next()).map(check).collect::<Result<Vec<_>>>()
    };
    let workers = (edits.len() / EDITS_PER_WORKER).clamp(1, settings.jobs().min(MOST_WORKERS));
    let comparisons = thread::scope(|scope| {
        let (work, queue) = (&work, &queue);
        let spawn = |worker| scope.spawn(move || work(worker).inspect_err(|_| *queue.lock() = [].iter()));
        let threads: Vec<_> = (0..workers).map(spawn).collect();
        let ends = threads.into_iter().map(|thread| thread.join());
        ends.map(|end| end.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect::<Result<Vec<_>>>()
    });
    drop(progress);
    conclude(&comparisons?.concat())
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
