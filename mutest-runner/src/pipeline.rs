//! The steps from a build to a report, which every kind of run takes: trace, select, judge, record.

use crate::{
    campaign::{Campaign, Choice, Request, Suite},
    error::{Error, Result},
    output,
    policy::{Accepted, plan::Plan},
    process,
    report::{FORMAT_VERSION, Report, Run, Scope, Timings, count, terminal::harmless},
    settings::{Glob, Seconds, Settings},
};
use mutest_core::mutant::{Catalog, Mutant};
use std::path::Path;

/// Code with its mutants compiled in.
pub struct Built<'a> {
    pub suite: &'a dyn Suite,
    pub catalogs: &'a [Catalog],
    pub rollbacks: u32,
    pub milliseconds: u64,
}

pub struct Pipeline<'a> {
    settings: &'a Settings,
    accepted: Accepted,
    /// How the code was chosen and built. What the settings say is added to it.
    pub scope: Scope,
    /// Its killers are tried first.
    pub earlier: Option<&'a Report>,
    /// Also establish which tests check nothing.
    pub audit: bool,
    /// Without tests, report every mutant as not reached, where a run would refuse.
    pub allows_no_tests: bool,
    /// Judges the mutants that the campaign could not switch on.
    pub rebuild: Option<&'a dyn Rebuild>,
}

pub trait Rebuild {
    fn judge(&self, report: &mut Report) -> Result<()>;
}

pub struct Judged {
    pub report: Report,
    /// One for each acceptance that has lapsed.
    pub notices: Vec<String>,
}

impl<'a> Pipeline<'a> {
    /// From here on an interruption ends a step early, and leaves an incomplete report.
    pub fn new(settings: &'a Settings, workspace_root: &Path, scope: Scope) -> Result<Self> {
        let accepted = Accepted::load(workspace_root)?;
        process::catch_interruptions();
        settings.time.inspect(|time| process::interrupt_at(time.ends));
        Ok(Self {
            settings,
            accepted,
            scope,
            earlier: None,
            audit: false,
            allows_no_tests: false,
            rebuild: None,
        })
    }

    /// `select` sees the trace, since what a test reaches can decide which mutants matter.
    pub fn run(&self, built: Built, select: impl FnOnce(&Campaign) -> Result<Plan>) -> Result<Judged> {
        let trace = if self.allows_no_tests { Campaign::trace_any } else { Campaign::trace };
        let campaign = trace(built.suite, built.catalogs, self.settings)?;
        refuse_short_timeout(&campaign, self.settings)?;
        let plan = select(&campaign)?;
        output::log(format_args!("to judge {} by {}", plan, count(built.suite.tests().len(), "test")));
        let choose = |mutant: &Mutant| if plan.takes(mutant) { Choice::Judge } else { Choice::Omit };
        let former_kills = &plan.former_kills;
        let mut report = campaign.judge(Request {
            choose: &choose,
            audit: self.audit,
            earlier: self.earlier,
            former_kills,
        })?;
        report.mutest.rollbacks = built.rollbacks;
        report.set_timings(Timings { build: built.milliseconds, ..report.mutest.milliseconds });
        let mut report = self.record(report, plan);
        self.rebuild.iter().try_for_each(|rebuild| rebuild.judge(&mut report))?;
        Ok(self.conclude(report))
    }

    /// The report of a run that built nothing.
    pub fn skip(&self, plan: Plan) -> Judged {
        output::log(format_args!("to build nothing, for {plan}"));
        let complete = process::interruption().is_none();
        let run = Run { format_version: FORMAT_VERSION, complete, ..Run::default() };
        self.conclude(self.record(Report::new(Default::default(), Default::default(), run), plan))
    }

    fn record(&self, mut report: Report, plan: Plan) -> Report {
        let settings = self.settings;
        let patterns = |globs: &[Glob]| globs.iter().map(|glob| glob.as_str().to_owned()).collect();
        report.mutest.scope = Scope {
            operators: settings.operators.clone(),
            exclude: patterns(&settings.exclude),
            function: settings.function.iter().map(|it| it.as_str().into()).collect(),
            exclude_function: settings.exclude_function.iter().map(|it| it.as_str().into()).collect(),
            rebuild: self.rebuild.is_some(),
            exclude_tests: patterns(&settings.exclude_tests),
            skip_calls: settings.skip_calls.clone(),
            timeout_milliseconds: settings.timeout.map(|timeout| timeout.0.as_millis() as u64),
            ..self.scope.clone()
        };
        (report.mutest.seed, report.mutest.shards, report.mutest.omitted) =
            (settings.seed, plan.shards, plan.omitted);
        report.mutest.need_rebuild = plan.need_rebuild;
        report
    }

    fn conclude(&self, mut report: Report) -> Judged {
        let time_limit =
            self.settings.time.filter(|_| !report.mutest.complete && report.mutest.spoiled.is_none());
        report.mutest.time_limit_milliseconds = time_limit.map(|time| time.allowed.as_millis() as u64);
        Judged { notices: self.accepted.apply(&mut report), report }
    }
}

impl Judged {
    pub fn announce(self) -> Report {
        self.notices.iter().for_each(|notice| output::warning(notice));
        self.report
    }
}

/// A test that outlasts the limit with no mutant on would detect every mutant that it reaches.
fn refuse_short_timeout(campaign: &Campaign, settings: &Settings) -> Result<()> {
    match (settings.timeout, campaign.slowest_test()) {
        (Some(Seconds(timeout)), Some((test, time))) if timeout <= time => Err(Error::Usage(format!(
            "the timeout of {timeout:?} is refused: `{}` takes {time:.2?} with no mutant on, so survivors would \
             count as timed out. Raise `--timeout` or the `timeout` setting, or leave it out",
            harmless(&test.name)
        ))),
        _ => Ok(()),
    }
}

/// `is_gated` tells that the run's user asked for a gate, which then fails.
pub fn unless_spoiled(report: &Report, is_gated: bool) -> Result<()> {
    match report.mutest.spoiled.clone() {
        Some(message) if is_gated => Err(Error::Gate(message)),
        Some(message) => Err(Error::Unmutated(message)),
        None => Ok(()),
    }
}

pub fn unless_interrupted(report: &Report) -> Result<()> {
    match process::interruption() {
        Some(signal) if !report.mutest.complete && signal != process::OUT_OF_TIME => {
            Err(Error::Interrupted(signal))
        }
        _ => Ok(()),
    }
}
