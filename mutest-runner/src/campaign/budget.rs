//! How much a test may do before it has timed out.

use crate::settings::Settings;
use mutest_core::switch::progress::Forecast;
use std::time::Duration;

/// Dropping the memo from `fib(32)` takes it from 63 calls to 7 million, and it still passes.
const LEAST_STEPS: u64 = 10_000_000;
const STEP_FACTOR: u64 = 10_000;
/// A test that is already long gets this many steps on top of ten times its own.
const SPARE_STEPS: u64 = 100_000_000;
/// About what a step takes in an unoptimised build, with the sites between it and the next.
const NANOSECONDS_PER_STEP: u64 = 40;
const BRISK_STEPS_PER_SECOND: u64 = 100_000;
/// A step that takes longer is mostly the work of code that counts none, such as an async runtime.
const SLOW_STEP: Duration = Duration::from_nanos(10 * NANOSECONDS_PER_STEP);
/// Watching a run's progress is slow, so it is done only for tests of up to so many steps.
const MOST_STEPS_TO_FORECAST: u64 = 5_000_000;
const SPARE_STEPS_TO_FORECAST: u64 = 50_000;
/// What a mutant that is only slow may take. Without the switch, that is more than a second.
const LONGEST_EXTENSION: Duration = Duration::from_secs(15);
/// The system counts a processor's time in hundredths of a second, which says little of a shorter run.
pub const UNCOUNTED_TIME: Duration = Duration::from_millis(25);
const FEWEST_SLEEPERS_PER_CORE: usize = 3;
const MOST_SLEEPERS_PER_CORE: usize = 16;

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

    /// An estimate that does not depend on the machine or its load.
    pub fn computing_time(self) -> Duration {
        Duration::from_nanos(self.steps.saturating_mul(NANOSECONDS_PER_STEP))
    }

    pub fn steps_in(time: Duration) -> u64 {
        time.as_nanos() as u64 / NANOSECONDS_PER_STEP
    }

    /// For how many steps to watch a mutant of this test, to see whether it comes nearer to an end.
    pub fn steps_to_forecast(self) -> Option<u64> {
        (self.steps <= MOST_STEPS_TO_FORECAST).then(|| self.steps * 2 + SPARE_STEPS_TO_FORECAST)
    }

    pub fn allowed_steps(self) -> u64 {
        let of_long_test = self.steps.saturating_mul(10).saturating_add(SPARE_STEPS);
        LEAST_STEPS.max(self.steps.saturating_mul(STEP_FACTOR).min(of_long_test))
    }
}

/// What holds for a test whose trace left the processor idle for most of its time.
#[derive(Clone, Copy)]
pub struct Waiting {
    pub runs_per_core: usize,
    /// Past so many, a mutant has made it compute, and may fill the memory.
    pub most_steps: u64,
}

impl Waiting {
    pub fn of(cost: Cost, computed: Duration) -> Option<Self> {
        let runs = cost.time.div_duration_f64(computed + UNCOUNTED_TIME) as usize * 3 / 4;
        (computed < cost.time / 4).then_some(Self {
            runs_per_core: runs.clamp(FEWEST_SLEEPERS_PER_CORE, MOST_SLEEPERS_PER_CORE),
            most_steps: cost.steps.saturating_mul(2).saturating_add(SPARE_STEPS_TO_FORECAST),
        })
    }
}

#[derive(Clone, Copy)]
pub struct Budget {
    /// Calls and turns of loops.
    pub steps: u64,
    /// How long it may go without a step.
    pub stall: Duration,
    /// How long it may go without a step, if it is then seen to be deadlocked.
    pub deadlock: Duration,
    pub total: Duration,
    pub bodies: Bodies,
    /// Up to this many steps, a test that keeps up a brisk pace is not stopped by `total`.
    assured_steps: u64,
    /// A run that is past both has run away. Its steps show that, however busy the machine is.
    runaway: Option<Cost>,
    /// Past so many slow steps it has run away too, as a retry does whose waits a paused clock skips.
    /// A run for a forecast takes fewer.
    slow_steps: u64,
}

/// Which functions take their instrumented body.
#[derive(Clone, Copy, PartialEq)]
pub enum Bodies {
    /// The mutant's, or all in a trace.
    Needed,
    /// In a trace, each until its sites have recorded enough.
    UntilFull,
    /// Only these count the turns of loops in the harness, and keep their line numbers in the command.
    All,
}

impl Budget {
    pub const UNMUTATED: Self = Self {
        steps: u64::MAX,
        stall: Duration::MAX,
        deadlock: Duration::MAX,
        total: Duration::from_secs(900),
        assured_steps: 0,
        bodies: Bodies::Needed,
        runaway: None,
        slow_steps: u64::MAX,
    };

    pub fn for_mutant(cost: Cost, settings: &Settings) -> Self {
        let steps = cost.allowed_steps();
        let deadlock = cost.time + Duration::from_millis(30);
        match settings.timeout {
            Some(timeout) => Self { steps, stall: timeout.0, deadlock, total: timeout.0, ..Self::UNMUTATED },
            None => Self {
                steps,
                deadlock,
                stall: cost.time * 5 + Duration::from_millis(500),
                // An optimised trace runs mostly plain bodies, and a mutant may be at its hottest site.
                total: cost.time.max(cost.computing_time()) * 10 + Duration::from_secs(5),
                assured_steps: LEAST_STEPS,
                bodies: Bodies::Needed,
                runaway: Some(Cost {
                    steps: LEAST_STEPS.max(cost.steps.saturating_mul(10)),
                    time: cost.time * 5 + Duration::from_secs(2),
                }),
                slow_steps: cost.steps.saturating_mul(100).saturating_add(SPARE_STEPS_TO_FORECAST),
            },
        }
    }

    pub fn for_control(cost: Cost, settings: &Settings) -> Self {
        Self::for_mutant(cost, settings).relaxed(settings).with_bodies(Bodies::Needed)
    }

    /// For a mutant that has used up this budget, if it is likely to be only slow.
    pub fn extended(self, spent: Cost, forecast: Forecast, settings: &Settings) -> Option<Self> {
        let time_for = |steps: u64| spent.time.as_secs_f64() * steps as f64 / spent.steps.max(1) as f64;
        // An end within the least steps is waited for, however slow they are.
        let is_too_long =
            |steps: u64| steps > LEAST_STEPS && time_for(steps) > LONGEST_EXTENSION.as_secs_f64();
        let steps = match forecast {
            Forecast::Endless => return None,
            Forecast::EndsAfter(steps) if is_too_long(steps) => return None,
            // A loop that was foreseen to end may well run more than once.
            Forecast::EndsAfter(steps) => steps.max(spent.steps).saturating_mul(4),
            Forecast::Ends => spent.steps.saturating_mul(10),
        };
        let total = settings.timeout.map_or(self.total.max(LONGEST_EXTENSION), |timeout| timeout.0);
        Some(Self { steps: steps.max(self.steps), total, runaway: None, ..self })
    }

    pub fn with_steps(self, steps: u64) -> Self {
        Self { steps, ..self }
    }

    pub fn with_bodies(self, bodies: Bodies) -> Self {
        Self { bodies, ..self }
    }

    pub fn is_out_of_time(&self, spent: Cost, stalled: Duration) -> bool {
        let is_assured =
            (spent.time.as_secs() * BRISK_STEPS_PER_SECOND..self.assured_steps).contains(&spent.steps);

        stalled > self.stall || (spent.time > self.total && !is_assured) || self.has_run_away(spent)
    }

    pub fn has_run_away(&self, spent: Cost) -> bool {
        self.runaway.is_some_and(|limit| spent.steps > limit.steps && spent.time > limit.time)
    }

    /// A busy machine makes any steps seem slow, so this is to be given the processor's time.
    pub fn has_run_away_slowly(&self, computed: Cost) -> bool {
        let are_slow = computed.time > SLOW_STEP.mul_f64(computed.steps as f64);
        are_slow && computed.steps > self.slow_steps && self.runaway.is_some_and(|it| computed.time > it.time)
    }

    /// For the second try that confirms what a clock found, as the machine may have been busy.
    pub fn relaxed(self, settings: &Settings) -> Self {
        if settings.timeout.is_some() {
            Self { bodies: Bodies::All, ..self }
        } else {
            Self { stall: self.stall * 4, total: self.total * 2, bodies: Bodies::All, ..self }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slow_steps_run_away_long_before_they_are_used_up() {
        let cost = |steps, milliseconds| Cost { steps, time: Duration::from_millis(milliseconds) };
        let budget = Budget::for_mutant(cost(20, 2), &Settings::default());
        assert!(budget.has_run_away_slowly(cost(400_000, 2_100)));
        for spared in [cost(400_000, 1_900), cost(50_000, 4_000), cost(9_000_000, 3_000)] {
            assert!(!budget.has_run_away_slowly(spared), "{}", spared.steps);
        }
        for forecast in [Forecast::Ends, Forecast::EndsAfter(9_000_000)] {
            let extended = budget.extended(cost(400_000, 2_100), forecast, &Settings::default()).unwrap();
            let later = cost(8_000_000, 42_000);
            assert!(extended.steps >= budget.steps && !extended.has_run_away_slowly(later));
            assert!(!extended.is_out_of_time(later, Duration::ZERO));
        }
    }

    #[test]
    fn the_idler_a_test_is_the_more_of_its_runs_share_a_core() {
        let runs_per_core = |time, computed| {
            let cost = Cost { steps: 0, time: Duration::from_millis(time) };
            Waiting::of(cost, Duration::from_millis(computed)).map(|it| it.runs_per_core)
        };
        assert_eq!(runs_per_core(1_000, 300), None);
        assert_eq!([runs_per_core(120, 0), runs_per_core(9_000, 2_000)], [Some(3); 2]);
        assert_eq!([runs_per_core(420, 10), runs_per_core(9_000, 10)], [Some(9), Some(16)]);
    }

    #[test]
    fn only_many_steps_shorten_the_time_that_a_test_has() {
        let cost = |steps, seconds| Cost { steps, time: Duration::from_secs(seconds) };
        let budget = Budget::for_mutant(cost(2_000_000, 1), &Settings::default());
        let is_stopped = |steps, seconds| budget.is_out_of_time(cost(steps, seconds), Duration::ZERO);
        assert!(is_stopped(21_000_000, 8) && is_stopped(19_000_000, 16));
        assert!(!is_stopped(19_000_000, 8) && !is_stopped(90_000_000, 6) && !is_stopped(9_000_000, 60));
    }
}
