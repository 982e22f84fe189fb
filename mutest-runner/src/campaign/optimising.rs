//! Decides whether the mutants to be judged compute so much that an optimised build repays its time.

use super::{
    budget::Cost,
    judge::{Judge, Known},
    speed::{affordable_cost, optimise, try_optimised},
    suite::Speed,
    traced::Campaign,
    worker::{self, Mode},
};
use crate::{error::Result, events::Stage, output};
use mutest_core::mutant::Mutant;
use std::{collections::HashSet, time::Duration};

/// The share of a mutant's other tests that it meets, on average, after the lightest.
const SHARE_OF_OTHER_TESTS: f64 = 0.25;
/// How often a mutant in a function with a `loop` or a `while` never ends.
const CHANCE_OF_A_HANG: f64 = 0.08;

pub fn prepare_to_judge(judge: &Judge, mutants: &[&Mutant], known: &dyn Fn(&Mutant) -> Known) -> Result<()> {
    let Campaign { pool, trace, .. } = judge.campaign;
    let reaching: HashSet<_> =
        mutants.iter().flat_map(|it| trace.visits(it.switching.site)).map(|visit| visit.test).collect();
    let tests = Vec::from_iter(reaching.into_iter().filter(|&test| pool.states[test].judges()));
    if let Some(cost) = tests.iter().find_map(|&test| affordable_cost(pool, test)) {
        let expected = expected_time(judge, mutants, known) / pool.settings.jobs() as u32;
        output::log(format_args!(
            "the mutants may compute for {expected:.1?}, and optimising may take {cost:.1?}"
        ));
        if expected >= cost {
            optimise(pool, &tests)?;
        }
    }
    let untried = Vec::from_iter(tests.into_iter().filter(|&test| pool.suite.speed(test) == Speed::Untried));
    worker::each(pool, Stage::Checking, &untried, |worker, &test| {
        try_optimised(pool, worker, test, Mode::Unmutated).map(drop)
    })
    .map(drop)
}

/// Leaves out the tests that are built optimised already.
fn expected_time(judge: &Judge, mutants: &[&Mutant], known: &dyn Fn(&Mutant) -> Known) -> Duration {
    let campaign = judge.campaign;
    let is_fast = |test| matches!(campaign.pool.suite.speed(test), Speed::Untried | Speed::Optimised);
    let is_fast = Vec::from_iter((0..campaign.pool.tests.len()).map(is_fast));
    let cost = |test: usize| campaign.trace.costs[test].unwrap_or_default();
    let time = |test: usize, cost: Cost| if is_fast[test] { Duration::ZERO } else { cost.computing_time() };
    let of_mutant = |mutant: &&Mutant| {
        let Known { survived, passes, .. } = known(mutant);
        let tests = campaign.trace.visits(mutant.switching.site).iter().map(|visit| visit.test);
        let once = |test: usize| time(test, cost(test));
        if survived {
            let met = tests.filter(|test| !passes.contains_key(test) && !judge.cannot_kill(mutant, *test));
            return Some(met.map(once).sum());
        }
        let lightest = tests.clone().min_by_key(|&test| cost(test).steps)?;
        let others: Duration = tests.filter(|&test| test != lightest).map(once).sum();
        let hang = time(lightest, Cost { steps: cost(lightest).allowed_steps(), ..cost(lightest) });
        let chance = if mutant.switching.function.loops { CHANCE_OF_A_HANG } else { 0.0 };
        Some(once(lightest) + others.mul_f64(SHARE_OF_OTHER_TESTS) + hang.mul_f64(chance))
    };
    mutants.iter().filter_map(of_mutant).sum()
}
