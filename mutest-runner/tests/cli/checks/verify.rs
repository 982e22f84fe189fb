use crate::support::{Outcome, Project};
use serde_json::Value;

/// Keeps only these mutants in the report, each with a changed status and replacement if given.
fn rewrite_report(project: &Project, kept: &[(&str, &str, Value)]) {
    let mut report = project.report();
    let change = |(old, new, fields): &(&str, &str, Value)| {
        let mut mutant = report.mutant(old, new).json;
        mutant.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        mutant
    };
    report.0["files"]["src/lib.rs"]["mutants"] = kept.iter().map(change).collect();
    project.write("edited.json", report.0.to_string());
}

fn verify_edited(project: &Project) -> Outcome {
    project.mutest(&["verify", "--report", "edited.json"])
}

#[test]
fn true_verdicts_agree_and_false_ones_are_named() {
    let project = Project::library(
        "#![deny(warnings)]
         pub fn is_large(n: u32) -> bool { n > 10 }
         #[test] fn large() { assert!(cfg!(from_config) && is_large(50) && !is_large(2)); }",
    );
    project.write(".cargo/config.toml", "build.rustflags = ['--cfg=from_config', '-Aunexpected_cfgs']");
    project.mutest(&[]).exits(0);
    let before = project.files();
    project.mutest(&["verify", "--sample", "3"]).exits(0).says("3 verdicts: 3 agree, 0 differences");
    assert_eq!(project.files(), before);

    rewrite_report(
        &project,
        &[
            ("n >", "n >=", serde_json::json!({"status": "Killed"})),
            ("n >", "n <", serde_json::json!({"status": "Survived"})),
            ("10", "11", serde_json::json!({"status": "CompileError"})),
            ("10", "9", serde_json::json!({"replacement": "missing"})),
            // It leaves `n` unused, which the crate denies.
            ("n > 10", "true", serde_json::json!({})),
        ],
    );
    verify_edited(&project)
        .exits(2)
        .says(&project.report().mutant("n >", "n >=").id)
        .says("reported Killed, but every test passes")
        .says("reported Survived, but `large` fails")
        .says("reported CompileError, but the edit compiles")
        .says("the edit does not compile: cannot find value `missing`")
        .says("5 verdicts: 1 agree, 3 differences, 1 did not compile");

    project.replace("src/lib.rs", "n > 10", "n > 12");
    project.mutest(&["verify"]).exits(1).says("src/lib.rs changed since the report");
}

#[test]
fn hangs_shared_state_and_tests_that_did_not_judge_make_no_difference() {
    let project = Project::library(
        "use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
         static CALLS: AtomicU32 = AtomicU32::new(0);
         /// ```
         /// assert_eq!(sample::step(), 0);
         /// ```
         pub fn step() -> u32 { 0 }
         pub fn wait(mut n: u32) { while n > 5 { n -= 1; } }
         #[test] fn first() { assert_eq!(CALLS.fetch_add(step(), SeqCst), 0); }
         #[test] fn first_again() { assert_eq!(CALLS.fetch_add(step(), SeqCst), 0); }
         #[test] fn waits() { wait(9); }
         #[test] fn again() { panic!(\"excluded\"); }",
    );
    project.write("mutest.toml", "exclude_tests = ['again']");
    project.mutest(&["--no-doctests"]).exits(0);
    let unchanged = || serde_json::json!({});
    rewrite_report(&project, &[("{ 0 }", "{ 1 }", unchanged()), ("-=", "/=", unchanged())]);
    assert_eq!(project.report().mutant("-=", "/=").status, "Timeout");
    verify_edited(&project).exits(0).says("Shared state").says("2 verdicts: 2 agree");
}

#[test]
fn one_members_tests_check_anothers_verdicts() {
    let project = Project::case("shapes/virtual-workspace");
    project.mutest(&["--workspace", "--no-doctests"]).exits(0);
    project.mutest(&["verify", "--sample", "2"]).exits(0).says("2 verdicts: 2 agree");
}

#[test]
fn a_verdict_that_only_some_runs_contradict_is_put_down_to_chance() {
    let counter = tempfile::NamedTempFile::new().unwrap();
    let project = Project::library(&format!(
        "pub fn is_large(n: u32) -> bool {{ n > 10 }}
         #[test] fn draws() {{
             if is_large(10) {{
                 let draws = std::fs::read_to_string({0:?}).unwrap() + \"x\";
                 std::fs::write({0:?}, &draws).unwrap();
                 assert_eq!(draws.len() % 4, 0);
             }}
         }}",
        counter.path()
    ));
    project.write("mutest.toml", format!("writable = [{:?}]", counter.path()));
    project.mutest(&["--no-doctests", "--operators=comparison"]).exits(0);
    rewrite_report(&project, &[("n >", "n >=", serde_json::json!({"status": "Survived"}))]);
    std::fs::write(counter.path(), "").unwrap();
    verify_edited(&project).exits(0).says("By chance").says("in others `draws` fails");
}
