//! Keeps test libraries from rewriting what they check against, and makes them repeatable.
//!
//! proptest has one switch for both saving failed cases and replaying saved ones. So a test runs with
//! it off, and then, if it may have saved cases, again with it on and no new cases to fail on.

use crate::settings::Settings;
use std::{
    path::{Path, PathBuf},
    process::Command,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

pub struct TestLibraries {
    seed: u64,
    workspace: PathBuf,
    replaying: AtomicBool,
}

impl TestLibraries {
    pub fn new(settings: &Settings) -> Self {
        Self { seed: settings.seed, workspace: settings.workspace.clone(), replaying: false.into() }
    }

    pub fn apply(&self, command: &mut Command) {
        forbid_updates(command);
        command.env("PROPTEST_RNG_SEED", self.seed.to_string()).envs([
            if self.replaying.load(Relaxed) {
                ("PROPTEST_CASES", "0")
            } else {
                ("PROPTEST_DISABLE_FAILURE_PERSISTENCE", "1")
            },
            ("PROPTEST_MAX_SHRINK_ITERS", "0"),
            ("RUST_BACKTRACE", "0"),
        ]);
        command.env_remove("RUST_LIB_BACKTRACE");
        // Without it, insta runs `cargo metadata` in every process.
        const INSTA_ROOT: &str = "INSTA_WORKSPACE_ROOT";
        if std::env::var_os(INSTA_ROOT).is_none() && command.get_envs().all(|(name, _)| name != INSTA_ROOT) {
            command.env(INSTA_ROOT, &self.workspace);
        }
    }

    pub fn replaying<T>(&self, run: impl FnOnce() -> T) -> T {
        self.replaying.store(true, Relaxed);
        let result = run();
        self.replaying.store(false, Relaxed);
        result
    }
}

/// Has snapshot libraries compare, and never write.
pub fn forbid_updates(command: &mut Command) {
    command.envs([("INSTA_UPDATE", "no"), ("INSTA_FORCE_PASS", "0"), ("SNAPSHOTS", "verify")]);
    for name in ["INSTA_FORCE_UPDATE", "INSTA_FORCE_UPDATE_SNAPSHOTS", "UPDATE_EXPECT", "TRYBUILD"] {
        command.env_remove(name);
    }
}

/// Looks where proptest saves the cases of the tests in this file.
pub fn has_regressions(file: &Path) -> bool {
    let beside_sources = file.ancestors().skip(1).filter_map(|sources| {
        let module = file.strip_prefix(sources).ok()?.with_extension("txt");
        Some(sources.parent()?.join("proptest-regressions").join(module))
    });
    let beside_file = ["proptest-regressions", "regressions"].map(|extension| file.with_extension(extension));
    beside_sources.chain(beside_file).any(|path| path.is_file())
}

pub fn saved_case_failed(output: &str) -> bool {
    output.contains("minimal failing input")
}
