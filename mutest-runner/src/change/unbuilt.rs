//! New logic that a `cfg` keeps out of the build, although its file is built.

use super::{ChangedFile, ChangedLines};
use mutest_core::{
    instrument::{Facts, Options, instrument},
    mutant::{Catalog, Mutant},
};
use std::collections::HashSet;

/// The mutants that it would have, each with its condition, less those that the base had too.
pub fn unbuilt_mutants(changes: &[ChangedFile], built: &[Catalog]) -> Vec<(Mutant, String)> {
    let catalog_of = |path: &str, text: &Option<String>| {
        let text = text.as_deref().filter(|text| path.ends_with(".rs") && text.contains("cfg"))?;
        Some(instrument(text, &Options::new(path, "switch", &Facts::default())).ok()?.catalog)
    };
    let unbuilt_in = |file: &ChangedFile| {
        let listed = built.iter().find(|catalog| catalog.file == file.path)?;
        let mutants = listed.mutants.iter().chain(listed.withheld.iter().map(|it| &it.mutant));
        let holding: HashSet<_> = mutants
            .map(|it| it.switching.condition)
            .chain([0])
            .flat_map(|it| listed.conditions.get(it))
            .collect();
        let Catalog { mutants, conditions, .. } = catalog_of(&file.path, &file.new_text)?;
        let with_condition = |mutant: Mutant| {
            let condition = conditions.get(mutant.switching.condition)?;
            (!holding.contains(condition) && mutant.skipped.is_none()).then(|| (mutant, condition.clone()))
        };
        Some(Vec::from_iter(mutants.into_iter().filter_map(with_condition)))
    };
    let mut found = Vec::from_iter(changes.iter().filter_map(unbuilt_in).flatten());
    let lines = ChangedLines::of(changes);
    found.retain(|(mutant, _)| lines.touch(mutant));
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
