//! Scripted tests, which write to the board as instrumented code would.

use crate::{campaign::*, process::Scratch, report::MutantResult};
use mutest_core::{
    instrument::{Facts, Options, instrument},
    switch::{
        board::{Ending, TRACING},
        call_log::Logged,
    },
};
use std::{
    process::Command,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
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

pub struct Script {
    pub settings: Settings,
    pub shares_processes: bool,
    pub tests: Vec<Test>,
    acts: Vec<(Sees, Behaviour, AtomicUsize)>,
    /// By test, the runs that logged calls.
    observed_runs: Vec<AtomicUsize>,
    pub catalog: Catalog,
    /// What each test's call returns, with the mutant off and on.
    pub results: [&'static str; 2],
    fingerprints: Option<Fingerprints>,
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
            fingerprints: None,
        }
    }

    /// Reuses what is kept in the folder. `codes` are those of the tests.
    pub fn incremental(mut self, folder: &std::path::Path, codes: &[&str]) -> Self {
        let tests = codes.iter().map(|code| mutest_core::mutant::Digest::of([code])).collect();
        let (verdicts, traces) = (folder.join("verdicts.json"), folder.join("traces"));
        self.fingerprints = Some(Fingerprints { verdicts, traces, tests, ..Fingerprints::default() });
        self.settings.incremental = true;
        self
    }

    pub fn report(&self, audit: bool) -> Result<Report> {
        self.judge(Request {
            choose: &|_| Choice::Judge,
            audit,
            earlier: None,
            former_kills: &HashSet::new(),
        })
    }

    pub fn judge(&self, request: Request) -> Result<Report> {
        let campaign = Campaign::trace(self, std::slice::from_ref(&self.catalog), &self.settings)?;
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
        self.fingerprints.as_ref()
    }

    fn runner<'a>(&'a self, station: &'a Station) -> Box<dyn Runner + 'a> {
        Box::new((self, station))
    }
}

fn command(program: &str, argument: &str) -> Command {
    let mut command = Command::new(program);
    command.arg(argument);
    command
}

impl Runner for (&Script, &Station) {
    fn run(&mut self, test: usize, own_process: bool) -> Result<Exit> {
        let (script, station) = *self;
        let ((sees, act, runs), board) = (&script.acts[test], station.board());
        if board.header.logs_calls.get() != 0 {
            script.observed_runs[test].fetch_add(1, Relaxed);
            let result = script.results[usize::from(board.header.variant.get() != 0)].into();
            let call = Logged {
                is_outermost: true,
                is_whole: true,
                function: "less".into(),
                result,
                ..Logged::default()
            };
            board.append_to_log(&call.entry());
            return Ok(Exit::Passed);
        }
        let site = board.header.site.get();
        let true_lines = site == TRACING || board.header.wakes_all.get() != 0;
        let act = act(Turn {
            mutated: site != 0 && site != TRACING,
            own_process,
            true_lines,
            run: runs.fetch_add(1, Relaxed),
        });
        if site != 0 && *sees != Sees::Nothing && !matches!(act, Act::Stumble) {
            board.note(script.catalog.mutants[0].switching.site, |record| {
                record.differs = if *sees == Sees::ADifference { u64::MAX } else { 0 };
                record.unseen = if *sees == Sees::OpaqueValues { u64::MAX } else { 0 };
                record.unfinished = (*sees == Sees::NoEnd).into();
            });
        }
        Ok(match act {
            Act::Pass => Exit::Passed,
            Act::Print(text) => station.run(command("echo", text)).map(|_| Exit::Failed)?,
            Act::Crash => Exit::Crashed,
            Act::Block => station.run(command("sleep", "600"))?,
            Act::Stumble => Exit::Failed,
            Act::Take(steps) if steps <= board.header.step_limit.get() => {
                board.header.steps.set(steps);
                Exit::Passed
            }
            Act::Take(_) => {
                board.end(Ending::OutOfSteps);
                Exit::Crashed
            }
            Act::End(ending) => {
                board.end(ending);
                Exit::Crashed
            }
        })
    }
}
