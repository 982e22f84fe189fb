//! A kill is lost only if both of its verdicts repeat. A random test would otherwise lose one now and then.

use super::{Engine, base::Base};
use crate::{
    campaign::Campaign,
    error::Result,
    gate::LostKill,
    pipeline::{self, Judging},
    policy::plan::Plan,
    report::Report,
};
use mutest_core::mutant::Id;
use std::{
    collections::HashSet,
    sync::Arc,
    time::{Duration, Instant},
};

/// How often the base must kill it again. After the first, the rounds go on only for so long.
const BASE_ROUNDS: usize = 8;
/// The working tree is also traced again, since a random test may have missed the mutant.
const PRESENT_ROUNDS: usize = 3;
const TIME_FOR_ROUNDS: Duration = Duration::from_secs(5);

impl Engine {
    /// The present ids of those that are lost every time.
    pub(super) fn repeated(
        &self,
        mut lost: Vec<LostKill>,
        base: &Base,
        known: &Report,
    ) -> Result<HashSet<Id>> {
        let mut spent = Duration::ZERO;
        for round in 0..BASE_ROUNDS {
            if lost.is_empty() || spent > TIME_FOR_ROUNDS {
                break;
            }
            let started = Instant::now();
            let killed = base.detects_again(&lost.iter().map(|it| it.before).collect(), known)?;
            lost.retain(|it| killed.contains(&it.before));
            // The first round may have to build the base.
            if round > 0 {
                spent += started.elapsed();
            }
        }
        let started = Instant::now();
        for _ in 0..PRESENT_ROUNDS {
            if lost.is_empty() || started.elapsed() > TIME_FOR_ROUNDS {
                break;
            }
            let killed = self.detects_after_new_trace(&lost.iter().map(|it| it.after).collect())?;
            lost.retain(|it| !killed.contains(&it.after));
        }
        Ok(lost.into_iter().map(|it| it.after).collect())
    }

    fn detects_after_new_trace(&self, mutants: &HashSet<Id>) -> Result<HashSet<Id>> {
        let (build, frontend) = (self.build()?, &self.workspace.frontend);
        let campaign =
            Campaign::trace(build.suite.clone(), Arc::clone(&build.catalogs), &self.settings, frontend)?;
        let plan = Plan::new(&build.catalogs, &self.settings, &|it| mutants.contains(&it.id), None);
        let report = pipeline::judge(&campaign, &plan, Judging::default())?;
        self.cancellation().check()?;
        Ok(report.results().filter(|(_, it)| it.status.is_detected()).map(|(_, it)| it.id).collect())
    }
}
