//! The interface for programs that embed mutest.

use super::{FAILED, registry};
use crate::report::{self, MutantResult};
use mutest_core::{
    mutant::{self, LineIndex, Location},
    switch,
};
use parking_lot::ReentrantMutex;
use std::{cell::Cell, fmt, process::ExitCode, sync::LazyLock};

pub use crate::report::Status;
pub use mutest_core::mutant::Operator;

/// One deliberate bug: [`replacement`](Self::replacement) in place of [`original`](Self::original).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mutant {
    id: String,
    file: String,
    function: String,
    operator: Operator,
    location: Location,
    original: String,
    replacement: String,
    description: String,
    /// `None` for a skipped mutant, which has no code.
    switch: Option<(u64, u8)>,
}

impl Mutant {
    fn new(mutant: mutant::Mutant, source: &str, lines: &LineIndex) -> Self {
        Self {
            id: mutant.id.to_string(),
            original: lines.bytes(mutant.location).map_or("", |bytes| &source[bytes]).into(),
            switch: mutant.skipped.is_none().then_some((mutant.switching.site, mutant.switching.variant)),
            file: mutant.file,
            function: mutant.function,
            operator: mutant.operator,
            location: mutant.location,
            replacement: mutant.replacement,
            description: mutant.description,
        }
    }

    /// Its id in reports and for `cargo mutest`.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The path from the workspace root, with `/`.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line on which the edit starts, from 1.
    pub fn line(&self) -> u32 {
        self.location.start.line
    }

    /// The column in which the edit starts, from 1, in UTF-16 units.
    pub fn column(&self) -> u32 {
        self.location.start.column
    }

    /// The enclosing function, named from the top of its file, such as `pricing::Cart::total`.
    pub fn function(&self) -> &str {
        &self.function
    }

    /// The family that it belongs to.
    pub fn operator(&self) -> Operator {
        self.operator
    }

    /// The source text that the edit replaces.
    pub fn original(&self) -> &str {
        &self.original
    }

    /// The source text that takes its place.
    pub fn replacement(&self) -> &str {
        &self.replacement
    }

    /// The edit in one line, for people. The wording may change.
    pub fn description(&self) -> &str {
        &self.description
    }
}

impl fmt::Display for Mutant {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}: {}", self.file, self.line(), self.column(), self.description)
    }
}

static COMPILED_IN: LazyLock<Vec<Mutant>> = LazyLock::new(|| {
    let catalogs = registry::catalogs().unwrap_or_else(|error| panic!("{error}"));
    let in_file = |catalog: mutant::Catalog| -> Vec<_> {
        let lines = LineIndex::new(&catalog.source);
        catalog.mutants.into_iter().map(|mutant| Mutant::new(mutant, &catalog.source, &lines)).collect()
    };
    catalogs.into_iter().flat_map(in_file).collect()
});

/// The mutants that are compiled into this program, by file and position, without the skipped ones.
pub fn mutants() -> Vec<Mutant> {
    COMPILED_IN.iter().filter(|mutant| mutant.switch.is_some()).cloned().collect()
}

/// Calls `run` with `mutant` switched on, and switches it off again, even if `run` panics.
///
/// The switch belongs to the whole process: other threads see the mutant too, and their calls of this
/// function wait their turn. Nothing protects the process from a mutant that loops for ever or aborts.
/// A mutant that turns out to be ill typed panics when it is reached.
pub fn with_mutant<T>(mutant: &Mutant, run: impl FnOnce() -> T) -> T {
    type Selected = Cell<Option<(u64, u8)>>;
    static SELECTED: ReentrantMutex<Selected> = ReentrantMutex::new(Cell::new(None));

    struct Restore<'a>(&'a Selected, Option<(u64, u8)>);
    impl Drop for Restore<'_> {
        fn drop(&mut self) {
            self.0.set(self.1);
            switch::select(self.1);
        }
    }

    let selected = SELECTED.lock();
    let _restore = Restore(&selected, selected.replace(mutant.switch));
    switch::select(mutant.switch);
    run()
}

/// How a run of the harness ended.
#[derive(Debug)]
#[must_use = "`main` should return `exit_code()`"]
pub struct Outcome {
    pub(super) passed: bool,
    pub(super) report: Option<Report>,
}

impl Outcome {
    /// Whether every test that ran passed, `mutants` included.
    pub fn passed(&self) -> bool {
        self.passed
    }

    /// 0 if it passed, and libtest's 101 if not.
    pub fn exit_code(&self) -> ExitCode {
        if self.passed { ExitCode::SUCCESS } else { FAILED.into() }
    }

    /// `None` if `mutants` was filtered out, was ignored, or could judge nothing.
    pub fn report(&self) -> Option<&Report> {
        self.report.as_ref()
    }
}

/// The results of a mutation run.
#[derive(Clone, Debug)]
pub struct Report(pub(super) report::Report);

impl Report {
    /// The percentage, from 0 to 100, of the scored mutants that tests detected. `None` if none was scored.
    pub fn score(&self) -> Option<f64> {
        self.0.score()
    }

    /// The verdict on each mutant, by file and position.
    pub fn verdicts(&self) -> Vec<Verdict> {
        let by_id: std::collections::HashMap<_, _> =
            self.0.results().map(|(_, result)| (result.id.to_string(), result)).collect();
        COMPILED_IN.iter().filter_map(|mutant| Some(Verdict::new(mutant, by_id.get(&mutant.id)?))).collect()
    }

    /// All that is known, as the text of `report.json`.
    pub fn to_json(&self) -> String {
        report::store::to_json(&self.0)
    }
}

/// What became of one mutant.
#[derive(Clone, Debug)]
pub struct Verdict {
    mutant: &'static Mutant,
    status: Status,
    diagnosis: Option<String>,
}

impl Verdict {
    fn new(mutant: &'static Mutant, result: &MutantResult) -> Self {
        let diagnosis = result.diagnosis.as_ref().map(|diagnosis| diagnosis.message.clone());
        Self { mutant, status: result.status, diagnosis }
    }

    /// The mutant that was judged.
    pub fn mutant(&self) -> &Mutant {
        self.mutant
    }

    /// Whether the tests detected it.
    pub fn status(&self) -> Status {
        self.status
    }

    /// Why it went undetected, and what to do about it.
    pub fn diagnosis(&self) -> Option<&str> {
        self.diagnosis.as_deref()
    }
}
