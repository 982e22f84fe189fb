//! `report.html`, used in a browser.

use super::{FORMAT_1, markup, node};
use crate::support::Project;
use serde_json::{Value, json};

#[test]
#[ignore = "needs Node.js and Chromium"]
fn the_page_of_a_run_leads_to_its_survivors() {
    let project = Project::case("checkout");
    let run = project.mutest(&["run"]).exits(0);
    let score = run.stdout.split_once("Score ").unwrap().1.split_once(':').unwrap().0;
    let report = project.report();
    let survived = report.mutants().iter().filter(|mutant| mutant.status == "Survived").count();
    let id = report.mutant("years >= 3", "years > 3").id;
    let out = project.root.join("target/mutest");
    node::run("schema.mjs", &out, &json!({}));
    node::run(
        "page.mjs",
        &out,
        &json!({ "page": "checkout", "id": id, "score": score, "survived": survived }),
    );
}

#[test]
#[ignore = "needs Node.js and Chromium"]
fn markup_in_a_windows_file_stays_text() {
    let project = markup();
    project.mutest(&["--no-doctests"]).exits(0);
    let id = project.report().mutant("times >= 100", "times > 100").id;
    node::run("page.mjs", &project.root.join("target/mutest"), &json!({ "page": "markup", "id": id }));
}

#[test]
#[ignore = "needs Node.js and Chromium"]
fn the_page_draws_only_what_is_in_view_of_twenty_thousand_mutants() {
    let mut report: Value = serde_json::from_str(FORMAT_1).unwrap();
    let file = &mut report["files"]["src/lib.rs"];
    let source = file["source"].as_str().unwrap().to_owned();
    let (lines, originals) = (source.lines().count(), file["mutants"].as_array().unwrap().clone());
    let copy = |number: usize| {
        let mut mutant = originals[number % originals.len()].clone();
        mutant["id"] = format!("{number:012x}").into();
        for end in ["start", "end"] {
            let line = &mut mutant["location"][end]["line"];
            *line = (line.as_u64().unwrap() as usize + number / originals.len() * lines).into();
        }
        mutant
    };
    let last = copy(19_999);
    file["mutants"] = (0..20_000).map(copy).collect();
    file["source"] = source.repeat(20_000_usize.div_ceil(originals.len())).into();

    let project = Project::library("");
    project.write("large.json", report.to_string());
    project.mutest(&["merge", "large.json", "--out", "out"]).exits(0);
    let expected = json!({ "page": "large", "id": last["id"], "line": last["location"]["start"]["line"] });
    node::run("page.mjs", &project.root.join("out"), &expected);
}
