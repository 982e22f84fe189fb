//! One `cargo test` in the mirror, which builds everything and starts no test.

use super::{
    bench_only::BenchOnly,
    optimised::Optimised,
    switch,
    tools::{self, Launch, variable},
    unrelated::Unrelated,
};
use crate::{
    error::{Context, Error, Result},
    events::Stage,
    process::BuildSandbox,
    settings::Settings,
    workspace::{Workspace, configuration::variable_for, target},
};
use cargo_metadata::{
    Artifact, Message, Target,
    diagnostic::{Diagnostic, DiagnosticLevel},
};
use mutest_core::paths::folder_of;
use std::{
    collections::{BTreeMap, BTreeSet},
    env,
    ffi::OsString,
    fs::{self, File},
    io::{self, BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

/// Makes the harness and its macros stand aside, since the command does the instrumenting.
const COMMAND_VARIABLE: &str = "__MUTEST_COMMAND";
/// The folder in the build directory that each build empties.
pub const LAUNCHES: &str = "launches";
/// The variable by which the system finds dynamic libraries.
const LIBRARY_PATH: &str = if cfg!(windows) {
    "PATH"
} else if cfg!(target_os = "macos") {
    "DYLD_FALLBACK_LIBRARY_PATH"
} else {
    "LD_LIBRARY_PATH"
};

#[derive(Default)]
pub struct Output {
    pub built: bool,
    pub artifacts: Vec<Artifact>,
    pub scripts: Vec<cargo_metadata::BuildScript>,
    pub errors: Vec<Diagnostic>,
    /// The crates in which std's panic handler met another.
    pub clash_with_std: BTreeSet<String>,
    pub warnings: Vec<Diagnostic>,
    /// What rustdoc printed of the doctests.
    pub doctest_log: Vec<String>,
    pub cargo_log: String,
    /// The real paths that a confined build wanted to write to.
    pub refused: Vec<PathBuf>,
    /// By the name of the note.
    pub launches: BTreeMap<String, Launch>,
}

#[derive(Clone, Copy)]
pub struct Invocation<'a> {
    pub workspace: &'a Workspace,
    pub settings: &'a Settings,
    pub mirror: &'a Path,
    /// The crates whose own panic handler keeps the switch out of all but their tests.
    pub without_std: &'a BTreeSet<String>,
    pub bench_only: &'a BenchOnly,
    pub unrelated: &'a Unrelated,
    /// Those to report although all are capped, separated by commas.
    pub lints: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Note how each test would start.
    Collect,
    /// The same, but of a rustdoc that would link each doctest, only how it would start.
    CollectDeferringRustdoc,
    Check,
    /// The targets are still to be added.
    Optimise,
}

impl Invocation<'_> {
    pub fn run(self, purpose: Purpose) -> Result<Output> {
        let folder = self.workspace.build_directory();
        let [launches, stdout, stderr] = [LAUNCHES, "stdout", "stderr"].map(|name| folder.join(name));
        let sandbox = self.workspace.build_sandbox(self.settings)?;
        let start = || {
            _ = fs::remove_dir_all(&launches);
            fs::create_dir_all(&launches)?;
            let mut command = self.command(purpose)?;
            Launch::collect_in(&launches, &mut command);
            crate::output::log_command(&command);
            command.stdin(Stdio::null()).stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);
            sandbox.start(command)
        };
        let mut cargo = start().context("start cargo")?;
        let frontend = &self.workspace.frontend;
        let stage = frontend.begin(Stage::Compiling, None, None);
        let mut log = BufReader::new(File::open(&stderr).context("read what cargo printed")?);
        let mut crates = 0;
        cargo.wait(&frontend.cancellation, || {
            crates +=
                (&mut log).lines().map_while(io::Result::ok).filter(|it| it.contains("Compiling ")).count();
            stage.reached(crates);
        })?;
        let mut output = read(&stdout, &stderr, &launches).context("read what cargo printed")?;
        output.refused = sandbox.finish().context("take back what the build wrote")?;
        // Going on without these tests would turn their kills into survivors.
        if output.cargo_log.contains("test exited abnormally") {
            let message = format!("some tests could not be collected:\n{}", output.complaint());
            // An older rustdoc also ends in this way when it refuses the library, and its errors are only text.
            let has_errors = !output.errors.is_empty() || output.cargo_log.contains("error: aborting due to");
            let is_ours = !has_errors || message.contains(switch::CRATE);
            return Err(if is_ours { Error::Internal(message) } else { Error::Unmutated(message) });
        }
        Ok(output)
    }

    pub fn command(self, purpose: Purpose) -> io::Result<Command> {
        let Self { workspace, settings, mirror, without_std, bench_only, unrelated, lints } = self;
        let list = |names: &BTreeSet<String>| Vec::from_iter(names.iter().cloned()).join(",");
        let (selection, folder) = (&workspace.selection, workspace.build_directory());
        // A static library cannot be in two dynamic ones that are linked together.
        let shares_switch = workspace.index.crates.iter().filter(|it| it.target.is_dylib()).count() > 1;
        let identity = mirror.join(if shares_switch { "dylib" } else { "rlib" });
        let (toolchain, tools) = (&workspace.toolchain, tools::install(&folder, &identity)?);
        let configuration = &toolchain.configuration;
        fs::create_dir_all(folder.join(switch::FOLDER))?;
        tools::provide_empty_roots(&folder.join(switch::FOLDER))?;
        let members = workspace.members.iter().filter(|_| purpose == Purpose::Optimise);
        let skips_doctests = !settings.doctests && purpose != Purpose::Optimise;
        let mut command = configuration.cargo();
        command
            .args(["test", "--message-format=json", "--no-fail-fast"])
            .args(workspace.arguments_for(mirror))
            .arg("--color=never")
            .args(target::arguments(&folder.join("cargo")))
            .envs(workspace.target_variables(&folder.join("cargo")))
            .args(workspace.exact_selection().cargo_arguments())
            .args(settings.jobs.map(|jobs| format!("--jobs={jobs}")))
            .args((skips_doctests && selection.target_arguments().is_empty()).then_some("--tests"))
            .args(
                (matches!(purpose, Purpose::Check | Purpose::Optimise) && !selection.doc)
                    .then_some("--no-run"),
            )
            .args(Optimised::flags(selection.profile_name(), members.map(|it| it.name.as_str())))
            // A quiet cargo names no target, and a quiet rustdoc no doctest.
            .arg("--config=term.quiet=false")
            .envs(
                ["RUSTC_WRAPPER", "RUSTC_WORKSPACE_WRAPPER"].map(|name| (name, tools.join(tools::COMPILER))),
            )
            .envs(tools::users_wrappers(configuration))
            .env(variable::RUSTC, &toolchain.rustc)
            .env(variable::RUSTDOC, configuration.tool("rustdoc").unwrap_or("rustdoc".into()))
            .env(variable::SWITCH, folder.join(switch::FOLDER))
            .env(variable::WORKSPACE, &workspace.root)
            .env("RUSTDOC", tools.join(tools::DOCUMENTER))
            .env_remove(variable::OF_BUILD_SCRIPTS[0])
            .env(variable::LINTS, lints)
            .env(variable::WITHOUT_STD, list(without_std))
            .env(variable::EMPTY_PACKAGES, list(&bench_only.packages))
            .env(variable::HIDDEN_CRATES, list(&bench_only.crates))
            .env(variable::UNTESTED_MEMBERS, list(&unrelated.untested))
            .env(variable::UNUSED_MEMBERS, list(&unrelated.unused))
            .envs((purpose == Purpose::CollectDeferringRustdoc).then_some((variable::DEFERS_DOCTESTS, "1")))
            .env("RUST_BACKTRACE", "0")
            .env(COMMAND_VARIABLE, "1")
            .env_remove("RUST_TEST_NOCAPTURE");
        // Cargo splits a runner's path at spaces, so it finds ours by name.
        add_to_search_path(&mut command, "PATH", &tools)?;
        if shares_switch {
            add_to_search_path(
                command.env(variable::SHARES_SWITCH, "1"),
                LIBRARY_PATH,
                &folder.join(switch::FOLDER),
            )?;
        }
        match purpose {
            Purpose::Optimise => command.env(variable::OPTIMISES, "1"),
            _ => command.arg("--").args(super::listing::filters(&selection.test_arguments)),
        };
        // A target's own runner prevails over any that a `cfg(…)` key gives.
        for target in toolchain.targets(selection) {
            command.env(variable_for(&["target", &target, "runner"]), tools::RUNNER);
        }
        Ok(command)
    }
}

fn add_to_search_path(command: &mut Command, variable: &str, folder: &Path) -> io::Result<()> {
    let given = command.get_envs().find(|(name, _)| *name == variable).and_then(|(_, value)| value);
    let given = given.map(OsString::from).or_else(|| env::var_os(variable));
    let folders = given.iter().flat_map(env::split_paths).chain([folder.into()]);
    command.env(variable, env::join_paths(folders).map_err(io::Error::other)?);
    Ok(())
}

impl Workspace {
    /// Whether it is an export of an earlier revision.
    pub(super) fn is_export(&self) -> bool {
        self.root != self.configured_root
    }

    pub(super) fn build_sandbox(&self, settings: &Settings) -> Result<BuildSandbox> {
        if !self.is_export() {
            return Ok(BuildSandbox::default());
        }
        let answers = &self.answers_directory;
        fs::create_dir_all(answers).context(format_args!("create {}", answers.display()))?;
        // The export stands beside its target directory.
        BuildSandbox::new(settings, &[folder_of(&self.target_directory), answers])
    }

    /// What has cargo take the mirror for the workspace.
    pub(super) fn arguments_for(&self, mirror: &Path) -> Vec<OsString> {
        let manifest = ["--manifest-path".into(), mirror.join(self.name_of(&self.manifest)).into()];
        let redirections = self.toolchain.configuration.redirections(&self.configured_root, mirror);
        let others = self.selection.network_arguments().into_iter().chain(redirections);
        manifest.into_iter().chain(others.map(Into::into)).collect()
    }
}

fn read(stdout: &Path, stderr: &Path, launches: &Path) -> io::Result<Output> {
    let mut output =
        Output { cargo_log: String::from_utf8_lossy(&fs::read(stderr)?).into_owned(), ..Output::default() };
    for message in Message::parse_stream(BufReader::new(File::open(stdout)?)) {
        match message? {
            Message::CompilerArtifact(artifact) => output.artifacts.push(artifact),
            Message::CompilerMessage(said) if said.message.level == DiagnosticLevel::Warning => {
                output.warnings.push(said.message)
            }
            Message::CompilerMessage(said) if said.message.level != DiagnosticLevel::FailureNote => {
                if said.message.code.as_ref().is_some_and(|it| it.code == "E0152") {
                    output.clash_with_std.insert(said.target.name.replace('-', "_"));
                }
                output.errors.push(said.message)
            }
            Message::BuildScriptExecuted(script) => output.scripts.push(script),
            Message::BuildFinished(finished) => output.built = finished.success,
            Message::TextLine(line) => output.doctest_log.push(line),
            _ => {}
        }
    }
    // Cargo passes rustdoc's own diagnostics through unread.
    let rustdocs = output.cargo_log.lines().flat_map(serde_json::from_str::<Diagnostic>);
    output.errors.extend(rustdocs.filter(|said| said.level == DiagnosticLevel::Error));
    output.launches = Launch::read_all(launches)?;
    Ok(output)
}

impl Output {
    pub fn sought_doctests_of(&self, library: &Target) -> bool {
        self.cargo_log.lines().any(|line| line.trim().strip_prefix("Doc-tests ") == Some(&library.name))
    }

    /// In the compiler's and cargo's own words.
    pub fn complaint(&self) -> String {
        let mut rendered: Vec<_> = self.errors.iter().filter_map(|error| error.rendered.as_deref()).collect();
        let mut seen = std::collections::HashSet::new();
        rendered.retain(|text| seen.insert(*text));
        let cargos = self.cargo_log.lines().skip_while(|line| !line.starts_with("error"));
        // A whole command line buries the cause.
        let cargos = cargos.filter(|line| !line.contains(tools::DOCUMENTER));
        rendered.concat() + &cargos.collect::<Vec<_>>().join("\n")
    }
}
