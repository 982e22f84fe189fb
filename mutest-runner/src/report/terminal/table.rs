//! The table of files.

use super::{BOLD, DIM, GREEN, PLAIN, RED, Screen, YELLOW, harmless};
use crate::report::{
    Report,
    tally::{Grade, Tally},
};
use anstyle::Style;
use unicode_width::UnicodeWidthStr;

const HEADINGS: [&str; 6] = [" Score", "Reached", "Killed", "Survived", "Not reached", "Timed out"];

pub fn files(screen: &mut Screen, report: &Report) {
    let files = report.file_tallies();
    let Some(widest) = files.iter().map(|(path, _)| harmless(path).width()).max() else { return };
    let mut row = |style: Style, name: &str, cells: [(Style, String); 6]| {
        let name = name.to_owned() + &" ".repeat(widest.max("Total".len()) - harmless(name).width());
        let aligned =
            cells.iter().zip(HEADINGS).map(|((_, cell), heading)| format!("  {cell:>0$}", heading.len()));
        let aligned: Vec<_> = aligned.collect();
        let styled = cells.iter().zip(&aligned).map(|((style, _), text)| (*style, &**text));
        screen.line(&[(style, &*name)].into_iter().chain(styled).collect::<Vec<_>>());
    };
    row(BOLD, "File", HEADINGS.map(|heading| (BOLD, heading.into())));
    for (path, tally) in &files {
        row(PLAIN, path, cells(report, tally));
    }
    row(BOLD, "Total", cells(report, &report.tally()));
}

fn cells(report: &Report, tally: &Tally) -> [(Style, String); 6] {
    let number = |style, number: usize| (if number == 0 { DIM } else { style }, number.to_string());
    [
        (style_of(report.grade(tally)), tally.score().to_string()),
        (PLAIN, tally.reached().to_string()),
        number(PLAIN, tally.killed),
        number(RED, tally.survived),
        number(YELLOW, tally.not_reached),
        number(PLAIN, tally.timed_out),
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
