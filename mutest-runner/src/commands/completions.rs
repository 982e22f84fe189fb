//! `completions`: a script for a shell.

use super::arguments::Arguments;
use crate::{error::Result, output};
use clap::CommandFactory;

pub fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "cargo-mutest", &mut script);
    output::data(&String::from_utf8_lossy(&script))
}
