//! Finds out, with no mutant on, on what terms a test passes, or why it cannot judge.

use super::{
    Test,
    budget::Budget,
    failure,
    pool::Pool,
    worker::{Mode, Needs, Run, Worker},
};
use crate::{
    error::{Error, Result},
    output,
    process::{Access, Rights, Sandbox},
    report::terminal::harmless,
};
use std::{collections::HashSet, path::Path};

/// How often a failing test is tried again before it counts as always failing.
const RETRIES: usize = 4;
const FAILURES_SHOWN_IN_FULL: usize = 5;

/// A traced run that passed, if there can be one.
pub fn first_pass(pool: &Pool, worker: &mut Worker, test: usize) -> Result<Run> {
    let (standing, name) = (&pool.standings[test], &pool.tests[test].name);
    // A test that runs alone may change the files that a build reads.
    let shared = pool.floor.read();
    pool.suite.prepare(test)?;
    drop(shared);
    let mut first = super::speed::trace(pool, worker, test)?;
    while let Some(needs) = further_needs(standing.needs(), &first, &pool.access) {
        output::log(format_args!("`{name}` gets room for more threads, or the system's temporary folder"));
        standing.set_needs(needs);
        first = worker.run(test, Mode::Traced, Budget::UNMUTATED)?;
    }
    if first.passed() || first.clock_rang {
        return Ok(first);
    }
    for attempt in 1..=RETRIES {
        let again = worker.run_alone(test, Mode::Traced, Budget::UNMUTATED)?;
        if again.passed() {
            match attempt {
                1 if failure::is_contention(&first.output) => standing.isolate(),
                _ => standing.freeze(attempt, 1, &first),
            }
            return Ok(again);
        }
    }
    // Where the system does not tell which path a test wanted, only trying shows what it needs.
    let is_blind = !Sandbox::sees_writes();
    let may_be_refused = is_blind || !first.writes.refused.is_empty() || failure::is_refusal(&first.output);
    if !may_be_refused || Access::why_unconfined(pool.settings).is_some() {
        return Ok(first);
    }
    for rights in is_blind.then_some(Rights::SystemTemporary).into_iter().chain([Rights::Unlimited]) {
        standing.set_needs(Needs { rights, ..standing.needs() });
        let freer = worker.run_alone(test, Mode::Traced, Budget::UNMUTATED)?;
        if freer.passed() {
            match rights {
                Rights::Unlimited => standing.bar(why_barred(&first, &pool.settings.workspace)),
                _ => standing.isolate(),
            }
            return Ok(freer);
        }
    }
    Ok(first)
}

fn further_needs(needs: Needs, run: &Run, access: &Access) -> Option<Needs> {
    let wants_temporary = run.writes.refused.iter().any(|path| access.is_system_temporary(path));
    let further = Needs {
        rights: if wants_temporary { Rights::SystemTemporary } else { needs.rights },
        many_threads: needs.many_threads || failure::is_out_of_threads(&run.output),
        ..needs
    };
    (further != needs).then_some(further)
}

fn why_barred(confined: &Run, workspace: &Path) -> String {
    let Some(path) = confined.writes.refused.last() else {
        let account = failure::account(confined).join(" ");
        return format!(
            "It passes only unconfined. Add what it writes to `writable`, or set `confine = false`: {account}"
        );
    };
    let folder = if path.is_file() { path } else { path.parent().unwrap_or(path) };
    let inside = folder.strip_prefix(workspace).map_or(folder, |it| if it == "" { ".".as_ref() } else { it });
    format!(
        "It wanted to write {}. Have it write below `std::env::temp_dir()`, or let every mutant write there too, \
         with `writable = [{inside:?}]` in mutest.toml.",
        path.display()
    )
}

pub fn refuse_if_stateful(pool: &Pool, worker: &mut Worker, test: usize, fresh: &Run) -> Result<()> {
    let sites = |run: &Run| run.records.iter().map(|(key, _)| *key).collect::<HashSet<_>>();
    for _ in 0..2 {
        let again = worker.run(test, Mode::Retraced, Budget::UNMUTATED)?;
        if !again.passed() || sites(&again) != sites(fresh) {
            let symptom = if again.passed() { "runs other code" } else { "fails" };
            return Err(Error::Usage(format!(
                "`isolation = \"none\"` is refused: `{}` {symptom} when its process has run tests before, \
                so state would leak between mutants. Use `isolation = \"{}\"`.",
                harmless(&pool.tests[test].name),
                if cfg!(target_os = "linux") { "fork" } else { "process" }
            )));
        }
    }
    Ok(())
}

pub fn failing_tests(failures: &[(&Test, Run)]) -> Error {
    let names: Vec<_> = failures.iter().map(|(test, _)| harmless(&test.name)).collect();
    let mut message =
        format!("nothing was judged, as these tests fail with no mutant on: {}", names.join(", "));
    for (test, run) in failures.iter().take(FAILURES_SHOWN_IN_FULL) {
        message += &format!("\n  {} ({})", harmless(&test.name), harmless(&test.target));
        message.extend(failure::account(run).iter().map(|line| format!("\n      {}", harmless(line))));
    }
    message += "\nIf `cargo test` passes them, there are two usual causes. Here each test runs alone, in a process of its \
        own, so it finds nothing that another test set up. And a test that reads the source files may see them \
        instrumented. The `exclude_tests` setting leaves such tests out.";
    Error::Unmutated(message)
}
