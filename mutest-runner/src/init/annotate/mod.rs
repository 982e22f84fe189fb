//! Adds the harness and the annotations to a crate's files. It only ever inserts text.

mod obstacles;

use super::line_end;
use crate::{
    error::{Error, Result},
    index::{
        syntax::{self, bytes},
        tree::{self, SyntaxTree},
    },
};
use quote::ToTokens;
use std::{
    collections::BTreeMap,
    ops::Range,
    path::{Path, PathBuf},
};
use syn::{AttrStyle, Attribute, ImplItem, Item, ItemMod, TraitItem, Visibility};

const IMPORT: &str = "#[cfg(test)]\n#[allow(unused_imports)]\n#[macro_use]\nextern crate mutest;\n";
const MAIN: &str = "#[cfg(test)]\nmutest::main!();\n";
const MUTATE: &str = "#[cfg_attr(test, mutest::mutate)]";
/// What only the program's own `main` uses is unused in tests.
const ALLOW_UNUSED: &str = "#![cfg_attr(test, allow(dead_code, unused_imports, unused_macros))]\n\n";

pub struct Crate<'a> {
    pub tree: &'a SyntaxTree,
    pub is_binary: bool,
    /// As the code names them.
    pub dependencies: &'a [String],
}

pub struct Annotated {
    /// The new text of each file that changes.
    pub files: Vec<(PathBuf, String)>,
    pub has_annotations: bool,
}

/// Whether it calls `mutest::main!`, or runs the harness from a `main` of its own.
pub fn has_harness(of: &SyntaxTree) -> bool {
    of.modules.iter().take(1).flat_map(|root| &root.items).any(|item| match item {
        Item::Macro(call) => {
            tree::is_harness_part(item) && call.mac.path.segments.iter().any(|it| it.ident == "main")
        }
        Item::Fn(function) => function.sig.ident == "main" && words(&function.block).contains("mutest ::"),
        _ => false,
    })
}

/// Annotates the code in the files that `is_chosen`, and adds the harness unless it is there.
pub fn annotate(krate: &Crate, is_chosen: &dyn Fn(&Path) -> bool) -> Result<Annotated> {
    let (of, root) = (krate.tree, &krate.tree.modules[0]);
    let mut annotator = Annotator { krate, is_chosen, file: &root.file, edits: BTreeMap::new() };
    root.items.iter().filter(|item| !is_main(item)).for_each(|item| annotator.item(item, &[]));
    let has_annotations =
        !annotator.edits.is_empty() || of.texts.values().any(|text| text.contains("mutest::mutate"));
    if !has_harness(of) {
        annotator.add_harness()?;
    }
    let edited = |(path, edits): (&Path, Vec<Edit>)| {
        let text = &of.texts[path];
        let edits =
            edits.into_iter().map(|(at, new)| (at, new.replace("\r\n", "\n").replace('\n', line_end(text))));
        (path.to_owned(), syntax::splice(text, edits.collect()))
    };
    Ok(Annotated { files: annotator.edits.into_iter().map(edited).collect(), has_annotations })
}

fn is_main(item: &Item) -> bool {
    matches!(item, Item::Fn(function) if function.sig.ident == "main")
}

/// After the inner attributes, and before the first item with the comments that lead up to it.
fn header_place(text: &str, file: &syn::File) -> usize {
    let earliest = file.attrs.last().map_or(mutest_core::source::code_start(text), |last| bytes(last).end);
    let Some(first) = file.items.first() else { return text.len() };
    let mut lines: Vec<_> = text[earliest..bytes(first).start].split_inclusive('\n').collect();
    let is_lead =
        |line: &str| !line.contains("*/") && (line.trim_start().starts_with("//") || !line.ends_with('\n'));
    while lines.pop_if(|line| is_lead(line)).is_some() {}
    earliest + lines.concat().len()
}

fn words(node: &impl ToTokens) -> String {
    node.to_token_stream().to_string()
}

type Edit = (Range<usize>, String);

struct Annotator<'a> {
    krate: &'a Crate<'a>,
    is_chosen: &'a dyn Fn(&Path) -> bool,
    /// The file whose items are being gone through.
    file: &'a Path,
    edits: BTreeMap<&'a Path, Vec<Edit>>,
}

impl<'a> Annotator<'a> {
    fn add_harness(&mut self) -> Result<()> {
        let text = self.text();
        let file = syntax::parse(self.file, text)?;
        let has_main = file.items.iter().any(is_main);
        if let Some(obstacle) = obstacles::to_harness(self.krate, &file) {
            let root = self.file.display();
            return Err(Error::Usage(format!("{root}: {obstacle}; `cargo mutest` can run on it as it is")));
        }
        file.items.iter().filter(|item| is_main(item)).for_each(|item| self.mark(item, "#[cfg(not(test))]"));

        let has_import =
            file.items.iter().any(|it| matches!(it, Item::ExternCrate(_)) && tree::is_harness_part(it));
        let header =
            [if has_main { ALLOW_UNUSED } else { "" }, if has_import { "" } else { IMPORT }, MAIN].concat();
        let at = header_place(text, &file);
        let starts_line = text[..at].trim_start_matches('\u{feff}').is_empty() || text[..at].ends_with('\n');
        let header =
            [if starts_line { "" } else { "\n" }, &header, if at < text.len() { "\n" } else { "" }].concat();
        self.edits.entry(self.file).or_default().insert(0, (at..at, header));
        Ok(())
    }

    fn text(&self) -> &'a str {
        &self.krate.tree.texts[self.file]
    }

    fn insert(&mut self, at: usize, text: String) {
        self.edits.entry(self.file).or_default().push((at..at, text));
    }

    fn item(&mut self, item: &Item, parent: &[String]) {
        let rules_it_out = |attribute: &Attribute| {
            let words = words(&attribute.meta);
            words == "cfg (not (test))"
                || words.contains("mutest :: mutate")
                || words.starts_with("proc_macro")
        };
        if tree::is_test_only(item) || tree::attributes(item).iter().any(rules_it_out) {
            return;
        }
        let Item::Mod(module) = item else {
            if has_body(item) && (self.is_chosen)(self.file) {
                self.mark(item, MUTATE);
            }
            return;
        };
        let path = [parent, &[module.ident.to_string()]].concat();
        let within = self.krate.tree.modules.iter().filter(|it| it.path.starts_with(&path));
        let mut items = within.clone().filter(|it| !it.test_only).flat_map(|it| &it.items);
        if !items.any(|item| has_body(item) && !tree::is_test_only(item)) {
            return;
        }
        let declares_file = |item: &Item| matches!(item, Item::Mod(inner) if inner.content.is_none());
        let declared = within.clone().filter(|it| it.path == path);
        let by_items = obstacles::to_whole_module(self.krate, parent, module);
        match &module.content {
            None if !by_items && declared.clone().any(|it| (self.is_chosen)(&it.file)) => {
                self.file_module(item, module);
            }
            None => {
                let declaring = self.file;
                // Another `cfg` may declare the same module, and its file must be edited only once.
                for inner in declared.filter(|it| it.file != declaring && !it.test_only) {
                    if !self.edits.contains_key(&*inner.file) {
                        self.file = &inner.file;
                        inner.items.iter().for_each(|item| self.item(item, &path));
                    }
                }
                self.file = declaring;
            }
            // An attribute macro may not be given a `mod name;`, however deep.
            Some((_, items)) if by_items || within.flat_map(|it| &it.items).any(declares_file) => {
                items.iter().for_each(|item| self.item(item, &path));
            }
            Some(_) if (self.is_chosen)(self.file) => self.mark(item, MUTATE),
            Some(_) => {}
        }
    }

    fn file_module(&mut self, item: &Item, module: &ItemMod) {
        let (docs, others): (Vec<_>, Vec<_>) = module.attrs.iter().partition(|it| it.path().is_ident("doc"));
        let mut parts: Vec<_> = others.iter().map(|attribute| &self.text()[bytes(attribute)]).collect();
        // The documentation stays on the plain declaration, and `missing_docs` must not miss it.
        if !docs.is_empty() && matches!(module.vis, Visibility::Public(_)) {
            parts.push("#[doc(hidden)]");
        }
        parts.push(&self.text()[bytes(&ItemMod { attrs: Vec::new(), ..module.clone() })]);
        // After a comment on the same line, which belongs to the declaration.
        let whole = bytes(item);
        let rest = self.text()[whole.end..].lines().next().unwrap_or_default();
        let end = whole.end + if rest.trim_start().starts_with("// ") { rest.len() } else { 0 };
        let gap =
            Some(self.gap_before(whole.start)).filter(|gap| gap.starts_with('\n')).unwrap_or("\n".into());
        self.mark(item, "#[cfg(not(test))]");
        self.insert(end, format!("{gap}#[cfg(test)]{gap}mutest::mutate_file!({});", parts.join(" ")));
    }

    /// Puts an attribute below the item's documentation and above its other attributes.
    fn mark(&mut self, item: &Item, attribute: &str) {
        let is_doc = |it: &&Attribute| it.path().is_ident("doc") && matches!(it.style, AttrStyle::Outer);
        let docs = tree::attributes(item).iter().take_while(is_doc).count();
        // Each attribute is two tokens: `#` and its brackets.
        let first = item.to_token_stream().into_iter().nth(2 * docs);
        let at = first.map_or(bytes(item).start, |token| token.span().byte_range().start);
        self.insert(at, format!("{attribute}{}", self.gap_before(at)));
    }

    /// A new line with the same indentation if `at` starts its line, and otherwise a space.
    fn gap_before(&self, at: usize) -> String {
        let before = self.text()[..at].rsplit(['\n', '\u{feff}']).next().unwrap_or_default();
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
mod tests;
