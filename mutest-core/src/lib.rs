//! The parts of mutest that know Rust code. Use them through the `mutest` crate or `cargo mutest`:
//! nothing here is a stable interface.

#[doc(hidden)]
pub mod mutant;
