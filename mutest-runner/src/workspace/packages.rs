//! The package that a file belongs to, and what a package is for.

use super::{Selection, Workspace, folder_of, metadata};
use crate::{error::Result, index::Index};
use cargo_metadata::{DependencyKind, Package, Target};
use mutest_core::paths::{self, normalize};
use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};
use toml::{Table, Value};

impl Workspace {
    /// With these members mutated too.
    pub fn including(self, more: impl IntoIterator<Item = usize>) -> Result<Self> {
        let all = BTreeSet::from_iter(self.mutated.iter().copied().chain(more));
        if all.len() == self.mutated.len() {
            return Ok(self);
        }
        let packages = all.iter().map(|&member| self.members[member].name.to_string()).collect();
        let mut selection = Selection { packages, ..self.selection.clone() };
        if !self.borrowed_judges.is_empty() {
            // The new members must be judged by their own tests too.
            selection.test_packages.extend(selection.packages.clone());
        }
        self.reselected(&selection)
    }

    /// For a selection that is not the user's own choice.
    pub fn reselected(&self, selection: &Selection) -> Result<Self> {
        Ok(Self { has_chosen_packages: self.has_chosen_packages, ..Self::load(selection, &self.frontend)? })
    }

    /// The member that has this file as production code, or else the innermost whose folder holds it.
    pub fn member_with(&self, file: &str) -> Option<usize> {
        if let Some(krate) = self.crate_with_code(file) {
            return Some(krate.member);
        }
        let path = normalize(&self.root.join(file));
        path.ancestors().find_map(|folder| self.members.iter().position(|it| folder_of(it) == folder))
    }

    /// Whether it is a fuzz target, or a private library that only tests use and that is not a default member.
    pub fn only_serves_tests(&self, member: usize) -> bool {
        let package = &self.members[member];
        let uses = |user: usize| self.members[user].dependencies.iter().filter(|it| package.name == it.name);
        let is_helper = package.publish.as_ref().is_some_and(Vec::is_empty)
            && !package.targets.iter().any(Target::is_bin)
            && !self.default_members.contains(&member)
            && self.default_members.iter().any(|&user| uses(user).next().is_some())
            && (0..self.members.len()).flat_map(uses).all(|it| it.kind == DependencyKind::Development);
        is_helper || package.metadata["cargo-fuzz"] == true
    }

    /// The production files of the packages that are no members: those with these manifests, and all that
    /// the workspace or these depend on by path.
    pub fn code_outside_members(&self, mut open: Vec<PathBuf>) -> BTreeSet<String> {
        open.extend(self.members.iter().flat_map(path_dependencies));
        open.extend(patches(&self.root));
        let mut found = BTreeMap::new();
        while let Some(manifest) = open.pop() {
            let is_it = |package: &Package| package.manifest_path == manifest;
            if found.contains_key(&manifest) || self.members.iter().any(is_it) {
                continue;
            }
            let package = metadata(Some(&manifest)).ok().and_then(|it| it.packages.into_iter().find(is_it));
            open.extend(package.iter().flat_map(path_dependencies));
            found.insert(manifest, package);
        }
        let mut files = Vec::new();
        for (manifest, package) in found {
            match package {
                Some(package) => {
                    let index = Index::of(&[package], &self.root);
                    let modules = index.crates.iter().flat_map(|krate| krate.production_modules());
                    files.extend(modules.map(|module| module.file.clone()));
                }
                // Cargo refuses a package that stands in a workspace which neither lists nor excludes it.
                None => {
                    let entries = walkdir::WalkDir::new(paths::folder_of(&manifest).join("src"));
                    files.extend(entries.into_iter().flatten().map(walkdir::DirEntry::into_path));
                }
            }
        }
        files.iter().map(|file| self.name_of(file)).collect()
    }
}

/// Their manifests, less those that only tests use.
fn path_dependencies(package: &Package) -> impl Iterator<Item = PathBuf> {
    let used = package.dependencies.iter().filter(|it| it.kind != DependencyKind::Development);
    used.filter_map(|it| Some(it.path.as_ref()?.join("Cargo.toml").into()))
}

/// The manifests that `[patch]` leads to.
fn patches(root: &Path) -> Vec<PathBuf> {
    let manifest = manifest_at(&root.join("Cargo.toml"));
    let sources = manifest.get("patch").and_then(Value::as_table).into_iter().flat_map(Table::values);
    let folders = sources.flat_map(Value::as_table).flat_map(Table::values).filter_map(|it| it.get("path"));
    folders.filter_map(Value::as_str).map(|folder| normalize(&root.join(folder).join("Cargo.toml"))).collect()
}

/// Empty if it is missing or malformed.
pub fn manifest_at(path: &Path) -> Table {
    fs::read_to_string(path).unwrap_or_default().parse().unwrap_or_default()
}
