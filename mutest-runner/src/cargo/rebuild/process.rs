//! Runs a command under limits, and leaves none of its processes behind.

use crate::error::{Context, Error, Result};
use once_cell::sync::OnceCell;
use std::{
    fs::{File, TryLockError},
    io::{self, Read, Seek},
    os::unix::process::CommandExt,
    process::{Command, Stdio},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

/// A command that prints more than this is caught in a loop, and would fill the disk.
const MOST_OUTPUT: u64 = 256 << 20;

static SIGNAL: OnceCell<Arc<AtomicUsize>> = OnceCell::new();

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

/// Commands have process groups of their own, so the terminal's signals reach only us.
pub fn catch_signals() -> Result<()> {
    let register = || {
        let flag = Arc::default();
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
            signal_hook::flag::register_usize(signal, Arc::clone(&flag), signal as usize)?;
        }
        io::Result::Ok(flag)
    };
    SIGNAL.get_or_try_init(register).map(drop).to("catch signals")
}

pub fn interruption() -> Result<()> {
    match SIGNAL.get().map_or(0, |signal| signal.load(Ordering::Relaxed)) {
        0 => Ok(()),
        signal => Err(Error::Interrupted(signal as i32)),
    }
}

/// Takes the lock, unless a signal comes first.
pub fn wait_for(lock: &File) -> io::Result<()> {
    for attempt in (0_u64..).take_while(|_| interruption().is_ok()) {
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) if attempt == 0 => eprintln!("Waiting for another check to end"),
            Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(100)),
            taken => return Ok(taken?),
        }
    }
    Ok(())
}

pub fn run(command: &mut Command, limit: Duration, mebibytes: Option<u64>) -> Result<Finished> {
    let finished = watch(command, limit, mebibytes).to("run cargo")?;
    interruption().map(|()| finished)
}

fn watch(command: &mut Command, limit: Duration, mebibytes: Option<u64>) -> io::Result<Finished> {
    // A file, because a pipe stays open for as long as any stray process holds it.
    let mut log = tempfile::tempfile()?;
    command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?).process_group(0);
    if let Some(mebibytes) = mebibytes {
        cap(command, mebibytes);
    }
    let start = Instant::now();
    let mut child = command.spawn()?;
    let end = loop {
        if let Some(status) = child.try_wait()? {
            break if status.success() { End::Passed } else { End::Failed };
        }
        let floods = log.metadata().is_ok_and(|log| log.len() > MOST_OUTPUT);
        if start.elapsed() > limit || floods || interruption().is_err() {
            break End::TimedOut;
        }
        thread::sleep(Duration::from_millis(4));
    };
    let took = start.elapsed();
    // SAFETY: `kill` touches no memory, and the group is the one that was made for this child.
    unsafe { libc::kill(-(child.id() as i32), libc::SIGKILL) };
    child.wait()?;
    let mut output = Vec::new();
    log.rewind()?;
    log.take(if end == End::TimedOut { 1 << 20 } else { MOST_OUTPUT }).read_to_end(&mut output)?;
    Ok(Finished { end, output: String::from_utf8_lossy(&output).into(), took })
}

fn cap(command: &mut Command, mebibytes: u64) {
    let limits = move || {
        for (resource, most) in
            [(libc::RLIMIT_DATA, mebibytes.saturating_mul(1 << 20)), (libc::RLIMIT_CORE, 0)]
        {
            // SAFETY: the pointer is to a live value. It fails only where a lower limit already holds.
            unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: most }) };
        }
        Ok(())
    };
    // SAFETY: the closure only makes system calls, which is allowed between fork and exec.
    unsafe { command.pre_exec(limits) };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_libtests_summary() {
        let output = "test a ... FAILED\n\nfailures:\n\n---- a stdout ----\n    detail\n\nfailures:\n    a\n    \
                      src/lib.rs - b (line 3)\n\ntest result: FAILED. 10 passed; 2 failed; 0 ignored\n";
        let finished = Finished { end: End::Failed, output: output.into(), took: Duration::ZERO };
        assert_eq!(finished.failed_tests().collect::<Vec<_>>(), ["a", "src/lib.rs - b (line 3)"]);
        assert!(!finished.ran_nothing());
    }
}
