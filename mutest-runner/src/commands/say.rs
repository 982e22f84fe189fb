//! Labelled lines of the commands that check something.

use anstyle::{AnsiColor, Style};
use std::{fmt::Display, io::Write};

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const NOTE: Style = AnsiColor::Yellow.on_default().bold();
pub const STEP: Style = Style::new().bold();

/// Prints a labelled result. The text may quote the user's code, so it is made harmless.
pub fn say(style: Style, label: &str, text: impl Display) {
    let text = text.to_string();
    let lines: Vec<_> = text.lines().map(crate::report::terminal::plain).collect();
    let text = lines.join(&format!("\n{:13}", ""));
    // A closed pipe is no reason to stop a check whose exit code still matters.
    _ = writeln!(anstream::stdout(), "{style}{label:>12}{style:#} {text}");
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
