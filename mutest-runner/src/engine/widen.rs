//! Gates a change again with the packages and features that its code needs, where the user has chosen none.

use super::{Engine, Gated};
use crate::{
    change::{ChangedFile, Changeset, missing_features},
    error::Result,
    events::{Note, Step},
    workspace::{Selection, Workspace},
};
use std::{collections::BTreeSet, mem};

impl Engine {
    /// `None` if nothing more can be built. The engine keeps the wider selection.
    pub(super) fn gate_more_widely(&mut self, changeset: &Changeset) -> Result<Option<Gated>> {
        let frontend = self.workspace.frontend.clone();
        let mut workspace = self.workspace.clone();
        let mut added = missing_packages(&workspace, &changeset.files);
        if !added.is_empty() {
            let own = workspace.mutated.iter().map(|&member| workspace.members[member].name.to_string());
            let packages = own.chain(added.clone()).collect();
            workspace = Workspace::load(&Selection { packages, ..workspace.selection }, &frontend)?;
        }
        let features = missing_features(&workspace, &changeset.files)?;
        if !features.is_empty() && !workspace.selection.chooses_features() {
            added.extend(features.clone());
            workspace = Workspace::load(&Selection { features, ..workspace.selection }, &frontend)?;
        }
        if added.is_empty() {
            return Ok(None);
        }
        frontend.tell(Step::GatingWith(added));
        *self = Self { lock: mem::take(&mut self.lock), ..Self::new(workspace, self.settings.clone()) };
        match self.gate_change(changeset) {
            // They may need another compiler or a service.
            Err(error) if error.is_projects_fault() => {
                frontend.tell(Note::StaysUnjudged(error.headline()));
                Ok(None)
            }
            result => result.map(Some),
        }
    }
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
