//! Has a test's program built optimised where that repays its time.
//! It goes by steps and not by the clock, so the same code gets the same build on every machine.

use super::{
    budget::{Bodies, Budget, Cost},
    pool::Pool,
    suite::Speed,
    worker::{Mode, Run, Worker},
};
use crate::error::Result;
use mutest_core::switch::shared_memory::Ending;
use std::time::{Duration, Instant};

/// On a large crate the build can take several times its estimate, and the mutants need time too.
const MOST_OVERRUN: u32 = 6;

/// A first traced run. The test's program is optimised if this test alone shows that to be worth it.
pub fn trace(pool: &Pool, worker: &mut Worker, test: usize) -> Result<Run> {
    if let Some(cost) = affordable_cost(pool, test) {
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

/// Of optimising the test's program. `None` if that cannot be done, or could use up a run's limited time.
pub fn affordable_cost(pool: &Pool, test: usize) -> Option<Duration> {
    let cost = pool.suite.speed(test).cost_of_optimising()?;
    let time_left = pool.settings.time.map(|time| time.ends.saturating_duration_since(Instant::now()));
    time_left.is_none_or(|left| cost * MOST_OVERRUN < left).then_some(cost)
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

pub fn optimise(pool: &Pool, tests: &[usize]) -> Result<()> {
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
pub fn try_optimised(pool: &Pool, worker: &mut Worker, test: usize, mode: Mode) -> Result<Option<Run>> {
    if pool.suite.speed(test) != Speed::Untried {
        return Ok(None);
    }
    pool.suite.run_optimised(test, true);
    let bodies = if matches!(mode, Mode::Traced) { Bodies::UntilFull } else { Bodies::Needed };
    let run = worker.run(test, mode, Budget::UNMUTATED.with_bodies(bodies))?;
    pool.suite.run_optimised(test, run.passed());
    Ok(run.passed().then_some(run))
}
