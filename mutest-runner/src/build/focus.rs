//! Spares the compiler what only the mutants that will not be judged would need.

use crate::{cache::CacheFile, workspace::Workspace};
use mutest_core::mutant::{Catalog, Digest, Id, Means, Mutant, questions::Questions};
use std::collections::{BTreeSet, HashSet};

/// Holds for each mutant that may be judged.
pub type IsWanted<'a> = &'a (dyn Fn(&Mutant) -> bool + Sync);

pub struct Focus<'a> {
    is_wanted: IsWanted<'a>,
    /// What the last build of the same sources asked about. To ask less would have cargo build them again.
    pub earlier: BTreeSet<Id>,
    file: CacheFile,
}

impl<'a> Focus<'a> {
    pub fn load(is_wanted: IsWanted<'a>, workspace: &Workspace, sources: Digest) -> Self {
        let file = CacheFile::new(workspace.build_directory().join("questioned"), sources);
        Self { is_wanted, earlier: file.read().unwrap_or_default(), file }
    }

    /// A mutant whose question is dropped counts as withdrawn, so that it can get no verdict.
    pub fn narrow(&self, catalog: &mut Catalog, questions: &mut Questions) {
        let is_needless = |mutant: &&Mutant| !(self.is_wanted)(mutant) && !self.earlier.contains(&mutant.id);
        let needless = BTreeSet::from_iter(catalog.mutants.iter().filter(is_needless).map(|it| it.id));
        let mut dropped = BTreeSet::new();
        for function in &mut questions.functions {
            dropped.extend(function.edits.extract_if(.., |it| needless.contains(&it.id)).map(|it| it.id));
        }
        questions.functions.retain(|function| !function.edits.is_empty());
        for Mutant { switching, .. } in catalog.mutants.iter_mut().filter(|it| dropped.contains(&it.id)) {
            // A guess stays in the catalog, since a report or an acceptance may name it.
            (switching.withdrawn, switching.means) = (true, Means::Copy);
        }
    }

    /// Those with a wanted mutant. `None` for a whole run, which also tells of the tests that reach nothing.
    pub fn files<'c>(&self, catalogs: impl Iterator<Item = &'c Catalog>) -> Option<HashSet<&'c str>> {
        let mutants = catalogs.flat_map(|catalog| &catalog.mutants);
        let (wanted, others): (Vec<_>, Vec<_>) = mutants.partition(|mutant| (self.is_wanted)(mutant));
        (!others.is_empty()).then(|| wanted.iter().map(|mutant| &*mutant.file).collect())
    }

    pub fn save<'q>(&self, asked: impl Iterator<Item = &'q Questions>, workspace: &Workspace) {
        let edits = asked.flat_map(|questions| &questions.functions).flat_map(|function| &function.edits);
        self.file.write(&BTreeSet::from_iter(edits.map(|edit| edit.id)), &workspace.frontend);
    }
}
