//! Undetected mutants as work items for a person or a coding agent.

mod group;
mod text;

pub(super) use group::{Group, groups};
pub use text::markdown;

use super::{
    Diagnosis, DiagnosisKind, MutantResult, Report, Scope, TestId,
    diff::{Differ, Limits},
    store, summary, words,
};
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
struct Task<'a> {
    file: &'a str,
    function: &'a str,
    signature: &'a str,
    docs: &'a str,
    kind: DiagnosisKind,
    advice: &'static str,
    inputs: Vec<&'a str>,
    mutants: Vec<Survivor<'a>>,
    tests: Vec<&'a str>,
    command: String,
}

#[derive(Serialize)]
struct Survivor<'a> {
    id: Id,
    place: String,
    /// Absent from a blind list, so no format can leak it.
    #[serde(skip_serializing_if = "Option::is_none")]
    change: Option<Change<'a>>,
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
    let tasks = groups(report).into_iter().map(|group| lookup.task(group, blind, limits)).collect();
    List { format_version: FORMAT_VERSION, blind, warnings: summary::warnings(report), tasks }
}

/// A report's parts by name.
struct Lookup<'a> {
    scope: &'a Scope,
    differs: HashMap<&'a str, Differ<'a>>,
    functions: HashMap<(&'a str, &'a str), &'a Function>,
    tests: HashMap<TestId, &'a str>,
}

impl<'a> Lookup<'a> {
    fn of(report: &'a Report) -> Self {
        let files = || report.files.iter().map(|(path, file)| (&**path, file));
        let functions = files().flat_map(|(path, file)| {
            file.functions.iter().map(move |function| ((path, &*function.name), function))
        });
        Self {
            scope: &report.mutest.scope,
            differs: files().map(|(path, file)| (path, Differ::new(&file.source))).collect(),
            functions: functions.collect(),
            tests: report.tests().map(|(_, test)| (test.id, &*test.name)).collect(),
        }
    }

    fn task(&self, Group { file, kind, mutants }: Group<'a>, blind: bool, limits: Limits) -> Task<'a> {
        let name = &*mutants[0].function;
        let function = self.functions.get(&(file, name));
        let mut seen = HashSet::new();
        let diagnoses = mutants.iter().filter_map(|mutant| mutant.diagnosis.as_ref());
        let inputs = diagnoses.filter_map(|diagnosis| {
            diagnosis.input.as_deref().filter(|input| !(blind && is_revealing(input, diagnosis)))
        });
        let reaching: HashSet<_> = mutants.iter().flat_map(|mutant| &mutant.covered_by).collect();
        let tests: BTreeSet<_> = reaching.into_iter().filter_map(|id| self.tests.get(id).copied()).collect();
        let survivor = |mutant: &&'a MutantResult| Survivor {
            id: mutant.id,
            place: words::place(file, mutant.location.start),
            change: (!blind).then(|| Change {
                operator: mutant.operator,
                description: &mutant.description,
                diff: self.differs[file].text(mutant, limits),
                diagnosis: mutant.diagnosis.as_ref(),
            }),
        };
        Task {
            file,
            function: name,
            signature: function.map_or("", |function| &function.signature),
            docs: function.map_or("", |function| &function.docs),
            kind,
            advice: kind.advice(),
            inputs: inputs.filter(|input| seen.insert(*input)).collect(),
            mutants: mutants.iter().map(survivor).collect(),
            tests: tests.into_iter().collect(),
            command: command(self.scope, &mutants, blind),
        }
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

/// The shell command that passes only once tests detect all these mutants.
pub(super) fn command(scope: &Scope, mutants: &[&MutantResult], blind: bool) -> String {
    let mut words = vec!["cargo mutest run".to_owned()];
    words.extend(mutants.iter().map(|mutant| format!("--mutant {}", mutant.id)));
    words.extend(blind.then(|| "--blind".into()));
    words.extend(scope.cargo_arguments.iter().map(|argument| quoted(argument)));
    words.extend((!scope.test_arguments.is_empty()).then(|| "--".into()));
    words.extend(scope.test_arguments.iter().map(|argument| quoted(argument)));
    words.join(" ")
}

pub(super) fn quoted(argument: &str) -> String {
    let is_safe = |character: char| character.is_ascii_alphanumeric() || "-_=:,./@+".contains(character);
    if !argument.is_empty() && argument.chars().all(is_safe) {
        return argument.into();
    }
    format!("'{}'", argument.replace('\'', r"'\''"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::{Observed, Status, sample};
    use serde_json::{Value, json};

    #[test]
    fn a_task_has_all_that_is_needed_to_do_it() {
        let list: Value = serde_json::from_str(&super::json(&sample::shop(), false)).unwrap();
        let task = &list["tasks"][0];
        let ids = [0, 1].map(|index| task["mutants"][index]["id"].as_str().unwrap());
        assert_eq!(task["command"], format!("cargo mutest run --mutant {} --mutant {}", ids[0], ids[1]));
        assert_eq!(task["signature"], "pub fn discount(total: u64, years: u32) -> u64");
        assert_eq!(task["inputs"], json!(["years = 3"]));
        assert_eq!(task["tests"], json!(["tests::saves_a_tenth"]));
        let first = &task["mutants"][0];
        assert_eq!(first["place"], "src/lib.rs:3:14");
        assert_eq!(first["change"]["diagnosis"]["kind"], "boundary");
        assert_eq!(
            first["change"]["diff"],
            "- if years >= 3 { total / 10 } else { 0 }\n+ if years > 3 { total / 10 } else { 0 }"
        );
    }

    #[test]
    fn a_blind_list_gives_the_specification_and_hides_the_code() {
        let report = sample::shop();
        for text in [super::json(&report, true), markdown(&report, true)] {
            for given in
                ["pub fn discount(total: u64", "A tenth off from the third year.", "years = 3", "--blind"]
            {
                assert!(text.contains(given), "{given} is not in {text}");
            }
            for hidden in
                [">=", "total / 10", "% off", "replace `", "0 and 5", "observed\"", "mutest show", "days >"]
            {
                assert!(!text.contains(hidden), "{hidden} is in {text}");
            }
        }
    }

    #[test]
    fn a_blind_list_drops_the_inputs_that_give_the_code_away() {
        let inputs_for = |input: &str, blind| {
            let mut draft = sample::Draft::of("x");
            let observed = vec![Observed {
                expression: "n".into(),
                values: vec!["1".into(), "1056".into()],
                more: false,
            }];
            let diagnosis = sample::diagnosis(DiagnosisKind::WeakData, "", Some(input));
            draft.mutant("x", "y", Status::Survived).diagnosis = Some(Diagnosis { observed, ..diagnosis });
            list(&draft.report(), blind, Limits::BRIEF).tasks[0].inputs.len()
        };
        for kept in ["n = -3", "self.items.len() = *from", "n other than 1", "data that makes `coupon` false"]
        {
            assert_eq!(inputs_for(kept, true), 1, "{kept}");
        }
        for dropped in [
            "a * b other than 1",
            "a - b = 0",
            "tax(n) = 5",
            "data that makes `n==3` true",
            "n other than 1056",
        ] {
            assert_eq!((inputs_for(dropped, true), inputs_for(dropped, false)), (0, 1), "{dropped}");
        }
    }

    #[test]
    fn the_command_builds_and_tests_as_the_run_did() {
        let scope = Scope {
            cargo_arguments: vec!["--features".into(), "a b".into()],
            test_arguments: vec!["--skip".into(), "it's $(slow)".into()],
            ..Scope::default()
        };
        assert_eq!(
            command(&scope, &[], false),
            r"cargo mutest run --features 'a b' -- --skip 'it'\''s $(slow)'"
        );
    }
}
