//! The files that a build read, and those that its tests could.

use crate::{settings, workspace::mirror::is_build_output};
use cargo_metadata::Artifact;
use mutest_core::{mutant::Digest, paths::normalize};
use std::{
    collections::BTreeSet,
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
};
use walkdir::{DirEntry, WalkDir};

/// A link may lead to the whole disk.
pub const MOST_FILES: usize = 200_000;
/// Above this many bytes, an equal size and time stand for equal content.
const LARGE: u64 = 16 << 20;
/// Version control, and what mutest reads for itself. Away from a package's root they may be a test's data.
const NO_INPUTS: [&str; 6] = [".git", ".hg", ".jj", ".svn", settings::FILE_NAME, "mutest-accepted.toml"];
const REPORTS: [&str; 4] = ["report.json", "report.html", "report.sarif", "gl-code-quality-report.json"];

/// All that is in these folders but build output and reports. `None` if that is too much.
pub fn under<'a>(folders: impl Iterator<Item = &'a PathBuf>) -> Option<BTreeSet<PathBuf>> {
    let is_input = |entry: &DirEntry| {
        let is_one_of = |names: &[&str]| names.iter().any(|name| entry.file_name() == *name);
        let is_report = || is_one_of(&REPORTS) && holds_our_report(entry.path().with_file_name(REPORTS[0]));
        let is_output = || entry.file_type().is_dir() && is_build_output(entry.path());
        let may_be_data = || {
            let is_at_root = entry.depth() == 1 || entry.path().with_file_name("Cargo.toml").exists();
            let is_in_tests = entry.path().iter().rev().take(entry.depth()).any(|name| name == "tests");
            is_in_tests || !(is_at_root || is_one_of(&[".git"]))
        };
        entry.depth() == 0 || !((is_one_of(&NO_INPUTS) && !may_be_data()) || is_report() || is_output())
    };
    let entries =
        folders.flat_map(|it| WalkDir::new(it).follow_links(true).into_iter().filter_entry(is_input));
    // A folder with something in it shows in the names of its files.
    let is_empty_folder =
        |path: &Path| fs::read_dir(path).is_ok_and(|mut it| it.next().is_none()) && !is_output_stand_in(path);
    let files =
        entries.flatten().filter(|entry| entry.file_type().is_file() || is_empty_folder(entry.path()));
    let files: Vec<_> = files.map(|entry| normalize(entry.path())).take(MOST_FILES).collect();
    (files.len() < MOST_FILES).then(|| files.into_iter().collect())
}

/// The mirror has an empty folder where the workspace has cargo's output.
fn is_output_stand_in(folder: &Path) -> bool {
    folder.ends_with("target")
}

fn holds_our_report(json: PathBuf) -> bool {
    json.with_extension("html").exists()
        && fs::read_to_string(json).is_ok_and(|text| text.contains(r#""framework":{"name":"mutest""#))
}

pub fn digest(file: &Path) -> Digest {
    // Many times as fast as `Digest`, and the same for as long as mutest itself is.
    let mut hasher = DefaultHasher::new();
    if let Some(found) = fs::metadata(file).ok().filter(fs::Metadata::is_file) {
        format!("{:?}", found.permissions()).hash(&mut hasher);
        match found.len() {
            ..=LARGE => fs::read(file).ok().hash(&mut hasher),
            size => (size, found.modified().ok()).hash(&mut hasher),
        }
    }
    Digest::of([hasher.finish().to_le_bytes()])
}

/// What the compiler says that it read for one crate.
#[derive(Default)]
pub struct Read {
    pub files: Vec<PathBuf>,
    /// Each as `NAME=value`, or as `NAME` where it was not set.
    pub variables: Vec<String>,
}

impl Read {
    /// `root` is where the compiler ran.
    pub fn for_crate(artifact: &Artifact, root: &Path) -> Self {
        let mut read = Self::default();
        for text in lists_of(artifact).iter().flat_map(fs::read_to_string) {
            for line in text.lines() {
                match (line.strip_prefix("# env-dep:"), line.strip_suffix(':')) {
                    (Some(variable), _) => read.variables.push(variable.into()),
                    (None, Some(file)) => read.files.push(normalize(&root.join(file.replace("\\ ", " ")))),
                    _ => {}
                }
            }
        }
        read
    }
}

/// Where the compiler's dep-info for a crate may be.
fn lists_of(artifact: &Artifact) -> BTreeSet<PathBuf> {
    let mut lists = BTreeSet::new();
    for file in &artifact.filenames {
        let (folder, stem) = (file.as_std_path().with_file_name(""), file.file_stem().unwrap_or_default());
        if artifact.target.is_custom_build() {
            let beside = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
            lists.extend(beside.filter(|path| path.extension().is_some_and(|it| it == "d")));
        } else {
            let stems = [stem, stem.strip_prefix("lib").unwrap_or(stem)];
            lists.extend(stems.map(|stem| folder.join(format!("{stem}.d"))));
        }
    }
    lists
}
