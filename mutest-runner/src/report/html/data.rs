//! What the page's script reads.
//!
//! It gets each sentence with `code in ticks` as its parts, of which every second is code.

use super::overview;
use crate::report::{
    MutantResult, NoInputFound, Report, SourceFile, Status, TestId, TestResult, command,
    json::{Json, object},
    markdown::prose_parts,
    review::{Review, ReviewFinding, label_of},
    summary,
    tally::Tally,
    words,
};
use mutest_core::mutant::{Id, Location};
use std::collections::{HashMap, HashSet};

pub fn of(report: &Report) -> Json {
    let run = &report.mutest;
    let mut test_sets = TestSets::of(report);
    let files = files(report, &mut test_sets);
    let notes = summary::unjudged(report).into_iter().chain(summary::notes(report)).chain(provenance(report));
    object! {
        "tally": overview::figures(report, report.tally()),
        "warnings": sentences(summary::warnings(report)),
        "notes": sentences(notes.collect()),
        "statuses": overview::statuses(report),
        "diagnoses": overview::diagnoses(report),
        "findings": overview::findings(report),
        "audited": run.audited && run.complete,
        "review": Json::optional(run.review.as_ref().map(review)),
        "panics": &run.suggestions.panics,
        // What follows the mutant in the command that judges it again.
        "rerunArguments": command::rerun(&run.scope, &[], false).replacen("cargo mutest run", "", 1),
        "files": files,
        "tests": Json::array(report.tests().map(test)),
        "testSets": test_sets.sets,
        "suggestedTests": &run.suggestions.tests,
    }
}

/// Neighbouring mutants share their tests, so each set is stored once.
#[derive(Default)]
struct TestSets<'a> {
    /// Each holds indices into the page's tests.
    sets: Vec<Vec<usize>>,
    set_indices: HashMap<&'a [TestId], usize>,
    test_indices: HashMap<TestId, usize>,
}

impl<'a> TestSets<'a> {
    fn of(report: &Report) -> Self {
        let test_indices = report.tests().enumerate().map(|(index, (_, test))| (test.id, index)).collect();
        Self { test_indices, ..Self::default() }
    }

    fn index_of(&mut self, ids: &'a [TestId]) -> usize {
        *self.set_indices.entry(ids).or_insert_with(|| {
            self.sets.push(ids.iter().filter_map(|id| self.test_indices.get(id).copied()).collect());
            self.sets.len() - 1
        })
    }
}

fn files<'a>(report: &'a Report, test_sets: &mut TestSets<'a>) -> Json {
    let searches: HashMap<_, _> =
        report.mutest.suggestions.no_input_found.iter().map(|search| (search.id, search)).collect();
    let unchecked = report.replaceable(Status::Survived).iter().map(|it| it.mutant.id).collect();
    Json::array(report.files.iter().map(|(path, file)| {
        let mutants = file.mutants.iter().map(|it| mutant(it, searches.get(&it.id).copied(), test_sets));
        object! {
            "path": path,
            "source": &file.source,
            "tally": overview::figures(report, Tally::of(&file.mutants)),
            "functions": functions(report, file, &unchecked),
            "mutants": Json::array(mutants),
            "notMutated": &file.not_mutated,
        }
    }))
}

/// The functions that have mutants. `unchecked` holds a mutant of each that no test checks.
fn functions(report: &Report, file: &SourceFile, unchecked: &HashSet<Id>) -> Json {
    let mut by_name: HashMap<&str, Vec<_>> = HashMap::new();
    for mutant in &file.mutants {
        by_name.entry(&mutant.function).or_default().push(mutant);
    }
    Json::array(file.functions.iter().filter_map(|function| {
        let mutants = by_name.remove(&*function.name)?;
        Some(object! {
            "name": &function.name,
            "line": function.location.start.line,
            "tally": overview::figures(report, Tally::of(mutants.iter().copied())),
            "unchecked": mutants.iter().any(|mutant| unchecked.contains(&mutant.id)),
        })
    }))
}

fn mutant<'a>(mutant: &'a MutantResult, search: Option<&NoInputFound>, test_sets: &mut TestSets<'a>) -> Json {
    let Location { start, end } = mutant.location;
    let no_input_found = search.filter(|_| mutant.status.is_undetected()).map(NoInputFound::message);
    let diagnosis = overview::diagnosis_of(mutant).map(|diagnosis| {
        object! {
            "kind": diagnosis.kind,
            "message": prose_parts(&diagnosis.message),
            "observed": &diagnosis.observed,
        }
    });
    object! {
        "id": mutant.id,
        "status": mutant.status,
        "operator": mutant.operator,
        "location": [start.line, start.column, end.line, end.column],
        "replacement": &mutant.replacement,
        "description": prose_parts(&mutant.description),
        "function": &mutant.function,
        "coveredBy": test_sets.index_of(&mutant.covered_by),
        "killedBy": test_sets.index_of(&mutant.killed_by),
        "cause": mutant.killed_how.map(|how| how.cause()),
        "reason": mutant.status_reason.as_deref().map(prose_parts),
        "diagnosis": Json::optional(diagnosis),
        "noInputFound": no_input_found.as_deref().map(prose_parts),
    }
}

fn test((file, test): (&str, &TestResult)) -> Json {
    object! {
        "id": test.id,
        "name": &test.name,
        "place": words::test_place(file, test),
        "target": &test.target,
        "finding": test.finding,
        "evidence": &test.evidence,
    }
}

/// What the gate and `compare` found.
fn review(review: &Review) -> Json {
    let finding = |finding: &ReviewFinding| {
        // The lines of a fix after its first are Rust code.
        let (fix, fix_code) = finding.fix.split_once('\n').unwrap_or((&finding.fix, ""));
        object! {
            "kind": &finding.kind,
            "label": label_of(&finding.kind),
            "blocks": finding.blocks,
            "file": &finding.file,
            "line": finding.line,
            "message": prose_parts(&finding.message),
            "fix": prose_parts(fix),
            "fixCode": fix_code,
            "mutants": &finding.mutants,
        }
    };
    object! { "findings": Json::array(review.findings.iter().map(finding)), "differences": &review.differences }
}

fn sentences(texts: Vec<String>) -> Json {
    Json::array(texts.iter().map(|text| prose_parts(text).into()))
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
        assert!(of(&sample::shop()).0.contains(r#""testSets":[[0],[],[1]],"#));
    }
}
