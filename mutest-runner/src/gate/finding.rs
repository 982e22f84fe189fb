//! What `gate` has to say of a change.

use crate::report::{
    count,
    review::{ReviewFinding, label_of},
};
use mutest_core::mutant::Id;

#[derive(Clone, Debug, PartialEq)]
pub struct GateFinding {
    pub kind: FindingKind,
    /// From the workspace root.
    pub file: String,
    /// The first and the last.
    pub lines: [u32; 2],
    pub cause: Option<Cause>,
    pub text: String,
    /// The evidence, or what the author of an exemption says for it.
    pub reason: Option<String>,
    pub mutants: Vec<Id>,
    /// Code that closes the gap.
    pub test: Option<String>,
    /// What to do, where its kind's usual fix is not true of it.
    pub own_fix: Option<&'static str>,
}

/// A file's findings of one kind with the same cause are told as one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    Function(String),
    EditedTest(String),
    UncalledFunctions,
}

/// The most serious comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FindingKind {
    Behaviour,
    Lost,
    NotRun,
    Untested,
    Exemption,
    Unjudged,
    /// Logic under a `cfg` that does not hold, which no comparison can answer for.
    Unbuilt,
    Indistinguishable,
    NotCompared,
    OldGap,
}

/// Which findings fail the gate.
#[derive(Clone, Copy, Default)]
pub struct Policy {
    pub allows_exemptions: bool,
    pub is_strict: bool,
}

impl Policy {
    pub fn blocks(self, kind: FindingKind) -> bool {
        match kind {
            FindingKind::Exemption => !self.allows_exemptions,
            FindingKind::Indistinguishable => self.is_strict,
            FindingKind::NotCompared | FindingKind::OldGap => false,
            _ => true,
        }
    }
}

impl GateFinding {
    pub fn at(kind: FindingKind, file: &str, line: u32, text: String) -> Self {
        Self {
            kind,
            file: file.into(),
            lines: [line; 2],
            cause: None,
            text,
            reason: None,
            mutants: Vec::new(),
            test: None,
            own_fix: None,
        }
    }

    pub fn is_gap(&self) -> bool {
        matches!(self.kind, FindingKind::NotRun | FindingKind::Untested)
    }

    /// A branch that no test takes has untested mutants in its condition, and unrun ones in its body.
    fn group(&self) -> (FindingKind, &str, Option<&Cause>) {
        (if self.is_gap() { FindingKind::NotRun } else { self.kind }, &self.file, self.cause.as_ref())
    }

    pub fn place(&self) -> String {
        match self.lines {
            [first, last] if first < last => format!("{}:{first}-{last}", self.file),
            [line, _] => format!("{}:{line}", self.file),
        }
    }

    pub fn message(&self) -> String {
        self.reason.as_ref().map_or(self.text.clone(), |reason| format!("{}\n{reason}", self.text))
    }

    pub fn fix(&self) -> String {
        let Some(test) = &self.test else { return self.own_fix.unwrap_or(self.kind.fix()).into() };
        let own_fix = self.own_fix.map(|it| format!("{it} ")).unwrap_or_default();
        format!("{own_fix}{}\n{test}", self.kind.fix_with_test())
    }

    pub fn for_report(&self, policy: Policy) -> ReviewFinding {
        ReviewFinding {
            kind: self.kind.name().into(),
            blocks: policy.blocks(self.kind),
            file: self.file.clone(),
            line: self.lines[0],
            message: self.message(),
            fix: self.fix(),
            mutants: self.mutants.clone(),
        }
    }
}

/// One for each cause, the most serious first. One that has a test speaks for its group.
pub fn grouped(mut findings: Vec<GateFinding>) -> Vec<GateFinding> {
    findings.sort_by_key(|it| (it.test.is_none(), it.kind, it.lines));
    findings.sort_by(|one, other| one.group().cmp(&other.group()));
    findings.dedup();
    let merge = |group: &[GateFinding]| {
        let mut first = group[0].clone();
        first.mutants = group.iter().flat_map(|it| it.mutants.iter().copied()).collect();
        match first.mutants.len() {
            _ if group.len() == 1 => {}
            0 => first.lines[1] = group.iter().map(|it| it.lines[1]).max().unwrap_or_default(),
            number => first.text += &format!(" (and {})", count(number - 1, "more mutant")),
        }
        first
    };
    let groups = findings.chunk_by(|one, next| one.cause.is_some() && one.group() == next.group());
    joined(Vec::new(), groups.map(merge))
}

/// With those of the others whose cause it lacks, the most serious first.
pub fn joined(mut findings: Vec<GateFinding>, others: impl Iterator<Item = GateFinding>) -> Vec<GateFinding> {
    let is_known = |other: &GateFinding| {
        findings.iter().any(|it| {
            let has_same_place = it.kind == other.kind && it.file == other.file && it.lines == other.lines;
            has_same_place || (it.cause.is_some() && it.group() == other.group())
        })
    };
    let added = Vec::from_iter(others.filter(|other| !is_known(other)));
    findings.extend(added);
    findings.sort_by_key(|it| (it.kind, it.file.clone(), it.lines));
    findings
}

impl FindingKind {
    /// For programs.
    pub fn name(self) -> &'static str {
        match self {
            Self::Behaviour => "changed-behaviour",
            Self::Lost => "lost-kill",
            Self::NotRun => "not-run",
            Self::Untested => "untested",
            Self::Exemption => "exemption",
            Self::Unjudged | Self::Unbuilt => "not-judged",
            Self::Indistinguishable => "indistinguishable",
            Self::NotCompared => "not-compared",
            Self::OldGap => "old-gap",
        }
    }

    pub fn label(self) -> &'static str {
        label_of(self.name())
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Behaviour => "The code behaves differently, and no test notices.",
            Self::Lost => "Mutants that were detected at the base no longer are.",
            Self::NotRun => "No test runs this new code.",
            Self::Untested => "New code has undetected mutants that the base did not have.",
            Self::Exemption => "The change takes code or tests out of judgement.",
            Self::Unjudged | Self::Unbuilt => "New logic stands where no mutant was judged.",
            Self::Indistinguishable => {
                "The search could not tell these undetected mutants from the original."
            }
            Self::NotCompared => "Only its mutants speak for this code, and not a comparison with the base.",
            Self::OldGap => "The tests missed these before the change too.",
        }
    }

    fn fix(self) -> &'static str {
        match self {
            Self::Behaviour => "If that is meant, assert the new result in a test. If not, mend the code.",
            Self::Lost => {
                "If that test was weakened, restore it. If not, `cargo mutest suggest` looks for another."
            }
            Self::NotRun => "Add a test that runs it and checks the result.",
            Self::Untested | Self::Indistinguishable => {
                "Add a test that fails on it. If none can, run `cargo mutest accept ID --reason TEXT`."
            }
            Self::Exemption => "Undo that, or have a reviewer pass it with `--allow-exemptions`.",
            Self::Unjudged => {
                "Move it into an ordinary function and test that, or mark the item with `mutest::skip`."
            }
            Self::Unbuilt => "Select its package and features, or mark the item with `mutest::skip`.",
            Self::NotCompared => "`cargo mutest compare` searches for longer.",
            Self::OldGap => "`cargo mutest suggest` looks for tests.",
        }
    }

    fn fix_with_test(self) -> &'static str {
        match self {
            Self::Behaviour => {
                "If that is meant, assert the new result. If not, mend the code until this passes:"
            }
            _ => "This kills it, and `cargo mutest suggest --write` adds such tests:",
        }
    }
}
