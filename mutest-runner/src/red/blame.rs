//! Finds the smallest piece of test code whose removal takes a compile error away.

use crate::index::{syntax::bytes, tree};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticSpan};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::ops::Range;
use syn::{ImplItem, Item, UseTree};

pub struct Culprit {
    pub bytes: Range<usize>,
    /// Set for a function or a macro call's entry.
    pub name: Option<String>,
}

/// The places that an error points at, likeliest first. A macro's caller comes before the macro.
pub fn places(error: &Diagnostic) -> Vec<&DiagnosticSpan> {
    let mut spans: Vec<_> = error.spans.iter().collect();
    spans.sort_by_key(|span| !span.is_primary);
    let callers = |span| {
        let chain =
            std::iter::successors(Some(span), |it: &&DiagnosticSpan| Some(&it.expansion.as_ref()?.span));
        chain.collect::<Vec<_>>().into_iter().rev()
    };
    spans.into_iter().flat_map(callers).collect()
}

/// `None` if the byte is in production code, which must stay as it was.
pub fn culprit(items: &[Item], at: usize, in_tests: bool) -> Option<Culprit> {
    let item = items.iter().find(|item| bytes(item).contains(&at) && !tree::is_harness_part(item))?;
    let in_tests = in_tests || tree::is_test_only(item);
    let within = match item {
        Item::Mod(module) => module.content.as_ref().and_then(|(_, items)| culprit(items, at, in_tests)),
        Item::Impl(block) => block.items.iter().find_map(|item| {
            let ImplItem::Fn(method) = item else { return None };
            // A trait's block cannot do without one of its methods.
            let can_go = in_tests && block.trait_.is_none() || tree::for_tests(&method.attrs);
            (can_go && bytes(item).contains(&at)).then(|| Culprit { bytes: bytes(item), name: None })
        }),
        _ if !in_tests => None,
        Item::Use(import) => imported_name(&import.tree, at).map(|bytes| Culprit { bytes, name: None }),
        Item::Macro(call) if call.ident.is_none() => entry_in_macro(call.mac.tokens.clone(), at),
        Item::Fn(function) => {
            Some(Culprit { bytes: bytes(item), name: Some(function.sig.ident.to_string()) })
        }
        _ => None,
    };
    within.or_else(|| in_tests.then(|| Culprit { bytes: bytes(item), name: None }))
}

/// One member of a `{…}` group, with its comma.
fn imported_name(tree: &UseTree, at: usize) -> Option<Range<usize>> {
    match tree {
        UseTree::Path(path) => imported_name(&path.tree, at),
        UseTree::Group(group) => {
            let member = group.items.pairs().find(|member| bytes(member).contains(&at))?;
            imported_name(member.value(), at).or(Some(bytes(&member)))
        }
        _ => None,
    }
}

/// One function of a call such as `proptest!`, whose signatures need not be Rust,
/// or one `name: value,` row of a table of cases.
fn entry_in_macro(tokens: TokenStream, at: usize) -> Option<Culprit> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let is_fn = |token: &TokenTree| matches!(token, TokenTree::Ident(word) if word == "fn");
    let is = |token: &TokenTree, mark| matches!(token, TokenTree::Punct(found) if found.as_char() == mark);
    let has_functions = tokens.iter().any(is_fn);
    let ends_entry = |token: &TokenTree| match token {
        TokenTree::Group(group) => has_functions && group.delimiter() == Delimiter::Brace,
        _ => !has_functions && (is(token, ',') || is(token, ';')),
    };
    let span = |entry: &[TokenTree]| bytes(&entry.iter().cloned().collect::<TokenStream>());
    let mut entry = tokens.split_inclusive(ends_entry).find(|entry| span(entry).contains(&at))?;
    while let [hash, bang, _, rest @ ..] = entry
        && is(hash, '#')
        && is(bang, '!')
    {
        entry = rest;
    }
    let name = match entry {
        [TokenTree::Ident(name), colon, next, ..] if !has_functions && is(colon, ':') && !is(next, ':') => {
            name.to_string()
        }
        _ => entry.iter().skip_while(|token| !is_fn(token)).nth(1)?.to_string(),
    };
    span(entry).contains(&at).then(|| Culprit { bytes: span(entry), name: Some(name) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_test_code_is_blamed() {
        for (source, expected) in [
            ("fn production() { BAD }", None),
            ("impl T { fn f() { BAD } }", None),
            ("impl T { #[cfg(test)] fn f() { BAD } }", Some("#[cfg(test)] fn f() { BAD }")),
            ("mod a { #[test] fn t() { BAD } #[test] fn u() {} }", Some("#[test] fn t() { BAD }")),
            ("#[cfg(test)] mod t { use a::{b, c::{BAD, d}}; }", Some("BAD,")),
            ("#[cfg(test)] mod t { use BAD::{b, c}; }", Some("use BAD::{b, c};")),
            (
                "#[cfg(test)] mod t { impl A for B { fn f() { BAD } } }",
                Some("impl A for B { fn f() { BAD } }"),
            ),
            (
                "p! { #![a] #[test] fn t(x in 1..) { BAD } #[test] fn u() {} }",
                Some("#[test] fn t(x in 1..) { BAD }"),
            ),
            ("#[cfg(test)] cases! { one: (1, 2), two: (BAD, 2), }", Some("two: (BAD, 2),")),
            ("#[cfg(test)] case!(one, BAD);", Some("#[cfg(test)] case!(one, BAD);")),
        ] {
            let file = crate::index::syntax::parse("a.rs".as_ref(), source).unwrap();
            let found = culprit(&file.items, source.find("BAD").unwrap(), false);
            assert_eq!(found.map(|culprit| &source[culprit.bytes]), expected);
        }
    }
}
