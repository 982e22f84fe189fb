use serde::{Deserialize, Serialize};
use std::{fmt, str::FromStr};

macro_rules! operators {
    ($($operator:ident = $name:literal,)*) => {
        /// A family of mutants.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "lowercase")]
        #[non_exhaustive]
        pub enum Operator { $($operator),* }

        impl Operator {
            pub const ALL: &[Self] = &[$(Self::$operator),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$operator => $name),* }
            }
        }
    };
}

operators! {
    Comparison = "comparison",
    Arithmetic = "arithmetic",
    Logic = "logic",
    Literal = "literal",
    Body = "body",
    Statement = "statement",
    Method = "method",
    Variable = "variable",
    Argument = "argument",
    Variant = "variant",
    Error = "error",
    Character = "character",
    Pattern = "pattern",
    Format = "format",
    Table = "table",
    Call = "call",
}

impl fmt::Display for Operator {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl FromStr for Operator {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL.iter().copied().find(|operator| operator.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|operator| operator.name()).collect();
            format!("unknown operator `{name}`; the operators are {}", names.join(", "))
        })
    }
}
