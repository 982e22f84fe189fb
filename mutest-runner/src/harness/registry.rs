//! What the macros compile into a test binary.

use super::entries::{self, Entry};
use crate::error::{Error, Result};
use mutest_core::mutant::Catalog;
use std::{collections::BTreeMap, ops::Deref, process::ExitCode, sync::LazyLock};

pub struct Test {
    pub module: &'static str,
    pub function: &'static str,
    /// The file, line and column of the function's name.
    pub place: (&'static str, u32, u32),
    /// The reason, which may be empty.
    pub ignored: Option<&'static str>,
    /// What the message must contain, which may be empty.
    pub should_panic: Option<&'static str>,
    pub serial: bool,
    pub body: fn() -> ExitCode,
}

/// An annotated item, or a file.
pub struct Code {
    /// A [`Catalog`] without its source, as JSON.
    pub catalog: &'static str,
    pub source: &'static str,
    /// Whether each of the catalog's conditions holds in this build.
    pub conditions: &'static [bool],
    pub skip_calls: &'static [&'static str],
    pub allow_noise: &'static [&'static str],
    pub overflow_checks: bool,
}

/// The test target that this binary was built from.
pub struct Target {
    pub package: &'static str,
    /// Where the package was when it was built.
    pub folder: &'static str,
    /// The way from the package to the workspace root.
    pub to_workspace: &'static str,
    /// The way from the package to the crate root.
    pub root: &'static str,
    /// The package's features that are on.
    pub features: &'static [&'static str],
    /// `CARGO_TARGET_TMPDIR`, which only integration tests and benchmarks have.
    pub temporary_folder: Option<&'static str>,
}

pub struct Named {
    /// As libtest would name it.
    pub name: String,
    test: &'static Test,
}

impl Deref for Named {
    type Target = Test;

    fn deref(&self) -> &Test {
        self.test
    }
}

impl Named {
    fn new(test: &'static Test) -> Self {
        let name = match test.module.split_once("::") {
            Some((_crate, module)) => [module, test.function].join("::"),
            None => test.function.into(),
        };
        Self { name, test }
    }

    /// Finds one test without naming and sorting them all, as each child process has to.
    pub fn find(name: &str) -> Option<Self> {
        let candidates = unordered_tests().filter(|test| name.ends_with(test.function));
        candidates.map(Self::new).find(|test| test.name == name)
    }
}

fn unordered_tests() -> impl Iterator<Item = &'static Test> {
    entries::all().filter_map(|entry| if let Entry::Test(test) = entry { Some(test) } else { None })
}

/// By name.
pub fn tests() -> &'static [Named] {
    static TESTS: LazyLock<Vec<Named>> = LazyLock::new(|| {
        let mut tests: Vec<_> = unordered_tests().map(Named::new).collect();
        tests.sort_by(|one, other| one.name.cmp(&other.name));
        tests
    });
    &TESTS
}

pub fn target() -> Option<&'static Target> {
    entries::all().find_map(|entry| if let Entry::Target(target) = entry { Some(target) } else { None })
}

pub fn code() -> impl Iterator<Item = &'static Code> {
    entries::all().filter_map(|entry| if let Entry::Code(code) = entry { Some(code) } else { None })
}

/// One for each file, with all of its annotated items.
pub fn catalogs() -> Result<Vec<Catalog>> {
    let mut files: BTreeMap<String, Catalog> = BTreeMap::new();
    for code in code() {
        let mut part: Catalog = serde_json_wasm::from_str(code.catalog).map_err(|error| {
            Error::Internal(format!("a compiled-in list of mutants is unreadable: {error}"))
        })?;
        part.retain_built(|condition| code.conditions[condition]);
        part.mutants.iter_mut().for_each(|mutant| mutant.switching.overflow_wraps = !code.overflow_checks);
        let file = files.entry(part.file.clone()).or_insert_with(|| Catalog {
            file: part.file,
            source: code.source.strip_prefix('\u{feff}').unwrap_or(code.source).into(),
            conditions: part.conditions,
            ..Catalog::default()
        });
        file.functions.extend(part.functions);
        file.mutants.extend(part.mutants);
        file.unmutated.extend(part.unmutated);
        file.untraced_names.extend(part.untraced_names);
    }
    // Nested annotations, and a file that is built twice, register some things twice.
    for file in files.values_mut() {
        file.functions.sort_by_key(|function| function.location);
        file.functions.dedup();
        file.mutants.sort_by_key(|mutant| (mutant.location, mutant.switching.variant, mutant.id));
        file.mutants.dedup_by_key(|mutant| mutant.id);
        file.unmutated.sort_by_key(|code| code.location);
        file.unmutated.dedup();
    }
    Ok(files.into_values().collect())
}
