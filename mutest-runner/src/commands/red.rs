//! `red`: says what each added test does on the earlier code.

use crate::{
    change::{Changeset, git::Commit},
    error::{Error, Result},
    output::{self, BAD, GOOD, NOTE, STEP, say},
    red::{self, RedEvent, RedResult},
    report::{count, summary::listed},
    workspace::{Selection, Workspace},
};

pub fn red(since: &str, filters: &[String], selection: &Selection) -> Result<()> {
    if let Some(flag) = selection.test_arguments.iter().find(|word| word.starts_with('-')) {
        return Err(Error::Usage(format!("`red` takes test names after `--`, but not `{flag}`")));
    }
    let workspace = Workspace::load(selection, &output::terminal())?;
    workspace.frontend.cancellation.catch_signals();
    let changeset = Changeset::since(since, &workspace)?;
    let filters = [filters, &selection.test_arguments].concat();
    let results = red::red(&workspace, &changeset, &filters, print)?;
    if results.is_empty() {
        let matching = if filters.is_empty() {
            String::new()
        } else {
            format!(" matching `{}`", filters.join("` or `"))
        };
        return Err(Error::Unmutated(format!(
            "no test{matching} was added since `{since}`, nor any assertion"
        )));
    }
    conclude(&results, &changeset.commit)
}

fn print(event: RedEvent) {
    match event {
        RedEvent::Running { tests, target, commit } => {
            say(
                STEP,
                "Running",
                format_args!("{} of `{target}` on the code of {commit}", count(tests, "test")),
            );
        }
        RedEvent::Ran { test, result } => match result {
            RedResult::Fails(reason) => say(GOOD, "red", format_args!("{test} fails there\n{reason}")),
            RedResult::Passes => say(BAD, "green", format_args!("{test} already passes there")),
            RedResult::Inconclusive(why) => say(NOTE, "inconclusive", format_args!("{test}: {why}")),
        },
    }
}

fn conclude(outcomes: &[RedResult], commit: &Commit) -> Result<()> {
    let green = outcomes.iter().filter(|outcome| matches!(outcome, RedResult::Passes)).count();
    let red = outcomes.iter().filter(|outcome| matches!(outcome, RedResult::Fails(_))).count();
    let counts = [(red, "red"), (green, "green"), (outcomes.len() - red - green, "inconclusive")];
    let counts = listed(counts).unwrap_or_default();
    say(STEP, "Checked", format_args!("{}: {counts}", count(outcomes.len(), "new test")));
    if green == 0 {
        return Ok(());
    }
    Err(Error::Gate(format!(
        "{} passed on the code of {commit}, without the change.\n\
         Make each expose the bug, or name the tests that should: `cargo mutest red --since REV TEST…`",
        count(green, "new test")
    )))
}
