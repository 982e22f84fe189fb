//! Undetected mutants as work items for a person or a coding agent.

mod callers;
#[cfg(test)]
mod tests;
mod text;

pub use text::markdown;

use crate::report::{
    Cause, Diagnosis, DiagnosisKind, MutantResult, NoInputFound, Report, TestId, causes, command,
    diff::{Differ, Limits},
    store, summary, words,
};
use callers::Callers;
use mutest_core::mutant::{Function, Id, Operator};
use serde::Serialize;
use std::collections::{BTreeSet, HashMap, HashSet};

/// The version of the JSON that lists tasks.
const FORMAT_VERSION: u32 = 1;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct List<'a> {
    format_version: u32,
    blind: bool,
    warnings: Vec<String>,
    tasks: Vec<Task<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Task<'a> {
    file: &'a str,
    function: &'a str,
    signature: &'a str,
    docs: &'a str,
    kind: DiagnosisKind,
    advice: &'static str,
    inputs: Vec<&'a str>,
    /// What a blind list can say of each mutant without showing code.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    hints: BTreeSet<&'static str>,
    mutants: Vec<Survivor<'a>>,
    tests: BTreeSet<&'a str>,
    command: String,
    /// Empty if the function is public itself.
    public_callers: Vec<Caller<'a>>,
    suggestions: Vec<Suggestion<'a>>,
}

#[derive(Serialize)]
struct Caller<'a> {
    file: &'a str,
    function: &'a str,
    signature: &'a str,
    docs: &'a str,
}

/// An input that `suggest` found, and its test.
#[derive(Serialize)]
struct Suggestion<'a> {
    input: &'a str,
    file: &'a str,
    line: u32,
    /// In a blind list it holds no result.
    code: &'a str,
    /// Those of this task.
    kills: Vec<Id>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Survivor<'a> {
    id: Id,
    place: String,
    /// Absent from a blind list, so no format can leak it.
    #[serde(skip_serializing_if = "Option::is_none")]
    change: Option<Change<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    no_input_found: Option<&'a NoInputFound>,
}

#[derive(Serialize)]
struct Change<'a> {
    operator: Operator,
    description: &'a str,
    diff: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    diagnosis: Option<&'a Diagnosis>,
}

/// The tasks as one JSON object on one line. A blind list shows no code but signatures.
pub fn json(report: &Report, blind: bool) -> String {
    store::to_json(&list(report, blind, Limits::WHOLE)) + "\n"
}

fn list(report: &Report, blind: bool, limits: Limits) -> List<'_> {
    let lookup = Lookup::of(report);
    let mut tasks = Vec::from_iter(causes(report).into_iter().map(|cause| lookup.task(cause, blind, limits)));
    tasks.sort_by_key(|task| {
        (task.suggestions.is_empty(), task.mutants.iter().all(|it| it.no_input_found.is_some()))
    });
    List { format_version: FORMAT_VERSION, blind, warnings: summary::warnings(report), tasks }
}

/// A report's parts by name.
struct Lookup<'a> {
    report: &'a Report,
    callers: Callers<'a>,
    differs: HashMap<&'a str, Differ<'a>>,
    functions: HashMap<(&'a str, &'a str), &'a Function>,
    tests: HashMap<TestId, &'a str>,
}

impl<'a> Lookup<'a> {
    fn of(report: &'a Report) -> Self {
        let functions = report.files.iter().flat_map(|(path, file)| {
            file.functions.iter().map(move |function| ((&**path, &*function.name), function))
        });
        Self {
            report,
            callers: Callers::of(report),
            differs: report.differs(),
            functions: functions.collect(),
            tests: report.tests().map(|(_, test)| (test.id, &*test.name)).collect(),
        }
    }

    fn task(&self, Cause { file, kind, mutants }: Cause<'a>, blind: bool, limits: Limits) -> Task<'a> {
        let name = &*mutants[0].function;
        let function = self.functions.get(&(file, name));
        let mut seen = HashSet::new();
        let diagnoses = mutants.iter().filter_map(|mutant| mutant.diagnosis.as_ref());
        let inputs = diagnoses.filter_map(|diagnosis| {
            diagnosis.input.as_deref().filter(|input| !(blind && is_revealing(input, diagnosis)))
        });
        let reaching: HashSet<_> = mutants.iter().flat_map(|mutant| &mutant.covered_by).collect();
        let tests = reaching.into_iter().filter_map(|id| self.tests.get(id).copied()).collect();
        let survivor = |mutant: &&'a MutantResult| Survivor {
            id: mutant.id,
            place: words::place(file, mutant.location.start),
            no_input_found: self.report.no_input_found(mutant),
            change: (!blind).then(|| Change {
                operator: mutant.operator,
                description: &mutant.description,
                diff: self.differs[file].text(mutant, limits),
                diagnosis: mutant.diagnosis.as_ref(),
            }),
        };
        let caller = |(file, it): (&'a str, &'a Function)| Caller {
            file,
            function: &it.name,
            signature: &it.signature,
            docs: &it.docs,
        };
        Task {
            file,
            function: name,
            signature: function.map_or("", |function| &function.signature),
            docs: function.map_or("", |function| &function.docs),
            kind,
            advice: kind.advice(),
            inputs: inputs.filter(|input| seen.insert(*input)).collect(),
            hints: mutants.iter().filter(|_| blind).map(|it| hint(it.operator)).collect(),
            mutants: mutants.iter().map(survivor).collect(),
            tests,
            command: command::rerun(&self.report.mutest.scope, &mutants, blind),
            public_callers: self.callers.public(file, name).into_iter().map(caller).collect(),
            suggestions: self.suggestions(&mutants, blind),
        }
    }

    fn suggestions(&self, mutants: &[&MutantResult], blind: bool) -> Vec<Suggestion<'a>> {
        let all = self.report.mutest.suggestions.tests.iter().map(|test| Suggestion {
            input: &test.input,
            file: &test.file,
            line: test.line,
            code: if blind { &test.blind_code } else { &test.code },
            kills: mutants.iter().map(|mutant| mutant.id).filter(|id| test.kills.contains(id)).collect(),
        });
        all.filter(|suggestion| !suggestion.kills.is_empty()).collect()
    }
}

/// What kind of test is missing, which says nothing of the code or its results.
fn hint(operator: Operator) -> &'static str {
    match operator {
        Operator::Comparison => {
            "Try values at, just below and just above each limit that the specification names."
        }
        Operator::Logic => "Make each of its conditions true and false on its own.",
        Operator::Statement | Operator::Call => "Check what it changes as well as what it returns.",
        Operator::Error => "Make it fail in each way that it can, and check which error it gives.",
        Operator::Pattern | Operator::Variant | Operator::Table => {
            "Try each case that the specification lists."
        }
        Operator::Format | Operator::Character => {
            "Compare the whole of the text that it gives or takes apart."
        }
        _ => "Pass values that all differ and are neither 0 nor 1, and assert the whole result.",
    }
}

/// Whether an input quotes more of the code than names, or a value that the code may have computed.
fn is_revealing(input: &str, diagnosis: &Diagnosis) -> bool {
    let computes = input.split(' ').any(|word| {
        // A leading sign or dereference is no computation, and neither is a getter.
        let name = word.trim_matches('`').trim_start_matches(['*', '-']).replace("()", "");
        name.is_empty()
            || name.contains("==")
            || name.contains(|character| "<>&|+-*/%^!([{".contains(character))
    });
    let mut seen = diagnosis.observed.iter().flat_map(|observed| &observed.values);
    let is_trivial = |value: &str| matches!(value, "0" | "1" | "0.0" | "1.0" | "true" | "false");
    computes || seen.any(|value| !is_trivial(value) && input.ends_with(&format!(" {value}")))
}
