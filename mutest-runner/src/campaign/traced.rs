//! A suite whose tests have been traced. It can judge any number of times.

use super::{
    pool::Pool,
    suite::{Suite, Test},
    trace::Trace,
};
use crate::{
    error::{Error, Result},
    events::Frontend,
    report::terminal::escape_control,
    settings::{Seconds, Settings},
};
use mutest_core::mutant::{Catalog, Mutant};
use std::{
    sync::Arc,
    time::{Duration, Instant},
};

pub struct Campaign {
    pub(super) pool: Pool,
    pub catalogs: Arc<[Catalog]>,
    pub(super) trace: Trace,
    pub(super) trace_time: Duration,
}

impl Campaign {
    /// Runs each test with no mutant on, and records what it reaches.
    pub fn trace(
        suite: Arc<dyn Suite>,
        catalogs: Arc<[Catalog]>,
        settings: &Settings,
        frontend: &Frontend,
    ) -> Result<Self> {
        let started = Instant::now();
        let pool = Pool::new(suite, &catalogs, settings, frontend)?;
        let trace = Trace::take(&pool)?;
        pool.run_stats.end_tracing();
        let campaign = Self { pool, catalogs, trace, trace_time: started.elapsed() };
        campaign.refuse_short_timeout()?;
        Ok(campaign)
    }

    pub fn require_tests(&self) -> Result<()> {
        if self.trace.costs.iter().all(Option::is_none) && !self.pool.is_cancelled() {
            return Err(Error::Unmutated("there is no test to run, so no mutant can be judged".into()));
        }
        Ok(())
    }

    pub fn tests(&self) -> &[Test] {
        &self.pool.tests
    }

    pub fn mutants(&self) -> impl Iterator<Item = &Mutant> {
        self.catalogs.iter().flat_map(|catalog| &catalog.mutants)
    }

    /// As indices into [`Self::tests`].
    pub fn tests_reaching(&self, mutant: &Mutant) -> impl Iterator<Item = usize> {
        self.trace.visits(mutant.switching.site).iter().map(|visit| visit.test)
    }

    /// A test that outlasts the limit with no mutant on would detect every mutant that it reaches.
    fn refuse_short_timeout(&self) -> Result<()> {
        let times =
            self.tests().iter().zip(&self.trace.costs).filter_map(|(test, cost)| Some((test, (*cost)?.time)));
        match (self.pool.settings.timeout, times.max_by_key(|(_, time)| *time)) {
            (Some(Seconds(timeout)), Some((test, time))) if timeout <= time => Err(Error::Usage(format!(
                "the timeout of {timeout:?} is refused: `{}` takes {time:.2?} with no mutant on, so survivors would \
                 count as timed out. Raise `--timeout` or the `timeout` setting, or leave it out",
                escape_control(&test.name)
            ))),
            _ => Ok(()),
        }
    }
}
