//! Asks cargo what a workspace holds.

use crate::{
    error::{Context, Error, Result},
    events::{Frontend, Warning},
    output,
};
use std::{env, fmt::Display, fs, path::Path, process::Command};

/// It runs in the user's folder, so that their configuration and toolchain file apply.
pub fn cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
}

/// Describes the members only, which writes no lock file. The caller brings the JSON parser,
/// because the harness must not link the command's.
pub fn read<T, E: Display>(manifest: Option<&Path>, parse: impl Fn(&[u8]) -> Result<T, E>) -> Result<T> {
    let mut command = cargo();
    command.args(["metadata", "--no-deps", "--format-version=1", "--color=never"]);
    command.args(manifest.iter().flat_map(|path| ["--manifest-path".as_ref(), *path]));
    let json = ask(&mut command, "cargo")?;
    parse(&json).map_err(|error| Error::Internal(format!("cargo's metadata is unreadable: {error}")))
}

/// What a tool prints. If it fails, the cause is in the user's project or configuration.
pub fn ask(command: &mut Command, tool: impl Display) -> Result<Vec<u8>> {
    output::log_command(command);
    let output = command.output().input_context(format_args!("run {tool}"))?;
    if !output.status.success() {
        let message = String::from_utf8_lossy(&output.stderr);
        return Err(Error::Usage(message.trim().trim_start_matches("error: ").into()));
    }
    Ok(output.stdout)
}

pub fn warn_of_unseeded_proptest(workspace: &Path, frontend: &Frontend) {
    let lock = fs::read_to_string(workspace.join("Cargo.lock")).unwrap_or_default();
    if let Some(version) = unseeded_proptest(&lock) {
        frontend.tell(Warning::UnseededProptest(version.into()));
    }
}

fn unseeded_proptest(lock: &str) -> Option<&str> {
    let pairs = lock.lines().zip(lock.lines().skip(1)).filter(|(name, _)| *name == r#"name = "proptest""#);
    pairs
        .filter_map(|(_, version)| version.split('"').nth(1))
        .find(|version| version.split('.').take(2).flat_map(str::parse::<u32>).lt([1, 7]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn proptest_takes_a_seed_from_1_7_on() {
        let locked =
            |name, version| format!("[[package]]\r\nname = \"{name}\"\r\nversion = \"{version}\"\r\n");
        for (version, is_seeded) in [("0.10.1", false), ("1.6.0", false), ("1.7.0", true), ("1.12.0", true)] {
            let lock = locked("proptest-derive", "0.5.0") + &locked("proptest", version);
            assert_eq!(unseeded_proptest(&lock), (!is_seeded).then_some(version));
        }
    }
}
