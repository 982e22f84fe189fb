//! Writes to the user's own files, which a failure must leave as they were.

use crate::{
    error::{Context, Result},
    process,
};
use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};
use tempfile::NamedTempFile;

/// Replaces no file until the new text of all of them is on disk.
pub fn replace_all(files: &[(PathBuf, String)]) -> Result<()> {
    let mut drafts = Vec::new();
    for (path, text) in files {
        // A link stays a link.
        let path = path.canonicalize().unwrap_or(path.clone());
        drafts.push((draft(&path, text).input_context(format_args!("write {}", path.display()))?, path));
    }
    for (draft, path) in drafts {
        draft.persist(&path).input_context(format_args!("write {}", path.display()))?;
    }
    Ok(())
}

fn draft(path: &Path, text: &str) -> io::Result<NamedTempFile> {
    let old = fs::metadata(path).ok().map(|old| old.permissions());
    if old.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::other("it is read-only"));
    }
    let mut builder = tempfile::Builder::new();
    if let Some(usual) = process::permissions_from_mode(0o666) {
        builder.permissions(usual);
    }
    let mut draft = builder.tempfile_in(path.parent().unwrap_or(path))?;
    draft.write_all(text.as_bytes())?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old)?;
    }
    draft.as_file().sync_all()?;
    Ok(draft)
}
