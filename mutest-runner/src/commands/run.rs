//! `run` and `audit`: build, trace, judge, report, and check the gates.

use super::{
    arguments::{AuditOptions, Gates, Part, RunOptions},
    asked::Asked,
    base,
    project::{Project, REPORT_NAME},
};
use crate::{
    campaign::Suite,
    change::sources,
    error::{Error, Result},
    output,
    pipeline::{Judged, Pipeline, unless_interrupted, unless_spoiled},
    policy::{self, baseline, plan::Plan, shard::Shard},
    process::{OUT_OF_TIME, interruption},
    report::{self, Format, Report, count, github, terminal},
    settings::{Percent, TimeLimit},
};
use mutest_core::mutant::{Catalog, Operator};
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
    let mut project = Project::open(selection)?.filtered(filter).judging(judging);
    project.settings.incremental |= options.incremental;
    project.settings.time = time;
    let baseline = read_baseline(gates)?;
    // Else the mutants that the baseline rebuilt would seem to be hidden.
    project.settings.rebuild |= baseline.as_ref().is_some_and(|it| it.mutest.scope.rebuild);
    let asked = Asked::resolve(&project, &filter.files, part)?;
    let job = Job { project: &project, shard: part.shard, baseline: baseline.as_ref(), audit: false };

    project.prepare_out()?;
    let _lock = project.workspace.lock()?;
    let report = job.report(asked)?;
    let mut break_at = gates.break_at.or(project.settings.break_at);
    if break_at.take_if(|_| is_split).is_some() {
        output::note("`break` applies to the whole run, so `cargo mutest merge` checks it");
    }
    let destination = Destination {
        folder: project.out(),
        is_usual: judging.out.is_none(),
        formats: options.formats.or(&project.settings.format),
        workspace_root: &project.workspace.root,
    };
    let verdict = conclude(&report, destination, gates, break_at, baseline.as_ref())?;
    unless_interrupted(&report)?;
    verdict?;
    unless_spoiled(&report, false)?;
    let tried_none =
        report.results().all(|(_, mutant)| mutant.ignored_as == Some(report::IgnoredAs::Skipped));
    if tried_none && report.mutest.complete && !is_split && !report.mutest.scope.change_only {
        Err(nothing_to_mutate())
    } else {
        Ok(())
    }
}

pub fn audit(options: &AuditOptions) -> Result<()> {
    let AuditOptions { strict, filter, judging, selection } = options;
    let mut project = Project::open(selection)?.filtered(filter).judging(judging);
    project.settings.incremental = false;
    // Replaced bodies are what leads the audit to every test and function.
    let chosen = project.settings.operators.clone();
    project.settings.operators.extend((!chosen.contains(&Operator::Body)).then_some(Operator::Body));
    let asked = Asked::resolve(&project, &filter.files, &Part::default())?;

    project.prepare_out()?;
    let _lock = project.workspace.lock()?;
    let report = Job { project: &project, shard: None, baseline: None, audit: true }.report(asked)?;
    report.write(&project.out())?;
    unless_interrupted(&report)?;
    unless_spoiled(&report, *strict)?;
    let results = report.results().filter(|(_, mutant)| chosen.contains(&mutant.operator));
    let statuses: Vec<_> = results.map(|(_, mutant)| mutant.status).collect();
    if statuses.is_empty() {
        return Err(nothing_to_mutate());
    }
    output::styled(&terminal::audit(&report))?;
    match report::audit_findings(&report) {
        findings if *strict && findings > 0 => {
            Err(Error::Gate(format!("the audit has {}", count(findings, "finding"))))
        }
        _ if *strict
            && !statuses.iter().any(|status| status.is_detected() || *status == report::Status::Survived) =>
        {
            Err(Error::Gate(
                "these operators leave nothing to try: no test reaches any of their mutants".into(),
            ))
        }
        _ => Ok(()),
    }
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
    let verdict = policy::gates(report, break_at, baseline);
    let real =
        |path: &Path| if path.is_dir() { path.join(REPORT_NAME) } else { path.into() }.canonicalize().ok();
    // If a failing report replaced its own baseline, a second try would pass.
    if verdict.is_err() && gates.baseline.as_deref().is_some_and(|path| real(path) == real(&out)) {
        out.push("rejected");
        is_usual = false;
        output::note("the baseline stays in place, as this report does not pass");
    }
    report.write(&out)?;
    if report.results().next().is_some() {
        output::styled(&terminal::summary(report))?;
    } else if report.mutest.complete {
        output::data(match &report.mutest.shards {
            Some(shards) if shards.held.len() < shards.count as usize => {
                "There is nothing to mutate in this shard."
            }
            _ if report.mutest.scope.change_only => "There is nothing to mutate in this change.",
            _ => "",
        })?;
    }
    if let Some(Ok(comparison)) =
        baseline.filter(|_| report.mutest.complete).map(|it| baseline::compare(it, report))
    {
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

fn nothing_to_mutate() -> Error {
    Error::Unmutated(
        "there is nothing to mutate in the selected code with these operators, exclusions and skips. \
         Constants and macros need `--rebuild`"
            .into(),
    )
}

struct Job<'a> {
    project: &'a Project,
    shard: Option<Shard>,
    baseline: Option<&'a Report>,
    audit: bool,
}

impl Job<'_> {
    fn report(&self, mut asked: Asked) -> Result<Report> {
        // Taken before any test can write a file.
        let sources = self.shard.map(|_| sources::digest(&self.project.workspace.root));
        // It only orders the tests, so one that cannot be read is no loss.
        let last = self.project.last_report_if_any(None).ok().flatten();
        let mut pipeline = self.project.pipeline()?;
        pipeline.scope.change_only = asked.change.is_some();
        (pipeline.earlier, pipeline.audit) = (self.baseline.or(last.as_ref()), self.audit);
        let mut report = match self.judge(&pipeline, &mut asked) {
            // A test that has failed stays a failure when the time runs out.
            Err(error @ Error::Unmutated(_)) if interruption() == Some(OUT_OF_TIME) => return Err(error),
            // The last report must not be taken for that of this run.
            Err(_) if interruption().is_some() => pipeline.skip(self.plan(&[], &asked)),
            judged => judged?,
        }
        .announce();
        report.mutest.shards.iter_mut().zip(sources).for_each(|(shards, sources)| shards.sources = sources);
        Ok(report)
    }

    fn judge(&self, pipeline: &Pipeline, asked: &mut Asked) -> Result<Judged> {
        // A baseline must see even a change that only hides mutants.
        if let Some(change) =
            asked.change.as_ref().filter(|it| it.tests.is_empty() && self.baseline.is_none())
        {
            asked.check_files(&change.listed)?;
            let plan = self.plan(&change.listed, asked);
            if plan.is_empty {
                return Ok(pipeline.skip(plan));
            }
        }

        let build = self.project.workspace.build(&self.project.settings)?;
        asked.check_files(&build.catalogs)?;
        if let Some(baseline) = self.baseline {
            baseline::check_comparable(baseline, &build.suite.targets())?;
            if let added @ 1.. = asked.guard(baseline, &build.catalogs) {
                output::note(&format!("the baseline also guards {} in other files", count(added, "mutant")));
            }
        } else if asked.change.is_none() && self.plan(&build.catalogs, asked).tried == 0 {
            return Err(nothing_to_mutate());
        }
        pipeline.run((&build).into(), |campaign| {
            if let Some(change) = &mut asked.change {
                change.reached = base::reached_now(change, campaign, &build);
                change.reached.extend(base::reached_before(change, self.project, &build)?);
            }
            let mut plan = self.plan(&build.catalogs, asked);
            if let Some(baseline) = self.baseline {
                plan.former_kills = baseline::former_kills(baseline, &build.catalogs);
            }
            Ok(plan)
        })
    }

    fn plan(&self, catalogs: &[Catalog], asked: &Asked) -> Plan {
        Plan::new(catalogs, &self.project.settings, &|mutant| asked.holds(mutant), self.shard)
    }
}
