//! Gates a change with the packages and features that its code needs, where the user has chosen none.

use super::{Engine, Gated};
use crate::{
    change::{ChangedFile, Changeset, may_replace_code, missing_features},
    error::Result,
    events::{Note, Step},
    gate::{FindingKind, Policy, joined},
    workspace::{Selection, Workspace},
};
use std::{collections::BTreeSet, mem};

impl Engine {
    /// The engine keeps the selection of the report that it gives.
    pub(super) fn gate_widely(&mut self, changeset: &Changeset, policy: Policy) -> Result<Gated> {
        let (own, frontend) = (self.workspace.clone(), self.workspace.frontend.clone());
        let (wider, added) = widened(own.clone(), &changeset.files)?;
        if added.is_empty() {
            return self.gate_change(changeset);
        }
        let needs_both = may_replace_code(&own, &wider, &changeset.files)?;
        let first = needs_both.then(|| self.gate_change(changeset)).transpose()?;
        // The change may use what only those features bring, in code that is built without them.
        if !needs_both
            && self.list()?.iter().any(|it| changeset.files.iter().any(|file| file.path == it.file))
        {
            self.build()?;
        }
        frontend.tell(Step::GatingWith(added));
        self.select(wider);
        match self.gate_change(changeset) {
            Ok(mut gated) => {
                let earlier = first.into_iter().flat_map(|it| it.findings);
                let standing = earlier.filter(|it| policy.blocks(it.kind) && it.kind != FindingKind::Unbuilt);
                gated.findings = joined(gated.findings, standing);
                Ok(gated)
            }
            // They may need another compiler or a service.
            Err(error) if error.is_projects_fault() => {
                frontend.tell(Note::StaysUnjudged(error.headline()));
                self.select(own);
                first.map_or_else(|| self.gate_change(changeset), Ok)
            }
            Err(error) => Err(error),
        }
    }

    fn select(&mut self, workspace: Workspace) {
        *self = Self { lock: mem::take(&mut self.lock), ..Self::new(workspace, self.settings.clone()) };
    }
}

/// With the names of the packages and features that were added.
fn widened(mut workspace: Workspace, changes: &[ChangedFile]) -> Result<(Workspace, Vec<String>)> {
    let frontend = workspace.frontend.clone();
    let mut added = missing_packages(&workspace, changes);
    if !added.is_empty() {
        let own = workspace.mutated.iter().map(|&member| workspace.members[member].name.to_string());
        let packages = own.chain(added.clone()).collect();
        workspace = Workspace::load(&Selection { packages, ..workspace.selection }, &frontend)?;
    }
    if workspace.selection.chooses_features() {
        return Ok((workspace, added));
    }
    let features = missing_features(&workspace, changes)?;
    if !features.is_empty() {
        added.extend(features.clone());
        workspace = Workspace::load(&Selection { features, ..workspace.selection }, &frontend)?;
    }
    Ok((workspace, added))
}

/// The members with changed code that are not among the default ones.
fn missing_packages(workspace: &Workspace, changes: &[ChangedFile]) -> Vec<String> {
    if !workspace.selection.packages.is_empty() {
        return Vec::new();
    }
    let owners = changes.iter().filter_map(|file| workspace.crate_with_code(&file.path));
    let others = owners.filter(|krate| !workspace.mutated.contains(&krate.member));
    BTreeSet::from_iter(others.map(|krate| krate.package.clone())).into_iter().collect()
}
