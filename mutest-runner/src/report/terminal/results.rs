//! What a run prints at its end. The score comes last, where the eye is.

use super::{BOLD, CYAN, DIM, PLAIN, Screen, table};
use crate::report::{
    Finding, MutantResult, Report, SourceFile, Status,
    diff::{Differ, Limits},
    summary,
    words::{count, place},
};
use std::collections::BTreeMap;

/// The survivors, the table of files and the score.
pub fn results(report: &Report) -> String {
    let mut screen = Screen::default();
    survivors(&mut screen, report);
    not_reached(&mut screen, report);
    screen.tests_with(report, Finding::Flaky);
    screen.gap();
    table::files(&mut screen, report);
    screen.gap();
    score(&mut screen, report);
    for note in summary::notes(report) {
        screen.line(&[(PLAIN, &note)]);
    }
    screen.warnings(report);
    screen.0
}

fn survivors(screen: &mut Screen, report: &Report) {
    for (path, file) in &report.files {
        let differ = Differ::new(&file.source);
        for mutant in file.mutants.iter().filter(|mutant| mutant.status == Status::Survived) {
            screen.gap();
            screen.headline(path, mutant);
            screen.diff(&differ, mutant, Limits::BRIEF);
            screen.diagnosis(mutant);
        }
    }
}

fn not_reached(screen: &mut Screen, report: &Report) {
    let total = report.tally().not_reached;
    if total > 0 {
        screen.heading(
            "Not reached",
            total,
            "No test runs this code. Each function is listed at its first such mutant.",
        );
    }
    for (path, file) in &report.files {
        for mutants in not_reached_by_function(file) {
            let first = mutants[0];
            let last_line = mutants.iter().map(|mutant| mutant.location.end.line).max();
            let extent = last_line.filter(|&line| line > first.location.start.line);
            let extent = extent.map(|line| format!(", down to line {line}")).unwrap_or_default();
            screen.line(&[
                (BOLD, &format!("  {}  ", place(path, first.location.start))),
                (CYAN, &first.id.to_string()),
                (PLAIN, &format!("  {} in {}", count(mutants.len(), "mutant"), first.function)),
                (DIM, &extent),
            ]);
        }
    }
}

fn not_reached_by_function(file: &SourceFile) -> Vec<Vec<&MutantResult>> {
    let mut functions: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for mutant in file.mutants.iter().filter(|mutant| mutant.status == Status::NoCoverage) {
        functions.entry(&mutant.function).or_default().push(mutant);
    }
    let mut groups: Vec<_> = functions.into_values().collect();
    groups.sort_by_key(|mutants| mutants[0].location.start);
    groups
}

fn score(screen: &mut Screen, report: &Report) {
    let tally = report.tally();
    if tally.scored() == 0 {
        return screen.line(&[(BOLD, "No score: no mutant was scored.")]);
    }
    let (detected, scored) = (tally.detected(), count(tally.scored(), "mutant"));
    screen.line(&[
        (table::style_of(report.grade(&tally)).bold(), &format!("Score {}", tally.score())),
        (PLAIN, &format!(": tests detect {detected} of {scored}, and reach {}.", tally.reached())),
    ]);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::{sample, terminal::unstyled};

    #[test]
    fn shows_survivors_then_the_table_then_the_score() {
        assert_eq!(unstyled(&results(&sample::shop())), include_str!("../expected/results.txt"));
    }

    #[test]
    fn an_empty_report_claims_no_score() {
        assert_eq!(unstyled(&results(&sample::Draft::of("").report())), "No score: no mutant was scored.\n");
    }
}
