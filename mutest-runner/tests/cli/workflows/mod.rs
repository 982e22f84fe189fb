//! Each workflow from start to end in a git repository, with its cheat shown to fail.

mod accept;
mod audit;
mod changes;
mod compare;
mod flaky;
mod gate;
mod gate_property;
mod gate_scope;
mod hook;
mod kill_a_survivor;
mod pull_request;
mod refactor;
mod shards;
mod suggest;
mod usage;

use crate::support::{Outcome, Project, Report};
use serde_json::Value;

const DISCOUNT: &str = "\
/// A tenth off from the third year.
pub fn discount(total: u64, years: u32) -> u64 {
    if years >= 3 { total / 10 } else { 0 }
}
";

const LARGER: &str = "\
pub fn larger(a: u32, b: u32) -> u32 {
    if a > b { a } else { b }
}
";

/// They leave the boundary of `discount` open, and `>` in `larger` has an equivalent mutant.
const TESTS: &str = "\
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loyal_customer() {
        assert_eq!(discount(7310, 5), 731);
    }

    #[test]
    fn new_customer() {
        assert_eq!(discount(7310, 2), 0);
    }

    #[test]
    fn either_is_larger() {
        assert_eq!([larger(2, 7), larger(9, 4)], [7, 9]);
    }
}
";

const THIRD_YEAR: &str = "assert_eq!(discount(7310, 3), 731);";
const LIBRARY: &str = "src/lib.rs";

fn shop() -> Project {
    let project = Project::library(&[DISCOUNT, LARGER, TESTS].join("\n"));
    project.commit();
    project
}

fn add_test(project: &Project, name: &str, body: &str) {
    let test = format!("use super::*;\n\n    #[test]\n    fn {name}() {{\n        {body}\n    }}");
    project.replace(LIBRARY, "use super::*;", &test);
}

/// The functions that have mutants in the report.
fn functions(report: &Report) -> Vec<String> {
    let mutants = report.mutants();
    let mut names: Vec<_> =
        mutants.iter().map(|mutant| mutant.json["function"].as_str().unwrap().to_owned()).collect();
    names.sort();
    names.dedup();
    names
}

fn json(outcome: &Outcome) -> Value {
    serde_json::from_str(&outcome.stdout).unwrap_or_else(|error| panic!("{error}: {}", outcome.text()))
}

/// The kind and the file of each finding that fails the gate.
fn findings(outcome: &Outcome) -> Vec<String> {
    let text = |finding: &Value, key| finding[key].as_str().unwrap().to_owned();
    json(outcome)["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| text(it, "kind") + " " + &text(it, "file"))
        .collect()
}

/// How many random cases a property test tries. `PROPERTY_ROUNDS` multiplies that.
fn rounds(usual: u64) -> u64 {
    usual * std::env::var("PROPERTY_ROUNDS").map_or(1, |factor| factor.parse().unwrap())
}
