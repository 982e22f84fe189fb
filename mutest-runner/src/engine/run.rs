//! A run or an audit, from what was asked for to its report.

use super::{Asked, Engine};
use crate::{
    baseline,
    campaign::Suite,
    change::sources,
    error::{Cancelled, Error, Result},
    events::Note,
    pipeline::Judging,
    policy::{plan::Plan, shard::Shard},
    report::Report,
};
use mutest_core::mutant::Catalog;

pub struct RunRequest<'a> {
    pub asked: Asked,
    pub shard: Option<Shard>,
    pub baseline: Option<&'a Report>,
    /// Also establish which tests check nothing.
    pub audit: bool,
}

impl Engine {
    /// A run that is cancelled gives an incomplete report.
    pub fn run(&self, mut request: RunRequest) -> Result<Report> {
        self.prepare_out()?;
        let accepted = self.accepted()?;
        self.lock()?;
        self.settings.time.inspect(|time| self.cancellation().cancel_at(time.ends));
        // Taken before any test can write a file.
        let sources = request.shard.map(|_| sources::digest(&self.workspace, &self.settings));
        let mut report = match (self.judge_asked(&mut request), self.cancellation().cause()) {
            // A test that has failed stays a failure when the time runs out.
            (Err(error), Some(Cancelled::OutOfTime)) if error.exit_code() == 4 => return Err(error),
            // The last report must not be taken for that of this run.
            (Err(_), Some(_)) => self.skip(self.plan(&[], &request)),
            (judged, _) => judged?,
        };
        report.mutest.scope.change_only = request.asked.change.is_some();
        report.mutest.shards.iter_mut().zip(sources).for_each(|(shards, sources)| shards.sources = sources);
        self.conclude(&mut report, &accepted);
        self.remember_sources(&report);
        Ok(report)
    }

    fn judge_asked(&self, request: &mut RunRequest) -> Result<Report> {
        // A baseline must see even a change that only hides mutants.
        if request.asked.change.as_ref().is_some_and(|it| !it.touches_tests()) && request.baseline.is_none() {
            request.asked.check_files(self.list()?)?;
            let plan = self.plan(self.list()?, request);
            if plan.is_empty {
                return Ok(self.skip(plan));
            }
        }
        // Only the build shows which mutants a baseline guards.
        let build = match request.baseline {
            Some(_) => self.build()?,
            None => self.build_for(&request.asked.may_hold())?,
        };
        request.asked.check_files(&build.catalogs)?;
        if let Some(baseline) = request.baseline {
            baseline::check_comparable(baseline, &build.suite.targets())?;
            if let added @ 1.. = request.asked.guard(baseline, &build.catalogs) {
                self.workspace.frontend.tell(Note::BaselineGuardsMore(added));
            }
        } else if request.asked.change.is_none() && self.plan(&build.catalogs, request).tried == 0 {
            return Err(Error::NothingToMutate);
        }
        if !build.is_narrowed {
            self.trace()?.require_tests()?;
        }
        if let Some(change) = &mut request.asked.change {
            change.reached = self.reached_by_changed_tests(change)?;
        }
        let mut plan = self.plan(&build.catalogs, request);
        if let Some(baseline) = request.baseline {
            plan.former_kills = baseline::former_kills(baseline, &build.catalogs);
        }
        // It only orders the tests, so one that cannot be read is no loss.
        let last = self.last_report_if_any(None).ok().flatten();
        self.judge(plan, Judging { earlier: request.baseline.or(last.as_ref()), audit: request.audit })
    }

    fn plan(&self, catalogs: &[Catalog], request: &RunRequest) -> Plan {
        Plan::new(catalogs, &self.settings, &|mutant| request.asked.holds(mutant), request.shard)
    }
}
