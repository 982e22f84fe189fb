//! What an edit can affect. An item has changed if its digest has, and that takes doubt for change.

mod inputs;
#[cfg(test)]
mod tests;

use super::ChangedFile;
use crate::{
    campaign::Test,
    index::{Graph, Index, Item, ItemId, ItemKind, Part},
};
use inputs::Input;
pub(super) use inputs::tests_folder;
use mutest_core::mutant::{Catalog, Digest, Location};
use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::Arc,
};

/// The source before a change and after it.
pub struct Versions {
    before: Arc<Index>,
    after: Arc<Index>,
    /// The changed files that no crate holds as a module.
    inputs: Vec<(String, Input)>,
}

pub struct Impact {
    pub before: Changed,
    pub after: Changed,
    /// The changed files that any test may rest on.
    pub inputs: Vec<String>,
    /// Tests whose text is unchanged may have dropped out of the build.
    may_have_lost_tests: bool,
}

/// What has changed, in the terms of one side.
pub struct Changed {
    pub index: Arc<Index>,
    pub items: BTreeSet<ItemId>,
    /// The `tests/` folders whose data has changed.
    data_folders: Vec<String>,
    has_other_doctests: bool,
}

impl Versions {
    pub fn new(after: &Arc<Index>, changes: &[ChangedFile]) -> Self {
        let added = changes.iter().map(|file| (&*file.path, None));
        let before =
            after.with_texts(added.chain(changes.iter().map(|it| (&*it.old_path, it.old_text.as_deref()))));
        let inputs = inputs::among(changes, &before, after);
        Self { before: before.into(), after: Arc::clone(after), inputs }
    }

    /// Follows all that no trace would show. The catalogs are those of each side, and tell which functions it would.
    pub fn impact(&self, [before, after]: [&[Catalog]; 2]) -> Impact {
        let [before, after] = [(&self.before, before), (&self.after, after)].map(|(index, catalogs)| {
            let graph = index.graph();
            let mutants = catalogs.iter().flat_map(|catalog| &catalog.mutants);
            let switched = mutants.filter(|it| it.skipped.is_none() && !it.switching.withdrawn);
            let traced: HashSet<_> = switched.flat_map(|it| graph.at(&it.file, it.location)).collect();
            move |id| Part::unless_traced(&graph[id], traced.contains(&id))
        });
        self.compare(&before, &after)
    }

    /// Follows only test code, and the macros and imports that it names.
    pub fn impact_on_tests(&self) -> Impact {
        self.following(|item| {
            item.scope.is_test_code || matches!(item.kind, ItemKind::Macro | ItemKind::Alias)
        })
    }

    /// The items whose own text has changed, and those that name a changed constant, macro or alias.
    pub fn changed_code(&self) -> Impact {
        self.following(|item| matches!(item.kind, ItemKind::Constant | ItemKind::Macro | ItemKind::Alias))
    }

    /// The places of the functions that name a constant whose value may have changed.
    pub fn users_of_changed_constants(&self) -> Vec<(Arc<str>, Location)> {
        let is_value =
            |item: &Item| matches!(item.kind, ItemKind::Constant | ItemKind::Alias | ItemKind::Import);
        let Impact { before, after, .. } = self.following(is_value);
        let constants = before.items().filter(|item| item.kind == ItemKind::Constant);
        let (names, graph) = (HashSet::<_>::from_iter(constants.map(|item| &item.name)), after.graph());
        let is_changed_constant = |id| {
            graph[id].kind == ItemKind::Constant
                && after.items.contains(&id)
                && names.contains(&graph[id].name)
        };
        let users = graph
            .ids()
            .filter(|&id| graph[id].kind == ItemKind::Function && graph.used_by(id).any(is_changed_constant));
        users.map(|id| (Arc::clone(&graph[id].scope.file), graph[id].location)).collect()
    }

    fn following(&self, is_followed: fn(&Item) -> bool) -> Impact {
        let [before, after] = [&self.before, &self.after]
            .map(|index| move |id| if is_followed(&index.graph()[id]) { Part::Whole } else { Part::Nothing });
        self.compare(&before, &after)
    }

    fn compare(&self, part_before: &dyn Fn(ItemId) -> Part, part_after: &dyn Fn(ItemId) -> Part) -> Impact {
        let digests = |graph: &Graph, part: &dyn Fn(ItemId) -> Part| {
            let digest = graph.digests(part);
            let mut by_digest = HashMap::<Digest, Vec<ItemId>>::new();
            graph.ids().for_each(|id| by_digest.entry(digest(id)).or_default().push(id));
            by_digest
        };
        let (old, new) = (digests(self.before.graph(), part_before), digests(self.after.graph(), part_after));
        let files = |wanted: Input| self.inputs.iter().filter(move |it| it.1 == wanted).map(|it| &it.0);
        let mut inputs = BTreeSet::from_iter(
            files(Input::Anything).chain(files(Input::Targets)).chain(files(Input::TestData)).cloned(),
        );
        let sides = [(&self.before, &old, &new, part_before), (&self.after, &new, &old, part_after)];
        let [before, after] = sides.map(|(index, these, others, part)| {
            let graph = index.graph();
            let changed = these.iter().filter(|(digest, _)| !others.contains_key(digest));
            let items = BTreeSet::from_iter(changed.flat_map(|(_, ids)| ids).copied());
            let wide = items.iter().filter(|&&id| graph.bears_on_all(id, part(id)));
            inputs.extend(wide.map(|&id| graph[id].scope.file.to_string()));
            Changed {
                index: Arc::clone(index),
                items,
                data_folders: files(Input::TestData).filter_map(|file| tests_folder(file)).collect(),
                has_other_doctests: files(Input::Doctests).next().is_some(),
            }
        });
        Impact {
            before,
            after,
            inputs: inputs.into_iter().collect(),
            may_have_lost_tests: files(Input::Targets).next().is_some(),
        }
    }
}

impl Impact {
    /// Whether only the merge base can tell what the change leaves untested.
    pub fn may_weaken_tests(&self) -> bool {
        self.may_have_lost_tests || self.before.has_tests()
    }

    pub fn touches_tests(&self) -> bool {
        self.after.has_tests() || self.may_weaken_tests()
    }
}

impl Changed {
    pub fn graph(&self) -> &Graph {
        self.index.graph()
    }

    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().map(|&id| &self.graph()[id])
    }

    fn has_tests(&self) -> bool {
        self.has_other_doctests || !self.data_folders.is_empty() || self.items().any(Item::may_be_test)
    }

    pub fn holds_test(&self, test: &Test) -> bool {
        (self.has_other_doctests && test.is_doctest())
            || self.data_folders.iter().any(|folder| test.file.starts_with(folder))
            || self.graph().of_test(test).iter().any(|id| self.items.contains(id))
    }

    /// For a test whose place is not known.
    pub fn holds_test_named(&self, target: &str, name: &str) -> bool {
        let (name, target) = (name.into(), target.into());
        self.holds_test(&Test { name, target, file: String::new(), location: None, serial: false })
    }

    pub fn holds(&self, file: &str, place: Location) -> bool {
        self.graph().at(file, place).any(|id| self.items.contains(&id))
    }
}
