//! GitLab's code quality report.

use super::{Survivor, within};
use crate::report::json::{Json, object};

/// GitLab's default limit for a job's artifacts is 100 MB, which the other reports share.
const MAX_BYTES: usize = 50_000_000;

/// The file's text, and how many survivors did not fit.
pub fn issues(survivors: &[Survivor]) -> (String, usize) {
    let issues = within(MAX_BYTES, survivors.iter().map(issue));
    let left_out = survivors.len() - issues.len();
    (Json::array(issues).0 + "\n", left_out)
}

fn issue(survivor: &Survivor) -> Json {
    let mutant = survivor.mutant;
    let lines = object! { "begin": mutant.location.start.line, "end": mutant.location.end.line };
    object! {
        "description": survivor.message(),
        "check_name": format!("mutest/{}", mutant.operator),
        "fingerprint": mutant.id,
        "severity": "minor",
        "location": object! { "path": &survivor.file, "lines": lines },
    }
}

#[cfg(test)]
mod tests {
    use crate::report::{hosts::survivors, sample};
    use serde_json::{Value, json};

    #[test]
    fn each_undetected_mutant_is_one_issue() {
        let (text, left_out) = super::issues(&survivors(&sample::shop(), "backend".as_ref()));
        let issues: Vec<Value> = serde_json::from_str(&text).unwrap();
        assert_eq!((issues.len(), left_out), (7, 0));
        let expected = json!({
            "description": "Mutant cf40e1aee83d survived: replace `>=` with `>`. \
                boundary: `years >= 3` saw years = 0 and 5, never 3. Add a test with years = 3.",
            "check_name": "mutest/comparison",
            "fingerprint": "cf40e1aee83d",
            "severity": "minor",
            "location": { "path": "backend/src/lib.rs", "lines": { "begin": 3, "end": 3 } },
        });
        assert_eq!(issues[0], expected);
    }
}
