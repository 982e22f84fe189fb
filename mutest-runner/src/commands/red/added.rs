//! Which tests are new, as opposed to moved, renamed or edited.

use crate::{
    commands::modules::{self, Crate},
    doctest_name::DoctestName,
};
use quote::ToTokens;
use std::{collections::BTreeMap, path::Path};
use syn::Item;

/// Test functions by path, each with its tokens but for its name.
pub type Functions = BTreeMap<String, String>;

pub fn functions(of: &Crate) -> Functions {
    let items = of.modules.iter().flat_map(|module| module.items.iter().map(move |item| (module, item)));
    let describe = |(module, item): (&modules::Module, &Item)| {
        let Item::Fn(function) = item else { return None };
        let path = [&module.path[..], &[function.sig.ident.to_string()]].concat().join("::");
        let attributes = function.attrs.iter().filter(|attribute| !attribute.path().is_ident("doc"));
        let mut tokens: proc_macro2::TokenStream = attributes.map(ToTokens::to_token_stream).collect();
        function.sig.inputs.to_tokens(&mut tokens);
        function.block.to_tokens(&mut tokens);
        // Rustfmt adds and drops commas when a move changes the indentation.
        Some((path, tokens.to_string().replace([',', ' '], "")))
    };
    items.filter(|(_, item)| modules::is_test(item)).filter_map(describe).collect()
}

/// The tokens of the function that makes this test, which may be one of its several cases.
pub fn function_of<'a>(test: &str, functions: &'a Functions) -> Option<&'a String> {
    functions.get(test).or_else(|| functions.get(test.rsplit_once("::")?.0))
}

/// A doctest's fenced block, by the line on which it starts.
fn code_blocks(text: &str) -> BTreeMap<usize, String> {
    let mut blocks = BTreeMap::new();
    let mut open: Option<(usize, String)> = None;
    for (index, line) in text.trim_start_matches('\u{feff}').lines().enumerate() {
        let Some(line) = ["///", "//!"].iter().find_map(|mark| line.trim_start().strip_prefix(mark)) else {
            blocks.extend(open.take());
            continue;
        };
        let is_fence = ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
        match &mut open {
            Some((_, block)) => {
                block.extend(["\n", line]);
                blocks.extend(open.take_if(|_| is_fence));
            }
            None if is_fence => open = Some((index + 1, line.into())),
            None => {}
        }
    }
    blocks
}

/// The block of a doctest whose code is new, on an item that has more doctests than it had.
pub fn doctest(
    name: &str,
    [old_names, new_names]: [&[String]; 2],
    old: &Crate,
    read: impl Fn(&Path) -> Option<String>,
) -> Option<String> {
    let DoctestName { file, item, line } = DoctestName::parse(name)?;
    let count = |names: &[String]| {
        names.iter().filter_map(|it| DoctestName::parse(it)).filter(|it| it.item == item).count()
    };
    let block = code_blocks(&read(Path::new(file))?).remove(&(line as usize))?;
    let is_same = |other: String| other.split_whitespace().eq(block.split_whitespace());
    let is_old = || old.texts.values().flat_map(|text| code_blocks(text).into_values()).any(is_same);
    (count(new_names) > count(old_names) && !is_old()).then_some(block)
}
