//! What the copy holds in place of links on Windows, which links only folders, and only on local drives.

use super::LARGE;
use crate::output;
use std::{env, fs::Metadata, io, path::Path};

/// Whether a file that would get a link is copied. Otherwise it is left out.
///
/// Of the files around the workspace, those are copied that may be the project's: the small ones of its
/// repository, or without one, of the folder above. The user's other files do not belong in a target directory.
pub fn is_copied(file: &Path, found: &Metadata, workspace: &Path, is_in_package: bool) -> bool {
    let repository = workspace.ancestors().find(|folder| folder.join(".git").exists());
    let project = repository
        .or(workspace.parent())
        .filter(|&it| env::home_dir().is_none_or(|home| !home.starts_with(it)));
    is_in_package
        || file.starts_with(workspace)
        || found.len() <= LARGE && project.is_some_and(|it| file.starts_with(it))
}

/// Few builds look outside their workspace, and one that does says what it misses.
pub fn go_without(target: &Path, error: io::Error) -> io::Result<()> {
    if !cfg!(windows) {
        return Err(error);
    }
    output::log(format_args!("the copy has no link to {}: {error}", target.display()));
    Ok(())
}
