//! `--time`, what a report says of time, and what a build can leave out.

use crate::support::Project;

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
fn only_the_program_of_a_long_test_is_optimised_and_it_keeps_its_checks() {
    let project =
        Project::library("pub fn less_one(n: u32) -> u32 { n - 1 }\npub fn is_big(n: u8) -> bool { n > 3 }");
    // Neither call is checked, so only a panic can kill.
    let long =
        "#[test] fn long() { for _ in 0..6_000_000 { sample::less_one(1); } sample::less_one(u32::MAX); }";
    project.write("tests/long.rs", long);
    project.write("tests/short.rs", "#[test] fn short() { assert!(!sample::is_big(3)) }");
    let outcome = project.mutest(&["-v", "--no-doctests", "--operators=arithmetic,comparison"]).exits(0);
    let builds = Vec::from_iter(outcome.stderr.lines().filter(|line| line.contains("opt-level=2")));
    assert!(
        matches!(builds[..], [only] if only.contains("--test=long") && !only.contains("short")),
        "{builds:?}"
    );
    let status = |old, new| project.report().mutant(old, new).status;
    let statuses = [status("n - 1", "n + 1"), status("n - 1", "n / 1"), status("> 3", ">= 3")];
    assert_eq!(statuses, ["Killed", "Survived", "Killed"]);

    let in_a_hurry = ["-v", "--no-doctests", "--operators=arithmetic,comparison", "--time", "0.001"];
    project.mutest(&in_a_hurry).exits(0).never_says("opt-level=2");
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
