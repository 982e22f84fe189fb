//! Says what a test was refused with no mutant on, and what to do about it.

use super::effects::{Change, Effects, Request, Write};
use mutest_core::system::canonical;
use std::{
    collections::BTreeSet,
    env, fs,
    path::{Path, PathBuf},
};

const USE_TEMPORARY: &str = "Have it write below `std::env::temp_dir()`";
const MOST_PATHS_ADVISED: usize = 5;

/// `unlimited` is a run of the same test that was refused nothing. `None` if neither run shows a cause.
pub fn advice(confined: &Effects, unlimited: &Effects, workspace: &Path) -> Option<String> {
    let requests = if unlimited.refused.is_empty() { &confined.refused } else { &unlimited.refused };
    let (mut writes, mut addresses, mut sentences) = (Vec::new(), BTreeSet::new(), Vec::new());
    for request in requests {
        match request {
            Request::Write(write) => writes.push(write),
            Request::Connection(address) => _ = addresses.insert(address.to_string()),
            Request::Unreadable(_) | Request::IoUring => {
                sentences.push(format!("It was refused {request}. Only `confine = false` allows that."));
            }
        }
    }
    if requests.is_empty() {
        addresses.extend(confined.unanswered.iter().map(ToString::to_string));
    }
    if !addresses.is_empty() {
        let addresses = Vec::from_iter(addresses);
        sentences.push(format!(
            "It wanted to connect to {}. A mutant can destroy the data there, so start a throw-away copy, and \
             allow it with `connect = {addresses:?}` in mutest.toml. The `reset` setting puts it back before each test.",
            addresses.join(" and ")
        ));
    }
    if !writes.is_empty() {
        let first_refused = confined.refused.iter().find_map(Request::path);
        let varies = first_refused.is_some_and(|path| writes.iter().all(|write| write.path != path));
        sentences.push(about_writes(&writes, varies, workspace));
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

/// `names_vary` tells that each run writes to other paths, so that only their folder can be named.
fn about_writes(writes: &[&Write], names_vary: bool, workspace: &Path) -> String {
    let wanted = format!("It wanted to write {}.", writes[0].path.display());
    let place = |write: &Write| write.path.parent().filter(|_| names_vary).unwrap_or(&write.path).to_owned();
    let mut paths = Vec::from_iter(BTreeSet::from_iter(writes.iter().copied().map(place)));
    paths.dedup_by(|below, above| below.starts_with(above));
    if let Some(path) = paths.iter().find(|path| holds_other_data(path, writes)) {
        return format!(
            "{wanted} {USE_TEMPORARY}. {} holds other data, which a mutant could destroy if it were `writable`.",
            path.display()
        );
    }
    if paths.len() > MOST_PATHS_ADVISED {
        return format!("{wanted} {USE_TEMPORARY}, or in one folder of its own, and make that `writable`.");
    }
    let workspace = canonical(workspace).unwrap_or_default();
    let paths = Vec::from_iter(paths.iter().map(|path| path.strip_prefix(&workspace).unwrap_or(path)));
    format!(
        "{wanted} {USE_TEMPORARY}, or let every mutant write there too, with `writable = {paths:?}` in mutest.toml."
    )
}

/// Whether anything at or below the path was there before the test, and is still of use after it.
fn holds_other_data(path: &Path, writes: &[&Write]) -> bool {
    let home = env::home_dir().and_then(|home| canonical(home).ok());
    if home.is_some_and(|home| home.starts_with(path)) {
        return true;
    }
    match writes.iter().find(|write| write.path == path) {
        Some(first) if first.change.discards_content() => false,
        Some(first) if first.change == Change::MoveAway => true,
        _ if path.is_dir() => entries(path).any(|entry| holds_other_data(&entry, writes)),
        _ => path.symlink_metadata().is_ok_and(|found| found.len() > 0 || !found.is_file()),
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    /// Beside `thesis` and `cache/`. Each list is one run's writes.
    fn advised(confined: &[(&str, Change)], unlimited: &[(&str, Change)]) -> Option<String> {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap();
        fs::write(home.join("thesis"), "text").unwrap();
        fs::create_dir(home.join("cache")).unwrap();
        let effects = |writes: &[(&str, Change)]| {
            let request = |&(path, change)| Request::Write(Write { path: home.join(path), change });
            Effects { refused: writes.iter().map(request).collect(), ..Effects::default() }
        };
        let text = advice(&effects(confined), &effects(unlimited), &home).unwrap();
        Some(text.split_once("`writable = ")?.1.split('`').next()?.into())
    }

    #[test]
    fn the_narrowest_path_is_named_and_none_that_holds_other_data() {
        use Change::*;
        let same = |writes| advised(writes, writes);
        assert_eq!(same(&[(".shop", Create), (".shop/a", Create)]).unwrap(), r#"[".shop"]"#);
        assert_eq!(same(&[(".shop/a", Remove), (".shop", Remove)]).unwrap(), r#"[".shop"]"#);
        assert_eq!(same(&[("cache/a", Create), ("thesis", Replace)]).unwrap(), r#"["cache/a", "thesis"]"#);
        assert_eq!(advised(&[("cache/1", Create)], &[("cache/2", Create)]).unwrap(), r#"["cache"]"#);
        assert_eq!(advised(&[("1", Create)], &[("2", Create)]), None);
        assert_eq!([same(&[("thesis", Update)]), same(&[("thesis", MoveAway)])], [None, None]);
        assert_eq!(same(&[("", Attributes)]), None);
    }
}
