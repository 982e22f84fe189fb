//! Puts a crate's present test code into its earlier production code.

use crate::index::{
    syntax::{self, bytes},
    tree::{self, Module, SyntaxTree},
};
use quote::ToTokens;
use std::{
    collections::BTreeMap,
    ops::Range,
    path::{Path, PathBuf},
};
use syn::{ImplItem, Item};

/// A production module or `impl` block, which may hold items that exist only in tests.
struct Scope<'a> {
    /// The module's path, and the block's header.
    key: (&'a [String], String),
    file: &'a Path,
    start: usize,
    end: usize,
    test_items: Vec<TestItem>,
}

struct TestItem {
    bytes: Range<usize>,
    /// Macros are visible only after their definition.
    defines_macros: bool,
}

/// The files that differ from `old`'s. Tests of a module that `old` lacks are left out.
pub fn graft(old: &SyntaxTree, new: &SyntaxTree) -> BTreeMap<PathBuf, String> {
    let mut homes = scopes(old);
    let mut edits: BTreeMap<&Path, Vec<_>> = BTreeMap::new();
    for scope in &homes {
        let removals = scope.test_items.iter().map(|item| (item.bytes.clone(), String::new()));
        edits.entry(scope.file).or_default().extend(removals);
    }
    for scope in scopes(new) {
        // Several scopes may share a key, under different `cfg`s or as blocks for one type.
        let matching: Vec<_> = (0..homes.len()).filter(|&at| homes[at].key == scope.key).collect();
        let Some(&first) = matching.first() else { continue };
        let at = matching.iter().copied().find(|&at| homes[at].file == scope.file).unwrap_or(first);
        for item in scope.test_items {
            let place = if item.defines_macros { homes[at].start } else { homes[at].end };
            let text = format!("\n{}\n", &new.texts[scope.file][item.bytes]);
            edits.entry(homes[at].file).or_default().push((place..place, text));
        }
        if matching.len() > 1 {
            homes.remove(at);
        }
    }
    let production =
        edits.into_iter().map(|(file, edits)| (file.into(), syntax::splice(&old.texts[file], edits)));
    let mut files: BTreeMap<_, _> =
        test_files(new).map(|file| (file.into(), new.texts[file].clone())).collect();
    files.extend(production);
    files
}

/// The files that exist only in tests.
pub fn test_files(of: &SyntaxTree) -> impl Iterator<Item = &Path> {
    let is_test_file =
        |file: &&Path| of.modules.iter().all(|module| module.file != *file || module.test_only);
    of.texts.keys().map(|file| &**file).filter(is_test_file)
}

fn scopes(of: &SyntaxTree) -> Vec<Scope<'_>> {
    let production = of.modules.iter().filter(|module| !module.test_only);
    production.flat_map(|module| impl_scopes(module).chain([module_scope(of, module)])).collect()
}

fn module_scope<'a>(of: &SyntaxTree, module: &'a Module) -> Scope<'a> {
    // A file that starts with `#![cfg(test)]` is declared like any other.
    let declares_test_file = |item: &Item| {
        let Item::Mod(declared) = item else { return false };
        let path = [&module.path[..], &[declared.ident.to_string()]].concat();
        of.modules.iter().find(|other| other.path == path).is_some_and(|other| other.test_only)
            && declared.attrs.is_empty()
    };
    let is_test_item =
        |item: &&Item| tree::is_test_only(item) && !tree::is_harness_part(item) || declares_test_file(item);
    let test_item = |item: &Item| TestItem {
        bytes: bytes(item),
        defines_macros: matches!(item, Item::Macro(call) if call.ident.is_some())
            || tree::attributes(item).iter().any(|attribute| attribute.path().is_ident("macro_use")),
    };
    Scope {
        key: (&module.path, String::new()),
        file: &module.file,
        start: module.items.first().map_or(module.end, |item| bytes(item).start),
        end: module.end,
        test_items: module.items.iter().filter(is_test_item).map(test_item).collect(),
    }
}

fn impl_scopes(module: &Module) -> impl Iterator<Item = Scope<'_>> {
    module.items.iter().filter(|item| !tree::is_test_only(item)).filter_map(|item| {
        let Item::Impl(block) = item else { return None };
        let is_test_item = |item: &&ImplItem| match item {
            ImplItem::Fn(function) => tree::for_tests(&function.attrs),
            ImplItem::Const(constant) => tree::for_tests(&constant.attrs),
            _ => false,
        };
        let test_item = |item| TestItem { bytes: bytes(item), defines_macros: false };
        let mut header = block.self_ty.to_token_stream();
        header.extend(block.trait_.iter().map(|(name, _)| name.to_token_stream()));
        let end = block.brace_token.span.close().byte_range().start;
        let test_items = block.items.iter().filter(is_test_item).map(test_item).collect();
        Some(Scope {
            key: (&module.path, header.to_string()),
            file: &module.file,
            start: end,
            end,
            test_items,
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(old: &[(&str, &str)], new: &[(&str, &str)], expected: &[(&str, &str)]) {
        let files = graft(&SyntaxTree::of(old), &SyntaxTree::of(new));
        let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let found: Vec<_> = files.iter().map(|(path, text)| (path.to_str().unwrap(), words(text))).collect();
        assert_eq!(found, expected.iter().map(|&(path, text)| (path, words(text))).collect::<Vec<_>>());
    }

    #[test]
    fn only_test_code_comes_from_the_present() {
        check(
            &[("lib.rs", "#[cfg(test)] mod tests { old!(); } mod a { fn f() { 1 } } impl T { } // end")],
            &[(
                "lib.rs",
                "mod a { fn f() { 2 } #[test] fn t() {} } impl T { fn new() {} #[cfg(test)] fn fake() {} }
                 #[cfg(test)] macro_rules! m {} mod b { #[test] fn lost() {} } #[cfg(test)] mod tests { new!(); }",
            )],
            &[(
                "lib.rs",
                "#[cfg(test)] macro_rules! m {} mod a { fn f() { 1 } #[test] fn t() {} }
                 impl T { #[cfg(test)] fn fake() {} } // end #[cfg(test)] mod tests { new!(); }",
            )],
        );
    }

    #[test]
    fn tests_follow_their_module_into_its_earlier_file() {
        check(
            &[("lib.rs", "mod a;"), ("a.rs", "fn old() {}")],
            &[
                ("lib.rs", "#[cfg(not(test))] mod a; #[cfg(test)] mutest::mutate_file!(mod a;);"),
                ("a/mod.rs", "fn new() {} mod checks;"),
                ("a/checks.rs", "#![cfg(test)]"),
            ],
            &[("a/checks.rs", "#![cfg(test)]"), ("a.rs", "fn old() {} mod checks;"), ("lib.rs", "mod a;")],
        );
    }
}
