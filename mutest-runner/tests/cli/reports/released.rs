//! Files that version 0.1.0 wrote or read. Users keep theirs, so these are never edited to make a test pass.

use crate::support::Project;
use serde_json::Value;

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
