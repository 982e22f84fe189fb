//! Decides when tests compute so much that building them optimised repays its time.
//! It goes by steps and not by the clock, so the same code gets the same build on every machine.

use super::{
    Campaign, Speed,
    budget::{Bodies, Budget, Cost},
    judge::{Judge, Known},
    pool::Pool,
    worker::{Mode, Run, Worker},
};
use crate::{error::Result, output};
use mutest_core::{
    mutant::{LineIndex, Mutant},
    switch::board::Ending,
};
use std::{collections::HashSet, time::Duration};

/// The share of a mutant's other tests that it meets, on average, after the lightest.
const SHARE_OF_OTHER_TESTS: f64 = 0.25;
/// How often a mutant in a function with a `loop` or a `while` never ends.
const CHANCE_OF_A_HANG: f64 = 0.08;

/// A first traced run. The test's program is optimised if this test alone shows that to be worth it.
pub fn trace(pool: &Pool, worker: &mut Worker, test: usize) -> Result<Run> {
    if let Some(cost) = pool.suite.speed(test).cost_of_optimising() {
        if let Some(run) = trace_within(Cost::steps_in(cost / 8), worker, test)? {
            return Ok(run);
        }
        optimise(pool, &[test])?;
    }
    match try_optimised(pool, worker, test, Mode::Traced)? {
        Some(run) => Ok(run),
        None => worker.run(test, Mode::Traced, Budget::UNMUTATED),
    }
}

/// `None` if the test takes more steps.
fn trace_within(steps: u64, worker: &mut Worker, test: usize) -> Result<Option<Run>> {
    let budget = Budget::UNMUTATED.with_steps(steps);
    let mut run = worker.run(test, Mode::Traced, budget.with_bodies(Bodies::UntilFull))?;
    if run.has_slept && run.passed() {
        // Budgets follow from this time, and under a mutant its function never sleeps.
        run.cost.time = run.cost.time.max(run.cost.computing_time());
    } else if run.has_slept && run.ending.is_none() && !run.timed_out {
        // It may have noticed the line numbers of a plain body.
        run = worker.run(test, Mode::Traced, budget)?;
    }
    Ok((run.ending != Some(Ending::OutOfSteps)).then_some(run))
}

pub fn prepare_to_judge(judge: &Judge, mutants: &[&Mutant], known: &dyn Fn(&Mutant) -> Known) -> Result<()> {
    let Campaign { pool, trace, .. } = judge.campaign;
    let reaching: HashSet<_> =
        mutants.iter().flat_map(|it| trace.visits(it.switching.site)).map(|visit| visit.test).collect();
    let tests = Vec::from_iter(reaching.into_iter().filter(|&test| pool.states[test].judges()));
    if let Some(cost) = tests.iter().find_map(|&test| pool.suite.speed(test).cost_of_optimising()) {
        let expected = expected_time(judge, mutants, known) / pool.settings.jobs() as u32;
        output::log(format_args!(
            "the mutants may compute for {expected:.1?}, and optimising may take {cost:.1?}"
        ));
        if expected >= cost {
            optimise(pool, &tests)?;
        }
    }
    let untried = Vec::from_iter(tests.into_iter().filter(|&test| pool.suite.speed(test) == Speed::Untried));
    pool.each("Checking", &untried, |worker, &test| {
        try_optimised(pool, worker, test, Mode::Unmutated).map(drop)
    })
    .map(drop)
}

fn optimise(pool: &Pool, tests: &[usize]) -> Result<()> {
    let _only_one = pool.optimising.lock();
    let unbuilt = Vec::from_iter(
        tests.iter().copied().filter(|&test| pool.suite.speed(test).cost_of_optimising().is_some()),
    );
    if unbuilt.is_empty() {
        return Ok(());
    }
    let _exclusive = pool.exclusive_run_lock.write();
    pool.suite.optimise(&unbuilt)
}

/// A test that passes only unoptimised stays so.
fn try_optimised(pool: &Pool, worker: &mut Worker, test: usize, mode: Mode) -> Result<Option<Run>> {
    if pool.suite.speed(test) != Speed::Untried {
        return Ok(None);
    }
    pool.suite.run_optimised(test, true);
    let bodies = if matches!(mode, Mode::Traced) { Bodies::UntilFull } else { Bodies::Needed };
    let run = worker.run(test, mode, Budget::UNMUTATED.with_bodies(bodies))?;
    pool.suite.run_optimised(test, run.passed());
    Ok(run.passed().then_some(run))
}

/// Leaves out the tests that are built optimised already.
fn expected_time(judge: &Judge, mutants: &[&Mutant], known: &dyn Fn(&Mutant) -> Known) -> Duration {
    let (campaign, mut looping) = (judge.campaign, HashSet::new());
    for catalog in campaign.catalogs {
        let lines = LineIndex::new(&catalog.source);
        let loops = |code: &str| code.contains("while ") || code.contains("loop {");
        let functions = catalog
            .functions
            .iter()
            .filter(|it| lines.bytes(it.location).is_some_and(|it| loops(&catalog.source[it])));
        looping.extend(functions.map(|function| (&catalog.file, &function.name)));
    }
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
        let chance = if looping.contains(&(&mutant.file, &mutant.function)) { CHANCE_OF_A_HANG } else { 0.0 };
        Some(once(lightest) + others.mul_f64(SHARE_OF_OTHER_TESTS) + hang.mul_f64(chance))
    };
    mutants.iter().filter_map(of_mutant).sum()
}
