//! The built test programs as a suite, each test in a process of its own.

use super::{
    Workspace,
    doctests::Doctest,
    fingerprints::Surroundings,
    invoke::Output,
    modules::{self, Module},
    optimised::Optimised,
    rebuild::Kind,
    tools::Launch,
};
use crate::{
    campaign::{Exit, Fingerprints, Runner, Station, Suite, Test},
    doctest_name::DoctestName,
    error::{Context, Error, Result},
    settings::Settings,
};
use cargo_metadata::{Package, Target};
use mutest_core::mutant::{Catalog, Location, Position};
use parking_lot::Mutex;
use std::{
    collections::{BTreeSet, HashMap, HashSet},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};

#[derive(Default)]
pub struct Programs {
    tests: Vec<Test>,
    /// By test.
    starts: Vec<Start>,
    launches: Vec<Launch>,
    targets: Vec<String>,
    pub(super) overflow_checks: bool,
    pub(super) optimised: Option<Optimised>,
    /// By test, for those that have been tried so.
    runs_optimised: Mutex<HashMap<usize, bool>>,
    /// `None` for a build that holds more than the user's own code.
    pub(super) surroundings: Option<Surroundings>,
    mirror: PathBuf,
    folders: Vec<PathBuf>,
    /// The runner that cargo is configured with, and its arguments.
    runner: Vec<String>,
}

struct Start {
    launch: usize,
    arguments: Vec<String>,
    should_panic: bool,
}

impl Programs {
    pub fn new(
        workspace: &Workspace,
        mirror: &Path,
        output: &Output,
        launches: Vec<Launch>,
        doctests: Vec<Doctest>,
    ) -> Result<Self> {
        let build = workspace.build_directory();
        let folders = super::mirror::fresh_folders(&build.join(super::MIRROR), &build.join("cargo"))?;
        let runner = workspace.toolchain.runner(&workspace.selection)?;
        let mut programs = Self { mirror: mirror.into(), folders, runner, ..Self::default() };
        let built = workspace.artifacts_of_members(mirror, output);
        let mut runnable: Vec<_> = (launches.into_iter())
            .filter_map(|launch| {
                Some((
                    *built
                        .iter()
                        .find(|(_, it)| it.executable.as_ref().is_some_and(|it| *it == launch.program))?,
                    launch,
                ))
            })
            .collect();
        runnable.sort_by_key(|((package, artifact), _)| target_name(package, &artifact.target));
        for ((package, artifact), launch) in runnable {
            let target = package
                .targets
                .iter()
                .find(|it| it.name == artifact.target.name && it.kind == artifact.target.kind);
            programs.add_program(workspace, package, target.unwrap_or(&artifact.target), launch)?;
        }
        // The target exists even while it is empty, so that a first doctest does not make it a new one.
        let documented =
            built.iter().filter(|(_, it)| it.target.doctest && output.sought_doctests_of(&it.target));
        programs
            .targets
            .extend(BTreeSet::from_iter(documented.map(|(package, _)| doctest_target(&package.name))));
        doctests.into_iter().for_each(|doctest| programs.add_doctest(doctest));
        Ok(programs)
    }

    /// What starts one test.
    pub fn command(&self, test: usize) -> Command {
        let start = &self.starts[test];
        let launch = &self.launches[start.launch];
        let optimised =
            self.optimised.as_ref().filter(|_| self.runs_optimised.lock().get(&test) == Some(&true));
        let program = optimised.and_then(|it| it.program(&launch.program)).unwrap_or(&launch.program);
        let mut command = launch.command_for(program, &self.runner);
        command.args(&start.arguments).env("INSTA_WORKSPACE_ROOT", &self.mirror);
        // Asking the system for its number of cores takes libtest longer than most tests do.
        command.env("RUST_TEST_THREADS", "1");
        command
    }

    fn add_program(
        &mut self,
        workspace: &Workspace,
        package: &Package,
        target: &Target,
        launch: Launch,
    ) -> Result<()> {
        let (name, given) = (target_name(package, target), &workspace.selection.test_arguments);
        let root = workspace.name_of(target.src_path.as_ref());
        let test = |test_name: &str| Test {
            name: test_name.into(),
            target: name.clone(),
            file: root.clone(),
            location: None,
            serial: false,
        };
        let start = |arguments| Start { launch: self.launches.len(), arguments, should_panic: false };
        if speaks_libtest(package, target) {
            let modules = modules::of_crate(target.src_path.as_ref(), &|file| workspace.name_of(file));
            let takes_ignored = given.iter().any(|word| word == "--ignored" || word == "--include-ignored");
            let listed = list(launch.command(&self.runner), &filters(given))?;
            let ignored: HashSet<_> = if takes_ignored || listed.is_empty() {
                Vec::new()
            } else {
                list(launch.command(&self.runner), &["--ignored"])?
            }
            .into_iter()
            .collect();
            for test_name in listed.iter().filter(|name| !ignored.contains(*name)) {
                self.tests.push(located(test(test_name), &modules, workspace));
                let arguments =
                    ["--exact", test_name].into_iter().chain(takes_ignored.then_some("--include-ignored"));
                self.starts.push(start(arguments.map(Into::into).collect()));
            }
        } else {
            self.tests.push(test(&target.name));
            self.starts.push(start(given.clone()));
        }
        self.targets.push(name);
        self.launches.push(launch);
        Ok(())
    }

    fn add_doctest(&mut self, Doctest { name, launch, should_panic }: Doctest) {
        let target = doctest_target(launch.variables.get("CARGO_PKG_NAME").map_or("", String::as_str));
        let parts = DoctestName::parse(&name);
        let file = mutest_core::paths::with_slashes(parts.map_or("", |it| it.file));
        let start = parts.map(|it| Position { line: it.line, column: 1 });
        let location = start.map(|start| Location { start, end: start });
        self.tests.push(Test { name, target, file, location, serial: false });
        self.starts.push(Start { launch: self.launches.len(), arguments: Vec::new(), should_panic });
        self.launches.push(launch);
    }
}

/// The test arguments that choose tests, without those that change how they run and print.
pub fn filters(arguments: &[String]) -> Vec<&str> {
    let mut words = arguments.iter().map(String::as_str);
    let mut kept = Vec::new();
    while let Some(word) = words.next() {
        match word.split('=').next() {
            Some("--nocapture" | "--no-capture" | "--show-output" | "--quiet" | "-q") => {}
            Some("--format" | "--color" | "--test-threads") => {
                _ = word.contains('=') || words.next().is_some()
            }
            _ => kept.push(word),
        }
    }
    kept
}

fn list(mut program: Command, arguments: &[&str]) -> Result<Vec<String>> {
    program.args(["--list", "--format", "terse"]).args(arguments).stdin(Stdio::null());
    crate::output::log_command(&program);
    let output = program.output().when_asked_to(format_args!("start {}", program.get_program().display()))?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(Error::Usage(format!("a test program would not list its tests: {}", said.trim())));
    }
    let listing = String::from_utf8_lossy(&output.stdout);
    let names =
        listing.lines().filter_map(|line| line.strip_suffix(": test").or(line.strip_suffix(": benchmark")));
    // libtest-mimic puts a test's kind before its name.
    Ok(names
        .map(|name| {
            name.strip_prefix('[')
                .and_then(|rest| rest.split_once("] "))
                .map_or(name, |(_, name)| name)
                .into()
        })
        .collect())
}

/// Any other harness counts as one test. `cargo metadata` does not tell which a target has.
fn speaks_libtest(package: &Package, target: &Target) -> bool {
    let read = |path: &Path| std::fs::read_to_string(path).unwrap_or_default();
    let manifest: toml::Table = read(package.manifest_path.as_ref()).parse().unwrap_or_default();
    let kind = Kind::of(target).unwrap_or(Kind::Lib).to_string();
    let table = match kind.split('/').next().and_then(|table| manifest.get(table)) {
        Some(toml::Value::Array(all)) => {
            all.iter().find(|it| it.get("name").and_then(toml::Value::as_str) == Some(&target.name))
        }
        library => library,
    };
    let has_own = table.and_then(|table| table.get("harness")?.as_bool()) == Some(false);
    !has_own
        || ["mutest::main!", "libtest_mimic::run", "datatest_stable"]
            .iter()
            .any(|sign| read(target.src_path.as_ref()).contains(sign))
}

pub(super) fn target_name(package: &Package, target: &Target) -> String {
    format!("{} {}", package.name, Kind::of(target).unwrap_or(Kind::Lib))
}

fn doctest_target(package: &str) -> String {
    format!("{package} doc")
}

/// Gives a test the file of its module and, unless a macro made it, the place of its function.
fn located(test: Test, modules: &[Module], workspace: &Workspace) -> Test {
    let enclosing = modules.iter().filter(|module| test.name.starts_with(&module.prefix));
    let Some(module) = enclosing.max_by_key(|module| module.prefix.len()) else { return test };
    let path = &test.name[module.prefix.len()..];
    let function =
        module.outline.tests.iter().find(|it| {
            path.strip_prefix(&it.path).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
        });
    Test {
        file: workspace.name_of(&module.file),
        location: function.map(|function| function.location),
        serial: function.is_some_and(|function| function.serial),
        ..test
    }
}

impl Suite for Programs {
    fn tests(&self) -> &[Test] {
        &self.tests
    }

    fn targets(&self) -> Vec<String> {
        self.targets.clone()
    }

    fn overflow_checks(&self) -> bool {
        self.overflow_checks
    }

    fn folders(&self) -> Vec<PathBuf> {
        self.folders.clone()
    }

    fn cost_of_optimising(&self, test: usize) -> Option<Duration> {
        let (optimised, program) =
            (self.optimised.as_ref()?, &self.launches[self.starts[test].launch].program);
        (optimised.applies_to(program) && !self.runs_optimised.lock().contains_key(&test))
            .then_some(optimised.cost)
    }

    fn optimise(&self) -> Result<bool> {
        self.optimised.as_ref().map_or(Ok(false), Optimised::build)
    }

    fn run_optimised(&self, test: usize, is_wanted: bool) {
        self.runs_optimised.lock().insert(test, is_wanted);
    }

    fn fingerprints(&self, catalogs: &[Catalog], settings: &Settings) -> Option<Fingerprints> {
        self.surroundings.as_ref()?.fingerprints(catalogs, &self.tests, settings)
    }

    fn runner<'a>(&'a self, station: &'a Station) -> Box<dyn Runner + 'a> {
        Box::new(Launcher { programs: self, station })
    }
}

struct Launcher<'a> {
    programs: &'a Programs,
    station: &'a Station,
}

impl Runner for Launcher<'_> {
    fn run(&mut self, test: usize, _own_process: bool) -> Result<Exit> {
        let (start, command) = (&self.programs.starts[test], self.programs.command(test));
        Ok(match (self.station.run(command)?, start.should_panic) {
            (Exit::Passed, true) => Exit::Failed,
            (_, true) => Exit::Passed,
            (exit, false) => exit,
        })
    }
}
