//! What a run prints at its end: about a screen, and then the next command.

use super::{BOLD, CYAN, DIM, Screen, UNSTYLED, YELLOW, results, table};
use crate::report::{
    Cause, Finding, Report,
    command::quoted,
    diff::{Differ, shortened},
    words::{count, escape_control, place, test_place},
};
use std::{collections::HashSet, path::Path};

/// Results of up to so many lines are printed whole.
const SCREEN_LINES: usize = 40;
/// Causes are shown with their diffs until they have taken so many lines.
const DIFF_LINES: usize = 14;
const ONE_LINE_CAUSES: usize = 7;
const DESCRIPTION_LENGTH: usize = 60;
const FILES: usize = 5;
const FLAKY_TESTS: usize = 3;

/// The causes that are most worth a test, the weakest files and the score.
pub fn summary(report: &Report) -> String {
    if report.tally().undetected() <= SCREEN_LINES {
        let whole = results(report);
        if whole.lines().count() <= SCREEN_LINES {
            return whole;
        }
    }
    let mut screen = Screen::default();
    causes(&mut screen, report);
    flaky_tests(&mut screen, report);
    screen.gap();
    let files = report.neediest_files();
    table::files(&mut screen, report, &files[..files.len().min(FILES)]);
    screen.score(report);
    screen.0
}

fn causes(screen: &mut Screen, report: &Report) {
    let mut causes = crate::report::causes(report).into_iter();
    while screen.0.lines().count() < DIFF_LINES
        && let Some(cause) = causes.next()
    {
        let (first, others) = screen.cause(&Differ::new(&report.files[cause.file].source), &cause);
        if !others.is_empty() {
            let (others, function) = (count(others.len(), "more mutant"), &first.function);
            screen.line(&[(DIM, &format!("  and {others} in {function} with the same cause"))]);
        }
        screen.gap();
    }
    causes.by_ref().take(ONE_LINE_CAUSES).for_each(|cause| one_line(screen, &cause));
    let rest: Vec<_> =
        causes.flat_map(|cause| cause.mutants.into_iter().map(move |it| (cause.file, it))).collect();
    let functions: HashSet<_> = rest.iter().map(|(file, mutant)| (file, &mutant.function)).collect();
    if !rest.is_empty() {
        let (mutants, functions) = (count(rest.len(), "more mutant"), count(functions.len(), "function"));
        screen.line(&[(
            UNSTYLED,
            &format!("… and {mutants} in {functions}. `cargo mutest results` lists them all."),
        )]);
    }
}

fn one_line(screen: &mut Screen, cause: &Cause) {
    let mutant = results::example_of(cause);
    let others = cause.mutants.len() - 1;
    screen.line(&[
        (YELLOW, &format!("{:<12}", cause.kind.label())),
        (BOLD, &place(cause.file, mutant.location.start)),
        (CYAN, &format!("  {}", mutant.id)),
        (DIM, &format!("  in {}: ", mutant.function)),
        (UNSTYLED, &shortened(&mutant.description, DESCRIPTION_LENGTH, 0)),
        (DIM, &if others > 0 { format!(", and {others} more") } else { String::new() }),
    ]);
}

fn flaky_tests(screen: &mut Screen, report: &Report) {
    let tests = report.tests_with(Finding::Flaky);
    if !tests.is_empty() {
        screen.heading(Finding::Flaky.heading(), tests.len(), Finding::Flaky.meaning());
    }
    for (file, test) in tests.iter().take(FLAKY_TESTS) {
        screen.line(&[(UNSTYLED, &format!("  {}  ", test_place(file, test))), (BOLD, &test.name)]);
    }
}

/// The line that names a file of the report.
pub fn written(path: &Path) -> String {
    escape_control(&format!("Report: {}", path.display())) + "\n"
}

/// The line that says what to run now. `out` is the report's folder, where commands would not look by themselves.
pub fn next_step(report: &Report, out: Option<&Path>) -> String {
    let source = out.map(|out| format!(" --report {}", quoted(&out.to_string_lossy()))).unwrap_or_default();
    let tally = report.tally();
    let (purpose, command) = if report.partial_shards().is_some() {
        ("join the shards", "cargo mutest merge REPORT…".into())
    } else if tally.undetected() > 0 {
        ("get tests that kill survivors", format!("cargo mutest suggest{source}"))
    } else if !report.mutest.complete {
        ("judge all the mutants", "cargo mutest".into())
    } else if tally.scored() > 0 {
        ("look for tests that check nothing", "cargo mutest audit".into())
    } else {
        return String::new();
    };
    let mut screen = Screen::default();
    screen.line(&[(UNSTYLED, &format!("Next, {purpose}: ")), (BOLD, &command)]);
    screen.0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::{Shards, Status, sample, terminal::unstyled};

    #[test]
    fn fits_a_screen_and_accounts_for_every_undetected_mutant() {
        for mutants in [1, 10, 30, 100, 700] {
            let report = sample::large(mutants);
            let text = unstyled(&summary(&report));
            assert!(text.lines().count() <= SCREEN_LINES + 5, "{text}");
            let named = report.results().filter(|(_, mutant)| text.contains(&mutant.id.to_string())).count();
            let words: Vec<_> = text.split_whitespace().collect();
            let counted = words.windows(3).filter(|it| it[0] == "and" && it[2] == "more");
            let counted: usize = counted.map(|it| it[1].parse::<usize>().unwrap()).sum();
            assert_eq!(named + counted, report.tally().undetected(), "{text}");
        }
    }

    #[test]
    fn the_next_step_follows_from_the_report() {
        let next = |report: &Report, out: Option<&str>| unstyled(&next_step(report, out.map(Path::new)));
        let mut report = sample::shop();
        assert_eq!(next(&report, None), "Next, get tests that kill survivors: cargo mutest suggest\n");
        assert!(next(&report, Some("my out")).ends_with("suggest --report 'my out'\n"));
        let (mutants, sources) = Default::default();
        report.mutest.shards = Some(Shards { held: vec![1], count: 2, mutants, sources });
        assert!(next(&report, None).contains("cargo mutest merge"));

        let mut draft = sample::Draft::of("1");
        assert_eq!(next(&draft.report(), None), "");
        draft.mutant("1", "2", Status::Killed);
        assert!(next(&draft.report(), None).ends_with("cargo mutest audit\n"));
    }
}
