//! The workspace with its production code as it was at a commit.

use super::manifest;
use crate::{change::Changeset, error::Result, index::Kind, rebuild::Cargo};
use cargo_metadata::DependencyKind;
use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

const TEST_DATA_FOLDERS: [&str; 8] = [
    "tests",
    "testdata",
    "test_data",
    "test-data",
    "fixtures",
    "snapshots",
    "golden",
    "proptest-regressions",
];

/// Every path here is an absolute path in the working tree.
pub struct Past {
    /// What each changed file held, or `None` if it was added.
    files: BTreeMap<PathBuf, Option<Vec<u8>>>,
    /// What takes the production code back, and leaves what tests need.
    production: BTreeMap<PathBuf, Option<Vec<u8>>>,
}

impl Past {
    pub fn before(changeset: &Changeset, cargo: &Cargo) -> Result<Self> {
        let mut files = changeset.earlier_files()?;
        files.retain(|path, _| !path.is_symlink() && !path.is_dir());
        let mut past = Self { files, production: BTreeMap::new() };
        past.revert_production(&changeset.top, cargo);
        Ok(past)
    }

    pub fn changed_files(&self) -> impl Iterator<Item = &Path> {
        self.files.keys().map(|path| &**path)
    }

    pub fn read(&self, path: &Path) -> Option<String> {
        match self.files.get(path) {
            Some(bytes) => String::from_utf8(bytes.clone()?).ok(),
            None => fs::read_to_string(path).ok(),
        }
    }

    /// Makes the copy hold the earlier production code, and these files.
    pub fn restore(&self, cargo: &Cargo, files: &BTreeMap<PathBuf, String>) -> Result<()> {
        let production = self.production.iter().map(|(path, bytes)| (&**path, bytes.as_deref()));
        cargo.edit(production.chain(files.iter().map(|(path, text)| (&**path, Some(text.as_bytes())))))
    }

    fn revert_production(&mut self, top: &Path, cargo: &Cargo) {
        let folders: Vec<_> =
            cargo.members.iter().map(|it| cargo.original(it.manifest_path.join(".."))).collect();
        let dependencies = cargo.members.iter().flat_map(|package| &package.dependencies);
        let helpers = dependencies.filter(|dependency| dependency.kind == DependencyKind::Development);
        let helpers = helpers.filter_map(|dependency| Some(cargo.original(dependency.path.as_ref()?)));
        let is_added = |path: &Path| self.files.get(path) == Some(&None);
        let new_helpers: Vec<_> = helpers.filter(|folder| is_added(&folder.join("Cargo.toml"))).collect();

        for (path, old) in &self.files {
            let package =
                path.ancestors().find(|&folder| folders.iter().any(|it| it == folder)).unwrap_or(top);
            let within = path.strip_prefix(package).unwrap_or(path);
            if serves_tests(within, old.is_none()) || new_helpers.iter().any(|it| path.starts_with(it)) {
                continue;
            }
            let merged = || {
                let new = fs::read_to_string(path).ok().filter(|_| path.ends_with("Cargo.toml"))?;
                manifest::merge(str::from_utf8(old.as_ref()?).ok()?, &new)
            };
            self.production.insert(path.clone(), merged().map(String::into_bytes).or_else(|| old.clone()));
        }
        // A new package keeps its manifest, which cargo refuses without the targets' files.
        for package in cargo.members.iter().filter(|it| is_added(&cargo.original(&it.manifest_path))) {
            for target in &package.targets {
                if let Some(text @ None) = self.production.get_mut(&cargo.original(&target.src_path)) {
                    *text =
                        Some(if Kind::of(target) == Some(Kind::Lib) { "" } else { "fn main() {}" }.into());
                }
            }
        }
    }
}

/// Whether a changed file, by its path in its package, stays as it is now.
fn serves_tests(path: &Path, is_added: bool) -> bool {
    let has_extension = |wanted| path.extension().is_some_and(|extension| extension == wanted);
    let is_in = |folders: &[&str]| folders.iter().any(|folder| path.starts_with(folder));
    if has_extension("rs") {
        // Below `src`, only the modules' declarations tell tests from production code.
        return is_in(&TEST_DATA_FOLDERS) || is_in(&["benches"]);
    }
    is_added
        || has_extension("snap")
        || path.iter().any(|name| TEST_DATA_FOLDERS.iter().any(|it| name == *it))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn test_data_stays_and_production_data_goes_back() {
        let stays = |path| serves_tests(Path::new(path), false);
        assert_eq!(["tests/common/mod.rs", "src/testdata/a.json", "src/a.snap"].map(stays), [true; 3]);
        assert_eq!(["src/snapshots/mod.rs", "assets/rates.csv", "build.rs"].map(stays), [false; 3]);
    }
}
