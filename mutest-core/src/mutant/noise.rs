use serde::{Deserialize, Serialize};

/// A named rule against mutants that would waste a reader's time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Noise {
    Logging,
    Messages,
    Capacity,
    Equivalent,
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
        }
    }
}
