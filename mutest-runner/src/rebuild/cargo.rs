//! Builds and tests a copy of the workspace.

use super::{Arguments, End, Finished, confined::Confined, process};
use crate::{
    build::tools,
    error::{Context, Result},
    index::Kind,
    process::{Process, Slot, cap_memory, reset_services},
    settings::Settings,
    workspace::{Workspace, WorkspaceLock, metadata, mirror::WorkspaceCopy},
};
use cargo_metadata::{
    DependencyKind, Message, Package,
    diagnostic::{Diagnostic, DiagnosticLevel},
};
use std::{
    cell::RefCell,
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

/// Rustdoc compiles under the same cap as the doctests that it runs.
const LEAST_DOCTEST_MEBIBYTES: u64 = 4096;

pub struct Cargo<'a> {
    workspace: &'a Workspace,
    arguments: &'a Arguments,
    pub settings: &'a Settings,
    folder: PathBuf,
    tools: PathBuf,
    /// The copy's root.
    pub root: PathBuf,
    pub members: Vec<Package>,
    confined: Confined,
    /// What the members' build scripts write to.
    out_folders: RefCell<BTreeSet<PathBuf>>,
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
        arguments: &'a Arguments,
        settings: &'a Settings,
    ) -> Result<Self> {
        let Workspace { root, target_directory, frontend, .. } = workspace;
        let folder = target_directory.join(format!("mutest-{name}"));
        let _lock = WorkspaceLock::take(&folder, vec![folder.clone()], frontend)?;
        // Not every project ignores its target directory, and `git status` must stay as it was.
        let tools = fs::write(folder.join(".gitignore"), "*\n").and_then(|()| tools::install(&folder, root));
        let tools = tools.context(format_args!("prepare {}", folder.display()))?;
        let root = WorkspaceCopy::sync_edited(root, target_directory, &folder, [])?.root;
        let members = metadata(Some(&root.join("Cargo.toml")))?.packages;
        let confined = Confined::new(settings, &folder, &folder.join("target"), frontend)?;
        workspace.share_dependencies(&folder.join("target"))?;
        Ok(Self {
            confined,
            out_folders: RefCell::default(),
            workspace,
            arguments,
            settings,
            folder,
            tools,
            root,
            members,
            _lock,
        })
    }

    /// Makes the copy equal to the workspace but for these files. One without content is left out.
    pub fn edit<'e>(&self, edits: impl IntoIterator<Item = (&'e Path, Option<&'e [u8]>)>) -> Result<()> {
        self.confined.is_edited.set(true);
        WorkspaceCopy::sync_edited(
            &self.workspace.root,
            &self.workspace.target_directory,
            &self.folder,
            edits,
        )
        .map(drop)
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
            let mut command = self.command(part);
            command.arg("--message-format=json").args(only_build);
            command
        };
        let finished = match self.confined.is_edited.get() && self.build_runs_members() {
            true => self.confined.run(command, limit)?,
            false => process::run(
                command(),
                limit,
                &self.workspace.frontend.cancellation,
                |mut command| Process::start(&mut command),
                || false,
            )?,
        };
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

    pub fn test(&self, part: &Part, test_arguments: &[String], limit: Duration) -> Result<Finished> {
        reset_services(self.settings, Slot(0), &self.workspace.frontend.cancellation)?;
        self.start_tests(part, test_arguments, limit)
    }

    fn start_tests(&self, part: &Part, test_arguments: &[String], limit: Duration) -> Result<Finished> {
        let least = if part.targets == ["--doc"] { LEAST_DOCTEST_MEBIBYTES } else { 0 };
        let command = || {
            let mut command = self.command(part);
            cap_memory(
                command.arg("--").args(test_arguments),
                self.settings.memory.get().max(least).saturating_mul(1 << 20),
            );
            // There is one copy of the services for them all.
            if !self.settings.connect.is_empty() {
                command.env("RUST_TEST_THREADS", "1");
            }
            command
        };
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

    fn command(&self, part: &Part) -> Command {
        let mut command = crate::metadata::cargo();
        // Under the first resolver, feature flags apply only to the manifest's own package.
        let manifest = match part.packages[..] {
            [only] => only.manifest_path.clone().into(),
            _ => self.root.join("Cargo.toml"),
        };
        command.args(["test", "--manifest-path"]).arg(manifest);
        command.args(self.arguments.for_packages(&part.packages)).args(&part.targets).arg("--color=never");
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
        command.env(
            tools::variable::WRAPPER,
            self.workspace.toolchain.configuration.tool("rustc-wrapper").unwrap_or_default(),
        );
        command.args(self.workspace.toolchain.configuration.redirections(&self.workspace.root, &self.root));
        for name in ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"] {
            command.env(name, self.folder.join("target"));
        }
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
