//! Keeps traces and verdicts between runs, each with a digest of all that it rests on.
//!
//! A test does again what it did, if it starts from the same inputs and every function that it entered
//! is unchanged: it cannot get into other code but through code that differs.

mod traces;
mod verdicts;

pub use traces::{TraceCache, Traced};
pub use verdicts::VerdictCache;

use crate::cache::CacheFile;
use mutest_core::{mutant::Digest, switch::shared_memory::FunctionIndex};
use std::{
    collections::{BTreeMap, HashMap},
    path::PathBuf,
};

/// Digests of all that decides what the tests do, cut so that a run's own part can be told.
#[derive(Default)]
pub struct Fingerprints {
    /// What any test may rest on, by a name that a user knows it by.
    pub inputs: BTreeMap<String, Digest>,
    /// The bodies that matter only to the runs that enter them.
    pub functions: HashMap<FunctionIndex, Digest>,
    /// By test: which one it is, and the code that is its alone. No two are equal.
    pub tests: Vec<Digest>,
    /// The file that keeps the verdicts.
    pub verdicts: CacheFile,
    /// The folder that keeps the traces.
    pub traces: PathBuf,
}

impl Fingerprints {
    /// A function that is not listed is a part of the inputs.
    fn of_functions<'e>(&self, entered: impl IntoIterator<Item = &'e FunctionIndex>) -> Digest {
        combined(entered.into_iter().map(|entry| self.functions.get(entry).copied().unwrap_or_default()))
    }
}

/// One digest for several, in their order.
pub fn combined(digests: impl IntoIterator<Item = Digest>) -> Digest {
    Digest::of(digests.into_iter().map(|digest| digest.bits().to_le_bytes()))
}
