//! Where the `mutest` crate that matches this binary is. It is not published, so no version will do.

use crate::{
    change::git::Repository,
    error::{Error, Result},
};
use std::{fs, path::Path};
use toml_edit::InlineTable;

pub fn source() -> Result<InlineTable> {
    // The release workflow sets these, since a downloaded command has no checkout.
    if let (Some(url), Some(commit)) = (option_env!("RELEASE_GIT_URL"), option_env!("RELEASE_GIT_COMMIT")) {
        return Ok(InlineTable::from_iter([("git", url), ("rev", commit)]));
    }
    let is_checkout =
        |folder: &&Path| ["Cargo.toml", "mutest-macros"].iter().all(|it| folder.join(it).exists());
    let Some(checkout) = Path::new(env!("CARGO_MANIFEST_DIR")).parent().filter(is_checkout) else {
        return Err(Error::Usage(
            "the source that this command was built from is gone. Add `mutest = { git = \"…\" }` or \
             `mutest = { path = \"…\" }` under [dev-dependencies], and run `cargo mutest init` again"
                .into(),
        ));
    };
    let path = || InlineTable::from_iter([("path", &*checkout.to_string_lossy())]);
    Ok(git_source(checkout).unwrap_or_else(path))
}

/// `cargo install --git` builds in `git/checkouts/NAME/COMMIT`, from what it fetched to `git/db/NAME`.
fn git_source(checkout: &Path) -> Option<InlineTable> {
    let clone = checkout.parent()?;
    let checkouts = clone.parent().filter(|folder| folder.ends_with("git/checkouts"))?;
    let fetched =
        fs::read_to_string(checkouts.with_file_name("db").join(clone.file_name()?).join("FETCH_HEAD"));
    let commit = Repository::open(checkout).and_then(|repository| repository.merge_base("HEAD"));
    let commit = commit.map(|commit| commit.to_string()).unwrap_or(checkout.file_name()?.to_str()?.into());
    Some(InlineTable::from_iter([("git", fetched_url(&fetched.ok()?)?), ("rev", &commit)]))
}

fn fetched_url(fetch_head: &str) -> Option<&str> {
    let origin = fetch_head.lines().next()?.rsplit('\t').next()?;
    Some(origin.split_once("' of ").map_or(origin, |(_, url)| url)).filter(|url| url.contains("://"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_url_is_read_from_either_form_of_line() {
        for line in ["1f\t\tfile:///a b/mutest\n", "1f\tnot-for-merge\tbranch 'main' of file:///a b/mutest\n"]
        {
            assert_eq!(fetched_url(line), Some("file:///a b/mutest"));
        }
    }
}
