//! The figures and words of the page, made here so that they are the terminal's too.

use crate::report::{
    Diagnosis, DiagnosisKind, Finding, MutantResult, Report, Status,
    audit::{UNCHECKED_HEADING, UNCHECKED_MEANING},
    json::{Json, object},
    tally::Tally,
    words,
};

pub fn figures(report: &Report, tally: Tally) -> Json {
    object! {
        "score": tally.score().to_string(),
        "reached": tally.reached().to_string(),
        "byAssertions": tally.by_assertions().to_string(),
        "grade": report.grade(&tally),
        "scored": tally.scored(),
        "detected": tally.detected(),
        "survived": tally.survived,
        "notReached": tally.not_reached,
    }
}

/// The statuses that occur, those that need work first.
pub fn statuses(report: &Report) -> Json {
    use Status::*;
    let all = [Survived, NoCoverage, Killed, Timeout, CompileError, Ignored, Pending];
    Json::array(all.into_iter().filter_map(|status| {
        let mutants = report.count_where(|mutant| mutant.status == status);
        (mutants > 0).then(|| object! { "name": status, "label": status.label(), "mutants": mutants })
    }))
}

/// The kinds of diagnosis that occur.
pub fn diagnoses(report: &Report) -> Json {
    use DiagnosisKind::*;
    let all = [Boundary, WeakData, Unchecked, NotReached, Masked, Unknown];
    Json::array(all.into_iter().filter_map(|kind| {
        let mutants = report.count_where(|mutant| diagnosis_of(mutant).is_some_and(|it| it.kind == kind));
        (mutants > 0).then(|| object! { "name": kind, "advice": kind.advice(), "mutants": mutants })
    }))
}

/// An accepted mutant may keep its diagnosis, but it is no longer work to do.
pub fn diagnosis_of(mutant: &MutantResult) -> Option<&Diagnosis> {
    mutant.diagnosis.as_ref().filter(|_| mutant.status.is_undetected())
}

/// The tests and functions that something was found in, by what that is.
pub fn findings(report: &Report) -> Json {
    let mut sections = Vec::new();
    for finding in Finding::ALL {
        let tests = report.tests_with(finding).into_iter().map(|(file, test)| {
            object! { "name": &test.name, "place": words::test_place(file, test), "evidence": &test.evidence }
        });
        sections.extend(section(finding.heading(), finding.meaning(), tests.collect()));
    }
    let functions = report.replaceable(Status::Survived).into_iter().map(|found| {
        let place = words::place(found.file, found.function.location.start);
        object! { "name": &found.function.name, "place": place, "mutant": found.mutant.id }
    });
    sections.extend(section(UNCHECKED_HEADING, UNCHECKED_MEANING, functions.collect()));
    Json::array(sections)
}

fn section(heading: &str, meaning: &str, entries: Vec<Json>) -> Option<Json> {
    (!entries.is_empty())
        .then(|| object! { "heading": heading, "meaning": meaning, "entries": Json::array(entries) })
}
