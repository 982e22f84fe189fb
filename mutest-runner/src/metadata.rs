//! Asks cargo what a workspace holds.

use crate::{
    error::{Context, Error, Result},
    output,
};
use std::{env, fmt::Display, path::Path, process::Command};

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
    output::log_command(&command);
    let output = command.output().when_asked_to("run cargo")?;
    if !output.status.success() {
        let message = String::from_utf8_lossy(&output.stderr);
        return Err(Error::Usage(message.trim().trim_start_matches("error: ").into()));
    }
    parse(&output.stdout).map_err(|error| Error::Internal(format!("cargo's metadata is unreadable: {error}")))
}
