//! What a run tells its front end while it works, and how that is worded.

use crate::{process::Cancellation, report::count};
use mutest_core::mutant::Id;
use std::{fmt, io, path::PathBuf, sync::Arc, time::Instant};

/// Whoever started a run: it hears of each event, and can cancel the run.
#[derive(Clone)]
pub struct Frontend {
    listener: Arc<dyn Fn(Event) + Send + Sync>,
    pub cancellation: Cancellation,
}

impl Frontend {
    pub fn new(listener: impl Fn(Event) + Send + Sync + 'static) -> Self {
        Self { listener: Arc::new(listener), cancellation: Cancellation::default() }
    }

    /// For work beside other work, as only one stage can be shown at a time.
    pub fn without_stages(&self) -> Self {
        let listener = Arc::clone(&self.listener);
        let tell = move |event| {
            if !matches!(event, Event::StageBegan { .. } | Event::Progress { .. } | Event::StageEnded) {
                listener(event);
            }
        };
        Self { listener: Arc::new(tell), cancellation: self.cancellation.clone() }
    }

    pub fn tell(&self, event: impl Into<Event>) {
        (self.listener)(event.into());
    }

    /// The stage ends when the result is dropped.
    pub fn begin(&self, stage: Stage, total: Option<usize>, deadline: Option<Instant>) -> StageGuard<'_> {
        self.tell(Event::StageBegan { stage, total, deadline });
        StageGuard(self)
    }
}

pub struct StageGuard<'a>(&'a Frontend);

impl StageGuard<'_> {
    pub fn reached(&self, done: usize) {
        self.0.tell(Event::Progress { done });
    }
}

impl Drop for StageGuard<'_> {
    fn drop(&mut self) {
        self.0.tell(Event::StageEnded);
    }
}

#[derive(Debug)]
pub enum Event {
    StageBegan {
        stage: Stage,
        total: Option<usize>,
        deadline: Option<Instant>,
    },
    Progress {
        done: usize,
    },
    StageEnded,
    /// No test detects this mutant. The report may yet show it as accepted.
    Survived {
        id: Id,
        place: String,
        description: String,
    },
    Message(Box<dyn Message>),
}

/// An event that is worded as a line of text. A room that only the command has may keep its own kinds.
pub trait Message: fmt::Debug + fmt::Display + Send + 'static {
    fn level(&self) -> Level;

    /// What `-v` shows besides.
    fn details(&self) -> Vec<String> {
        Vec::new()
    }
}

pub enum Level {
    /// With its verb.
    Step(&'static str),
    Note,
    Warning,
}

impl<T: Message> From<T> for Event {
    fn from(message: T) -> Self {
        Self::Message(Box::new(message))
    }
}

/// Work that is counted off. Its name is its label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Compiling,
    Tracing,
    Judging,
    Checking,
    Auditing,
    Rebuilding,
    Verifying,
    Searching,
}

/// Its text goes on from its verb.
#[derive(Debug, thiserror::Error)]
pub enum Step {
    #[error("for another run or build in {}", .folder.display())]
    Waiting { folder: PathBuf },
    #[error("the mutants of {}", count(*.files, "file"))]
    Building { files: usize },
    #[error("the mutants, as the tests compute enough to repay it")]
    Optimising,
    #[error("with `cargo test`, as `{test}` fails with no mutant on")]
    Comparing { test: String },
    #[error("the code as it was at {commit}")]
    JudgingBase { commit: String },
    #[error("{} again, as the sources have changed since the run", count(*.survivors, "survivor"))]
    JudgingAgain { survivors: usize },
    #[error("the change with {}, as some of it is not built otherwise", Names(.0))]
    GatingWith(Vec<String>),
    #[error("for each of {}", count(*.mutants, "mutant"))]
    Rebuilding { mutants: usize },
}

impl Message for Step {
    fn level(&self) -> Level {
        Level::Step(match self {
            Self::Waiting { .. } => "Waiting",
            Self::Building { .. } => "Building",
            Self::Optimising => "Optimising",
            Self::Comparing { .. } => "Comparing",
            Self::JudgingBase { .. } | Self::JudgingAgain { .. } | Self::GatingWith(_) => "Judging",
            Self::Rebuilding { .. } => "Rebuilding",
        })
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Note {
    #[error("using .cargo/mutants.toml. Unlike in cargo-mutants, survivors fail a run only with `--break`")]
    UsingPeerConfig,
    #[error("judging by the tests of {}, as the selected packages have none; `--test-package` names others", Names(.0))]
    TestsElsewhere(Vec<String>),
    #[error(".config/nextest.toml leaves out {}", count(*.0, "test"))]
    FilteredByNextest(usize),
    #[error("building afresh, as the last run was killed while a test had changed the build's output")]
    DiscardedBuild,
    #[error("the optimised build failed, so the run goes on without it")]
    NotOptimised,
    #[error("{} {} {}: {}", count(.1.len(), .0.noun()), if .1.len() == 1 { "is" } else { "are" }, .0, Names(.1))]
    LeftOut(LeftOut, Vec<String>),
    #[error("no verdict is reused, as none is kept yet")]
    NothingCached,
    #[error("no verdict is reused, as any of them may rest on what changed: {}", Names(.0))]
    InputsChanged(Vec<String>),
    #[error("no verdict is kept or reused among {0} files or more")]
    TooManyFilesToCache(usize),
    #[error("the baseline also guards {} in other files", count(*.0, "mutant"))]
    BaselineGuardsMore(usize),
    #[error("tests were changed or deleted; tracing what they reached at {commit}")]
    TracingBase { commit: String },
    #[error("any test may rest on {}, which `--since` does not follow. `gate` does", Names(.0))]
    InputsNotFollowed(Vec<String>),
    #[error("that code stays unjudged: {}", .0.trim_end_matches(':'))]
    StaysUnjudged(String),
    #[error("{0} has changed too, but is not in the selected packages")]
    ChangeNotSelected(String),
    #[error(
        "not judged again: {} whose tests also run the changed code, but whose own code neither calls it nor is \
         called by it. A full run with --baseline compares those too",
        count(*.0, "mutant")
    )]
    DistantMutants(usize),
    #[error("nothing is rebuilt, as this system cannot confine an edit; `confine = false` allows it")]
    NotRebuiltUnconfined,
    #[error("the search needs the switch, so it leaves out {}; see `cargo mutest tasks`", count(*.0, "rebuilt mutant"))]
    RebuiltNotSearched(usize),
    #[error("the search leaves out {} that the tests now kill", count(*.0, "survivor"))]
    KilledSinceRun(usize),
    #[error(
        "the sources have {} for {} since the last run; `cargo mutest` judges them",
        count(*.tests, "suggested test"),
        count(*.mutants, "mutant")
    )]
    SuggestionsAwaitRun { tests: usize, mutants: usize },
}

impl Message for Note {
    fn level(&self) -> Level {
        Level::Note
    }

    fn details(&self) -> Vec<String> {
        let Self::LeftOut(why, names) = self else { return Vec::new() };
        names.iter().map(|name| format!("{name} is {why}")).collect()
    }
}

/// Why code or tests have no part in a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LeftOut {
    #[error(
        "also built from the original folder, whose code has no mutants. Depend on it by a relative path"
    )]
    BuiltFromOriginal,
    #[error("not mutated without `--rebuild`, as no switch reaches into the compiler")]
    ProcMacro,
    #[error("not compiled for these tests, features and platform, and so not mutated")]
    NotCompiled,
    #[error("not mutated, as no `mod` declaration outside a macro leads there")]
    NotDeclared,
    #[error("marked as generated, and so not mutated")]
    Generated,
    #[error("left out for want of features")]
    LacksFeatures,
    #[error("judged without doctests, which cargo did not run")]
    WithoutDoctests,
    #[error("not tested, being unable to reach the code that was asked for")]
    Unrelated,
}

impl LeftOut {
    fn noun(self) -> &'static str {
        match self {
            Self::BuiltFromOriginal | Self::WithoutDoctests | Self::Unrelated => "package",
            Self::ProcMacro => "proc-macro crate",
            Self::NotCompiled | Self::NotDeclared | Self::Generated => "file",
            Self::LacksFeatures => "test target",
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Warning {
    #[error("mutants run unconfined and can {0}: `confine` is false")]
    ConfinementOff(Exposed),
    #[error(
        "mutants run unconfined and can {0}: this system cannot confine them. Those that could redirect a write, \
         a deletion or a connection are withheld until you set `confine = false`"
    )]
    CannotConfine(Exposed),
    #[error("could not take back all that a killed run's test wrote: {0}")]
    NotRecovered(io::Error),
    #[error("cannot keep results for later runs in {}: {}", .0.display(), .1)]
    NotCached(PathBuf, io::Error),
    #[error(".cargo/mutants.toml: mutest does not honour `{key}`{advice}")]
    PeerKeyIgnored { key: String, advice: &'static str },
    #[error("{0}; this file gets no mutants")]
    Unparsed(String),
    #[error("withdrew mutants at {file}:{line}, whose instrumented code did not compile: {error}")]
    Withdrawn { file: String, line: usize, error: String },
    #[error(
        "proptest {0} takes no seed from outside, so verdicts that rest on its tests may change from run to run. \
         It does from 1.7 on: `cargo update proptest`"
    )]
    UnseededProptest(String),
    #[error("{0}")]
    AcceptanceLapsed(String),
    #[error("taking all the code, as the tests at {commit} cannot be traced: {cause}")]
    BaseNotTraced { commit: String, cause: String },
}

impl Message for Warning {
    fn level(&self) -> Level {
        Level::Warning
    }
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Exposed {
    #[error("change any file that you can")]
    Files,
    #[error("reach any service that you can")]
    Services,
    #[error("change any file and reach any service that you can")]
    Both,
}

struct Names<'a>(&'a [String]);

impl fmt::Display for Names<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST_NAMED: usize = 8;
        let (named, more) = self.0.split_at(self.0.len().min(MOST_NAMED));
        write!(formatter, "{}", named.join(", "))?;
        if more.is_empty() { Ok(()) } else { write!(formatter, " and {} more", more.len()) }
    }
}
