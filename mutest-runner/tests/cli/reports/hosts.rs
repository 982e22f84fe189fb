//! What code hosts read.

use super::{node, released};
use crate::support::{Project, repository};
use serde_json::{Value, json};

const FILES: [&str; 2] = ["report.sarif", "gl-code-quality-report.json"];

/// The fingerprint, path and line of each finding, which both files must agree on.
fn findings(project: &Project, folder: &str) -> Vec<(String, String, u64)> {
    let [sarif, gitlab] =
        FILES.map(|name| serde_json::from_str::<Value>(&project.read(&format!("{folder}/{name}"))).unwrap());
    let read = |list: &Value, [id, path, line]: [&str; 3]| {
        let text = |item: &Value, pointer| item.pointer(pointer).unwrap().as_str().unwrap().to_owned();
        let finding =
            |item: &Value| (text(item, id), text(item, path), item.pointer(line).unwrap().as_u64().unwrap());
        let mut findings: Vec<_> = list.as_array().unwrap().iter().map(finding).collect();
        findings.sort();
        findings
    };
    let findings = read(&gitlab, ["/fingerprint", "/location/path", "/location/lines/begin"]);
    let in_sarif = [
        "/partialFingerprints/mutantId~1v1",
        "/locations/0/physicalLocation/artifactLocation/uri",
        "/locations/0/physicalLocation/region/startLine",
    ];
    assert_eq!(read(&sarif["runs"][0]["results"], in_sarif), findings);
    findings
}

#[test]
fn a_run_a_merge_and_a_stored_report_give_each_undetected_mutant_to_the_hosts() {
    let project = Project::library(
        "pub fn fee(items: u32) -> u32 {\n    items * 3\n}\n#[test]\nfn it() {\n    fee(1);\n}\n",
    );
    let run = |flags: &[&str]| project.mutest(&[&["--no-doctests"], flags].concat()).exits(0);
    let whole = run(&["--format", "sarif,gitlab"]).says("report.sarif");
    assert!(whole.stdout.ends_with(": cargo mutest suggest\n"), "{}", whole.stdout);
    let found = findings(&project, "target/mutest");
    let mut survivors = Vec::from_iter(
        project.report().mutants().into_iter().filter(|it| it.status == "Survived").map(|it| it.id),
    );
    survivors.sort();
    assert_eq!(Vec::from_iter(found.iter().map(|it| it.0.clone())), survivors);

    project.write("mutest.toml", "format = ['sarif', 'gitlab']\n");
    run(&["--shard", "1/1", "--out", "target/shard"]);
    project
        .mutest(&["merge", "target/shard", "--out", "target/all"])
        .exits(0)
        .says("suggest --report target/all");
    assert_eq!(
        [findings(&project, "target/shard"), findings(&project, "target/all")],
        [found.clone(), found]
    );

    project.write("old.json", released::REPORT);
    project
        .mutest(&["results", "--report", "old.json", "--out", "old", "--format", "sarif,gitlab,html"])
        .exits(0);
    assert_eq!(findings(&project, "old").len(), 13);
    assert!(project.read("old/report.html").contains("score 56.7%"));
    project.mutest(&["results", "--format", "junit"]).exits(1).says("the formats are sarif, gitlab");
}

#[test]
#[ignore = "needs Node.js"]
fn the_sarif_validates_against_its_schema() {
    let project = Project::empty();
    project.write("report.json", released::REPORT.replace("src/lib.rs", "src/größe [1].rs"));
    project.mutest(&["results", "--report", "report.json", "--format", "sarif"]).exits(0);
    node::run("sarif.mjs", &project.root, &json!({}));
}

#[test]
#[ignore = "needs Node.js"]
fn the_workflows_and_the_action_are_well_formed() {
    node::run("workflows.mjs", repository(), &json!({}));
}
