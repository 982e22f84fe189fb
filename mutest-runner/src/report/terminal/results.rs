//! Every undetected mutant, by function and shared cause. The score comes last, where the eye is.

use super::{BOLD, CYAN, DIM, Screen, UNSTYLED, table};
use crate::report::{
    Cause, Finding, MutantResult, Report, Status, causes,
    diff::{Differ, Limits},
    summary,
    words::{count, place},
};
use std::collections::HashMap;

/// The undetected mutants, the flaky tests, the table of files and the score.
pub fn results(report: &Report) -> String {
    let mut screen = Screen::default();
    let differs = report.differs();
    for causes in by_function(causes(report)) {
        let (file, function) = (causes[0].file, &causes[0].mutants[0].function);
        let undetected = causes.iter().map(|cause| cause.mutants.len()).sum();
        screen.gap();
        let heading = format!("{} in {function}", count(undetected, "undetected mutant"));
        screen.line(&[(BOLD.underline(), &heading), (DIM, &format!(" ({file})"))]);
        for cause in &causes {
            let (first, others) = screen.cause(&differs[file], cause);
            others.iter().for_each(|other| same_cause(&mut screen, file, first, other));
            screen.gap();
        }
    }
    screen.tests_with(report, Finding::Flaky);
    screen.gap();
    table::files(&mut screen, report, &report.file_tallies());
    screen.score(report);
    screen.0
}

/// Keeps the order of the causes within a function, and puts each function where its best cause was.
fn by_function(causes: Vec<Cause>) -> Vec<Vec<Cause>> {
    let mut functions: Vec<Vec<Cause>> = Vec::new();
    let mut positions = HashMap::new();
    for cause in causes {
        let position = *positions.entry((cause.file, &cause.mutants[0].function)).or_insert(functions.len());
        match functions.get_mut(position) {
            Some(causes) => causes.push(cause),
            None => functions.push(vec![cause]),
        }
    }
    functions
}

fn same_cause(screen: &mut Screen, file: &str, first: &MutantResult, other: &MutantResult) {
    screen.line(&[
        (DIM, "  also "),
        (UNSTYLED, &format!("{}  ", place(file, other.location.start))),
        (CYAN, &other.id.to_string()),
        (UNSTYLED, &format!("  {}", other.description)),
    ]);
    let message = |mutant: &MutantResult| mutant.diagnosis.as_ref().map(|it| it.message.clone());
    if other.status == Status::Survived && message(other) != message(first) {
        screen.diagnosis("     ", other);
    }
}

impl Screen {
    /// Shows the mutant that explains a cause best. Returns it and the others.
    pub(super) fn cause<'a>(
        &mut self,
        differ: &Differ,
        cause: &Cause<'a>,
    ) -> (&'a MutantResult, Vec<&'a MutantResult>) {
        let first = example_of(cause);
        self.headline(cause.file, first);
        self.diff(differ, first, Limits::BRIEF);
        self.diagnosis("", first);
        (first, cause.mutants.iter().copied().filter(|mutant| mutant.id != first.id).collect())
    }

    /// The score, what it is made of, and the reasons to doubt it.
    pub(super) fn score(&mut self, report: &Report) {
        self.gap();
        let tally = report.tally();
        let (detected, scored) = (tally.detected(), count(tally.scored(), "mutant"));
        let unjudged = summary::unjudged(report).map(|sentence| format!(" {sentence}")).unwrap_or_default();
        if tally.scored() == 0 {
            self.line(&[(BOLD, "No score: no mutant was scored."), (UNSTYLED, &unjudged)]);
        } else {
            self.line(&[
                (table::style_of(report.grade(&tally)).bold(), &format!("Score {}", tally.score())),
                (UNSTYLED, &format!(": tests detect {detected} of {scored}, and reach {}.", tally.reached())),
                (UNSTYLED, &unjudged),
            ]);
        }
        for note in summary::notes(report) {
            self.line(&[(UNSTYLED, &note)]);
        }
        self.warnings(report);
    }
}

/// Of the mutants that have the cause's own diagnosis, the first on one line, whose diff is short.
pub(super) fn example_of<'a>(cause: &Cause<'a>) -> &'a MutantResult {
    let rank = |mutant: &&MutantResult| {
        let is_typical = mutant.diagnosis.as_ref().is_some_and(|diagnosis| diagnosis.kind == cause.kind);
        (!is_typical, mutant.location.start.line != mutant.location.end.line)
    };
    cause.mutants.iter().copied().min_by_key(rank).expect("a cause has a mutant")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::{sample, terminal::unstyled};

    #[test]
    fn shows_survivors_by_function_and_cause_then_the_table_then_the_score() {
        let mut report = sample::shop();
        (report.mutest.targets_left_out, report.mutest.rollbacks) = (vec!["shop doc".into()], 1);
        assert_eq!(unstyled(&results(&report)), include_str!("../expected/results.txt"));
    }

    #[test]
    fn names_every_undetected_mutant_once() {
        let report = sample::large(300);
        let text = results(&report);
        for (_, mutant) in report.results() {
            assert_eq!(
                text.matches(&mutant.id.to_string()).count(),
                usize::from(mutant.status.is_undetected())
            );
        }
    }

    #[test]
    fn an_empty_report_claims_no_score() {
        assert_eq!(unstyled(&results(&sample::Draft::of("").report())), "No score: no mutant was scored.\n");
    }
}
