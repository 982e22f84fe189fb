//! Judges by editing a copy of the workspace and running the real `cargo test`. It knows nothing of the
//! switch, and shares no code with the campaign, whose verdicts it is there to check.

mod cargo;
mod confined;
pub mod edits;
mod filters;
mod process;
mod rebuilder;
mod selection;
pub mod verify;
pub mod workers;

pub use cargo::{Build, Cargo, Failure, Part};
pub use process::{End, Finished};
pub use rebuilder::{Answer, Found, Rebuilder};
