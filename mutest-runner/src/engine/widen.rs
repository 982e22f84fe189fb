//! Gates a change with the packages and features that its code needs, where the user has chosen none.

use super::{Engine, Gated, base::Base};
use crate::{
    change::{ChangedFile, Changeset, Versions, may_replace_code, missing_features},
    error::Result,
    events::{Note, Step},
    gate::{FindingKind, GateFinding, Policy, joined},
    workspace::{Selection, Workspace},
};
use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
};

impl Engine {
    /// The engine keeps the selection of the report that it gives.
    pub(super) fn gate_widely(&mut self, changeset: &Changeset, policy: Policy) -> Result<Gated> {
        let (own, frontend) = (self.workspace.clone(), self.workspace.frontend.clone());
        let (wider, added) = self.widened(changeset)?;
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
                let mut gated = first.map_or_else(|| self.gate_change(changeset), Ok)?;
                gated.findings =
                    joined(gated.findings, unrun_tests(&self.workspace, &changeset.files).into_iter());
                Ok(gated)
            }
            Err(error) => Err(error),
        }
    }

    fn select(&mut self, workspace: Workspace) {
        *self = Self { lock: mem::take(&mut self.lock), ..Self::new(workspace, self.settings.clone()) };
    }

    /// With the names of the packages and features that were added.
    fn widened(&self, changeset: &Changeset) -> Result<(Workspace, Vec<String>)> {
        let (own, changes) = (&self.workspace, &changeset.files);
        let members = BTreeSet::from_iter(left_out(own, changes).into_iter().map(|(member, _)| member));
        let mut added = Vec::from_iter(members.iter().map(|&member| own.members[member].name.to_string()));
        let mut workspace = own.clone().including(members)?;
        if workspace.selection.chooses_features() || own.members.iter().all(|it| it.features.is_empty()) {
            return Ok((workspace, added));
        }
        let earlier = || Ok(Base::export(self, changeset)?.engine.map(|it| it.workspace.index));
        let features = missing_features(&workspace, changes, earlier)?;
        if !features.is_empty() {
            added.extend(features.clone());
            workspace = workspace.reselected(&Selection { features, ..workspace.selection.clone() })?;
        }
        Ok((workspace, added))
    }
}

/// The changed code, tests and data of the members that are not among the default ones, each with its member.
fn left_out<'a>(workspace: &Workspace, changes: &'a [ChangedFile]) -> Vec<(usize, &'a ChangedFile)> {
    let is_missing =
        |member: &usize| !workspace.mutated.contains(member) && !workspace.only_serves_tests(*member);
    let mut found = Vec::new();
    for file in changes.iter().filter(|_| !workspace.has_chosen_packages) {
        let members = [&file.path, &file.old_path].map(|path| workspace.member_with(path));
        found.extend(members.into_iter().flatten().filter(is_missing).map(|member| (member, file)));
    }
    if !found.is_empty() {
        let inputs = Versions::new(&workspace.index, changes).impact_on_tests().inputs;
        let is_documentation = |path: &str| {
            workspace.index.graph().may_include_as_documentation(path.rsplit('/').next().unwrap_or(path))
        };
        found.retain(|(_, it)| {
            it.path.ends_with(".rs") || inputs.contains(&it.path) || is_documentation(&it.path)
        });
    }
    found
}

/// An exemption for each member that stays out although its tests may be weaker. New logic has its own finding.
fn unrun_tests(workspace: &Workspace, changes: &[ChangedFile]) -> Vec<GateFinding> {
    let mut by_member = BTreeMap::<_, Vec<_>>::new();
    for (member, file) in left_out(workspace, changes).into_iter().filter(|(_, it)| it.old_text.is_some()) {
        by_member.entry(member).or_default().push(file.clone());
    }
    by_member.retain(|_, files| Versions::new(&workspace.index, files).impact_on_tests().may_weaken_tests());
    let finding = |(member, files): (usize, Vec<ChangedFile>)| {
        let text = format!("changes the tests of `{}`, which were not run", workspace.members[member].name);
        GateFinding::at(FindingKind::Exemption, &files[0].path, 1, text)
    };
    by_member.into_iter().map(finding).collect()
}
