//! Turns nested rewrites into pieces of code, and pieces into text that keeps every line's number.

use super::template::Part;
use crate::{instrument::Instrumented, source::tokens_in};
use proc_macro2::{Group, TokenStream, TokenTree};
use std::{cmp::Reverse, ops::Range};

/// Code that takes the place of `bytes`, with the switch and the key filled in.
pub struct Placed {
    pub(super) site: u64,
    pub(super) function: String,
    pub(super) bytes: Range<usize>,
    pub(super) parts: Vec<Part>,
}

/// An outermost rewrite, which for a macro is always a function's `{…}`.
pub struct Body {
    pub function: String,
    pub bytes: Range<usize>,
    pub pieces: Vec<Piece>,
    /// Each site with the pieces that it spans.
    sites: Vec<(u64, Range<usize>)>,
}

#[derive(Clone, Debug)]
pub enum Piece {
    /// The user's text. These come in source order, and never overlap.
    Source(Range<usize>),
    /// The user's text again, or out of order.
    Copy(Range<usize>),
    /// Generated code on one line.
    Code(String),
}

/// Of two rewrites of the same bytes, the earlier is the outer.
pub fn bodies(mut rewrites: Vec<Placed>) -> Vec<Body> {
    rewrites.sort_by_key(|rewrite| (rewrite.bytes.start, Reverse(rewrite.bytes.end)));
    let mut bodies: Vec<Body> = Vec::new();
    for (index, rewrite) in rewrites.iter().enumerate() {
        if bodies.last().is_none_or(|body| body.bytes.end <= rewrite.bytes.start) {
            let (function, bytes) = (rewrite.function.clone(), rewrite.bytes.clone());
            let mut body = Body { function, bytes, pieces: Vec::new(), sites: Vec::new() };
            body.expand(&rewrites[index..], &mut 0);
            bodies.push(body);
        }
    }
    bodies
}

impl Body {
    /// The key of the rewrite itself.
    pub fn site(&self) -> u64 {
        self.sites.last().map_or(0, |(site, _)| *site)
    }

    pub fn sites(&self) -> impl Iterator<Item = u64> {
        self.sites.iter().map(|(site, _)| *site)
    }

    /// Expands the first of `rewrites`. `passed` is how far the `Source` pieces have come.
    fn expand(&mut self, rewrites: &[Placed], passed: &mut usize) {
        let first_piece = self.pieces.len();
        for part in &rewrites[0].parts {
            match part {
                Part::Code(code) => self.pieces.push(Piece::Code(code.clone())),
                Part::Plain(bytes) => self.pieces.push(Piece::Copy(bytes.clone())),
                Part::Instrumented(bytes) => self.expand_within(bytes, &rewrites[1..], passed),
                Part::Switch | Part::Key => unreachable!("they were filled in"),
            }
        }
        self.sites.push((rewrites[0].site, first_piece..self.pieces.len()));
    }

    fn expand_within(&mut self, bytes: &Range<usize>, mut rewrites: &[Placed], passed: &mut usize) {
        let mut at = bytes.start;
        loop {
            let is_passed =
                |next: &Placed| (next.bytes.start, Reverse(next.bytes.end)) < (at, Reverse(bytes.end));
            rewrites = &rewrites[rewrites.partition_point(is_passed)..];
            let next = rewrites.first().filter(|next| next.bytes.end <= bytes.end);
            let text = at..next.map_or(bytes.end, |next| next.bytes.start);
            if !text.is_empty() {
                self.pieces.push(if text.start < *passed {
                    Piece::Copy(text.clone())
                } else {
                    Piece::Source(text.clone())
                });
                *passed = text.end.max(*passed);
            }
            let Some(next) = next else { return };
            self.expand(rewrites, passed);
            at = next.bytes.end;
        }
    }
}

pub struct Rendered {
    pub text: String,
    /// Each site with its bytes in `text`, a site coming before those around it.
    pub sites: Vec<(u64, Range<usize>)>,
}

impl Instrumented {
    pub fn text(&self) -> String {
        self.render().text
    }

    pub fn render(&self) -> Rendered {
        let source = &self.catalog.source;
        let (mut text, mut sites, mut passed) = (String::new(), Vec::new(), 0);
        let line_ends = |bytes: Range<usize>| source[bytes].matches('\n');
        for body in &self.bodies {
            text += &source[passed..body.bytes.start];
            passed = body.bytes.start;
            let mut starts = Vec::new();
            for piece in &body.pieces {
                starts.push(text.len());
                match piece {
                    Piece::Code(code) => text.extend([" ", code, " "]),
                    Piece::Copy(bytes) => self.write_on_one_line(bytes, &mut text),
                    Piece::Source(bytes) => {
                        text.extend(line_ends(passed..bytes.start));
                        text += &source[bytes.clone()];
                        passed = bytes.end;
                    }
                }
            }
            starts.push(text.len());
            sites.extend(
                body.sites.iter().map(|(site, pieces)| (*site, starts[pieces.start]..starts[pieces.end])),
            );
            text.extend(line_ends(passed..body.bytes.end));
            passed = body.bytes.end;
        }
        Rendered { text: text + &source[passed..], sites }
    }

    fn write_on_one_line(&self, bytes: &Range<usize>, text: &mut String) {
        let mut previous_end = bytes.start;
        for token in tokens_in(&self.tokens, bytes) {
            if previous_end < token.start {
                text.push(' ');
            }
            let word = &self.catalog.source[token.clone()];
            *text += &if word.contains('\n') { escaped(word) } else { word.into() };
            previous_end = token.end;
        }
        if previous_end < bytes.end {
            text.push(' ');
        }
    }
}

/// A string literal of any kind, with escapes for its line ends.
fn escaped(literal: &str) -> String {
    use proc_macro2::Literal;
    match syn::parse_str(&literal.replace("\r\n", "\n")) {
        Ok(syn::Lit::Str(text)) => Literal::string(&text.value()).to_string(),
        Ok(syn::Lit::ByteStr(bytes)) => Literal::byte_string(&bytes.value()).to_string(),
        Ok(syn::Lit::CStr(text)) => Literal::c_string(&text.value()).to_string(),
        _ => literal.into(),
    }
}

/// The same tokens without comments or line ends. `None` if the code's brackets or quotes are not closed.
pub fn on_one_line(code: &str) -> Option<String> {
    fn without_line_ends(tokens: TokenStream) -> Option<TokenStream> {
        let convert = |tree| match tree {
            TokenTree::Group(it) => Some(Group::new(it.delimiter(), without_line_ends(it.stream())?).into()),
            TokenTree::Literal(it) => Some(TokenTree::Literal(escaped(&it.to_string()).parse().ok()?)),
            other => Some(other),
        };
        tokens.into_iter().map(convert).collect()
    }
    match code.contains('\n') || code.contains("//") {
        true => Some(without_line_ends(code.parse().ok()?)?.to_string()),
        false => Some(code.into()),
    }
}
