//! Finds inputs that tell two programs apart: a mutant and the original, or two versions of the code.
//!
//! 1. A [`Source`] is what one version defines.
//! 2. A [`Plan`] holds sketches: calls with holes, cut from the tests and written from signatures.
//! 3. A [`Program`] is one version built with those sketches. It runs any [`Input`] of the plan.
//! 4. A [`Search`] varies inputs, and keeps those that reach something new or kill a mutant.
//!
//! What a run shows is a list of [`Fact`]s, each of which a test could assert.

pub mod code;
mod explore;
mod facts;
mod literal;
mod plan;
mod program;
mod sketch;
pub mod source;
mod value;

pub use explore::{Find, Search, Shunned, more_direct, one_step_from, sequels, shrink, simpler, weight};
pub use facts::{
    Check, DECIMALS_OF_F32, Difference, Fact, OUTPUT_OF_ASSERT, Outcome, Panic, trusted_decimals,
};
pub use literal::is_time_of_day;
pub use plan::{HINTED_RANGE, OF_CHANCE, Place, Plan, TIME_TAKEN, watched_method};
pub use program::{Ending, Kill, Launchers, Program, Run, Surroundings, test_named};
pub use sketch::{Change, Extension, Input, Snippet, Statement};
pub use source::Source;

use crate::{
    events::{Level, Message},
    report::count,
};

#[derive(Debug, thiserror::Error)]
enum SearchEvent {
    #[error("inputs for {found} of {mutants} in {tries} tries")]
    Found { found: usize, mutants: usize, tries: u64 },
    #[error(
        "no inputs are made up for {} that may start other programs, call the system directly or be `unsafe`",
        count(*.0, "call")
    )]
    UnwatchedCalls(usize),
    #[error("{} left out to keep the build short; name a file to narrow the search", count(*.0, "less promising call"))]
    SurplusCalls(usize),
}

impl Message for SearchEvent {
    fn level(&self) -> Level {
        match self {
            Self::Found { .. } => Level::Step("Found"),
            _ => Level::Note,
        }
    }
}
