//! `--in-diff`: the changed lines according to a unified diff.

use super::lines::{ChangedLines, Edits};
use crate::{
    change::sources::cleaned,
    error::{Error, Result},
};
use diffy::patch_set::{FileOperation, ParseOptions, PatchSet};
use mutest_core::{paths::with_slashes, system::canonical};
use std::{fs, path::Path};

/// The diff's paths may start at the workspace root, at `current_folder` or at the top of the repository.
pub fn lines_in_diff(diff: &str, root: &Path, current_folder: &Path) -> Result<ChangedLines> {
    let mut changed = ChangedLines::default();
    let diff = cleaned(diff);
    if diff.trim().is_empty() {
        return Ok(changed);
    }
    check_form(&diff).map_err(|problem| {
        Error::Usage(format!("--in-diff takes a unified diff without colours, but {problem}"))
    })?;
    let is_from_git = diff.lines().any(|line| line.starts_with("diff --git "));
    let options = if is_from_git { ParseOptions::gitdiff() } else { ParseOptions::unidiff() };
    let top = root.ancestors().find(|folder| folder.join(".git").exists());
    let folders: Vec<_> = [Some(root), Some(current_folder), top].into_iter().flatten().collect();
    for file in PatchSet::parse(&diff, options) {
        let file = file.map_err(|error| {
            Error::Usage(format!("--in-diff takes a unified diff without colours: {error}"))
        })?;
        let (FileOperation::Create(name)
        | FileOperation::Modify { modified: name, .. }
        | FileOperation::Rename { to: name, .. }
        | FileOperation::Copy { to: name, .. }) = file.operation()
        else {
            continue;
        };
        // `diff` puts a tab and a time after the name.
        let name = name.split('\t').next().unwrap_or(name);
        if name.ends_with(".rs") && file.patch().as_text().is_none() {
            return Err(Error::Usage(format!(
                "the diff shows no lines of {name}, as git takes it for binary; make it with `git diff --text`"
            )));
        }
        let Some(patch) =
            file.patch().as_text().filter(|patch| name.ends_with(".rs") && !patch.hunks().is_empty())
        else {
            continue;
        };
        let names = name.split_once('/').map(|(_prefix, rest)| rest).into_iter().chain([name]);
        let mut paths = names.flat_map(|name| folders.iter().map(move |folder| folder.join(name)));
        let matching = paths.find_map(|path| Some((Edits::of(patch, &read(&path)?)?, path)));
        let Some((edits, path)) = matching else {
            return Err(Error::Usage(format!(
                "the diff does not match {name}: its new side must be the source as it is now"
            )));
        };
        let inside = |path: &Path| path.strip_prefix(root).ok()?.to_str().map(with_slashes);
        let normal: std::path::PathBuf = path.components().collect();
        let path =
            inside(&normal).filter(|it| !it.contains("..")).or_else(|| inside(&canonical(&path).ok()?));
        if let Some(path) = path {
            changed.0.entry(path).or_default().add(edits);
        }
    }
    Ok(changed)
}

/// The parser passes over what it does not understand, and those changes would go unjudged.
fn check_form(diff: &str) -> Result<(), String> {
    let (mut left, mut has_file, mut owes_hunk) = ([0_usize; 2], false, false);
    let mut lines = (1..).zip(diff.lines()).peekable();
    while let Some((number, line)) = lines.next() {
        let next = lines.peek().map_or("", |(_, next)| next);
        if left != [0, 0] {
            let taken = match line.chars().next() {
                Some('-') => [1, 0],
                Some('+') => [0, 1],
                Some('\\') => [0, 0],
                Some(' ') | None => [1, 1],
                _ => [usize::MAX; 2],
            };
            let rest = left[0].checked_sub(taken[0]).zip(left[1].checked_sub(taken[1]));
            left = rest.ok_or(format!("line {number} does not fit the length of its hunk"))?.into();
        } else if line.starts_with("@@") {
            let lengths = hunk_lengths(line).filter(|_| has_file);
            left =
                lengths.ok_or(format!("line {number} starts a hunk that is malformed or names no file"))?;
            owes_hunk = false;
        } else if line.starts_with("*** ") && next.starts_with("--- ") {
            return Err("this is a context diff".into());
        } else if line.starts_with("--- ") && next.starts_with("+++ ") && !owes_hunk {
            (has_file, owes_hunk) = (true, true);
            lines.next();
        } else if line.starts_with("diff ") && !owes_hunk {
            has_file = false;
        } else if line.starts_with("Binary files ")
            && line.trim_end_matches(" differ").trim_end_matches('"').ends_with(".rs")
        {
            return Err(format!(
                "line {number} hides a Rust file's lines as binary; make it with `git diff --text`"
            ));
        } else if let Some(name) = left_out(line) {
            return Err(format!("line {number} shows no lines of {name}; make it with `diff -N`"));
        } else if line == "-- " {
            // The signature of a mailed patch, after which the next one's message may follow.
            has_file = false;
        } else if owes_hunk || (has_file && line.starts_with(['+', '-'])) {
            return Err(format!("line {number} is outside any hunk"));
        }
    }
    if left != [0, 0] || owes_hunk { Err("it is cut short".into()) } else { Ok(()) }
}

/// The Rust file or the folder that `diff -r` found on one side only.
fn left_out(line: &str) -> Option<&str> {
    let (_, name) = line.strip_prefix("Only in ")?.rsplit_once(": ")?;
    (name.ends_with(".rs") || !name.contains(['.', ' '])).then_some(name)
}

/// The old and the new, in a line such as `@@ -1,3 +1 @@`.
fn hunk_lengths(line: &str) -> Option<[usize; 2]> {
    let (old, new) = line.strip_prefix("@@ -")?.split_once(" @@")?.0.split_once(" +")?;
    let length = |range: &str| range.split_once(',').map_or(Some(1), |(_, length)| length.parse().ok());
    Some([length(old)?, length(new)?])
}

fn read(path: &Path) -> Option<String> {
    let bytes = fs::read(path.is_file().then_some(path)?).ok()?;
    Some(cleaned(&String::from_utf8_lossy(&bytes)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const HUNK: &str = "@@ -1,3 +1,3 @@\n one\n-old\n+two\n three\n";

    /// Reads the diff for a workspace in the folder `member` of a repository.
    fn lines(diff: &str) -> Result<ChangedLines> {
        let top = tempfile::tempdir().unwrap();
        let root = top.path().join("member");
        for (folder, text) in [(&*root, "\u{feff}one\r\ntwo\r\nthree\r\n"), (top.path(), "other\n")] {
            fs::create_dir_all(folder.join("src")).unwrap();
            fs::write(folder.join("src/é b.rs"), text).unwrap();
        }
        fs::create_dir(top.path().join(".git")).unwrap();
        lines_in_diff(diff, &root, &root)
    }

    #[test]
    fn every_style_of_diff_gives_the_same_lines() {
        let mut edits = Edits::default();
        edits.remove_above(2, "old");
        edits.write(2, "two");
        let expected = ChangedLines([("src/é b.rs".into(), edits)].into());
        let (old, new) = (r#""a/member/src/\303\251 b.rs""#, r#""b/member/src/\303\251 b.rs""#);
        let others = "diff --git a/x.png b/x.png\nindex 1..2 100644\nBinary files a/x.png and b/x.png differ\n\
            diff --git a/p.rs b/q.rs\nsimilarity index 100%\nrename from p.rs\nrename to q.rs\n\
            diff --git a/gone.rs b/gone.rs\ndeleted file mode 100644\n--- a/gone.rs\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n";
        for diff in [
            format!(
                "{others}diff --git {old} {new}\nindex 1..2 100644\n--- {old}\t\n+++ {new}\t\n{HUNK}{others}"
            ),
            format!("--- old/src/é b.rs\t2024-01-01 10:00\n+++ new/src/é b.rs\t2024-01-02 10:00\n{HUNK}"),
            format!("\u{feff}--- src/é b.rs\n+++ ./src/é b.rs\n{HUNK}").replace('\n', "\r\n"),
            ["@@ -2 +2 @@\n-old\n+two\n", "@@ -1,2 +1 @@\n-\n one\n"]
                .map(|hunk| format!("--- a/src/é b.rs\n+++ b/src/é b.rs\n{hunk}"))
                .concat(),
            "--- a/src/é b.rs\n+++ b/src/é b.rs\n@@ -2 +2 @@\n-old\n+two\n".into(),
        ] {
            assert_eq!(lines(&diff).unwrap(), expected, "{diff}");
        }
    }

    #[test]
    fn an_empty_diff_is_no_change_and_a_stale_or_false_one_is_refused() {
        assert_eq!(lines("\n").unwrap(), ChangedLines::default());
        for (diff, cause) in [
            (
                format!("--- a/src/é b.rs\n+++ b/src/é b.rs\n{}", HUNK.replace("two", "stale")),
                "does not match",
            ),
            (format!("--- a/src/absent.rs\n+++ b/src/absent.rs\n{HUNK}"), "src/absent.rs"),
            (format!("--- a/src/é b.rs\n+++ b/src/é b.rs\n{HUNK}Only in b/src: n.rs\n"), "diff -N"),
            ("not a diff\n".into(), "unified diff"),
            (
                "*** a/x.rs\n--- b/x.rs\n***************\n*** 1 ****\n! a\n--- 1 ----\n! b\n".into(),
                "context diff",
            ),
            ("--- a/x.rs\n+++ b/x.rs\n".into(), "cut short"),
            ("--- a/x.rs\n+++ b/x.rs\n@@ -1,2 +1,2 @@\n-a\n+b\n".into(), "cut short"),
            ("--- a/x.rs\n+++ b/x.rs\n@@ nonsense @@\n+b\n".into(), "line 3"),
            ("--- a/x.rs\n+++ b/x.rs\n+b\n".into(), "line 3"),
            (format!("--- a/src/é b.rs\n+++ b/src/é b.rs\n{HUNK}+more\n"), "line 8"),
            (format!("diff --git a/x.rs b/x.rs\n{HUNK}"), "names no file"),
            (
                "diff --git a/x.rs b/x.rs\nindex 1..2 100644\nBinary files a/x.rs and b/x.rs differ\n".into(),
                "--text",
            ),
        ] {
            let error = lines(&diff).unwrap_err();
            assert!(error.exit_code() == 1 && error.to_string().contains(cause), "{error}");
        }
    }
}
