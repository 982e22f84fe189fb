//! Controls: runs with no mutant on, which show that a test's failures were the mutants' doing.

use super::{
    budget::{Bodies, Budget},
    failure,
    test_state::Needs,
    worker::{Mode, Run, Worker},
};
use crate::{
    error::{Error, Result},
    report::terminal::escape_control,
};
use mutest_core::mutant::Mutant;
use std::io::ErrorKind;

const RUNS_TO_CLEAR_A_TEST: usize = 10;
/// So many failures in a row show that a test has stopped passing.
const RUNS_TO_GIVE_UP: usize = 3;
const MOST_SUSPECTS_NAMED: usize = 3;

/// The controls of one test.
#[derive(Clone, Copy)]
pub struct Control<'a> {
    pub test: usize,
    pub budget: Budget,
    /// The mutant that the test has just run under.
    pub after: Option<&'a Mutant>,
}

impl Control<'_> {
    /// Gives whether it passed. If not, the test's state says what follows for its kills.
    pub fn check(self, worker: &mut Worker) -> Result<bool> {
        let ran_alone = worker.runs_alone(self.test);
        let run = worker.run(self.test, Mode::Unmutated, self.budget)?;
        if run.passed() {
            return Ok(true);
        }
        if self.explain_failure(worker, &run)? {
            return Ok(false);
        }
        let state = &worker.pool.states[self.test];
        if ran_alone {
            state.mark_flaky(1, 2, &failure::account(&run));
        } else if self.clear(worker)? {
            // It fails only beside other tests.
            state.mark_serial();
        }
        Ok(false)
    }

    /// Gives whether it passes every time when it runs alone.
    pub fn clear(self, worker: &mut Worker) -> Result<bool> {
        let state = &worker.pool.states[self.test];
        let runs = if state.lock().is_cleared { 1 } else { RUNS_TO_CLEAR_A_TEST };
        // The trace was the first pass.
        for passes in 1..=runs {
            let run = self.run_alone(worker, self.budget)?;
            if !run.passed() {
                if !self.explain_failure(worker, &run)? {
                    state.mark_flaky(1, passes, &failure::account(&run));
                }
                return Ok(false);
            }
        }
        state.lock().is_cleared = true;
        Ok(true)
    }

    /// Gives whether it found a cause and noted it. If not, the test has passed again.
    fn explain_failure(self, worker: &mut Worker, failed: &Run) -> Result<bool> {
        let pool = worker.pool;
        let state = &pool.states[self.test];
        let suspects = pool.suspects_since(state.lock().last_good_control);
        let uses_service = state.lock().uses_service;
        let may_be_spoiled = uses_service || !suspects.is_empty() || pool.hides_real_writes();
        if !self.keeps_failing(worker)? {
            if !may_be_spoiled || !self.is_spoiled_again(worker)? {
                return Ok(false);
            }
        } else if let Some(needs) = self.unmet_needs(worker)? {
            state.revise_needs(needs);
            return Ok(true);
        } else if !may_be_spoiled {
            state.mark_flaky(1 + RUNS_TO_GIVE_UP, 1, &failure::account(failed));
            return Ok(true);
        }
        state.lock().is_spoiled = true;
        pool.spoiled.get_or_init(|| self.spoiled_message(worker, &suspects, failed));
        Ok(true)
    }

    fn keeps_failing(self, worker: &mut Worker) -> Result<bool> {
        for _ in 0..RUNS_TO_GIVE_UP {
            if self.run_alone(worker, self.budget)?.passed() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A failing run may have cleaned up what the mutant left. Then the same happens each time.
    fn is_spoiled_again(self, worker: &mut Worker) -> Result<bool> {
        let Some(mutant) = self.after else { return Ok(false) };
        for _ in 0..RUNS_TO_GIVE_UP {
            worker.run_alone(self.test, Mode::Mutated(mutant), self.budget)?;
            let has_failed = !self.run_alone(worker, self.budget)?.passed();
            if !has_failed || !self.passes_with(worker, Mode::Unmutated, self.budget)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// What its trace had and a control lacks, if the test passes with that and never without.
    fn unmet_needs(self, worker: &mut Worker) -> Result<Option<Needs>> {
        let needs = worker.pool.states[self.test].needs();
        if !self.passes_with(worker, Mode::Traced, self.budget)? {
            return Ok(None);
        }
        let all_bodies = self.budget.with_bodies(Bodies::All);
        if !needs.true_lines && self.passes_with(worker, Mode::Unmutated, all_bodies)? {
            return Ok(self.keeps_failing(worker)?.then_some(Needs { true_lines: true, ..needs }));
        }
        let larger = needs.disk.larger().map(|disk| Needs { disk, ..needs });
        Ok(if self.keeps_failing(worker)? { larger } else { None })
    }

    fn passes_with(self, worker: &mut Worker, mode: Mode, budget: Budget) -> Result<bool> {
        for _ in 0..RUNS_TO_GIVE_UP {
            if !worker.run_alone(self.test, mode, budget)?.passed() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn run_alone(self, worker: &mut Worker, budget: Budget) -> Result<Run> {
        let run = worker.run_alone(self.test, Mode::Unmutated, budget)?;
        if failure::is_full_disk(&run.output) {
            return Err(Error::System {
                action: "run the tests".into(),
                source: ErrorKind::StorageFull.into(),
            });
        }
        Ok(run)
    }

    /// `suspects` are the mutants that reached outside since the test last passed, the latest first.
    fn spoiled_message(self, worker: &Worker, suspects: &[String], failed: &Run) -> String {
        let pool = worker.pool;
        let named = suspects[..suspects.len().min(MOST_SUSPECTS_NAMED)].join("; ");
        let cause = match suspects.len() {
            0 => String::new(),
            1 => format!(" after the mutant {named}"),
            number => format!(" after one of {number} mutants, of which the latest are {named}"),
        };
        let remedy = match pool.settings.reset {
            Some(_) => {
                "Check that the service still answers, and that `reset` puts back all that the tests use"
            }
            None => {
                "Data that it uses was left changed, or a service has stopped answering. Put that back, and set \
                 `reset` in mutest.toml to a command that does so, which then runs before each such test"
            }
        };
        let name = escape_control(&pool.tests[self.test].name);
        let account = escape_control(&failure::account(failed).join(" "));
        format!("`{name}` stopped passing with no mutant on{cause}. {remedy}. Its failure: {account}")
    }
}
