//! A crate's modules, with the byte positions that editing their text needs.

use super::syntax::parse;
use crate::error::Result;
use mutest_core::paths::normalize;
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};
use syn::{Attribute, Item, ItemMod, Meta, Token, ext::IdentExt, punctuated::Punctuated};

pub struct Crate {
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

/// Where a module is, and where its submodules' files are.
#[derive(Clone)]
struct Place {
    path: Vec<String>,
    file: PathBuf,
    test_only: bool,
    folder: PathBuf,
    /// Where `#[path]` starts.
    path_base: PathBuf,
}

type Reader<'a> = &'a dyn Fn(&Path) -> Option<String>;

impl Crate {
    /// A module whose file `read` cannot find is left out, as `cfg` may leave it out of the build.
    pub fn load(root: &Path, read: Reader) -> Result<Self> {
        let mut loaded = Self { modules: Vec::new(), texts: BTreeMap::new() };
        let folder = root.parent().unwrap_or(root).to_owned();
        let place =
            Place { path: vec![], file: root.into(), test_only: false, path_base: folder.clone(), folder };
        loaded.file(place, read)?;
        Ok(loaded)
    }

    pub fn has_tests(&self) -> bool {
        self.modules.iter().any(|module| {
            let may_make_tests = |item: &Item| module.test_only && matches!(item, Item::Macro(_));
            module.items.iter().any(|item| is_test(item) || may_make_tests(item))
        })
    }

    fn file(&mut self, mut place: Place, read: Reader) -> Result<()> {
        let is_cycle =
            self.modules.iter().any(|it| it.file == place.file && place.path.starts_with(&it.path));
        let Some(text) = read(&place.file).filter(|_| !is_cycle) else { return Ok(()) };
        let file = parse(&place.file, &text)?;
        place.test_only |= file.attrs.iter().any(needs_test);
        let end = text.len();
        self.texts.insert(place.file.clone(), text);
        self.module(&place, file.items, end, read)
    }

    fn module(&mut self, place: &Place, items: Vec<Item>, end: usize, read: Reader) -> Result<()> {
        let children: Vec<_> = items.iter().flat_map(declared_modules).collect();
        let Place { path, file, test_only, .. } = place.clone();
        self.modules.push(Module { path, file, test_only, items, end });
        children.into_iter().try_for_each(|child| self.child(place.clone(), child, read))
    }

    fn child(&mut self, mut place: Place, module: ItemMod, read: Reader) -> Result<()> {
        let name = module.ident.unraw().to_string();
        place.path.push(module.ident.to_string());
        place.test_only |= is_test_module(&module);
        let explicit =
            module.attrs.iter().find_map(explicit_path).map(|it| normalize(&place.path_base.join(it)));
        let folder = place.folder.join(&name);
        if let Some((braces, items)) = module.content {
            place.folder = explicit.unwrap_or(folder);
            place.path_base = place.folder.clone();
            return self.module(&place, items, braces.span.close().byte_range().start, read);
        }
        let flat = Some(place.folder.join(name + ".rs")).filter(|file| read(file).is_some());
        place.file = explicit.clone().or(flat).unwrap_or(folder.join("mod.rs"));
        place.path_base = place.file.parent().unwrap_or(&folder).into();
        place.folder = if explicit.is_some() { place.path_base.clone() } else { folder };
        self.file(place, read)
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
    let marks_test = |attribute: &Attribute| {
        let name = attribute.path().segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        ["test", "rstest", "test_case", "test_matrix", "quickcheck", "proptest"].contains(&&*name)
            || name.ends_with("_test")
    };
    match item {
        Item::Fn(function) => function.attrs.iter().any(marks_test),
        Item::Macro(call) => call.ident.is_none() && call.mac.tokens.to_string().contains("# [test]"),
        _ => false,
    }
}

pub fn is_test_only(item: &Item) -> bool {
    matches!(item, Item::Mod(module) if is_test_module(module))
        || attributes(item).iter().any(needs_test)
        || is_test(item)
}

fn is_test_module(module: &ItemMod) -> bool {
    let holds_tests = || module.content.iter().flat_map(|(_, items)| items).any(is_test);
    module.attrs.iter().any(needs_test) || module.ident == "tests" && holds_tests()
}

/// Whether this is a `cfg` that holds only in tests.
pub fn needs_test(attribute: &Attribute) -> bool {
    fn needs(predicate: &Meta) -> bool {
        let Meta::List(list) = predicate else { return predicate.path().is_ident("test") };
        let parts = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated).unwrap_or_default();
        match list.path.get_ident().map(ToString::to_string).as_deref() {
            Some("cfg" | "all") => parts.iter().any(needs),
            Some("any") => !parts.is_empty() && parts.iter().all(needs),
            _ => false,
        }
    }
    attribute.path().is_ident("cfg") && needs(&attribute.meta)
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

fn explicit_path(attribute: &Attribute) -> Option<String> {
    let value = &attribute.meta.require_name_value().ok().filter(|it| it.path.is_ident("path"))?.value;
    Some(syn::parse2::<syn::LitStr>(value.to_token_stream()).ok()?.value())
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
impl Crate {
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
        let loaded = Crate::of(&[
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
