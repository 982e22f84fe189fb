//! The user's files and their mirror.

use super::*;
use std::{collections::BTreeMap, path::PathBuf, time::SystemTime};

#[test]
fn line_endings_a_bom_and_other_scripts_change_no_id_and_no_verdict() {
    let place = "#[test]\nfn place() { assert_eq!((file!(), line!()), (\"src/lib.rs\", 10)) }\n";
    let clean = [PROBE, PROBE_TEST, place].concat();
    let project = Project::library(&clean);
    let verdicts = || {
        project.mutest(&[]).exits(0);
        assert_probe_is_judged(&project.report());
        Vec::from_iter(project.report().mutants().into_iter().map(|mutant| (mutant.id, mutant.status)))
    };
    let expected = verdicts();
    project.write(
        LIBRARY,
        format!("\u{feff}{}", clean.replace('\n', "\r\n").replace("n > 10", "/* é🦀 */ n > 10")),
    );
    assert_eq!(verdicts(), expected);
}

#[test]
fn a_test_of_a_callers_line_judges_as_it_would_in_a_rebuild() {
    let place = "#[track_caller]
        fn here() -> u32 { std::panic::Location::caller().line() }
        fn place() -> u32 {
            here()
        }
        #[test]
        fn knows_its_place() { assert_eq!((place(), probe(20)), (line!() - 3, true)) }";
    let project = Project::library(&[PROBE, place].concat());
    project.mutest(&["--no-doctests"]).exits(0);
    let report = project.report();
    assert_eq!([">= 10", "< 10"].map(|new| report.mutant("> 10", new).status), ["Survived", "Killed"]);
    assert_eq!(report.tests_found("flaky"), [""; 0]);
}

fn compiled_files(project: &Project) -> BTreeMap<PathBuf, SystemTime> {
    let files = walkdir::WalkDir::new(project.root.join("target")).into_iter().map(Result::unwrap);
    let compiled = files.filter(|file| file.path().parent().unwrap().ends_with("deps"));
    compiled.map(|file| (file.path().into(), file.metadata().unwrap().modified().unwrap())).collect()
}

#[test]
fn a_second_run_compiles_only_after_an_edit() {
    let project = probed();
    project.mutest(&[]).exits(0);
    let first = compiled_files(&project);
    assert!(!first.is_empty());
    project.mutest(&[]).exits(0);
    assert_probe_is_judged(&project.report());
    assert_eq!(compiled_files(&project), first);

    project.replace(LIBRARY, "probe(20)", "probe(11)");
    project.mutest(&[]).exits(0);
    assert_eq!(project.report().mutant("> 10", "> 11").status, "Killed");
}

#[test]
fn what_tests_write_stays_out_of_the_sources() {
    let project = probed();
    append(
        &project,
        LIBRARY,
        "#[test]\nfn litters() { std::fs::write(\"src/litter.txt\", \"\").unwrap() }\n",
    );
    let before = project.files();
    project.mutest(&[]).exits(0);
    assert_eq!(project.files(), before);
}

#[test]
fn list_builds_nothing_and_gives_the_ids_of_a_run() {
    let project = probed();
    let listed: Vec<serde_json::Value> =
        serde_json::from_str(&project.mutest(&["list", "--json"]).exits(0).stdout).unwrap();
    assert!(!project.root.join("target").exists());
    project.mutest(&[]).exits(0);
    let judged = project.report().mutants().into_iter().map(|mutant| mutant.json["id"].clone());
    assert_eq!(Vec::from_iter(listed.iter().map(|mutant| mutant["id"].clone())), Vec::from_iter(judged));
}
