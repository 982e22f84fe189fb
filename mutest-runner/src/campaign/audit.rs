//! Finds the tests that run code and check nothing of it.

use super::{
    judge::{Judge, MutantOutcome, Verdict},
    trial::{Trial, TrialResult},
    worker,
};
use crate::{error::Result, events::Stage, report::KilledHow};
use mutest_core::mutant::{Mutant, Operator};
use std::collections::{BTreeMap, HashSet};

pub struct Unchecking {
    pub test: usize,
    pub mutants_tried: usize,
}

/// Examines each test that reaches one of the judged mutants, against all the mutants that it reaches.
pub fn tests_checking_nothing(
    judge: &Judge,
    verdicts: &[(&Mutant, Option<Verdict>)],
) -> Result<Vec<Unchecking>> {
    let campaign = judge.campaign;
    let reaching =
        |mutant: &Mutant| campaign.trace.visits(mutant.switching.site).iter().map(|visit| visit.test);
    let mut suspects: BTreeMap<usize, Vec<&Mutant>> =
        verdicts.iter().flat_map(|(mutant, _)| reaching(mutant)).map(|test| (test, Vec::new())).collect();
    let mut unkillable = HashSet::new();
    for (mutant, verdict) in verdicts {
        match verdict.as_ref().map(|verdict| &verdict.outcome) {
            Some(MutantOutcome::Detected(kill)) if kill.how == KilledHow::Assertion => {
                drop(suspects.remove(&kill.test))
            }
            Some(MutantOutcome::Survived(_)) => drop(unkillable.insert(mutant.id)),
            _ => {}
        }
    }
    let mutants = campaign.catalogs.iter().flat_map(|catalog| &catalog.mutants);
    for mutant in mutants.filter(|mutant| judge.without_running(mutant).is_none()) {
        for test in reaching(mutant) {
            suspects.entry(test).and_modify(|reached| reached.push(mutant));
        }
    }
    // A missing body is the likeliest to trip an assertion.
    suspects.values_mut().for_each(|reached| reached.sort_by_key(|mutant| mutant.operator != Operator::Body));

    let unchecking = worker::each(
        &campaign.pool,
        Stage::Auditing,
        &Vec::from_iter(suspects),
        |worker, (test, reached)| {
            let mut mutants_tried = 0;
            for mutant in reached {
                let is_known_to_pass = unkillable.contains(&mutant.id) || judge.cannot_kill(mutant, *test);
                if is_known_to_pass {
                    mutants_tried += 1;
                    continue;
                }
                match (Trial { controls_at_once: true, ..judge.trial(mutant, *test) }).run(worker)? {
                    TrialResult::Detected(kill) if kill.how == KilledHow::Assertion => return Ok(None),
                    TrialResult::Undecided | TrialResult::Refused(_) => return Ok(None),
                    TrialResult::Detected(_) | TrialResult::Passed(_) => mutants_tried += 1,
                    TrialResult::IllTyped | TrialResult::Unswitchable | TrialResult::Lengthy => {}
                }
            }
            Ok((mutants_tried > 0).then_some(Unchecking { test: *test, mutants_tried }))
        },
    )?;
    Ok(unchecking.into_iter().flatten().flatten().collect())
}
