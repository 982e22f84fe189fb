//! A folder that looks like another, but for some files. All else in it is a link.

use mutest_core::system;
use std::{collections::BTreeMap, fs, io, path::Path};

/// `texts` are by their paths under `real`.
pub fn lay(real: &Path, overlay: &Path, texts: &BTreeMap<&Path, &str>) -> io::Result<()> {
    fs::create_dir(overlay)?;
    for entry in fs::read_dir(real)? {
        let name = entry?.file_name();
        let (from, to) = (real.join(&name), overlay.join(&name));
        match texts.range(from.as_path()..).next() {
            Some((path, text)) if *path == from => fs::write(to, text)?,
            Some((path, _)) if path.starts_with(&from) => lay(&from, &to, texts)?,
            // Windows lets anyone link a folder, but a file only in this way.
            _ if cfg!(windows) && from.is_file() => {
                _ = fs::hard_link(&from, &to).or_else(|_| fs::copy(&from, &to).map(drop))
            }
            _ => system::link(&from, &to)?,
        }
    }
    Ok(())
}
