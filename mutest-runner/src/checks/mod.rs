//! Commands that work on plain source with the real `cargo test`.

pub(crate) mod copy;
pub(crate) mod git;
