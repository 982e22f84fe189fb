//! Files that released commits wrote or read. Users keep theirs, so these are never edited to make a test pass.
//! Those in `released` itself are of 9317b58, and a later commit has a folder of its name.

use crate::support::Project;
use serde_json::Value;
use std::collections::BTreeSet;

pub const REPORT: &str = include_str!("released/report.json");

#[test]
fn released_settings_and_acceptances_still_steer_a_run() {
    let report: Value = serde_json::from_str(REPORT).unwrap();
    let project = Project::library(report["files"]["src/lib.rs"]["source"].as_str().unwrap());
    project.write("mutest.toml", include_str!("released/mutest.toml"));
    project.write("mutest-accepted.toml", include_str!("released/mutest-accepted.toml"));
    project.mutest(&["run"]).exits(0).says("1 accepted").never_says("lapsed");
    let accepted = project.report_at("target/reports/report.json").mutant("a > b", "a >= b");
    assert_eq!(accepted.json["statusReason"], "accepted: Equal values give the same result");

    project.write("old.json", REPORT);
    project.mutest(&["results", "--report", "old.json"]).exits(0).says("Score 56.7%");
    project.mutest(&["show", &accepted.id, "--report", "old.json"]).exits(0).says("Equal values");
}

const LATER_REPORT: &str = include_str!("released/7d8b52a/report.json");
const LATER_TASKS: &str = include_str!("released/7d8b52a/tasks.json");

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

/// The path and the type of each field. The items of an array share one path.
fn fields(value: &Value, path: &str) -> BTreeSet<String> {
    let leaf = |kind| BTreeSet::from([format!("{path}: {kind}")]);
    match value {
        Value::Object(object) => {
            object.iter().flat_map(|(key, it)| fields(it, &format!("{path}.{key}"))).collect()
        }
        Value::Array(items) => {
            items.iter().flat_map(|item| fields(item, &format!("{path}[]"))).chain(leaf("array")).collect()
        }
        Value::String(_) => leaf("string"),
        Value::Number(_) => leaf("number"),
        Value::Bool(_) => leaf("boolean"),
        Value::Null => BTreeSet::new(),
    }
}

#[track_caller]
fn assert_has_the_fields_of(released: &str, today: &str) {
    let (released, today) = (fields(&json(released), ""), fields(&json(today), ""));
    let lost = Vec::from_iter(released.difference(&today));
    assert!(lost.is_empty(), "today's output lacks {lost:#?}");
}

/// The sample that the files are of, with its settings and acceptances.
fn later_sample() -> Project {
    let project = Project::library(json(LATER_REPORT)["files"]["src/lib.rs"]["source"].as_str().unwrap());
    project.write("mutest.toml", include_str!("released/7d8b52a/mutest.toml"));
    project.write("mutest-accepted.toml", include_str!("released/7d8b52a/mutest-accepted.toml"));
    project.write("old.json", LATER_REPORT);
    project
}

#[test]
fn a_released_report_opens_whole() {
    let project = later_sample();
    let report = mutest_runner::report::Report::read(&project.root.join("old.json")).unwrap();
    let read = serde_json::to_value(report).unwrap();
    assert_keeps(&json(LATER_REPORT), &read, "");

    let tasks = project.mutest(&["tasks", "--json", "--report", "old.json"]).exits(0);
    assert_has_the_fields_of(LATER_TASKS, &tasks.stdout);
}

#[track_caller]
fn assert_keeps(stored: &Value, read: &Value, path: &str) {
    match stored {
        Value::Object(object) => {
            object.iter().for_each(|(key, it)| assert_keeps(it, &read[key], &format!("{path}.{key}")))
        }
        Value::Array(items) => items
            .iter()
            .enumerate()
            .for_each(|(at, it)| assert_keeps(it, &read[at], &format!("{path}[{at}]"))),
        _ => assert_eq!(stored, read, "{path}"),
    }
}

#[test]
fn todays_output_has_the_released_ids_and_fields() {
    let project = later_sample();
    // `needRebuild` is written only if a mutant needs one, and those of the sample no longer do.
    project.write("src/lib.rs", project.read("src/lib.rs") + "pub const LIMIT: u32 = 3;\n");
    project.mutest(&["--baseline", "old.json"]).exits(0).says("1 accepted").never_says("lapsed");
    // The released report is of a second run, which reused the verdicts of the first.
    project.mutest(&[]).exits(0);
    let today = project.report_at("target/reports/report.json").verdicts();
    for (id, status) in project.report_at("old.json").verdicts() {
        assert_eq!(today.get(&id), Some(&status), "{id}");
    }

    let suggested = project.mutest(&["suggest", "--json", "--tries", "300"]).exits(0);
    assert_has_the_fields_of(include_str!("released/7d8b52a/suggest.json"), &suggested.stdout);
    assert_has_the_fields_of(LATER_TASKS, &project.mutest(&["tasks", "--json"]).exits(0).stdout);
    assert_has_the_fields_of(LATER_REPORT, &project.read("target/reports/report.json"));
}
