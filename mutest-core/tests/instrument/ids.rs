use crate::mutants;
use std::collections::BTreeSet;

const SOURCE: &str = "impl Cart {
    fn total(&self, years: u8) -> u8 {
        if years >= 3 { g(years + 1, \"é\nß\") } else { g(years + 1, \"\") }
    }
}
";

fn ids(source: &str) -> Vec<String> {
    let in_total = mutants(source).into_iter().filter(|mutant| mutant.function == "Cart::total");
    in_total.map(|mutant| mutant.id.to_string()).collect()
}

/// Users commit ids in `mutest-accepted.toml`, so no release may change them.
#[test]
fn ids_are_pinned() {
    let mutants = mutants(SOURCE);
    let id =
        |replacement| mutants.iter().find(|mutant| mutant.replacement == replacement).unwrap().id.to_string();
    assert_eq!(
        [">", "true", "4", "-", "0"].map(id),
        ["14e45c4186f8", "cf501cfefa9f", "1a09d5f8f279", "3b6117d81e56", "85f3ddedab0b"]
    );
}

#[test]
fn equal_code_gets_distinct_ids() {
    let ids = ids(SOURCE);
    assert!(ids.len() > 10);
    assert_eq!(BTreeSet::from_iter(&ids).len(), ids.len());
}

#[test]
fn ids_survive_formatting_and_edits_to_other_items() {
    for changed in [
        SOURCE.replace(' ', "\n  "),
        SOURCE.replace(" + ", "/* more */+").replace("\")", "\",)"),
        SOURCE.replace('\n', "\r\n"),
        format!("\u{feff}{SOURCE}"),
        format!("fn other(years: u8) -> bool {{ years >= 3 }}\n{SOURCE}"),
        SOURCE.replace("    fn total", "fn first() -> u8 { 1 }\n/// Sums.\nfn total"),
    ] {
        assert_eq!(ids(&changed), ids(SOURCE), "{changed}");
    }
}

#[test]
fn an_id_changes_with_its_code() {
    let id = |source: &str| mutants(source).into_iter().find(|mutant| mutant.replacement == ">").unwrap().id;
    assert_ne!(id(SOURCE), id(&SOURCE.replace(">= 3", ">= 4")));
    assert_ne!(id(SOURCE), id(&SOURCE.replace("total", "sum")));
}
