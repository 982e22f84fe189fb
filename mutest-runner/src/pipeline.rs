//! The steps from a traced build to a report, which every kind of run takes: judge, record, accept.

use crate::{
    campaign::{Campaign, Request},
    error::{Cancelled, Error, Result},
    output,
    policy::{Accepted, plan::Plan},
    process::Cancellation,
    report::{Report, Scope, count},
    settings::{Glob, Settings},
};

/// How to judge, besides which mutants.
#[derive(Clone, Copy, Default)]
pub struct Judging<'a> {
    /// Its killers are tried first.
    pub earlier: Option<&'a Report>,
    /// Also establish which tests check nothing.
    pub audit: bool,
}

pub fn judge(campaign: &Campaign, plan: &Plan, Judging { earlier, audit }: Judging) -> Result<Report> {
    output::log(format_args!("to judge {} by {}", plan, count(campaign.tests().len(), "test")));
    campaign.judge(Request {
        takes: &|mutant| plan.takes(mutant),
        audit,
        earlier,
        former_kills: &plan.former_kills,
    })
}

/// Notes in the report what chose its mutants. `scope` tells how the code was built.
pub fn record(report: &mut Report, plan: Plan, scope: Scope, settings: &Settings) {
    let patterns = |globs: &[Glob]| globs.iter().map(|glob| glob.as_str().to_owned()).collect();
    let run = &mut report.mutest;
    run.scope = Scope {
        operators: settings.operators.clone(),
        exclude: patterns(&settings.exclude),
        function: settings.function.iter().map(|it| it.as_str().into()).collect(),
        exclude_function: settings.exclude_function.iter().map(|it| it.as_str().into()).collect(),
        exclude_tests: patterns(&settings.exclude_tests),
        skip_calls: settings.skip_calls.clone(),
        timeout_milliseconds: settings.timeout.map(|timeout| timeout.0.as_millis() as u64),
        ..scope
    };
    run.seed = settings.seed;
    run.shards = plan.shards;
    run.omitted = plan.omitted;
    run.need_rebuild = plan.need_rebuild;
}

/// Gives a notice for each acceptance that has lapsed.
pub fn conclude(report: &mut Report, accepted: &Accepted, settings: &Settings) -> Vec<String> {
    let time_limit = settings.time.filter(|_| !report.mutest.complete && report.mutest.spoiled.is_none());
    report.mutest.time_limit_milliseconds = time_limit.map(|time| time.allowed.as_millis() as u64);
    accepted.apply(report)
}

/// `is_gated` tells that the run's user asked for a gate, which then fails.
pub fn unless_spoiled(report: &Report, is_gated: bool) -> Result<()> {
    match report.mutest.spoiled.clone() {
        Some(message) if is_gated => Err(Error::Gate(message)),
        Some(message) => Err(Error::Unmutated(message)),
        None => Ok(()),
    }
}

pub fn unless_interrupted(report: &Report, cancellation: &Cancellation) -> Result<()> {
    match cancellation.cause() {
        Some(cause @ Cancelled::Signal(_)) if !report.mutest.complete => Err(Error::Cancelled(cause)),
        _ => Ok(()),
    }
}
