//! The built test programs as a suite, each test in a process of its own.

mod callers;
mod plain;

use super::{
    completeness::artifacts_of_members,
    doctests::{DeferredRustdoc, Doctest},
    invoke::{Invocation, Output},
    listing::{filters, has_one_thread, list, located, speaks_libtest},
    optimised::Optimised,
    tools::Launch,
};
use crate::{
    campaign::{Caller, Cause, Exit, Fingerprints, Runner, Speed, Suite, Supervisor, Test, TraceCache},
    doctest_name::DoctestName,
    error::{Context, Error, Result},
    events::{Note, Step},
    index::{self, Crate, ItemKind, Kind},
    process::{BuildSandbox, Scratch, Snapshot},
    settings::Settings,
    workspace::{
        MIRROR, Workspace,
        mirror::fresh_scratch,
        nextest::{Nextest, Subject, Variables},
    },
};
use cargo_metadata::{BuildScript, Package, Target};
use mutest_core::mutant::{Digest, Id, Location, Mutant, Position};
use once_cell::sync::OnceCell;
use parking_lot::Mutex;
use plain::{HiddenSources, PlainTest};
use std::{
    collections::{BTreeSet, HashMap, HashSet},
    path::PathBuf,
    process::Command,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

/// Each call of rustdoc reads the whole crate, so once this many doctests were needed after all, the rest are built together.
const MOST_SINGLE_BUILDS: usize = 4;
/// It is in the name of each test that mutest adds to a build, which no filter of the project's may leave out.
const ADDED: &str = "__mutest";

#[derive(Default)]
pub struct Programs {
    tests: Vec<Test>,
    /// By test. It is empty for a doctest that is not built yet.
    starts: Vec<OnceCell<Start>>,
    /// Locked while they build.
    deferred: Mutex<Vec<DeferredRustdoc>>,
    builds_on_demand: AtomicUsize,
    targets: Vec<String>,
    pub(super) overflow_checks: bool,
    pub(super) optimised: Option<Optimised>,
    /// By test, for those that have been tried so.
    runs_optimised: Mutex<HashMap<usize, bool>>,
    /// `None` for a build that holds more than the user's own code.
    pub(super) fingerprints: Option<Fingerprints>,
    workspace: Option<Workspace>,
    ignored: Vec<Test>,
    /// How many tests nextest's filter leaves out.
    filtered_out: usize,
    /// By setup script, the variables that it gave.
    exported: Vec<Variables>,
    hidden_sources: Mutex<HiddenSources>,
    mirror: PathBuf,
    scratch: Scratch,
    /// The user runs the tests on one thread.
    are_all_serial: bool,
    /// The runner that cargo is configured with, and its arguments.
    runner: Vec<String>,
}

struct Start {
    launch: Arc<Launch>,
    arguments: Vec<String>,
    should_panic: bool,
    /// The setup scripts that are for this test.
    scripts: Vec<usize>,
}

impl From<Doctest> for Start {
    fn from(Doctest { launch, should_panic, .. }: Doctest) -> Self {
        Self { launch: launch.into(), arguments: Vec::new(), should_panic, scripts: Vec::new() }
    }
}

impl Programs {
    pub fn new(cargo: Invocation, output: &Output, launches: Vec<Launch>) -> Result<Self> {
        let Invocation { workspace, mirror, unrelated, .. } = cargo;
        let build = workspace.build_directory();
        let mut scratch = fresh_scratch(&build.join(MIRROR), &build.join("cargo"))?;
        workspace.link_build_output(mirror, &build.join("cargo"))?;
        workspace.announce_judges();
        let nextest = Nextest::load(workspace)?;
        let is_members = |script: &&BuildScript| script.package_id.repr.starts_with("path+");
        scratch.folders.extend(output.scripts.iter().filter(is_members).map(|it| it.out_dir.clone().into()));
        let threads = launches.iter().find_map(|launch| launch.variable("RUST_TEST_THREADS"));
        let are_all_serial = has_one_thread(&workspace.selection.test_arguments, threads.as_deref());
        let runner = workspace.toolchain.runner(&workspace.selection)?;
        let mut programs = Self {
            mirror: mirror.into(),
            scratch,
            runner,
            are_all_serial,
            workspace: Some(workspace.clone()),
            ..Self::default()
        };
        let sandbox = workspace.build_sandbox(cargo.settings)?;
        let built = artifacts_of_members(workspace, mirror, output);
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
            let label = target_name(package, &artifact.target);
            let krate = workspace.index.crates.iter().find(|krate| krate.label() == label);
            let krate = krate
                .ok_or_else(|| Error::Internal(format!("cargo built `{label}`, but did not list it")))?;
            // An earlier build may have left its real tests.
            if !unrelated.untested.contains(&krate.package) {
                programs.add_program(workspace, &sandbox, krate, launch, nextest.as_ref())?;
            }
            programs.targets.push(label);
        }
        if let Some(nextest) = &nextest {
            programs.run_setup_scripts(workspace, nextest)?;
        }
        if programs.filtered_out > 0 {
            workspace.frontend.tell(Note::FilteredByNextest(programs.filtered_out));
        }
        // The target exists even while it is empty, so that a first doctest does not make it a new one.
        let documented =
            built.iter().filter(|(_, it)| it.target.doctest && output.sought_doctests_of(&it.target));
        programs
            .targets
            .extend(BTreeSet::from_iter(documented.map(|(package, _)| doctest_target(&package.name))));
        Ok(programs)
    }

    fn run_setup_scripts(&mut self, workspace: &Workspace, nextest: &Nextest) -> Result<()> {
        let (settings, build) = (workspace.settings()?, workspace.build_directory().join("cargo"));
        for (number, script) in nextest.scripts.iter().enumerate() {
            let included =
                (0..self.tests.len()).filter(|&test| !settings.excludes_test(&self.tests[test].name));
            let exported =
                match included.map(|test| self.start(test)).find(|start| start.scripts.contains(&number)) {
                    // A test's variables let the script run cargo on the instrumented code.
                    Some(start) => script.run(
                        &self.mirror,
                        &build,
                        &start.launch.variables,
                        &workspace.frontend.cancellation,
                    )?,
                    None => Variables::new(),
                };
            self.exported.push(exported);
        }
        Ok(())
    }

    fn exported_to(&self, start: &Start) -> Variables {
        start.scripts.iter().flat_map(|&script| self.exported[script].clone()).collect()
    }

    /// Those that were put off come in with no program, and even if they never run.
    pub fn add_doctests(&mut self, built: Vec<Doctest>, deferred: Vec<DeferredRustdoc>) -> Result<()> {
        let start = |it: Doctest| (doctest(&it.launch.package(), &it.name), OnceCell::with_value(it.into()));
        let mut all = Vec::from_iter(built.into_iter().map(start));
        for library in &deferred {
            let unbuilt = |name: String| (doctest(&library.rustdoc.package(), &name), OnceCell::new());
            all.extend(library.list()?.into_iter().map(unbuilt));
        }
        all.sort_by(|(one, _), (other, _)| one.name.cmp(&other.name));
        for (test, start) in all {
            self.tests.push(Test { serial: self.are_all_serial, ..test });
            self.starts.push(start);
        }
        self.deferred = deferred.into();
        Ok(())
    }

    /// Builds the doctests that must be traced, and takes out those among them that turn out never to run.
    pub fn build_untraced_doctests(&mut self) -> Result<()> {
        if let Some(fingerprints) = self.fingerprints.as_mut().filter(|_| !self.exported.is_empty()) {
            let exported = Digest::of([format!("{:?}", self.exported)]);
            fingerprints.inputs.insert("what nextest's setup scripts export".into(), exported);
        }
        let kept = self.fingerprints.as_ref().map(TraceCache::new);
        let is_untraced = |&test: &usize| kept.as_ref().is_none_or(|kept| kept.recall(test).is_none());
        let untraced = Vec::from_iter(self.unbuilt().filter(is_untraced));
        self.build_doctests(&self.deferred.lock(), &untraced)?;
        for test in untraced.into_iter().rev() {
            if self.starts[test].get().is_none() {
                self.tests.remove(test);
                self.starts.remove(test);
                self.fingerprints.iter_mut().for_each(|it| _ = it.tests.remove(test));
            }
        }
        Ok(())
    }

    fn unbuilt(&self) -> impl Iterator<Item = usize> {
        (0..self.tests.len()).filter(|&test| self.starts[test].get().is_none())
    }

    fn build_doctests(&self, libraries: &[DeferredRustdoc], tests: &[usize]) -> Result<()> {
        for library in libraries {
            let target = doctest_target(&library.rustdoc.package());
            let own = tests.iter().map(|&test| &self.tests[test]).filter(|test| test.target == target);
            for doctest in library.build(&Vec::from_iter(own.map(|test| &*test.name)))? {
                let is_it = |&test: &usize| {
                    (&self.tests[test].target, &self.tests[test].name) == (&target, &doctest.name)
                };
                if let Some(test) = self.unbuilt().find(is_it) {
                    _ = self.starts[test].set(doctest.into());
                }
            }
        }
        Ok(())
    }

    fn start(&self, test: usize) -> &Start {
        self.starts[test].get().expect("a test is prepared before it runs")
    }

    /// What starts one test.
    pub fn command(&self, test: usize) -> Command {
        let start @ Start { launch, .. } = self.start(test);
        let optimised =
            self.optimised.as_ref().filter(|_| self.runs_optimised.lock().get(&test) == Some(&true));
        let program = optimised.and_then(|it| it.program(&launch.program));
        let mut command = launch.command_for(program.as_ref().unwrap_or(&launch.program), &self.runner);
        command.args(&start.arguments).env("INSTA_WORKSPACE_ROOT", &self.mirror);
        command.envs(self.exported_to(start));
        // What a test compiles of the plain sources must never pass for instrumented code.
        if !self.hidden_sources.lock().is_empty() {
            command.envs(
                ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"]
                    .map(|it| (it, self.mirror.join("target/plain"))),
            );
        }
        // Asking the system for its number of cores takes libtest longer than most tests do.
        command.env("RUST_TEST_THREADS", "1");
        command
    }

    fn add_program(
        &mut self,
        workspace: &Workspace,
        sandbox: &BuildSandbox,
        krate: &Crate,
        launch: Launch,
        nextest: Option<&Nextest>,
    ) -> Result<()> {
        let (package, target) = (&workspace.members[krate.member], &krate.target);
        let name = krate.label();
        let given = &workspace.selection.test_arguments;
        let root = workspace.name_of(target.src_path.as_ref());
        let test = |test_name: &str| Test {
            name: test_name.into(),
            target: name.clone(),
            file: root.clone(),
            location: None,
            serial: self.are_all_serial,
        };
        let launch = Arc::new(launch);
        let mut runnable = Vec::new();
        if speaks_libtest(package, target) {
            let takes_ignored = given.iter().any(|word| word == "--ignored" || word == "--include-ignored");
            let filters = filters(given);
            let mut listed = list(sandbox, launch.command(&self.runner), &filters)?;
            if !filters.is_empty() {
                listed.retain(|name| !name.contains(ADDED));
                listed.extend(
                    list(sandbox, launch.command(&self.runner), &[ADDED])?
                        .into_iter()
                        .filter(|it| it.contains(ADDED)),
                );
            }
            let ignored: HashSet<_> = if takes_ignored || listed.is_empty() {
                Vec::new()
            } else {
                list(sandbox, launch.command(&self.runner), &["--ignored"])?
            }
            .into_iter()
            .collect();
            self.ignored.extend(
                listed.iter().filter(|name| ignored.contains(*name)).map(|name| located(test(name), krate)),
            );
            for test_name in listed.iter().filter(|name| !ignored.contains(*name)) {
                let arguments =
                    ["--exact", test_name].into_iter().chain(takes_ignored.then_some("--include-ignored"));
                runnable.push((located(test(test_name), krate), arguments.map(Into::into).collect()));
            }
        } else {
            runnable.push((test(&target.name), given.clone()));
        }
        for (mut test, arguments) in runnable {
            let mut scripts = Vec::new();
            if let Some(nextest) = nextest.filter(|_| !test.name.contains(ADDED)) {
                let subject = Subject { package: &krate.package, target, name: &test.name };
                if !nextest.runs(subject) {
                    self.filtered_out += 1;
                    continue;
                }
                scripts.extend((0..nextest.scripts.len()).filter(|&it| nextest.scripts[it].is_for(subject)));
                test.serial |= nextest.is_serial(subject);
            }
            self.tests.push(test);
            self.starts
                .push(Start { launch: Arc::clone(&launch), arguments, should_panic: false, scripts }.into());
        }
        Ok(())
    }
}

fn doctest(package: &str, name: &str) -> Test {
    let parts = DoctestName::parse(name);
    let file = mutest_core::paths::with_slashes(parts.map_or("", |it| it.file));
    let start = parts.map(|it| Position { line: it.line, column: 1 });
    let location = start.map(|start| Location { start, end: start });
    Test { name: name.into(), target: doctest_target(package), file, location, serial: false }
}

pub(super) fn target_name(package: &Package, target: &Target) -> String {
    format!("{} {}", package.name, Kind::of(target).unwrap_or(Kind::Lib))
}

fn doctest_target(package: &str) -> String {
    format!("{package} doc")
}

impl Suite for Programs {
    fn tests(&self) -> &[Test] {
        &self.tests
    }

    fn targets(&self) -> Vec<String> {
        self.targets.clone()
    }

    fn names_in(&self, test: usize) -> HashSet<String> {
        let Some(graph) = self.workspace.as_ref().map(|it| it.index.graph()) else { return HashSet::new() };
        let code = graph.spread(graph.of_test(&self.tests[test]), |item| item.scope.is_test_code);
        let own = code.into_iter().map(|id| &graph[id]).filter(|item| item.scope.is_test_code);
        own.filter(|item| item.kind != ItemKind::Import).flat_map(|item| item.words().cloned()).collect()
    }

    fn overflow_checks(&self) -> bool {
        self.overflow_checks
    }

    fn is_earlier_revision(&self) -> bool {
        self.workspace.as_ref().is_some_and(Workspace::is_export)
    }

    fn scratch(&self) -> Scratch {
        self.scratch.clone()
    }

    fn speed(&self, test: usize) -> Speed {
        match (self.runs_optimised.lock().get(&test), &self.optimised, self.starts[test].get()) {
            (Some(true), ..) => Speed::Optimised,
            (None, Some(optimised), Some(start)) => optimised.speed(&start.launch.program),
            _ => Speed::AsBuilt,
        }
    }

    fn optimise(&self, tests: &[usize]) -> Result<()> {
        let programs = tests.iter().map(|&test| &*self.start(test).launch.program).collect();
        self.optimised.as_ref().map_or(Ok(()), |optimised| optimised.build(&programs))
    }

    fn run_optimised(&self, test: usize, is_wanted: bool) {
        self.runs_optimised.lock().insert(test, is_wanted);
    }

    fn fingerprints(&self) -> Option<&Fingerprints> {
        self.fingerprints.as_ref()
    }

    fn prepare(&self, test: usize) -> Result<()> {
        if self.starts[test].get().is_none() {
            let libraries = self.deferred.lock();
            let builds_all = self.builds_on_demand.fetch_add(1, Relaxed) >= MOST_SINGLE_BUILDS;
            let tests = Vec::from_iter(self.unbuilt().filter(|&other| builds_all || other == test));
            self.build_doctests(&libraries, &tests)?;
        }
        let lost = || Error::Internal(format!("`{}` has a trace, but no longer runs", self.tests[test].name));
        self.starts[test].get().map(drop).ok_or_else(lost)
    }

    fn show_plain_sources(&self, is_wanted: bool) -> Result<()> {
        let mut hidden = self.hidden_sources.lock();
        match self.workspace.as_ref().filter(|_| is_wanted) {
            Some(workspace) => {
                hidden.hide(workspace, &self.mirror).context("put the plain sources in the copy")
            }
            None => hidden.put_back().context("put the instrumented sources back"),
        }
    }

    fn cause_of_failure(&self, test: usize, settings: &Settings) -> Result<Option<Cause>> {
        let (Test { name, target, .. }, start) = (&self.tests[test], self.start(test));
        let Some(workspace) = &self.workspace else { return Ok(None) };
        let Some(index::Target { kind, .. }) = index::Target::find(target, &workspace.members) else {
            return Ok(None);
        };
        workspace.frontend.tell(Step::Comparing { test: name.clone() });
        // rustdoc splits a filter at its spaces, which leaves only the end of `(line 12)` to go by.
        let line = DoctestName::parse(name).filter(|_| kind == Kind::Doc).map(|it| format!("{})", it.line));
        let alone = Vec::from_iter(start.arguments.iter().cloned().chain(line));
        let plain = PlainTest { workspace, settings, kind, name, variables: &self.exported_to(start) };
        // A flaky test may pass once by chance.
        let passes = |arguments: &[String]| {
            Ok::<_, Error>(plain.passes_in_place(arguments)? && plain.passes_in_place(arguments)?)
        };
        if !passes(&alone)? {
            let others = self.tests.iter().filter(|it| it.target == *target && it.name != *name);
            let others = others.map(|it| it.name.clone()).filter(|name| !settings.excludes_test(name));
            let together = Vec::from_iter(alone.iter().cloned().chain(others));
            let needs_company = alone.contains(name) && together.len() > alone.len() && passes(&together)?;
            return Ok(Some(if needs_company { Cause::OwnProcess } else { Cause::Itself }));
        }
        let _restored = Snapshot::take(&Scratch { build_output: None, ..self.scratch() })
            .context("save the tests' files")?;
        self.show_plain_sources(true)?;
        let passes = plain.passes_in_copy(&self.mirror, &alone);
        self.show_plain_sources(false)?;
        Ok(Some(if passes? { Cause::Instrumentation } else { Cause::Copy }))
    }

    fn possible_callers(&self, unreached: &[&Mutant], set_aside: &[usize]) -> HashMap<Id, Caller> {
        let Some(workspace) = self.workspace.as_ref().filter(|_| !unreached.is_empty()) else {
            return HashMap::new();
        };
        let set_aside = set_aside.iter().map(|&test| (&self.tests[test], Caller::SetAside(test)));
        let ignored = self.ignored.iter().map(|test| (test, Caller::Ignored { name: test.name.clone() }));
        callers::of(unreached, set_aside.chain(ignored), &self.targets, workspace)
    }

    fn runner<'a>(&'a self, supervisor: &'a Supervisor) -> Box<dyn Runner + 'a> {
        Box::new(Launcher { programs: self, supervisor })
    }
}

struct Launcher<'a> {
    programs: &'a Programs,
    supervisor: &'a Supervisor,
}

impl Runner for Launcher<'_> {
    fn run(&mut self, test: usize, _own_process: bool) -> Result<Exit> {
        let (start, command) = (self.programs.start(test), self.programs.command(test));
        Ok(match (self.supervisor.run(command)?, start.should_panic) {
            (Exit::Passed, true) => Exit::Failed,
            (_, true) => Exit::Passed,
            (exit, false) => exit,
        })
    }
}
