//! Says what a test was refused with no mutant on, and what to do about it.

use super::effects::{Change, Effects, Request, Write};
use crate::reading;
use mutest_core::system::canonical;
use std::{collections::BTreeSet, env, path::Path};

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
            Request::Signal(_) | Request::Unreadable(_) | Request::IoUring => {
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
        _ if path.is_dir() => reading::entries(path).any(|entry| holds_other_data(&entry.path(), writes)),
        _ => path.symlink_metadata().is_ok_and(|found| found.len() > 0 || !found.is_file()),
    }
}
