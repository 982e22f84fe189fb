//! The test named `mutants`.

use super::{arguments::Arguments, package::Package, registry, suite::OwnTests};
use crate::{
    campaign::Campaign,
    error::{Error, Result},
    events::Frontend,
    pipeline::{self, Judging, unless_interrupted, unless_spoiled},
    policy::{self, Accepted, plan::Plan},
    report::{Report, Scope, github, terminal},
    settings::Settings,
};
use mutest_core::mutant::Catalog;
use std::sync::Arc;

pub struct Findings {
    pub report: Report,
    /// What to show of it, whether the run passes or not.
    pub text: String,
}

/// Leaves its findings even if a gate then fails.
pub fn run(
    package: &Package,
    arguments: &Arguments,
    frontend: &Frontend,
    findings: &mut Option<Findings>,
) -> Result<()> {
    let settings = &package.settings;
    let catalogs = registry::catalogs()?;
    check_built_settings(settings)?;
    let plan = Plan::new(&catalogs, settings, &|_| true, None);
    if plan.tried == 0 {
        return Err(no_mutants(&catalogs));
    }
    let layout = package.layout(frontend)?;
    let isolation = settings.isolation.possible_on(std::env::consts::OS)?;
    let judges = |test: &registry::Named| !arguments.skips(&test.name);
    let suite = OwnTests::new(layout.target, isolation, arguments.has_one_thread(), judges, package);
    // The last report only puts former killers first, so a damaged one is as good as none.
    let earlier = Report::read(&layout.out).ok();

    let scope = Scope {
        cargo_arguments: layout.cargo_arguments,
        test_arguments: arguments.skipping(),
        ..Scope::default()
    };
    let accepted = Accepted::load(&package.workspace)?;
    frontend.cancellation.catch_signals();
    let campaign = Campaign::trace(Arc::new(suite), catalogs.into(), settings, frontend)?;
    campaign.require_tests()?;
    let mut report = pipeline::judge(&campaign, &plan, Judging { earlier: earlier.as_ref(), audit: false })?;
    pipeline::record(&mut report, plan, scope, settings);
    let notices = pipeline::conclude(&mut report, &accepted, settings);
    report.mutest.targets_left_out = layout.targets_left_out;

    let mut text: String =
        notices.iter().map(|notice| format!("note: {}\n", terminal::escape_control(notice))).collect();
    text += &terminal::summary(&report);
    let Findings { report, text } = findings.insert(Findings { report, text });
    report.write(&layout.out)?;
    *text += &terminal::written(&layout.out.join("report.html"));
    *text += &report.export(&settings.format, &layout.out, &package.workspace)?;
    *text += &(terminal::next_step(report, None) + "\n");
    github::publish(report, &package.workspace)?;
    unless_interrupted(report, &frontend.cancellation)?;
    unless_spoiled(report, false)?;
    if report.score().is_none() {
        return Err(Error::Unmutated("no mutant could be scored: all are ignored or ill typed".into()));
    }
    policy::gates(report, settings.break_at)
}

/// Cargo cannot watch for a file that does not exist yet, so it misses a new `mutest.toml`.
fn check_built_settings(settings: &Settings) -> Result<()> {
    let stale = registry::code().find_map(|code| {
        if code.skip_calls.is_empty() && !settings.skip_calls.is_empty() {
            return Some("skip_calls");
        }
        settings
            .allow_noise
            .iter()
            .any(|rule| !code.allow_noise.contains(&rule.name()))
            .then_some("allow_noise")
    });
    stale.map_or(Ok(()), |key| {
        let remedy = "save one of its source files, so that cargo builds it again";
        Err(Error::Usage(format!("the annotated code was built without the `{key}` setting; {remedy}")))
    })
}

fn no_mutants(catalogs: &[Catalog]) -> Error {
    let mut message = String::from("there are no mutants: ");
    if catalogs.iter().any(|catalog| !catalog.mutants.is_empty()) {
        message += "`skip`, `skip_calls`, `exclude` and `operators` leave none";
    } else if catalogs.is_empty() {
        message += "no code in this build is annotated. Use `#[cfg_attr(test, mutest::mutate)]` or \
            `mutest::mutate_file!`; for a target under tests/, make the annotation depend on a feature and enable it";
    } else {
        message += "the annotated code has nothing that can be mutated";
        for catalog in catalogs {
            for code in &catalog.unmutated {
                let place = format!("{}:{}: {}", catalog.file, code.location.start.line, code.reason);
                message += &format!("\n  {}", terminal::escape_control(&place));
            }
        }
    }
    Error::Unmutated(message)
}
