//! Runs cargo under limits, and keeps what it printed.

use crate::{
    error::{Context, Result},
    output,
    process::{Cancellation, Effects, Process},
    reading,
};
use std::{
    io,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

/// A command that prints more than this is caught in a loop, and would fill the disk.
const MOST_OUTPUT: u64 = 256 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Passed,
    Failed,
    TimedOut,
}

pub struct Finished {
    pub end: End,
    /// Standard output and standard error, interleaved.
    pub output: String,
    pub took: Duration,
    pub effects: Effects,
}

impl Finished {
    /// The tests that libtest names as failed.
    pub fn failed_tests(&self) -> impl Iterator<Item = &str> {
        let lists = self.output.split("\nfailures:\n").skip(1);
        lists.flat_map(|list| list.lines().map_while(|line| line.strip_prefix("    ")))
    }

    /// Whether libtest ran and ignored, or filtered out, every test.
    pub fn ran_nothing(&self) -> bool {
        let mut results = self.output.lines().filter(|line| line.starts_with("test result: ")).peekable();
        results.peek().is_some() && results.all(|line| line.contains(" 0 passed; 0 failed"))
    }
}

pub fn run(
    command: Command,
    limit: Duration,
    cancellation: &Cancellation,
    start: impl FnOnce(Command) -> io::Result<Process>,
    is_over_quota: impl Fn() -> bool,
) -> Result<Finished> {
    output::log_command(&command);
    let finished = watch(command, limit, start, || is_over_quota() || cancellation.is_cancelled())
        .context("run cargo")?;
    cancellation.check().map(|()| finished)
}

fn watch(
    mut command: Command,
    limit: Duration,
    start: impl FnOnce(Command) -> io::Result<Process>,
    must_stop: impl Fn() -> bool,
) -> io::Result<Finished> {
    // A file, because a pipe stays open for as long as any stray process holds it.
    let log = tempfile::tempfile()?;
    command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
    let started = Instant::now();
    let mut process = start(command)?;
    let end = loop {
        if let Some(status) = process.try_wait()? {
            break if status.success() { End::Passed } else { End::Failed };
        }
        let floods = log.metadata().is_ok_and(|log| log.len() > MOST_OUTPUT);
        if started.elapsed() > limit || floods || must_stop() {
            break End::TimedOut;
        }
        thread::sleep(Duration::from_millis(4));
    };
    let took = started.elapsed();
    process.stop()?;
    let output = reading::printed(log, if end == End::TimedOut { 1 << 20 } else { MOST_OUTPUT })?;
    Ok(Finished { end, output, took, effects: Effects::default() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_libtests_summary() {
        let output = "test a ... FAILED\n\nfailures:\n\n---- a stdout ----\n    detail\n\nfailures:\n    a\n    \
                      src/lib.rs - b (line 3)\n\ntest result: FAILED. 10 passed; 2 failed; 0 ignored\n";
        let finished = Finished {
            end: End::Failed,
            output: output.into(),
            took: Duration::ZERO,
            effects: Effects::default(),
        };
        assert_eq!(finished.failed_tests().collect::<Vec<_>>(), ["a", "src/lib.rs - b (line 3)"]);
        assert!(!finished.ran_nothing());
    }
}
