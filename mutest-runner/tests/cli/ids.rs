//! Users' acceptances and baselines hold mutant ids, so no release may change one.

use crate::support::Project;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

/// Case, id, place and replacement of each mutant, as commit 9317b58 listed them.
const RELEASED: &str = include_str!("ids.tsv");
const RELEASED_FAMILIES: &str = "comparison,arithmetic,logic,literal,body,statement,method";

fn listed(case: &str) -> BTreeSet<String> {
    let arguments = ["list", "--json", "--workspace", "--all-features", "--operators", RELEASED_FAMILIES];
    let project = Project::case(case);
    let list = |more: &[&str]| -> Vec<Value> {
        serde_json::from_str(&project.mutest(&[&arguments, more].concat()).exits(0).stdout).unwrap()
    };
    // A newer rule against noise may withhold one.
    let noise = list(&["--withheld"]).into_iter().filter(|mutant| mutant["rule"].is_string());
    let mutants = Vec::from_iter(list(&[]).into_iter().chain(noise));
    let row = |mutant: &Value| {
        let [start, end] = ["start", "end"].map(|end| &mutant["location"][end]);
        let [id, file] = ["id", "file"].map(|key| mutant[key].as_str().unwrap());
        let place = format!("{}:{}-{}:{}", start["line"], start["column"], end["line"], end["column"]);
        format!("{id}\t{file}:{place}\t{}", mutant["replacement"])
    };
    mutants.iter().map(row).collect()
}

#[test]
fn released_mutants_keep_their_id_place_and_replacement() {
    let mut cases: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    for (case, row) in RELEASED.lines().map(|line| line.split_once('\t').unwrap()) {
        cases.entry(case).or_default().insert(row.into());
    }
    for (case, released) in cases {
        let now = listed(case);
        let changed: Vec<_> = released.difference(&now).collect();
        assert!(changed.is_empty(), "in {case}, these are gone: {changed:#?}");
    }
}
