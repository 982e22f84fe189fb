//! What decides the verdicts of a shard, in a form that is the same for any two checkouts of one commit.

use crate::{
    campaign::combined,
    policy::accepted,
    settings::{self, Settings},
    workspace::Workspace,
};
use mutest_core::{mutant::Digest, paths::with_slashes};
use std::{
    collections::{BTreeSet, HashSet},
    env, fs,
    path::Path,
    process::Command,
};
use walkdir::{DirEntry, WalkDir};

const BUILD_FILES: [&str; 5] =
    ["Cargo.lock", "rust-toolchain", "rust-toolchain.toml", ".cargo/config", ".cargo/config.toml"];

pub fn digest(workspace: &Workspace, settings: &Settings) -> Digest {
    // The report itself holds the other settings, but for paths and hosts, which may differ between machines.
    let Settings { confine, memory, serial, allow_noise, .. } = settings;
    let variables = env::vars_os().map(|(name, value)| (name.display().to_string(), value));
    let flags = variables.filter(|(name, value)| is_for_compiler(name) && !value.is_empty());
    let root = workspace.root.to_string_lossy();
    let flags = flags.map(|(name, value)| format!("{name}={}", value.to_string_lossy().replace(&*root, "")));
    combined([
        of_files(&workspace.root, &workspace.index.graph().quoted()),
        Digest::of([format!("{confine} {memory} {serial:?} {allow_noise:?}")]),
        Digest::of(BTreeSet::from_iter(flags)),
    ])
}

fn is_for_compiler(variable: &str) -> bool {
    variable.ends_with("RUSTFLAGS")
        || variable.ends_with("RUSTDOCFLAGS")
        || variable.starts_with("CARGO_PROFILE_")
}

/// A CI job leaves files of its own, so only those count as data that are in `tests/` or that the code names.
fn of_files(root: &Path, quoted: &HashSet<&str>) -> Digest {
    let is_foreign = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let holds = |file: &str| entry.path().join(file).exists();
        let is_reports = || holds("report.json") && holds("report.html") && !holds("Cargo.toml");
        let is_output = || holds("CACHEDIR.TAG") || holds(".rustc_info.json") || is_reports();
        let is_default_target = entry.depth() == 1 && name == "target";
        let is_hidden = name.starts_with('.') && name != ".cargo";
        entry.depth() > 0
            && entry.file_type().is_dir()
            && (is_hidden || name == "node_modules" || is_default_target || is_output())
    };
    let ignored = ignored_by_git(root);
    let is_data = |path: &str, name: &str| {
        let is_named = path.split('/').any(|part| part == "tests" || quoted.contains(part));
        let is_ours = path == settings::FILE_NAME || name == "report.json";
        (BUILD_FILES.contains(&path) || (is_named && !is_ours && !path.starts_with(".cargo/")))
            && !Path::new(path).ancestors().any(|it| ignored.contains(&*it.to_string_lossy()))
    };
    let of_file = |entry: DirEntry| {
        let name = entry.file_name().to_str()?;
        let path = with_slashes(entry.path().strip_prefix(root).ok()?.to_str()?);
        let is_source = name.ends_with(".rs") || ["Cargo.toml", accepted::FILE_NAME].contains(&name);
        if !(is_source || is_data(&path, name)) || !entry.path().is_file() {
            return None;
        }
        // A file that cannot be read is not one that the compiler or a test reads.
        let content = match String::from_utf8(fs::read(entry.path()).ok()?) {
            Ok(text) => cleaned(&text).into_bytes(),
            Err(binary) => binary.into_bytes(),
        };
        Some(Digest::of([path.as_bytes(), &content]))
    };
    let entries = WalkDir::new(root).into_iter().filter_entry(|entry| !is_foreign(entry)).flatten();
    combined(BTreeSet::from_iter(entries.filter_map(of_file)))
}

/// The files and folders, by path from the root. There are none without git.
fn ignored_by_git(root: &Path) -> HashSet<String> {
    let arguments = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
    let listed = Command::new("git").current_dir(root).args(arguments).output();
    let listed = listed.map(|output| output.stdout).unwrap_or_default();
    String::from_utf8_lossy(&listed)
        .split_terminator('\0')
        .map(|it| it.trim_end_matches('/').into())
        .collect()
}

/// With `\n` line ends and no byte order mark.
pub fn cleaned(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn test_data_and_the_lock_file_count_but_what_a_job_leaves_does_not() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        assert!(Command::new("git").current_dir(root).args(["init", "-q"]).status().unwrap().success());
        fs::write(root.join(".gitignore"), "*.db").unwrap();
        let digest = || of_files(root, &["spec", "1"].into());
        for (path, counts) in [
            ("examples/later.rs", true),
            ("tests/data/n", true),
            ("spec/high/n.json", true),
            ("Cargo.lock", true),
            (".cargo/config.toml", true),
            ("shard.log", false),
            ("shards/1/report.json", false),
            ("tests/left.db", false),
        ] {
            let before = digest();
            fs::create_dir_all(root.join(path).with_file_name("")).unwrap();
            fs::write(root.join(path), "1").unwrap();
            assert_eq!(digest() != before, counts, "{path}");
        }
    }
}
