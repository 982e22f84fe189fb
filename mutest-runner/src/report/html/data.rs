//! What the page's script reads.

use super::{
    Prose,
    overview::{self, DiagnosisCount, Figures, Findings, StatusCount},
    review::ReviewData,
};
use crate::report::{
    DiagnosisKind, Finding, FoundPanic, MutantResult, Observed, Report, SourceFile, Status, SuggestedTest,
    TestId, command, summary, tally::Tally, words,
};
use mutest_core::mutant::{Id, Location, Operator, Unmutated};
use serde::Serialize;
use std::collections::{HashMap, HashSet};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Data<'a> {
    tally: Figures,
    warnings: Vec<Prose<'a>>,
    notes: Vec<Prose<'a>>,
    statuses: Vec<StatusCount>,
    diagnoses: Vec<DiagnosisCount>,
    findings: Vec<Findings<'a>>,
    audited: bool,
    review: Option<ReviewData<'a>>,
    panics: &'a [FoundPanic],
    /// What follows the mutant in the command that judges it again.
    rerun_arguments: String,
    files: Vec<File<'a>>,
    tests: Vec<Test<'a>>,
    /// Indices into `tests`. Neighbouring mutants share their tests, so each set is stored once.
    test_sets: Vec<Vec<usize>>,
    suggested_tests: &'a [SuggestedTest],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct File<'a> {
    path: &'a str,
    source: &'a str,
    tally: Figures,
    functions: Vec<Function<'a>>,
    mutants: Vec<Mutant<'a>>,
    not_mutated: &'a [Unmutated],
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    line: u32,
    tally: Figures,
    /// Tests pass with its whole body replaced.
    unchecked: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Mutant<'a> {
    id: Id,
    status: Status,
    operator: Operator,
    /// The line and column of its start, then of its end.
    location: [u32; 4],
    replacement: &'a str,
    description: Prose<'a>,
    function: &'a str,
    /// This and `killed_by` are indices into the sets of tests.
    covered_by: usize,
    killed_by: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<Prose<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diagnosis: Option<Diagnosis<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    no_input_found: Option<Prose<'a>>,
}

#[derive(Serialize)]
struct Diagnosis<'a> {
    kind: DiagnosisKind,
    message: Prose<'a>,
    observed: &'a [Observed],
}

#[derive(Serialize)]
struct Test<'a> {
    id: TestId,
    name: &'a str,
    place: String,
    target: &'a str,
    finding: Option<Finding>,
    evidence: Option<&'a str>,
}

impl<'a> Data<'a> {
    pub fn of(report: &'a Report) -> Self {
        let test_index: HashMap<_, _> =
            report.tests().enumerate().map(|(index, (_, test))| (test.id, index)).collect();
        let mut test_sets = Vec::new();
        let mut set_index = HashMap::new();
        let mut set_of = |ids: &'a [TestId]| {
            *set_index.entry(ids).or_insert_with(|| {
                test_sets.push(ids.iter().filter_map(|id| test_index.get(id).copied()).collect());
                test_sets.len() - 1
            })
        };
        let searches: HashMap<_, _> =
            report.mutest.suggestions.no_input_found.iter().map(|search| (search.id, search)).collect();
        let mut shown = |mutant: &'a MutantResult| {
            let Location { start, end } = mutant.location;
            let search = searches.get(&mutant.id).filter(|_| mutant.status.is_undetected());
            Mutant {
                id: mutant.id,
                status: mutant.status,
                operator: mutant.operator,
                location: [start.line, start.column, end.line, end.column],
                replacement: &mutant.replacement,
                description: Prose::of(&mutant.description),
                function: &mutant.function,
                covered_by: set_of(&mutant.covered_by),
                killed_by: set_of(&mutant.killed_by),
                cause: mutant.killed_how.map(|how| how.cause()),
                reason: mutant.status_reason.as_ref().map(Prose::of),
                diagnosis: overview::diagnosis_of(mutant).map(|diagnosis| Diagnosis {
                    kind: diagnosis.kind,
                    message: Prose::of(&diagnosis.message),
                    observed: &diagnosis.observed,
                }),
                no_input_found: search.map(|search| Prose::of(search.message())),
            }
        };
        let unchecked: HashSet<_> =
            report.replaceable(Status::Survived).iter().map(|it| it.mutant.id).collect();
        let files = report.files.iter().map(|(path, file)| File {
            path,
            source: &file.source,
            tally: Figures::of(report, Tally::of(&file.mutants)),
            functions: functions(report, file, &unchecked),
            mutants: file.mutants.iter().map(&mut shown).collect(),
            not_mutated: &file.not_mutated,
        });
        let files = files.collect();
        let tests = report.tests().map(|(file, test)| Test {
            id: test.id,
            name: &test.name,
            place: words::test_place(file, test),
            target: &test.target,
            finding: test.finding,
            evidence: test.evidence.as_deref(),
        });
        let notes = summary::unjudged(report).into_iter().chain(summary::notes(report));
        Self {
            tally: Figures::of(report, report.tally()),
            warnings: summary::warnings(report).into_iter().map(Prose::of).collect(),
            notes: notes.chain(provenance(report)).map(Prose::of).collect(),
            statuses: overview::statuses(report),
            diagnoses: overview::diagnoses(report),
            findings: overview::findings(report),
            audited: report.mutest.audited && report.mutest.complete,
            review: report.mutest.review.as_ref().map(ReviewData::of),
            panics: &report.mutest.suggestions.panics,
            rerun_arguments: command::rerun(&report.mutest.scope, &[], false).replacen(
                "cargo mutest run",
                "",
                1,
            ),
            files,
            tests: tests.collect(),
            test_sets,
            suggested_tests: &report.mutest.suggestions.tests,
        }
    }
}

/// The functions that have mutants. `unchecked` holds a mutant of each that no test checks.
fn functions<'a>(report: &Report, file: &'a SourceFile, unchecked: &HashSet<Id>) -> Vec<Function<'a>> {
    let mut by_name: HashMap<&str, Vec<_>> = HashMap::new();
    for mutant in &file.mutants {
        by_name.entry(&mutant.function).or_default().push(mutant);
    }
    let functions = file.functions.iter().filter_map(|function| {
        let mutants = by_name.remove(&*function.name)?;
        Some(Function {
            name: &function.name,
            line: function.location.start.line,
            unchecked: mutants.iter().any(|mutant| unchecked.contains(&mutant.id)),
            tally: Figures::of(report, Tally::of(mutants)),
        })
    });
    functions.collect()
}

fn provenance(report: &Report) -> Option<String> {
    report.tests().next()?;
    Some(format!(
        "Judged by {} in {}, with seed {} and mutest {}.",
        words::count(report.tests().count(), "test"),
        report.mutest.targets.join(", "),
        report.mutest.seed,
        report.framework.version,
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::sample;

    #[test]
    fn mutants_with_the_same_tests_share_one_set() {
        let report = sample::shop();
        assert_eq!(Data::of(&report).test_sets, [vec![0], vec![], vec![1]]);
    }
}
