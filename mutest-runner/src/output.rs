//! Results go to standard output and all else to standard error. A reader that has left is no fault.

use crate::{
    error::{Context, Error, Result},
    events::{Event, Frontend, Level},
    progress::ProgressBar,
    report::{escape_ci_commands, terminal::escape_control},
    secrets,
};
use anstyle::{AnsiColor, Style};
use mutest_core::mutant::Id;
use parking_lot::Mutex;
use std::{
    collections::HashSet,
    fmt::Display,
    io::{self, Write},
    process::Command,
    sync::{
        OnceLock,
        atomic::{AtomicBool, Ordering},
    },
};

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const NOTE: Style = AnsiColor::Yellow.on_default().bold();
pub const STEP: Style = Style::new().bold();

static VERBOSE: AtomicBool = AtomicBool::new(false);
/// The survivors to pass over. Until it is set, that is all of them.
static UNANNOUNCED: OnceLock<HashSet<Id>> = OnceLock::new();
static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// A front end that words each event on standard error.
pub fn terminal() -> Frontend {
    Frontend::new(|event| match event {
        Event::StageBegan { stage, total, deadline } => {
            *BAR.lock() = Some(ProgressBar::new(stage, total, deadline))
        }
        Event::Progress { done } => BAR.lock().iter_mut().for_each(|bar| bar.show(done)),
        Event::StageEnded => BAR.lock().take().iter_mut().for_each(ProgressBar::erase),
        Event::Survived { id, place, description } => {
            if UNANNOUNCED.get().is_some_and(|accepted| !accepted.contains(&id)) {
                remark(BAD, "Survived", format_args!("{id} {place} {description}"));
            }
        }
        Event::Message(message) => {
            message.details().iter().for_each(log);
            match message.level() {
                Level::Step(verb) => remark(STEP, verb, message),
                Level::Note => note(&message.to_string()),
                Level::Warning => warning(&message.to_string()),
            }
        }
    })
}

pub fn styled(text: &str) -> Result<()> {
    print(anstream::stdout().lock(), text)
}

/// For text that programs read, which has no styles.
pub fn data(text: &str) -> Result<()> {
    print(io::stdout().lock(), text)
}

fn print(mut stream: impl Write, text: &str) -> Result<()> {
    let end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    match write!(stream, "{}{end}", escape_ci_commands(text)).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("write to standard output"),
    }
}

pub fn note(message: &str) {
    tell("note", AnsiColor::Cyan, message);
}

pub fn warning(message: &str) {
    tell("warning", AnsiColor::Yellow, message);
}

pub fn error(error: &Error) {
    let label = if matches!(error, Error::Gate(_)) { "failed" } else { "error" };
    tell(label, AnsiColor::Red, &error.to_string());
}

fn tell(label: &str, colour: AnsiColor, message: &str) {
    labelled(anstream::stderr(), colour.on_default().bold(), &format!("{label}:"), &message, 0);
}

/// A result of a command that checks something, under a label in the margin.
pub fn say(style: Style, label: &str, text: impl Display) {
    labelled(anstream::stdout(), style, label, &text, MARGIN);
}

/// What is going on, under a label in the margin.
fn remark(style: Style, label: &str, text: impl Display) {
    labelled(anstream::stderr(), style, label, &text, MARGIN);
}

/// Shows each survivor as it is found, if someone is watching. A log has the summary.
pub fn announce_survivors(accepted: impl Iterator<Item = Id>) {
    if io::IsTerminal::is_terminal(&io::stderr()) {
        _ = UNANNOUNCED.set(accepted.collect());
    }
}

pub fn be_verbose() {
    VERBOSE.store(true, Ordering::Relaxed);
}

/// With `-v`, says what was decided. Pass `format_args!`, which costs nothing without it.
pub fn log(decision: impl Display) {
    if VERBOSE.load(Ordering::Relaxed) {
        remark(Style::new().dimmed(), "Decided", decision);
    }
}

/// With `-v`, shows a command that is about to start. Its variables may be secret, and are left out.
pub fn log_command(command: &Command) {
    if VERBOSE.load(Ordering::Relaxed) {
        let words = [command.get_program()].into_iter().chain(command.get_args());
        let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
        let folder = command.get_current_dir().map(|folder| format!(" in {}", folder.display()));
        let text = format!("`{line}`{}", folder.unwrap_or_default());
        remark(Style::new().dimmed(), "Running", text);
    }
}

/// As wide as cargo's.
const MARGIN: usize = 12;

fn labelled(mut stream: impl Write, style: Style, label: &str, text: &dyn Display, margin: usize) {
    let lines: Vec<_> = secrets::mask(&text.to_string()).lines().map(escape_control).collect();
    let text = lines.join(&format!("\n{}", " ".repeat(margin + margin.min(1))));
    // The lock keeps the bar from coming back before the line is written.
    let mut bar = BAR.lock();
    bar.iter_mut().for_each(ProgressBar::erase);
    // A closed stream is no reason to stop a check whose exit code still matters.
    _ = stream
        .write_all(escape_ci_commands(&format!("{style}{label:>margin$}{style:#} {text}\n")).as_bytes());
}
