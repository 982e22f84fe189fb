//! Commands that work on plain source with the real `cargo test`.

pub(crate) mod copy;
pub(crate) mod git;
mod init;
mod modules;
mod plain;
mod red;
mod syntax;
mod verify;

pub(crate) use self::{init::init, red::red, verify::verify};

use anstyle::{AnsiColor, Style};
use std::{fmt::Display, io::Write};

const GOOD: Style = AnsiColor::Green.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();
const NOTE: Style = AnsiColor::Yellow.on_default().bold();
const STEP: Style = Style::new().bold();

/// Prints a labelled result. The text may quote the user's code, so it is made harmless.
fn say(style: Style, label: &str, text: impl Display) {
    let text = text.to_string();
    let lines: Vec<_> = text.lines().map(crate::report::terminal::plain).collect();
    let text = lines.join(&format!("\n{:13}", ""));
    // A closed pipe is no reason to stop a check whose exit code still matters.
    _ = writeln!(anstream::stdout(), "{style}{label:>12}{style:#} {text}");
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
