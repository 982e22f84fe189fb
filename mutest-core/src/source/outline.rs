//! A file's module declarations and tests. It reads tokens, so it also finds those in macro calls.

use super::{Attributes, Error, Source};
use crate::mutant::Location;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::mem;

#[derive(Debug, Default)]
pub struct Outline {
    /// The file's own inner attributes.
    pub attributes: Attributes,
    pub modules: Vec<ModuleDeclaration>,
    pub tests: Vec<TestFunction>,
    /// The items and statements that only tests build, with their attributes.
    pub test_code: Vec<Location>,
    /// It has `#[macro_use] extern crate mutest`.
    pub shadows_test: bool,
    /// It has `use mutest::test`.
    pub imports_test: bool,
    /// It imports from the prelude of `std` or `core`, which has a `test` of its own.
    pub imports_prelude: bool,
}

/// A `mod name;`.
#[derive(Debug)]
pub struct ModuleDeclaration {
    /// The inline modules around it, outermost first.
    pub inside: Vec<(String, Attributes)>,
    /// Without any `r#`.
    pub name: String,
    pub written_name: String,
    pub line: u32,
    /// With what it inherits within the file.
    pub attributes: Attributes,
}

#[derive(Debug)]
pub struct TestFunction {
    /// From the file's module on, such as `tests::adds`.
    pub path: String,
    pub location: Location,
    pub serial: bool,
    pub is_async: bool,
    /// With what it inherits within the file.
    pub attributes: Attributes,
}

pub fn outline(source: &str, file: &str) -> Result<Outline, Error> {
    Source::with(source, file, |source, tokens| {
        let mut scan = Scan { source, inside: Vec::new(), found: Outline::default() };
        scan.items(tokens, None);
        Ok(scan.found)
    })
}

struct Scan<'a> {
    source: Source<'a>,
    inside: Vec<(String, Attributes)>,
    found: Outline,
}

impl Scan<'_> {
    /// Nothing is `around` the whole file.
    fn items(&mut self, tokens: TokenStream, around: Option<Attributes>) {
        use TokenTree::{Group, Ident};
        let (is_file, mut around) = (around.is_none(), around.unwrap_or_default());
        let trees: Vec<_> = tokens.into_iter().collect();
        let (mut outer, mut at, mut item_start) = (Attributes::default(), 0, 0);
        let under = |mut own: Attributes, around: &Attributes| {
            own.inherit(around);
            own
        };
        while at < trees.len() {
            let (before, rest) = trees.split_at(at);
            at += 1;
            match rest {
                [hash, bang, Group(body), ..] if is(hash, "#") && is(bang, "!") => {
                    let inner = if is_file { &mut self.found.attributes } else { &mut around };
                    syn::parse2(body.stream()).iter().for_each(|meta| inner.add(meta, None));
                    at += 2;
                }
                [hash, Group(body), ..] if is(hash, "#") => {
                    item_start = if outer.names.is_empty() { before.len() } else { item_start };
                    let was_test_only = outer.test_only || around.test_only;
                    syn::parse2(body.stream()).iter().for_each(|meta| outer.add(meta, None));
                    if outer.test_only && !was_test_only {
                        self.test_code(&trees[item_start..]);
                    }
                    at += 1;
                }
                [keyword, Ident(name), next, ..] if is(keyword, "mod") => {
                    self.module(name, next, under(mem::take(&mut outer), &around));
                    at += 2;
                }
                [keyword, _, ..] if is(keyword, "fn") && outer.is_test => {
                    self.test(before, rest, under(outer.clone(), &around));
                }
                [keyword, ..] if is(keyword, "use") || is(keyword, "extern") => self.import(rest, &outer),
                [Group(group), ..] => {
                    let mut inherited = under(Attributes::default(), &outer);
                    // It stands under `cfg(test)`, yet names production code.
                    if matches!(before, [.., name, bang] if is(name, "mutate_file") && is(bang, "!")) {
                        (inherited.test_only, inherited.serves_tests) = (false, false);
                    }
                    self.items(group.stream(), Some(under(inherited, &around)));
                    if is_block(&rest[0]) {
                        outer = Attributes::default();
                    }
                }
                [mark, ..] if is(mark, ";") || is(mark, ",") => outer = Attributes::default(),
                _ => {}
            }
        }
    }

    fn module(&mut self, name: &proc_macro2::Ident, next: &TokenTree, attributes: Attributes) {
        if let TokenTree::Group(body) = next {
            self.inside.push((name.to_string(), attributes.clone()));
            self.items(body.stream(), Some(attributes));
            self.inside.pop();
        } else {
            self.found.modules.push(ModuleDeclaration {
                inside: self.inside.clone(),
                name: name.to_string().trim_start_matches("r#").into(),
                written_name: name.to_string(),
                line: self.source.lines.position(name.span().byte_range().start).line,
                attributes,
            });
        }
    }

    /// `rest` starts at an item's first attribute.
    fn test_code(&mut self, rest: &[TokenTree]) {
        let is_field = |tree| is(tree, ",") && !rest.iter().any(|it| is_block(it) || is(it, ";"));
        let last = rest.iter().find(|tree| is_block(tree) || is(tree, ";") || is_field(tree)).or(rest.last());
        let bytes = rest[0].span().byte_range().start..last.map_or(0, |last| last.span().byte_range().end);
        self.found.test_code.push(self.source.lines.location(bytes));
    }

    /// `function` starts at its `fn`.
    fn test(&mut self, before: &[TokenTree], function: &[TokenTree], attributes: Attributes) {
        // In a macro's definition the name follows a `$`.
        let Some(name) = function[1..].iter().find(|tree| !is(tree, "$")) else { return };
        let end = function.iter().find(|tree| is_block(tree)).unwrap_or(name).span().byte_range().end;
        let modules = self.inside.iter().map(|(module, _)| format!("{module}::"));
        self.found.tests.push(TestFunction {
            path: modules.chain([name.to_string()]).collect(),
            location: self.source.lines.location(function[0].span().byte_range().start..end),
            serial: attributes.serial || self.inside.iter().any(|(_, attributes)| attributes.serial),
            is_async: before.iter().rev().take(2).any(|tree| is(tree, "async")),
            attributes,
        });
    }

    fn import(&mut self, rest: &[TokenTree], attributes: &Attributes) {
        let item = rest.split(|tree| is(tree, ";")).next().unwrap_or_default();
        let place_of = |root: &str| item.iter().take(4).position(|tree| is(tree, root));
        let mut roots = ["core", "std"].into_iter().filter_map(place_of);
        self.found.imports_prelude |= roots.any(|at| goes_through(&item[at + 1..], "prelude"));
        if place_of("mutest").is_none() {
            return;
        }
        self.found.shadows_test |= attributes.names.iter().any(|name| name == "macro_use");
        self.found.imports_test |= item.last().is_some_and(|last| match last {
            TokenTree::Group(list) => list.stream().into_iter().any(|tree| is(&tree, "test")),
            name => is(name, "test"),
        });
    }
}

/// Whether one of these paths of a `use` starts with the module: `prelude::v1` does, and `io::prelude` does not.
fn goes_through(paths: &[TokenTree], module: &str) -> bool {
    match paths.iter().find(|tree| !is(tree, ":")) {
        Some(TokenTree::Group(list)) => {
            let list = Vec::from_iter(list.stream());
            list.split(|tree| is(tree, ",")).any(|path| goes_through(path, module))
        }
        first => first.is_some_and(|first| is(first, module)),
    }
}

fn is_block(tree: &TokenTree) -> bool {
    matches!(tree, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}

/// Whether a token is this word or mark.
pub fn is(token: &TokenTree, text: &str) -> bool {
    match token {
        TokenTree::Ident(word) => word == text,
        TokenTree::Punct(mark) => text.chars().eq([mark.as_char()]),
        _ => false,
    }
}
