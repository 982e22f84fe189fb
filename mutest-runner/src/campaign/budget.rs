//! How much a test may do before it has timed out.

use crate::settings::Settings;
use std::time::Duration;

/// Dropping the memo from `fib(32)` takes it from 63 calls to 7 million, and it still passes.
const LEAST_STEPS: u64 = 10_000_000;
const STEP_FACTOR: u64 = 10_000;
const BRISK_STEPS_PER_SECOND: u64 = 100_000;

/// What a test took with no mutant on.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub steps: u64,
    pub time: Duration,
}

impl Cost {
    /// After how many steps to set this test aside for a lighter one, if that could save much.
    pub fn patience_beside(self, lighter: Self) -> Option<u64> {
        let patience = LEAST_STEPS.max(self.steps.saturating_mul(2));
        (patience.saturating_add(lighter.allowed_steps()) < self.allowed_steps() / 2).then_some(patience)
    }

    fn allowed_steps(self) -> u64 {
        LEAST_STEPS.max(self.steps.saturating_mul(STEP_FACTOR))
    }
}

#[derive(Clone, Copy)]
pub struct Budget {
    /// Calls and turns of loops.
    pub steps: u64,
    /// How long it may go without a step.
    pub stall: Duration,
    pub total: Duration,
    /// Up to this many steps, a test that keeps up a brisk pace is not stopped by `total`.
    assured_steps: u64,
}

impl Budget {
    pub const UNMUTATED: Self =
        Self { steps: u64::MAX, stall: Duration::MAX, total: Duration::from_secs(900), assured_steps: 0 };

    pub fn for_mutant(cost: Cost, settings: &Settings) -> Self {
        let steps = cost.allowed_steps();
        match settings.timeout {
            Some(timeout) => Self { steps, stall: timeout.0, total: timeout.0, assured_steps: 0 },
            None => Self {
                steps,
                stall: cost.time * 5 + Duration::from_millis(500),
                total: cost.time * 10 + Duration::from_secs(5),
                assured_steps: LEAST_STEPS,
            },
        }
    }

    pub fn is_out_of_time(&self, spent: Cost, stalled: Duration) -> bool {
        let is_assured =
            (spent.time.as_secs() * BRISK_STEPS_PER_SECOND..self.assured_steps).contains(&spent.steps);
        stalled > self.stall || (spent.time > self.total && !is_assured)
    }

    /// For the second try that confirms what a clock found, as the machine may have been busy.
    pub fn relaxed(self, settings: &Settings) -> Self {
        if settings.timeout.is_some() {
            self
        } else {
            Self { stall: self.stall * 4, total: self.total * 2, ..self }
        }
    }
}
