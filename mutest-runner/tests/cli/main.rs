//! End-to-end tests of `cargo mutest`, in one binary so that it links once.

#[path = "../../../tests/support/mod.rs"]
mod support;

mod checks;
mod domain_code;
mod ids;
mod reports;
mod rooms;
mod runs;
#[cfg(target_os = "linux")]
mod safety;
mod withheld;
mod workflows;

impl support::Project {
    /// Runs `cargo mutest` here.
    fn mutest(&self, arguments: &[&str]) -> support::Outcome {
        support::Outcome::of(&mut self.mutest_command(arguments))
    }

    fn mutest_with(&self, variables: &[(&str, String)], arguments: &[&str]) -> support::Outcome {
        support::Outcome::of(self.mutest_command(arguments).envs(variables.iter().cloned()))
    }

    fn mutest_command(&self, arguments: &[&str]) -> std::process::Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_cargo-mutest"));
        command.arg("mutest").args(arguments);
        command
    }
}
