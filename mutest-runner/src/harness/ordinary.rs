//! Runs a test with no mutant on. Only a child process lets stable Rust capture its output.

use super::{body::STACK_BYTES, registry::Named, worker::Role};
use crate::{campaign::Exit, error::Context, process};
use libtest_mimic::Failed;
use std::io::{Read, Seek};

/// Returns what a passing test printed.
pub fn run(test: &Named, uncaptured: bool) -> Result<String, Failed> {
    let mut command = Role::Test(test.name.clone()).command()?;
    command.env("RUST_MIN_STACK", STACK_BYTES.to_string());
    // A file rather than a pipe, which a process that the test leaves behind would hold open.
    let mut file = process::temporary_file().context("create a file for the test's output")?;
    if !uncaptured {
        command.stdout(file.try_clone()?).stderr(file.try_clone()?);
    }
    let status = command.status().context("start the test's process")?;
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut bytes)).context("read the test's output")?;
    let output = String::from_utf8_lossy(&bytes).into_owned();
    match status.into() {
        Exit::Passed => Ok(output),
        Exit::Failed => Err(output.into()),
        Exit::Crashed => {
            Err(format!("{output}note: the test's process ended with {}", process::describe(status)).into())
        }
    }
}
