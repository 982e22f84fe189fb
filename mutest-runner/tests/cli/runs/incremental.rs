//! `--incremental`.

use crate::support::{Outcome, Project, Report};
use serde_json::Value;
use std::fs;

const MANIFEST: &str = "[package]\nname = \"sample\"\nedition = \"2024\"\n[lib]\ndoctest = false\n\
    [dependencies]\nrates = { path = \"../rates\" }\n";

/// The tests take only the `else` branches. Forcing a condition survives while its branch gives the same.
const LIBRARY: &str = r#"
const RATE: u32 = 2;
pub fn by_function(n: u32) -> u32 { if n == 99 { bulk(n) } else { n << 1 } }
pub fn by_constant(n: u32) -> u32 { if n == 99 { RATE } else { n } }
pub fn by_dependency(n: u32) -> u32 { if n == 99 { rates::rate() } else { n } }
pub fn by_file(n: u32) -> u32 { if n == 99 { from_file() } else { n } }
pub fn by_variable(n: u32) -> u32 { if n == 99 { from_variable() } else { n } }
pub fn unchecked(n: u32) -> u32 { same(n) }
fn bulk(n: u32) -> u32 { n + n }
fn same(n: u32) -> u32 { n }
#[cfg_attr(any(), mutest::skip)]
fn from_file() -> u32 { std::fs::read_to_string("rate.txt").unwrap().parse().unwrap() }
#[cfg_attr(any(), mutest::skip)]
fn from_variable() -> u32 { std::env::var("SAMPLE_RATE").unwrap().parse().unwrap() }
#[cfg(test)]
mod tests {
    use super::*;
    fn check(actual: u32, expected: u32) { assert_eq!(actual, expected); }
    #[test]
    fn function() { assert_eq!(by_function(2), 4); }
    #[test]
    fn others() { check(by_constant(2) + by_dependency(2) + by_file(2) + by_variable(2), 8); }
    #[test]
    fn lax() { let _ = unchecked(3); }
    #[test]
    fn shared() { let _ = (unchecked(4), by_function(0)); }
    // More tests.
}
"#;

/// A file, two texts that may stand in it, and whether some verdicts outlast the edit.
const EDITS: [(&str, &str, &str, bool); 9] = [
    ("src/lib.rs", "{ n + n }", "{ n + n + n }", true),
    ("src/lib.rs", "u32 { n }", "u32 { n.max(3) }", true),
    ("src/lib.rs", "assert_eq!(by_function(2), 4);", "assert!(by_function(2) < 99);", true),
    ("src/lib.rs", "// More tests.", "#[test] fn strict() { assert_eq!(unchecked(5), 5); }", true),
    ("src/lib.rs", "RATE: u32 = 2", "RATE: u32 = 3", true),
    ("src/lib.rs", "assert_eq!(actual, expected);", "assert!(actual <= expected + 1);", true),
    ("rate.txt", "2", "4", false),
    ("../rates/src/lib.rs", "{ 2 }", "{ 5 }", false),
    ("../variable", "2", "6", false),
];

fn verdicts(report: &Report) -> Vec<Value> {
    let verdict =
        |json: &Value| ["id", "status", "coveredBy", "diagnosis"].map(|key| json[key].clone()).into();
    report.mutants().iter().map(|mutant| verdict(&mutant.json)).collect()
}

fn reused(report: &Report) -> usize {
    report.mutants().iter().filter(|mutant| mutant.json["reused"] == true).count()
}

/// What the next incremental run reuses must come from incremental runs alone.
fn leaving_what_is_kept<T>(project: &Project, full_run: impl FnOnce() -> T) -> T {
    let places = ["verdicts.json", "build/traces"].map(|name| project.root.join("target/mutest").join(name));
    places.iter().for_each(|place| fs::rename(place, place.with_extension("aside")).unwrap());
    let result = full_run();
    fs::remove_dir_all(&places[1]).unwrap();
    places.iter().for_each(|place| fs::rename(place.with_extension("aside"), place).unwrap());
    result
}

#[test]
fn after_any_edits_an_incremental_run_equals_a_full_one() {
    let mut project = Project::empty();
    project.write("rates/Cargo.toml", "[package]\nname = \"rates\"\nedition = \"2024\"\n");
    project.write("rates/src/lib.rs", "pub fn rate() -> u32 { 2 }");
    project.write("variable", "2");
    project.root.push("sample");
    [("Cargo.toml", MANIFEST), ("src/lib.rs", LIBRARY), ("rate.txt", "2")]
        .iter()
        .for_each(|(path, text)| project.write(path, text));
    let run = |arguments: &[&str]| {
        let mut command = project.command(env!("CARGO_BIN_EXE_cargo-mutest"));
        let outcome = Outcome::of(
            command.arg("mutest").args(arguments).env("SAMPLE_RATE", project.read("../variable")),
        );
        (outcome.exits(0), project.report())
    };
    let (_, mut last) = run(&[]);
    let (outcome, again) = run(&["--incremental"]);
    let tested =
        last.mutants().into_iter().filter(|it| ["Killed", "Survived"].contains(&&*it.status)).count();
    assert_eq!((reused(&last), reused(&again), verdicts(&again)), (0, tested, verdicts(&last)));
    outcome.says(&format!("Reused: {tested} verdicts"));

    let mut edits = EDITS;
    fastrand::Rng::with_seed(14).shuffle(&mut edits);
    for (file, old, new, is_local) in edits {
        project.replace(file, old, new);
        let (outcome, incremental) = run(&["--incremental"]);
        let (_, full) = leaving_what_is_kept(&project, || run(&[]));
        assert_eq!(verdicts(&incremental), verdicts(&full), "after {new}");
        assert_ne!(verdicts(&full), verdicts(&last), "{new} changes no verdict, so it tests nothing");
        assert_eq!(reused(&incremental) > tested / 3, is_local, "after {new}: {}", outcome.text());
        assert_eq!(outcome.stderr.contains("no verdict is reused"), !is_local);
        last = full;
    }

    project.write("target/mutest/verdicts.json", "{");
    project.write("mutest.toml", "incremental = true");
    assert_eq!(verdicts(&run(&[]).1), verdicts(&last));
    assert!(reused(&run(&[]).1) >= tested);
}

const DOCUMENTED: &str = r#"
/// ```ignore
/// never built
/// ```
/// ```no_run
/// sample::double(1);
/// ```
/// ```
/// assert_eq!(sample::double(3), 6);
/// ```
pub fn double(n: u32) -> u32 { n * 2 }
/// ```should_panic
/// assert!(sample::is_big(3));
/// ```
pub fn is_big(n: u32) -> bool { n > 3 }
"#;

#[test]
fn a_doctest_is_linked_only_if_it_has_to_run() {
    let project = Project::library(DOCUMENTED);
    project.write("Cargo.toml", "[package]\nname = \"sample\"\nedition = \"2021\"\n[workspace]\n");
    let linked_after = |old, new, functions| {
        project.replace("src/lib.rs", old, new);
        project.mutest(&["--incremental", "--function", functions]).exits(0);
        let files = walkdir::WalkDir::new(project.root.join("target/mutest/build/launches")).into_iter();
        let linked = files.flatten().filter(|file| file.path().file_stem().unwrap() == "rust_out").count();
        let incremental = project.report();
        leaving_what_is_kept(&project, || project.mutest(&["--function", functions]).exits(0));
        let names = |report: &Report| {
            let tests = report.0["testFiles"]["src/lib.rs"]["tests"].as_array().unwrap().iter();
            Vec::from_iter(tests.map(|test| test["name"].clone()))
        };
        let full = project.report();
        assert_eq!(
            (verdicts(&incremental), names(&incremental)),
            (verdicts(&full), names(&full)),
            "after {new}"
        );
        linked
    };
    project.mutest(&["--function", "double"]).exits(0);
    assert_eq!(linked_after("n * 2", "n +\n n", "double"), 1);
    // Its trace is kept, but these mutants have no verdict yet.
    assert_eq!(linked_after("n +\n n", "n + \n  n", "is_big"), 1);
    assert_eq!(project.report().mutant("> 3", ">= 3").status, "Killed");

    project.replace("src/lib.rs", "double(3), 6", "double(3), six");
    project.mutest(&["--incremental"]).exits(4).says("doctests do not compile");
}
