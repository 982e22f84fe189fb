//! The mutants most likely to redirect a write, a deletion or a connection, where the system cannot confine them.

use super::{Campaign, test_text};
use crate::process::Protection;
use mutest_core::mutant::{Catalog, Id, LineIndex, Mutant, Operator};
use std::collections::HashSet;

const DESTRUCTIVE: [&str; 12] = [
    "remove_dir_all",
    "remove_dir",
    "remove_file",
    "fs::rename",
    "fs::write",
    "fs::copy",
    "File::create",
    "File::options",
    "OpenOptions",
    "set_permissions",
    "set_current_dir",
    "Command::new",
];
const CONNECTING: [&str; 9] = [
    "connect",
    "TcpStream",
    "UdpSocket",
    "UnixStream",
    "UnixDatagram",
    "reqwest",
    "ureq",
    "establish",
    "send_to",
];
const OF_PATHS: [&str; 5] = ["Path", ".join(", "with_extension", "with_file_name", "_dir("];
const OF_TEXT: [&str; 3] = ["str", "String", "Path"];
/// They can put one text or path in the place of another, or let code run on past a check.
const REROUTING: [Operator; 7] = {
    use Operator::*;
    [Variable, Argument, Error, Character, Format, Table, Call]
};

/// None once the user has set `confine = false`.
pub fn withheld(campaign: &Campaign) -> HashSet<Id> {
    let settings = campaign.pool.settings;
    let protection = Protection::under(settings);
    let mut hazards = HashSet::new();
    if settings.confine && !protection.files {
        hazards.extend(redirecting(campaign.catalogs, &DESTRUCTIVE));
    }
    if settings.confine && !protection.connections {
        hazards.extend(redirecting(campaign.catalogs, &CONNECTING));
        // A service that the user has not allowed must hear nothing from a mutant.
        if settings.connect.is_empty() {
            hazards.extend(reached_by_connecting_tests(campaign));
        }
    }
    hazards
}

fn reached_by_connecting_tests(campaign: &Campaign) -> HashSet<Id> {
    let tests_of =
        |mutant: &Mutant| campaign.trace.visits(mutant.switching.site).iter().map(|visit| visit.test);
    let names_connection =
        |&test: &usize| test_text::words(campaign, test).iter().any(|word| names(word, &CONNECTING));
    let mut connecting: HashSet<_> = (0..campaign.pool.tests.len()).filter(names_connection).collect();
    for catalog in campaign.catalogs {
        let lines = LineIndex::new(&catalog.source);
        for function in &catalog.functions {
            if lines.bytes(function.location).is_some_and(|bytes| names(&catalog.source[bytes], &CONNECTING))
            {
                let own = catalog.mutants.iter().filter(|mutant| mutant.function == function.name);
                connecting.extend(own.flat_map(tests_of));
            }
        }
    }
    let mutants = campaign.catalogs.iter().flat_map(|catalog| &catalog.mutants);
    mutants.filter(|mutant| tests_of(mutant).any(|test| connecting.contains(&test))).map(|it| it.id).collect()
}

fn names(code: &str, words: &[&str]) -> bool {
    code.lines().any(|line| !line.trim_start().starts_with("//") && words.iter().any(|it| line.contains(it)))
}

/// The mutants that could change what one of these calls is aimed at.
fn redirecting(catalogs: &[Catalog], calls: &[&str]) -> HashSet<Id> {
    let mut functions = Vec::new();
    for catalog in catalogs {
        let lines = LineIndex::new(&catalog.source);
        for function in &catalog.functions {
            let code = lines.bytes(function.location).map_or("", |bytes| &catalog.source[bytes]);
            let mutants = catalog.mutants.iter().filter(|mutant| mutant.function == function.name);
            functions.push((
                function,
                names(code, calls),
                names(code, &OF_PATHS),
                names(code, &OF_TEXT),
                mutants,
            ));
        }
    }
    // Then any text may be on its way to becoming a path.
    let any_destroys = functions.iter().any(|(_, destroys, ..)| *destroys);
    let mut hazards = HashSet::new();
    for (function, destroys, has_paths, has_text, mutants) in functions {
        let result = function.signature.rsplit_once("->").map_or("", |(_, result)| result);
        let returns_text = OF_TEXT.iter().any(|name| result.contains(name));
        let changes_text = |mutant: &Mutant| {
            mutant.replacement.ends_with("\"\"") || (mutant.operator == Operator::Body && returns_text)
        };
        // Without its body, a function that returns no text does nothing at all.
        let is_hazard = |mutant: &&Mutant| {
            (destroys && mutant.operator != Operator::Body)
                || (has_paths && mutant.operator == Operator::Statement)
                || ((any_destroys || has_paths) && changes_text(mutant))
                || (any_destroys && (has_paths || has_text) && REROUTING.contains(&mutant.operator))
        };
        hazards.extend(mutants.filter(is_hazard).map(|mutant| mutant.id));
    }
    hazards
}

#[cfg(test)]
mod tests {
    use super::*;
    use mutest_core::instrument::{Facts, Options, instrument};

    /// The functions that have a hazardous mutant.
    fn with_hazards(source: &str) -> Vec<String> {
        let catalogs =
            [instrument(source, &Options::new("a.rs", "switch", &Facts::default())).unwrap().catalog];
        let hazards = redirecting(&catalogs, &DESTRUCTIVE);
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
