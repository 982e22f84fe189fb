//! Runs a test with no mutant on. Only a child process lets stable Rust capture its output.

use super::{body::STACK_BYTES, registry::Named, worker::Role};
use crate::{campaign::Exit, error::Context, process, reading};
use libtest_mimic::Failed;

/// Returns what a passing test printed.
pub fn run(test: &Named, uncaptured: bool) -> Result<String, Failed> {
    let mut command = Role::Test(test.name.clone()).command()?;
    command.env("RUST_MIN_STACK", STACK_BYTES.to_string());
    // A file rather than a pipe, which a process that the test leaves behind would hold open.
    let file = process::temporary_file().context("create a file for the test's output")?;
    if !uncaptured {
        command.stdout(file.try_clone()?).stderr(file.try_clone()?);
    }
    let status = command.status().context("start the test's process")?;
    let output = reading::printed(file, u64::MAX).context("read the test's output")?;
    match status.into() {
        Exit::Passed => Ok(output),
        Exit::Failed => Err(output.into()),
        Exit::Crashed => {
            Err(format!("{output}note: the test's process ended with {}", process::describe(status)).into())
        }
    }
}
