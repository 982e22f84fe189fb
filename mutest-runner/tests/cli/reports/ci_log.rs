//! Source and test output that look like a CI service's commands.

use crate::support::{Outcome, Project};
use serde_json::Value;

const SOURCE: &str = r###"
/** ##[error]docs
::error::docs */
pub fn check(n: u32) -> &'static str {
    if n > 3 { "##[error]source" } else { "
::error::source" }
}

#[test]
fn prints() {
    assert!(!check(9).is_empty(), "\n::error::output\r::error::output ##[error]output");
}
"###;

#[test]
fn no_command_quotes_text_that_a_ci_service_would_obey() {
    let project = Project::library(SOURCE);
    let run = |line: &str, code| {
        let mut command = project.command(env!("CARGO_BIN_EXE_cargo-mutest"));
        let outcome = Outcome::of(command.args(line.split(' ')).env("GITHUB_ACTIONS", "true")).exits(code);
        for line in outcome.text().split(['\n', '\r']) {
            assert!(!line.contains("##[") && !line.trim_start().starts_with("::error"), "{line}");
        }
        outcome.says(r"##\u005berror]")
    };
    run("run --no-doctests", 0);
    let id = project.report().mutant("n > 3", "n >= 3").id;
    for line in ["results", "list", "list --json", "tasks", "tasks --blind", &format!("show {id}")] {
        run(line, 0);
    }
    let tasks: Value = serde_json::from_str(&run("tasks --json", 0).stdout).unwrap();
    assert!(tasks["tasks"][0]["docs"].as_str().unwrap().contains("##[error]docs"));

    project.replace("src/lib.rs", "assert!(!", "assert!(");
    run("run --no-doctests", 4);
    project.replace("src/lib.rs", "n > 3", "n > true");
    run("run --no-doctests", 4);
}
