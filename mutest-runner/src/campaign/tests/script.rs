//! Scripted tests, which write to the shared memory as instrumented code would.

use crate::{
    cache::CacheFile,
    campaign::*,
    error::Result,
    events::Frontend,
    process::Scratch,
    report::{MutantResult, Report},
    settings::Settings,
};
use mutest_core::{
    instrument::{Facts, Options, instrument},
    mutant::Catalog,
    switch::{
        call_log::Logged,
        shared_memory::{Ending, TRACING},
    },
};
use std::{
    collections::HashSet,
    process::Command,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

/// What a scripted test knows of the run that it is in.
pub struct Turn {
    pub mutated: bool,
    pub own_process: bool,
    /// Every function takes its instrumented body.
    pub true_lines: bool,
    /// Counts this test's runs from 0.
    pub run: usize,
}

#[derive(Clone, Copy)]
pub enum Act {
    Pass,
    Print(&'static str),
    Crash,
    /// Waits until the clock ends it.
    Block,
    /// Fails before it gets to the mutant.
    Stumble,
    End(Ending),
    /// Passes after this many steps, if it is allowed them.
    Take(u64),
}

pub const FAIL: Act = Act::Print("thread 'it' panicked at tests/it.rs:1:1:\nassertion failed");
pub const KILLS: Behaviour = |turn| if turn.mutated { FAIL } else { Act::Pass };
pub const PASSES: Behaviour = |_| Act::Pass;

#[derive(Clone, Copy, PartialEq)]
pub enum Sees {
    Nothing,
    TheSame,
    ADifference,
    OpaqueValues,
    /// The same values, but one evaluation panics or returns early.
    NoEnd,
}

pub type Behaviour = fn(Turn) -> Act;

#[derive(Clone)]
pub struct Script {
    pub settings: Settings,
    pub shares_processes: bool,
    pub tests: Vec<Test>,
    acts: Arc<[(Sees, Behaviour, AtomicUsize)]>,
    /// By test, the runs that logged calls.
    observed_runs: Arc<[AtomicUsize]>,
    pub catalog: Catalog,
    /// What each test's call returns, with the mutant off and on.
    pub results: [&'static str; 2],
    /// What each test's code names.
    pub names: &'static [&'static str],
    fingerprints: Option<Arc<Fingerprints>>,
}

impl Script {
    /// The mutants are those of `a < b`.
    pub fn new(acts: &[(Sees, Behaviour)]) -> Self {
        let (source, facts) = ("fn less(a: u8, b: u8) -> bool {\n    a < b\n}", Facts::default());
        let mut catalog = instrument(source, &Options::new("src/lib.rs", "switch", &facts)).unwrap().catalog;
        catalog.mutants.retain(|mutant| mutant.description.starts_with("replace `<`"));
        let test = |index| Test {
            name: format!("test{index}"),
            target: "sample lib".into(),
            file: "tests/it.rs".into(),
            location: None,
            serial: false,
        };
        let tests = (0..acts.len()).map(test).collect();
        let settings = Settings { jobs: std::num::NonZero::new(1), ..Settings::default() };
        Self {
            settings,
            shares_processes: false,
            tests,
            acts: acts.iter().map(|&(sees, act)| (sees, act, 0.into())).collect(),
            observed_runs: acts.iter().map(|_| 0.into()).collect(),
            catalog,
            results: ["true"; 2],
            names: &[],
            fingerprints: None,
        }
    }

    /// Reuses what is kept in the folder. `codes` are those of the tests.
    pub fn incremental(mut self, folder: &std::path::Path, codes: &[&str]) -> Self {
        let tests = codes.iter().map(|code| mutest_core::mutant::Digest::of([code])).collect();
        let (verdicts, traces) =
            (CacheFile::new(folder.join("verdicts.json"), Default::default()), folder.join("traces"));
        self.fingerprints = Some(Fingerprints { verdicts, traces, tests, ..Fingerprints::default() }.into());
        self.settings.incremental = true;
        self
    }

    pub fn report(&self, audit: bool) -> Result<Report> {
        self.judge(Request { takes: &|_| true, audit, earlier: None, former_kills: &HashSet::new() })
    }

    pub fn judge(&self, request: Request) -> Result<Report> {
        let campaign = Campaign::trace(
            Arc::new(self.clone()),
            [self.catalog.clone()].into(),
            &self.settings,
            &Frontend::new(drop),
        )?;
        campaign.require_tests()?;
        campaign.judge(request)
    }

    /// With `a <= b` as its only mutant.
    pub fn single(acts: &[(Sees, Behaviour)]) -> Self {
        let mut script = Self::new(acts);
        script.catalog.mutants.retain(|mutant| mutant.replacement == "<=");
        script
    }

    /// The result for `a <= b`.
    pub fn boundary(&self) -> MutantResult {
        let report = self.report(false).unwrap();
        report.results().map(|(_, mutant)| mutant).find(|mutant| mutant.replacement == "<=").unwrap().clone()
    }

    pub fn observed_runs(&self, test: usize) -> usize {
        self.observed_runs[test].load(Relaxed)
    }

    pub fn runs(&self, test: usize) -> usize {
        self.acts[test].2.load(Relaxed)
    }
}

impl Suite for Script {
    fn tests(&self) -> &[Test] {
        &self.tests
    }

    fn targets(&self) -> Vec<String> {
        vec!["sample lib".into()]
    }

    fn names_in(&self, _test: usize) -> HashSet<String> {
        self.names.iter().map(ToString::to_string).collect()
    }

    fn overflow_checks(&self) -> bool {
        true
    }

    fn scratch(&self) -> Scratch {
        Scratch::default()
    }

    fn shares_processes(&self) -> bool {
        self.shares_processes
    }

    fn fingerprints(&self) -> Option<&Fingerprints> {
        self.fingerprints.as_deref()
    }

    fn runner<'a>(&'a self, supervisor: &'a Supervisor) -> Box<dyn Runner + 'a> {
        Box::new((self, supervisor))
    }
}

fn command(program: &str, argument: &str) -> Command {
    let mut command = Command::new(program);
    command.arg(argument);
    command
}

impl Runner for (&Script, &Supervisor) {
    fn run(&mut self, test: usize, own_process: bool) -> Result<Exit> {
        let (script, supervisor) = *self;
        let ((sees, act, runs), shared) = (&script.acts[test], supervisor.shared());
        if shared.header.logs_calls.get() != 0 {
            script.observed_runs[test].fetch_add(1, Relaxed);
            let result = script.results[usize::from(shared.header.variant.get() != 0)].into();
            let call = Logged {
                is_outermost: true,
                is_whole: true,
                function: "less".into(),
                result,
                ..Logged::default()
            };
            shared.append_to_log(&call.entry());
            return Ok(Exit::Passed);
        }
        let site = shared.header.site.get();
        let true_lines = site == TRACING || shared.header.wakes_all.get() != 0;
        let act = act(Turn {
            mutated: site != 0 && site != TRACING,
            own_process,
            true_lines,
            run: runs.fetch_add(1, Relaxed),
        });
        if site != 0 && *sees != Sees::Nothing && !matches!(act, Act::Stumble) {
            shared.note(script.catalog.mutants[0].switching.site, |record| {
                record.differs = if *sees == Sees::ADifference { u64::MAX } else { 0 };
                record.unseen = if *sees == Sees::OpaqueValues { u64::MAX } else { 0 };
                record.unfinished = (*sees == Sees::NoEnd).into();
            });
        }
        Ok(match act {
            Act::Pass => Exit::Passed,
            Act::Print(text) => supervisor.run(command("echo", text)).map(|_| Exit::Failed)?,
            Act::Crash => Exit::Crashed,
            Act::Block => supervisor.run(command("sleep", "600"))?,
            Act::Stumble => Exit::Failed,
            Act::Take(steps) if steps <= shared.header.step_limit.get() => {
                shared.header.steps.set(steps);
                Exit::Passed
            }
            Act::Take(_) => {
                shared.end(Ending::OutOfSteps);
                Exit::Crashed
            }
            Act::End(ending) => {
                shared.end(ending);
                Exit::Crashed
            }
        })
    }
}
