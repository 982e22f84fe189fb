//! All that a report knows of one mutant.

use super::{BOLD, DIM, Screen, UNSTYLED};
use crate::report::{
    MutantResult, Report, TestId,
    diff::{Differ, Limits},
    words,
};
use std::collections::HashSet;

/// The mutant's whole diff, its diagnosis and its tests.
pub fn mutant(report: &Report, file: &str, mutant: &MutantResult) -> String {
    let mut screen = Screen::default();
    screen.headline(file, mutant);
    screen.line(&[(DIM, &format!("  {}: ", mutant.operator)), (UNSTYLED, &mutant.description)]);
    screen.gap();
    if let Some(file) = report.files.get(file) {
        screen.diff(&Differ::new(&file.source), mutant, Limits::WHOLE);
    }
    screen.gap();
    if let Some(reason) = &mutant.status_reason {
        screen.line(&[(DIM, "  reason: "), (UNSTYLED, reason)]);
    }
    screen.diagnosis("", mutant);
    for observed in mutant.diagnosis.iter().flat_map(|diagnosis| &diagnosis.observed) {
        let values = observed.values.join(", ") + if observed.more { ", …" } else { "" };
        screen.line(&[(DIM, "  observed: "), (UNSTYLED, &format!("{} = {values}", observed.expression))]);
    }
    let how = mutant.killed_how.map(|how| format!(" through {}", how.cause())).unwrap_or_default();
    tests(&mut screen, report, &format!("Detected{how} by"), &mutant.killed_by);
    tests(&mut screen, report, "Reached by", &mutant.covered_by);
    suggestion(&mut screen, report, mutant);
    screen.0.trim_end().to_owned() + "\n"
}

fn suggestion(screen: &mut Screen, report: &Report, mutant: &MutantResult) {
    if let Some(test) = report.suggested_test(mutant) {
        screen.gap();
        screen.line(&[(BOLD, "Input found: "), (UNSTYLED, &test.input)]);
        screen.line(&[(DIM, &format!("  This test, after {}:{}, kills it:", test.file, test.line))]);
        test.code.lines().for_each(|line| screen.line(&[(UNSTYLED, &format!("  {line}"))]));
    } else if let Some(search) = report.no_input_found(mutant) {
        screen.gap();
        screen.line(&[(BOLD, "Search: "), (UNSTYLED, &search.message())]);
    }
}

fn tests(screen: &mut Screen, report: &Report, heading: &str, ids: &[TestId]) {
    if ids.is_empty() {
        return;
    }
    screen.gap();
    screen.line(&[(BOLD, &format!("{heading} {}", words::count(ids.len(), "test")))]);
    let ids: HashSet<_> = ids.iter().collect();
    for (file, test) in report.tests().filter(|(_, test)| ids.contains(&test.id)) {
        screen.line(&[(DIM, &format!("  {}  ", words::test_place(file, test))), (UNSTYLED, &test.name)]);
    }
}

#[cfg(test)]
mod tests {
    use crate::report::{sample, terminal};

    #[test]
    fn shows_the_diff_with_the_diagnosis_the_killer_or_the_reason() {
        let report = sample::shop();
        let chosen = report.results().filter(|(_, mutant)| [">", "<", "%"].contains(&&*mutant.replacement));
        let shown: Vec<_> = chosen.map(|(file, mutant)| terminal::mutant(&report, file, mutant)).collect();
        assert_eq!(terminal::unstyled(&shown.join("\n")), include_str!("../expected/show.txt"));
    }
}
