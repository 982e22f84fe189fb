//! mutest inside `cargo test`, used from temporary projects as a user would.

mod annotations;
mod cases;
mod example;
mod files;
mod libraries;
mod library;
mod mutation_run;
mod ordinary;
mod package;
#[path = "../support/mod.rs"]
mod support;
mod systems;
mod weight;

#[test]
fn misusing_a_macro_gives_one_error_at_the_offending_tokens() {
    trybuild::TestCases::new().compile_fail("tests/harness/misuse/*.rs");
}
