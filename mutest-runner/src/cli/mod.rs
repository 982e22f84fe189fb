//! The `cargo mutest` command.
