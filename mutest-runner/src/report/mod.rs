//! The results of a run and every way of showing them. Nothing here runs a test.

mod model;

pub use model::*;
