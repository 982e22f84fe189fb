//! A report's mutants, judged or not, in the one form that a comparison needs.

use super::version::{Looks, Version};
use crate::report::{IgnoredAs, MutantResult, Omission, Report, Status};
use mutest_core::mutant::{Catalog, Digest, Id, Location, Operator};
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

pub struct MutantEntry<'a> {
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
    /// Absent where the run left it out, and its source is not at hand.
    pub edit: Option<Edit<'a>>,
    pub looks: Option<Looks>,
}

#[derive(Clone, Copy)]
pub struct Edit<'a> {
    pub operator: Operator,
    pub location: Location,
    pub replacement: &'a str,
    pub description: &'a str,
}

impl<'a> MutantEntry<'a> {
    pub fn place(&self) -> (&'a str, &'a str) {
        (self.file, self.function)
    }

    /// Whether a later run can be held to this kill.
    pub fn is_reliable_kill(&self) -> bool {
        self.state == State::Detected && !self.result.is_some_and(|result| result.by_chance)
    }

    /// Extracting, inlining and respelling make mutants that old logic did not have, such as those of a new call.
    pub fn is_of_old_logic(&self) -> bool {
        self.looks.is_some_and(|it| (it.regrouped.is_some() || it.is_in_old_expression) && !it.has_new_logic)
    }
}

impl fmt::Display for MutantEntry<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { id, file, line, function, .. } = self;
        match self.edit {
            Some(Edit { location, description, .. }) => {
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
/// `catalogs` tell more of those that the run left out.
pub fn entries<'a>(
    report: &'a Report,
    version: &Version<'a>,
    catalogs: &'a [Catalog],
) -> Vec<MutantEntry<'a>> {
    let mut entries = Vec::new();
    for (path, file) in &report.files {
        let lines: Vec<_> = file.source.lines().collect();
        let functions: HashMap<_, _> = file.functions.iter().map(|it| (&it.name, it.tokens)).collect();
        entries.extend(file.mutants.iter().filter_map(|mutant| {
            let line = mutant.location.start.line;
            let text = (line as usize).checked_sub(1).and_then(|index| lines.get(index));
            Some(MutantEntry {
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
                edit: Some(Edit {
                    operator: mutant.operator,
                    location: mutant.location,
                    replacement: &mutant.replacement,
                    description: &mutant.description,
                }),
                looks: None,
            })
        }));
    }
    for omitted in &report.mutest.omitted {
        entries.extend(omitted.mutants.iter().map(|mutant| MutantEntry {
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
            edit: None,
            looks: None,
        }));
    }
    entries.sort_by_key(|entry| (entry.file, entry.line));
    let mut seen = HashMap::new();
    let listed: HashMap<_, _> = catalogs.iter().flat_map(|it| &it.mutants).map(|it| (it.id, it)).collect();
    for entry in &mut entries {
        if let Some(mutant) = listed.get(&entry.id).filter(|_| entry.result.is_none()) {
            let (replacement, description) = (&mutant.replacement, &mutant.description);
            entry.edit =
                Some(Edit { operator: mutant.operator, location: mutant.location, replacement, description });
            if mutant.skipped.is_some() {
                entry.state = State::Hidden(Hiding::Skipped);
            }
        }
        entry.looks =
            entry.edit.and_then(|edit| version.looks(entry.place(), edit.location, edit.replacement));
        entry.occurrence =
            *seen.entry((entry.place(), entry.tokens)).and_modify(|count| *count += 1).or_insert(0);
    }
    entries
}

fn state(mutant: &MutantResult) -> Option<State> {
    match (mutant.status, mutant.ignored_as) {
        (status, _) if status.is_detected() => Some(State::Detected),
        (status, _) if status.is_undetected() => Some(State::Undetected),
        _ if mutant.is_unconfinable() => Some(State::Undetected),
        (Status::Ignored, Some(IgnoredAs::Skipped)) => Some(State::Hidden(Hiding::Skipped)),
        (Status::Ignored, Some(IgnoredAs::Accepted)) => Some(State::Hidden(Hiding::Accepted)),
        _ => None,
    }
}
