//! Projects whose own tests pass, in ways that mutest has to follow.

use super::*;
use serde_json::Value;

fn case(name: &str) -> Project {
    Project::case(&format!("workspaces/{name}"))
}

fn test_named<'a>(report: &'a Report, name: &str) -> &'a Value {
    let files = report.0["testFiles"].as_object().unwrap().values();
    files.flat_map(|file| file["tests"].as_array().unwrap()).find(|test| test["name"] == name).unwrap()
}

fn diagnosis_in(report: &Report, function: &str) -> String {
    let mutant = report.mutants().into_iter().find(|mutant| mutant.json["function"] == function).unwrap();
    assert_eq!(mutant.status, "NoCoverage");
    mutant.json["diagnosis"]["message"].as_str().unwrap().into()
}

#[test]
fn a_test_that_fails_only_under_mutest_is_set_aside_with_its_cause() {
    let project = case("set-aside");
    let checkout = [("CHECKOUT", project.root.display().to_string())];
    project
        .leaves_all_as_it_was(|| project.mutest_with(&checkout, &[ONLY_COMPARISONS]))
        .exits(0)
        .never_says("writable");
    let report = project.report();
    assert_eq!(report.statuses_in("nothing"), ["Killed"]);
    for (function, test, cause) in [
        ("own_process", "relies_on_the_set_up", "its own process"),
        ("copy", "knows_its_folder", "the copy"),
        ("program", "knows_its_folder", "the copy"),
        ("instrumentation", "holds_the_source", "the instrumentation: it passes in a copy"),
        ("compiling", "reads_the_compilers_error", "the instrumentation: it compiles"),
    ] {
        assert_eq!(report.statuses_in(function), ["Ignored"], "{function}");
        let test = test_named(&report, test);
        assert_eq!(test["finding"], "set-aside");
        assert!(test["evidence"].as_str().unwrap().starts_with(&format!("The cause is {cause}")), "{test}");
    }
    assert!(diagnosis_in(&report, "ignored").contains("ignored test `slow`"));
    assert!(diagnosis_in(&report, "untested").starts_with("No test calls"));
    project.mutest_with(&checkout, &["verify", "--sample=1"]).exits(0);
}

#[test]
fn tests_in_other_members_judge_or_are_named_and_may_build_a_program() {
    let project = case("test-runs-cargo-build");
    project.mutest(&["-p", "domain", ONLY_COMPARISONS]).exits(0).says("unit-checks");
    assert_eq!(project.report().statuses_in("postage"), ["Killed"]);

    project.replace("domain/Cargo.toml", "\ntest = false", "");
    append(&project, "domain/src/lib.rs", "#[test]\nfn idle() {}\n");
    project.mutest(&["-p", "domain", ONLY_COMPARISONS]).exits(0);
    assert!(diagnosis_in(&project.report(), "postage").contains("`--test-package unit-checks`"));

    project.write(".cargo/mutants.toml", "test_workspace = true");
    project.mutest(&["-p", "cli", "--operators=arithmetic"]).exits(0).never_says("warning");
    let report = project.report();
    assert_eq!([report.statuses_in("main"), report.statuses_in("postage")], [vec!["Killed"], vec![]]);
    project.mutest(&["verify", "--sample=1"]).exits(0).says("1 agree");
}

#[cfg(unix)]
#[test]
fn nextests_filter_and_scripts_and_cargo_mutants_arguments_hold_for_a_run_and_its_check() {
    let project = case("configured");
    let outcome = project.leaves_all_as_it_was(|| project.mutest(&[ONLY_COMPARISONS])).exits(0);
    outcome.says("leaves out 1 test").says("`minimum_test_timeout`").says("the `timeout` setting");
    let report = project.report();
    assert_eq!([report.statuses_in("by_feature"), report.statuses_in("by_script")], [["Killed"]; 2]);
    project.mutest(&["verify", "--sample=1"]).exits(0).says("1 agree");

    project.replace(".config/nextest.toml", "echo 17", "exit 3; echo 17");
    project.mutest(&[ONLY_COMPARISONS]).exits(4).says("`seed` of .config/nextest.toml failed");
}

#[test]
fn code_that_runs_only_while_building_is_not_called_unreached() {
    let project = case("build-time-code");
    project.mutest(&["--workspace", "--no-doctests", "--operators=arithmetic"]).exits(0).says("--rebuild");
    assert_eq!(project.report().statuses_in("table"), ["Ignored"]);
}

#[test]
fn two_dynamic_libraries_share_the_switch() {
    let project = case("two-dylibs");
    project.mutest(&["--workspace", "--no-doctests", ONLY_COMPARISONS]).exits(0);
    let mutants = project.report().mutants();
    let strict = mutants.iter().filter(|mutant| mutant.after.contains("age > 18"));
    let statuses = Vec::from_iter(strict.map(|mutant| (&*mutant.file, &*mutant.status)));
    assert_eq!(statuses, [("a/src/lib.rs", "Killed"), ("b/src/lib.rs", "Survived")]);
}

#[test]
fn verdicts_are_reused_in_another_folder() {
    let [first, second] = [(); 2].map(|()| case("cache-other-folder"));
    first.mutest(&["--incremental", "--no-doctests"]).exits(0);
    second.write(
        "target/mutest/verdicts.json",
        std::fs::read(first.root.join("target/mutest/verdicts.json")).unwrap(),
    );
    second.mutest(&["--incremental", "--no-doctests"]).exits(0);
    assert_eq!(second.report().verdicts(), first.report().verdicts());
    let mut tested = second.report().mutants();
    tested.retain(|mutant| mutant.status != "CompileError");
    assert!(!tested.is_empty() && tested.iter().all(|mutant| mutant.json["reused"] == true));
}

#[test]
#[cfg(unix)]
fn a_member_may_lie_behind_a_link_have_a_dependencys_name_and_need_a_wrapper() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let project = Project::empty();
    let manifest = |name: &str, version: &str| format!("[package]\nname = '{name}'\nversion = '{version}'\n");
    project.write("Cargo.toml", "[workspace]\nmembers = ['rates', 'broken']\nexclude = ['other']\n");
    project.write("other/Cargo.toml", manifest("rates", "2.0.0"));
    project.write("other/src/lib.rs", "");
    project.write("broken/Cargo.toml", manifest("broken", "1.0.0"));
    project.write("broken/src/lib.rs", "compile_error!(\"for another system\");");
    let uses_namesake = "[dependencies]\nother = { package = 'rates', path = '../other' }\n";
    project.write("vendor/rates/Cargo.toml", manifest("rates", "1.0.0") + uses_namesake);
    let source = "pub const TABLE: [u8; 1] = [7];\n#[cfg(wrapped)] #[test] fn is_seven() { assert_eq!(TABLE[0], 7); }\n";
    project.write("vendor/rates/src/lib.rs", source);
    symlink("vendor/rates", project.root.join("rates")).unwrap();
    project.write("wrap", "#!/bin/sh\nexec \"$@\" --cfg wrapped\n");
    std::fs::set_permissions(project.root.join("wrap"), PermissionsExt::from_mode(0o755)).unwrap();
    project.write(".cargo/config.toml", "build.rustc-workspace-wrapper = './wrap'\n");
    project.write(".gitignore", "target\nCargo.lock\n");
    project.commit();

    project.mutest(&["--workspace", "--exclude", "broken", "--rebuild", "--operators", "literal"]).exits(0);
    assert_eq!(project.report().mutant("[7]", "[8]").status, "Killed");
    project.write("vendor/rates/src/lib.rs", format!("{source}pub fn is_high(n: u8) -> bool {{ n > 9 }}\n"));
    project.mutest(&["gate", "--since", "main", "-p", "rates"]).exits(2).says("Not run");
}
