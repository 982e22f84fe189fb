//! Finds which difference from `cargo test` makes a test fail with no mutant on. If mutest can do without
//! that difference for this test, the test judges. Otherwise it is set aside.

use super::{
    baseline::sites,
    budget::Budget,
    failure,
    pool::Pool,
    suite::Cause,
    test_state::Needs,
    worker::{Mode, Run, Worker},
};
use crate::{
    error::Result,
    output,
    process::{Protection, Rights},
    report::Finding,
};

const NEEDS_PRIVILEGES: &str = "It passes only unconfined and unwatched, as a test does that gains privileges \
    through sudo or FUSE. `confine = false` in mutest.toml allows that.";
const COMPILES_SOURCES: &str = "The cause is the instrumentation: it compiles the sources itself, as trybuild \
    does, and passes only if they hold no mutants. Check in an ordinary test what its programs compute.";

/// Gives a traced run that passed, if there is one. The test's state then says on what terms.
pub fn find(pool: &Pool, worker: &mut Worker, test: usize, failed: &Run) -> Result<Option<Run>> {
    // Nothing will be judged, so the other failures are not worth the time.
    if pool.plainly_failing.get().is_some() {
        return Ok(None);
    }
    let state = &pool.states[test];
    let usual = state.needs();
    let Some((needs, passing)) = least_needs(pool, worker, test)? else {
        return compare_with_cargo(pool, test, failed).map(|()| None);
    };
    let may_have_compiled = !Protection::of_system().watch && !sites(failed).is_subset(&sites(&passing));
    if needs.plain_sources && (passing.effects.ran_cargo || may_have_compiled) {
        state.lock().finding = Some((Finding::SetAside, COMPILES_SOURCES.into()));
        return Ok(None);
    }
    let mut facts = state.lock();
    if needs.rights == Rights::Unwatched && pool.settings.confine {
        facts.finding = Some((Finding::Confined, NEEDS_PRIVILEGES.into()));
    } else if needs == usual {
        let account = failure::account(failed).join(" ");
        facts.finding = Some((
            Finding::Flaky,
            format!("With no mutant on, it failed at first and passed later: {account}"),
        ));
    } else {
        output::log(format_args!("`{}` passes with {needs:?}", pool.tests[test].name));
        facts.needs = needs;
    }
    Ok(Some(passing))
}

/// Grants the test all that it could need, and then takes away one thing after the other.
fn least_needs(pool: &Pool, worker: &mut Worker, test: usize) -> Result<Option<(Needs, Run)>> {
    let state = &pool.states[test];
    let usual = state.needs();
    let mut run_with = |needs: Needs| {
        // What a run is taken to have done, because it was not watched, must not stick to the test.
        let before = state.lock().clone();
        state.lock().needs = needs;
        let run = worker.run_alone(test, Mode::Traced, Budget::UNMUTATED);
        *state.lock() = before;
        run
    };
    let stays_confined = pool.access.is_earlier_revision && pool.settings.confine;
    let mut needs = Needs {
        rights: if stays_confined { usual.rights } else { Rights::Unwatched },
        address_space: true,
        short_temporary: true,
        plain_sources: true,
        ..usual
    };
    let mut passing = run_with(needs)?;
    if !passing.passed() {
        // With the plain sources, a test that runs cargo builds in another folder than it expects.
        needs.plain_sources = false;
        passing = run_with(needs)?;
    }
    if !passing.passed() {
        return Ok(None);
    }
    let steps: [fn(Needs, Needs) -> Needs; 4] = [
        |needs, usual| Needs { rights: usual.rights, ..needs },
        |needs, _| Needs { plain_sources: false, ..needs },
        |needs, _| Needs { short_temporary: false, ..needs },
        |needs, usual| Needs { address_space: usual.address_space, ..needs },
    ];
    for step in steps {
        let fewer = step(needs, usual);
        if fewer != needs
            && let run = run_with(fewer)?
            && run.passed()
        {
            (needs, passing) = (fewer, run);
        }
    }
    Ok(Some((needs, passing)))
}

fn compare_with_cargo(pool: &Pool, test: usize, failed: &Run) -> Result<()> {
    let _lease = pool.slots.lease(test);
    let _exclusive = pool.exclusive_run_lock.write();
    if pool.plainly_failing.get().is_some() {
        return Ok(());
    }
    let explanation = match pool.suite.cause_of_failure(test, &pool.settings)? {
        None => return Ok(()),
        Some(Cause::Itself) => {
            pool.plainly_failing.get_or_init(|| test);
            return Ok(());
        }
        Some(Cause::OwnProcess) => {
            "The cause is its own process: it passes only among the other tests of its target. Have it set up \
             what it needs itself."
        }
        Some(Cause::Copy) => {
            "The cause is the copy: it passes only in the workspace's own folder. Have it find files from \
             `CARGO_MANIFEST_DIR`, find programs by `CARGO_BIN_EXE_<name>` or build them, and keep sockets in \
             `std::env::temp_dir()`."
        }
        Some(Cause::Instrumentation) if failure::is_out_of_memory(&failed.output) => {
            "The cause is the limit on memory. Raise the `memory` setting."
        }
        Some(Cause::Instrumentation) => {
            "The cause is the instrumentation: it passes in a copy that holds no mutants. If it depends on the \
             text, the speed or the stack frames of a file's code, name that file in the `exclude` setting."
        }
    };
    let evidence = format!("{explanation} Its failure: {}", failure::account(failed).join(" "));
    pool.states[test].lock().finding = Some((Finding::SetAside, evidence));
    Ok(())
}
