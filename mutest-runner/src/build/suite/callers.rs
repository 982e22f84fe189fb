//! Finds, by the names in the code, which test that judged nothing may reach a mutant.

use crate::{
    campaign::{Caller, Test},
    index::{ItemId, ItemKind, Kind},
    workspace::{Workspace, with_dependents},
};
use mutest_core::mutant::{Id, Mutant};
use std::collections::{HashMap, hash_map::Entry};

/// `idle` are tests of the `targets` that were built. The first that leads to a mutant counts.
pub fn of<'a>(
    unreached: &[&Mutant],
    idle: impl Iterator<Item = (&'a Test, Caller)>,
    targets: &[String],
    workspace: &Workspace,
) -> HashMap<Id, Caller> {
    let graph = workspace.index.graph();
    let start =
        |(test, caller)| ([graph.of_test(test), programs_started_by(test, workspace)].concat(), caller);
    let mut starts = Vec::from_iter(idle.map(start));
    let package_of = |target: &str| target.split(' ').next().unwrap_or_default().to_owned();
    let dependents = with_dependents(&workspace.mutated, &workspace.members).into_iter();
    let mut others = Vec::from_iter(dependents.map(|member| workspace.members[member].name.to_string()));
    others.retain(|name| targets.iter().all(|target| package_of(target) != *name));
    for id in graph.ids().filter(|&id| graph[id].kind == ItemKind::Test) {
        let package = package_of(&graph[id].scope.target);
        if others.contains(&package) {
            starts.push((vec![id], Caller::Elsewhere { name: graph[id].name.clone(), package }));
        }
    }

    let mut first_start = HashMap::<ItemId, usize>::new();
    for (start, (items, _)) in starts.iter().enumerate() {
        let mut open = items.clone();
        while let Some(id) = open.pop() {
            if let Entry::Vacant(place) = first_start.entry(id) {
                place.insert(start);
                open.extend(graph.used_by(id));
            }
        }
    }
    let caller = |mutant: &&Mutant| {
        let start = graph.at(&mutant.file, mutant.location).filter_map(|id| first_start.get(&id)).min()?;
        Some((mutant.id, starts[*start].1.clone()))
    };
    unreached.iter().filter_map(caller).collect()
}

/// The `main` of each program that the crate of an integration test names, if it starts any.
fn programs_started_by(test: &Test, workspace: &Workspace) -> Vec<ItemId> {
    let (graph, crates) = (workspace.index.graph(), &workspace.index.crates);
    let own = crates.iter().find(|krate| !krate.is_production() && krate.label() == test.target);
    let texts = Vec::from_iter(own.iter().flat_map(|krate| krate.modules()).map(|module| &module.text));
    let mentions = |word: &str| texts.iter().any(|text| text.contains(word));
    if !mentions("Command") {
        return Vec::new();
    }
    let programs = crates
        .iter()
        .filter(|krate| matches!(Kind::of(&krate.target), Some(Kind::Bin(name)) if mentions(&name)));
    let roots = programs.map(|krate| krate.name_of(krate.target.src_path.as_ref()));
    roots.flat_map(|root| Vec::from_iter(graph.in_file(&root))).filter(|&id| graph[id].is_main()).collect()
}
