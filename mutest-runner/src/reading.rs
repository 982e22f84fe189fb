//! Reads files and folders.

use crate::error::{Context, Result};
use std::{
    fs::{self, DirEntry, File},
    io::{self, Read, Seek},
    path::Path,
};

/// The text of a file of the user's. A missing file is an empty one.
pub fn text_or_empty(path: &Path) -> Result<String> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
        read => read.input_context(format_args!("read {}", path.display())),
    }
}

/// What a process has printed to this file, up to so many bytes.
pub fn printed(mut log: File, most_bytes: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    log.rewind()?;
    log.take(most_bytes).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Those that can be read.
pub fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}
