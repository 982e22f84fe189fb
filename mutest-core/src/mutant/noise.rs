use serde::{Deserialize, Serialize};

/// A named rule against mutants that would waste a reader's time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Noise {
    Logging,
    Messages,
    Capacity,
    Equivalent,
    TestHelpers,
    OtherSystem,
    DefaultBody,
    Generated,
    SkippedConstant,
    Timeouts,
    Buffers,
    FormatterErrors,
    Wiring,
}

impl Noise {
    pub fn name(self) -> &'static str {
        self.words().0
    }

    pub fn reason(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Logging => ("logging", "the code only logs"),
            Self::Messages => ("messages", "it is the message of an error"),
            Self::Capacity => ("capacity", "it is a hint of capacity"),
            Self::Equivalent => ("equivalent", "it would do just what the original does"),
            Self::TestHelpers => ("test-helpers", "the code only helps tests"),
            Self::OtherSystem => ("other-system", "the branch is for another system"),
            Self::DefaultBody => ("default-body", "the body already is the default value"),
            Self::Generated => ("generated", "the code is generated"),
            Self::SkippedConstant => ("skipped-constant", "the constant is skipped by an attribute"),
            Self::Timeouts => ("timeouts", "it is the length of a timeout or a sleep"),
            Self::Buffers => ("buffers", "it is the length of a buffer"),
            Self::FormatterErrors => ("formatter-errors", "it only passes a formatter's error on"),
            Self::Wiring => ("wiring", "it only wires the program up"),
        }
    }
}
