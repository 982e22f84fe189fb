//! `run` and `audit`: build, trace, judge, report, and check the gates.

use super::arguments::{AuditOptions, Gates, RunOptions};
use crate::{
    baseline,
    engine::{Asked, Check, REPORT_NAME, RunRequest, write_run_report},
    error::{Error, Result},
    output,
    pipeline::{unless_interrupted, unless_spoiled},
    policy,
    report::{self, Format, Report, count, github, terminal},
    settings::{Percent, TimeLimit},
};
use mutest_core::mutant::Operator;
use std::path::{Path, PathBuf};

pub fn run(options: &RunOptions) -> Result<()> {
    let RunOptions { filter, part, gates, judging, selection, .. } = options;
    let is_split = part.shard.is_some_and(|shard| shard.count > 1);
    if is_split && (gates.break_at.is_some() || gates.baseline.is_some()) {
        return Err(Error::Usage(
            "one shard passes no gate; give --break and --baseline to `cargo mutest merge`".into(),
        ));
    }
    let time = options.time.map(TimeLimit::from_now);
    let mut engine = filter.open(selection)?;
    judging.apply(&mut engine.settings);
    engine.settings.incremental |= options.incremental;
    engine.settings.time = time;
    let baseline = read_baseline(gates)?;
    // Else the mutants that the baseline rebuilt would seem to be hidden.
    engine.settings.rebuild |= baseline.as_ref().is_some_and(|it| it.mutest.scope.rebuild);
    engine.check_functions(&filter.function)?;
    let asked = Asked::resolve(&engine, &filter.files, part.change()?)?;

    output::announce_survivors(engine.accepted()?.entries.iter().map(|it| it.id));
    engine.cancellation().catch_signals();
    let report =
        engine.run(RunRequest { asked, shard: part.shard, baseline: baseline.as_ref(), audit: false })?;
    let mut break_at = gates.break_at.or(engine.settings.break_at);
    if break_at.take_if(|_| is_split).is_some() {
        output::note("`break` applies to the whole run, so `cargo mutest merge` checks it");
    }
    let destination = Destination {
        folder: engine.out(),
        is_usual: judging.out.is_none(),
        formats: options.formats.or(&engine.settings.format),
        workspace_root: &engine.workspace.root,
    };
    let verdict = conclude(&report, destination, gates, break_at, baseline.as_ref())?;
    unless_interrupted(&report, engine.cancellation())?;
    verdict?;
    unless_spoiled(&report, false)?;
    let tried_none =
        report.results().all(|(_, mutant)| mutant.ignored_as == Some(report::IgnoredAs::Skipped));
    if tried_none && report.mutest.complete && !is_split && !report.mutest.scope.change_only {
        Err(Error::NothingToMutate)
    } else {
        Ok(())
    }
}

pub fn audit(options: &AuditOptions) -> Result<()> {
    let AuditOptions { strict, filter, judging, selection } = options;
    let mut engine = filter.open(selection)?;
    judging.apply(&mut engine.settings);
    engine.settings.incremental = false;
    // Replaced bodies are what leads the audit to every test and function.
    let chosen = engine.settings.operators.clone();
    if !chosen.contains(&Operator::Body) {
        engine.settings.operators.push(Operator::Body);
    }
    engine.check_functions(&filter.function)?;
    let asked = Asked::resolve(&engine, &filter.files, None)?;

    engine.cancellation().catch_signals();
    let report = engine.run(RunRequest { asked, shard: None, baseline: None, audit: true })?;
    let out = engine.write_check_report(Check::Audit, &report)?;
    unless_interrupted(&report, engine.cancellation())?;
    unless_spoiled(&report, *strict)?;
    let results = report.results().filter(|(_, mutant)| chosen.contains(&mutant.operator));
    let statuses: Vec<_> = results.map(|(_, mutant)| mutant.status).collect();
    if statuses.is_empty() {
        return Err(Error::NothingToMutate);
    }
    output::styled(&terminal::audit(&report))?;
    output::data(&terminal::written(&out.join("report.html")))?;
    let findings = report::audit_findings(&report);
    if *strict && findings > 0 {
        return Err(Error::Gate(format!("the audit has {}", count(findings, "finding"))));
    }
    let reaches_any =
        statuses.iter().any(|status| status.is_detected() || *status == report::Status::Survived);
    if *strict && !reaches_any {
        return Err(Error::Gate(
            "these operators leave nothing to try: no test reaches any of their mutants".into(),
        ));
    }
    Ok(())
}

pub fn read_baseline(gates: &Gates) -> Result<Option<Report>> {
    let read = |path| {
        Report::read(path).and_then(|it| baseline::check_comparable(&it, &it.mutest.targets).map(|()| it))
    };
    gates.baseline.as_deref().map(read).transpose()
}

/// Where a report goes, and in which further formats.
pub struct Destination<'a> {
    pub folder: PathBuf,
    /// Later commands look there by themselves.
    pub is_usual: bool,
    pub formats: Vec<Format>,
    pub workspace_root: &'a Path,
}

/// Stores and prints a report. The inner result is that of its gates.
pub fn conclude(
    report: &Report,
    Destination { folder: mut out, mut is_usual, formats, workspace_root }: Destination,
    gates: &Gates,
    break_at: Option<Percent>,
    baseline: Option<&Report>,
) -> Result<Result<()>> {
    let mut comparison = None;
    let verdict = match baseline {
        Some(baseline) => policy::gates_and(report, break_at, || {
            Ok(comparison.insert(baseline::compare(baseline, report)?).failures())
        }),
        None => policy::gates(report, break_at),
    };
    let real =
        |path: &Path| if path.is_dir() { path.join(REPORT_NAME) } else { path.into() }.canonicalize().ok();
    // If a failing report replaced its own baseline, a second try would pass.
    if verdict.is_err() && gates.baseline.as_deref().is_some_and(|path| real(path) == real(&out)) {
        out.push("rejected");
        is_usual = false;
        output::note("the baseline stays in place, as this report does not pass");
    }
    write_run_report(report, &out)?;
    if report.results().next().is_some() {
        output::styled(&terminal::summary(report))?;
    } else if report.mutest.complete && report.partial_shards().is_some() {
        output::data("There is nothing to mutate in this shard.")?;
    } else if report.mutest.complete && report.mutest.scope.change_only {
        output::data("There is nothing to mutate in this change.")?;
    }
    if let Some(comparison) = comparison {
        comparison.notices().iter().for_each(|notice| output::note(notice));
        if comparison.failures().is_empty() {
            output::data("The baseline holds.")?;
        }
    }
    github::publish(report, workspace_root)?;
    let files =
        terminal::written(&out.join("report.html")) + &report.export(&formats, &out, workspace_root)?;
    output::styled(&(files + &terminal::next_step(report, (!is_usual).then_some(&out))))?;
    Ok(verdict)
}
