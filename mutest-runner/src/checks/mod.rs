//! Commands that work on plain source with the real `cargo test`.
