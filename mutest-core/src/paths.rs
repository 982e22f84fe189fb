//! Path arithmetic that never asks the file system, so that names stay as users wrote them.

use std::path::{Component, Path, PathBuf};

/// Resolves `.` and `..` as cargo does, without looking at links.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.has_root() || normal.file_name().is_some() => _ = normal.pop(),
            other => normal.push(other),
        }
    }
    normal
}

/// The way from `folder` to `path`, both normalized.
pub fn relative(path: &Path, folder: &Path) -> String {
    let shared = path.components().zip(folder.components()).take_while(|(one, other)| one == other).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(path.components().skip(shared)).collect::<PathBuf>().display().to_string()
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relative_paths_lead_back_to_the_file() {
        let folder = Path::new("/shop/app");
        for (written, expected) in [("src/./a/../b.rs", "src/b.rs"), ("../common/c.rs", "../common/c.rs")] {
            assert_eq!(relative(&normalize(&folder.join(written)), folder), expected);
        }
    }
}
