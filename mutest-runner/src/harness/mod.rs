//! The `cargo test` harness: the ordinary tests, each in a process of its own, then the mutation run.

mod arguments;
mod body;
mod entries;
pub mod library;
mod mutation;
mod ordinary;
mod package;
mod registry;
mod suite;
mod test_text;
mod turns;
mod worker;

pub use entries::{Entry, Link};
pub use registry::{Code, Target, Test};

use crate::{
    error::{Error, Result},
    output,
    report::escape_ci_commands,
};
use arguments::Arguments;
use library::Outcome;
use libtest_mimic::{Completion, Failed, Trial};
use mutation::Findings;
use package::Package;
use parking_lot::Mutex;
use registry::Named;
use std::{io::Write, sync::Arc};
use turns::Turns;

/// The name of the test that is the mutation run.
const MUTANTS: &str = "mutants";

/// What libtest exits with when a test fails.
const FAILED: u8 = 101;

/// Runs the harness as `mutest::main!()` does: it reads the command line, runs the tests and
/// the mutants that it selects, prints the results and writes the reports.
///
/// The harness starts this program again for each test and each worker, and in those processes the
/// call never returns. So whatever `main` does before it is done for every test. That must start no
/// thread, unless `isolation` is `process`.
pub fn run() -> Outcome {
    worker::act_if_asked();
    run_tests().unwrap_or_else(|error| {
        output::error(&error);
        Outcome { passed: false, report: None }
    })
}

/// What the trials of one run share.
struct Session {
    arguments: Arguments,
    /// `None` under `cargo mutest`, which wants a stock libtest.
    package: Option<Package>,
    /// A test that runs alone and uncaptured needs no child process, which suits debuggers.
    in_this_process: bool,
    frontend: crate::events::Frontend,
    turns: Turns,
    /// By test name, for `--show-output`.
    passing_output: Mutex<Vec<(&'static str, String)>>,
    findings: Mutex<Option<Findings>>,
}

fn run_tests() -> Result<Outcome> {
    let arguments = Arguments::from_command_line()?;
    let package = std::env::var_os("__MUTEST_COMMAND").is_none().then(Package::load).transpose()?;
    let tests = registry::tests();
    if package.is_some() && tests.iter().any(|test| test.name == MUTANTS) {
        return Err(Error::Usage(format!(
            "the test name `{MUTANTS}` belongs to the mutation run; rename yours"
        )));
    }
    let running = tests.iter().filter(|test| arguments.runs(&test.name, test.ignored.is_some())).count();
    let mutates =
        package.as_ref().is_some_and(|package| arguments.runs(MUTANTS, package.opt_out().is_some()));
    let session = Arc::new(Session {
        in_this_process: running == 1 && !mutates && (arguments.uncaptured() || package.is_none()),
        frontend: output::terminal(),
        turns: Turns::new(running),
        passing_output: Mutex::default(),
        findings: Mutex::default(),
        arguments,
        package,
    });

    let mut trials: Vec<_> = tests.iter().map(|test| session.ordinary(test)).collect();
    trials.extend(session.package.as_ref().map(|package| session.mutants(package.opt_out())));
    let conclusion = libtest_mimic::run(&session.arguments.for_libtest_mimic(), trials);

    let findings = session.findings.lock().take();
    session.print_afterword(findings.as_ref());
    if let Some(cause) = session.frontend.cancellation.cause() {
        std::process::exit(Error::Cancelled(cause).exit_code().into());
    }
    Ok(Outcome {
        passed: !conclusion.has_failed(),
        report: findings.map(|findings| library::Report(findings.report)),
    })
}

fn escaped_failure(failure: Failed) -> Failed {
    failure.message().map_or_else(Failed::without_message, |message| escape_ci_commands(message).into())
}

impl Session {
    fn ordinary(self: &Arc<Self>, test: &'static Named) -> Trial {
        self.trial(&test.name, test.ignored, move |session| {
            let alone =
                test.serial || session.package.as_ref().is_some_and(|package| package.is_serial(&test.name));
            session.turns.take(alone, || {
                if session.in_this_process {
                    return body::run(test).then_some(()).ok_or_else(Failed::without_message);
                }
                let output = ordinary::run(test, session.arguments.uncaptured())?;
                if session.arguments.shows_output() && !output.is_empty() {
                    session.passing_output.lock().push((&test.name, output));
                }
                Ok(())
            })
        })
    }

    fn mutants(self: &Arc<Self>, ignored: Option<&'static str>) -> Trial {
        let earlier = suite::temporary_entries();
        self.trial(MUTANTS, ignored, move |session| {
            session.turns.wait_for_all();
            suite::remove_temporary_entries_but(&earlier);
            let Some(package) = &session.package else { return Ok(()) };
            Ok(mutation::run(package, &session.arguments, &session.frontend, &mut session.findings.lock())?)
        })
    }

    fn trial(
        self: &Arc<Self>,
        name: &str,
        ignored: Option<&'static str>,
        run: impl FnOnce(&Self) -> Result<(), Failed> + Send + 'static,
    ) -> Trial {
        let session = Arc::clone(self);
        match ignored {
            _ if !self.arguments.selects(name, ignored.is_some()) => arguments::filtered_out(),
            // libtest-mimic shows only the reason of a test that ignores itself as it runs.
            Some(reason) if !reason.is_empty() && self.arguments.reports_ignored() => {
                Trial::ignorable_test(name, move || Ok(Completion::ignored_with(escape_ci_commands(reason))))
            }
            _ => Trial::test(name, move || run(&session).map_err(escaped_failure))
                .with_ignored_flag(ignored.is_some()),
        }
    }

    /// libtest-mimic owns the terminal until its summary, so the rest comes after that.
    fn print_afterword(&self, findings: Option<&Findings>) {
        let mut passing = self.passing_output.lock();
        passing.sort();
        let mut text = String::from(if passing.is_empty() { "" } else { "successes:\n\n" });
        text.extend(passing.iter().map(|(name, output)| format!("---- {name} stdout ----\n{output}\n")));
        text.extend(findings.map(|findings| findings.text.as_str()));
        // A closed pipe changes no result.
        let _ = self.arguments.terminal().write_all(escape_ci_commands(&text).as_bytes());
    }
}
