//! What one test makes of one mutant.

use super::{
    budget::{Budget, Cost},
    control::Control,
    failure,
    test_state::{Moment, TestState},
    traced::Campaign,
    worker::{Mode, Run, Worker},
};
use crate::{error::Result, process::Request, report::KilledHow};
use mutest_core::{
    mutant::{Mutant, Watch},
    switch::{record::Record, shared_memory::Ending},
};
use std::time::Duration;

/// What repeats of one test under one mutant may take, where chance may play a part.
const TIME_FOR_REPEATS: Duration = Duration::from_millis(500);
const FEWEST_REPEATS: u32 = 3;
const MOST_REPEATS: u32 = 20;
/// A test has a control at least after so many kills, so that a late failure takes few back.
const KILLS_PER_CONTROL: u32 = 64;

pub enum TrialResult {
    Detected(Kill),
    Passed(Option<Box<Record>>),
    /// It was stopped short of its budget, which tells nothing.
    Lengthy,
    /// The test rests on something that has been spoiled.
    Undecided,
    /// It passed, but might not have with the write to the user's files that it was refused.
    Refused(Request),
    IllTyped,
    Unswitchable,
}

pub struct Kill {
    pub test: usize,
    pub how: KilledHow,
    /// A limit that the test met, which may be why it failed.
    pub reason: Option<String>,
    /// The test also passed under this mutant.
    pub by_chance: bool,
    /// The test's epoch when the trial began.
    epoch: u32,
    ended: Moment,
}

impl Kill {
    /// Whether something has since cast doubt on all the test's kills.
    pub fn is_in_doubt(&self, state: &TestState) -> bool {
        self.epoch != state.epoch()
    }

    pub fn has_control(&self, state: &TestState) -> bool {
        self.ended < state.lock().last_good_control
    }
}

#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub campaign: &'a Campaign,
    pub mutant: &'a Mutant,
    pub test: usize,
    /// A number of steps to stop at, below the test's budget.
    pub patience: Option<u64>,
    /// Likelier tests have passed under this mutant.
    pub is_surprise: bool,
    /// No later control is certain to come.
    pub controls_at_once: bool,
}

/// Whether a failure happens again.
enum Repetition {
    Always,
    Sometimes,
    Never,
}

impl Trial<'_> {
    pub fn run(self, worker: &mut Worker) -> Result<TrialResult> {
        let Campaign { trace, pool, .. } = self.campaign;
        let cost = trace.present_cost(pool, worker, self.test)?;
        // A control must see the copy of the services that the mutant saw.
        worker.keeping_slot(|worker| {
            loop {
                if !self.state().judges() {
                    return Ok(TrialResult::Passed(None));
                }
                if pool.is_halted(self.test) {
                    return Ok(TrialResult::Undecided);
                }
                if let Some(result) = self.attempt(worker, cost)? {
                    return Ok(result);
                }
            }
        })
    }

    /// `None` if a control failed, and so the test's state has changed.
    fn attempt(self, worker: &mut Worker, cost: Cost) -> Result<Option<TrialResult>> {
        let pool = &self.campaign.pool;
        let control = Control {
            test: self.test,
            budget: Budget::for_control(cost, &pool.settings),
            after: Some(self.mutant),
        };
        let mut epoch = self.state().epoch();
        let (mut run, budget) = self.run_with_enough_budget(worker, cost)?;
        let reaches_outside = run.effects.reach_outside() || self.state().reaches_outside();
        if reaches_outside && pool.spoiled.get().is_some() {
            return Ok(Some(TrialResult::Undecided));
        }
        // Nothing else would show what the mutant left behind.
        let is_put_back = pool.settings.reset.is_some() && !run.effects.changed_real_files;
        if reaches_outside && !(is_put_back && run.passed()) && !control.check(worker)? {
            return Ok(None);
        }
        let how = match run.ending {
            Some(Ending::OutOfSteps) if self.patience.is_some() => return Ok(Some(TrialResult::Lengthy)),
            Some(Ending::IllTyped) => return Ok(Some(TrialResult::IllTyped)),
            Some(Ending::Unswitchable) => return Ok(Some(TrialResult::Unswitchable)),
            Some(Ending::OutOfSteps) => KilledHow::Timeout,
            None if run.timed_out => KilledHow::Timeout,
            None if run.passed() => return Ok(Some(self.passed(&mut run))),
            None => failure::killed_how(&run, &pool.tests[self.test], &self.campaign.catalogs),
        };
        let kills = {
            let mut facts = self.state().lock();
            facts.kills += 1;
            facts.kills
        };
        let mut by_chance = false;
        if how != KilledHow::Timeout && !failure::has_run_away(&run) {
            let is_odd = run.records.is_empty() || failure::blames_surroundings(&run.output);
            let repeats = self.repeats(kills, cost);
            if is_odd || !self.fails_again(worker, budget, repeats)? {
                if !control.clear(worker)? {
                    return Ok(None);
                }
                match self.repetition_alone(worker, budget, cost)? {
                    Repetition::Always if is_odd => self.state().mark_serial(),
                    Repetition::Always | Repetition::Sometimes => {
                        self.state().mark_kills_by_chance();
                        by_chance = true;
                    }
                    Repetition::Never => {
                        // It failed only beside other tests.
                        self.state().mark_serial();
                        return Ok(Some(self.passed(&mut run)));
                    }
                }
                // What casts doubt on the test's other kills has been checked for this one.
                epoch = self.state().epoch();
            }
            if reaches_outside && !is_put_back && repeats > 0 && !control.check(worker)? {
                return Ok(None);
            }
        }
        let reason = failure::limit_met(&run);
        let kill = Kill { test: self.test, how, reason, by_chance, epoch, ended: run.ended };
        let is_due = self.controls_at_once || [4, 16].contains(&kills) || kills % KILLS_PER_CONTROL == 0;
        if is_due && !kill.has_control(self.state()) && !control.check(worker)? {
            return Ok(None);
        }
        Ok(Some(TrialResult::Detected(kill)))
    }

    /// Runs the test again where the first budget may have been too small. Gives the budget of the last run.
    fn run_with_enough_budget(self, worker: &mut Worker, cost: Cost) -> Result<(Run, Budget)> {
        let pool = &self.campaign.pool;
        let mode = Mode::Mutated(self.mutant);
        let mut budget = Budget::for_mutant(cost, &pool.settings);
        let first_steps = self.patience.unwrap_or(budget.steps);
        let mut run = worker.run(self.test, mode, budget.with_steps(first_steps))?;
        // A busy machine cannot make a test take a hundred times its steps.
        let may_be_busy = run.timed_out && run.cost.steps < (cost.steps + 10_000) * 100 && !run.has_run_away;
        // A loop that counts no steps may have filled the memory before its steps would have run out.
        if may_be_busy || (pool.suite.runs_in_place() && failure::is_out_of_memory(&run.output)) {
            budget = budget.relaxed(&pool.settings);
            run = worker.run(self.test, mode, budget.with_steps(first_steps))?;
        }
        let is_out_of_steps = run.ending == Some(Ending::OutOfSteps) && self.patience.is_none();
        if let Some(steps) = cost.steps_to_forecast().filter(|_| is_out_of_steps || run.has_run_away) {
            let probe = Mode::Forecast { mutant: self.mutant, steps };
            let forecast = worker.run(self.test, probe, budget)?.forecast;
            if let Some(extended) = budget.extended(run.cost, forecast, &pool.settings) {
                budget = extended;
                run = worker.run(self.test, mode, budget)?;
            }
        }
        Ok((run, budget))
    }

    /// Repeating every kill would double the cost. So a test's first few are repeated, then a dwindling share.
    fn repeats(self, kills: u32, cost: Cost) -> u32 {
        // Without a sort, the order of a hash map shows.
        let drops_sort =
            matches!(&self.mutant.switching.watch, Watch::Effect { code } if code.contains("sort"));
        if drops_sort || self.state().lock().kills_by_chance {
            return affordable_repeats(cost);
        }
        // A test that sleeps runs beside more others than usual, and may have missed its moment.
        let is_crowded = self.campaign.pool.waiting(self.test).is_some();
        u32::from(kills <= 3 || kills.is_power_of_two() || self.is_surprise || is_crowded)
    }

    fn fails_again(self, worker: &mut Worker, budget: Budget, repeats: u32) -> Result<bool> {
        for _ in 0..repeats {
            if worker.run(self.test, Mode::Mutated(self.mutant), budget)?.passed() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A failure counts only if the test got to the mutant.
    fn repetition_alone(self, worker: &mut Worker, budget: Budget, cost: Cost) -> Result<Repetition> {
        let (mut failures, mut others) = (0, 0);
        for _ in 0..affordable_repeats(cost) {
            let run = worker.run_alone(self.test, Mode::Mutated(self.mutant), budget)?;
            if run.passed() || run.records.is_empty() {
                others += 1;
            } else {
                failures += 1;
            }
            if failures > 0 && others > 0 {
                return Ok(Repetition::Sometimes);
            }
            if failures == FEWEST_REPEATS {
                return Ok(Repetition::Always);
            }
        }
        Ok(Repetition::Never)
    }

    fn passed(self, run: &mut Run) -> TrialResult {
        self.state().lock().passes += 1;
        // The command's tests would have written in its copy. A test with a finding is refused anyway.
        if self.campaign.pool.suite.runs_in_place()
            && self.state().lock().finding.is_none()
            && let Some(write) = run.effects.refused.iter().find(|request| request.path().is_some())
        {
            return TrialResult::Refused(write.clone());
        }
        TrialResult::Passed(run.records.pop().map(|(_, record)| Box::new(record)))
    }

    fn state(&self) -> &TestState {
        &self.campaign.pool.states[self.test]
    }
}

/// How often runs of this cost are repeated to find what happens only by chance.
pub fn affordable_repeats(cost: Cost) -> u32 {
    let affordable = TIME_FOR_REPEATS.div_duration_f64(cost.time) as u32;
    affordable.clamp(FEWEST_REPEATS, MOST_REPEATS)
}
