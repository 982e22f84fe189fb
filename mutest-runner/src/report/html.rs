//! `report.html`. The overview is rendered here, and the page's script draws source and mutants on demand.

use super::{
    Diagnosis, DiagnosisKind, Finding, MutantResult, Report, Status, TestId,
    audit::{UNCHECKED_HEADING, UNCHECKED_MEANING},
    store, summary,
    tally::{Grade, Tally},
    words,
};
use crate::error::{Error, Result};
use askama::Template;
use mutest_core::mutant::{Id, Location, Operator, Unmutated};
use serde::Serialize;
use std::collections::HashMap;

const STYLE: &str = include_str!("../../templates/report.css");
const SCRIPT: &str = concat!(
    include_str!("../../templates/elements.js"),
    include_str!("../../templates/highlight.js"),
    include_str!("../../templates/source.js"),
    include_str!("../../templates/detail.js"),
    include_str!("../../templates/page.js"),
);

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    report: &'a Report,
    tally: Tally,
    warnings: Vec<String>,
    notes: Vec<String>,
    statuses: Vec<(Status, usize)>,
    diagnoses: Vec<(DiagnosisKind, usize)>,
    operators: Vec<(Operator, usize)>,
    findings: Vec<Findings<'a>>,
    /// JSON that holds no `<`, so nothing in it can end its element.
    data: String,
}

struct Findings<'a> {
    heading: &'static str,
    meaning: &'static str,
    entries: Vec<Entry<'a>>,
}

/// A test or function that something was found in.
struct Entry<'a> {
    name: &'a str,
    place: String,
    evidence: Option<&'a str>,
    mutant: Option<Id>,
}

pub fn page(report: &Report) -> Result<String> {
    use {DiagnosisKind::*, Status::*};
    let statuses = [Survived, NoCoverage, Killed, Timeout, CompileError, Ignored, Pending];
    let kinds = [Boundary, WeakData, Unchecked, NotReached, Masked, Unknown];
    let page = Page {
        report,
        tally: report.tally(),
        warnings: summary::warnings(report),
        notes: summary::notes(report),
        statuses: counted(report, &statuses, |mutant| Some(mutant.status)),
        diagnoses: counted(report, &kinds, |mutant| Some(diagnosis_of(mutant)?.kind)),
        operators: counted(report, Operator::ALL, |mutant| Some(mutant.operator)),
        findings: findings(report),
        data: store::to_json(&Data::of(report)).replace('<', "\\u003c"),
    };
    page.render().map_err(|error| Error::Internal(format!("could not render report.html: {error}")))
}

impl Page<'_> {
    fn grade(&self, tally: &Tally) -> &'static str {
        match self.report.grade(tally) {
            Grade::High => "high",
            Grade::Middling => "middling",
            Grade::Low => "low",
            Grade::Unscored => "unscored",
        }
    }
}

/// An accepted mutant may keep its diagnosis, but it is no longer work to do.
fn diagnosis_of(mutant: &MutantResult) -> Option<&Diagnosis> {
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

fn findings(report: &Report) -> Vec<Findings<'_>> {
    let of_tests = Finding::ALL.map(|finding| {
        let entries = report.tests_with(finding).into_iter().map(|(file, test)| Entry {
            name: &test.name,
            place: words::test_place(file, test),
            evidence: test.evidence.as_deref(),
            mutant: None,
        });
        Findings { heading: finding.heading(), meaning: finding.meaning(), entries: entries.collect() }
    });
    let entries = report.replaceable(Status::Survived).into_iter().map(|found| Entry {
        name: &found.function.name,
        place: words::place(found.file, found.function.location.start),
        evidence: None,
        mutant: Some(found.mutant.id),
    });
    let of_functions =
        Findings { heading: UNCHECKED_HEADING, meaning: UNCHECKED_MEANING, entries: entries.collect() };
    of_tests.into_iter().chain([of_functions]).filter(|findings| !findings.entries.is_empty()).collect()
}

/// What the page's script reads.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Data<'a> {
    files: Vec<File<'a>>,
    tests: Vec<Test<'a>>,
    /// Indices into `tests`. Neighbouring mutants share their tests, so each set is stored once.
    test_sets: Vec<Vec<usize>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct File<'a> {
    path: &'a str,
    source: &'a str,
    mutants: Vec<Mutant<'a>>,
    not_mutated: &'a [Unmutated],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Mutant<'a> {
    id: Id,
    status: Status,
    operator: Operator,
    location: Location,
    replacement: &'a str,
    description: &'a str,
    function: &'a str,
    /// This and `killed_by` are indices into the sets of tests.
    covered_by: usize,
    killed_by: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diagnosis: Option<&'a Diagnosis>,
}

#[derive(Serialize)]
struct Test<'a> {
    name: &'a str,
    place: String,
}

impl<'a> Data<'a> {
    fn of(report: &'a Report) -> Self {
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
        let mut shown = |mutant: &'a MutantResult| Mutant {
            id: mutant.id,
            status: mutant.status,
            operator: mutant.operator,
            location: mutant.location,
            replacement: &mutant.replacement,
            description: &mutant.description,
            function: &mutant.function,
            covered_by: set_of(&mutant.covered_by),
            killed_by: set_of(&mutant.killed_by),
            cause: mutant.killed_how.map(|how| how.cause()),
            reason: mutant.status_reason.as_deref(),
            diagnosis: diagnosis_of(mutant),
        };
        let files = report.files.iter().map(|(path, file)| File {
            path,
            source: &file.source,
            mutants: file.mutants.iter().map(&mut shown).collect(),
            not_mutated: &file.not_mutated,
        });
        let files = files.collect();
        let tests = report
            .tests()
            .map(|(file, test)| Test { name: &test.name, place: words::test_place(file, test) });
        Self { files, tests: tests.collect(), test_sets }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::sample;

    #[test]
    fn users_text_makes_no_markup() {
        let page = page(&sample::saturated_with("\"'></script><!--<marquee>")).unwrap();
        assert!(page.contains("marquee") && !page.contains("<marquee") && !page.contains("<!--"));
        assert_eq!(page.matches("</script>").count(), 2);
    }

    #[test]
    fn mutants_with_the_same_tests_share_one_set() {
        let report = sample::shop();
        assert_eq!(Data::of(&report).test_sets, [vec![0], vec![], vec![1]]);
    }
}
