//! Choosing mutants by function, by line and by cargo-mutants' patterns.

use super::*;
use std::collections::BTreeSet;

const SOURCE: &str = "pub fn twice(x: u32) -> u32 {
    x * 2
}
pub struct Editor;
impl std::fmt::Debug for Editor {
    fn fmt(&self, to: &mut std::fmt::Formatter) -> std::fmt::Result {
        to.write_str(\"editor\")
    }
}
pub fn launch_editor() -> bool {
    std::process::Command::new(\"true\").status().is_ok() && 1 * 1 == 1
}
#[test]
fn doubles() { assert_eq!(twice(5), 10) }
";

fn listed(project: &Project, arguments: &[&str], field: &str) -> Vec<String> {
    let json = project.mutest(&[&["list", "--json"], arguments].concat()).exits(0).stdout;
    let mutants: Vec<serde_json::Value> = serde_json::from_str(&json).unwrap();
    Vec::from_iter(BTreeSet::from_iter(mutants.iter().map(|mutant| mutant[field].as_str().unwrap().into())))
}

#[test]
fn flags_settings_and_lines_choose_functions() {
    let project = Project::library(SOURCE);
    let functions = |arguments: &[&str]| listed(&project, arguments, "function");
    assert_eq!(
        functions(&["--function=^fmt$", "--function=launch"]),
        ["<Editor as std::fmt::Debug>::fmt", "launch_editor"]
    );
    assert_eq!(functions(&["--exclude-function=(?i)editor"]), ["twice"]);
    assert_eq!(functions(&["src/lib.rs:2"]), ["twice"]);
    assert_eq!(functions(&["src/lib.rs:2", "src/lib.rs:9-12"]), ["launch_editor", "twice"]);
    let withheld = |pattern| project.mutest(&["list", "--withheld", pattern]).exits(0);
    withheld("--function=launch").says("src/lib.rs:11:");
    withheld("--exclude-function=launch").never_says("src/lib.rs:11:");
    project.mutest(&["list", "--function=("]).exits(1).says("`(` is not a regular expression");
    project.mutest(&["list", "src/lib.rs:9-2"]).exits(1).says("FILE:FROM-TO");

    project.write("mutest.toml", "function = 'e{1,2}'\nexclude_function = ['Debug']\n");
    assert_eq!(functions(&[]), ["launch_editor", "twice"]);
    assert_eq!(functions(&["--function=^l|fmt"]), ["launch_editor"]);
}

#[test]
fn cargo_mutants_patterns_match_the_names_that_it_gives_mutants() {
    let project = Project::library(SOURCE);
    let with = |text: &str, field| {
        project.write(".cargo/mutants.toml", text);
        listed(&project, &[], field)
    };
    assert_eq!(
        with(r"examine_re = ['^src/lib\.rs:2:7: replace \* with \+ in twice$']", "replacement"),
        ["+"]
    );
    let body = with("examine_re = ['replace launch_editor -> bool with true$']", "description");
    assert_eq!(body, ["replace the body of `launch_editor` with `true`"]);
    assert_eq!(with("exclude_re = ['launch_editor', 'impl .*Debug for Editor']", "function"), ["twice"]);

    project.mutest(&["--break=100", "--no-doctests"]).exits(0).never_says("does not honour");
}
