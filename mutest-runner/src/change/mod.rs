//! What a change touches: lines of code, and tests.

mod changed_tests;
pub mod doctests;
pub mod git;
mod lines;
mod patch;
mod reach;
pub mod sources;
mod test_code;

pub use changed_tests::ChangedTests;
pub use lines::ChangedLines;
pub use patch::lines_in_diff;
pub use reach::still_there;
