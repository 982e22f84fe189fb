//! The instrumented build: a mirror of the workspace with every mutant in it, built once by cargo.

pub mod additions;
mod bench_only;
mod builder;
mod check;
mod completeness;
mod doctests;
mod fingerprints;
mod focus;
mod invoke;
mod listing;
mod markers;
mod optimised;
mod out_of_reach;
mod rollback;
mod sources;
mod suite;
mod switch;
pub mod tools;
mod unrelated;

pub use builder::Builder;
pub use focus::IsWanted;
pub use sources::list;

use mutest_core::mutant::Catalog;
use std::sync::Arc;

pub struct Build {
    pub catalogs: Arc<[Catalog]>,
    pub suite: Arc<suite::Programs>,
    /// The tests of some members were left out, as they cannot reach the wanted mutants.
    pub is_narrowed: bool,
    pub rollbacks: u32,
    pub milliseconds: u64,
}
