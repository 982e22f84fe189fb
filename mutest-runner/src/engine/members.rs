//! The packages that a change takes out of judgement, or writes outside it.

use super::{Engine, base::Base};
use crate::{
    change::{ChangedFile, Changeset},
    error::Result,
    gate::{FindingKind, GateFinding},
    workspace::{Workspace, manifest_at},
};
use cargo_metadata::Package;
use mutest_core::paths::normalize;
use std::{collections::BTreeSet, path::Path};

/// A package in one of these is a sample or a test's data, unless production code depends on it.
const NOT_FOR_PRODUCTION: [&str; 5] = ["test", "example", "bench", "fixture", "fuzz"];

/// The present member that one of the base has become, under its name or with its manifest.
pub(super) fn successor(
    old: &Package,
    [base, present]: [&Workspace; 2],
    changeset: &Changeset,
) -> Option<usize> {
    let manifest = changeset.present_name(base.name_of(old.manifest_path.as_ref()));
    let has_manifest = |it: &Package| present.name_of(it.manifest_path.as_ref()) == manifest;
    let members = || present.members.iter();
    members().position(|it| it.name == old.name).or_else(|| members().position(has_manifest))
}

impl Engine {
    /// An exemption for each package that is still there, but is judged less than it was.
    pub(super) fn dropped_packages(&self, base: &Base) -> Result<Vec<GateFinding>> {
        let Some(Self { workspace: before, .. }) = &base.engine else { return Ok(Vec::new()) };
        let now = &self.workspace;
        // In a member's folder, that member is the default one whatever the root says.
        let takes_defaults =
            !now.has_chosen_packages && self.manifest_from_root()? == Path::new("Cargo.toml");
        let mut findings = Vec::new();
        for (member, package) in before.members.iter().enumerate() {
            if before.only_serves_tests(member)
                || now.has_chosen_packages && !before.mutated.contains(&member)
            {
                continue;
            }
            let manifest = base.changeset.present_name(before.name_of(package.manifest_path.as_ref()));
            let was_default = takes_defaults && before.default_members.contains(&member);
            let state = match successor(package, [before, now], base.changeset) {
                None if manifest_at(&now.root.join(&manifest)).contains_key("package") => {
                    "is no longer a member of the workspace"
                }
                Some(it) if now.only_serves_tests(it) => "now counts as test code",
                Some(it) if was_default && !now.default_members.contains(&it) => {
                    "is no longer a default member"
                }
                _ => continue,
            };
            let text = format!("the package `{}` {state}", package.name);
            findings.push(GateFinding::at(FindingKind::Exemption, &manifest, 1, text));
        }
        Ok(findings)
    }

    /// The production files of path dependencies, and of new packages in the workspace's folder, that are no
    /// members. An older package that nothing here uses is another project.
    pub(super) fn code_outside_members(&self, changes: &[ChangedFile]) -> BTreeSet<String> {
        let (workspace, known) = (&self.workspace, self.workspace.index.texts());
        if changes.iter().all(|file| !file.path.ends_with(".rs") || known.contains_key(&file.path)) {
            return BTreeSet::new();
        }
        let is_new_package = |file: &&ChangedFile| {
            file.old_text.is_none()
                && file.path.ends_with("/Cargo.toml")
                && !file.path.starts_with("../")
                && !NOT_FOR_PRODUCTION.iter().any(|word| file.path.contains(word))
        };
        let manifests =
            changes.iter().filter(is_new_package).map(|it| normalize(&workspace.root.join(&it.path)));
        workspace.code_outside_members(manifests.collect())
    }
}
