//! A mutant's edit as the lines that it removes and adds.

use super::{MutantResult, Report, words};
use mutest_core::mutant::LineIndex;
use std::{collections::HashMap, fmt};

/// How much of a long edit to show.
#[derive(Clone, Copy)]
pub struct Limits {
    /// Removed or added lines in a row.
    lines: usize,
    /// Characters in each of a line's three parts.
    width: usize,
}

impl Limits {
    pub const BRIEF: Self = Self { lines: 6, width: 100 };
    pub const WHOLE: Self = Self { lines: usize::MAX, width: usize::MAX };
}

#[derive(Debug, PartialEq)]
pub enum Row {
    Removed(Line),
    Added(Line),
    /// So many removed or added lines are left out.
    Omitted(usize),
    /// So many lines between two changes stay as they are.
    Unchanged(usize),
}

#[derive(Debug, PartialEq)]
pub struct Line {
    pub before: String,
    pub changed: String,
    pub after: String,
}

impl fmt::Display for Row {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Removed(Line { before, changed, after }) => write!(formatter, "- {before}{changed}{after}"),
            Self::Added(Line { before, changed, after }) => write!(formatter, "+ {before}{changed}{after}"),
            Self::Omitted(lines) => write!(formatter, "  … {}", words::count(*lines, "more line")),
            Self::Unchanged(lines) => write!(formatter, "  … {}", words::count(*lines, "unchanged line")),
        }
    }
}

/// Makes the diffs of one file's mutants, each without a pass over the whole file.
pub struct Differ<'a> {
    source: &'a str,
    index: LineIndex<'a>,
}

impl Report {
    /// By the path of each file.
    pub(crate) fn differs(&self) -> HashMap<&str, Differ<'_>> {
        self.files.iter().map(|(path, file)| (&**path, Differ::new(&file.source))).collect()
    }
}

impl<'a> Differ<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, index: LineIndex::new(source) }
    }

    pub fn text(&self, mutant: &MutantResult, limits: Limits) -> String {
        self.rows(mutant, limits).iter().map(Row::to_string).collect::<Vec<_>>().join("\n")
    }

    pub fn rows(&self, mutant: &MutantResult, limits: Limits) -> Vec<Row> {
        let Some(bytes) = self.index.bytes(mutant.location) else { return Vec::new() };
        let start = self.source[..bytes.start].rfind('\n').map_or(0, |newline| newline + 1);
        let end =
            self.source[bytes.end..].find('\n').map_or(self.source.len(), |newline| bytes.end + newline);
        let edited =
            [&self.source[start..bytes.start], &mutant.replacement, &self.source[bytes.end..end]].concat();

        let (mut old, mut new) = (lines_of(&self.source[start..end]), lines_of(&edited));
        let indents =
            old.iter().chain(&new).map(|line| line.len() - line.trim_start_matches([' ', '\t']).len());
        let indent = indents.min().unwrap_or(0);
        old.iter_mut().chain(&mut new).for_each(|line| *line = &line[indent..]);

        let mut rows = Vec::new();
        for (removed, added) in hunks(&old, &new) {
            if removed != added {
                let margins = Margins::between(removed, added);
                rows.extend(margins.rows(removed, Row::Removed, limits));
                rows.extend(margins.rows(added, Row::Added, limits));
            } else if !removed.is_empty() {
                rows.push(Row::Unchanged(removed.len()));
            }
        }
        rows
    }
}

/// The runs of lines that differ, with those that stay between them. An edit is one splice, so
/// lines stay in its middle only where it wraps them, and then their number is the same.
fn hunks<'a, T: PartialEq>(old: &'a [T], new: &'a [T]) -> Vec<(&'a [T], &'a [T])> {
    let head = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let (old, new) = (&old[head..], &new[head..]);
    let tail = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    let (old, new) = (&old[..old.len() - tail], &new[..new.len() - tail]);
    if old.len() != new.len() {
        return vec![(old, new)];
    }
    let lines: Vec<_> = (0..old.len()).collect();
    let runs = lines.chunk_by(|&one, &next| (old[one] == new[one]) == (old[next] == new[next]));
    runs.map(|run| (&old[run[0]..][..run.len()], &new[run[0]..][..run.len()])).collect()
}

/// Blank lines are dropped, so a deleted statement adds nothing.
fn lines_of(text: &str) -> Vec<&str> {
    text.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect()
}

/// The bytes that two runs of lines share at the start of the first line and the end of the last.
#[derive(Clone, Copy, Default)]
struct Margins {
    start: usize,
    end: usize,
}

impl Margins {
    fn between(old: &[&str], new: &[&str]) -> Self {
        let ([old_first, ..], [new_first, ..]) = (old, new) else { return Self::default() };
        let start = shared_length(words_of(old_first), words_of(new_first));
        let rest = |lines: &[&str]| if lines.len() == 1 { start } else { 0 };
        let (old_last, new_last) = (&old[old.len() - 1][rest(old)..], &new[new.len() - 1][rest(new)..]);
        Self { start, end: shared_length(words_of(old_last).rev(), words_of(new_last).rev()) }
    }

    fn rows(self, lines: &[&str], row: fn(Line) -> Row, limits: Limits) -> Vec<Row> {
        let at = |number: usize| {
            let line = lines[number];
            let start = if number == 0 { self.start } else { 0 };
            let end = line.len() - if number == lines.len() - 1 { self.end } else { 0 };
            let half = limits.width / 2;
            row(Line {
                before: shortened(&line[..start], 0, limits.width),
                changed: shortened(&line[start..end], half, half),
                after: shortened(&line[end..], limits.width, 0),
            })
        };
        if lines.len() <= limits.lines {
            return (0..lines.len()).map(at).collect();
        }
        let leading = limits.lines - 2;
        (0..leading).map(at).chain([Row::Omitted(lines.len() - leading - 1), at(lines.len() - 1)]).collect()
    }
}

/// Names, numbers and operators whole, and every other character alone.
fn words_of(line: &str) -> impl DoubleEndedIterator<Item = &str> {
    let is_name = |character: char| character.is_alphanumeric() || character == '_';
    let is_operator = |character: char| "<>=!&|+-*/%^".contains(character);
    let mut starts = Vec::new();
    let mut last = ' ';
    for (offset, next) in line.char_indices() {
        if !(is_name(last) && is_name(next) || is_operator(last) && is_operator(next)) {
            starts.push(offset);
        }
        last = next;
    }
    starts.push(line.len());
    (1..starts.len()).map(move |word| &line[starts[word - 1]..starts[word]])
}

fn shared_length<'a>(left: impl Iterator<Item = &'a str>, right: impl Iterator<Item = &'a str>) -> usize {
    left.zip(right).take_while(|(left, right)| left == right).map(|(word, _)| word.len()).sum()
}

/// Keeps so many characters at the start and at the end.
pub fn shortened(text: &str, start: usize, end: usize) -> String {
    let length = text.chars().count();
    if length <= start + end {
        return text.to_owned();
    }
    text.chars().take(start).chain(['…']).chain(text.chars().skip(length - end)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::{Status, sample};

    /// The diff, with what changed in brackets.
    fn check(source: &str, old: &str, new: &str, expected: &[&str]) {
        for source in [source.to_owned(), source.replace('\n', "\r\n")] {
            let old = if source.contains('\r') { old.replace('\n', "\r\n") } else { old.into() };
            let mut draft = sample::Draft::of(&source);
            let rows = Differ::new(&source).rows(draft.mutant(&old, new, Status::Survived), Limits::BRIEF);
            let shown = rows.iter().map(|row| match row {
                Row::Removed(line) => format!("- {}[{}]{}", line.before, line.changed, line.after),
                Row::Added(line) => format!("+ {}[{}]{}", line.before, line.changed, line.after),
                other => other.to_string(),
            });
            assert_eq!(shown.collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn whole_operators_and_numbers_are_marked() {
        let source = "{\n    \"🦀\" >= 10\n}";
        check(source, ">=", ">", &["- \"🦀\" [>=] 10", "+ \"🦀\" [>] 10"]);
        check(source, "\"🦀\" >= 10", "\"🦀\" >= 11", &["- \"🦀\" >= [10]", "+ \"🦀\" >= [11]"]);
    }

    #[test]
    fn a_deleted_line_adds_nothing() {
        check("{\n\tsave();\n}", "save();", "", &["- [save();]"]);
    }

    #[test]
    fn a_long_body_is_cut_in_the_middle() {
        let body = "{\n    a;\n    b;\n\n    c;\n    d;\n    e;\n    f\n}";
        let expected = [
            "- fn f() {[]",
            "- [    a;]",
            "- [    b;]",
            "- [    c;]",
            "  … 3 more lines",
            "- []}",
            "+ fn f() {[ 0 ]}",
        ];
        check(&format!("fn f() {body}\n"), body, "{ 0 }", &expected);
    }

    #[test]
    fn lines_that_stay_are_left_out() {
        let chain = "a\n  .b()\n  .c()\n  .sum()\n  .d()";
        check(chain, chain, &chain.replace("sum", "max"), &["-   .[sum]()", "+   .[max]()"]);
        let expected = ["- []a", "+ [(]a", "  … 3 unchanged lines", "-   .d()[]", "+   .d()[)]"];
        check(chain, chain, &format!("({chain})"), &expected);
    }

    #[test]
    fn a_long_line_is_cut_around_the_change() {
        let (long, kept) = ("é".repeat(500), "é".repeat(99));
        let expected = [&*format!("- …{kept} [+] {kept}…"), &format!("+ …{kept} [-] {kept}…")];
        check(&format!("{long} + {long}"), "+", "-", &expected);
    }

    #[test]
    fn what_is_added_is_in_the_edited_source_and_what_is_removed_in_the_original() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..2000 {
            let [head, old, new, tail] = [(); 4].map(|()| sample::awkward_text(&mut random));
            let source = [&*head, &old, &tail].concat();
            let edited = [&*head, &new, &tail].concat();
            let mut draft = sample::Draft::of(&source);
            let mutant = draft.mutant_at(head.len()..head.len() + old.len(), &new, Status::Survived);
            for row in Differ::new(&source).rows(mutant, Limits::WHOLE) {
                let text = match row {
                    Row::Removed(_) => &source,
                    Row::Added(_) => &edited,
                    _ => continue,
                };
                assert!(text.contains(&row.to_string()[2..]), "{row:?} is not in {text:?}");
            }
        }
    }
}
