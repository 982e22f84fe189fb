//! The features that are off, and without which some of what changed is not built.

use super::{
    ChangedFile, ChangedLines, Impact, Versions,
    impact::tests_folder,
    unbuilt::{catalog_of_every_cfg, changed_mutants},
};
use crate::{
    error::Result,
    index::{Crate, Graph, Index, Item, ItemKind},
    workspace::{Workspace, conditions::Conditions},
};
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

/// By member, `cfg` predicates that name a feature.
type Predicates = BTreeMap<usize, BTreeSet<String>>;

/// For the changed production code, and for the tests that are edited or gone or whose data is.
/// `earlier` gives the base's index, which is asked for only if no module shows what happened to the tests.
pub fn missing_features(
    workspace: &Workspace,
    changes: &[ChangedFile],
    earlier: impl FnOnce() -> Result<Option<Arc<Index>>>,
) -> Result<Vec<String>> {
    let mut predicates = predicates_over_change(workspace, changes);
    let Impact { before: edited, inputs, .. } = Versions::new(&workspace.index, changes).impact_on_tests();
    let mut tests = Vec::from_iter(edited.items().filter(|item| item.may_be_test()));
    let inputs =
        Vec::from_iter(changes.iter().filter(|it| it.old_text.is_some() && inputs.contains(&it.path)));
    let base = if inputs.is_empty() { None } else { earlier()? };
    if let Some(base) = &base {
        tests.extend(tests_resting_on(&inputs, base, &workspace.index));
    }
    let graph = base.as_ref().map_or(edited.graph(), |base| base.graph());
    for (member, of_tests) in predicates_over_tests(tests, graph, workspace) {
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

/// The base's tests whose target is gone, or whose data is among these files.
fn tests_resting_on<'a>(inputs: &[&ChangedFile], base: &'a Index, present: &Index) -> Vec<&'a Item> {
    let targets = BTreeSet::from_iter(present.crates.iter().map(Crate::label));
    let data = inputs.iter().map(|file| &*file.old_path).filter(|path| !path.ends_with(".rs"));
    let is_read_by = |path: &str, file: &str, text: &str| {
        tests_folder(path).is_some_and(|folder| file.starts_with(&folder))
            || path.split('/').any(|part| text.contains(&format!("{part}\"")))
    };
    let mut readers = base.texts();
    readers.retain(|file, text| data.clone().any(|path| is_read_by(path, file, text)));
    let graph = base.graph();
    let tests = graph.ids().map(|id| &graph[id]).filter(|item| item.may_be_test());
    tests.filter(|it| !targets.contains(&*it.scope.target) || readers.contains_key(&*it.scope.file)).collect()
}

/// A feature that only tests stand under is a way to opt in to them, as they are slow or need a service.
fn predicates_over_tests(tests: Vec<&Item>, graph: &Graph, workspace: &Workspace) -> Predicates {
    let production = graph.ids().map(|id| &graph[id].scope).filter(|scope| !scope.is_test_code);
    let of_production =
        BTreeSet::from_iter(production.flat_map(|it| it.conditions.iter()).flat_map(|it| quoted(it)));
    let is_for_production = |test: &&Item| {
        let with_feature = test.scope.conditions.iter().filter(|it| it.contains("feature"));
        with_feature.flat_map(|it| quoted(it)).all(|name| of_production.contains(name))
    };
    let documented = Vec::from_iter(tests.iter().filter_map(|test| documented_by(test, graph)));
    predicates_over(tests.into_iter().chain(documented).filter(is_for_production), workspace)
}

/// A doctest is built only if its item is.
fn documented_by<'a>(test: &Item, graph: &'a Graph) -> Option<&'a Item> {
    let items = graph.in_file(&test.scope.file).map(|id| &graph[id]);
    let following = items.filter(|it| it.kind != ItemKind::Doctest && it.location.end >= test.location.end);
    following.filter(|_| test.kind == ItemKind::Doctest).min_by_key(|it| it.location.end)
}

fn quoted(predicate: &str) -> impl Iterator<Item = &str> {
    predicate.split('"').skip(1).step_by(2)
}

fn predicates_over<'a>(items: impl Iterator<Item = &'a Item>, workspace: &Workspace) -> Predicates {
    let mut found = Predicates::new();
    for Item { scope, .. } in items {
        let predicate = format!("all({})", scope.conditions.join(", "));
        let krate = workspace.mutated_crates().find(|it| scope.target.split(' ').next() == Some(&it.package));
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
