//! Finds where a file's items take an attribute.

use crate::mutate::source::Source;
use mutest_core::source::is;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::ops::Range;

/// The offsets, ascending, for an attribute on each item that holds an instrumented body.
/// An inline module gets none, as it may declare file modules, but its items do.
pub fn holding_bodies(source: &Source) -> Option<Vec<usize>> {
    let bodies: Vec<_> = source.bodies.iter().map(|body| body.bytes.start).collect();
    // Only the fallback's tokens know their place in a text.
    proc_macro2::fallback::force();
    let offsets = in_text(&source.catalog.source, &bodies);
    proc_macro2::fallback::unforce();
    offsets
}

fn in_text(text: &str, bodies: &[usize]) -> Option<Vec<usize>> {
    let mut offsets = Vec::new();
    in_module(text.parse().ok()?, bodies, &mut offsets);
    Some(offsets)
}

fn in_module(tokens: TokenStream, bodies: &[usize], offsets: &mut Vec<usize>) {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let inner_attributes =
        tokens.chunks_exact(3).take_while(|three| is(&three[0], "#") && is(&three[1], "!"));
    let mut previous_end = None;
    for item in tokens[3 * inner_attributes.count()..].chunk_by(continues) {
        let (start, end) = (bytes(&item[0]).start, bytes(&item[item.len() - 1]).end);
        match item {
            [.., word, TokenTree::Ident(_), TokenTree::Group(body)] if is(word, "mod") => {
                in_module(body.stream(), bodies, offsets);
            }
            // Right after the previous item it moves no code to another column.
            _ if bodies.get(bodies.partition_point(|&body| body < start)).is_some_and(|&body| body < end) => {
                offsets.push(previous_end.unwrap_or(start));
            }
            _ => {}
        }
        previous_end = Some(end);
    }
}

/// Whether two neighbouring tokens belong to one item.
fn continues(token: &TokenTree, next: &TokenTree) -> bool {
    match (token, next) {
        (TokenTree::Group(group), TokenTree::Ident(word)) if group.delimiter() == Delimiter::Brace => {
            ["else", "as", "where", "for"].iter().any(|other| word == other)
        }
        (TokenTree::Group(group), _) if group.delimiter() == Delimiter::Brace => {
            !is(next, "#") && !is(next, ":")
        }
        _ => !is(token, ";"),
    }
}

fn bytes(token: &TokenTree) -> Range<usize> {
    token.span().byte_range()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `@` marks where an attribute belongs, and `{!}` is a body with mutants.
    #[track_caller]
    fn check(marked: &str) {
        let mut text = marked.replace('@', "");
        let bodies: Vec<_> = text.match_indices("{!}").map(|(at, _)| at).collect();
        for offset in in_text(&text, &bodies).unwrap().into_iter().rev() {
            text.insert(offset, '@');
        }
        assert_eq!(text, marked);
    }

    #[test]
    fn attributes_go_before_items_with_bodies() {
        check(
            "//! Größe\n#![allow(x)]\n@/// Docs\nfn a() {!}\nstruct B {}@\nimpl B { fn c() {!} }\nfn d() {}",
        );
        check(
            "use a::{b};@ fn c() -> D<{ 1 }> where E: F {!} const G: u8 = if h { 1 } else { 2 };@ fn i() {!}",
        );
        check("mod a { #![allow(x)] mod b;@ fn c() {!} mod d { @fn e() {!} } }");
    }
}
