//! Small reports for tests.

use super::*;
use mutest_core::mutant::{Digest, Function, LineIndex, Location, Operator, Unmutated};
use std::ops::Range;

/// A report on one file, `src/lib.rs`.
pub struct Draft {
    file: SourceFile,
    tests: Vec<TestResult>,
}

impl Draft {
    pub fn of(source: &str) -> Self {
        let (mutants, functions, not_mutated) = Default::default();
        let file =
            SourceFile { language: Language::Rust, source: source.into(), mutants, functions, not_mutated };
        Self { file, tests: Vec::new() }
    }

    fn bytes_of(&self, text: &str) -> Range<usize> {
        let start = self.file.source.find(text).unwrap();
        start..start + text.len()
    }

    fn location_of(&self, text: &str) -> Location {
        LineIndex::new(&self.file.source).location(self.bytes_of(text))
    }

    /// The function that the next mutants are in.
    pub fn function(&mut self, name: &str, signature: &str) -> &mut Function {
        self.file.functions.push_mut(Function {
            name: name.into(),
            location: self.location_of(signature),
            tokens: Digest::of([signature]),
            signature: signature.into(),
            docs: String::new(),
        })
    }

    /// Replaces the first `old` in the source.
    pub fn mutant(&mut self, old: &str, new: &str, status: Status) -> &mut MutantResult {
        self.mutant_at(self.bytes_of(old), new, status)
    }

    pub fn mutant_at(&mut self, bytes: Range<usize>, new: &str, status: Status) -> &mut MutantResult {
        let old = &self.file.source[bytes.clone()];
        self.file.mutants.push_mut(MutantResult {
            id: Digest::of([&bytes.start.to_string(), new]),
            operator: Operator::Arithmetic,
            location: LineIndex::new(&self.file.source).location(bytes),
            replacement: new.into(),
            description: format!("replace `{old}` with `{new}`"),
            function: self.file.functions.last().map(|function| function.name.clone()).unwrap_or_default(),
            tokens: Digest::of([old, new]),
            status,
            status_reason: None,
            ignored_as: None,
            covered_by: Vec::new(),
            killed_by: Vec::new(),
            tests_completed: 0,
            killed_how: None,
            by_chance: false,
            rebuilt: false,
            diagnosis: None,
            duration: None,
            reused: false,
        })
    }

    pub fn test(&mut self, name: &str, finding: Option<(Finding, &str)>) -> TestId {
        self.tests.push(TestResult {
            id: test_id(name),
            name: name.into(),
            target: "shop lib".into(),
            location: None,
            finding: finding.map(|(finding, _)| finding),
            evidence: finding.map(|(_, evidence)| evidence.into()),
            judging_milliseconds: 0,
        });
        test_id(name)
    }

    pub fn report(&self) -> Report {
        let run = Run {
            format_version: FORMAT_VERSION,
            complete: true,
            targets: vec!["shop lib".into()],
            ..Run::default()
        };
        let tests = TestFile { tests: self.tests.clone() };
        Report::new(
            [("src/lib.rs".into(), self.file.clone())].into(),
            [("src/lib.rs".into(), tests)].into(),
            run,
        )
    }
}

pub fn test_id(name: &str) -> TestId {
    Digest::of(["shop lib", name])
}

pub fn diagnosis(kind: DiagnosisKind, message: &str, input: Option<&str>) -> Diagnosis {
    Diagnosis { kind, message: message.into(), observed: Vec::new(), input: input.map(String::from) }
}

const SHOP: &str = r#"/// A tenth off from the third year.
pub fn discount(total: u64, years: u32) -> u64 {
    if years >= 3 { total / 10 } else { 0 }
}

pub fn label(percent: u64) -> String {
    format!("{percent}% off")
}

pub fn late(days: u32) -> bool {
    days > 30
}

const LIMIT: u32 = 7 * 4;
"#;

/// A report with a mutant of every status but pending, and a test with every finding.
pub fn shop() -> Report {
    use {DiagnosisKind::*, Operator::*, Status::*};
    let mut draft = Draft::of(SHOP);
    let sound = draft.test("tests::saves_a_tenth", None);
    let hollow = draft.test("tests::labels", Some((Finding::ChecksNothing, "It passed under 2 mutants.")));
    draft.test("tests::copies_the_code", Some((Finding::ReachesNothing, "It reached no mutant.")));
    draft.test("tests::races", Some((Finding::Flaky, "It failed 1 of 3 runs:\nleft != right")));

    draft.function("discount", "pub fn discount(total: u64, years: u32) -> u64").docs =
        "A tenth off from the third year.".into();
    let years = Observed { expression: "years".into(), values: vec!["0".into(), "5".into()], more: false };
    let message = "`years >= 3` saw years = 0 and 5, never 3. Add a test with years = 3.";
    let boundary = Diagnosis { observed: vec![years], ..diagnosis(Boundary, message, Some("years = 3")) };
    for (old, new, operator, status, how, diagnosis) in [
        (">=", ">", Comparison, Survived, None, Some(boundary.clone())),
        (">=", "<", Comparison, Killed, Some(KilledHow::Assertion), None),
        ("3 {", "4 {", Literal, Survived, None, Some(boundary)),
        ("total / 10", "total * 10", Arithmetic, Killed, Some(KilledHow::Panic), None),
        ("10", "9", Literal, Timeout, Some(KilledHow::Timeout), None),
        ("10", "11", Literal, Survived, None, Some(diagnosis(Unknown, "Read the diff.", None))),
    ] {
        let mutant = draft.mutant(old, new, status);
        (mutant.operator, mutant.killed_how, mutant.diagnosis) = (operator, how, diagnosis);
        (mutant.covered_by, mutant.killed_by) = (vec![sound], how.map(|_| sound).into_iter().collect());
    }

    draft.function("label", "pub fn label(percent: u64) -> String");
    for new in ["String::new()", "\"xyzzy\".into()"] {
        let mutant = draft.mutant("format!(\"{percent}% off\")", new, Survived);
        (mutant.operator, mutant.covered_by) = (Body, vec![hollow]);
        mutant.diagnosis =
            Some(diagnosis(Unchecked, "It returned \"5% off\", and nothing checks that.", None));
    }
    let accepted = draft.mutant("% off", "%", Ignored);
    (accepted.operator, accepted.ignored_as) = (Literal, Some(IgnoredAs::Accepted));
    accepted.status_reason = Some("The wording is free.".into());

    draft.function("late", "pub fn late(days: u32) -> bool");
    for new in ["true", "false"] {
        let mutant = draft.mutant("days > 30", new, NoCoverage);
        (mutant.operator, mutant.diagnosis) =
            (Body, Some(diagnosis(NotReached, "No test calls `late`.", None)));
    }
    draft.mutant("30", "-30", CompileError).operator = Literal;
    draft
        .file
        .not_mutated
        .push(Unmutated { location: draft.location_of("7 * 4"), reason: "a constant".into() });
    draft.report()
}

/// So many mutants, of many kinds, ten to a function.
pub fn large(mutants: usize) -> Report {
    use DiagnosisKind::*;
    let line = |number: usize| format!("x{number:05};\n");
    let mut draft = Draft::of(&(0..mutants).map(line).collect::<String>());
    for number in 0..mutants {
        let kind = [NotReached, Boundary, WeakData, Unchecked, Masked, Unknown].get(number % 7).copied();
        let status = match kind {
            None => Status::Killed,
            Some(NotReached) => Status::NoCoverage,
            Some(_) => Status::Survived,
        };
        let mutant = draft.mutant_at(number * 8..number * 8 + 6, "y", status);
        mutant.function = format!("f{}", number / 10);
        mutant.diagnosis = kind.map(|kind| diagnosis(kind, "Why.", None));
    }
    draft.report()
}

/// A report with `text` in every place that holds users' text.
pub fn saturated_with(text: &str) -> Report {
    let mut draft = Draft::of(&format!("1 + 2 {text};"));
    let tests = Finding::ALL.map(|finding| draft.test(&format!("{text}{finding:?}"), Some((finding, text))));
    draft.function(text, text).docs = text.into();
    for status in [Status::Survived, Status::NoCoverage] {
        let mutant = draft.mutant("+", &format!("{text}{status:?}"), status);
        let observed = vec![Observed { expression: text.into(), values: vec![text.into()], more: true }];
        mutant.diagnosis =
            Some(Diagnosis { observed, ..diagnosis(DiagnosisKind::WeakData, text, Some(text)) });
        (mutant.covered_by, mutant.status_reason) = (tests.into(), Some(text.into()));
    }
    draft.file.mutants[0].operator = Operator::Body;
    let mut report = draft.report();
    report.files = report.files.into_values().map(|file| (text.into(), file)).collect();
    report.test_files = report.test_files.into_values().map(|file| (text.into(), file)).collect();
    report.mutest.targets_left_out = vec![text.into()];
    report
}

pub fn awkward_text(random: &mut fastrand::Rng) -> String {
    let pieces = [
        "a", "b1", " ", "\t", "\n", "\r\n", "\"", "\\", "é", "🦀", "\u{3000}", "\0", "\x1b", ">=", "`", "</",
    ];
    (0..random.usize(..8)).map(|_| pieces[random.usize(..pieces.len())]).collect()
}
