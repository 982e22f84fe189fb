//! `report.html`, used in a browser.

use super::{FORMAT_1, markup, node, released};
use crate::support::Project;
use serde_json::{Value, json};

#[test]
#[ignore = "needs Node.js"]
fn the_pages_modules_pass_their_tests() {
    node::run("modules.mjs", "".as_ref(), &json!({}));
}

/// One browser serves all the checks, since starting it is what takes time.
#[test]
#[ignore = "needs Node.js and Chromium"]
fn every_view_and_control_works_in_a_browser() {
    let project = Project::case("checkout");
    let run = project.mutest(&["run", "--out", "target/plain"]).exits(0);
    let score = run.stdout.rsplit_once("Score ").unwrap().1.split_once(':').unwrap().0;
    node::run("schema.mjs", &project.root.join("target/plain"), &json!({}));
    project.mutest(&["audit", "--out", "target/audited"]).exits(0);
    let render = |folder: &str, report: &str| {
        project.write(format!("target/{folder}/report.json"), report);
        project.mutest(&["results", "--report", &format!("target/{folder}"), "--format", "html"]).exits(0);
    };

    let mut report = project.report_at("target/plain/report.json");
    let (id, other) =
        (report.mutant("years >= 3", "years > 3").id, report.mutant("years >= 3", "years >= 4").id);
    let code = "#[test]\nfn third_year() {\n    assert_eq!(loyalty_discount(10, 3), 1); // <img src=x>\n}";
    let test = json!({
        "name": "third_year", "file": "src/orders.rs", "line": 1, "input": "loyalty_discount(10, 3)",
        "code": code, "blindCode": "", "kills": [id],
    });
    let in_vain = json!({ "id": other, "tries": 900, "reached": 900 });
    report.0["mutest"]["suggestions"] = json!({ "tests": [test], "noInputFound": [in_vain] });
    render("suggested", &report.0.to_string());

    let markup = markup();
    markup.mutest(&["--no-doctests"]).exits(0);
    render("markup", &markup.read("target/mutest/report.json"));
    render("released", released::REPORT);
    let large = repeated(40_000);
    render("large", &large.to_string());

    let last = &large["files"]["src/lib.rs"]["mutants"][39_999];
    let expected = json!({
        "id": id, "score": score, "suggestedCode": code, "searchedInVain": other,
        "markupId": markup.report().mutant("times >= 100", "times > 100").id,
        "large": { "id": last["id"], "line": last["location"]["start"]["line"] },
    });
    node::run("page.mjs", &project.root.join("target"), &expected);
}

/// A stored report with its one file repeated until it has so many mutants.
fn repeated(mutants: usize) -> Value {
    let mut report: Value = serde_json::from_str(FORMAT_1).unwrap();
    let file = &mut report["files"]["src/lib.rs"];
    let source = file["source"].as_str().unwrap().to_owned();
    let (lines, copies) =
        (source.lines().count(), mutants.div_ceil(file["mutants"].as_array().unwrap().len()));
    for (list, name) in [("mutants", "function"), ("functions", "name")] {
        let originals = file[list].as_array().unwrap().clone();
        let copy = |number: usize| {
            let (mut item, copy) = (originals[number % originals.len()].clone(), number / originals.len());
            item["id"] = format!("{number:012x}").into();
            item[name] = format!("{}_{copy}", item[name].as_str().unwrap()).into();
            for end in ["start", "end"] {
                let line = &mut item["location"][end]["line"];
                *line = (line.as_u64().unwrap() as usize + copy * lines).into();
            }
            item
        };
        file[list] = (0..mutants.min(copies * originals.len())).map(copy).collect();
    }
    file["source"] = source.repeat(copies).into();
    report
}
