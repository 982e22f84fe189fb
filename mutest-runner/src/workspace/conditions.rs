//! Evaluates `cfg` predicates for `list`. A run asks the compiler, which also knows what build scripts set.

use super::Workspace;
use crate::error::Result;
use cargo_metadata::{
    Package,
    cargo_platform::{Cfg, CfgExpr},
};
use std::collections::HashSet;

pub struct Conditions<'a> {
    workspace: &'a Workspace,
    /// What holds in the build of every member.
    shared: Vec<Cfg>,
}

/// What holds in one member's build.
pub struct MemberConditions {
    plain: Vec<Cfg>,
    for_tests: Vec<Cfg>,
}

impl<'a> Conditions<'a> {
    pub fn of(workspace: &'a Workspace) -> Result<Self> {
        Ok(Self { workspace, shared: workspace.toolchain.conditions(&workspace.selection)? })
    }

    pub fn of_member(&self, member: usize, more_features: &[&str]) -> MemberConditions {
        let features = enabled_features(self.workspace, &self.workspace.members[member], more_features);
        let features = features.iter().flat_map(|name| format!("feature = {name:?}").parse());
        let plain = Vec::from_iter(features.chain(self.shared.iter().cloned()));
        MemberConditions { for_tests: plain.iter().cloned().chain("test".parse()).collect(), plain }
    }
}

impl MemberConditions {
    /// With or without `cfg(test)`.
    pub fn hold(&self, predicate: &str) -> bool {
        // Rust allows line ends between the tokens, and cargo's parser does not.
        let predicate = predicate.replace(char::is_whitespace, " ").parse::<CfgExpr>();
        predicate.is_ok_and(|predicate| predicate.matches(&self.plain) || predicate.matches(&self.for_tests))
    }
}

fn enabled_features(workspace: &Workspace, package: &Package, more: &[&str]) -> HashSet<String> {
    let selection = &workspace.selection;
    if selection.all_features {
        return package.features.keys().cloned().collect();
    }
    let own_prefix = format!("{}/", package.name);
    let asked = selection.feature_names().map(|name| name.trim_start_matches(&own_prefix));
    let dependents = workspace.mutated.iter().flat_map(|&member| &workspace.members[member].dependencies);
    let required =
        dependents.filter(|it| package.name == it.name).flat_map(|it| &it.features).map(String::as_str);
    let mut open: Vec<&str> =
        asked.chain(required).chain((!selection.no_default_features).then_some("default")).collect();
    open.extend(more);
    let mut enabled = HashSet::new();
    while let Some(entry) = open.pop() {
        let name = entry.split('/').next().unwrap_or(entry);
        if let Some(implied) = package.features.get(name).filter(|_| enabled.insert(name.to_owned())) {
            open.extend(implied.iter().map(String::as_str));
        }
    }
    enabled
}
