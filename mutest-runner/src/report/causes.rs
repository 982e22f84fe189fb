//! Which undetected mutants one test would kill together, and which test to write first.

use crate::report::{DiagnosisKind, MutantResult, Report, Status, TestId};
use std::{cmp::Reverse, collections::HashMap};

/// Mutants of one function, in source order.
pub struct Cause<'a> {
    pub file: &'a str,
    pub kind: DiagnosisKind,
    pub mutants: Vec<&'a MutantResult>,
}

/// What a function's tests lack. Mutants that wait for the same thing die together.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Need<'a> {
    AnyTest,
    AssertionIn(&'a [TestId]),
    Input(&'a str),
    DataForLine(u32),
    ReadingOfLine(u32),
}

/// The causes that kill the most come first, and those with no known next step last.
pub fn causes(report: &Report) -> Vec<Cause<'_>> {
    let mut causes: Vec<Cause> = Vec::new();
    let mut cause_of = HashMap::new();
    for (file, mutant) in report.results().filter(|(_, mutant)| mutant.status.is_undetected()) {
        let kind = kind_of(mutant);
        let keys: Vec<_> =
            needs(mutant, kind).into_iter().map(|need| (file, &mutant.function, need)).collect();
        let index = keys.iter().find_map(|key| cause_of.get(key).copied()).unwrap_or_else(|| {
            causes.push(Cause { file, kind, mutants: Vec::new() });
            causes.len() - 1
        });
        for key in keys {
            cause_of.entry(key).or_insert(index);
        }
        let cause = &mut causes[index];
        cause.mutants.push(mutant);
        cause.kind = std::cmp::min_by_key(cause.kind, kind, |&kind| vagueness(kind));
    }
    causes.sort_by_key(|cause| {
        (
            vagueness(cause.kind) >= vagueness(DiagnosisKind::Masked),
            Reverse(cause.mutants.len()),
            vagueness(cause.kind),
        )
    });
    causes
}

fn kind_of(mutant: &MutantResult) -> DiagnosisKind {
    match (&mutant.diagnosis, mutant.status) {
        (Some(diagnosis), _) => diagnosis.kind,
        (None, Status::NoCoverage) => DiagnosisKind::NotReached,
        (None, _) => DiagnosisKind::Unknown,
    }
}

fn needs(mutant: &MutantResult, kind: DiagnosisKind) -> Vec<Need<'_>> {
    let line = mutant.location.start.line;
    match kind {
        DiagnosisKind::NotReached => vec![Need::AnyTest],
        DiagnosisKind::Unchecked => vec![Need::AssertionIn(&mutant.covered_by)],
        DiagnosisKind::Unknown => vec![Need::ReadingOfLine(line)],
        DiagnosisKind::Boundary | DiagnosisKind::WeakData | DiagnosisKind::Masked => {
            let input = mutant.diagnosis.as_ref().and_then(|diagnosis| diagnosis.input.as_deref());
            [Need::DataForLine(line)].into_iter().chain(input.map(Need::Input)).collect()
        }
    }
}

/// How much the diagnosis leaves to the reader. A masked mutant may be equivalent.
fn vagueness(kind: DiagnosisKind) -> u8 {
    match kind {
        DiagnosisKind::Boundary => 0,
        DiagnosisKind::WeakData => 1,
        DiagnosisKind::NotReached => 2,
        DiagnosisKind::Unchecked => 3,
        DiagnosisKind::Masked => 4,
        DiagnosisKind::Unknown => 5,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::sample::{Draft, diagnosis, test_id};
    use DiagnosisKind::*;

    #[test]
    fn mutants_with_one_need_share_a_task_and_big_tasks_come_first() {
        let mut draft = Draft::of("a b c\nd e\nf g h i j k l m");
        for (name, function, kind, input, test) in [
            ("a", "one", WeakData, None, "x"),
            ("b", "one", Boundary, Some("n = 3"), "x"),
            ("c", "one", Unchecked, None, "x"),
            ("d", "one", WeakData, Some("n = 3"), "x"),
            ("e", "one", Unchecked, None, "x"),
            ("f", "one", Unchecked, None, "y"),
            ("g", "one", WeakData, Some("n = 9"), "x"),
            ("h", "two", Boundary, Some("n = 3"), "x"),
            ("i", "two", Unknown, None, "x"),
            ("j", "two", Unknown, None, "x"),
            ("k", "two", NotReached, None, "x"),
        ] {
            let mutant = draft.mutant(name, name, Status::Survived);
            mutant.function = function.into();
            mutant.covered_by = vec![test_id(test)];
            mutant.diagnosis = Some(diagnosis(kind, "", input));
        }
        draft.mutant("l", "l", Status::Killed);
        draft.mutant("m", "m", Status::Ignored);
        let report = draft.report();
        let names =
            |cause: &Cause| cause.mutants.iter().map(|mutant| &*mutant.replacement).collect::<String>();
        let causes = causes(&report);
        assert_eq!(causes.iter().map(names).collect::<Vec<_>>(), ["abd", "ce", "h", "g", "k", "f", "ij"]);
        assert_eq!(causes[0].kind, Boundary);
    }
}
