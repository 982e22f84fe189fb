//! What `cargo mutest audit` prints. It names no sound test.

use super::{BOLD, CYAN, GREEN, RED, Screen, UNSTYLED};
use crate::report::{
    Finding, Report, Status,
    audit::{UNCHECKED_HEADING, UNCHECKED_MEANING},
    audit_findings,
    words::{count, place},
};

/// The tests that cannot catch a bug, and the functions that no test would miss.
pub fn audit(report: &Report) -> String {
    let mut screen = Screen::default();
    for finding in Finding::ALL {
        screen.tests_with(report, finding);
    }
    functions(&mut screen, report, Status::Survived, UNCHECKED_HEADING, UNCHECKED_MEANING);
    let meaning = "These are gaps in coverage, and do not count as findings.";
    functions(&mut screen, report, Status::NoCoverage, "Functions that no test reaches", meaning);

    screen.gap();
    let findings = audit_findings(report);
    let style = if findings == 0 { GREEN } else { RED };
    let (tests, mutants) = (count(report.tests().count(), "test"), count(report.tally().scored(), "mutant"));
    screen.line(&[
        (style.bold(), &count(findings, "finding")),
        (UNSTYLED, &format!(" in an audit of {tests} with {mutants}.")),
    ]);
    screen.warnings(report);
    screen.0
}

fn functions(screen: &mut Screen, report: &Report, status: Status, heading: &str, meaning: &str) {
    let found = report.replaceable(status);
    if !found.is_empty() {
        screen.heading(heading, found.len(), meaning);
    }
    for found in found {
        screen.line(&[
            (UNSTYLED, &format!("  {}  ", place(found.file, found.function.location.start))),
            (BOLD, &found.function.name),
            (CYAN, &format!("  {}", found.mutant.id)),
        ]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::{sample, terminal::unstyled};

    #[test]
    fn names_hollow_tests_and_unchecked_functions() {
        assert_eq!(unstyled(&audit(&sample::shop())), include_str!("../expected/audit.txt"));
    }
}
