//! The test named `mutants`.

use super::{arguments::Arguments, package::Package, registry, suite::OwnTests};
use crate::{
    campaign::{Campaign, Choice, Request},
    error::{Error, Result},
    policy::{self, Accepted},
    report::{Report, github, terminal},
    settings::Settings,
};
use mutest_core::mutant::{Catalog, Mutant};

pub struct Findings {
    pub report: Report,
    /// What to show of it, whether the run passes or not.
    pub text: String,
}

/// Leaves its findings even if a gate then fails.
pub fn run(package: &Package, arguments: &Arguments, findings: &mut Option<Findings>) -> Result<()> {
    let settings = &package.settings;
    let is_chosen = |mutant: &Mutant| {
        settings.operators.contains(&mutant.operator) && !settings.excludes_file(&mutant.file)
    };
    let catalogs = registry::catalogs()?;
    check_skip_calls(settings)?;
    check_for_mutants(&catalogs, is_chosen)?;
    let accepted = Accepted::load(&package.workspace)?;
    let layout = package.layout()?;
    let suite = OwnTests::new(layout.target, settings.isolation, |test| !arguments.skips(&test.name));
    // The last report only puts former killers first, so a damaged one is as good as none.
    let earlier = Report::read(&layout.out).ok();

    crate::process::catch_interruptions();
    let choose = |mutant: &Mutant| if is_chosen(mutant) { Choice::Judge } else { Choice::Omit };
    let request = Request { choose: &choose, audit: false, earlier: earlier.as_ref() };
    let mut report = Campaign::trace(&suite, &catalogs, settings)?.judge(request)?;
    report.mutest.targets_left_out = layout.targets_left_out;
    report.mutest.scope.cargo_arguments = layout.cargo_arguments;
    report.mutest.scope.test_arguments = arguments.skipping();

    let notices = accepted.apply(&mut report);
    let mut text: String =
        notices.iter().map(|notice| format!("note: {}\n", terminal::harmless(notice))).collect();
    text += &terminal::results(&report);
    let Findings { report, text } = findings.insert(Findings { report, text });
    report.write(&layout.out)?;
    *text +=
        &format!("Report: {}\n\n", terminal::harmless(&layout.out.join("report.html").display().to_string()));
    github::publish(report, &package.workspace)?;
    if let Some(signal) = crate::process::interruption() {
        return Err(Error::Interrupted(signal));
    }
    if report.score().is_none() {
        return Err(Error::Unmutated("no mutant could be scored: all are ignored or ill typed".into()));
    }
    policy::gates(report, settings.break_at, None)
}

/// Cargo cannot watch for a file that does not exist yet, so it misses a new `mutest.toml`.
fn check_skip_calls(settings: &Settings) -> Result<()> {
    let stale = registry::code().find(|code| code.skip_calls.is_empty() && !settings.skip_calls.is_empty());
    stale.map_or(Ok(()), |_| {
        let remedy = "save one of its source files, so that cargo builds it again";
        Err(Error::Usage(format!("the annotated code was built without the `skip_calls` setting; {remedy}")))
    })
}

fn check_for_mutants(catalogs: &[Catalog], is_chosen: impl Fn(&Mutant) -> bool) -> Result<()> {
    let mutants = || catalogs.iter().flat_map(|catalog| &catalog.mutants);
    let mut message = String::from("there are no mutants: ");
    if mutants().any(|mutant| is_chosen(mutant) && mutant.skipped.is_none()) {
        return Ok(());
    } else if mutants().next().is_some() {
        message += "`skip`, `skip_calls`, `exclude` and `operators` leave none";
    } else if catalogs.is_empty() {
        message += "no code in this build is annotated. Use `#[cfg_attr(test, mutest::mutate)]` or \
            `mutest::mutate_file!`; for a target under tests/, make the annotation depend on a feature and enable it";
    } else {
        message += "the annotated code has nothing that can be mutated";
        for catalog in catalogs {
            for code in &catalog.unmutated {
                let place = format!("{}:{}: {}", catalog.file, code.location.start.line, code.reason);
                message += &format!("\n  {}", terminal::harmless(&place));
            }
        }
    }
    Err(Error::Unmutated(message))
}
