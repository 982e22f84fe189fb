//! Owns a workspace, its build and its trace, and lists and judges any number of times.
//! It prints nothing: its front end hears of each event, and each step gives a value.

mod accept;
mod ahead;
mod asked;
mod base;
mod compare;
mod evidence;
mod gate;
mod lost_kills;
mod members;
mod place;
mod rebuilt;
mod record;
mod reports;
mod rerun;
mod run;
mod since;
mod stale;
mod suggest;
mod targets;
mod widen;

pub use asked::{Asked, ChangeSource};
pub use gate::{GateRequest, Gated};
pub use reports::{Check, REPORT_NAME, write_run_report};
pub use rerun::Rerun;
pub use run::RunRequest;
pub use suggest::SuggestRequest;
pub use targets::{Rejudged, Target};

use crate::{
    build::{self, Build, Builder, IsWanted},
    campaign::Campaign,
    error::{Context, Result},
    events::{Frontend, Warning},
    output,
    pipeline::{self, Judging},
    policy::{Accepted, plan::Plan},
    process::Cancellation,
    report::{FORMAT_VERSION, Report, Run, Scope, Timings},
    settings::{Glob, Settings},
    workspace::{Selection, Workspace, WorkspaceLock},
};
use mutest_core::mutant::{Catalog, Id};
use once_cell::unsync::OnceCell;
use std::{collections::HashSet, env, path::PathBuf, sync::Arc};

pub struct Engine {
    pub workspace: Workspace,
    /// A change has no effect on what is already listed, built or traced.
    pub settings: Settings,
    listed: OnceCell<Vec<Catalog>>,
    build: OnceCell<Build>,
    campaign: OnceCell<Campaign>,
    /// It comes last, since the campaign uses the mirror until it is dropped.
    lock: OnceCell<WorkspaceLock>,
}

impl Engine {
    pub fn open(selection: &Selection, frontend: &Frontend) -> Result<Self> {
        let workspace = Workspace::load(selection, frontend)?;
        let settings = workspace.settings()?;
        Ok(Self::new(workspace, settings))
    }

    fn new(workspace: Workspace, settings: Settings) -> Self {
        Self {
            workspace,
            settings,
            listed: OnceCell::new(),
            build: OnceCell::new(),
            campaign: OnceCell::new(),
            lock: OnceCell::new(),
        }
    }

    /// An engine for other packages or features of the same workspace, which keeps the lock.
    fn reopen(self, selection: &Selection) -> Result<Self> {
        Ok(Self { lock: self.lock, ..Self::open(selection, &self.workspace.frontend)? })
    }

    /// Beside `--workspace`, cargo's `--exclude` names members.
    pub fn without_members(self, excluded: &[Glob]) -> Result<Self> {
        let Workspace { selection, members, .. } = &self.workspace;
        let is_kept = |name: &String| excluded.iter().all(|it| it.as_str() != name);
        let kept = Vec::from_iter(members.iter().map(|it| it.name.to_string()).filter(is_kept));
        if !selection.tests_whole_workspace() || kept.is_empty() || kept.len() == members.len() {
            return Ok(self);
        }
        let (packages, test_packages) = match self.workspace.has_chosen_packages {
            true => (selection.packages.clone(), kept),
            false => (kept, Vec::new()),
        };
        let narrowed = Selection { workspace: false, packages, test_packages, ..selection.clone() };
        self.reopen(&narrowed)
    }

    pub fn cancellation(&self) -> &Cancellation {
        &self.workspace.frontend.cancellation
    }

    /// Keeps other runs out of the build and the reports for as long as the engine lives.
    pub fn lock(&self) -> Result<()> {
        self.lock.get_or_try_init(|| self.workspace.lock()).map(drop)
    }

    /// The mutants that a run would try, as far as that can be told without building.
    pub fn list(&self) -> Result<&[Catalog]> {
        Ok(self.listed.get_or_try_init(|| build::list(&self.workspace, &self.settings))?)
    }

    pub fn build(&self) -> Result<&Build> {
        self.build_for(&|_| true)
    }

    /// Quicker, but this engine can then judge only these mutants. Others may be reported as not switched.
    fn build_for(&self, is_wanted: IsWanted) -> Result<&Build> {
        self.build_admitting(is_wanted, None)
    }

    /// Also makes these withheld mutants, for a rebuild to judge.
    fn build_admitting(&self, is_wanted: IsWanted, admitted: Option<&HashSet<Id>>) -> Result<&Build> {
        self.lock()?;
        let build = || Builder::new(&self.workspace, &self.settings, is_wanted)?.admitting(admitted).build();
        self.build.get_or_try_init(build)
    }

    pub fn trace(&self) -> Result<&Campaign> {
        let Build { suite, catalogs, .. } = self.build()?;
        let trace =
            || Campaign::trace(suite.clone(), Arc::clone(catalogs), &self.settings, &self.workspace.frontend);
        self.campaign.get_or_try_init(trace)
    }

    /// By the switch, and with the `rebuild` setting by rebuilding too. The report still lacks the acceptances.
    pub fn judge(&self, plan: Plan, judging: Judging) -> Result<Report> {
        let mut report = pipeline::judge(self.trace()?, &plan, judging)?;
        let build = self.build()?;
        report.mutest.rollbacks = build.rollbacks;
        report.set_timings(Timings { build: build.milliseconds, ..report.mutest.milliseconds });
        self.record(&mut report, plan);
        if self.settings.rebuild {
            self.judge_by_rebuilding(&mut report, |_| true)?;
        }
        Ok(report)
    }

    /// The report of a run that built nothing.
    fn skip(&self, plan: Plan) -> Report {
        output::log(format_args!("to build nothing, for {plan}"));
        let run = Run {
            format_version: FORMAT_VERSION,
            complete: !self.cancellation().is_cancelled(),
            packages: self.package_names(),
            ..Run::default()
        };
        let mut report = Report::new(Default::default(), Default::default(), run);
        self.record(&mut report, plan);
        report
    }

    fn package_names(&self) -> Vec<String> {
        self.workspace.mutated.iter().map(|&member| self.workspace.members[member].name.to_string()).collect()
    }

    fn record(&self, report: &mut Report, plan: Plan) {
        let scope = Scope { rebuild: self.settings.rebuild, ..self.workspace.selection.scope() };
        pipeline::record(report, plan, scope, &self.settings);
    }

    fn conclude(&self, report: &mut Report, accepted: &Accepted) {
        for notice in pipeline::conclude(report, accepted, &self.settings) {
            self.workspace.frontend.tell(Warning::AcceptanceLapsed(notice));
        }
    }

    pub fn accepted(&self) -> Result<Accepted> {
        Accepted::load(&self.workspace.root)
    }
}

pub fn current_folder() -> Result<PathBuf> {
    env::current_dir().input_context("find the current folder")
}
