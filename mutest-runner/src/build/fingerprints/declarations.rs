//! All that can decide whether an edit within a function compiles, besides that function itself.

use super::{files, variables::Readers};
use crate::{
    campaign::combined,
    index::{ItemKind, Part},
    workspace::Workspace,
};
use mutest_core::{mutant::Digest, paths};
use std::{fs, path::Path};

/// It is known before the build. `None` if code from outside the mirror takes part, which may change unseen.
pub fn declarations(workspace: &Workspace, mirror: &Path) -> Option<Digest> {
    let (mirror, graph, modules) =
        (paths::normalize(mirror), workspace.index.graph(), workspace.index.texts());
    let lock: toml::Table = fs::read_to_string(workspace.root.join("Cargo.lock")).ok()?.parse().ok()?;
    let with_paths = lock.get("package")?.as_array()?.iter().filter(|it| it.get("source").is_none());
    if with_paths.count() != workspace.members.len() {
        return None;
    }
    let items = graph.ids().filter(|&id| !matches!(graph[id].kind, ItemKind::Test | ItemKind::Doctest));
    let items = items.map(|id| graph.digest(id, Part::unless_traced(&graph[id], true)));
    let mut others = Vec::new();
    for path in files::under([&mirror].into_iter())? {
        let name = paths::relative(&path, &mirror);
        if !modules.contains_key(&name) && !name.contains(crate::build::additions::PREFIX) {
            others.push(combined([Digest::of([name]), files::digest(&path)]));
        }
    }
    let variables = Readers::in_graph(graph).named_variables().into_iter().map(|(_, value)| value);
    let tools = [
        Digest::of(workspace.selection.cargo_arguments()),
        Digest::of([&workspace.toolchain.description]),
        workspace.toolchain.configuration.digest(),
    ];
    Some(combined(items.chain(others).chain(variables).chain(tools)))
}
