//! The code that tests reached at the merge base, found again in the present source.

use crate::policy::bare_name;
use mutest_core::mutant::{Catalog, Digest, Id, Mutant};
use std::collections::HashSet;

/// Follows a function into another file or module by its name and its mutants' tokens.
pub fn still_there(reached: &[&Mutant], present: &[Catalog]) -> HashSet<Id> {
    let present = || present.iter().flat_map(|catalog| &catalog.mutants);
    let present_ids: HashSet<_> = present().map(|mutant| mutant.id).collect();
    let (stayed, moved): (Vec<&Mutant>, Vec<_>) =
        reached.iter().partition(|mutant| present_ids.contains(&mutant.id));
    let moved: HashSet<_> = moved.into_iter().map(wherever).collect();
    let followed = present().filter(|mutant| moved.contains(&wherever(mutant)));
    followed.chain(stayed).map(|mutant| mutant.id).collect()
}

fn wherever(mutant: &Mutant) -> (&str, Digest) {
    (bare_name(&mutant.function), mutant.tokens)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::samples::catalogs;

    #[test]
    fn reached_code_is_found_where_it_stayed_or_moved() {
        let before = catalogs("a.rs f: x=killed; a.rs g: x=killed");
        let now = catalogs("a.rs f: x=killed y=killed; b.rs b::g: x=killed; b.rs h: x=killed");
        let reached: Vec<_> = before[0].mutants.iter().collect();
        assert_eq!(still_there(&reached, &now), [now[0].mutants[0].id, now[1].mutants[0].id].into());
    }
}
