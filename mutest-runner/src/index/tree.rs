//! A crate's modules, with the byte positions that editing their text needs.

use super::syntax::parse;
use crate::error::Result;
use mutest_core::source::{Attributes, modules::read_crate};
use proc_macro2::{TokenStream, TokenTree};
use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
};
use syn::{Attribute, Item, ItemMod};

pub struct SyntaxTree {
    /// The root comes first.
    pub modules: Vec<Module>,
    pub texts: BTreeMap<PathBuf, String>,
}

pub struct Module {
    pub path: Vec<String>,
    pub file: PathBuf,
    /// It or one of its parents exists only in tests.
    pub test_only: bool,
    pub items: Vec<Item>,
    /// Where another item may go, after the last.
    pub end: usize,
}

impl SyntaxTree {
    /// A module whose file `read` cannot find is left out, as `cfg` may leave it out of the build.
    pub fn load(root: &Path, read: &dyn Fn(&Path) -> Option<String>) -> Result<Self> {
        let mut loaded = Self { modules: Vec::new(), texts: BTreeMap::new() };
        let mut seen = HashSet::new();
        for module in read_crate(root, read, &|file| file.display().to_string()) {
            // `mutate_file!` declares a module for the second time.
            if !seen.insert((module.prefix.clone(), module.file.clone())) {
                continue;
            }
            let items = parse(&module.file, &module.text)?.items;
            let path = module.prefix.split_terminator("::").map(Into::into).collect();
            let (test_only, end) = (module.attributes.test_only, module.text.len());
            loaded.add(Module { path, file: module.file.clone(), test_only, items, end });
            loaded.texts.insert(module.file, module.text);
        }
        loaded.modules.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(loaded)
    }

    pub fn has_tests(&self) -> bool {
        self.modules.iter().any(|module| {
            let may_make_tests = |item: &Item| module.test_only && matches!(item, Item::Macro(_));
            module.items.iter().any(|item| is_test(item) || may_make_tests(item))
        })
    }

    /// With its inline modules.
    fn add(&mut self, module: Module) {
        for inline in module.items.iter().flat_map(declared_modules) {
            let test_only = module.test_only || is_test_module(&inline);
            let Some((braces, items)) = inline.content else { continue };
            let path = [&module.path[..], &[inline.ident.to_string()]].concat();
            let end = braces.span.close().byte_range().start;
            self.add(Module { path, file: module.file.clone(), test_only, items, end });
        }
        self.modules.push(module);
    }
}

pub fn attributes(item: &Item) -> &[Attribute] {
    macro_rules! of {
        ($($kind:ident)*) => { match item { $(Item::$kind(item) => &item.attrs,)* _ => &[] } };
    }
    of!(Const Enum ExternCrate Fn ForeignMod Impl Macro Mod Static Struct Trait Type Union Use)
}

/// A test function, or a macro call that holds one.
pub fn is_test(item: &Item) -> bool {
    match item {
        Item::Fn(function) => Attributes::of(&function.attrs).is_test,
        Item::Macro(call) => call.ident.is_none() && call.mac.tokens.to_string().contains("# [test]"),
        _ => false,
    }
}

pub fn is_test_only(item: &Item) -> bool {
    matches!(item, Item::Mod(module) if is_test_module(module))
        || for_tests(attributes(item))
        || is_test(item)
}

/// A `mod tests` that lacks its `cfg` still moves with its tests.
fn is_test_module(module: &ItemMod) -> bool {
    let holds_tests = || module.content.iter().flat_map(|(_, items)| items).any(is_test);
    for_tests(&module.attrs) || module.ident == "tests" && holds_tests()
}

pub fn for_tests(attributes: &[Attribute]) -> bool {
    Attributes::of(attributes).test_only
}

/// A part of the `cargo test` harness: its `extern crate`, `main!` or a `mutate_file!`.
pub fn is_harness_part(item: &Item) -> bool {
    match item {
        Item::ExternCrate(item) => item.ident == "mutest",
        Item::Macro(call) => call
            .mac
            .path
            .segments
            .iter()
            .any(|segment| segment.ident == "mutest" || segment.ident == "mutate_file"),
        _ => false,
    }
}

/// The module that an item is, or those that a call such as `cfg_if!` holds.
fn declared_modules(item: &Item) -> Vec<ItemMod> {
    fn within(tokens: TokenStream) -> Vec<ItemMod> {
        if let Ok(file) = syn::parse2::<syn::File>(tokens.clone()) {
            return file.items.iter().flat_map(declared_modules).collect();
        }
        let inner = |token| if let TokenTree::Group(group) = token { within(group.stream()) } else { vec![] };
        tokens.into_iter().flat_map(inner).collect()
    }
    match item {
        Item::Mod(module) => vec![module.clone()],
        Item::Macro(call) if call.ident.is_none() && !is_harness_part(item) => {
            within(call.mac.tokens.clone())
        }
        _ => Vec::new(),
    }
}

#[cfg(test)]
impl SyntaxTree {
    /// The first file is the root.
    pub fn of(files: &[(&str, &str)]) -> Self {
        let read =
            |path: &Path| files.iter().find(|file| path == Path::new(file.0)).map(|file| file.1.into());
        Self::load(Path::new(files[0].0), &read).unwrap()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_files_as_rustc_does() {
        let loaded = SyntaxTree::of(&[
            (
                "lib.rs",
                "mod a; cfg_if! { if #[cfg(unix)] { mod r#type; } } mod missing; #[path = \"lib.rs\"] mod me;",
            ),
            ("a.rs", "#[path = \"x/y.rs\"] mod b; #[cfg(all(test, unix))] mod c { mod d; }"),
            ("x/y.rs", "mod z;"),
            ("x/z.rs", "#![cfg(test)]"),
            ("a/c/d/mod.rs", ""),
            ("type.rs", ""),
        ]);
        let describe = |it: &Module| format!("{} {} {}", it.path.join("::"), it.file.display(), it.test_only);
        let expected = [
            " lib.rs false",
            "a a.rs false",
            "a::b x/y.rs false",
            "a::b::z x/z.rs true",
            "a::c a.rs true",
            "a::c::d a/c/d/mod.rs true",
            "r#type type.rs false",
        ];
        assert_eq!(loaded.modules.iter().map(describe).collect::<Vec<_>>(), expected);
    }
}
