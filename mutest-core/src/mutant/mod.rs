//! The vocabulary that the instrumenter, the campaign and the reports share.

mod digest;
mod location;
mod noise;
mod operator;
pub mod questions;
mod switching;

pub use digest::{Digest, Id};
pub use location::{LineIndex, Location, Position};
pub use noise::Noise;
pub use operator::Operator;
pub use switching::{FunctionTraits, Known, Means, Switching, Turn, Watch};

use serde::{Deserialize, Serialize};

/// One deliberate bug: `replacement` spliced over `location`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mutant {
    pub id: Id,
    /// Relative to the workspace root, with `/`.
    pub file: String,
    /// The [`Function::name`] of the enclosing function.
    pub function: String,
    pub operator: Operator,
    pub location: Location,
    pub replacement: String,
    /// One line, such as "replace `>=` with `>` in `years >= 3`".
    pub description: String,
    /// The mutated tokens and the edit, without the place: it stays the same when code moves.
    pub tokens: Digest,
    /// Why the source exempts this mutant. No code is generated for it.
    pub skipped: Option<String>,
    pub switching: Switching,
}

impl Mutant {
    /// The name by which code calls its function: the `fmt` of `tiers::<Cart as Display>::fmt`.
    pub fn function_name(&self) -> &str {
        let whole = without_number(&self.function);
        whole.rsplit("::").next().unwrap_or(whole)
    }
}

/// Namesakes under different `cfg` conditions are numbered, as in `open#2`.
pub fn without_number(function: &str) -> &str {
    function.rsplit_once('#').filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(function, |it| it.0)
}

/// A mutant that is not made. It cannot be switched on, and is never in a report.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WithheldMutant {
    pub mutant: Mutant,
    pub reason: String,
    pub rule: Option<Noise>,
}

/// A production function that has, or could have had, mutants.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Function {
    /// Unique in its file, such as `tiers::<Cart as Display>::fmt`.
    pub name: String,
    pub location: Location,
    /// The signature and body, whatever their formatting and comments.
    pub tokens: Digest,
    pub signature: String,
    pub docs: String,
}

/// Code that cannot be switched at run time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unmutated {
    pub location: Location,
    pub reason: String,
}

/// What the instrumenter found in one file, or in one annotated item of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Catalog {
    pub file: String,
    /// The whole file as saved, less any byte order mark.
    pub source: String,
    pub functions: Vec<Function>,
    pub mutants: Vec<Mutant>,
    pub withheld: Vec<WithheldMutant>,
    pub unmutated: Vec<Unmutated>,
    /// The constants, `const fn`s, macros and skipped functions, whose use leaves no trace.
    pub untraced_names: Vec<String>,
    /// The `cfg` predicates that [`Switching::condition`] points into. The first is `all()`.
    pub conditions: Vec<String>,
}

impl Catalog {
    /// Drops the mutants of code that `cfg` left out of the build.
    pub fn retain_built(&mut self, holds: impl Fn(usize) -> bool) {
        self.mutants.retain(|mutant| holds(mutant.switching.condition));
        self.withheld.retain(|withheld| holds(withheld.mutant.switching.condition));
    }
}
