//! Reads a file's items, and edits its text by their positions.

use crate::error::{Error, Result};
use mutest_core::source;
use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use std::{mem, ops::Range, path::Path};

/// Positions in the result are byte offsets in `text`, even after a byte order mark or a shebang.
pub fn parse(path: &Path, text: &str) -> Result<syn::File> {
    // It refuses what is too large or too deep to recurse over.
    source::outline(text, &path.to_string_lossy()).map_err(|error| match error {
        source::Error::Syntax { .. } => Error::Unmutated(error.to_string()),
        source::Error::PastLimit { .. } => Error::Usage(error.to_string()),
    })?;
    let start = code_start(text);
    let tokens = syn::parse_str::<TokenStream>(&(" ".repeat(start) + &text[start..]));
    let file = tokens.and_then(|tokens| {
        syn::parse2(simplify(tokens.clone(), false))
            .or_else(|error| syn::parse2(simplify(tokens, true)).or(Err(error)))
    });
    file.map_err(|error| {
        Error::Unmutated(format!("{}:{}: {error}", path.display(), error.span().start().line))
    })
}

/// Wraps each function's body in a macro call, so that it stays tokens, whatever edition it is in.
/// `as_2015` also hides what only that edition allows: unnamed parameters, and no `dyn` before `Fn`.
fn simplify(tokens: TokenStream, as_2015: bool) -> TokenStream {
    let (mut simplified, mut in_signature) = (Vec::<TokenTree>::new(), false);
    for mut token in tokens {
        let is_any = |token: &TokenTree, words: &[&str]| {
            !matches!(token, TokenTree::Group(_)) && words.contains(&&*token.to_string())
        };
        let follows = |words| simplified.last().is_some_and(|last| is_any(last, words));
        match &token {
            TokenTree::Group(group) if in_signature || !follows(&["!"]) => {
                let inside = match group.delimiter() {
                    Delimiter::Brace if mem::take(&mut in_signature) => {
                        quote_spanned!(group.span()=> body! #group)
                    }
                    Delimiter::Parenthesis if in_signature && as_2015 => TokenStream::new(),
                    _ => simplify(group.stream(), as_2015),
                };
                let mut group = TokenTree::from(Group::new(group.delimiter(), inside));
                group.set_span(token.span());
                token = group;
            }
            _ if is_any(&token, &["fn", ";"]) => in_signature = is_any(&token, &["fn"]),
            _ if as_2015 && is_any(&token, &["async", "await", "try"]) => {
                token = Ident::new_raw(&token.to_string(), token.span()).into();
            }
            _ if as_2015
                && is_any(&token, &["Fn", "FnMut", "FnOnce"])
                && follows(&["<", "&", "mut", "="]) =>
            {
                simplified.push(Ident::new("dyn", token.span()).into());
            }
            _ => {}
        }
        simplified.push(token);
    }
    simplified.into_iter().collect()
}

/// The offset after any byte order mark and shebang.
pub fn code_start(text: &str) -> usize {
    let code = text.strip_prefix('\u{feff}').unwrap_or(text);
    let has_shebang = code.strip_prefix("#!").is_some_and(|rest| !rest.trim_start().starts_with('['));
    text.len() - code.len() + if has_shebang { code.find('\n').unwrap_or(code.len()) } else { 0 }
}

pub fn bytes(node: &impl ToTokens) -> Range<usize> {
    let mut ranges = node.to_token_stream().into_iter().map(|token| token.span().byte_range());
    let first = ranges.next().unwrap_or_default();
    first.start..ranges.last().map_or(first.end, |last| last.end)
}

/// Applies replacements that do not overlap. Insertions at one place keep their order.
pub fn splice(text: &str, mut edits: Vec<(Range<usize>, String)>) -> String {
    edits.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
    let mut text = text.to_owned();
    edits.into_iter().rev().for_each(|(bytes, new)| text.replace_range(bytes, &new));
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_edition_parses() {
        let text =
            "use a::{async}; trait T { fn try(u8) -> Box<Fn()>; } fn f() -> ! { let dyn = try!(async); }";
        let file = parse(Path::new("a.rs"), text).unwrap();
        assert_eq!(&text[bytes(&file.items[2])], "fn f() -> ! { let dyn = try!(async); }");
    }

    #[test]
    fn deep_nesting_is_refused_by_name() {
        let text = format!("const A: u8 = {}1{};", "(".repeat(5000), ")".repeat(5000));
        assert!(parse(Path::new("deep.rs"), &text).err().unwrap().to_string().starts_with("deep.rs"));
    }

    #[test]
    fn positions_are_bytes_of_the_saved_text() {
        let text = "\u{feff}#!/bin/run\r\n// 合計\r\n/// é\r\nfn a() {}\r\n";
        let file = parse(Path::new("a.rs"), text).unwrap();
        assert_eq!(&text[bytes(&file.items[0])], "/// é\r\nfn a() {}");
    }
}
