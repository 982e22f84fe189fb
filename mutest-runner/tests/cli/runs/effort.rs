//! `--incremental`, `--time`, and what a report says of time.

use crate::support::{Outcome, Project, Report};
use serde_json::Value;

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
    ("src/lib.rs", "RATE: u32 = 2", "RATE: u32 = 3", false),
    ("src/lib.rs", "assert_eq!(actual, expected);", "assert!(actual <= expected + 1);", false),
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
        // What the next step reuses must come from incremental runs alone.
        let kept = project.read("target/mutest/verdicts.json");
        let (_, full) = run(&[]);
        project.write("target/mutest/verdicts.json", kept);
        assert_eq!(verdicts(&incremental), verdicts(&full), "after {new}");
        assert_ne!(verdicts(&full), verdicts(&last), "{new} changes no verdict, so it tests nothing");
        assert_eq!(reused(&incremental) > tested / 2, is_local, "after {new}: {}", outcome.text());
        assert_eq!(outcome.stderr.contains("no verdict is reused"), !is_local);
        last = full;
    }

    project.write("target/mutest/verdicts.json", "{");
    project.write("mutest.toml", "incremental = true");
    assert_eq!(verdicts(&run(&[]).1), verdicts(&last));
    assert!(reused(&run(&[]).1) >= tested);
}

#[test]
fn a_run_that_is_out_of_time_passes_no_gate_and_one_that_ends_in_time_is_whole() {
    let project = Project::library(
        "pub fn next(n: u8) -> u8 { n + 1 }\n#[test]\nfn counts() { assert_eq!(next(2), 3); }",
    );
    project.mutest(&["--time", "0.001"]).exits(0).says("There is no estimate");
    assert_eq!(project.report().0["mutest"]["complete"], false);
    project.mutest(&["--time", "0.001", "--break", "0"]).exits(2).says("ran out of time");
    project.mutest(&["--time", "0"]).exits(1).says("above 0");

    project.mutest(&["--time", "3600", "--break", "50"]).exits(0).never_says("stimate");
    let report = project.report();
    let (ours, strykers) = (&report.0["mutest"]["milliseconds"], &report.0["performance"]);
    assert_eq!(
        ["build", "trace", "judge"].map(|it| &ours[it]),
        ["setup", "initialRun", "mutation"].map(|it| &strykers[it])
    );
    assert!(report.mutant("n + 1", "n - 1").json["duration"].as_u64().unwrap() > 0);
}

#[test]
fn what_only_benchmarks_need_is_not_compiled_until_a_test_needs_it() {
    let project = Project::library(
        "pub fn is_big(n: u8) -> bool { n > 3 }\n#[test] fn small() { assert!(!is_big(0)) }",
    );
    let manifest = "[workspace]\nexclude = [\"timer\"]\n[dev-dependencies]\ntimer = { path = \"timer\" }\n";
    project.write("Cargo.toml", project.read("Cargo.toml") + manifest);
    project.write("timer/Cargo.toml", "[package]\nname = \"timer\"\nversion = \"1.0.0\"\n");
    project.write("timer/src/lib.rs", "pub const LIMIT: u8 = 3;\ncompile_error!(\"it was built\");");
    project.write("benches/speed.rs", "use timer::LIMIT;");
    let boundary = || {
        project.mutest(&["--operators=comparison", "--no-doctests"]).exits(0);
        project.report().mutant("> 3", ">= 3").json["status"].clone()
    };
    assert_eq!(boundary(), "Survived");

    // The test takes the name from a file in which mutest does not look for it.
    project.replace("timer/src/lib.rs", "compile_error!", "// ");
    project.write(
        "tests/limit.rs",
        "include!(\"../benches/speed.rs\");\n#[test] fn at() { assert!(!sample::is_big(LIMIT)) }",
    );
    assert_eq!(boundary(), "Killed");
}
