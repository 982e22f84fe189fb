//! Reads a file's items, and edits its text by their positions.

use crate::error::{Error, Result};
use mutest_core::source;
use quote::ToTokens;
use std::{ops::Range, path::Path};

/// Positions in the result are byte offsets in `text`, even after a byte order mark or a shebang.
pub fn parse(path: &Path, text: &str) -> Result<syn::File> {
    source::parse(text, &path.to_string_lossy()).map_err(|error| match error {
        source::Error::Syntax { .. } => Error::Unmutated(error.to_string()),
        source::Error::PastLimit { .. } => Error::Usage(error.to_string()),
    })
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
        let refusal = source::on_deep_stack(|| parse(Path::new("deep.rs"), &text).err());
        assert!(refusal.unwrap().to_string().starts_with("deep.rs"));
    }

    #[test]
    fn positions_are_bytes_of_the_saved_text() {
        let text = "\u{feff}#!/bin/run\r\n// 合計\r\n/// é\r\nfn a() {}\r\n";
        let file = parse(Path::new("a.rs"), text).unwrap();
        assert_eq!(&text[bytes(&file.items[0])], "/// é\r\nfn a() {}");
    }
}
