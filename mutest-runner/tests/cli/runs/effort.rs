//! `--time`, what a report says of time, and what a build can leave out.

use crate::support::{Outcome, Project};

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

/// `rules` uses `base`, and the program `app` uses `rules`. `far` has nothing to do with them.
fn four_members() -> Project {
    let project = Project::empty();
    project.write(
        "Cargo.toml",
        "[workspace]\nmembers = [\"base\", \"rules\", \"app\", \"far\"]\nresolver = \"3\"\n",
    );
    add_member(
        &project,
        "base",
        None,
        "pub fn limit() -> u8 { 3 }\n#[test] fn three() { assert!(limit() == 3) }",
    );
    let rules =
        "pub fn is_big(n: u8) -> bool { n > base::limit() }\n#[test] fn small() { assert!(!is_big(0)) }";
    add_member(&project, "rules", Some("base"), rules);
    add_member(&project, "app", Some("rules"), "");
    project.write("app/src/main.rs", "fn main() { assert!(!rules::is_big(3)) }");
    project.write("app/tests/has_it_built.rs", "");
    let far = "/// ```\n/// assert!(!far::is_long(9));\n/// ```\npub fn is_long(n: u8) -> bool { n > 9 }";
    add_member(&project, "far", None, far);
    project
}

fn add_member(project: &Project, name: &str, dependency: Option<&str>, library: &str) {
    let dependency = dependency.map(|it| format!("{it} = {{ path = \"../{it}\" }}")).unwrap_or_default();
    let package = format!("[package]\nname = \"{name}\"\nversion = \"1.0.0\"\nedition = \"2021\"\n");
    project.write(format!("{name}/Cargo.toml"), format!("{package}[dependencies]\n{dependency}"));
    project.write(format!("{name}/src/lib.rs"), library);
}

#[test]
fn a_run_on_one_file_compiles_only_what_can_reach_it() {
    let project = four_members();
    Outcome::of(project.command("cargo").args(["generate-lockfile", "--offline"])).exits(0);
    let boundary = |more: &[&str]| {
        project.mutest(&[&["rules/src/lib.rs", "--operators=comparison"], more].concat()).exits(0);
        project.report().mutant("> base::limit()", ">= base::limit()").status
    };
    let unbuildable = "\n#[cfg(test)] compile_error!(\"it was built\");";
    project.write("base/src/lib.rs", project.read("base/src/lib.rs") + unbuildable);
    project.write("far/src/lib.rs", project.read("far/src/lib.rs") + "\nconst WRONG: u8 = true;");
    assert_eq!(boundary(&[]), "Survived");
    let narrow = project.report();
    project.mutest(&["far/src/lib.rs"]).exits(4);

    project.replace("base/src/lib.rs", unbuildable, "");
    project.replace("far/src/lib.rs", "const WRONG: u8 = true;", "");
    project.mutest(&["far/src/lib.rs"]).exits(0).says("3 packages are not tested");
    project.mutest(&["--operators=comparison"]).exits(0).never_says("not tested");
    let whole = project.report();
    assert_eq!(whole.mutant("> 9", ">= 9").status, "Killed");
    // So one can be the baseline of the other.
    assert_eq!(narrow.0["mutest"]["targets"], whole.0["mutest"]["targets"]);
    assert!(narrow.0["mutest"]["omitted"].to_string().contains("is_long"));
    boundary(&["--incremental"]);
    assert!(project.report().mutants().iter().all(|mutant| mutant.json["reused"] == true));

    // A test needs no dependency to start a program.
    let starts = "#[test] fn starts() { let path = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join(\"app\");
        assert!(std::process::Command::new(path).status().unwrap().success()) }";
    project.write("far/tests/starts.rs", starts);
    assert_eq!(boundary(&[]), "Killed");
}
