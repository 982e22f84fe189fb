//! Which tests are new, or edited, as opposed to moved or renamed.

use super::trial::Novelty;
use crate::{
    doctest_name::DoctestName,
    index::{
        doctests::examples,
        tree::{self, SyntaxTree},
    },
};
use mutest_core::mutant::Digest;
use quote::ToTokens;
use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};
use syn::Item;

/// Test functions by path, each with its tokens but for its name.
pub type Functions = BTreeMap<String, String>;

pub fn functions(of: &SyntaxTree) -> Functions {
    let items = of.modules.iter().flat_map(|module| module.items.iter().map(move |item| (module, item)));
    let describe = |(module, item): (&tree::Module, &Item)| {
        let Item::Fn(function) = item else { return None };
        let path = [&module.path[..], &[function.sig.ident.to_string()]].concat().join("::");
        let attributes = function.attrs.iter().filter(|attribute| !attribute.path().is_ident("doc"));
        let mut tokens: proc_macro2::TokenStream = attributes.map(ToTokens::to_token_stream).collect();
        function.sig.inputs.to_tokens(&mut tokens);
        function.block.to_tokens(&mut tokens);
        // Rustfmt adds and drops commas when a move changes the indentation.
        Some((path, tokens.to_string().replace([',', ' '], "")))
    };
    items.filter(|(_, item)| tree::is_test(item)).filter_map(describe).collect()
}

/// The tokens of the function that makes this test, which may be one of its several cases.
pub fn function_of<'a>(test: &str, functions: &'a Functions) -> Option<&'a String> {
    functions.get(test).or_else(|| functions.get(test.rsplit_once("::")?.0))
}

/// `None` if the test's code is as it was.
pub fn novelty_of_edit(old: &str, new: &str) -> Option<Novelty> {
    (old != new).then(|| if assertions(new) > assertions(old) { Novelty::Added } else { Novelty::Edited })
}

fn assertions(code: &str) -> usize {
    code.matches("assert").count()
}

pub struct Doctest<'a> {
    item: &'a str,
    digest: Digest,
    /// With its fences.
    pub block: String,
}

pub fn doctest(name: &str, path_of: impl Fn(&Path) -> PathBuf) -> Option<Doctest<'_>> {
    let DoctestName { file, item, line } = DoctestName::parse(name)?;
    let text = fs::read_to_string(path_of(Path::new(file))).ok()?;
    let example = examples(&text, file.ends_with(".md")).into_iter().find(|it| *it.lines.start() == line)?;
    let closing = example.fence().map_or("", |fence| fence.trim_end_matches(|it| it != '`' && it != '~'));
    Some(Doctest { item, digest: example.digest, block: format!("{}\n{closing}", example.code.join("\n")) })
}

impl Doctest<'_> {
    /// `None` if the earlier source has its code. It is added if its item has more doctests than it had, or
    /// if none of those had as many assertions.
    pub fn novelty(&self, [old_names, new_names]: [&[String]; 2], old: &SyntaxTree) -> Option<Novelty> {
        let [earlier, present] = [old_names, new_names].map(|names| {
            Vec::from_iter(
                names.iter().filter_map(|it| DoctestName::parse(it)).filter(|it| it.item == self.item),
            )
        });
        let mut most_assertions = None;
        for (path, text) in &old.texts {
            for example in examples(text, false) {
                if example.digest == self.digest {
                    return None;
                }
                if earlier.iter().any(|it| path.ends_with(it.file) && it.line == *example.lines.start()) {
                    most_assertions = most_assertions.max(Some(assertions(&example.code.concat())));
                }
            }
        }
        let asserts_more = most_assertions.is_some_and(|most| assertions(&self.block) > most);
        Some(if present.len() > earlier.len() || asserts_more { Novelty::Added } else { Novelty::Edited })
    }
}
