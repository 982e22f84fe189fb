//! Reports as styled text. Print them through `anstream`, which drops the styles off a terminal.

#[cfg(feature = "cli")]
mod audit;
#[cfg(feature = "cli")]
mod mutant;
mod results;
mod summary;
mod table;

pub use super::words::escape_control;
#[cfg(feature = "cli")]
pub use audit::audit;
#[cfg(feature = "cli")]
pub use mutant::mutant;
pub use results::results;
pub use summary::{next_step, summary, written};

use super::{
    Finding, MutantResult, Report, Status,
    diff::{Differ, Limits, Line, Row},
    summary::warnings,
    words,
};
use anstyle::{AnsiColor, Style};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const RED: Style = AnsiColor::Red.on_default();
const GREEN: Style = AnsiColor::Green.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();
const CYAN: Style = AnsiColor::Cyan.on_default();
const UNSTYLED: Style = Style::new();

/// All text gets here through [`Screen::line`], so none of it can drive the terminal.
#[derive(Default)]
struct Screen(String);

impl Screen {
    fn line(&mut self, parts: &[(Style, &str)]) {
        for (style, text) in parts.iter().filter(|(_, text)| !text.is_empty()) {
            self.0 += &format!("{style}{}{style:#}", escape_control(text));
        }
        self.0.push('\n');
    }

    /// One blank line, unless this is the top or there is one already.
    fn gap(&mut self) {
        if !self.0.is_empty() && !self.0.ends_with("\n\n") {
            self.0.push('\n');
        }
    }

    fn heading(&mut self, title: &str, number: usize, meaning: &str) {
        self.gap();
        self.line(&[(BOLD, &format!("{title} ({number})"))]);
        self.line(&[(DIM, meaning)]);
    }

    fn headline(&mut self, file: &str, mutant: &MutantResult) {
        let style = match mutant.status {
            Status::Killed | Status::Timeout => GREEN,
            Status::Survived => RED,
            Status::NoCoverage => YELLOW,
            Status::CompileError | Status::Ignored | Status::Pending => UNSTYLED,
        };
        self.line(&[
            (style.bold(), mutant.status.label()),
            (UNSTYLED, "  "),
            (BOLD, &words::place(file, mutant.location.start)),
            (UNSTYLED, "  "),
            (CYAN, &mutant.id.to_string()),
            (DIM, &format!("  in {}", mutant.function)),
        ]);
    }

    fn diff(&mut self, differ: &Differ, mutant: &MutantResult, limits: Limits) {
        for row in differ.rows(mutant, limits) {
            let (style, sign, Line { before, changed, after }) = match row {
                Row::Removed(line) => (RED, "  - ", line),
                Row::Added(line) => (GREEN, "  + ", line),
                Row::Omitted(_) | Row::Unchanged(_) => {
                    self.line(&[(DIM, &format!("  {row}"))]);
                    continue;
                }
            };
            // Underlining a whole line would single out nothing.
            let marked = if before.is_empty() && after.is_empty() { style } else { style.bold().underline() };
            self.line(&[(style, sign), (style, &before), (marked, &changed), (style, &after)]);
        }
    }

    fn diagnosis(&mut self, indent: &str, mutant: &MutantResult) {
        if let Some(diagnosis) = &mutant.diagnosis {
            self.line(&[
                (YELLOW, &format!("  {indent}{}: ", diagnosis.kind.label())),
                (UNSTYLED, &diagnosis.message),
            ]);
        }
    }

    fn tests_with(&mut self, report: &Report, finding: Finding) {
        let tests = report.tests_with(finding);
        if !tests.is_empty() {
            self.heading(finding.heading(), tests.len(), finding.meaning());
        }
        for (file, test) in tests {
            self.line(&[(UNSTYLED, &format!("  {}  ", words::test_place(file, test))), (BOLD, &test.name)]);
            for line in test.evidence.iter().flat_map(|evidence| evidence.lines()) {
                self.line(&[(DIM, "    | "), (UNSTYLED, line)]);
            }
        }
    }

    fn warnings(&mut self, report: &Report) {
        for warning in warnings(report) {
            self.line(&[(YELLOW.bold(), "warning: "), (UNSTYLED, &warning)]);
        }
    }
}

#[cfg(test)]
fn unstyled(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::sample;

    #[test]
    fn users_text_cannot_drive_the_terminal() {
        let report = sample::saturated_with("\x1b]0;title\x07\r\u{9b}2J");
        let shown = report.results().map(|(file, result)| mutant(&report, file, result));
        for text in shown.chain([results(&report), summary(&report), audit(&report)]) {
            assert!(text.contains(r"\u{1b}]0;title\u{7}\r\u{9b}2J"), "{text}");
            assert!(!text.contains("\x1b]") && !text.contains(['\x07', '\r', '\u{9b}']), "{text:?}");
        }
    }
}
