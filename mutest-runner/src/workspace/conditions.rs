//! Evaluates `cfg` predicates for `list`. A run asks the compiler, which also knows what build scripts set.

use super::Workspace;
use crate::error::Result;
use cargo_metadata::{
    Package,
    cargo_platform::{Cfg, CfgExpr},
};
use std::collections::HashSet;

/// By member, what holds in its build with and without `cfg(test)`.
pub struct Conditions(Vec<[Vec<Cfg>; 2]>);

impl Conditions {
    pub fn of(workspace: &Workspace) -> Result<Self> {
        let shared = workspace.toolchain.conditions(&workspace.selection)?;
        let of_member = |member| {
            let features = enabled_features(workspace, member);
            let features = features.iter().flat_map(|name| format!("feature = {name:?}").parse());
            let own: Vec<_> = features.chain(shared.iter().cloned()).collect();
            [own.iter().cloned().chain("test".parse()).collect(), own]
        };
        Ok(Self(workspace.members.iter().map(of_member).collect()))
    }

    pub fn hold(&self, package: usize, predicate: &str) -> bool {
        // Rust allows line ends between the tokens, and cargo's parser does not.
        let predicate = predicate.replace(char::is_whitespace, " ").parse::<CfgExpr>();
        predicate.is_ok_and(|predicate| self.0[package].iter().any(|build| predicate.matches(build)))
    }
}

fn enabled_features(workspace: &Workspace, package: &Package) -> HashSet<String> {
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
    let mut enabled = HashSet::new();
    while let Some(entry) = open.pop() {
        let name = entry.split('/').next().unwrap_or(entry);
        if let Some(implied) = package.features.get(name).filter(|_| enabled.insert(name.to_owned())) {
            open.extend(implied.iter().map(String::as_str));
        }
    }
    enabled
}
