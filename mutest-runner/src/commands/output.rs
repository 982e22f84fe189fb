//! Results go to standard output and all else to standard error. A reader that has left is no fault.

use crate::{
    error::{Context, Error, Result},
    report::terminal::plain,
};
use anstyle::{AnsiColor, Style};
use std::io::{self, Write};

pub fn styled(text: &str) -> Result<()> {
    print(anstream::stdout().lock(), text)
}

/// For text that programs read, which goes out byte for byte.
pub fn data(text: &str) -> Result<()> {
    print(io::stdout().lock(), text)
}

fn print(mut stream: impl Write, text: &str) -> Result<()> {
    let end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    match write!(stream, "{text}{end}").and_then(|()| stream.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.to("write to standard output"),
    }
}

pub fn note(message: &str) {
    tell("note", AnsiColor::Cyan, message);
}

pub fn warning(message: &str) {
    tell("warning", AnsiColor::Yellow, message);
}

pub fn error(error: &Error) {
    tell(
        if matches!(error, Error::Gate(_)) { "failed" } else { "error" },
        AnsiColor::Red,
        &error.to_string(),
    );
}

fn tell(label: &str, colour: AnsiColor, message: &str) {
    let style = Style::new().bold().fg_color(Some(colour.into()));
    let lines: Vec<_> = message.lines().map(plain).collect();
    // There is nowhere left to report a failure of standard error.
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {}", lines.join("\n"));
}
