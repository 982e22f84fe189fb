//! Builds and tests a copy of the workspace.

use super::{End, Finished, confined::Confined, process};
use crate::{
    build::tools,
    error::{Context, Error, Result},
    index::Kind,
    process::{BuildSandbox, Slot, cap_memory, reset_services, watch_memory},
    report::{Report, TestResult},
    settings::Settings,
    workspace::{
        Selection, Workspace, WorkspaceLock, metadata,
        mirror::{self, WorkspaceCopy, is_build_output},
        nextest::{Nextest, Subject, Variables},
        target,
    },
};
use cargo_metadata::{
    DependencyKind, Message, Package,
    diagnostic::{Diagnostic, DiagnosticLevel},
};
use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

/// Rustdoc compiles under the same cap as the doctests that it runs.
const LEAST_DOCTEST_MEBIBYTES: u64 = 4096;

pub struct Cargo<'a> {
    workspace: &'a Workspace,
    pub selection: &'a Selection,
    pub settings: &'a Settings,
    folder: PathBuf,
    tools: PathBuf,
    /// The copy's root.
    pub root: PathBuf,
    pub members: Vec<Package>,
    confined: Confined,
    /// What the members' build scripts write to.
    out_folders: RefCell<BTreeSet<PathBuf>>,
    pub nextest: Option<Nextest>,
    /// What nextest's setup scripts gave: variables, and files of the copy by their paths from its root.
    exported: Variables,
    generated: BTreeMap<PathBuf, Vec<u8>>,
    _lock: WorkspaceLock,
}

/// The packages and targets of one cargo command. No target means cargo's default ones.
pub struct Part<'a> {
    pub packages: Vec<&'a Package>,
    pub targets: Vec<String>,
}

pub enum Build {
    Done(Vec<cargo_metadata::Artifact>),
    Failed(Failure),
}

pub struct Failure {
    pub errors: Vec<Diagnostic>,
    /// What the compiler and cargo printed.
    pub text: String,
}

impl Failure {
    pub fn headline(&self) -> &str {
        let from_cargo = || self.text.lines().find_map(|line| line.strip_prefix("error: "));
        self.errors.first().map(|error| &*error.message).or_else(from_cargo).unwrap_or("the build failed")
    }
}

impl<'a> Cargo<'a> {
    /// Takes over `mutest-<name>` in the target directory, and copies the workspace there.
    pub fn new(
        name: &str,
        workspace: &'a Workspace,
        selection: &'a Selection,
        settings: &'a Settings,
    ) -> Result<Self> {
        let Workspace { target_directory, frontend, .. } = workspace;
        let folder = target_directory.join(format!("mutest-{name}"));
        workspace.tag_target_directory();
        let _lock = WorkspaceLock::take(&folder, vec![folder.clone()], frontend)?;
        workspace.make_room_for_sockets(&folder)?;
        // Not every project ignores its target directory, and `git status` must stay as it was.
        let ignored = fs::write(folder.join(".gitignore"), "*\n");
        let root = WorkspaceCopy::sync_for_build(workspace, &folder, Vec::new())?.root;
        let tools = ignored.and_then(|()| tools::install(&folder, &root));
        let tools = tools.context(format_args!("prepare {}", folder.display()))?;
        let members = metadata(Some(&root.join("Cargo.toml")))?.packages;
        let confined = Confined::new(settings, &folder, &folder.join("target"), frontend)?;
        workspace.share_dependencies(&folder.join("target"))?;
        Ok(Self {
            confined,
            out_folders: RefCell::default(),
            nextest: Nextest::load(workspace)?,
            exported: Variables::new(),
            generated: BTreeMap::new(),
            workspace,
            selection,
            settings,
            folder,
            tools,
            root,
            members,
            _lock,
        })
    }

    /// Runs nextest's setup scripts for a report's tests. No edit may have been made, as the scripts are not confined.
    pub fn set_up(&mut self, report: &Report) -> Result<()> {
        let Some(nextest) = self.nextest.as_ref().filter(|nextest| !nextest.scripts.is_empty()) else {
            return Ok(());
        };
        let files = || {
            let entries =
                walkdir::WalkDir::new(&self.root).into_iter().filter_entry(|it| !is_build_output(it.path()));
            let files = entries.flatten().filter(|entry| entry.file_type().is_file());
            BTreeSet::from_iter(
                files.filter_map(|it| Some((it.metadata().ok()?.modified().ok()?, it.into_path()))),
            )
        };
        let (before, build) = (files(), self.folder.join("target"));
        self.workspace.link_build_output(&self.root, &build)?;
        let given = self.workspace.target_variables(&build).into_iter();
        let given = given.map(|(name, path)| (name.into(), path.display().to_string())).collect();
        for script in &nextest.scripts {
            let is_for = |(_, TestResult { target, name, .. }): (&str, &TestResult)| {
                let krate = self.workspace.index.crates.iter().find(|krate| krate.label() == *target);
                krate.is_some_and(|it| {
                    script.is_for(Subject { package: &it.package, target: &it.target, name })
                })
            };
            if report.tests().any(is_for) {
                let cancellation = &self.workspace.frontend.cancellation;
                self.exported.extend(script.run(&self.root, &build, &given, cancellation)?);
            }
        }
        for (_, path) in files().difference(&before) {
            let bytes = fs::read(path).context(format_args!("read {}", path.display()))?;
            self.generated.insert(path.strip_prefix(&self.root).unwrap_or(path).into(), bytes);
        }
        Ok(())
    }

    /// Makes the copy equal to the workspace but for these files. One without content is left out.
    pub fn edit<'e>(&self, edits: impl IntoIterator<Item = (&'e Path, Option<&'e [u8]>)>) -> Result<()> {
        self.confined.is_edited.set(true);
        let mut all = Vec::from_iter(self.generated.iter().map(|(path, bytes)| (&**path, Some(&**bytes))));
        for edit in edits {
            all.push(edit);
        }
        WorkspaceCopy::sync_for_build(self.workspace, &self.folder, all).map(drop)
    }

    /// Makes the copy equal to the workspace again.
    pub fn undo_edits(&self) -> Result<()> {
        self.edit([])?;
        self.confined.is_edited.set(false);
        Ok(())
    }

    /// From now on the tests may write only a multiple of what they have so far.
    pub fn limit_disk(&self) {
        self.confined.limit_disk();
    }

    /// The workspace's path for a path in the copy, which may start at the copy's root.
    pub fn original(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = mutest_core::paths::normalize(&self.root.join(path));
        let top = self.root.ancestors().nth(self.workspace.root.ancestors().count() - 1);
        let volume = mutest_core::paths::volume_of(&self.workspace.root);
        top.and_then(|top| path.strip_prefix(top).ok()).map_or(path.clone(), |rest| volume.join(rest))
    }

    pub fn build(&self, part: &Part, limit: Duration) -> Result<Build> {
        // Cargo refuses `--no-run` for doctests.
        let only_build: &[_] = if part.targets == ["--doc"] { &["--", "--list"] } else { &["--no-run"] };
        let command = || {
            let mut command = self.command("test", part);
            command.arg("--message-format=json").args(only_build);
            command
        };
        let finished = self.compile(command, limit)?;
        let (mut artifacts, mut errors, mut text) = (Vec::new(), Vec::new(), String::new());
        for message in Message::parse_stream(finished.output.as_bytes()).flatten() {
            match message {
                Message::CompilerArtifact(artifact) => artifacts.push(artifact),
                Message::BuildScriptExecuted(script) if script.package_id.repr.starts_with("path+") => {
                    self.out_folders.borrow_mut().insert(script.out_dir.into());
                }
                Message::CompilerMessage(from) if from.message.level == DiagnosticLevel::Error => {
                    let rendered = from.message.rendered.as_deref().unwrap_or_default();
                    if !text.contains(rendered) {
                        text.push_str(rendered);
                        errors.push(from.message);
                    }
                }
                Message::TextLine(line) if !line.trim_start().starts_with("Compiling ") => {
                    text.extend([&line, "\n"]);
                }
                _ => {}
            }
        }
        let is_systems_fault = ["No space left on device", "SIGKILL"].iter().any(|sign| text.contains(sign));
        match finished.end {
            End::Passed => Ok(Build::Done(artifacts)),
            _ if is_systems_fault => Err(std::io::Error::other(text)).context("build the copy"),
            End::Failed => Ok(Build::Failed(Failure { errors, text })),
            End::TimedOut => {
                Ok(Build::Failed(Failure { errors, text: "error: the build did not end".into() }))
            }
        }
    }

    /// What clippy finds, which is nothing where it is not installed.
    pub fn lints(&self, part: &Part, limit: Duration) -> Result<Vec<Diagnostic>> {
        let command = || {
            let mut command = self.command("clippy", part);
            // A denied lint would hide those of the crates that come later.
            command.args(["--message-format=json", "--", "--cap-lints=warn"]);
            command
        };
        let finished = self.compile(command, limit)?;
        let diagnostic = |message| match message {
            Message::CompilerMessage(from) => Some(from.message),
            _ => None,
        };
        Ok(Message::parse_stream(finished.output.as_bytes()).flatten().filter_map(diagnostic).collect())
    }

    fn compile(&self, command: impl Fn() -> Command, limit: Duration) -> Result<Finished> {
        let is_edited = self.confined.is_edited.get();
        if is_edited && self.build_runs_members() {
            return self.confined.run(command, limit);
        }
        // Any build script may read an edit, or be one.
        let sandbox = if is_edited {
            BuildSandbox::new(self.settings, &[&self.folder])?
        } else {
            BuildSandbox::default()
        };
        let start = |command| sandbox.start(command);
        let finished =
            process::run(command(), limit, &self.workspace.frontend.cancellation, start, || false)?;
        let refused = sandbox.finish().context("take back what the build wrote")?;
        if finished.end == End::Failed && mirror::detach(&self.folder, &refused)? {
            return self.compile(command, limit);
        }
        match refused.first() {
            // It must not pass for an edit that does not compile.
            Some(path) if finished.output.contains("failed to run custom build command") => {
                Err(Error::Usage(format!(
                    "a build script was refused a write to {}, as it was building edited code; \
                 have it write to `OUT_DIR`, or add the path to `writable`",
                    path.display()
                )))
            }
            _ => Ok(finished),
        }
    }

    pub fn test(&self, part: &Part, test_arguments: &[String], limit: Duration) -> Result<Finished> {
        let run = || {
            reset_services(self.settings, Slot(0), &self.workspace.frontend.cancellation)?;
            self.start_tests(part, test_arguments, limit)
        };
        let finished = run()?;
        // The unedited copy shows whether the tests need more room than they usually get.
        let Confined { is_edited, is_lenient, .. } = &self.confined;
        if finished.end != End::Failed || is_edited.get() || is_lenient.get() {
            return Ok(finished);
        }
        is_lenient.set(true);
        let again = run()?;
        is_lenient
            .set(again.end == End::Passed || again.failed_tests().count() < finished.failed_tests().count());
        Ok(again)
    }

    fn start_tests(&self, part: &Part, test_arguments: &[String], limit: Duration) -> Result<Finished> {
        let least = if part.targets == ["--doc"] { LEAST_DOCTEST_MEBIBYTES } else { 0 };
        let command = || {
            let mut command = self.command("test", part);
            let cap = if self.confined.is_lenient.get() { watch_memory } else { cap_memory };
            cap(
                command.envs(&self.exported).arg("--").args(test_arguments),
                self.settings.memory.get().max(least).saturating_mul(1 << 20),
            );
            // There is one copy of the services for them all, and libtest knows no groups of tests.
            if !self.settings.connect.is_empty() || self.nextest.as_ref().is_some_and(|it| it.has_limits) {
                command.env("RUST_TEST_THREADS", "1");
            }
            command
        };
        self.workspace.link_build_output(&self.root, &self.folder.join("target"))?;
        self.confined.run_tests(command, limit, &Vec::from_iter(self.out_folders.borrow().clone()))
    }

    /// Then an edit runs while cargo builds: in a procedural macro, or called by a build script.
    fn build_runs_members(&self) -> bool {
        let is_member = |name: &str| self.members.iter().any(|member| member.name == name);
        self.members.iter().any(|member| {
            member.targets.iter().any(|target| target.is_proc_macro())
                || member
                    .dependencies
                    .iter()
                    .any(|it| it.kind == DependencyKind::Build && is_member(&it.name))
        })
    }

    /// The tests that these arguments select, or `None` from a harness that cannot list its tests.
    pub fn list(&self, part: &Part, test_arguments: &[String]) -> Result<Option<Vec<String>>> {
        let arguments = [test_arguments, &["--list".into()]].concat();
        let output = self.start_tests(part, &arguments, Duration::from_secs(600))?.output;
        let names: Vec<_> =
            output.lines().filter_map(|line| line.strip_suffix(": test")).map(String::from).collect();
        let is_listing = !names.is_empty() || output.lines().any(|line| line.starts_with("0 tests, "));
        Ok(is_listing.then_some(names))
    }

    fn command(&self, subcommand: &str, part: &Part) -> Command {
        let mut command = self.workspace.toolchain.configuration.cargo();
        // Under the first resolver, feature flags apply only to the manifest's own package.
        let manifest = match part.packages[..] {
            [only] => only.manifest_path.clone().into(),
            _ => self.root.join("Cargo.toml"),
        };
        command.args([subcommand, "--manifest-path"]).arg(manifest);
        command
            .args(self.selection.arguments_for_packages(&part.packages))
            .args(&part.targets)
            .arg("--color=never");
        // Cargo refuses a target that is named without the features it requires.
        for package in &part.packages {
            let is_named = |kind: Kind| part.targets.contains(&kind.flag());
            let named = package.targets.iter().filter(|target| Kind::of(target).is_some_and(is_named));
            let required = named.flat_map(|target| &target.required_features);
            command.args(required.map(|feature| format!("--features={feature}")));
        }
        // As configuration, so that a cargo which a test starts does not inherit it.
        let wrapper = toml::Value::from(&*self.tools.join(tools::PLAIN_COMPILER).to_string_lossy());
        command.args(
            ["wrapper", "workspace-wrapper"].map(|key| format!("--config=build.rustc-{key}={wrapper}")),
        );
        command.envs(tools::users_wrappers(&self.workspace.toolchain.configuration));
        command.args(
            self.workspace.toolchain.configuration.redirections(&self.workspace.configured_root, &self.root),
        );
        let build = self.folder.join("target");
        command.args(target::arguments(&build)).envs(self.workspace.target_variables(&build));
        command.env("PROPTEST_RNG_SEED", self.settings.seed.to_string());
        command.env("INSTA_WORKSPACE_ROOT", &self.root).envs([
            ("__MUTEST_COMMAND", "1"),
            // sccache refuses to work under `CARGO_INCREMENTAL=1`.
            ("CARGO_BUILD_INCREMENTAL", "true"),
            ("CARGO_TERM_PROGRESS_WHEN", "never"),
            ("RUST_BACKTRACE", "0"),
            ("PROPTEST_MAX_SHRINK_ITERS", "0"),
            ("INSTA_UPDATE", "no"),
            ("INSTA_FORCE_PASS", "0"),
            ("SNAPSHOTS", "verify"),
        ]);
        for name in [
            "CARGO_INCREMENTAL",
            "RUSTC_WRAPPER",
            "RUSTC_WORKSPACE_WRAPPER",
            "CARGO_TERM_QUIET",
            "RUST_LIB_BACKTRACE",
            "INSTA_FORCE_UPDATE",
            "INSTA_FORCE_UPDATE_SNAPSHOTS",
            "UPDATE_EXPECT",
            "TRYBUILD",
        ] {
            command.env_remove(name);
        }
        command
    }
}
