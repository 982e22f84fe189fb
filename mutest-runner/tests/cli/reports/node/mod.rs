//! Runs the checks that need Node.js. Their packages are installed once, in the target directory.

use crate::support::Outcome;
use serde_json::Value;
use std::{
    env,
    fs::{self, File},
    path::{Path, PathBuf},
    process::Command,
};

const MANIFEST: &str = include_str!("package.json");

/// Runs one of this folder's scripts on a folder of reports.
pub fn run(script: &str, reports: &Path, expected: &Value) {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/reports/node").join(script);
    let mut node = Command::new(on_path("node"));
    if script.ends_with("workflows.mjs") {
        // Node.js 20 can hang at its exit while it still optimises the linter's WebAssembly.
        node.args(["--single-threaded", "--liftoff-only"]);
    }
    node.arg(&script).arg(reports).arg(expected.to_string()).env("NODE_PATH", packages());
    if script.ends_with("page.mjs") {
        node.arg(on_path("chromium"));
    }
    Outcome::of(&mut node).exits(0);
}

fn packages() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("node");
    fs::create_dir_all(&folder).unwrap();
    let lock = File::create(folder.join("lock")).unwrap();
    lock.lock().unwrap();
    let installed = folder.join("installed.json");
    if fs::read_to_string(&installed).ok().as_deref() != Some(MANIFEST) {
        fs::write(folder.join("package.json"), MANIFEST).unwrap();
        let mut npm = Command::new(on_path("npm"));
        Outcome::of(
            npm.args(["install", "--ignore-scripts", "--no-audit", "--no-fund"]).current_dir(&folder),
        )
        .exits(0);
        fs::write(installed, MANIFEST).unwrap();
    }
    folder.join("node_modules")
}

fn on_path(program: &str) -> PathBuf {
    let folders = env::var_os("PATH").unwrap_or_default();
    let found = env::split_paths(&folders).map(|folder| folder.join(program)).find(|path| path.is_file());
    found.unwrap_or_else(|| panic!("the tests of the reports need `{program}` on PATH"))
}
