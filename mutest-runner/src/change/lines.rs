//! The lines of the present source that a change touched.

use crate::change::{ChangedFile, sources::cleaned};
use diffy::{Line, Patch};
use mutest_core::mutant::{Location, Mutant};
use std::collections::{BTreeSet, HashMap};

/// By path from the workspace root.
#[derive(Debug, Default, PartialEq)]
pub struct ChangedLines(pub(super) HashMap<String, Edits>);

/// Lines count from 1. Blank lines and comments are no change.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Edits {
    written: BTreeSet<u32>,
    /// Code was removed just above these lines.
    removed_above: BTreeSet<u32>,
}

impl Edits {
    /// `None` unless the patch leads to this source.
    pub fn of(patch: &Patch<str>, source: &str) -> Option<Self> {
        let source: Vec<_> = source.lines().collect();
        let mut edits = Self::default();
        for hunk in patch.hunks() {
            // An empty range names the line before it.
            let mut number = hunk.new_range().start().checked_add(hunk.new_range().is_empty().into())?;
            for line in hunk.lines() {
                match line {
                    Line::Delete(text) => edits.remove_above(number, text),
                    Line::Context(text) | Line::Insert(text) => {
                        if cleaned(source.get(number.checked_sub(1)?)?).trim_end() != cleaned(text).trim_end()
                        {
                            return None;
                        }
                        if matches!(line, Line::Insert(_)) {
                            edits.write(number, text);
                        }
                        number += 1;
                    }
                }
            }
        }
        Some(edits)
    }

    pub fn add(&mut self, other: Self) {
        self.written.extend(other.written);
        self.removed_above.extend(other.removed_above);
    }

    pub fn write(&mut self, line: usize, text: &str) {
        self.written.extend(is_code(text).then_some(line as u32));
    }

    pub fn remove_above(&mut self, line: usize, text: &str) {
        self.removed_above.extend(is_code(text).then_some(line as u32));
    }
}

fn is_code(line: &str) -> bool {
    let line = line.trim();
    !line.is_empty() && !line.starts_with("//")
}

impl ChangedLines {
    pub fn of(files: &[ChangedFile]) -> Self {
        let edits = |file: &ChangedFile| {
            // Renaming another kind of file to Rust brings all of its code in.
            let old_text = file.old_text.as_deref().filter(|_| file.old_path.ends_with(".rs"));
            let ended = |text: &str| String::from_iter(text.lines().flat_map(|line| [line, "\n"]));
            let (old, new) = (ended(old_text.unwrap_or_default()), ended(file.new_text.as_deref()?));
            let edits = Edits::of(&diffy::create_patch(&old, &new), &new)?;
            Some((file.path.clone(), edits))
        };
        Self(files.iter().filter(|file| file.path.ends_with(".rs")).filter_map(edits).collect())
    }

    pub fn touch(&self, mutant: &Mutant) -> bool {
        self.touch_place(&mutant.file, mutant.location)
    }

    pub fn touch_place(&self, file: &str, location: Location) -> bool {
        let (first, last) = (location.start.line, location.end.line);
        self.0.get(file).is_some_and(|edits| {
            edits.written.range(first..=last).next().is_some()
                || edits.removed_above.range(first + 1..).next().is_some_and(|&line| line <= last)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::samples::catalogs;

    /// Whether a mutant from line 2 to line 3 is touched.
    fn touched(old: Option<&str>, new: &str) -> bool {
        let mut mutant = catalogs("a.rs f: x=killed").remove(0).mutants.remove(0);
        mutant.location.end.line = 3;
        let lines = |text: &str| text.replace(' ', "\n");
        let (path, old_path) = ("a.rs".into(), "old.rs".into());
        let file = ChangedFile { path, old_path, old_text: old.map(lines), new_text: Some(lines(new)) };
        ChangedLines::of(&[file]).touch(&mutant)
    }

    #[test]
    fn code_written_or_removed_within_a_mutant_touches_it() {
        for old in [None, Some("a B c d"), Some("a b d"), Some("a b gone c d")] {
            assert!(touched(old, "a b c d"), "{old:?}");
        }
    }

    #[test]
    fn neighbours_comments_and_renames_do_not() {
        for old in ["a b c d", "A b c D", "a gone b c gone d", "a b //note c d"] {
            assert!(!touched(Some(old), "a b c d"), "{old}");
        }
        assert!(!touched(Some("a c d"), "a //note c d"));
    }
}
