//! Reports for tests, written in a small notation.

use super::bare_name;
use crate::report::*;
use mutest_core::mutant::{Catalog, Digest, Function, Location, Mutant, Operator, Position};
use std::collections::BTreeMap;

/// Functions are separated by `;`, each as `FILE NAME: TOKENS=STATE TOKENS=STATE`.
/// A `@CONTEXT` after the tokens is other code on the mutant's line.
pub fn report(functions: &str) -> Report {
    let test = TestResult {
        id: Digest::of(["guard"]),
        name: "tests::guard".into(),
        target: "sample lib".into(),
        location: None,
        finding: None,
        evidence: None,
        judging_milliseconds: 0,
    };
    let run = Run {
        format_version: FORMAT_VERSION,
        complete: true,
        targets: vec![test.target.clone()],
        scope: Scope { operators: Operator::ALL.to_vec(), ..Scope::default() },
        ..Run::default()
    };
    let tests = [("src/lib.rs".into(), TestFile { tests: vec![test] })];
    let mut report = Report::new(BTreeMap::new(), tests.into(), run);
    for function in functions.split(';').map(str::trim).filter(|function| !function.is_empty()) {
        add_function(&mut report, function);
    }
    report
}

fn add_function(report: &mut Report, notation: &str) {
    let (place, mutants) = notation.split_once(": ").unwrap();
    let (path, name) = place.split_once(' ').unwrap();
    let mutants: Vec<_> = mutants.split(' ').map(|mutant| mutant.rsplit_once('=').unwrap()).collect();
    let function_tokens = Digest::of(mutants.iter().map(|(code, _)| *code).chain([bare_name(name)]));
    let file = report.files.entry(path.into()).or_insert_with(|| SourceFile {
        language: Language::Rust,
        source: String::new(),
        mutants: Vec::new(),
        functions: Vec::new(),
        not_mutated: Vec::new(),
    });
    let is_skipped = mutants.iter().any(|(_, state)| *state == "skipped");
    let header = format!("{}fn {}", if is_skipped { "#[mutest::skip] " } else { "" }, bare_name(name));
    let (name, location) = (name.to_owned(), add_line(file, &header));
    file.functions.push(Function {
        name: name.clone(),
        location,
        tokens: function_tokens,
        signature: header,
        docs: String::new(),
    });
    let mut occurrences = BTreeMap::new();
    for (code, state) in mutants {
        let edit = code.split('@').next().unwrap();
        let occurrence = occurrences.entry(edit).and_modify(|count| *count += 1).or_insert(0);
        let id = Digest::of([path, &name, edit, &occurrence.to_string()]);
        let (tokens, location) = (Digest::of([edit]), add_line(file, code));
        let (status, ignored_as) = match state {
            "killed" => (Status::Killed, None),
            "timeout" => (Status::Timeout, None),
            "survived" => (Status::Survived, None),
            "unreached" => (Status::NoCoverage, None),
            "ill-typed" => (Status::CompileError, None),
            "pending" => (Status::Pending, None),
            "skipped" => (Status::Ignored, Some(IgnoredAs::Skipped)),
            "accepted" => (Status::Ignored, Some(IgnoredAs::Accepted)),
            _ => {
                let reason = serde_json::from_value(state.into()).unwrap();
                let mutants = vec![OmittedMutant { id, tokens, line: location.start.line }];
                let (file, function) = (path.into(), name.clone());
                report.mutest.omitted.push(Omitted { file, function, function_tokens, reason, mutants });
                continue;
            }
        };
        file.mutants.push(MutantResult {
            id,
            operator: Operator::Comparison,
            location,
            replacement: "mutated".into(),
            description: format!("mutate `{edit}`"),
            function: name.clone(),
            tokens,
            status,
            status_reason: None,
            ignored_as,
            covered_by: Vec::new(),
            killed_by: status.is_detected().then(|| Digest::of(["guard"])).into_iter().collect(),
            tests_completed: 0,
            killed_how: None,
            by_chance: false,
            rebuilt: false,
            diagnosis: None,
            duration: None,
            reused: false,
        });
    }
}

fn add_line(file: &mut SourceFile, code: &str) -> Location {
    file.source += &format!("{code}\n");
    let at = |column| Position { line: file.source.lines().count() as u32, column };
    Location { start: at(1), end: at(code.len() as u32 + 1) }
}

/// What the instrumenter would find in the code that this notation stands for.
pub fn catalogs(functions: &str) -> Vec<Catalog> {
    use mutest_core::mutant::{Switching, Watch};

    let mutant = |file: &str, result: MutantResult| Mutant {
        id: result.id,
        file: file.into(),
        function: result.function,
        operator: result.operator,
        location: result.location,
        replacement: result.replacement,
        description: result.description,
        tokens: result.tokens,
        skipped: (result.ignored_as == Some(IgnoredAs::Skipped)).then(|| "skipped".into()),
        switching: Switching {
            means: Default::default(),
            site: 0,
            variant: 0,
            observed_at: (0, 0),
            only_changes_value: false,
            probed: false,
            ill_typed: false,
            overflow_wraps: false,
            withdrawn: false,
            unsafe_code: false,
            function: Default::default(),
            condition: 0,
            watch: Watch::Effect { code: String::new() },
        },
    };
    let catalog = |(file, SourceFile { source, functions, mutants, .. }): (String, SourceFile)| Catalog {
        mutants: mutants.into_iter().map(|result| mutant(&file, result)).collect(),
        file,
        source,
        functions,
        ..Catalog::default()
    };
    report(functions).files.into_iter().map(catalog).collect()
}

/// The catalogs of real source files, and the report of a run that gave their mutants these verdicts.
pub fn judged(files: &[(&str, &str)], verdict: impl Fn(&Mutant) -> Status) -> (Vec<Catalog>, Report) {
    use mutest_core::instrument::{Facts, Options, instrument};

    let (mut facts, mut report) = (Facts::default(), report(""));
    files.iter().for_each(|(_, source)| facts.learn(source));
    let catalog = |&(path, source): &(&str, &str)| {
        instrument(source, &Options { list_withheld: true, ..Options::new(path, "switch", &facts) })
            .unwrap()
            .catalog
    };
    let catalogs: Vec<_> = files.iter().map(catalog).collect();
    let template = self::report("a f: x=killed").results().next().unwrap().1.clone();
    let result = |mutant: &Mutant| {
        let Mutant { id, operator, location, replacement, description, function, tokens, .. } =
            mutant.clone();
        let ignored_as = mutant.skipped.as_ref().map(|_| IgnoredAs::Skipped);
        let status = ignored_as.map_or_else(|| verdict(mutant), |_| Status::Ignored);
        let killed_by = if status.is_detected() { template.killed_by.clone() } else { Vec::new() };
        MutantResult {
            id,
            operator,
            location,
            replacement,
            description,
            function,
            tokens,
            status,
            ignored_as,
            killed_by,
            ..template.clone()
        }
    };
    for Catalog { file, source, functions, mutants, unmutated, .. } in catalogs.clone() {
        let mutants = mutants.iter().map(result).collect();
        report.files.insert(
            file,
            SourceFile { language: Language::Rust, source, mutants, functions, not_mutated: unmutated },
        );
    }
    (catalogs, report)
}
