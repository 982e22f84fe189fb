//! Whether a test's failure is the mutant's doing.

use super::{
    budget::{Bodies, Budget},
    failure,
    worker::{Mode, Needs, Run, Worker},
};
use crate::{
    error::{Error, Result},
    report::Finding,
};
use mutest_core::{mutant::Mutant, switch::board::Ending};
use parking_lot::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

const RUNS_TO_CLEAR_A_TEST: usize = 10;
const RUNS_TO_REPEAT_A_KILL: usize = 3;

/// What the campaign has learnt of one test.
#[derive(Default)]
pub struct Standing {
    alone: AtomicBool,
    writes: AtomicBool,
    needs: Mutex<Needs>,
    /// Why it judges nothing, with the evidence.
    unfit: Mutex<Option<(Finding, String)>>,
    /// Goes up whenever its kills so far come into doubt.
    doubts: AtomicU32,
    investigation: Mutex<()>,
    pub failures: AtomicU32,
    pub passes: AtomicU32,
}

impl Standing {
    pub fn new(alone: bool) -> Self {
        Self { alone: alone.into(), ..Self::default() }
    }

    pub fn runs_alone(&self) -> bool {
        self.alone.load(Relaxed)
    }

    /// Whether it changes files that runs share.
    pub fn writes(&self) -> bool {
        self.writes.load(Relaxed)
    }

    /// Gives whether that was known.
    pub fn note_writing(&self) -> bool {
        self.writes.swap(true, Relaxed)
    }

    pub fn needs(&self) -> Needs {
        *self.needs.lock()
    }

    pub fn set_needs(&self, needs: Needs) {
        *self.needs.lock() = needs;
    }

    pub fn judges(&self) -> bool {
        self.unfit.lock().is_none()
    }

    pub fn unfitness(&self) -> Option<(Finding, String)> {
        self.unfit.lock().clone()
    }

    /// It cannot pass confined, so it never runs with a mutant on.
    pub fn bar(&self, evidence: String) {
        *self.unfit.lock() = Some((Finding::Confined, evidence));
    }

    pub fn doubts(&self) -> u32 {
        self.doubts.load(Relaxed)
    }

    pub fn isolate(&self) {
        if !self.alone.swap(true, Relaxed) {
            self.doubts.fetch_add(1, Relaxed);
        }
    }

    pub fn freeze(&self, failures: usize, passes: usize, failed: &Run) {
        let runs = failures + passes;
        let account = failure::account(failed).join(" ");
        *self.unfit.lock() = Some((
            Finding::Flaky,
            format!("With no mutant on, it failed {failures} of {runs} runs: {account}"),
        ));
        self.doubts.fetch_add(1, Relaxed);
    }

    /// Whether `failed` stands as a kill. Repeating every kill would double the cost, so it repeats a
    /// test's first few, a dwindling share of the rest, and those that come as a surprise.
    pub fn confirms(
        &self,
        worker: &mut Worker,
        (test, budget): (usize, Budget),
        mutant: &Mutant,
        failed: &Run,
        is_surprise: bool,
    ) -> Result<bool> {
        let count = self.failures.fetch_add(1, Relaxed) + 1;
        let never_reached_it = failed.records.is_empty();
        let blames_surroundings =
            failure::is_contention(&failed.output) || failure::is_full_disk(&failed.output);
        let is_due = count <= 3 || count.is_power_of_two();
        // The first time, a long test need only get well past the point at which it failed.
        let unmutated = match count {
            1 => Budget::UNMUTATED.with_steps(failed.cost.allowed_steps()),
            _ => Budget::UNMUTATED,
        };
        let holds_up = |run: Run| run.passed() || run.ending == Some(Ending::OutOfSteps);
        let is_sound = !never_reached_it
            && !blames_surroundings
            && !((is_due || is_surprise) && worker.run(test, Mode::Mutated(mutant), budget)?.passed())
            && !(is_due
                && count.ilog2().is_multiple_of(2)
                && !holds_up(worker.run(test, Mode::Unmutated, unmutated)?));
        if is_sound { Ok(true) } else { self.investigate(worker, (test, budget), mutant) }
    }

    fn investigate(
        &self,
        worker: &mut Worker,
        (test, budget): (usize, Budget),
        mutant: &Mutant,
    ) -> Result<bool> {
        let _only_one = self.investigation.lock();
        // The trace was a pass.
        for passes in 1..=RUNS_TO_CLEAR_A_TEST {
            let run = worker.run_alone(test, Mode::Unmutated, Budget::UNMUTATED)?;
            if failure::is_full_disk(&run.output) {
                return Err(Error::System {
                    action: "run the tests".into(),
                    source: std::io::ErrorKind::StorageFull.into(),
                });
            }
            if !run.passed() && passes == 1 && self.needs_true_lines(worker, test)? {
                return self.recurs(worker, (test, budget), mutant);
            }
            if !run.passed() {
                self.freeze(1, passes, &run);
                return Ok(false);
            }
            // It has been cleared before, and only draws random data.
            if self.runs_alone() {
                break;
            }
        }
        self.isolate();
        self.recurs(worker, (test, budget), mutant)
    }

    /// Whether it passes every time with all bodies instrumented, as in its trace, and never otherwise.
    fn needs_true_lines(&self, worker: &mut Worker, test: usize) -> Result<bool> {
        for bodies in [[Bodies::All; RUNS_TO_CLEAR_A_TEST], [Bodies::Needed; RUNS_TO_CLEAR_A_TEST]].concat() {
            let run = worker.run_alone(test, Mode::Unmutated, Budget::UNMUTATED.with_bodies(bodies))?;
            if run.passed() != (bodies == Bodies::All) {
                return Ok(false);
            }
        }
        self.needs.lock().true_lines = true;
        self.doubts.fetch_add(1, Relaxed);
        Ok(true)
    }

    fn recurs(&self, worker: &mut Worker, (test, budget): (usize, Budget), mutant: &Mutant) -> Result<bool> {
        for _ in 0..RUNS_TO_REPEAT_A_KILL {
            let run = worker.run_alone(test, Mode::Mutated(mutant), budget)?;
            if !run.passed() && !run.records.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
