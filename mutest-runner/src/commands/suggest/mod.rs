//! `suggest`: tests that kill the last run's undetected mutants.

mod kept;
mod print;

use super::{
    arguments::{LastReport, Part},
    asked::Asked,
    project::Project,
    rerun::recorded_selection,
};
use crate::{
    cargo::Selection,
    error::{Error, Result},
    output,
    policy::Accepted,
    process::catch_interruptions,
    report::{Report, count},
    settings::Seconds,
    suggest::{self, Outcome, Request, write},
};
use kept::Kept;
use mutest_core::mutant::Id;
use std::{collections::HashSet, num::NonZeroUsize, path::PathBuf};

#[derive(clap::Args)]
pub struct SuggestOptions {
    /// Take only the mutants in these source files or folders
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Give only the calls, and leave the expected values to the specification
    #[arg(long)]
    blind: bool,
    /// Add the tests to the sources
    #[arg(long)]
    write: bool,
    /// How long to search at most. Building and proving come on top
    #[arg(long, value_name = "SECONDS", default_value = "60", allow_negative_numbers = true)]
    time: Seconds,
    /// Stop after about this many inputs, which unlike a time gives the same tests on every machine
    #[arg(long, value_name = "N")]
    tries: Option<u64>,
    /// Suggest at most this many tests
    #[arg(long, value_name = "N", default_value = "25")]
    max_tests: NonZeroUsize,
    /// How many processes search at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    last: LastReport,
}

pub fn suggest(options: &SuggestOptions) -> Result<()> {
    let last = &options.last;
    let first = Project::of_report(last)?;
    let _lock = first.workspace.lock()?;
    let mut stored = first.last_report(last.report.as_deref())?;
    let mut report = stored.clone();
    Accepted::load(&first.workspace.root)?.apply(&mut report);
    let folder = last.report.clone().or(first.last_report_path()).unwrap_or_default();
    let mut project = as_in_run(&report, last)?;
    project.settings.jobs = options.jobs.or(project.settings.jobs);
    let asked = Asked::resolve(&project, &options.files, &Part::default())?;
    if let Some(file) =
        options.files.iter().find(|_| !report.results().any(|(file, it)| asked.names(file, it.location)))
    {
        return Err(Error::Usage(format!("the last run has no mutants in `{}`", file.display())));
    }

    let crates = project.workspace.crates();
    let added = write::added_since(&report, &crates);
    let has_test = |id: Id| added.iter().any(|ids| ids.contains(&&*id.to_string()));
    let undetected =
        report.results().filter(|(file, it)| it.status.is_undetected() && asked.names(file, it.location));
    let (rebuilt, switched): (Vec<_>, Vec<_>) = undetected.partition(|(_, mutant)| mutant.rebuilt);
    if !rebuilt.is_empty() {
        output::note(&format!(
            "the search needs the switch, so it leaves out {}; see `cargo mutest tasks`",
            count(rebuilt.len(), "rebuilt mutant")
        ));
    }
    let (waiting, survivors): (Vec<_>, Vec<_>) =
        switched.into_iter().partition(|(_, mutant)| has_test(mutant.id));
    let most_tests = options.max_tests.get().saturating_sub(added.len());
    // Searching again for what was not found would add to the tests by chance alone.
    let is_repeat = !waiting.is_empty()
        && (most_tests == 0 || survivors.iter().all(|(_, it)| report.no_input_found(it).is_some()));
    if !waiting.is_empty() {
        let (tests, mutants) = (count(added.len(), "suggested test"), count(waiting.len(), "mutant"));
        output::note(&format!(
            "the sources have {tests} for {mutants} since the last run; `cargo mutest` judges them"
        ));
    }
    if survivors.is_empty() || is_repeat {
        return print::nothing(&report, options, waiting.is_empty() && rebuilt.is_empty());
    }

    catch_interruptions();
    let request = Request {
        report: &report,
        survivors: &survivors,
        crates: &crates,
        time: options.time.0,
        most_tries: options.tries.unwrap_or(u64::MAX),
        most_tests: most_tests.max(1),
    };
    let kept = Kept::new(&project.workspace, &project.settings, &request);
    let outcome = match kept.recall().filter(|it| options.write && !it.tests.is_empty()) {
        Some(shown) => shown,
        None => suggest::suggest(&mut project.workspace, &project.settings, &request)?,
    };
    kept.keep(&outcome)?;
    record(&mut stored, &outcome, survivors.iter().map(|(_, mutant)| mutant.id).collect());
    stored.write(&if folder.is_dir() { folder } else { folder.with_file_name("") })?;
    let written = if options.write {
        write::add(&outcome.tests, options.blind, &crates, &project.workspace.root)
    } else {
        Ok(())
    };
    print::outcome(&report, &outcome, options, options.write && written.is_ok())?;
    written?;
    outcome.interrupted_by.map_or(Ok(()), |signal| Err(Error::Interrupted(signal)))
}

/// With the run's packages and features. Its test filters would hide the new tests, which are never doctests.
fn as_in_run(report: &Report, last: &LastReport) -> Result<Project> {
    let given = Selection { manifest_path: last.manifest_path.clone(), ..Selection::default() };
    let mut selection = recorded_selection(report, &given).unwrap_or(given);
    selection.test_arguments.clear();
    selection.doc = false;
    let mut project = Project::open(&selection)?;
    project.settings.doctests = false;
    Ok(project)
}

/// What an earlier search found for other mutants stays.
fn record(report: &mut Report, outcome: &Outcome, searched: HashSet<Id>) {
    let known = &mut report.mutest.suggestions;
    known.tests.retain(|test| !test.kills.iter().any(|id| searched.contains(id)));
    known.tests.extend(outcome.tests.iter().map(|proven| proven.test.clone()));
    known.no_input_found.retain(|search| !searched.contains(&search.id));
    known.no_input_found.extend(&outcome.no_input_found);
}
