//! A second build of the test programs, with the workspace's own code optimised.
//! Debug assertions and overflow checks stay as the profile has them, and dependencies are not rebuilt.

use crate::{
    error::{Context, Result},
    output,
    process::{Process, temporary_file},
};
use cargo_metadata::{Artifact, Message};
use once_cell::sync::OnceCell;
use parking_lot::Mutex;
use std::{
    collections::HashMap,
    io::{BufReader, Seek},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};

/// A rough fit to published crates of 300 to 1,200 mutants, on two cores.
const LEAST_TIME: Duration = Duration::from_millis(1200);
const TIME_PER_MUTANT: Duration = Duration::from_millis(8);

pub struct Optimised {
    cargo: Mutex<Command>,
    /// The test programs that were built unoptimised.
    originals: Vec<Artifact>,
    pub cost: Duration,
    /// By the original's path.
    programs: OnceCell<HashMap<PathBuf, PathBuf>>,
}

impl Optimised {
    pub fn new(cargo: Command, artifacts: &[Artifact], mutants: usize) -> Self {
        let originals =
            artifacts.iter().filter(|it| it.profile.test && it.profile.opt_level == "0").cloned().collect();
        Self {
            cargo: cargo.into(),
            originals,
            cost: LEAST_TIME + TIME_PER_MUTANT * mutants as u32,
            programs: OnceCell::new(),
        }
    }

    /// Cargo's flags for it.
    pub fn flags<'a>(
        profile: &'a str,
        members: impl Iterator<Item = &'a str>,
    ) -> impl Iterator<Item = String> {
        members.map(move |name| format!("--config=profile.{profile}.package.{name:?}.opt-level=2"))
    }

    pub fn applies_to(&self, program: &Path) -> bool {
        self.originals.iter().any(|it| it.executable.as_ref().is_some_and(|it| it == program))
    }

    pub fn program(&self, original: &Path) -> Option<&Path> {
        Some(self.programs.get()?.get(original)?)
    }

    /// False if it does not build, which costs only speed.
    pub fn build(&self) -> Result<bool> {
        output::progress("Optimising", "the mutants, as the tests compute enough to repay it");
        let (mut log, mut cargo) = (temporary_file().to("create a temporary file")?, self.cargo.lock());
        output::log_command(&cargo);
        let start = |log| Process::start(cargo.stdin(Stdio::null()).stdout(log).stderr(Stdio::null()));
        log.try_clone().and_then(start).to("start cargo")?.wait_unless_interrupted()?;
        log.rewind().to("read what cargo printed")?;
        let (mut programs, mut is_built) = (HashMap::new(), false);
        for message in Message::parse_stream(BufReader::new(log)).flatten() {
            match message {
                Message::CompilerArtifact(new) if new.profile.test => {
                    let old = self
                        .originals
                        .iter()
                        .find(|old| (&old.package_id, &old.target) == (&new.package_id, &new.target));
                    programs.extend(
                        old.and_then(|old| old.executable.clone())
                            .zip(new.executable)
                            .map(|(old, new)| (old.into(), new.into())),
                    );
                }
                Message::BuildFinished(finished) => is_built = finished.success,
                _ => {}
            }
        }
        if !is_built {
            output::note("the optimised build failed, so the run goes on without it");
        }
        Ok(is_built && self.programs.set(programs).is_ok())
    }
}
