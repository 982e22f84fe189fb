//! Mutation testing inside `cargo test`.
