//! Why `gate` does not pass a change.

#[derive(Clone, Debug, PartialEq)]
pub struct GateFinding {
    pub kind: FindingKind,
    /// From the workspace root.
    pub file: String,
    /// The first and the last.
    pub lines: [u32; 2],
    pub text: String,
    /// A mutant's diagnosis, or what the author of an exemption says for it.
    pub reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FindingKind {
    Untested,
    Lost,
    Exemption,
    Unjudged,
}

impl GateFinding {
    pub fn at(kind: FindingKind, file: &str, line: u32, text: String) -> Self {
        Self { kind, file: file.into(), lines: [line; 2], text, reason: None }
    }

    pub fn place(&self) -> String {
        match self.lines {
            [first, last] if first < last => format!("{}:{first}-{last}", self.file),
            [line, _] => format!("{}:{line}", self.file),
        }
    }
}

impl FindingKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Untested => "Untested",
            Self::Lost => "Lost kill",
            Self::Exemption => "Exemption",
            Self::Unjudged => "Not judged",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Untested => "New or changed code has undetected mutants that the base did not have.",
            Self::Lost => {
                "Mutants that were detected at the base no longer are: a test is weaker, gone or bypassed."
            }
            Self::Exemption => "The change takes code or tests out of judgement.",
            Self::Unjudged => "New logic stands where no mutant was judged.",
        }
    }

    pub fn advice(self) -> &'static str {
        match self {
            Self::Untested => {
                "Add tests that fail on them; `cargo mutest suggest` looks for such tests. \
                 For one that no test can tell from the original, run `cargo mutest accept ID --reason TEXT`."
            }
            Self::Lost => {
                "Restore what the former killers checked, or let `cargo mutest suggest` look for new tests."
            }
            Self::Exemption => "Undo that, or have a reviewer pass it with `--allow-exemptions`.",
            Self::Unjudged => {
                "Move it into an ordinary function and test that, or select its package and features. \
                 If neither can be done, mark the item `#[cfg_attr(any(), mutest::skip)]` for a reviewer to allow."
            }
        }
    }
}
