//! What a change touches: lines, items and tests.

mod changeset;
mod features;
pub mod git;
mod impact;
mod lines;
mod patch;
mod reach;
pub mod sources;
mod unbuilt;

pub use changeset::{ChangedFile, Changeset};
pub use features::{former_features, may_replace_code, missing_features};
pub use impact::{Changed, Impact, Versions};
pub use lines::ChangedLines;
pub use patch::lines_in_diff;
pub use reach::still_there;
pub use unbuilt::unbuilt_mutants;
