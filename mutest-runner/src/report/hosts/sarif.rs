//! SARIF 2.1.0, as GitHub's code scanning and SonarQube read it.

use super::{Survivor, over_the_limit, within};
use crate::report::{
    Report,
    json::{Json, object},
    summary,
};
use mutest_core::mutant::{Location, Operator};
use std::collections::BTreeSet;

/// GitHub keeps this many results of a run, and refuses a file with five times as many.
const MAX_RESULTS: usize = 5000;
/// GitHub takes 10 MB. This leaves room for all that is not a result.
const MAX_BYTES: usize = 9_900_000;
const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
const HELP: &str = "No test fails when this edit is made to the code. `cargo mutest show ID` tells why, \
    `cargo mutest suggest` looks for a test that does, and `cargo mutest accept` records an edit that changes nothing.";

/// The file's text, and how many survivors did not fit.
pub fn log(report: &Report, survivors: &[Survivor]) -> (String, usize) {
    let results = within(MAX_BYTES, survivors.iter().take(MAX_RESULTS).map(result));
    let left_out = survivors.len() - results.len();
    let mut warnings = summary::warnings(report);
    if left_out > 0 {
        warnings.push(format!("This file {}.", over_the_limit(left_out)));
    }
    let notifications = warnings.iter().map(|text| object! { "message": message(text) });
    let invocation = object! {
        "executionSuccessful": report.mutest.complete,
        "toolExecutionNotifications": Json::array(notifications),
    };
    let operators: BTreeSet<_> = survivors.iter().map(|survivor| survivor.mutant.operator).collect();
    let driver = object! {
        "name": "mutest",
        "version": &report.framework.version,
        "rules": Json::array(operators.into_iter().map(rule)),
    };
    let run = object! {
        "tool": object! { "driver": driver },
        "invocations": Json::array([invocation]),
        "columnKind": "utf16CodeUnits",
        "results": Json::array(results),
    };
    let log = object! { "$schema": SCHEMA, "version": "2.1.0", "runs": Json::array([run]) };
    (log.0 + "\n", left_out)
}

/// A rule is part of an alert's identity, so it is the operator, which stays, and not the diagnosis.
fn rule(operator: Operator) -> Json {
    object! {
        "id": format!("mutest/{operator}"),
        "shortDescription": message(&format!("Undetected {operator} mutant")),
        "fullDescription": message(&format!("The tests miss a deliberate bug of the {operator} family.")),
        "help": message(HELP),
        "defaultConfiguration": object! { "level": "warning" },
    }
}

fn result(survivor: &Survivor) -> Json {
    let mutant = survivor.mutant;
    let Location { start, end } = mutant.location;
    let location = object! {
        "artifactLocation": object! { "uri": uri(&survivor.file) },
        "region": object! {
            "startLine": start.line,
            "startColumn": start.column,
            "endLine": end.line,
            "endColumn": end.column,
        },
    };
    object! {
        "ruleId": format!("mutest/{}", mutant.operator),
        "level": "warning",
        "message": message(&survivor.message()),
        "locations": Json::array([object! { "physicalLocation": location }]),
        "partialFingerprints": object! {
            // The only one that GitHub reads. Its own would be the same for all the mutants of a line.
            "primaryLocationLineHash": format!("{}:1", mutant.id),
            "mutantId/v1": mutant.id,
        },
        "properties": object! {
            "status": mutant.status,
            "function": &mutant.function,
            "diagnosis": mutant.diagnosis.as_ref().map(|diagnosis| diagnosis.kind),
        },
    }
}

/// In SARIF's plain text, `{0}` is a placeholder and `[a](b)` a link.
fn message(text: &str) -> Json {
    object! { "text": text.replace('{', "{{").replace('}', "}}").replace("](", "] (") }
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
    use crate::report::{Status, hosts::survivors, sample};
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
        assert_eq!(message("{0} calls[0](1)").0, r#"{"text":"{{0}} calls[0] (1)"}"#);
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
