//! Which tests are new, as opposed to moved, renamed or edited.

use crate::{
    doctest_name::DoctestName,
    index::{
        doctests::examples,
        tree::{self, SyntaxTree},
    },
};
use quote::ToTokens;
use std::{collections::BTreeMap, path::Path};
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

/// The block of a doctest whose code is new, on an item that has more doctests than it had.
pub fn doctest(
    name: &str,
    [old_names, new_names]: [&[String]; 2],
    old: &SyntaxTree,
    read: impl Fn(&Path) -> Option<String>,
) -> Option<String> {
    let DoctestName { file, item, line } = DoctestName::parse(name)?;
    let count = |names: &[String]| {
        names.iter().filter_map(|it| DoctestName::parse(it)).filter(|it| it.item == item).count()
    };
    let example =
        examples(&read(Path::new(file))?, false).into_iter().find(|it| *it.lines.start() == line)?;
    let is_old =
        old.texts.values().flat_map(|text| examples(text, false)).any(|it| it.digest == example.digest);
    let closing = example.fence().map_or("", |fence| fence.trim_end_matches(|it| it != '`' && it != '~'));
    (count(new_names) > count(old_names) && !is_old)
        .then(|| format!("{}\n{closing}", example.code.join("\n")))
}
