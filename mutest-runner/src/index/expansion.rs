//! What a macro call in an item's place may declare.

use super::item::Item;
use mutest_core::source::is;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use std::collections::BTreeSet;

const ITEM_KEYWORDS: [&str; 10] =
    ["const", "static", "struct", "enum", "union", "type", "trait", "impl", "use", "macro_rules"];
/// All that these declare is named in their arguments.
const PLAIN_MACROS: [&str; 4] = ["thread_local", "lazy_static", "prop_compose", "quickcheck"];

/// What a macro's definition or a call's arguments hold outside of functions.
#[derive(Default)]
pub struct Expansion {
    has_tests: bool,
    has_other_items: bool,
    calls: BTreeSet<String>,
}

impl Expansion {
    pub fn of(item: &syn::ItemMacro) -> Self {
        let mut expansion = Self::default();
        expansion.read(item.mac.tokens.clone(), item.ident.is_some());
        if item.ident.is_none() {
            let name = item.mac.path.segments.last().map(|it| it.ident.to_string()).unwrap_or_default();
            if PLAIN_MACROS.contains(&&*name) {
                return Self { has_tests: true, ..Self::default() };
            }
            expansion.calls.insert(name);
        }
        expansion
    }

    /// Whether it may declare something that a test uses without naming any of its arguments.
    pub fn may_serve_tests(&self, macros: &[&Item]) -> bool {
        let (mut parts, mut seen, mut open) = (vec![self], BTreeSet::new(), Vec::from_iter(&self.calls));
        while let Some(name) = open.pop() {
            if seen.insert(name) {
                for definition in macros.iter().filter(|it| it.name == *name) {
                    parts.push(&definition.expansion);
                    open.extend(&definition.expansion.calls);
                }
            }
        }
        parts.iter().any(|it| it.has_other_items) || !parts.iter().any(|it| it.has_tests)
    }

    /// The groups among a call's arguments are taken for values and the bodies of tests.
    fn read(&mut self, tokens: TokenStream, is_definition: bool) {
        let trees = Vec::from_iter(tokens);
        let (mut is_test, mut is_in_function) = (false, false);
        for (at, tree) in trees.iter().enumerate() {
            let (before, after) = (&trees[..at], &trees[at + 1..]);
            let follows = |mark| before.last().is_some_and(|last| is(last, mark));
            match tree {
                TokenTree::Group(attribute) if follows("#") => {
                    is_test |= is_test_attribute(attribute);
                    is_in_function = false;
                }
                TokenTree::Group(group) if is_in_function => {
                    is_in_function = group.delimiter() != Delimiter::Brace;
                }
                _ if is_in_function => is_in_function = !is(tree, ";"),
                // The pattern of a rule.
                TokenTree::Group(_) if matches!(after, [a, b, ..] if is(a, "=") && is(b, ">")) => {}
                TokenTree::Group(body) if before.iter().rev().take(3).any(|it| is(it, "mod")) => {
                    self.read_module(body);
                }
                TokenTree::Group(group) if is_definition => self.read(group.stream(), true),
                TokenTree::Ident(_) if follows("'") || follows("$") => {}
                TokenTree::Ident(word) if word == "fn" => {
                    self.has_tests |= is_test;
                    self.has_other_items |= !is_test;
                    (is_test, is_in_function) = (false, true);
                }
                TokenTree::Ident(word) if ITEM_KEYWORDS.iter().any(|it| word == it) => {
                    self.has_other_items = true;
                }
                TokenTree::Ident(name) if after.first().is_some_and(|next| is(next, "!")) => {
                    self.calls.insert(name.to_string());
                }
                _ => {}
            }
        }
    }

    /// What stands beside tests in a module of their own is for them.
    fn read_module(&mut self, body: &Group) {
        let mut inner = Self::default();
        inner.read(body.stream(), true);
        self.has_tests |= inner.has_tests;
        if !inner.has_tests {
            self.has_other_items |= inner.has_other_items;
            self.calls.extend(inner.calls);
        }
    }
}

fn is_test_attribute(attribute: &Group) -> bool {
    let mut path = attribute.stream().into_iter().take_while(|tree| !matches!(tree, TokenTree::Group(_)));
    path.any(|tree| matches!(tree, TokenTree::Ident(word) if word.to_string().contains("test")))
}
