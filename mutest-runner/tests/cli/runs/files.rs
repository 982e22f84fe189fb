//! Tests and mutants that write files or start processes.

use super::*;
use std::{fs, process::Stdio, thread::sleep, time::Duration};

/// Runs on a case in `tests/cases/files`, and checks that neither it nor the cases around it change.
#[track_caller]
fn harmless_run(case: &str, arguments: &[&str]) -> Project {
    let project = Project::among("files", case);
    project.commit();
    project.leaves_all_as_it_was(|| project.mutest(arguments).exits(0));
    project
}

fn statuses<const N: usize>(project: &Project, edits: [(&str, &str); N]) -> [String; N] {
    let report = project.report();
    assert_eq!(report.tests_found("flaky"), [""; 0]);
    edits.map(|(old, new)| report.mutant(old, new).status)
}

#[test]
fn a_mutant_that_wipes_the_package_gets_a_verdict_in_a_run_and_in_verify() {
    let project = harmless_run("wipes-package", &["--operators=literal,comparison"]);
    assert_eq!(statuses(&project, [("> 10", ">= 10"), ("\"cache\"", "\"\"")]), ["Killed", "Survived"]);
    project.leaves_all_as_it_was(|| project.mutest(&["verify"]).exits(0));
}

#[test]
fn a_test_can_write_in_folders_that_tools_own() {
    let project = harmless_run("linked-folder", &[]);
    assert_eq!(statuses(&project, [("\".cache\"", "\"\"")]), ["Survived"]);
}

#[test]
fn a_file_beside_the_workspace_is_not_overwritten() {
    let project = harmless_run("fixture-outside/rust", &["--operators=logic"]);
    let overwriter = project.report().mutant("!path.exists()", "true");
    assert!(overwriter.json["statusReason"].as_str().unwrap().ends_with("testdata/cache.txt"));
    project.leaves_all_as_it_was(|| project.mutest(&["verify"]).exits(0));
}

#[test]
fn a_relative_variable_leads_into_the_copy() {
    let project = harmless_run("workspace-variable", &[]);
    let mutant = project.report().mutant("x * 2", "x + 2");
    assert_eq!((&*mutant.status, mutant.json.get("statusReason")), ("Killed", None));
}

#[test]
fn a_file_that_a_failure_left_kills_nothing() {
    for case in ["cleanup-skipped", "target-tmpdir"] {
        let project = harmless_run(case, &[]);
        let edits =
            [("count > 2", "count < 2"), ("count > 2", "count == 2"), ("price * count", "price + count")];
        assert_eq!(statuses(&project, edits), ["Survived", "Survived", "Killed"]);
    }
}

#[test]
fn the_output_of_an_earlier_run_saves_no_mutant() {
    let report = harmless_run("leftover-output", &[]).report();
    assert_eq!(report.statuses_in("export"), ["Killed"]);
}

#[test]
fn a_test_does_not_collide_with_itself() {
    let project = harmless_run("races-itself", &["--jobs=1"]);
    let verdicts = || Vec::from_iter(project.report().mutants().into_iter().map(|it| (it.id, it.status)));
    let alone = verdicts();
    project.mutest(&["--jobs=4"]).exits(0);
    assert_eq!((verdicts(), project.report().statuses_in("unchecked")), (alone, vec!["Survived".into()]));
}

#[test]
fn a_test_that_cannot_pass_confined_judges_nothing_until_its_path_is_writable() {
    let project = Project::among("files", "fixture-outside/rust");
    let logs =
        "fn it() { std::fs::write(\"../testdata/log\", \"\").unwrap(); assert!(!probe(10) && probe(20)); }";
    project.write(LIBRARY, format!("{PROBE}pub fn two() -> u8 {{ 2 }}\n#[test] {logs}\n#[test] fn other() {{ assert_eq!(two(), 2); }}"));
    // With no mutant on, the test writes it as under `cargo test`.
    project.write("../testdata/log", "");
    project.leaves_all_as_it_was(|| {
        project
            .mutest(&["--lib", "--break=90"])
            .exits(2)
            .says("`it` cannot pass confined")
            .says("testdata/log")
            .says("writable")
    });
    assert_eq!(["probe", "two"].map(|name| project.report().statuses_in(name)), [["Ignored"], ["Killed"]]);
    project.write("mutest.toml", "writable = ['../testdata']");
    project.mutest(&["--lib"]).exits(0).never_says("confined");
    assert_probe_is_judged(&project.report());
    project.write("mutest.toml", "confine = false");
    assert_eq!(project.mutest(&["--lib"]).exits(0).stderr.matches("run unconfined").count(), 1);
    assert_probe_is_judged(&project.report());
}

#[test]
fn a_fixed_temporary_path_is_allowed_and_starts_fresh() {
    let (mut project, temporary) = (Project::empty(), Project::empty());
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    project.root = folder.path().into();
    let path = temporary.root.join("fixed");
    project.write("Cargo.toml", "[package]\nname = 'sample'\nedition = '2024'\n[workspace]\n");
    let creates = format!("std::fs::File::create_new({path:?}).unwrap();\n    assert!");
    project.write(LIBRARY, [PROBE, &PROBE_TEST.replace("assert!", &creates)].concat());
    // Should this repository lie in the temporary folder, that is not allowed, and the run says so.
    if project.root.starts_with(std::env::temp_dir()) {
        project.mutest(&[]).says("cannot pass confined");
    } else {
        project.mutest(&[]).exits(0);
        assert_probe_is_judged(&project.report());
        assert!(!path.exists());
    }
}

/// How many live processes work in the project or its copy.
fn processes_in(project: &Project, program: &str) -> usize {
    let is_it = |entry: &fs::DirEntry| {
        fs::read_link(entry.path().join("cwd")).is_ok_and(|folder| folder.starts_with(&project.root))
            && fs::read_to_string(entry.path().join("comm")).is_ok_and(|name| name.starts_with(program))
    };
    fs::read_dir("/proc").unwrap().flatten().filter(is_it).count()
}

#[track_caller]
fn wait_until(holds: impl Fn() -> bool) {
    assert!((0..1500).any(|_| holds() || (sleep(Duration::from_millis(20)), false).1));
}

#[test]
fn no_process_outlives_a_run_even_one_that_is_killed() {
    let project = harmless_run("child-outlives", &[]);
    wait_until(|| processes_in(&project, "") == 0);
    project.replace(
        "tests/server.rs",
        "assert_eq!(child_outlives::thrice(5), 15);",
        "helper.wait().unwrap();",
    );
    project.replace("tests/server.rs", "42.5", "600");
    project.replace("tests/server.rs", "#[test]", "#[test] #[ignore]");
    let mut command = project.command(env!("CARGO_BIN_EXE_cargo-mutest"));
    let mut run = command.env("TMPDIR", project.root.join("target")).stderr(Stdio::null()).spawn().unwrap();
    while processes_in(&project, "sleep") == 0 {
        assert_eq!(run.try_wait().unwrap(), None);
        sleep(Duration::from_millis(20));
    }
    run.kill().unwrap();
    run.wait().unwrap();
    wait_until(|| processes_in(&project, "") == 0);
}

#[test]
fn an_overflow_in_the_code_is_a_panic_and_no_assertion() {
    let project = Project::library(crate::support::OVERFLOWS);
    project.mutest(&["--operators=arithmetic"]).exits(0);
    crate::support::assert_overflows_are_panics(&project.report());
}
