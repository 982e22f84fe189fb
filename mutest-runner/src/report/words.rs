//! The words that every kind of report uses for the same thing.

use super::{DiagnosisKind, Finding, KilledHow, Status, TestResult};
use mutest_core::mutant::Position;

/// Makes line breaks, escape sequences and changes of writing direction visible.
pub fn escape_control(text: &str) -> String {
    let mut visible = String::with_capacity(text.len());
    for character in text.chars() {
        let redirects = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if redirects || (character.is_control() && character != '\t') {
            visible.extend(character.escape_default());
        } else {
            visible.push(character);
        }
    }
    visible
}

/// "1 mutant", "2 mutants".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The form that terminals and editors turn into a link.
pub fn place(file: &str, position: Position) -> String {
    format!("{file}:{}:{}", position.line, position.column)
}

pub fn test_place(file: &str, test: &TestResult) -> String {
    test.location.map_or_else(|| file.to_owned(), |location| place(file, location.start))
}

impl Status {
    pub fn label(self) -> &'static str {
        match self {
            Self::Killed => "Killed",
            Self::Timeout => "Timed out",
            Self::Survived => "Survived",
            Self::NoCoverage => "Not reached",
            Self::CompileError => "Ill typed",
            Self::Ignored => "Ignored",
            Self::Pending => "Not judged",
        }
    }
}

impl DiagnosisKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::NotReached => "not-reached",
            Self::Boundary => "boundary",
            Self::WeakData => "weak-data",
            Self::Unchecked => "unchecked",
            Self::Masked => "masked",
            Self::Unknown => "unknown",
        }
    }

    /// Holds for every mutant of the kind, so it gives nothing of the code away.
    pub fn advice(self) -> &'static str {
        match self {
            Self::NotReached => "No test runs this code. Write one that does, and assert on the result.",
            Self::Boundary => "No test makes the two sides of a comparison equal. Test at that value.",
            Self::WeakData => "The tests' data cannot tell right from wrong. Use data that can.",
            Self::Unchecked => "A call that a test makes did something else unnoticed. Assert on its result.",
            Self::Masked => "The difference was not seen to reach a test. Use another input, or accept it.",
            Self::Unknown => "The values cannot be observed. Find an input on which the change shows.",
        }
    }
}

impl KilledHow {
    pub(super) fn cause(self) -> &'static str {
        match self {
            Self::Assertion => "an assertion",
            Self::Panic => "a panic in the code",
            Self::Crash => "a crash",
            Self::Timeout => "a timeout",
        }
    }
}

impl Finding {
    pub(super) const ALL: [Self; 6] = [
        Self::ReachesNothing,
        Self::ChecksNothing,
        Self::Flaky,
        Self::Confined,
        Self::Refused,
        Self::SetAside,
    ];

    pub(super) fn heading(self) -> &'static str {
        match self {
            Self::ReachesNothing => "Tests that reach nothing",
            Self::ChecksNothing => "Tests that check nothing",
            Self::Flaky => "Flaky tests",
            Self::Confined => "Tests that cannot pass confined",
            Self::Refused => "Tests that were refused something",
            Self::SetAside => "Tests that are set aside",
        }
    }

    pub(super) fn meaning(self) -> &'static str {
        match self {
            Self::ReachesNothing => "They run no production code, so they would pass with it deleted.",
            Self::ChecksNothing => "They run production code, but no mutant makes them fail an assertion.",
            Self::Flaky => "They both pass and fail with no mutant on, so they earn no kill.",
            Self::Confined => "They write or connect where no mutant may, so they judge nothing.",
            Self::Refused => "They pass without it, but may miss what they would detect with it.",
            Self::SetAside => "They fail under mutest but not under `cargo test`, so they judge nothing.",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_control_characters_are_escaped() {
        assert_eq!(escape_control("a\x1b[2J\r\n\u{9b}\u{202e}"), r"a\u{1b}[2J\r\n\u{9b}\u{202e}");
        assert_eq!(escape_control("\t\"合計\" \\ 🦀"), "\t\"合計\" \\ 🦀");
    }
}
