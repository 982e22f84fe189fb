//! SARIF 2.1.0, as GitHub's code scanning and SonarQube read it.

use super::{Survivor, over_the_limit, within};
use crate::report::{DiagnosisKind, Report, Status, store, summary};
use mutest_core::mutant::{Id, Operator};
use serde::Serialize;
use std::collections::BTreeSet;

/// GitHub keeps this many results of a run, and refuses a file with five times as many.
const MAX_RESULTS: usize = 5000;
/// GitHub takes 10 MB. This leaves room for all that is not a result.
const MAX_BYTES: usize = 9_900_000;
const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
const HELP: &str = "No test fails when this edit is made to the code. `cargo mutest show ID` tells why, \
    `cargo mutest suggest` looks for a test that does, and `cargo mutest accept` records an edit that changes nothing.";

#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run<'a>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<'a> {
    tool: Tool<'a>,
    invocations: [Invocation; 1],
    column_kind: &'static str,
    results: Vec<Finding<'a>>,
}

#[derive(Serialize)]
struct Tool<'a> {
    driver: Driver<'a>,
}

#[derive(Serialize)]
struct Driver<'a> {
    name: &'a str,
    version: &'a str,
    rules: Vec<Rule>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Rule {
    id: String,
    short_description: Message,
    full_description: Message,
    help: Message,
    default_configuration: Configuration,
}

#[derive(Serialize)]
struct Configuration {
    level: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Invocation {
    execution_successful: bool,
    tool_execution_notifications: Vec<Notification>,
}

#[derive(Serialize)]
struct Notification {
    message: Message,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Finding<'a> {
    rule_id: String,
    level: &'static str,
    message: Message,
    locations: [Location; 1],
    partial_fingerprints: Fingerprints,
    properties: Properties<'a>,
}

#[derive(Serialize)]
struct Message {
    text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Location {
    physical_location: PhysicalLocation,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PhysicalLocation {
    artifact_location: Artifact,
    region: Region,
}

#[derive(Serialize)]
struct Artifact {
    uri: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: u32,
    start_column: u32,
    end_line: u32,
    end_column: u32,
}

#[derive(Serialize)]
struct Fingerprints {
    /// The only one that GitHub reads. Its own would be the same for all the mutants of a line.
    #[serde(rename = "primaryLocationLineHash")]
    for_github: String,
    #[serde(rename = "mutantId/v1")]
    id: Id,
}

#[derive(Serialize)]
struct Properties<'a> {
    status: Status,
    function: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    diagnosis: Option<DiagnosisKind>,
}

/// The file's text, and how many survivors did not fit.
pub fn log(report: &Report, survivors: &[Survivor]) -> (String, usize) {
    let results = within(MAX_BYTES, survivors.iter().take(MAX_RESULTS).map(finding));
    let left_out = survivors.len() - results.len();
    let cut = (left_out > 0).then(|| format!("This file {}.", over_the_limit(left_out)));
    let warnings = summary::warnings(report).into_iter().chain(cut);
    let invocation = Invocation {
        execution_successful: report.mutest.complete,
        tool_execution_notifications: warnings.map(|text| Notification { message: message(&text) }).collect(),
    };
    let operators: BTreeSet<_> = survivors.iter().map(|survivor| survivor.mutant.operator).collect();
    let rules = operators.into_iter().map(rule).collect();
    let tool = Tool { driver: Driver { name: "mutest", version: &report.framework.version, rules } };
    let run = Run { tool, invocations: [invocation], column_kind: "utf16CodeUnits", results };
    (store::to_json(&Log { schema: SCHEMA, version: "2.1.0", runs: [run] }) + "\n", left_out)
}

/// A rule is part of an alert's identity, so it is the operator, which stays, and not the diagnosis.
fn rule(operator: Operator) -> Rule {
    Rule {
        id: format!("mutest/{operator}"),
        short_description: message(&format!("Undetected {operator} mutant")),
        full_description: message(&format!("The tests miss a deliberate bug of the {operator} family.")),
        help: message(HELP),
        default_configuration: Configuration { level: "warning" },
    }
}

fn finding<'a>(survivor: &Survivor<'a>) -> Finding<'a> {
    let mutant = survivor.mutant;
    let (start, end) = (mutant.location.start, mutant.location.end);
    let region = Region {
        start_line: start.line,
        start_column: start.column,
        end_line: end.line,
        end_column: end.column,
    };
    let artifact_location = Artifact { uri: uri(&survivor.file) };
    Finding {
        rule_id: format!("mutest/{}", mutant.operator),
        level: "warning",
        message: message(&survivor.message()),
        locations: [Location { physical_location: PhysicalLocation { artifact_location, region } }],
        partial_fingerprints: Fingerprints { for_github: format!("{}:1", mutant.id), id: mutant.id },
        properties: Properties {
            status: mutant.status,
            function: &mutant.function,
            diagnosis: mutant.diagnosis.as_ref().map(|diagnosis| diagnosis.kind),
        },
    }
}

/// In SARIF's plain text, `{0}` is a placeholder and `[a](b)` a link.
fn message(text: &str) -> Message {
    Message { text: text.replace('{', "{{").replace('}', "}}").replace("](", "] (") }
}

fn uri(path: &str) -> String {
    let is_safe = |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte);
    path.bytes()
        .map(|byte| if is_safe(byte) { char::from(byte).into() } else { format!("%{byte:02X}") })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::{hosts::survivors, sample};
    use serde_json::{Value, json};

    fn run_of(report: &Report) -> Value {
        let (text, _) = log(report, &survivors(report, "a b/é".as_ref()));
        assert!(text.len() < 10_000_000);
        serde_json::from_str::<Value>(&text).unwrap()["runs"][0].take()
    }

    #[test]
    fn a_result_has_its_place_its_diagnosis_and_its_id_as_fingerprint() {
        let run = run_of(&sample::shop());
        let result = &run["results"][0];
        let place = json!({
            "artifactLocation": { "uri": "a%20b/%C3%A9/src/lib.rs" },
            "region": { "startLine": 3, "startColumn": 14, "endLine": 3, "endColumn": 16 },
        });
        assert_eq!(result["locations"][0]["physicalLocation"], place);
        assert_eq!(result["partialFingerprints"]["primaryLocationLineHash"], "cf40e1aee83d:1");
        assert!(result["message"]["text"].as_str().unwrap().ends_with("Add a test with years = 3."));
        assert_eq!(run["results"].as_array().unwrap().len(), 7);
    }

    #[test]
    fn code_is_neither_a_placeholder_nor_a_link() {
        assert_eq!(message("{0} calls[0](1)").text, "{{0}} calls[0] (1)");
    }

    #[test]
    fn a_log_over_githubs_limits_is_cut_and_says_so() {
        let mut draft = sample::Draft::of("x");
        for number in 0..MAX_RESULTS + 2 {
            draft.mutant("x", &number.to_string(), Status::Survived);
        }
        let run = run_of(&draft.report());
        assert_eq!(run["results"].as_array().unwrap().len(), MAX_RESULTS);
        assert!(run["invocations"].to_string().contains("leaves out 2 undetected mutants"));
    }
}
