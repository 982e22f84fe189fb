//! The figures and words of the page, made here so that they are the terminal's too.

use crate::report::{
    Diagnosis, DiagnosisKind, Finding, MutantResult, Report, Status,
    audit::{UNCHECKED_HEADING, UNCHECKED_MEANING},
    tally::{Grade, Tally},
    words,
};
use mutest_core::mutant::Id;
use serde::Serialize;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Figures {
    score: String,
    reached: String,
    by_assertions: String,
    grade: Grade,
    scored: usize,
    detected: usize,
    survived: usize,
    not_reached: usize,
}

impl Figures {
    pub fn of(report: &Report, tally: Tally) -> Self {
        Self {
            score: tally.score().to_string(),
            reached: tally.reached().to_string(),
            by_assertions: tally.by_assertions().to_string(),
            grade: report.grade(&tally),
            scored: tally.scored(),
            detected: tally.detected(),
            survived: tally.survived,
            not_reached: tally.not_reached,
        }
    }
}

#[derive(Serialize)]
pub struct StatusCount {
    name: Status,
    label: &'static str,
    mutants: usize,
}

/// The statuses that occur, those that need work first.
pub fn statuses(report: &Report) -> Vec<StatusCount> {
    use Status::*;
    let all = [Survived, NoCoverage, Killed, Timeout, CompileError, Ignored, Pending];
    let counts = counted(report, &all, |mutant| Some(mutant.status));
    counts.into_iter().map(|(name, mutants)| StatusCount { name, label: name.label(), mutants }).collect()
}

#[derive(Serialize)]
pub struct DiagnosisCount {
    name: DiagnosisKind,
    advice: &'static str,
    mutants: usize,
}

pub fn diagnoses(report: &Report) -> Vec<DiagnosisCount> {
    use DiagnosisKind::*;
    let all = [Boundary, WeakData, Unchecked, NotReached, Masked, Unknown];
    let counts = counted(report, &all, |mutant| Some(diagnosis_of(mutant)?.kind));
    counts
        .into_iter()
        .map(|(name, mutants)| DiagnosisCount { name, advice: name.advice(), mutants })
        .collect()
}

/// An accepted mutant may keep its diagnosis, but it is no longer work to do.
pub fn diagnosis_of(mutant: &MutantResult) -> Option<&Diagnosis> {
    mutant.diagnosis.as_ref().filter(|_| mutant.status.is_undetected())
}

/// Those of the values that some mutant has, each with how many have it.
fn counted<T: Copy + PartialEq>(
    report: &Report,
    values: &[T],
    of: fn(&MutantResult) -> Option<T>,
) -> Vec<(T, usize)> {
    let count = |value| report.results().filter(|(_, mutant)| of(mutant) == Some(value)).count();
    values.iter().map(|&value| (value, count(value))).filter(|(_, count)| *count > 0).collect()
}

#[derive(Serialize)]
pub struct Findings<'a> {
    heading: &'static str,
    meaning: &'static str,
    entries: Vec<Row<'a>>,
}

/// A test or function that something was found in.
#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    place: String,
    evidence: Option<&'a str>,
    mutant: Option<Id>,
}

pub fn findings(report: &Report) -> Vec<Findings<'_>> {
    let of_tests = Finding::ALL.map(|finding| {
        let entries = report.tests_with(finding).into_iter().map(|(file, test)| Row {
            name: &test.name,
            place: words::test_place(file, test),
            evidence: test.evidence.as_deref(),
            mutant: None,
        });
        Findings { heading: finding.heading(), meaning: finding.meaning(), entries: entries.collect() }
    });
    let entries = report.replaceable(Status::Survived).into_iter().map(|found| Row {
        name: &found.function.name,
        place: words::place(found.file, found.function.location.start),
        evidence: None,
        mutant: Some(found.mutant.id),
    });
    let of_functions =
        Findings { heading: UNCHECKED_HEADING, meaning: UNCHECKED_MEANING, entries: entries.collect() };
    of_tests.into_iter().chain([of_functions]).filter(|findings| !findings.entries.is_empty()).collect()
}
