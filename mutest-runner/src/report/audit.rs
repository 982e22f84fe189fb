//! Tests that cannot catch a bug, and functions that no test would miss.

use super::{Finding, MutantResult, Report, Status, TestResult};
use mutest_core::mutant::{Function, Operator};
use std::collections::HashMap;

pub const UNCHECKED_HEADING: &str = "Functions that no test checks";
pub const UNCHECKED_MEANING: &str = "Tests run them, but pass with the whole body replaced.";

/// A function whose whole body can be replaced with no test noticing.
pub struct Replaceable<'a> {
    pub file: &'a str,
    pub function: &'a Function,
    /// The first of its body mutants.
    pub mutant: &'a MutantResult,
}

/// How many hollow tests and unchecked functions an audit found.
pub fn audit_findings(report: &Report) -> usize {
    report.tests_with(Finding::ReachesNothing).len()
        + report.tests_with(Finding::ChecksNothing).len()
        + report.replaceable(Status::Survived).len()
}

impl Report {
    pub(super) fn tests_with(&self, finding: Finding) -> Vec<(&str, &TestResult)> {
        self.tests().filter(|(_, test)| test.finding == Some(finding)).collect()
    }

    /// The functions all of whose viable body mutants have this status.
    pub(super) fn replaceable(&self, status: Status) -> Vec<Replaceable<'_>> {
        let mut found = Vec::new();
        // Another shard may hold the body mutant that a test kills.
        if self.partial_shards().is_some() {
            return found;
        }
        for (path, file) in &self.files {
            let mut bodies: HashMap<&str, Vec<&MutantResult>> = HashMap::new();
            for mutant in file.mutants.iter().filter(|mutant| mutant.operator == Operator::Body) {
                if !matches!(mutant.status, Status::CompileError | Status::Ignored) {
                    bodies.entry(&mutant.function).or_default().push(mutant);
                }
            }
            found.extend(file.functions.iter().filter_map(|function| {
                let mutants = bodies.get(&*function.name)?;
                let all = mutants.iter().all(|mutant| mutant.status == status);
                all.then(|| Replaceable { file: path, function, mutant: mutants[0] })
            }));
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::{Shards, sample};
    use Status::*;

    #[test]
    fn a_function_is_unchecked_only_if_every_viable_body_mutant_survives() {
        let findings = |statuses: &[Status]| {
            let mut draft = sample::Draft::of("fn f() { 1 + 2 }");
            draft.function("f", "fn f() { 1 + 2 }");
            draft.mutant("+", "-", Killed);
            for &status in statuses {
                draft.mutant("1 + 2", "0", status).operator = Operator::Body;
            }
            audit_findings(&draft.report())
        };
        assert_eq!(findings(&[Survived, Survived, CompileError, Ignored]), 1);
        for statuses in [
            &[Survived, Killed][..],
            &[Survived, Timeout],
            &[Survived, Pending],
            &[NoCoverage],
            &[CompileError],
            &[],
        ] {
            assert_eq!(findings(statuses), 0, "{statuses:?}");
        }
    }

    #[test]
    fn one_shard_accuses_no_function() {
        let mut report = sample::shop();
        let (mutants, sources) = Default::default();
        report.mutest.shards = Some(Shards { held: vec![1], count: 2, mutants, sources });
        assert!(report.replaceable(Survived).is_empty());
    }

    #[test]
    fn flaky_tests_are_no_findings_of_an_audit() {
        assert_eq!(sample::shop().tests_with(Finding::Flaky).len(), 1);
        assert_eq!(audit_findings(&sample::shop()), 3);
    }
}
