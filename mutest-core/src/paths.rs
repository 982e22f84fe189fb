//! Path arithmetic that never asks the file system, so that names stay as users wrote them.

use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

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

/// The way from `folder` to `path`, both normalized. It has `/` on every system, as ids and reports do.
pub fn relative(path: &Path, folder: &Path) -> String {
    if cfg!(windows) {
        return relative_on_windows(&path.to_string_lossy(), &folder.to_string_lossy());
    }
    let shared = path.components().zip(folder.components()).take_while(|(one, other)| one == other).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(path.components().skip(shared)).collect::<PathBuf>().display().to_string()
}

/// Windows spells one path in many ways. Between two drives there is no way, so the path stays whole.
fn relative_on_windows(path: &str, folder: &str) -> String {
    let comparable = |path: &str| {
        let path = path.replace('\\', "/").replacen("//?/UNC/", "//", 1).replacen("//?/", "", 1);
        path.trim_end_matches('/').to_owned()
    };
    let (path, folder) = (comparable(path), comparable(folder));
    let [names, from] = [&path, &folder].map(|it| Vec::from_iter(it.split('/').filter(|_| !it.is_empty())));
    let shared =
        names.iter().zip(&from).take_while(|(one, other)| one.to_lowercase() == other.to_lowercase());
    let of_volume = if path.starts_with("//") { 4 } else { usize::from(path.contains(':')) };
    match shared.count() {
        shared if shared < of_volume => path,
        shared => [&vec![".."; from.len() - shared], &names[shared..]].concat().join("/"),
    }
}

/// A path that the compiler or the system wrote, with `/` on every system.
pub fn with_slashes(path: impl AsRef<Path>) -> String {
    path.as_ref().to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// `/`, or on Windows the drive or share that holds this absolute path.
pub fn volume_of(path: &Path) -> &Path {
    path.ancestors().last().unwrap_or(path)
}

/// Where an absolute path would be if `top` stood for its volume.
pub fn below(top: &Path, path: &Path) -> PathBuf {
    top.components().chain(path.components().skip(volume_of(path).components().count())).collect()
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// The modules that a file's place below `src` stands for, where no `#[path]` says otherwise.
pub fn modules_of_file(file: &str) -> impl Iterator<Item = &str> {
    let below = file.rsplit_once("/src/").map(|it| it.1).or(file.strip_prefix("src/")).unwrap_or_default();
    let names = below.split('/').filter(|name| !matches!(*name, "" | "lib.rs" | "main.rs" | "mod.rs"));
    names.map(|name| name.trim_end_matches(".rs"))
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

    #[test]
    fn every_spelling_of_a_windows_path_gives_the_name_that_linux_would() {
        for volume in [["C:", "c:", r"\\?\C:"], [r"\\Host\Share", "//host/share", r"\\?\UNC\host\share"]] {
            let spellings = [r"\Größe\App", "/größe/app/", r"\GRÖßE/APP"];
            let folders: Vec<_> =
                volume.iter().flat_map(|it| spellings.map(|rest| [it, rest].concat())).collect();
            for (one, other) in folders.iter().flat_map(|one| folders.iter().map(move |other| (one, other))) {
                let way = |rest| relative_on_windows(&[one.trim_end_matches('/'), rest].concat(), other);
                assert_eq!(
                    [way(r"\src\Cart.rs"), way("/src/a.rs"), way("")],
                    ["src/Cart.rs", "src/a.rs", ""]
                );
                assert_eq!(relative_on_windows(&format!(r"{}\größe\b.rs", volume[0]), other), "../b.rs");
                assert_eq!(relative_on_windows(r"D:\größe\app\b.rs", other), "D:/größe/app/b.rs");
            }
        }
    }
}
