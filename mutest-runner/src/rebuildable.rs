//! Which of the mutants that no switch reaches are worth a rebuild.

use mutest_core::mutant::{Catalog, Mutant};
use std::collections::HashMap;

/// A table would otherwise cost a rebuild for each of its elements.
const MOST_PER_CONSTANT: usize = 12;

/// All that is withheld but for noise. Ids are hashes, so a constant's few are spread evenly.
pub fn rebuildable(catalog: &Catalog) -> Vec<&Mutant> {
    let withheld = catalog.withheld.iter().filter(|withheld| withheld.rule.is_none());
    let mut mutants: Vec<_> = withheld.map(|withheld| &withheld.mutant).collect();
    mutants.sort_by_key(|mutant| mutant.id);
    let mut counts = HashMap::new();
    mutants.retain(|&mutant| {
        let count = counts.entry(&mutant.function).and_modify(|count| *count += 1).or_insert(1);
        *count <= MOST_PER_CONSTANT || mutant.function_name().contains(char::is_lowercase)
    });
    mutants
}
