//! `report.html`, used in a browser.

use super::{FORMAT_1, markup, node, released};
use crate::support::Project;
use serde_json::{Value, json};

const GENERIC_METHOD: &str = "pub struct Token<'a>(char, pub &'a str);
impl<'a> Token<'a> {
    pub fn is_tick(&self) -> bool { self.0 == '`' }
}
#[test]
fn ticks() { assert!(Token('`', \"\").is_tick()); }
";

const LONG_LINE: &str = "pub fn is_bulky(weight_in_grams: u32, width_in_centimetres: u32, height_in_centimetres: u32) -> bool {
    weight_in_grams > 30_000 || width_in_centimetres > 200 || weight_in_grams < 10 || height_in_centimetres >= 100
}
#[test]
fn light_parcels() { assert!(!is_bulky(20, 1, 1)); }
";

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

    let line = &report.mutant("years >= 3", "years > 3").json["location"]["start"]["line"];
    report.0["mutest"]["review"] = json!({
        "findings": [
            { "kind": "old-gap", "blocks": false, "file": "Cargo.toml", "message": "It was there before." },
            { "kind": "untested", "blocks": true, "file": "src/orders.rs", "line": line, "message": "`<img>` is new.", "fix": "Add:\nassert!(a < b);", "mutants": [id] },
            { "kind": "changed-behaviour", "file": "src/told.rs", "line": 7, "message": "It differs." },
        ],
        "differences": [{
            "file": "src/orders.rs", "function": "loyalty_discount",
            "input": "loyalty_discount(10, 3)", "before": "1", "after": "<img src=x>",
        }, { "file": "src/told.rs", "line": 7 }],
    });
    report.0["mutest"]["suggestions"]["panics"] = json!([
        { "input": "refund(0, 1)", "message": "<img> overflowed", "file": "src/orders.rs", "line": 1, "notUnder": [other] },
    ]);
    render("reviewed", &report.0.to_string());
    for part in ["/files", "/testFiles", "/mutest/suggestions"] {
        *report.0.pointer_mut(part).unwrap() = json!({});
    }
    report.0["mutest"]["review"]["findings"] = json!([]);
    report.0["mutest"]["review"]["differences"].as_array_mut().unwrap().pop();
    render("compared", &report.0.to_string());

    let awkward = Project::library("pub mod left;\npub mod right;\n");
    awkward.write("src/left/mod.rs", GENERIC_METHOD);
    awkward.write("src/right/mod.rs", LONG_LINE);
    awkward.mutest(&["audit", "--no-doctests", "--strict", "--out", "target/audited"]).exits(0);
    awkward.mutest(&["--no-doctests"]).exits(0);
    let mut clean = awkward.report();
    clean.0["mutest"]["audited"] =
        awkward.report_at("target/audited/report.json").0["mutest"]["audited"].take();
    render("awkward", &clean.0.to_string());

    let markup = markup();
    markup.mutest(&["--no-doctests"]).exits(0);
    render("markup", &markup.read("target/mutest/report.json"));
    render("released", released::REPORT);
    let large = repeated(40_000);
    render("large", &large.to_string());

    let last = &large["files"]["src/lib.rs"]["mutants"][39_999];
    let expected = json!({
        "id": id, "score": score, "suggestedCode": code, "searchedInVain": other,
        "farRightId": clean.mutant("height_in_centimetres >= 100", "height_in_centimetres > 100").id,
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
