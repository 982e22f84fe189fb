//! The results of a run and every way of showing them. Nothing here runs a test.

mod audit;
mod ci_log;
mod diff;
mod effort;
pub mod estimate;
mod hosts;
mod html;
mod markdown;
mod model;
mod objection;
#[cfg(test)]
mod sample;
mod store;
mod suggestion;
mod summary;
mod tally;
pub mod tasks;
pub mod terminal;
mod words;

pub use audit::audit_findings;
pub use ci_log::defused;
pub use hosts::{Format, github};
pub use model::*;
pub use objection::{Objection, ObjectionKind};
pub use suggestion::{NoInputFound, SuggestedTest, Suggestions};
pub use words::count;
