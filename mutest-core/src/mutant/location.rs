use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Counts from 1, and columns in UTF-16 units, as editors and Stryker's schema do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// A stretch of source text. The end is exclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Location {
    pub start: Position,
    pub end: Position,
}

impl Location {
    pub fn contains(&self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn spans_line(&self, line: u32) -> bool {
        (self.start.line..=self.end.line).contains(&line)
    }
}

/// Converts between byte offsets and positions in one text.
pub struct LineIndex<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> LineIndex<'a> {
    pub fn new(text: &'a str) -> Self {
        let later_lines = text.match_indices('\n').map(|(offset, _)| offset + 1);
        Self { text, starts: std::iter::once(0).chain(later_lines).collect() }
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|&start| start <= offset);
        let before = &self.text[self.starts[line - 1]..offset];
        let units = if before.is_ascii() { before.len() } else { before.encode_utf16().count() };
        Position { line: line as u32, column: units as u32 + 1 }
    }

    pub fn location(&self, bytes: Range<usize>) -> Location {
        Location { start: self.position(bytes.start), end: self.position(bytes.end) }
    }

    /// `None` if the text has no such position.
    pub fn offset(&self, position: Position) -> Option<usize> {
        let start = *self.starts.get((position.line as usize).checked_sub(1)?)?;
        let mut column = 1;
        for (offset, character) in self.text[start..].char_indices() {
            if column == position.column {
                return Some(start + offset);
            }
            if character == '\n' {
                return None;
            }
            column += character.len_utf16() as u32;
        }
        (column == position.column).then_some(self.text.len())
    }

    pub fn bytes(&self, location: Location) -> Option<Range<usize>> {
        Some(self.offset(location.start)?..self.offset(location.end)?)
            .filter(|bytes| bytes.start <= bytes.end)
    }

    /// The whole text with `replacement` in place of `location`.
    pub fn splice(&self, location: Location, replacement: &str) -> Option<String> {
        let bytes = self.bytes(location)?;
        Some([&self.text[..bytes.start], replacement, &self.text[bytes.end..]].concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_utf16_units() {
        let text = "a\r\n\"🦀é\" + 1";
        let plus = text.find('+').unwrap();
        assert_eq!(LineIndex::new(text).position(plus), Position { line: 2, column: 7 });
    }

    #[test]
    fn every_offset_survives_the_round_trip() {
        let text = "\n合計 🦀\r\n\nx";
        let index = LineIndex::new(text);
        for offset in (0..=text.len()).filter(|&offset| text.is_char_boundary(offset)) {
            assert_eq!(index.offset(index.position(offset)), Some(offset));
        }
        assert_eq!(index.offset(Position { line: 1, column: 2 }), None);
        assert_eq!(index.offset(Position { line: 9, column: 1 }), None);
    }
}
