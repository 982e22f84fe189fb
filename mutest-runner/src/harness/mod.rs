//! The `cargo test` harness.
