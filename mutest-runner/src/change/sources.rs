//! The files of a workspace that decide what its tests do.

use crate::policy::accepted;
use mutest_core::{mutant::Digest, paths::with_slashes};
use std::{collections::BTreeMap, fs, path::Path};
use walkdir::{DirEntry, WalkDir};

/// The text of each Rust file and manifest, by path from the root, with `\n` line ends and no byte order mark.
fn read(root: &Path) -> BTreeMap<String, String> {
    let is_foreign = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_output =
            || ["CACHEDIR.TAG", ".rustc_info.json"].iter().any(|tag| entry.path().join(tag).exists());
        let is_default_target = entry.depth() == 1 && name == "target";
        entry.depth() > 0
            && entry.file_type().is_dir()
            && (name.starts_with('.') || name == "node_modules" || is_default_target || is_output())
    };
    // A file that cannot be read is not one that the compiler reads.
    let entries = WalkDir::new(root).into_iter().filter_entry(|entry| !is_foreign(entry)).flatten();
    let text = |entry: DirEntry| {
        let name = entry.file_name().to_str()?;
        if !(name.ends_with(".rs") || ["Cargo.toml", accepted::FILE_NAME].contains(&name))
            || !entry.path().is_file()
        {
            return None;
        }
        let path = with_slashes(entry.path().strip_prefix(root).ok()?.to_str()?);
        Some((path, cleaned(&fs::read_to_string(entry.path()).ok()?)))
    };
    entries.filter_map(text).collect()
}

/// The same for any two checkouts of one commit.
pub fn digest(root: &Path) -> Digest {
    Digest::of(read(root).into_iter().flat_map(|(path, text)| [path, text]))
}

/// With `\n` line ends and no byte order mark.
pub fn cleaned(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}
