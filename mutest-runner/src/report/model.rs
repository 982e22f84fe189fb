//! `report.json`: Stryker's schema with mutest's additions. It holds no fractions.

use super::Suggestions;
use mutest_core::mutant::{Digest, Function, Id, Location, Operator, Unmutated};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The version of mutest's additions to the schema.
pub const FORMAT_VERSION: u32 = 1;

/// The results of one mutation run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub(crate) schema_version: String,
    pub(crate) thresholds: Thresholds,
    pub(crate) framework: Framework,
    /// By path from the workspace root.
    pub(crate) files: BTreeMap<String, SourceFile>,
    pub(crate) test_files: BTreeMap<String, TestFile>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) performance: Option<Performance>,
    pub(crate) mutest: Run,
}

impl Report {
    pub(crate) fn new(
        files: BTreeMap<String, SourceFile>,
        test_files: BTreeMap<String, TestFile>,
        mutest: Run,
    ) -> Self {
        Self {
            schema_version: "2".into(),
            thresholds: Thresholds { high: 80, low: 60 },
            framework: Framework { name: "mutest".into(), version: env!("CARGO_PKG_VERSION").into() },
            files,
            test_files,
            performance: None,
            mutest,
        }
    }

    /// Every mutant with its file's path.
    pub(crate) fn results(&self) -> impl Iterator<Item = (&str, &MutantResult)> {
        self.files.iter().flat_map(|(path, file)| file.mutants.iter().map(move |mutant| (&**path, mutant)))
    }

    pub(crate) fn count_where(&self, is_counted: impl Fn(&MutantResult) -> bool) -> usize {
        self.results().filter(|(_, mutant)| is_counted(mutant)).count()
    }

    /// Every test with its file's path.
    pub(crate) fn tests(&self) -> impl Iterator<Item = (&str, &TestResult)> {
        self.test_files.iter().flat_map(|(path, file)| file.tests.iter().map(move |test| (&**path, test)))
    }
}

impl SourceFile {
    /// The digest of the function with this name, which changes when it is edited.
    pub(crate) fn function_tokens(&self, name: &str) -> Option<Digest> {
        self.functions.iter().find(|function| function.name == name).map(|function| function.tokens)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Thresholds {
    pub high: u8,
    pub low: u8,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Framework {
    pub name: String,
    pub version: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SourceFile {
    pub language: Language,
    pub source: String,
    /// In source order.
    pub mutants: Vec<MutantResult>,
    pub functions: Vec<Function>,
    pub not_mutated: Vec<Unmutated>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Rust,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MutantResult {
    pub id: Id,
    #[serde(rename = "mutatorName")]
    pub operator: Operator,
    pub location: Location,
    pub replacement: String,
    pub description: String,
    /// The name of one of the file's `functions`.
    pub function: String,
    /// Stays the same when the code moves to another function or file.
    pub tokens: Digest,
    pub status: Status,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status_reason: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ignored_as: Option<IgnoredAs>,
    #[serde(default)]
    pub covered_by: Vec<TestId>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub killed_by: Vec<TestId>,
    /// How many tests ran with the mutant on.
    #[serde(default)]
    pub tests_completed: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub killed_how: Option<KilledHow>,
    /// Its killer also passes under it, as with hash order or random data.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_chance: bool,
    /// It was judged by editing a copy and building that, so nothing is known of which tests reach it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub rebuilt: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diagnosis: Option<Diagnosis>,
    /// The milliseconds for which tests ran with it on, in the run that judged it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub duration: Option<u64>,
    /// The verdict is an earlier run's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reused: bool,
}

impl MutantResult {
    /// It may well compile, but only a rebuild can judge it. `break` counts it as undetected.
    pub fn needs_rebuild(&self) -> bool {
        matches!(self.ignored_as, Some(IgnoredAs::Unswitchable | IgnoredAs::Withdrawn))
    }

    /// It did not run because it could not be confined, so a gate counts it as undetected.
    pub fn is_unconfinable(&self) -> bool {
        matches!(self.ignored_as, Some(IgnoredAs::Confined | IgnoredAs::Hazardous))
    }
}

/// The verdict on a mutant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Status {
    /// A test failed.
    Killed,
    /// A test overran its budget of steps or time.
    Timeout,
    /// Tests reach it, and all of them pass.
    Survived,
    /// No test reaches it.
    NoCoverage,
    /// The edit is ill typed.
    CompileError,
    /// It was skipped or accepted, or cannot be switched on.
    Ignored,
    /// The run was interrupted before its turn, or a service that its tests use was spoiled.
    Pending,
}

impl Status {
    /// Killed or timed out.
    pub fn is_detected(self) -> bool {
        matches!(self, Self::Killed | Self::Timeout)
    }

    /// Survived or not reached.
    pub fn is_undetected(self) -> bool {
        matches!(self, Self::Survived | Self::NoCoverage)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum IgnoredAs {
    /// By an attribute or by `skip_calls`.
    Skipped,
    /// By `mutest-accepted.toml`.
    Accepted,
    /// Its operands have a type for which the switch cannot compute the edit.
    Unswitchable,
    /// Its instrumented code did not compile.
    Withdrawn,
    /// Only tests that cannot pass confined, or that are set aside, reach it. A gate counts it as undetected.
    Confined,
    /// It could do harm, and the system cannot confine it. A gate counts it as undetected.
    Hazardous,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum KilledHow {
    Assertion,
    Panic,
    Crash,
    Timeout,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    pub kind: DiagnosisKind,
    /// What was seen and what to do next. It quotes code and computed values.
    pub message: String,
    #[serde(default)]
    pub observed: Vec<Observed>,
    /// An input to try, such as "years = 3". It gives away no computed result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
}

impl Diagnosis {
    pub(crate) const ADVICE_IF_NOT_REACHED: &str = " Write one that does.";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DiagnosisKind {
    NotReached,
    Boundary,
    WeakData,
    Unchecked,
    Masked,
    Unknown,
}

/// Some of the values that one expression had under the tests.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observed {
    pub expression: String,
    pub values: Vec<String>,
    /// Whether it had other values too.
    pub more: bool,
}

/// A hash of the test's target and name, so it is the same in every report.
pub type TestId = Digest;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TestFile {
    pub tests: Vec<TestResult>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestResult {
    pub id: TestId,
    /// As `cargo test` prints it.
    pub name: String,
    /// One of the run's `targets`.
    pub target: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub finding: Option<Finding>,
    /// What the finding rests on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<String>,
    /// For how long it ran after the trace.
    #[serde(default, rename = "judgingMilliseconds")]
    pub judging_milliseconds: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Finding {
    ReachesNothing,
    ChecksNothing,
    Flaky,
    /// It cannot pass confined, or then runs other code.
    Confined,
    /// It was refused something with no mutant on, and passes all the same.
    Refused,
    /// It passes under `cargo test`, and fails under mutest with no mutant on.
    SetAside,
}

/// Facts about the run as a whole.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    pub format_version: u32,
    pub complete: bool,
    /// Why the run is incomplete, if a test stopped passing because of something outside its processes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spoiled: Option<String>,
    /// The run was an audit, so a test with no finding was seen to check something.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub audited: bool,
    pub rollbacks: u32,
    /// How many mutants, of all shards, are not in the report because only `--rebuild` judges them.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub need_rebuild: usize,
    /// The seed that property tests were given.
    pub seed: u64,
    /// The test targets that judged, sorted, such as `shop lib`, `shop test/cli` and `shop doc`.
    pub targets: Vec<String>,
    /// They name the page of a report that has no targets.
    #[serde(skip)]
    pub packages: Vec<String>,
    /// The package's test targets that a harness could not use.
    pub targets_left_out: Vec<String>,
    pub scope: Scope,
    pub milliseconds: Timings,
    /// Set where a run with `--time` did not get to its end.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_limit_milliseconds: Option<u64>,
    /// Set where the work was split with `--shard`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shards: Option<Shards>,
    /// The mutants outside the run's scope, which a later comparison must tell from deleted ones.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub omitted: Vec<Omitted>,
    #[serde(default, skip_serializing_if = "Suggestions::is_empty")]
    pub suggestions: Suggestions,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub review: Option<super::review::Review>,
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

/// Which parts of a split run a report holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shards {
    /// Sorted, counting from 1.
    pub held: Vec<u32>,
    pub count: u32,
    /// The ids of the mutants of all the shards together.
    pub mutants: Digest,
    /// The workspace's code, tests and manifests.
    pub sources: Digest,
}

/// The mutants of one function that a run left out for one reason.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Omitted {
    pub file: String,
    pub function: String,
    pub function_tokens: Digest,
    pub reason: Omission,
    pub mutants: Vec<OmittedMutant>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct OmittedMutant {
    pub id: Id,
    pub tokens: Digest,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Omission {
    /// A pattern leaves out its file or its function.
    Excluded,
    /// Its operator is not among the `operators`.
    Operator,
    /// The run was asked for other files, lines or mutants.
    NotAsked,
}

/// What decided which mutants the run took and how it built them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Scope {
    pub operators: Vec<Operator>,
    pub exclude: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub function: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exclude_function: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub rebuild: bool,
    pub exclude_tests: Vec<String>,
    /// The package, feature, target and profile flags given to cargo.
    pub cargo_arguments: Vec<String>,
    pub test_arguments: Vec<String>,
    /// The packages named with `-p`, where other packages' tests judged them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mutated_packages: Vec<String>,
    pub skip_calls: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout_milliseconds: Option<u64>,
    /// The run took only a change, which may well have nothing to mutate.
    pub change_only: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timings {
    pub build: u64,
    pub trace: u64,
    pub judge: u64,
}

/// The [`Timings`] under Stryker's names.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Performance {
    pub setup: u64,
    pub initial_run: u64,
    pub mutation: u64,
}
