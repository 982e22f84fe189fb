//! What a run shows: the terminal, the tasks, GitHub Actions, the JSON and the page.

mod ci_log;
#[cfg(unix)]
mod completions;
mod hosts;
mod manual;
mod node;
mod page;
mod released;

use crate::support::{Outcome, Project};
use serde_json::Value;

const FORMAT_1: &str = include_str!("format-1.json");

/// One run serves all the checks, since the build is what takes time.
#[test]
fn a_run_shows_its_survivors_in_every_report() {
    let project = Project::case("checkout");
    let run = project.mutest(&["run"]).exits(0);
    let boundary = project.report().mutant("years >= 3", "years > 3");
    let start = &boundary.json["location"]["start"];
    let place = format!("src/orders.rs:{}:{}", start["line"], start["column"]);
    let message = boundary.json["diagnosis"]["message"].as_str().unwrap();
    let diff =
        format!("  - {}\n  + {}\n  boundary: {message}\n", boundary.before.trim(), boundary.after.trim());
    let survivor = format!("Survived  {place}  {}  in loyalty_discount\n{diff}", boundary.id);

    let mutants = project.report().mutants();
    let with =
        |statuses: &[&str]| mutants.iter().filter(|mutant| statuses.contains(&&*mutant.status)).count();
    let (detected, undetected) = (with(&["Killed", "Timeout"]), with(&["Survived", "NoCoverage"]));
    let score = format!("{:.1}%", 100.0 * detected as f64 / (detected + undetected) as f64);
    for shown in [run.says(&boundary.id), project.mutest(&["results"]).exits(0).says(&survivor)] {
        shown.says("mutants in refund").says(&format!("Score {score}")).never_says("\x1b");
    }
    project.mutest(&["show", &boundary.id[..7]]).exits(0).says(message).says("loyal_customer_saves_a_tenth");

    let tasks: Value = serde_json::from_str(&project.mutest(&["tasks", "--json"]).exits(0).stdout).unwrap();
    let tasks = tasks["tasks"].as_array().unwrap();
    assert_eq!(tasks.iter().map(|task| task["mutants"].as_array().unwrap().len()).sum::<usize>(), undetected);
    let command_of =
        |id: &str| tasks.iter().map(|task| task["command"].to_string()).find(|command| command.contains(id));
    assert_eq!(command_of(&boundary.id), command_of(&project.report().mutant("years >= 3", "years >= 4").id));
    for format in [&["tasks", "--blind"][..], &["tasks", "--blind", "--json"]] {
        let blind = project.mutest(format).exits(0).says(&boundary.id).says("years = 3");
        let mut blind = blind.says("fn loyalty_discount(subtotal: u64, years: u32) -> u64");
        for secret in ["years >= 3", "subtotal / 10", "line.cents *", "% off", "100 - off", "3600", "180000"]
        {
            blind = blind.never_says(secret);
        }
    }
}

const MARKUP: &str = r#"/// Says </script><img src=x onerror="document.title = 'run'"> <!--
pub fn greets(name: &str, times: u32) -> bool {
    name != "🦀 </script><img src=x>" && times >= 100 % 7
}

#[test]
fn greets_markup() {
    assert!(greets("<img src=x>\u{1b}[2J```", 5));
}
"#;

fn markup() -> Project {
    Project::library(&format!("\u{feff}{}", MARKUP.replace('\n', "\r\n")))
}

#[test]
fn markup_in_a_windows_file_stays_text_on_github() {
    let project = markup();
    project.write("summary.md", "An earlier step\n");
    let mut command = project.command(env!("CARGO_BIN_EXE_cargo-mutest"));
    command.args(["mutest", "--no-doctests"]).env("GITHUB_ACTIONS", "true");
    let run = Outcome::of(command.env("GITHUB_STEP_SUMMARY", project.root.join("summary.md"))).exits(0);

    let report = project.report();
    let boundary = report.mutant("times >= 100", "times > 100");
    let annotations: Vec<_> = run.stdout.lines().filter(|line| line.starts_with("::")).collect();
    let undetected = report.mutants().iter().filter(|mutant| mutant.json["diagnosis"].is_object()).count();
    assert_eq!(annotations.len(), undetected);
    let annotation = annotations.iter().find(|line| line.contains(&boundary.id)).unwrap();
    assert!(annotation.starts_with("::warning file=src/lib.rs,line=3,endLine=3,col="), "{annotation}");
    assert!(
        annotation.contains("%0A+ name != \"🦀 </script><img src=x>\" && times > 100 %25 7%0A"),
        "{annotation}"
    );
    run.never_says("\x1b").never_says("\r").never_says("\\r");

    let summary = project.read("summary.md");
    assert!(summary.starts_with("An earlier step\n\n## mutest: score") && summary.contains(&boundary.id));
}

#[test]
fn a_stored_report_is_shown_and_a_damaged_one_refused() {
    let project = Project::library("");
    project.mutest(&["results"]).exits(1).says("no report");
    project.write("old.json", FORMAT_1);
    project.mutest(&["results", "--report", "old.json"]).exits(0).says("Score 30.0%").says("tests::races");
    project.write("cut.json", &FORMAT_1[..500]);
    project.mutest(&["results", "--report", "cut.json"]).exits(1).says("cut.json is damaged or cut short");
}
