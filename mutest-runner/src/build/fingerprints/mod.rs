//! Digests of all that the verdicts of a build rest on, for `--incremental`. None depends on the checkout's folder.

mod declarations;
mod files;
mod inputs;
mod variables;

pub use declarations::declarations;
pub use inputs::BuildInputs;

use crate::{
    cache::CacheFile,
    campaign::{Fingerprints, Test, combined},
    doctest_name::DoctestName,
    events::Note,
    index::{Graph, ItemId, Part},
};
use mutest_core::{
    instrument,
    mutant::{Digest, LineIndex},
    switch::shared_memory::function_index,
};
use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    ops::Range,
};

/// An outermost rewrite. The functions' bodies are among these.
pub struct Body {
    key: u64,
    /// In the source.
    bytes: Range<usize>,
    /// Which sites it holds also follows from other code, and a trace must know them all.
    sites: Digest,
}

impl From<&instrument::Body> for Body {
    fn from(body: &instrument::Body) -> Self {
        let sites = Digest::of(body.sites().map(u64::to_le_bytes));
        Self { key: body.site(), bytes: body.bytes.clone(), sites }
    }
}

impl BuildInputs<'_> {
    /// `bodies` are by file. `idle` are the names of the doctests that never run, unless they are among the tests.
    pub fn fingerprints(
        &self,
        bodies: &BTreeMap<String, Vec<Body>>,
        tests: &[Test],
        idle: &[String],
    ) -> Option<Fingerprints> {
        let workspace = self.cargo.workspace;
        let Some(mut inputs) = self.digests(|file| bodies.contains_key(file)) else {
            if self.cargo.settings.incremental {
                workspace.frontend.tell(Note::TooManyFilesToCache(files::MOST_FILES));
            }
            return None;
        };
        let (graph, texts) = (workspace.index.graph(), workspace.index.texts());
        let mut holders = Vec::new();
        for (file, bodies) in bodies {
            let lines = LineIndex::new(texts[file].trim_start_matches('\u{feff}'));
            for body in bodies {
                let place = lines.location(body.bytes.clone());
                let items = Vec::from_iter(graph.at(file, place));
                let is_whole_body = items.iter().all(|&id| graph[id].location.end == place.end);
                holders.push((body, items, is_whole_body));
            }
        }
        let traced: HashSet<_> = holders.iter().filter(|it| it.2).flat_map(|it| &it.1).copied().collect();
        let part = |id| Part::unless_traced(&graph[id], traced.contains(&id));
        let digest = graph.digests(part);

        let mut functions = HashMap::new();
        for (body, items, _) in &holders {
            let shared: &mut Digest = functions.entry(function_index(body.key)).or_default();
            *shared = combined([*shared, body.sites].into_iter().chain(items.iter().map(|&id| digest(id))));
        }
        for id in graph.ids().filter(|&id| graph.bears_on_all(id, part(id))) {
            let shared = inputs.entry(graph[id].scope.file.to_string()).or_default();
            *shared = combined([*shared, digest(id)]);
        }
        let untraced = may_start_untraced(graph);
        let all_code =
            (!untraced.is_empty()).then(|| combined(graph.ids().map(|id| graph.digest(id, Part::Whole))));
        let of_test = |test: &Test| {
            let own = graph.of_test(test);
            let used = || graph.spread(own.iter().copied(), |item| item.scope.is_test_code);
            let unseen = all_code.filter(|_| !used().is_disjoint(&untraced));
            combined(own.iter().map(|&id| digest(id)).chain(unseen))
        };
        let names = lasting_names(tests, idle);
        let tests = tests
            .iter()
            .zip(names)
            .map(|(test, name)| combined([Digest::of([&test.target, &name]), of_test(test)]));
        Some(Fingerprints {
            inputs,
            functions,
            tests: made_distinct(tests.collect()),
            verdicts: CacheFile::new(
                workspace.target_directory.join("mutest/verdicts.json"),
                Digest::default(),
            ),
            traces: workspace.build_directory().join("traces"),
        })
    }
}

/// The test code that may start a program which no trace follows, and so may enter any function.
fn may_start_untraced(graph: &Graph) -> BTreeSet<ItemId> {
    let naming = |names: &[&str]| {
        let test_code = graph.ids().filter(|&id| graph[id].scope.is_test_code);
        BTreeSet::from_iter(test_code.filter(|&id| graph[id].names().any(|name| names.contains(&name))))
    };
    let is_followed = cfg!(target_os = "linux") && naming(&["process_group", "setsid", "setpgid"]).is_empty();
    if is_followed { BTreeSet::new() } else { naming(&["env_clear"]) }
}

/// A doctest's name holds a line number, which any edit above it changes.
fn lasting_names(tests: &[Test], idle: &[String]) -> Vec<String> {
    let mut lines: HashMap<&str, BTreeSet<u32>> = HashMap::new();
    let doctests = tests.iter().filter(|test| test.is_doctest()).map(|test| &test.name).chain(idle);
    for DoctestName { file, line, .. } in doctests.filter_map(|name| DoctestName::parse(name)) {
        lines.entry(file).or_default().insert(line);
    }
    let name = |test: &Test| match DoctestName::parse(&test.name).filter(|_| test.is_doctest()) {
        Some(DoctestName { file, line, .. }) => test
            .name
            .replace(&format!("(line {line})"), &format!("(number {})", lines[file].range(..line).count())),
        None => test.name.clone(),
    };
    tests.iter().map(name).collect()
}

/// Two tests that cannot be told apart may differ all the same, so no later run is to know either.
fn made_distinct(mut fingerprints: Vec<Digest>) -> Vec<Digest> {
    let mut counts = HashMap::<_, usize>::new();
    fingerprints.iter().for_each(|&fingerprint| *counts.entry(fingerprint).or_default() += 1);
    for shared in fingerprints.iter_mut().filter(|fingerprint| counts[fingerprint] > 1) {
        *shared = Digest::of([fastrand::u64(..).to_le_bytes()]);
    }
    fingerprints
}
