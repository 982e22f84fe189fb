//! What only the compiler can tell of a file's mutants. Offsets are into the catalog's source.

use super::Id;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Its values are the ids of the mutants whose copies are to be compiled.
pub const COPY_CFG: &str = "mutest_copy";

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Questions {
    pub functions: Vec<QuestionedFunction>,
    /// The statements of functions that no other code needs to see, which are quicker to check as empty.
    pub needless: Vec<Range<usize>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct QuestionedFunction {
    /// Its attributes and signature, up to the end of its name.
    pub head: String,
    /// From there up to its first statement.
    pub signature: Range<usize>,
    /// The closing brace follows these.
    pub statements: Range<usize>,
    /// What stands before and after the statements in a copy. `None` if it can have none.
    pub wrapping: Option<[String; 2]>,
    /// Its result is an `impl Trait`, whose type a copy must share with the original.
    pub is_opaque: bool,
    pub probes: Vec<Probe>,
    pub edits: Vec<QuestionedEdit>,
}

/// A question about types, which is much cheaper than one about an edit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Probe {
    /// If all these values are primitives, the switch needs no copy.
    Primitive(Vec<Range<usize>>),
    /// The mutant is made only if these variables, both in scope at this offset, have one type.
    SameType { offset: usize, variables: [String; 2] },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct QuestionedEdit {
    pub id: Id,
    pub bytes: Range<usize>,
    pub replacement: String,
    /// An index into its function's probes.
    pub probe: Option<usize>,
}

/// Where two builds of a file answer otherwise, the greater answer stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Answer {
    OnPrimitives,
    Compiles,
    /// Not even an unchanged copy of its function compiles.
    Unknown,
    OtherType,
    IllTyped,
}
