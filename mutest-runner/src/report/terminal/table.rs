//! The table of files. The path comes last, so that the columns line up whatever its width.

use super::{BOLD, DIM, GREEN, RED, Screen, UNSTYLED, YELLOW};
use crate::report::{
    Report,
    tally::{Grade, Tally},
    words::count,
};
use anstyle::Style;

const HEADINGS: [&str; 6] = [" Score", "Reached", "Killed", "Survived", "Not reached", "Timed out"];

/// A row for each of these files, and one for the whole report.
pub fn files(screen: &mut Screen, report: &Report, files: &[(&str, Tally)]) {
    if files.is_empty() {
        return;
    }
    let mut row = |style: Style, name: &str, cells: [(Style, String); 6]| {
        let aligned =
            cells.iter().zip(HEADINGS).map(|((_, cell), heading)| format!("{cell:>0$}  ", heading.len()));
        let aligned: Vec<_> = aligned.collect();
        let styled = cells.iter().zip(&aligned).map(|((style, _), text)| (*style, &**text));
        screen.line(&styled.chain([(style, name)]).collect::<Vec<_>>());
    };
    row(BOLD, "File", HEADINGS.map(|heading| (BOLD, heading.into())));
    for (path, tally) in files {
        row(UNSTYLED, path, cells(report, tally));
    }
    let total = match report.file_tallies().len() - files.len() {
        0 => "Total".into(),
        others => format!("Total, with {}", count(others, "more file")),
    };
    row(BOLD, &total, cells(report, &report.tally()));
}

fn cells(report: &Report, tally: &Tally) -> [(Style, String); 6] {
    let number = |style, number: usize| (if number == 0 { DIM } else { style }, number.to_string());
    [
        (style_of(report.grade(tally)), tally.score().to_string()),
        (UNSTYLED, tally.reached().to_string()),
        number(UNSTYLED, tally.killed),
        number(RED, tally.survived),
        number(YELLOW, tally.not_reached),
        number(UNSTYLED, tally.timed_out),
    ]
}

pub fn style_of(grade: Grade) -> Style {
    match grade {
        Grade::High => GREEN,
        Grade::Middling => YELLOW,
        Grade::Low => RED,
        Grade::Unscored => DIM,
    }
}
