//! Doctests of every kind, merged into one program (2024) and apart (2021).

use super::*;

const DOCUMENTED: &str = r#"
/// ```
/// assert!(!sample::probe(10) && sample::probe(20));
/// ```
/// ```no_run
/// assert!(sample::probe(11));
/// ```
/// ```ignore
/// assert!(sample::probe(11));
/// ```
/// ```compile_fail
/// sample::probe("ten");
/// ```
pub fn probe(n: u32) -> bool {
    n > 10
}

/// ```should_panic
/// sample::positive(0);
/// ```
pub fn positive(n: i32) {
    if n <= 0 {
        panic!("too small");
    }
}

/// ```should_panic
/// sample::even(1);
/// ```
pub fn even(n: u32) {
    if n % 2 != 0 {
        panic!("odd");
    }
}
"#;

fn check(project: &Project) {
    project.mutest(&[]).exits(0);
    let report = project.report();
    assert_probe_is_judged(&report);
    assert_eq!(report.mutant("n <= 0", "n <= 1").status, "Survived");
    for (old, new, function) in [("n <= 0", "false", "positive"), ("n % 2 != 0", "false", "even")] {
        let killer = &report.mutant(old, new).json["killedBy"][0];
        let tests = report.0["testFiles"][LIBRARY]["tests"].as_array().unwrap();
        let name = tests.iter().find(|test| test["id"] == *killer).unwrap()["name"].as_str().unwrap();
        assert!(name.starts_with(&format!("src/lib.rs - {function} (line ")), "{name}");
    }
}

#[test]
fn merged_doctests_judge_unless_they_are_turned_off() {
    let project = Project::library(DOCUMENTED);
    check(&project);
    project.mutest(&["--no-doctests"]).exits(4).says("no test to run");
}

#[test]
fn separate_doctests_judge() {
    let project = Project::library(DOCUMENTED);
    project.replace("Cargo.toml", "2024", "2021");
    project.write(".cargo/config.toml", "[term]\nquiet = true\ncolor = 'always'\n");
    check(&project);
}

#[test]
fn a_doctest_that_does_not_compile_stops_the_run() {
    let project =
        Project::library(&["/// ```\n/// sample::absent();\n/// ```\n", PROBE, PROBE_TEST].concat());
    project.mutest(&[]).exits(4).says("cannot find function `absent`");
}

#[test]
fn a_library_that_rustdoc_refuses_stops_the_run() {
    let project = probed();
    append(&project, LIBRARY, "#[cfg(doctest)]\n#[doc = include_str!(\"absent.md\")]\nstruct Readme;\n");
    project.mutest(&[]).exits(4).says("absent.md");
}

#[test]
fn a_first_doctest_is_no_new_target_to_a_baseline() {
    let project = probed();
    project.replace("Cargo.toml", "sample", "two-words");
    project.mutest(&["--out=target/before"]).exits(0);
    project.replace(LIBRARY, "pub fn", "/// ```\n/// assert!(two_words::probe(11));\n/// ```\npub fn");
    project.mutest(&["--baseline=target/before/report.json"]).exits(0);
    let report = project.report();
    assert_eq!(report.0["mutest"]["targets"], serde_json::json!(["two-words doc", "two-words lib"]));
    assert_eq!(report.mutant("> 10", "> 11").status, "Killed");
}
