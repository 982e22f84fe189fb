//! The code without its mutants: for a test that reads the sources, and to find why a test fails.

use crate::{
    build::switch,
    campaign::forbid_updates,
    error::{Context, Result},
    index::Kind,
    output,
    process::{self, temporary_file, watch_memory},
    settings::Settings,
    workspace::{Selection, Workspace, nextest::Variables, target},
};
use std::{
    fs::{self, Metadata},
    io::{self, Read, Seek},
    path::{Path, PathBuf},
    process::Stdio,
};

/// A test may need more than the `memory` setting, and must still not take the machine down.
const MEMORY_FACTOR: u64 = 4;

/// The instrumented files of a mirror that holds the plain ones for now.
#[derive(Default)]
pub struct HiddenSources(Vec<(PathBuf, Vec<u8>, Metadata)>);

impl HiddenSources {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn hide(&mut self, workspace: &Workspace, mirror: &Path) -> io::Result<()> {
        let stamp = switch::stamp();
        for (name, plain) in workspace.index.texts() {
            let path = mirror.join(name);
            // Any other file may be the user's own, behind a link.
            if let Some(text) = fs::read(&path).ok().filter(|text| text.ends_with(stamp.as_bytes())) {
                let found = path.metadata()?;
                self.0.push((path.clone(), text, found.clone()));
                replace(&path, plain.as_bytes(), &found)?;
            }
        }
        Ok(())
    }

    /// Each gets its time back, so that cargo sees no change.
    pub fn put_back(&mut self) -> io::Result<()> {
        for (path, text, found) in self.0.drain(..) {
            fs::create_dir_all(mutest_core::paths::folder_of(&path))?;
            replace(&path, &text, &found)?;
            process::set_modified(&path, found.modified()?)?;
        }
        Ok(())
    }
}

fn replace(path: &Path, text: &[u8], like: &Metadata) -> io::Result<()> {
    process::remove(path)?;
    fs::write(path, text)?;
    fs::set_permissions(path, like.permissions())
}

/// Plain `cargo test` for one test, with none of mutest's tools.
pub struct PlainTest<'a> {
    pub workspace: &'a Workspace,
    pub settings: &'a Settings,
    pub kind: Kind,
    pub name: &'a str,
    pub variables: &'a Variables,
}

impl PlainTest<'_> {
    /// Where the user runs it, with what their own cargo has built.
    pub fn passes_in_place(&self, arguments: &[String]) -> Result<bool> {
        let Workspace { root, target_directory, .. } = self.workspace;
        // An export of an earlier revision must not replace what was built of the present one.
        let build = self.workspace.is_export().then_some(target_directory);
        let lock_file = root.join("Cargo.lock");
        let had_lock_file = lock_file.exists();
        let passed = self.passes(root, build, arguments);
        if !had_lock_file {
            _ = fs::remove_file(lock_file);
        }
        passed
    }

    /// The mirror must hold the plain sources.
    pub fn passes_in_copy(&self, mirror: &Path, arguments: &[String]) -> Result<bool> {
        self.passes(mirror, Some(&self.workspace.target_directory.join("mutest-plain/target")), arguments)
    }

    fn passes(&self, root: &Path, build: Option<&PathBuf>, arguments: &[String]) -> Result<bool> {
        let Self { workspace, settings, .. } = self;
        let selection = workspace.exact_selection().with_targets_of(Selection::default());
        let mut cargo = workspace.toolchain.configuration.cargo();
        cargo.args(["test", "--no-fail-fast", "--color=never", &self.kind.flag()]);
        cargo.args(workspace.arguments_for(root)).args(selection.cargo_arguments());
        if let Some(build) = build {
            workspace.share_dependencies(build)?;
            cargo.args(target::arguments(build)).envs(workspace.target_variables(build));
        } else {
            cargo.arg("--target-dir").arg(&workspace.target_directory);
        }
        cargo.arg("--").args(arguments).envs(self.variables).envs(process::Slot(0).variables());
        forbid_updates(&mut cargo);
        cargo
            .env("PROPTEST_RNG_SEED", settings.seed.to_string())
            .env("PROPTEST_DISABLE_FAILURE_PERSISTENCE", "1");
        watch_memory(&mut cargo, settings.memory.get().saturating_mul(MEMORY_FACTOR << 20));
        output::log_command(&cargo);

        let cancellation = &workspace.frontend.cancellation;
        process::reset_services(settings, process::Slot(0), cancellation)?;
        let mut log = temporary_file().context("create a temporary file")?;
        let sandbox = workspace.build_sandbox(settings)?;
        let start = |log| {
            cargo.stdin(Stdio::null()).stdout(log).stderr(Stdio::null());
            sandbox.start(cargo)
        };
        let mut process = log.try_clone().and_then(start).context("start cargo")?;
        process.wait(cancellation, || ())?;
        let mut printed = Vec::new();
        log.rewind().and_then(|()| log.read_to_end(&mut printed)).context("read what cargo printed")?;
        let has_succeeded = process.stop().context("wait for cargo")?.success();
        // What fails only for a refused write has not been shown to fail by itself.
        let was_refused = !sandbox.finish().context("take back what the test wrote")?.is_empty();
        Ok(was_refused || has_passed(self.name, &String::from_utf8_lossy(&printed), has_succeeded))
    }
}

/// Other tests may have failed beside it. A harness that prints no results has only its exit code.
fn has_passed(name: &str, printed: &str, has_succeeded: bool) -> bool {
    let results = printed
        .lines()
        .filter_map(|line| line.strip_prefix("test ")?.strip_prefix(name)?.split_once(" ... "));
    let own = results.filter(|(mode, _)| mode.trim().is_empty() || mode.starts_with(" - "));
    let outcomes = Vec::from_iter(own.map(|(_, outcome)| outcome));
    has_succeeded || (!outcomes.is_empty() && outcomes.iter().all(|outcome| *outcome == "ok"))
}

#[test]
fn a_test_passes_by_its_own_line_whatever_its_neighbours_do() {
    let printed = "test a ... ok\ntest ab ... FAILED\ntest c - should panic ... ok\ntest d ... ";
    assert_eq!(
        ["a", "ab", "c", "d", "e"].map(|name| has_passed(name, printed, false)),
        [true, false, true, false, false]
    );
}
