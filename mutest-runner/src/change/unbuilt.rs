//! New logic that a `cfg` keeps out of the build, although its file is built.

use super::{ChangedFile, ChangedLines};
use mutest_core::{
    instrument::{Facts, Options, instrument},
    mutant::{Catalog, Mutant},
};
use std::collections::HashSet;

/// The mutants that it would have, each with its condition, less those that the base had too.
pub fn unbuilt_mutants(
    changes: &[ChangedFile],
    lines: &ChangedLines,
    built: &[Catalog],
) -> Vec<(Mutant, String)> {
    let catalog_of = |path: &str, text: &Option<String>| {
        let text = text.as_deref().filter(|text| path.ends_with(".rs") && text.contains("cfg"))?;
        catalog_of_every_cfg(path, text)
    };
    let mut found = Vec::new();
    for file in changes {
        let Some(listed) = built.iter().find(|catalog| catalog.file == file.path) else { continue };
        let Some(whole) = catalog_of(&file.path, &file.new_text) else { continue };
        let mutants = listed.mutants.iter().chain(listed.withheld.iter().map(|it| &it.mutant));
        let holding: HashSet<_> = mutants
            .map(|it| it.switching.condition)
            .chain([0])
            .flat_map(|it| listed.conditions.get(it))
            .collect();
        let unbuilt = changed_mutants(&whole, lines).filter(|(_, condition)| !holding.contains(condition));
        found.extend(unbuilt.map(|(mutant, condition)| (mutant.clone(), condition.clone())));
    }
    if found.is_empty() {
        return found;
    }
    // Code that only moved was no more judged where it stood.
    let earlier = changes.iter().filter_map(|file| catalog_of(&file.old_path, &file.old_text));
    let conditional = earlier.flat_map(|catalog| catalog.mutants).filter(|it| it.switching.condition != 0);
    let known: HashSet<_> = conditional.map(|mutant| mutant.tokens).collect();
    found.retain(|(mutant, _)| !known.contains(&mutant.tokens));
    found
}

/// A build's catalog has only the mutants whose conditions hold.
pub(super) fn catalog_of_every_cfg(path: &str, text: &str) -> Option<Catalog> {
    Some(instrument(text, &Options::new(path, "switch", &Facts::default())).ok()?.catalog)
}

/// Each with the condition that it stands under in its file.
pub(super) fn changed_mutants<'a>(
    catalog: &'a Catalog,
    lines: &ChangedLines,
) -> impl Iterator<Item = (&'a Mutant, &'a String)> {
    let changed = catalog.mutants.iter().filter(|it| it.skipped.is_none() && lines.touch(it));
    changed.map(|mutant| (mutant, &catalog.conditions[mutant.switching.condition]))
}
