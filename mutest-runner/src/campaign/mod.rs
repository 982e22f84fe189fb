//! Trace every test once, judge each mutant by the tests that reach it, and explain the survivors.
//! It knows tests only as a [`Suite`], and code only as catalogs.

mod affinity;
mod assemble;
mod audit;
mod baseline;
mod budget;
mod cache;
mod control;
mod diagnosis;
mod differences;
mod failure;
mod hazards;
mod judge;
mod judging;
mod optimising;
mod order;
mod pool;
mod run_stats;
mod sleep;
mod slots;
mod speed;
mod suite;
mod supervisor;
mod test_libraries;
mod test_state;
#[cfg(test)]
mod tests;
mod trace;
mod traced;
mod trial;
mod worker;

pub use budget::Budget;
pub use cache::{Fingerprints, TraceCache, combined};
pub use failure::how_it_panicked;
pub use judge::Request;
pub use suite::{Caller, Cause, Runner, Speed, Suite, Test};
pub use supervisor::{Exit, Supervisor};
pub use test_libraries::forbid_updates;
pub use traced::Campaign;
