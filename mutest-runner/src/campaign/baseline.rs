//! Finds out, with no mutant on, on what terms a test passes, or why it cannot judge.

use super::{
    budget::Budget,
    control::Control,
    differences, failure,
    pool::Pool,
    suite::Test,
    test_state::Needs,
    worker::{Mode, Run, Worker},
};
use crate::{
    error::{Error, FailingTest, Result},
    output,
    process::{self, Access, DiskQuota, Protection, Request, Rights},
    report::{Finding, terminal::escape_control},
};
use std::collections::HashSet;

/// How often a failing test is tried again before it counts as always failing.
const RETRIES: usize = 4;

/// A traced run that passed, if there can be one.
pub fn first_pass(pool: &Pool, worker: &mut Worker, test: usize) -> Result<Run> {
    let (state, name) = (&pool.states[test], &pool.tests[test].name);
    // A test that runs alone may change the files that a build reads.
    let shared = pool.exclusive_run_lock.read();
    pool.suite.prepare(test)?;
    drop(shared);
    let mut run = super::speed::trace(pool, worker, test)?;
    while let Some(needs) = further_needs(state.needs(), &run, &pool.access) {
        output::log(format_args!("`{name}` gets more address space, or the system's temporary folder"));
        state.lock().needs = needs;
        run = worker.run(test, Mode::Traced, Budget::UNMUTATED)?;
    }
    if !run.passed() && !run.timed_out && run.effects.refused.is_empty() {
        match retry(pool, worker, test, &run) {
            Ok(again) => run = again.unwrap_or(run),
            // The end of the run's time must not hide the failure.
            Err(Error::Cancelled(_)) => return Ok(run),
            Err(error) => return Err(error),
        }
    }
    if may_have_been_refused(&run, Protection::under(&pool.settings)) {
        if !pool.access.is_earlier_revision {
            run = compare_unconfined(pool, worker, test, run)?;
        } else if !run.passed() {
            // Only an unconfined run could show why it fails, and that would change real files.
            let evidence = process::advice(&run.effects, &run.effects, &pool.settings.workspace);
            let evidence = evidence.unwrap_or_else(|| failure::account(&run).join(" "));
            state.lock().finding = Some((Finding::SetAside, evidence));
            return Ok(run);
        }
    }
    if !run.passed() && !run.timed_out {
        match differences::find(pool, worker, test, &run) {
            Ok(passing) => run = passing.unwrap_or(run),
            Err(Error::Cancelled(_)) => return Ok(run),
            Err(error) => return Err(error),
        }
    }
    state.lock().needs.disk = DiskQuota::for_mutant(run.effects.peak_bytes);
    // If it cannot pass twice, that must show before a mutant can be blamed.
    if run.passed() && state.judges() && state.reaches_outside() {
        Control { test, budget: Budget::for_control(run.cost, &pool.settings), after: None }.check(worker)?;
    }
    Ok(run)
}

fn further_needs(needs: Needs, run: &Run, access: &Access) -> Option<Needs> {
    let mut refused_paths = run.effects.refused.iter().filter_map(Request::path);
    let wants_temporary = refused_paths.any(|path| access.is_system_temporary(path));
    let further = Needs {
        rights: if wants_temporary { Rights::SystemTemporary } else { needs.rights },
        address_space: needs.address_space || failure::is_out_of_threads(&run.output),
        ..needs
    };
    (further != needs).then_some(further)
}

/// Gives the first run that passes.
fn retry(pool: &Pool, worker: &mut Worker, test: usize, failed: &Run) -> Result<Option<Run>> {
    for attempt in 1..=RETRIES {
        let again = worker.run_alone(test, Mode::Traced, Budget::UNMUTATED)?;
        if again.passed() {
            match attempt {
                1 if failure::is_contention(&failed.output) => pool.states[test].mark_serial(),
                _ => pool.states[test].mark_flaky(attempt, 1, &failure::account(failed)),
            }
            return Ok(Some(again));
        }
    }
    Ok(None)
}

fn may_have_been_refused(run: &Run, protection: Protection) -> bool {
    // Where the system does not tell what a test wanted, only trying shows it.
    let may_be_unseen =
        !protection.watch || !run.effects.unanswered.is_empty() || failure::is_refusal(&run.output);
    let is_confined = protection.files || protection.connections;
    !run.effects.refused.is_empty() || (is_confined && may_be_unseen && !run.passed() && !run.timed_out)
}

/// Runs the test as `cargo test` would, and notes what confinement does to it. Gives the run to keep as its trace.
fn compare_unconfined(pool: &Pool, worker: &mut Worker, test: usize, confined: Run) -> Result<Run> {
    let state = &pool.states[test];
    let rights = std::mem::replace(&mut state.lock().needs.rights, Rights::Unlimited);
    let changed_real_files = state.lock().changes_real_files;
    let unconfined = worker.run_alone(test, Mode::Traced, Budget::UNMUTATED);
    let mut facts = state.lock();
    facts.needs.rights = rights;
    facts.changes_real_files = changed_real_files;
    let unconfined = unconfined?;
    if !unconfined.passed() && !confined.passed() {
        return Ok(unconfined);
    }
    let advice = process::advice(&confined.effects, &unconfined.effects, &pool.settings.workspace);
    let evidence = advice.unwrap_or_else(|| {
        format!(
            "It passes only unconfined. Add what it writes to `writable` and the services that it uses to \
             `connect`, or set `confine = false`: {}",
            failure::account(&confined).join(" ")
        )
    });
    if confined.passed() && (!unconfined.passed() || sites(&unconfined).is_subset(&sites(&confined))) {
        facts.finding.get_or_insert((Finding::Refused, evidence));
        return Ok(confined);
    }
    facts.finding = Some((Finding::Confined, evidence));
    Ok(unconfined)
}

pub fn sites(run: &Run) -> HashSet<u64> {
    run.records.iter().map(|(key, _)| *key).collect()
}

pub fn refuse_if_stateful(pool: &Pool, worker: &mut Worker, test: usize, fresh: &Run) -> Result<()> {
    for _ in 0..2 {
        let again = worker.run(test, Mode::Retraced, Budget::UNMUTATED)?;
        if !again.passed() || sites(&again) != sites(fresh) {
            let symptom = if again.passed() { "runs other code" } else { "fails" };
            return Err(Error::Usage(format!(
                "`isolation = \"none\"` is refused: `{}` {symptom} when its process has run tests before, \
                so state would leak between mutants. Use `isolation = \"{}\"`.",
                escape_control(&pool.tests[test].name),
                if cfg!(target_os = "linux") { "fork" } else { "process" }
            )));
        }
    }
    Ok(())
}

pub fn failing_tests(pool: &Pool, failures: &[(&Test, Run)]) -> Error {
    let describe = |(test, run): &(&Test, Run)| FailingTest {
        name: escape_control(&test.name),
        target: escape_control(&test.target),
        fails_plainly: pool.plainly_failing.get().is_some_and(|&it| pool.tests[it].id() == test.id()),
        account: failure::account(run).iter().map(|line| escape_control(line)).collect(),
    };
    Error::FailingTests(failures.iter().map(describe).collect())
}
