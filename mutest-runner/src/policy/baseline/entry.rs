//! A report's mutants, judged or not, in the one form that a comparison needs.

use crate::report::{IgnoredAs, MutantResult, Omission, Report, Status};
use mutest_core::mutant::{Digest, Id};
use std::{collections::HashMap, fmt};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum State {
    Detected,
    Undetected,
    Hidden(Hiding),
    /// The run was asked for other code.
    NotAsked,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hiding {
    Skipped,
    Accepted,
    Excluded,
    Operator,
}

impl fmt::Display for Hiding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Skipped => "now skipped",
            Self::Accepted => "now accepted",
            Self::Excluded => "now excluded",
            Self::Operator => "now excluded by `operators`",
        })
    }
}

pub struct Entry<'a> {
    pub id: Id,
    pub file: &'a str,
    pub line: u32,
    pub function: &'a str,
    pub function_tokens: Digest,
    pub tokens: Digest,
    /// How many mutants before it in its function have the same tokens.
    pub occurrence: usize,
    /// The line that it starts on, without spaces.
    pub context: Option<Digest>,
    pub state: State,
    /// Absent where the run left the mutant out.
    pub result: Option<&'a MutantResult>,
}

impl<'a> Entry<'a> {
    pub fn place(&self) -> (&'a str, &'a str) {
        (self.file, self.function)
    }
}

impl fmt::Display for Entry<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { id, file, line, function, .. } = self;
        match self.result {
            Some(MutantResult { location, description, .. }) => {
                write!(
                    formatter,
                    "{id} {file}:{line}:{} in `{function}`: {description}",
                    location.start.column
                )
            }
            None => write!(formatter, "{id} {file}:{line} in `{function}`"),
        }
    }
}

/// In source order, without the mutants that cannot be built or switched on.
pub fn entries(report: &Report) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    for (path, file) in &report.files {
        let lines: Vec<_> = file.source.lines().collect();
        let functions: HashMap<_, _> = file.functions.iter().map(|it| (&it.name, it.tokens)).collect();
        entries.extend(file.mutants.iter().filter_map(|mutant| {
            let line = mutant.location.start.line;
            let text = (line as usize).checked_sub(1).and_then(|index| lines.get(index));
            Some(Entry {
                id: mutant.id,
                file: path,
                line,
                function: &mutant.function,
                function_tokens: functions.get(&mutant.function).copied().unwrap_or_default(),
                tokens: mutant.tokens,
                occurrence: 0,
                context: text.map(|text| Digest::of([text.split_whitespace().collect::<String>()])),
                state: state(mutant)?,
                result: Some(mutant),
            })
        }));
    }
    for omitted in &report.mutest.omitted {
        entries.extend(omitted.mutants.iter().map(|mutant| Entry {
            id: mutant.id,
            file: &omitted.file,
            line: mutant.line,
            function: &omitted.function,
            function_tokens: omitted.function_tokens,
            tokens: mutant.tokens,
            occurrence: 0,
            context: None,
            state: match omitted.reason {
                Omission::Excluded => State::Hidden(Hiding::Excluded),
                Omission::Operator => State::Hidden(Hiding::Operator),
                Omission::NotAsked => State::NotAsked,
            },
            result: None,
        }));
    }
    entries.sort_by_key(|entry| (entry.file, entry.line));
    let mut seen = HashMap::new();
    for entry in &mut entries {
        entry.occurrence =
            *seen.entry((entry.place(), entry.tokens)).and_modify(|count| *count += 1).or_insert(0);
    }
    entries
}

fn state(mutant: &MutantResult) -> Option<State> {
    match (mutant.status, mutant.ignored_as) {
        (status, _) if status.is_detected() => Some(State::Detected),
        (status, _) if status.is_undetected() => Some(State::Undetected),
        (Status::Ignored, Some(IgnoredAs::Confined)) => Some(State::Undetected),
        (Status::Ignored, Some(IgnoredAs::Skipped)) => Some(State::Hidden(Hiding::Skipped)),
        (Status::Ignored, Some(IgnoredAs::Accepted)) => Some(State::Hidden(Hiding::Accepted)),
        _ => None,
    }
}
