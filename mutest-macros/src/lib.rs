//! The attributes and macros of mutest. Use them through the `mutest` crate.
