//! The mutants most likely to redirect a write, a deletion or a connection, where the system cannot confine them.

use super::traced::Campaign;
use crate::process::Protection;
use mutest_core::mutant::{FunctionTraits, Id, Mutant, Operator};
use std::collections::HashSet;

/// They can put one text or path in the place of another, or let code run on past a check.
const REROUTING: [Operator; 7] = {
    use Operator::*;
    [Variable, Argument, Error, Character, Format, Table, Call]
};

/// None once the user has set `confine = false`.
pub fn withheld(campaign: &Campaign) -> HashSet<Id> {
    let settings = &campaign.pool.settings;
    let protection = Protection::under(settings);
    let mutants = Vec::from_iter(campaign.mutants());
    let mut hazards = HashSet::new();
    if settings.confine && !protection.files {
        hazards.extend(redirecting(&mutants, |function| function.destroys));
    }
    if settings.confine && !protection.connections {
        hazards.extend(redirecting(&mutants, |function| function.connects));
        // A service that the user has not allowed must hear nothing from a mutant.
        if settings.connect.is_empty() {
            let tests = connecting_tests(campaign);
            let reached =
                mutants.iter().filter(|it| campaign.tests_reaching(it).any(|test| tests.contains(&test)));
            hazards.extend(reached.map(|mutant| mutant.id));
        }
    }
    hazards
}

fn connecting_tests(campaign: &Campaign) -> HashSet<usize> {
    let names_connection = |&test: &usize| {
        campaign.pool.suite.names_in(test).iter().any(|name| FunctionTraits::names_connection(name))
    };
    let connecting = campaign.mutants().filter(|mutant| mutant.switching.function.connects);
    let through_code = connecting.flat_map(|mutant| campaign.tests_reaching(mutant));
    (0..campaign.tests().len()).filter(names_connection).chain(through_code).collect()
}

/// The mutants that could change what a function of this kind is aimed at.
fn redirecting(mutants: &[&Mutant], is_dangerous: fn(FunctionTraits) -> bool) -> HashSet<Id> {
    // Then any text may be on its way to becoming a path or an address.
    let is_any_dangerous = mutants.iter().any(|mutant| is_dangerous(mutant.switching.function));
    let is_hazard = |mutant: &&&Mutant| {
        let function @ FunctionTraits { has_paths, has_text, returns_text, .. } = mutant.switching.function;
        let is_body = mutant.operator == Operator::Body;
        let changes_text = mutant.replacement.ends_with("\"\"") || (is_body && returns_text);
        // Without its body, a function that returns no text does nothing at all.
        (is_dangerous(function) && !is_body)
            || (has_paths && mutant.operator == Operator::Statement)
            || ((is_any_dangerous || has_paths) && changes_text)
            || (is_any_dangerous && (has_paths || has_text) && REROUTING.contains(&mutant.operator))
    };
    mutants.iter().filter(is_hazard).map(|mutant| mutant.id).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use mutest_core::instrument::{Facts, Options, instrument};

    /// The functions that have a hazardous mutant.
    fn with_hazards(source: &str) -> Vec<String> {
        let catalogs =
            [instrument(source, &Options::new("a.rs", "switch", &Facts::default())).unwrap().catalog];
        let hazards = redirecting(&Vec::from_iter(&catalogs[0].mutants), |function| function.destroys);
        let mutants = catalogs[0].mutants.iter().filter(|mutant| hazards.contains(&mutant.id));
        let mut names: Vec<_> = mutants.map(|mutant| mutant.function.clone()).collect();
        names.dedup();
        names
    }

    #[test]
    fn a_text_is_a_hazard_wherever_it_may_become_the_path_of_a_destructive_call() {
        let harmless = "fn name() -> &'static str { \"cache\" }\nfn is_full(n: u8) -> bool { n >= 10 }\n";
        assert_eq!(with_hazards(harmless), [""; 0]);
        let clear = "fn clear(root: &Path, n: u8) { if n > 1 { remove_dir_all(root.join(name())); } }";
        assert_eq!(with_hazards(&format!("{harmless}{clear}")), ["name", "clear"]);
        assert_eq!(with_hazards("fn cache(root: &Path) -> PathBuf { root.join(\"cache\") }"), ["cache"]);
    }
}
