use serde::{Deserialize, Serialize};
use std::{fmt, str::FromStr};

/// A family of mutants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Operator {
    Comparison,
    Arithmetic,
    Logic,
    Literal,
    Body,
    Statement,
    Method,
    Variable,
    Argument,
    Variant,
    Error,
    Character,
    Pattern,
    Format,
    Table,
    Call,
}

impl Operator {
    pub const ALL: &[Self] = &[
        Self::Comparison,
        Self::Arithmetic,
        Self::Logic,
        Self::Literal,
        Self::Body,
        Self::Statement,
        Self::Method,
        Self::Variable,
        Self::Argument,
        Self::Variant,
        Self::Error,
        Self::Character,
        Self::Pattern,
        Self::Format,
        Self::Table,
        Self::Call,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Comparison => "comparison",
            Self::Arithmetic => "arithmetic",
            Self::Logic => "logic",
            Self::Literal => "literal",
            Self::Body => "body",
            Self::Statement => "statement",
            Self::Method => "method",
            Self::Variable => "variable",
            Self::Argument => "argument",
            Self::Variant => "variant",
            Self::Error => "error",
            Self::Character => "character",
            Self::Pattern => "pattern",
            Self::Format => "format",
            Self::Table => "table",
            Self::Call => "call",
        }
    }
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
