//! A Rust file as a flat list of tokens. Past either end, a word is empty.

use std::ops::Range;

pub struct Tokens {
    pub text: String,
    bytes: Vec<Range<usize>>,
}

impl Tokens {
    /// `None` if it is not Rust, or is past a limit.
    pub fn of(text: &str) -> Option<Self> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        Some(Self { bytes: mutest_core::source::tokens(text, "").ok()?, text: text.into() })
    }

    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    pub fn word(&self, at: usize) -> &str {
        self.bytes.get(at).map_or("", |bytes| &self.text[bytes.clone()])
    }

    pub fn before(&self, at: usize, distance: usize) -> &str {
        self.word(at.wrapping_sub(distance))
    }

    pub fn has(&self, mut tokens: Range<usize>, word: &str) -> bool {
        tokens.any(|at| self.word(at) == word)
    }

    pub fn start(&self, at: usize) -> usize {
        self.bytes.get(at).map_or(self.text.len(), |bytes| bytes.start)
    }

    /// White space and comments.
    pub fn gap_before(&self, at: usize) -> &str {
        &self.text[self.bytes.get(at.wrapping_sub(1)).map_or(0, |bytes| bytes.end)..self.start(at)]
    }

    pub fn within(&self, bytes: &Range<usize>) -> Range<usize> {
        let [start, end] = [bytes.start, bytes.end].map(|at| self.bytes.partition_point(|it| it.start < at));
        start..end
    }

    /// Just after the bracket that closes the one at `opening`.
    pub fn group_end(&self, opening: usize) -> usize {
        let mut depth = 0;
        let closing = (opening..self.len()).find(|&at| {
            depth += self.nesting(at);
            depth <= 0
        });
        closing.map_or(self.len(), |closing| closing + 1)
    }

    /// The brackets around a token, or else the file.
    pub fn group_around(&self, inner: usize) -> Range<usize> {
        let mut depth = 0;
        let opening = (0..inner).rfind(|&at| {
            depth += self.nesting(at);
            depth > 0
        });
        opening.map_or(0..self.len(), |opening| opening..self.group_end(opening))
    }

    /// The first token of the item whose header leads up to `at`, with its outer attributes.
    pub fn item_start(&self, mut at: usize) -> usize {
        loop {
            at = match self.before(at, 1) {
                "" | ";" | "{" | "}" | "(" | "[" => return at,
                ")" | "]" => match self.group_around(at - 1).start {
                    opening if [self.before(opening, 2), self.before(opening, 1)] == ["#", "!"] => return at,
                    opening => opening,
                },
                _ => at - 1,
            };
        }
    }

    fn nesting(&self, at: usize) -> isize {
        match self.word(at) {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        }
    }
}
