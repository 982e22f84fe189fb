//! End-to-end tests of `cargo mutest`, in one binary so that it links once.

#[path = "../../../tests/support/mod.rs"]
mod support;

mod checks;
mod ids;
mod reports;
mod rooms;
mod runs;
mod withheld;
mod workflows;

impl support::Project {
    /// Runs `cargo mutest` here.
    fn mutest(&self, arguments: &[&str]) -> support::Outcome {
        support::Outcome::of(self.command(env!("CARGO_BIN_EXE_cargo-mutest")).arg("mutest").args(arguments))
    }
}
