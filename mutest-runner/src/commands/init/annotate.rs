//! Adds the harness and the annotations to a crate's root file. It only ever inserts text.

use super::line_end;
use crate::{
    commands::{
        modules::{self, Crate},
        syntax::{self, bytes},
    },
    error::{Error, Result},
};
use quote::ToTokens;
use std::ops::Range;
use syn::{AttrStyle, Attribute, ImplItem, Item, ItemMod, TraitItem, Visibility};

const IMPORT: &str = "#[cfg(test)]\n#[allow(unused_imports)]\n#[macro_use]\nextern crate mutest;\n";
const MAIN: &str = "#[cfg(test)]\nmutest::main!();\n";
const MUTATE: &str = "#[cfg_attr(test, mutest::mutate)]";
/// What only the program's own `main` uses is unused in tests.
const ALLOW_UNUSED: &str = "#![cfg_attr(test, allow(dead_code, unused_imports, unused_macros))]\n\n";

pub struct Root {
    pub text: String,
    pub has_annotations: bool,
}

/// Whether it calls `mutest::main!`, or runs the harness from a `main` of its own.
pub fn has_harness(of: &Crate) -> bool {
    of.modules.iter().take(1).flat_map(|root| &root.items).any(|item| match item {
        Item::Macro(call) => {
            modules::is_harness_part(item) && call.mac.path.segments.iter().any(|it| it.ident == "main")
        }
        Item::Fn(function) => function.sig.ident == "main" && words(&function.block).contains("mutest ::"),
        _ => false,
    })
}

pub fn annotate(of: &Crate, is_binary: bool) -> Result<Root> {
    let path = &of.modules[0].file;
    let text = &of.texts[path];
    let file = syntax::parse(path, text)?;
    let is_main = |item: &Item| matches!(item, Item::Fn(function) if function.sig.ident == "main");
    let has_main = file.items.iter().any(is_main);
    if is_binary != has_main || has_main && tests_call_main(of) {
        return Err(Error::Usage(format!(
            "{}: the harness brings its own `main`, which cannot take the place of this crate's; \
             `cargo mutest` can run on it as it is",
            path.display()
        )));
    }
    let mut annotator = Annotator { of, text, edits: Vec::new() };
    file.items.iter().filter(|item| !is_main(item)).for_each(|item| annotator.item(item, &[]));
    let has_annotations = !annotator.edits.is_empty() || text.contains("mutest::mutate");
    file.items.iter().filter(|item| is_main(item)).for_each(|item| annotator.mark(item, "#[cfg(not(test))]"));

    let has_import =
        file.items.iter().any(|it| matches!(it, Item::ExternCrate(_)) && modules::is_harness_part(it));
    let header =
        [if has_main { ALLOW_UNUSED } else { "" }, if has_import { "" } else { IMPORT }, MAIN].concat();
    let at = header_place(text, &file);
    let starts_line = text[..at].trim_start_matches('\u{feff}').is_empty() || text[..at].ends_with('\n');
    let header =
        [if starts_line { "" } else { "\n" }, &header, if at < text.len() { "\n" } else { "" }].concat();
    let edits = std::iter::once((at..at, header)).chain(annotator.edits);
    let edits = edits.map(|(at, new)| (at, new.replace("\r\n", "\n").replace('\n', line_end(text))));
    Ok(Root { text: syntax::splice(text, edits.collect()), has_annotations })
}

/// After the inner attributes, and before the first item with the comments that lead up to it.
fn header_place(text: &str, file: &syn::File) -> usize {
    let earliest = file.attrs.last().map_or(syntax::code_start(text), |last| bytes(last).end);
    let Some(first) = file.items.first() else { return text.len() };
    let mut lines: Vec<_> = text[earliest..bytes(first).start].split_inclusive('\n').collect();
    let is_lead =
        |line: &str| !line.contains("*/") && (line.trim_start().starts_with("//") || !line.ends_with('\n'));
    while lines.pop_if(|line| is_lead(line)).is_some() {}
    earliest + lines.concat().len()
}

fn tests_call_main(of: &Crate) -> bool {
    let items = of.modules.iter().flat_map(|module| module.items.iter().map(move |item| (module, item)));
    let mut tests = items.filter(|(module, item)| module.test_only || modules::is_test_only(item));
    tests.any(|(_, item)| [" main ()", "(main ()"].iter().any(|call| words(item).contains(call)))
}

fn words(node: &impl ToTokens) -> String {
    node.to_token_stream().to_string()
}

struct Annotator<'a> {
    of: &'a Crate,
    text: &'a str,
    edits: Vec<(Range<usize>, String)>,
}

impl Annotator<'_> {
    fn item(&mut self, item: &Item, parent: &[String]) {
        let rules_it_out = |attribute: &Attribute| {
            let words = words(&attribute.meta);
            words == "cfg (not (test))"
                || words.contains("mutest :: mutate")
                || words.starts_with("proc_macro")
        };
        if modules::is_test_only(item) || modules::attributes(item).iter().any(rules_it_out) {
            return;
        }
        let Item::Mod(module) = item else {
            if has_body(item) {
                self.mark(item, MUTATE);
            }
            return;
        };
        let path = [parent, &[module.ident.to_string()]].concat();
        let within = self.of.modules.iter().filter(|it| it.path.starts_with(&path));
        let mut items = within.clone().filter(|it| !it.test_only).flat_map(|it| &it.items);
        if !items.any(|item| has_body(item) && !modules::is_test_only(item)) {
            return;
        }
        let declares_file = |item: &Item| matches!(item, Item::Mod(inner) if inner.content.is_none());
        match &module.content {
            None => self.file_module(item, module),
            // An attribute macro may not be given a `mod name;`, however deep.
            Some((_, items)) if within.flat_map(|it| &it.items).any(declares_file) => {
                items.iter().for_each(|item| self.item(item, &path));
            }
            Some(_) => self.mark(item, MUTATE),
        }
    }

    fn file_module(&mut self, item: &Item, module: &ItemMod) {
        let (docs, others): (Vec<_>, Vec<_>) = module.attrs.iter().partition(|it| it.path().is_ident("doc"));
        let mut parts: Vec<_> = others.iter().map(|attribute| &self.text[bytes(attribute)]).collect();
        // The documentation stays on the plain declaration, and `missing_docs` must not miss it.
        if !docs.is_empty() && matches!(module.vis, Visibility::Public(_)) {
            parts.push("#[doc(hidden)]");
        }
        parts.push(&self.text[bytes(&ItemMod { attrs: Vec::new(), ..module.clone() })]);
        // After a comment on the same line, which belongs to the declaration.
        let whole = bytes(item);
        let rest = self.text[whole.end..].lines().next().unwrap_or_default();
        let end = whole.end + if rest.trim_start().starts_with("// ") { rest.len() } else { 0 };
        let gap =
            Some(self.gap_before(whole.start)).filter(|gap| gap.starts_with('\n')).unwrap_or("\n".into());
        self.mark(item, "#[cfg(not(test))]");
        self.edits
            .push((end..end, format!("{gap}#[cfg(test)]{gap}mutest::mutate_file!({});", parts.join(" "))));
    }

    /// Puts an attribute below the item's documentation and above its other attributes.
    fn mark(&mut self, item: &Item, attribute: &str) {
        let is_doc = |it: &&Attribute| it.path().is_ident("doc") && matches!(it.style, AttrStyle::Outer);
        let docs = modules::attributes(item).iter().take_while(is_doc).count();
        // Each attribute is two tokens: `#` and its brackets.
        let first = item.to_token_stream().into_iter().nth(2 * docs);
        let at = first.map_or(bytes(item).start, |token| token.span().byte_range().start);
        self.edits.push((at..at, format!("{attribute}{}", self.gap_before(at))));
    }

    /// A new line with the same indentation if `at` starts its line, and otherwise a space.
    fn gap_before(&self, at: usize) -> String {
        let before = self.text[..at].rsplit(['\n', '\u{feff}']).next().unwrap_or_default();
        if before.trim().is_empty() { format!("\n{before}") } else { " ".into() }
    }
}

/// The harness cannot mutate a `const fn`.
fn has_body(item: &Item) -> bool {
    match item {
        Item::Fn(function) => function.sig.constness.is_none(),
        Item::Impl(block) => {
            block.items.iter().any(|item| matches!(item, ImplItem::Fn(f) if f.sig.constness.is_none()))
        }
        Item::Trait(block) => {
            block.items.iter().any(|it| matches!(it, TraitItem::Fn(f) if f.default.is_some()))
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn annotated(root: &str, is_binary: bool) -> Result<String> {
        let files =
            [("root.rs", root), ("a.rs", "fn f() {}"), ("b/a.rs", "fn f() {}"), ("types.rs", "struct S;")];
        annotate(&Crate::of(&files), is_binary).map(|root| root.text)
    }

    #[test]
    fn every_item_with_code_is_annotated() {
        let before = "\u{feff}//! Döcs.\n#![deny(warnings)]\n\n\
                      // Lead.\n/// A.\n#[cfg(unix)]\npub mod a; // Trail.\n\
                      mod types;\nmod b {\n    mod a;\n}\n/// F.\n#[inline]\nfn f() {} impl S { fn g() {} }\n\
                      #[cfg(test)]\nmod tests { fn h() {} }\n";
        let after = format!(
            "\u{feff}//! Döcs.\n#![deny(warnings)]\n\n{IMPORT}{MAIN}\n\
             // Lead.\n/// A.\n#[cfg(not(test))]\n#[cfg(unix)]\npub mod a; // Trail.\n\
             #[cfg(test)]\nmutest::mutate_file!(#[cfg(unix)] #[doc(hidden)] pub mod a;);\n\
             mod types;\nmod b {{\n    #[cfg(not(test))]\n    mod a;\n    \
             #[cfg(test)]\n    mutest::mutate_file!(mod a;);\n}}\n\
             /// F.\n{MUTATE}\n#[inline]\nfn f() {{}} {MUTATE} impl S {{ fn g() {{}} }}\n\
             #[cfg(test)]\nmod tests {{ fn h() {{}} }}\n"
        );
        assert_eq!(annotated(before, false).unwrap(), after);
        assert_eq!(annotated(&before.replace('\n', "\r\n"), false).unwrap(), after.replace('\n', "\r\n"));
    }

    #[test]
    fn a_binary_gives_up_its_main_in_tests_unless_they_call_it() {
        let expected = format!("{ALLOW_UNUSED}{IMPORT}{MAIN}\n#[cfg(not(test))]\nfn main() {{}}");
        assert_eq!(annotated("fn main() {}", true).unwrap(), expected);
        let refusal = annotated("fn main() {} #[test] fn runs() { main() }", true).unwrap_err();
        assert!(refusal.to_string().contains("its own `main`"));
    }

    #[test]
    fn const_functions_are_nothing_to_mutate() {
        let sources = Crate::of(&[("lib.rs", "const fn f() {} mod a { impl S { const fn g() {} } }")]);
        assert!(!annotate(&sources, false).unwrap().has_annotations);
    }

    #[test]
    fn any_layout_keeps_its_items_and_gains_the_harness() {
        let heads =
            ["", "\u{feff}", "#!/bin/run\n", "//! a\n", "#![allow(unused)]", "/*! a */", "/* a\n// b */"];
        let items = ["mod a;", "/** d */ fn f() {}", "/// d\nmod b { mod a; }", "use a::f;", "// c\n"];
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..300 {
            let mut source = random.choice(heads).unwrap().to_owned();
            for _ in 0..random.u8(..4) {
                source.extend([
                    random.choice(["", " ", "\n", " // c\n"]).unwrap(),
                    random.choice(items).unwrap(),
                ]);
            }
            let text = annotated(&source, false).unwrap();
            let mut rest = text.chars();
            assert!(source.chars().all(|kept| rest.any(|found| found == kept)), "{text}");
            assert!(has_harness(&Crate::of(&[("root.rs", &text)])), "{text}");
        }
    }
}
