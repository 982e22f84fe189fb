//! The results of a run and every way of showing them. Nothing here runs a test.

mod audit;
mod causes;
mod ci_log;
pub(crate) mod command;
pub mod diff;
mod effort;
pub(crate) mod estimate;
pub(crate) mod hosts;
mod html;
mod json;
pub(crate) mod markdown;
mod model;
pub(crate) mod review;
#[cfg(test)]
pub(crate) mod sample;
pub(crate) mod store;
pub(crate) mod suggestion;
pub(crate) mod summary;
mod tally;
pub(crate) mod terminal;
pub(crate) mod words;

pub use audit::audit_findings;
pub(crate) use causes::{Cause, causes};
pub(crate) use ci_log::escape_ci_commands;
pub(crate) use hosts::{Format, github};
pub use model::*;
pub use suggestion::{FoundPanic, NoInputFound, Reason, SuggestedTest, Suggestions};
pub(crate) use words::count;
