//! All that the campaign knows of tests.

use super::{
    cache::Fingerprints,
    supervisor::{Exit, Supervisor},
};
use crate::{doctest_name::DoctestName, error::Result, process::Scratch, report::TestId, settings::Settings};
use mutest_core::mutant::{Digest, Id, Location, Mutant};
use serde::{Deserialize, Serialize};
use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Test {
    /// As `cargo test` prints it.
    pub name: String,
    /// The package and target, such as `shop lib`, `shop bin/shop`, `shop test/cli` or `shop doc`.
    pub target: String,
    /// Relative to the workspace root.
    pub file: String,
    pub location: Option<Location>,
    /// Its source asks for it to run alone.
    pub serial: bool,
}

impl Test {
    pub fn is_doctest(&self) -> bool {
        self.target.ends_with(" doc")
    }

    /// A doctest's name holds its line, which any edit above it changes.
    pub fn identity(&self) -> (&str, [&str; 2]) {
        (&self.target, DoctestName::parse(&self.name).map_or(["", &self.name], |name| [name.file, name.item]))
    }

    pub fn id(&self) -> TestId {
        Digest::of([&self.target, &self.name])
    }
}

/// The tests that judge, without the ignored ones, and a way to run them.
pub trait Suite: Send + Sync {
    fn tests(&self) -> &[Test];

    /// Every target that was asked for its tests, even one that has none.
    fn targets(&self) -> Vec<String>;

    /// What the test's own code and its helpers call or name.
    fn names_in(&self, test: usize) -> HashSet<String>;

    /// Whether integer overflow panics in any of the code under test. A mutant follows its own crate.
    fn overflow_checks(&self) -> bool;

    /// The folders that a test may change. Each run finds them as they are now.
    fn scratch(&self) -> Scratch;

    /// Whether the tests run among the user's own files, and not in a copy.
    fn runs_in_place(&self) -> bool {
        false
    }

    /// Whether the code is that of an earlier revision, which never runs unconfined.
    fn is_earlier_revision(&self) -> bool {
        false
    }

    /// Whether one process serves several test runs, so that state can leak between them.
    fn shares_processes(&self) -> bool {
        false
    }

    fn speed(&self, _test: usize) -> Speed {
        Speed::AsBuilt
    }

    /// Builds these tests again with optimisations, and perhaps others with them.
    fn optimise(&self, _tests: &[usize]) -> Result<()> {
        Ok(())
    }

    fn run_optimised(&self, _test: usize, _is_wanted: bool) {}

    /// Without them, no trace or verdict is kept or reused.
    fn fingerprints(&self) -> Option<&Fingerprints> {
        None
    }

    /// Builds the test, if that was put off because its trace is kept. It comes before the test's first run.
    fn prepare(&self, _test: usize) -> Result<()> {
        Ok(())
    }

    /// Has the tests find the source files without the mutants in them, or with them again. No test may be running.
    fn show_plain_sources(&self, _is_wanted: bool) -> Result<()> {
        Ok(())
    }

    /// Runs a failing test as plain `cargo test` would, while no other runs. `None` if that cannot be done.
    fn cause_of_failure(&self, _test: usize, _settings: &Settings) -> Result<Option<Cause>> {
        Ok(None)
    }

    /// For each of these mutants, a test that judged nothing and whose code may lead to it.
    fn possible_callers(&self, _unreached: &[&Mutant], _set_aside: &[usize]) -> HashMap<Id, Caller> {
        HashMap::new()
    }

    /// A runner whose processes are all started by `supervisor`.
    fn runner<'a>(&'a self, supervisor: &'a Supervisor) -> Box<dyn Runner + 'a>;
}

/// Why a test fails with no mutant on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    /// It fails under `cargo test` too.
    Itself,
    OwnProcess,
    Copy,
    Instrumentation,
}

/// A test that no trace tells all of.
#[derive(Clone, Debug, PartialEq)]
pub enum Caller {
    SetAside(usize),
    Ignored {
        name: String,
    },
    /// Its package is not among those that judge.
    Elsewhere {
        name: String,
        package: String,
    },
}

/// Which build a test runs in.
#[derive(Clone, Copy, PartialEq)]
pub enum Speed {
    /// It has no other.
    AsBuilt,
    Optimisable {
        cost: Duration,
    },
    /// It has an optimised one, in which it has not run yet.
    Untried,
    Optimised,
}

impl Speed {
    pub fn cost_of_optimising(self) -> Option<Duration> {
        if let Self::Optimisable { cost } = self { Some(cost) } else { None }
    }
}

pub trait Runner {
    /// Runs one test to its end. The supervisor's shared memory already says which mutant is on.
    /// With `own_process`, no other run may use the same process, before or after.
    fn run(&mut self, test: usize, own_process: bool) -> Result<Exit>;
}
