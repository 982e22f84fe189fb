//! The features that are off, and without which some of what changed is not built.

use super::{
    ChangedFile, ChangedLines, Versions,
    unbuilt::{catalog_of_every_cfg, changed_mutants},
};
use crate::{
    error::Result,
    index::Item,
    workspace::{Workspace, conditions::Conditions},
};
use std::collections::{BTreeMap, BTreeSet};

/// By member, `cfg` predicates that name a feature.
type Predicates = BTreeMap<usize, BTreeSet<String>>;

/// For the changed production code, and for the tests that are edited or gone.
pub fn missing_features(workspace: &Workspace, changes: &[ChangedFile]) -> Result<Vec<String>> {
    let mut predicates = predicates_over_change(workspace, changes);
    for (member, of_tests) in predicates_over_tests(workspace, changes) {
        predicates.entry(member).or_default().extend(of_tests);
    }
    features_for(workspace, predicates)
}

/// Whether the wider selection's features may do more than add code, in either version.
pub fn may_replace_code(own: &Workspace, wider: &Workspace, changes: &[ChangedFile]) -> Result<bool> {
    let conditions = [Conditions::of(own)?, Conditions::of(wider)?];
    let mut added = Vec::new();
    for (member, package) in wider.members.iter().enumerate() {
        let [before, after] = conditions.each_ref().map(|it| it.of_member(member, &[]));
        let predicates = package.features.keys().map(|name| format!("feature={name:?}"));
        added.extend(predicates.filter(|it| after.hold(it) && !before.hold(it)));
    }
    // A build script may turn a feature into any other condition.
    let has_build_script = wider.index.crates.iter().any(|krate| krate.target.is_custom_build());
    let old_texts = changes.iter().filter_map(|file| file.old_text.as_deref());
    let mut texts = wider.index.texts().into_values().chain(old_texts);
    Ok(!added.is_empty() && (has_build_script || texts.any(|text| has_other_branch(text, &added))))
}

/// Whether some code may be there only while one of these predicates, which have no spaces, does not hold.
fn has_other_branch(text: &str, predicates: &[String]) -> bool {
    let text = text.replace(char::is_whitespace, "");
    let openings = ["not(", "cfg!(", "if#[cfg("].into_iter().flat_map(|opening| text.match_indices(opening));
    let mut conditions = openings.filter_map(|(at, _)| text[at..].split([']', '{', ';']).next());
    let is_chosen_among = text.contains("cfg_select!") && predicates.iter().any(|it| text.contains(it));
    is_chosen_among || conditions.any(|condition| predicates.iter().any(|it| condition.contains(it)))
}

/// Those under which the changed code stood in the base, as where a feature is renamed.
pub fn former_features(base: &Workspace, versions: &Versions) -> Result<Vec<String>> {
    let changed = versions.changed_code().before;
    features_for(base, predicates_over(changed.items().filter(|item| !item.scope.is_test_code), base))
}

/// As `--features` takes them. None is taken that would make another of the predicates fail.
fn features_for(workspace: &Workspace, predicates: Predicates) -> Result<Vec<String>> {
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

/// A feature that only tests stand under is a way to opt in to them, as they are slow or need a service.
fn predicates_over_tests(workspace: &Workspace, changes: &[ChangedFile]) -> Predicates {
    let edited = Versions::new(&workspace.index, changes).impact_on_tests().before;
    let graph = edited.graph();
    let production = graph.ids().map(|id| &graph[id].scope).filter(|scope| !scope.is_test_code);
    let of_production =
        BTreeSet::from_iter(production.flat_map(|it| it.conditions.iter()).flat_map(|it| quoted(it)));
    let is_for_production = |test: &&Item| {
        let with_feature = test.scope.conditions.iter().filter(|it| it.contains("feature"));
        with_feature.flat_map(|it| quoted(it)).all(|name| of_production.contains(name))
    };
    predicates_over(edited.items().filter(|item| item.may_be_test()).filter(is_for_production), workspace)
}

fn quoted(predicate: &str) -> impl Iterator<Item = &str> {
    predicate.split('"').skip(1).step_by(2)
}

fn predicates_over<'a>(items: impl Iterator<Item = &'a Item>, workspace: &Workspace) -> Predicates {
    let mut found = Predicates::new();
    for Item { scope, .. } in items {
        let predicate = format!("all({})", scope.conditions.join(", "));
        let krate = workspace.mutated_crates().find(|krate| krate.label() == *scope.target);
        if let Some(krate) = krate.filter(|_| predicate.contains("feature")) {
            found.entry(krate.member).or_default().insert(predicate);
        }
    }
    found
}

/// Only a mutant shows the predicates inside its function too.
fn predicates_over_change(workspace: &Workspace, changes: &[ChangedFile]) -> Predicates {
    let lines = ChangedLines::of(changes);
    let mut found = Predicates::new();
    for krate in workspace.mutated_crates() {
        for module in krate.production_modules() {
            let (path, outer) = (workspace.name_of(&module.file), &module.attributes.conditions);
            let is_conditional = !outer.is_empty() || module.text.contains("cfg");
            if !is_conditional || changes.iter().all(|file| file.path != path) {
                continue;
            }
            let Some(catalog) = catalog_of_every_cfg(&path, &module.text) else { continue };
            for (_, condition) in changed_mutants(&catalog, &lines) {
                let all = outer.iter().chain([condition]);
                let predicate = format!("all({})", Vec::from_iter(all.map(String::as_str)).join(", "));
                if predicate.contains("feature") {
                    found.entry(krate.member).or_default().insert(predicate);
                }
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_feature_only_adds_code_unless_something_stands_against_it() {
        let replaces = |text: &str| has_other_branch(text, &[r#"feature="fast""#.into()]);
        for text in [
            r#"#[cfg(not(feature = "fast"))] fn f() {}"#,
            "#[cfg(not(any(\r\n    unix,\r\n    feature = \"fast\"\r\n)))] mod m;",
            r#"fn f() { if cfg!(feature = "fast") { g() } }"#,
            r#"cfg_if! { if #[cfg(feature = "fast")] { mod a; } else { mod b; } }"#,
            r#"cfg_select! { feature = "fast" => { mod a; } _ => { mod b; } }"#,
        ] {
            assert!(replaces(text), "{text}");
        }
        assert!(!replaces(r#"#![cfg_attr(not(feature = "std"), no_std)] #[cfg(feature = "fast")] mod m;"#));
        assert!(!replaces(r#"#[cfg(not(feature = "faster"))] mod m;"#));
    }
}
