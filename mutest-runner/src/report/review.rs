//! What `gate` and `compare` found in a change.

use mutest_core::mutant::Id;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Review {
    pub findings: Vec<ReviewFinding>,
    pub differences: Vec<Difference>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ReviewFinding {
    pub kind: String,
    /// Otherwise it is advice.
    pub blocks: bool,
    pub file: String,
    pub line: u32,
    pub message: String,
    pub fix: String,
    pub mutants: Vec<Id>,
}

/// An input on which the code before a change and after it differ.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Difference {
    pub file: String,
    pub function: String,
    pub line: u32,
    pub input: String,
    pub before: String,
    pub after: String,
    /// A test that pins the old behaviour.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
}

/// What people are shown for a finding's `kind`.
pub fn label_of(kind: &str) -> &str {
    match kind {
        "changed-behaviour" => "Unnoticed",
        "lost-kill" => "Lost kill",
        "not-run" => "Not run",
        "untested" => "Untested",
        "exemption" => "Exemption",
        "not-judged" => "Not judged",
        "indistinguishable" => "Alike",
        "not-compared" => "Not compared",
        "old-gap" => "Old gap",
        _ => kind,
    }
}
