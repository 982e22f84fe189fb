//! `FILE`, `FILE:LINE` and `FILE:FROM-TO`.

use mutest_core::mutant::Location;
use std::{
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

/// A file or folder, or some lines of a file.
#[derive(Debug, PartialEq)]
pub struct Place {
    pub path: PathBuf,
    pub lines: Option<RangeInclusive<u32>>,
}

impl Place {
    /// A column after the line, as in what a run prints, is passed over. A file may have a colon in its name.
    pub fn parse(written: &Path) -> Result<Self, String> {
        let whole = Self { path: written.into(), lines: None };
        let Some(mut text) = written.to_str().filter(|_| !written.exists()) else { return Ok(whole) };
        let is_lines = |it: &str| it.chars().all(|character| character.is_ascii_digit() || character == '-');
        let mut lines = None;
        while let Some((file, end)) = text.rsplit_once(':').filter(|(_, end)| is_lines(end)) {
            (text, lines) = (file, Some(end));
        }
        let Some(lines) = lines else { return Ok(whole) };
        let (from, to) = lines.split_once('-').unwrap_or((lines, lines));
        match (from.parse(), to.parse()) {
            (Ok(from @ 1..), Ok(to)) if from <= to => Ok(Self { path: text.into(), lines: Some(from..=to) }),
            _ => Err(format!(
                "`{}` names no lines; write FILE:LINE or FILE:FROM-TO, counting from 1",
                written.display()
            )),
        }
    }

    /// Whether the edit touches these lines.
    pub fn holds(&self, file: &str, edit: Location) -> bool {
        let touches =
            |lines: &RangeInclusive<u32>| edit.start.line <= *lines.end() && *lines.start() <= edit.end.line;
        Path::new(file).starts_with(&self.path) && self.lines.as_ref().is_none_or(touches)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_follow_a_colon() {
        for (written, path, lines) in [
            ("a.rs", "a.rs", None),
            ("a.rs:7", "a.rs", Some(7..=7)),
            ("a.rs:7:30", "a.rs", Some(7..=7)),
            ("c:d/a.rs:7-9", "c:d/a.rs", Some(7..=9)),
        ] {
            assert_eq!(Place::parse(written.as_ref()), Ok(Place { path: path.into(), lines }));
        }
        for written in ["a.rs:0", "a.rs:9-7", "a.rs:", "a.rs:7-", "a.rs:99999999999"] {
            assert!(Place::parse(written.as_ref()).unwrap_err().contains("FILE:FROM-TO"), "{written}");
        }
    }
}
