//! A second build of the test programs, with the workspace's own code optimised.
//! Debug assertions and overflow checks stay as the profile has them, and dependencies are not rebuilt.

use crate::{
    campaign::Speed,
    error::{Context, Result},
    events::{Frontend, Note, Step},
    index::Kind,
    output,
    process::{BuildSandbox, temporary_file},
};
use cargo_metadata::{Artifact, Message};
use mutest_core::system::with_same_surroundings;
use parking_lot::Mutex;
use std::{
    collections::{BTreeSet, HashMap, HashSet},
    io::{BufReader, Seek},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};

/// About twice what published crates take on two cores, as optimising saves only a part of the time expected.
const LEAST_TIME: Duration = Duration::from_millis(1200);
const TIME_PER_MUTANT: Duration = Duration::from_millis(8);

pub struct Optimised {
    /// It lacks only the targets.
    cargo: Command,
    sandbox: BuildSandbox,
    /// The test programs that were built unoptimised.
    originals: HashMap<PathBuf, Artifact>,
    cost: Duration,
    frontend: Frontend,
    /// By the original's path. `None` for one that did not build.
    programs: Mutex<HashMap<PathBuf, Option<PathBuf>>>,
}

impl Optimised {
    pub fn new(
        cargo: Command,
        sandbox: BuildSandbox,
        artifacts: &[Artifact],
        mutants: usize,
        frontend: &Frontend,
    ) -> Self {
        let originals = artifacts.iter().filter(|it| it.profile.test && it.profile.opt_level == "0");
        Self {
            cargo,
            sandbox,
            originals: originals.filter_map(|it| Some((it.executable.clone()?.into(), it.clone()))).collect(),
            cost: LEAST_TIME + TIME_PER_MUTANT * mutants as u32,
            frontend: frontend.clone(),
            programs: Mutex::default(),
        }
    }

    /// Cargo's flags for it.
    pub fn flags<'a>(
        profile: &'a str,
        members: impl Iterator<Item = &'a str>,
    ) -> impl Iterator<Item = String> {
        members.map(move |name| format!("--config=profile.{profile}.package.{name:?}.opt-level=2"))
    }

    /// Of a test in this program that has not run optimised yet.
    pub fn speed(&self, original: &Path) -> Speed {
        match self.programs.lock().get(original) {
            Some(Some(_)) => Speed::Untried,
            None if self.originals.contains_key(original) => Speed::Optimisable { cost: self.cost },
            _ => Speed::AsBuilt,
        }
    }

    pub fn program(&self, original: &Path) -> Option<PathBuf> {
        self.programs.lock().get(original)?.clone()
    }

    /// If they do not build, that costs only speed.
    pub fn build(&self, originals: &HashSet<&Path>) -> Result<()> {
        self.frontend.tell(Step::Optimising);
        let kinds = originals.iter().filter_map(|&program| Kind::of(&self.originals.get(program)?.target));
        let mut cargo = with_same_surroundings(&self.cargo);
        cargo.args(self.cargo.get_args()).args(BTreeSet::from_iter(kinds).iter().map(Kind::flag));
        output::log_command(&cargo);
        let mut log = temporary_file().context("create a temporary file")?;
        let start = |log| {
            cargo.stdin(Stdio::null()).stdout(log).stderr(Stdio::null());
            self.sandbox.start(cargo)
        };
        log.try_clone().and_then(start).context("start cargo")?.wait(&self.frontend.cancellation, || ())?;
        log.rewind().context("read what cargo printed")?;
        let (mut built, mut has_succeeded) = (Vec::new(), false);
        for message in Message::parse_stream(BufReader::new(log)).flatten() {
            match message {
                Message::CompilerArtifact(new) if new.profile.test => built.push(new),
                Message::BuildFinished(finished) => has_succeeded = finished.success,
                _ => {}
            }
        }
        if !has_succeeded {
            self.frontend.tell(Note::NotOptimised);
        }
        let mut programs = self.programs.lock();
        for (path, old) in &self.originals {
            let new =
                built.iter().find(|new| (&old.package_id, &old.target) == (&new.package_id, &new.target));
            // After a failure, no other program is worth a try.
            if new.is_some() || originals.contains(&**path) || !has_succeeded {
                let program = new.filter(|_| has_succeeded).and_then(|new| new.executable.clone());
                programs.entry(path.clone()).or_insert(program.map(Into::into));
            }
        }
        Ok(())
    }
}
