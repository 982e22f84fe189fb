//! What a change touches: lines, items and tests.

pub mod git;
mod impact;
mod lines;
mod patch;
mod reach;
pub mod sources;

pub use impact::{Impact, Versions};
pub use lines::ChangedLines;
pub use patch::lines_in_diff;
pub use reach::still_there;
