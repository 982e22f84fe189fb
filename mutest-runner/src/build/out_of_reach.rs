//! Brings the mutants that no switch reaches into a run with `--rebuild`.

use crate::rebuildable::rebuildable;
use mutest_core::mutant::{Catalog, Digest, Function, Id, LineIndex, Means, Mutant, WithheldMutant};
use std::collections::HashSet;

/// For a procedural macro, whose code runs while its users compile.
pub fn withhold_all(catalog: &mut Catalog) {
    let withhold = |mutant| WithheldMutant { mutant, reason: "it runs in the compiler".into(), rule: None };
    catalog.withheld.extend(catalog.mutants.drain(..).map(withhold));
}

/// For a list, which is made without the compiler.
pub fn withhold_guesses(catalog: &mut Catalog) {
    let reason = "a run makes it if the compiler finds that it fits";
    let guesses = catalog.mutants.extract_if(.., |mutant| mutant.switching.means == Means::Guess);
    catalog.withheld.extend(guesses.map(|mutant| WithheldMutant {
        mutant,
        reason: reason.into(),
        rule: None,
    }));
}

/// Makes mutants of them, which a campaign passes over as withdrawn.
pub fn admit(catalog: &mut Catalog) {
    let ids: HashSet<_> = rebuildable(catalog).iter().map(|mutant| mutant.id).collect();
    let admitted: Vec<_> = catalog.withheld.extract_if(.., |it| ids.contains(&it.mutant.id)).collect();
    let lines = LineIndex::new(&catalog.source);
    for WithheldMutant { mut mutant, .. } in admitted {
        if catalog.functions.iter().all(|function| function.name != mutant.function) {
            catalog.functions.push(enclosing_item(&mutant, catalog, &lines));
        }
        mutant.switching.withdrawn = true;
        catalog.mutants.push(mutant);
    }
    catalog.mutants.sort_by_key(|mutant| mutant.location);
    catalog.functions.sort_by_key(|function| function.location);
}

/// Large tables have tens of thousands of withheld mutants, of which a run needs only those that are worth
/// a rebuild. With `admitted`, it makes mutants of just these.
pub fn narrow(catalog: &mut Catalog, admitted: Option<&HashSet<Id>>) {
    let worthwhile: HashSet<_> = rebuildable(catalog).iter().map(|mutant| mutant.id).collect();
    catalog.withheld.retain(|it| admitted.unwrap_or(&worthwhile).contains(&it.mutant.id));
    catalog.withheld.shrink_to_fit();
    if admitted.is_some() {
        admit(catalog);
    }
}

/// A constant, `const fn` or macro stands where a report expects a mutant's function.
fn enclosing_item(mutant: &Mutant, catalog: &Catalog, lines: &LineIndex) -> Function {
    let mut places = catalog.unmutated.iter().map(|code| code.location);
    let around =
        places.find(|place| place.start <= mutant.location.start && mutant.location.end <= place.end);
    let location = around.unwrap_or(mutant.location);
    let text = lines.bytes(location).map_or("", |bytes| &catalog.source[bytes]);
    Function {
        name: mutant.function.clone(),
        location,
        tokens: Digest::of([text.split_whitespace().collect::<String>()]),
        signature: mutant.function.clone(),
        docs: String::new(),
    }
}
