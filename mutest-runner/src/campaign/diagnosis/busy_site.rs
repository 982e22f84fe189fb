//! Looks again at a survivor's site, if it ran more often than a trace records and nothing else explains it.

use super::{sight, sights};
use crate::{
    campaign::{
        Campaign,
        budget::Budget,
        judge::Survival,
        trace::{Sight, Visit},
        worker::{Mode, Worker},
    },
    error::Result,
};
use mutest_core::{
    mutant::{Mutant, Watch},
    switch::record::Record,
};

/// Of all the tests that would run again.
const MOST_STEPS: u64 = 20_000_000;

/// What one test did at the site, from its start to its end.
pub struct WholeVisit {
    pub test: usize,
    pub sight: Sight,
    pub record: Record,
}

pub fn watch(
    campaign: &Campaign,
    worker: &mut Worker,
    mutant: &Mutant,
    survival: &Survival,
) -> Result<Vec<WholeVisit>> {
    let mut visits = Vec::new();
    for test in tests_to_watch(campaign, mutant, survival) {
        let cost = campaign.trace.present_cost(&campaign.pool, worker, test)?;
        let budget = Budget::for_mutant(cost, campaign.pool.settings);
        let mut run = |is_on| -> Result<Option<Record>> {
            let run = worker.run(test, Mode::Watched { mutant, is_on }, budget)?;
            Ok(run.records.first().filter(|_| run.passed()).map(|(_, record)| *record))
        };
        let Some(record) = run(false)?.filter(|record| record.is_cut_short == 0) else { break };
        let visit = Visit::new(test, &record);
        let traced = visit.sight(mutant.switching.observed_at.1);
        let mut seen = sight(mutant, &visit, traced, None);
        // Results can be compared only if the test's data is the same in every run.
        if seen == Sight::Unseen
            && visit.results.is_some()
            && run(false)?.map(|it| it.results) == visit.results
        {
            seen = sight(mutant, &visit, traced, run(true)?.as_ref());
        }
        visits.push(WholeVisit { test, sight: seen, record });
        if seen != Sight::Same {
            break;
        }
    }
    Ok(visits)
}

fn tests_to_watch(campaign: &Campaign, mutant: &Mutant, survival: &Survival) -> Vec<usize> {
    let (trace, switching, calls) = (&campaign.trace, &mutant.switching, &survival.calls);
    let is_explained = calls.reached_test.is_some()
        || calls.left_function.is_some()
        || matches!(switching.watch, Watch::Effect { .. } | Watch::Value { .. } | Watch::Body { .. })
        || sights(campaign, mutant, survival).any(|(sight, _)| sight == Sight::Differs);
    let unseen = sights(campaign, mutant, survival).filter(|(sight, _)| *sight == Sight::Unseen);
    let tests = Vec::from_iter(unseen.map(|(_, test)| test));
    let is_cut_short =
        |&test: &usize| trace.visit(switching.observed_at.0, test).is_some_and(|it| it.is_cut_short);
    let steps: u64 = tests.iter().filter_map(|&test| Some(trace.costs[test]?.steps)).sum();
    if !is_explained && steps <= MOST_STEPS && tests.iter().all(is_cut_short) { tests } else { Vec::new() }
}
