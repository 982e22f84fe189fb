//! A file's text and tokens, within the limits that keep recursion over them safe.

use super::{Error, editions};
use crate::mutant::{Digest, LineIndex};
use proc_macro2::{LineColumn, Spacing, TokenStream, TokenTree};
use std::{ops::Range, str::CharIndices};

pub const MAX_BYTES: usize = 8 << 20;
/// Of brackets of any kind.
pub const MAX_NESTING: usize = 256;
/// Operators, calls and keywords in one expression or type, with those around it.
pub const MAX_CHAIN: usize = 10_000;
const STACK_BYTES: usize = 256 << 20;

pub struct Source<'a> {
    pub file: &'a str,
    pub text: &'a str,
    pub lines: LineIndex<'a>,
    /// Every token and bracket in order, without comments of any kind.
    pub tokens: Vec<Range<usize>>,
}

/// Runs `work` on a thread with room for the deepest input that is accepted. What it parses ends with that thread.
pub fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let result = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        thread.expect("a thread should start").join()
    });
    result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Reads a file of any edition. Positions are bytes of `text` as it was saved. Call it [`on_deep_stack`].
pub fn parse(text: &str, file: &str) -> Result<syn::File, Error> {
    let start = code_start(text);
    let code = " ".repeat(start) + &text[start..];
    let mut source = Source { file, text: &code, lines: LineIndex::new(&code), tokens: Vec::new() };
    let tokens = source.lex()?;
    editions::parse_any(tokens).map_err(|error| source.error(&error))
}

/// The offset after any byte order mark and shebang.
pub fn code_start(text: &str) -> usize {
    let code = text.strip_prefix('\u{feff}').unwrap_or(text);
    let has_shebang = code.strip_prefix("#!").is_some_and(|rest| !rest.trim_start().starts_with('['));
    text.len() - code.len() + if has_shebang { code.find('\n').unwrap_or(code.len()) } else { 0 }
}

/// Replaces `old` wherever it is code, and no part of a string or a comment.
pub fn replace_code(text: &str, old: &str, new: &str) -> String {
    let starts =
        || Source::with(text, "", |source, _| Ok(Vec::from_iter(source.tokens.iter().map(|it| it.start))));
    let starts = text.contains(old).then(starts).and_then(Result::ok).unwrap_or_default();
    let mut replaced = text.to_owned();
    for (start, _) in text.rmatch_indices(old).filter(|(start, _)| starts.binary_search(start).is_ok()) {
        replaced.replace_range(start..start + old.len(), new);
    }
    replaced
}

impl Source<'_> {
    /// Lexes `text` and calls `work` on a deep stack.
    pub fn with<T: Send>(
        text: &str,
        file: &str,
        work: impl FnOnce(Source, TokenStream) -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        // Inside a macro, the compiler's own lexer would give no positions and allow no other thread.
        let in_macro = proc_macro::is_available();
        if in_macro {
            proc_macro2::fallback::force();
        }
        let result = on_deep_stack(|| {
            let mut source = Source { file, text, lines: LineIndex::new(text), tokens: Vec::new() };
            let stream = source.lex()?;
            work(source, stream)
        });
        if in_macro {
            proc_macro2::fallback::unforce();
        }
        result
    }

    fn lex(&mut self) -> Result<TokenStream, Error> {
        if self.text.len() > MAX_BYTES {
            return Err(self.past(format!("it is larger than {} MiB", MAX_BYTES >> 20)));
        }
        // A shebang is no Rust. Blanks in its place keep every offset.
        let (head, rest) = self.text.split_at(code_start(self.text));
        let code = if head.contains("#!") { " ".repeat(head.len()) + rest } else { self.text.to_owned() };
        let stream: TokenStream =
            code.parse().map_err(|error| self.error(&syn::Error::from(error as proc_macro2::LexError)))?;
        self.collect(stream.clone(), &mut Cursor::new(self.text), 0, 0)?;
        Ok(stream)
    }

    fn collect(
        &mut self,
        stream: TokenStream,
        cursor: &mut Cursor,
        nesting: usize,
        outer_chain: usize,
    ) -> Result<(), Error> {
        if nesting > MAX_NESTING {
            return Err(self.past(format!("its brackets nest more than {MAX_NESTING} deep")));
        }
        let (mut chain, mut open_angles, mut after_block) = (0, 0_usize, false);
        for tree in stream {
            let start = cursor.advance_to(tree.span().start());
            if self.text[start..].starts_with("//") || self.text[start..].starts_with("/*") {
                continue;
            }
            let is_one_byte = matches!(tree, TokenTree::Group(_) | TokenTree::Punct(_));
            let bytes = start..if is_one_byte { start + 1 } else { cursor.advance_to(tree.span().end()) };
            let text = &self.text[bytes.clone()];
            let starts_item =
                after_block && !matches!(text, "else" | "as") && !matches!(tree, TokenTree::Punct(_));
            match (&tree, text) {
                (_, ";") => (chain, open_angles) = (0, 0),
                (_, ",") => chain = open_angles,
                _ if starts_item => (chain, open_angles) = (0, 0),
                (TokenTree::Punct(angle), "<") if angle.spacing() == Spacing::Joint => chain += 1,
                (_, "<") => {
                    let follows_name = self.text[..bytes.start].ends_with(char::is_alphanumeric);
                    (chain, open_angles) = (chain + 1, open_angles + usize::from(follows_name));
                }
                (_, ">") => open_angles = open_angles.saturating_sub(1),
                (TokenTree::Punct(_) | TokenTree::Group(_), _) | (_, "return" | "break" | "as" | "if") => {
                    chain += 1
                }
                _ => {}
            }
            if outer_chain + chain > MAX_CHAIN {
                let line = self.lines.position(bytes.start).line;
                let limit = format!("an expression at line {line} chains more than {MAX_CHAIN} operators");
                return Err(self.past(limit));
            }
            after_block = text.starts_with('{');
            self.tokens.push(bytes);
            if let TokenTree::Group(group) = tree {
                self.collect(group.stream(), cursor, nesting + 1, outer_chain + chain)?;
                let end = cursor.advance_to(group.span().end());
                self.tokens.push(end - 1..end);
            }
        }
        Ok(())
    }

    fn past(&self, limit: String) -> Error {
        Error::PastLimit { file: self.file.into(), limit }
    }

    pub fn error(&self, error: &syn::Error) -> Error {
        let position = self.lines.position(error.span().byte_range().start);
        Error::Syntax { file: self.file.into(), position, message: error.to_string() }
    }

    pub fn words(&self, bytes: &Range<usize>) -> impl Iterator<Item = &str> + use<'_> {
        tokens_in(&self.tokens, bytes).iter().map(|token| &self.text[token.clone()])
    }

    /// Each with its offset.
    pub fn placed_words(&self, bytes: &Range<usize>) -> impl Iterator<Item = (usize, &str)> {
        tokens_in(&self.tokens, bytes).iter().map(|token| (token.start, &self.text[token.clone()]))
    }

    /// The start of the first token from `offset` on.
    pub fn next_token(&self, offset: usize) -> usize {
        tokens_in(&self.tokens, &(offset..usize::MAX)).first().map_or(offset, |token| token.start)
    }

    /// Leaves out the punctuation that rustfmt adds and removes, and the ends of lines.
    pub fn digest(&self, bytes: &Range<usize>) -> Digest {
        let words = self.words(bytes).filter(|word| !matches!(*word, "," | ";" | "{" | "}"));
        Digest::of(words.flat_map(str::lines))
    }

    /// The code on one line, shortened to suit a sentence.
    pub fn quote(&self, bytes: &Range<usize>) -> String {
        const LONGEST: usize = 60;
        let mut quoted = String::new();
        let mut previous_end = None;
        for token in tokens_in(&self.tokens, bytes) {
            let word = &self.text[token.clone()];
            let hugs = matches!(word, "." | ")" | "]" | "?") || quoted.ends_with(['(', '[']);
            if previous_end.is_some_and(|end| end < token.start) && !hugs {
                quoted.push(' ');
            }
            quoted.extend(word.split_whitespace().flat_map(|part| [" ", part]).skip(1));
            previous_end = Some(token.end);
            if let Some((cut, _)) = quoted.char_indices().nth(LONGEST) {
                quoted.truncate(cut);
                return quoted + "…";
            }
        }
        quoted
    }
}

/// Finds the bytes of places that come in order. `Span::byte_range` files each one in a tree, which takes
/// longer than lexing.
struct Cursor<'a> {
    characters: CharIndices<'a>,
    at: LineColumn,
}

impl<'a> Cursor<'a> {
    fn new(text: &'a str) -> Self {
        Self { characters: text.char_indices(), at: LineColumn { line: 1, column: 0 } }
    }

    fn advance_to(&mut self, place: LineColumn) -> usize {
        while self.at < place {
            self.at = match self.characters.next() {
                Some((_, '\n')) => LineColumn { line: self.at.line + 1, column: 0 },
                Some(_) => LineColumn { column: self.at.column + 1, ..self.at },
                None => place,
            };
        }
        self.characters.offset()
    }
}

pub fn tokens_in<'t>(tokens: &'t [Range<usize>], bytes: &Range<usize>) -> &'t [Range<usize>] {
    let rest = &tokens[tokens.partition_point(|token| token.start < bytes.start)..];
    &rest[..rest.partition_point(|token| token.end <= bytes.end)]
}

extern crate proc_macro;

#[cfg(test)]
mod tests {
    use super::*;

    fn by_the_lexer(stream: TokenStream, text: &str) -> Vec<Range<usize>> {
        let of_tree = |tree: TokenTree| match (tree.span().byte_range(), tree) {
            (bytes, _) if ["//", "/*"].iter().any(|start| text[bytes.clone()].starts_with(start)) => {
                Vec::new()
            }
            (_, TokenTree::Group(group)) => {
                let [open, close] = [group.span_open(), group.span_close()].map(|it| vec![it.byte_range()]);
                [open, by_the_lexer(group.stream(), text), close].concat()
            }
            (bytes, _) => vec![bytes],
        };
        stream.into_iter().flat_map(of_tree).collect()
    }

    #[test]
    fn a_shebang_is_no_documentation() {
        for start in ["#!/usr/bin/env größe\n", "\u{feff}#!!\r\n"] {
            let text = format!("{start}#![allow(unused)]\nfn f() {{}}");
            let (tokens, file) = Source::with(&text, "", |source, stream| {
                Ok((source.tokens, syn::parse2::<syn::File>(stream).is_ok()))
            })
            .unwrap();
            assert_eq!((tokens[0].start, file), (start.trim_start_matches('\u{feff}').len(), true));
        }
    }

    #[test]
    fn tokens_have_the_bytes_that_the_lexer_gives_them() {
        let pieces = "größe|'é'|'a |\"一\n二\"|r#\"\r\n\"#|1.5e3|\n|\r\n|\t|+=|/ |(é)|{ [] }|/// é\n|/** é\n*/|/* é */|//! a\r\n";
        let (pieces, mut random) = (Vec::from_iter(pieces.split('|')), fastrand::Rng::with_seed(5));
        for _ in 0..300 {
            let text = Vec::from_iter((0..12).map(|_| pieces[random.usize(..pieces.len())])).join(" ");
            let both =
                Source::with(&text, "", |source, stream| Ok((source.tokens, by_the_lexer(stream, &text))));
            let (ours, lexers) = both.unwrap();
            assert_eq!(ours, lexers, "{text:?}");
        }
    }
}
