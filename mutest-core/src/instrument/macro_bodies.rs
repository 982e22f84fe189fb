//! Mutants in the bodies of `macro_rules!`, which only a rebuild can judge.
//!
//! Each rule's body is read as a function's. Its tokens keep their places, so the edits fit the source.

use super::{
    Options,
    emit::{Output, intern},
    walk,
};
use crate::{
    mutant::{Catalog, Operator, WithheldMutant},
    source::{
        Source,
        editions::{self, is_any, refilled},
        is,
    },
};
use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use std::collections::HashMap;
use syn::Item;

const REASON: &str = "it is in the body of a macro";
/// Keeps a rule's function apart from one that has the macro's name.
const PREFIX: &str = "__macro_";
/// Takes the place of a metavariable's `$`.
const STAND_IN: &str = "__";

pub fn withhold(source: &Source, file: &syn::File, options: &Options, catalog: &mut Catalog) {
    let items = as_functions(&file.items, options);
    if items.is_empty() {
        return;
    }
    let file = syn::File { items, attrs: file.attrs.clone(), ..syn::parse_quote!() };
    let options = Options { copies: false, ..*options };
    let (_, Output { catalog: found, .. }) = walk::walk(source, &file, &options);
    let withheld = found.withheld.into_iter().filter(|it| it.rule.is_none()).map(|it| it.mutant);
    for mut mutant in found.mutants.into_iter().chain(withheld) {
        let (outside, name) = mutant.function.split_once(PREFIX).unwrap_or_default();
        if mutant.operator == Operator::Body && !name.contains("::") {
            continue;
        }
        let (name, inside) = name.split_at(name.find(['#', ':']).unwrap_or(name.len()));
        mutant.function = format!("{outside}{name}!{inside}");
        // A `cfg` that the macro's caller fills in cannot be put to the compiler.
        let written = &*found.conditions[mutant.switching.condition];
        let condition = if written.contains(STAND_IN) { "all()" } else { written };
        mutant.switching.condition = intern(&mut catalog.conditions, &condition.into());
        catalog.withheld.push(WithheldMutant { mutant, reason: REASON.into(), rule: None });
    }
}

/// Only the modules that define macros, with a function in place of each rule that can be read as one.
fn as_functions(items: &[Item], options: &Options) -> Vec<Item> {
    let mut functions = Vec::new();
    for item in items {
        match item {
            Item::Mod(module @ syn::ItemMod { content: Some((braces, inner)), .. }) => {
                let inner = as_functions(inner, options);
                if !inner.is_empty() {
                    functions
                        .push(Item::Mod(syn::ItemMod { content: Some((*braces, inner)), ..module.clone() }));
                }
            }
            Item::Macro(syn::ItemMacro { attrs, ident: Some(name), mac, .. }) => {
                let groups = mac.tokens.clone().into_iter().filter_map(as_group);
                for rule in Vec::from_iter(groups).chunks_exact(2) {
                    let mut kinds = HashMap::new();
                    learn_kinds(rule[0].stream(), &mut kinds);
                    let mut body = Group::new(Delimiter::Brace, expanded(rule[1].stream(), &kinds));
                    body.set_span(rule[1].span());
                    let mut function: TokenStream = attrs.iter().map(ToTokens::to_token_stream).collect();
                    let own = quote::format_ident!("{PREFIX}{}", name, span = name.span());
                    function.extend(quote_spanned!(name.span()=> fn #own() -> _ #body));
                    let parsed = editions::parse(function, options.edition_2015);
                    functions.extend(parsed.into_iter().flat_map(|file| file.items));
                }
            }
            _ => {}
        }
    }
    functions
}

fn as_group(tree: TokenTree) -> Option<Group> {
    if let TokenTree::Group(group) = tree { Some(group) } else { None }
}

/// Notes the `expr` of each `$name:expr`.
fn learn_kinds(matcher: TokenStream, kinds: &mut HashMap<String, String>) {
    let trees = Vec::from_iter(matcher);
    for window in trees.windows(4) {
        if is(&window[0], "$") && is(&window[2], ":") {
            kinds.insert(window[1].to_string(), window[3].to_string());
        }
    }
    trees.into_iter().filter_map(as_group).for_each(|group| learn_kinds(group.stream(), kinds));
}

/// Takes each repetition once, and puts something of the right kind in the place of each `$name`.
fn expanded(body: TokenStream, kinds: &HashMap<String, String>) -> TokenStream {
    let (mut trees, mut tokens) = (body.into_iter().peekable(), TokenStream::new());
    while let Some(tree) = trees.next() {
        match (trees.next_if(|_| is(&tree, "$")), tree) {
            (Some(TokenTree::Group(repeated)), _) => {
                tokens.extend(expanded(repeated.stream(), kinds));
                let separator = Vec::from_iter(trees.by_ref().take_while(|it| !is_any(it, &["*", "+", "?"])));
                tokens.extend(separator.into_iter().filter(|it| is_any(it, &[",", ";"])));
            }
            (Some(name), dollar) => {
                let span = dollar.span().join(name.span()).unwrap_or(name.span());
                let word =
                    Ident::new(&format!("{STAND_IN}{}", name.to_string().trim_start_matches("r#")), span)
                        .into();
                let stand_in: Vec<TokenTree> = match kinds.get(&name.to_string()).map(String::as_str) {
                    Some("vis" | "item") => Vec::new(),
                    Some("block") => vec![Group::new(Delimiter::Brace, TokenStream::new()).into()],
                    Some("lifetime") => vec![Punct::new('\'', Spacing::Joint).into(), word],
                    _ => vec![word],
                };
                tokens.extend(stand_in.into_iter().map(|mut tree| {
                    tree.set_span(span);
                    tree
                }));
            }
            (None, TokenTree::Group(group)) => {
                tokens.extend([TokenTree::from(refilled(&group, expanded(group.stream(), kinds)))]);
            }
            (None, other) => tokens.extend([other]),
        }
    }
    tokens
}
