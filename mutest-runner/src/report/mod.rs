//! The results of a run and every way of showing them. Nothing here runs a test.

mod audit;
mod causes;
mod ci_log;
pub mod command;
pub mod diff;
mod effort;
pub mod estimate;
pub mod hosts;
mod html;
mod json;
pub mod markdown;
mod model;
pub mod review;
#[cfg(test)]
pub mod sample;
pub mod store;
pub mod suggestion;
pub mod summary;
mod tally;
pub mod terminal;
pub mod words;

pub use audit::audit_findings;
pub use causes::{Cause, causes};
pub use ci_log::escape_ci_commands;
pub use hosts::{Format, github};
pub use model::*;
pub use suggestion::{FoundPanic, NoInputFound, Reason, SuggestedTest, Suggestions};
pub use words::count;
