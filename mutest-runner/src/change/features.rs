//! The features that are off, and without which some of the changed code is not built.

use super::{ChangedFile, ChangedLines};
use crate::{
    error::Result,
    workspace::{Workspace, conditions::Conditions},
};
use mutest_core::instrument::{Facts, Options, instrument};
use std::collections::{BTreeMap, BTreeSet};

/// As `--features` takes them. None is taken that would leave other changed code out.
pub fn missing_features(workspace: &Workspace, changes: &[ChangedFile]) -> Result<Vec<String>> {
    let predicates = predicates_over_change(workspace, changes);
    if predicates.is_empty() {
        return Ok(Vec::new());
    }
    let conditions = Conditions::of(workspace)?;
    let mut missing = Vec::new();
    for (member, predicates) in predicates {
        let package = &workspace.members[member];
        let holding = |features: &[&str]| -> BTreeSet<_> {
            let conditions = conditions.of_member(member, features);
            predicates.iter().filter(|predicate| conditions.hold(predicate)).collect()
        };
        let mut added = Vec::new();
        for predicate in &predicates {
            let before = holding(&added);
            if before.contains(predicate) {
                continue;
            }
            let is_named = |feature: &&str| predicate.contains(&format!("{feature:?}"));
            let named = Vec::from_iter(package.features.keys().map(String::as_str).filter(is_named));
            // One is enough for `any`, and `all` takes them together.
            let mut choices = named.chunks(1).chain([&named[..]]).map(|more| [&added, more].concat());
            let is_better = |features: &Vec<&str>| {
                let after = holding(features);
                after.contains(predicate) && after.is_superset(&before)
            };
            if let Some(features) = choices.find(is_better) {
                added = features;
            }
        }
        // Cargo's first resolver takes a name before the current package's feature for a dependency's.
        let is_current = package.manifest_path == workspace.manifest;
        let prefix = if is_current { String::new() } else { format!("{}/", package.name) };
        missing.extend(BTreeSet::from_iter(added).into_iter().map(|feature| format!("{prefix}{feature}")));
    }
    Ok(missing)
}

/// By member, the `cfg` predicates under which changed production code stands.
fn predicates_over_change(
    workspace: &Workspace,
    changes: &[ChangedFile],
) -> BTreeMap<usize, BTreeSet<String>> {
    let lines = ChangedLines::of(changes);
    let mut found: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for krate in workspace.mutated_crates() {
        for module in krate.production_modules() {
            let (path, outer) = (workspace.name_of(&module.file), &module.attributes.conditions);
            let is_conditional = !outer.is_empty() || module.text.contains("cfg");
            if !is_conditional || changes.iter().all(|file| file.path != path) {
                continue;
            }
            let facts = Facts::default();
            let Ok(instrumented) = instrument(&module.text, &Options::new(&path, "switch", &facts)) else {
                continue;
            };
            let catalog = instrumented.catalog;
            for mutant in catalog.mutants.iter().filter(|it| it.skipped.is_none() && lines.touch(it)) {
                let all = outer.iter().chain([&catalog.conditions[mutant.switching.condition]]);
                let predicate = format!("all({})", Vec::from_iter(all.map(String::as_str)).join(", "));
                if predicate.contains("feature") {
                    found.entry(krate.member).or_default().insert(predicate);
                }
            }
        }
    }
    found
}
