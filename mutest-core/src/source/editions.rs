//! Parses what only earlier editions allow, by giving syn the modern spelling at the same positions.

use super::is;
use proc_macro2::{Delimiter, Group, Ident, Spacing, TokenStream, TokenTree};
use quote::quote_spanned;

pub fn parse(mut tokens: TokenStream, edition_2015: bool) -> syn::Result<syn::File> {
    if edition_2015 {
        tokens = at_each_level(tokens, &mut |trees| {
            free_later_keywords(trees);
            name_parameters(trees);
        });
    }
    // `Fn(u8)` may as well be a variant, so only the parser can tell where a `dyn` is left out.
    loop {
        let error = match syn::parse2(tokens.clone()) {
            Ok(file) => return Ok(file),
            Err(error) => error,
        };
        let mut is_repaired = false;
        let offset = error.span().byte_range().start;
        tokens = at_each_level(tokens, &mut |trees| is_repaired |= insert_dyn(trees, offset));
        if !is_repaired {
            return Err(error);
        }
    }
}

/// For a file whose edition is not known. The error is that of the later editions.
pub(crate) fn parse_any(tokens: TokenStream) -> syn::Result<syn::File> {
    parse(tokens.clone(), false).or_else(|error| parse(tokens, true).map_err(|_| error))
}

fn at_each_level(tokens: TokenStream, edit: &mut impl FnMut(&mut Vec<TokenTree>)) -> TokenStream {
    let mut trees = Vec::from_iter(tokens);
    for tree in &mut trees {
        if let TokenTree::Group(group) = tree {
            *group = refilled(group, at_each_level(group.stream(), edit));
        }
    }
    edit(&mut trees);
    trees.into_iter().collect()
}

pub(crate) fn refilled(group: &Group, tokens: TokenStream) -> Group {
    let mut new = Group::new(group.delimiter(), tokens);
    new.set_span(group.span());
    new
}

pub(crate) fn is_any(tree: &TokenTree, words: &[&str]) -> bool {
    words.iter().any(|word| is(tree, word))
}

/// Makes raw identifiers of the words that were ordinary names in 2015.
fn free_later_keywords(trees: &mut [TokenTree]) {
    let starts_bound = |tree: &TokenTree| match tree {
        TokenTree::Ident(_) => !is_any(tree, &["as", "in", "if", "else"]),
        TokenTree::Group(group) => group.stream().into_iter().any(|inner| is_any(&inner, &CALLABLE)),
        _ => is(tree, "'"),
    };
    for index in 0..trees.len() {
        let word = &trees[index];
        if is_any(word, &["async", "await", "try"])
            || (is(word, "dyn") && !trees.get(index + 1).is_some_and(starts_bound))
        {
            trees[index] = Ident::new_raw(&word.to_string(), word.span()).into();
        }
    }
}

const CALLABLE: [&str; 3] = ["Fn", "FnMut", "FnOnce"];

/// Whether each token stands outside all `<…>`.
fn outside_angles(trees: &[TokenTree]) -> impl Iterator<Item = bool> {
    (0..trees.len()).scan(0_usize, |depth, index| {
        let ends_arrow = index > 0 && is(&trees[index - 1], "-");
        *depth += usize::from(is(&trees[index], "<"));
        *depth = depth.saturating_sub(usize::from(is(&trees[index], ">") && !ends_arrow));
        Some(*depth == 0)
    })
}

/// Turns `fn f(u8)` into `fn f(_: u8)`.
fn name_parameters(trees: &mut [TokenTree]) {
    for index in 1..trees.len() {
        if !is(&trees[index - 1], "fn") || !matches!(trees[index], TokenTree::Ident(_)) {
            continue;
        }
        let rest = &mut trees[index..];
        let is_list =
            |(tree, is_outside): (&TokenTree, bool)| is_outside && matches!(tree, TokenTree::Group(_));
        let position = rest.iter().zip(outside_angles(rest)).position(is_list);
        if let Some(TokenTree::Group(list)) = position.map(|position| &mut rest[position]) {
            *list = refilled(list, with_names(list.stream()));
        }
    }
}

fn with_names(list: TokenStream) -> TokenStream {
    let trees = Vec::from_iter(list);
    let marked: Vec<_> = trees.iter().zip(outside_angles(&trees)).collect();
    let mut named = TokenStream::new();
    for parameter in marked.split_inclusive(|&(tree, is_outside)| is_outside && is(tree, ",")) {
        let colons = parameter.iter().filter(|(tree, _)| is(tree, ":")).count();
        let path_separators = parameter.windows(2).filter(|pair| {
            matches!(pair[0].0, TokenTree::Punct(mark) if mark.as_char() == ':' && mark.spacing() == Spacing::Joint)
                && is(pair[1].0, ":")
        });
        if colons == 2 * path_separators.count()
            && !parameter.iter().any(|(tree, _)| is_any(tree, &["self", "#"]))
        {
            named.extend(quote_spanned!(parameter[0].0.span()=> _:));
        }
        named.extend(parameter.iter().map(|&(tree, _)| tree.clone()));
    }
    named
}

/// Puts `dyn` before `for<'a> path::Fn(…)`, if the parser stopped in it, at `offset`.
fn insert_dyn(trees: &mut Vec<TokenTree>, offset: usize) -> bool {
    let is_callable = |pair: &[TokenTree]| {
        matches!(&pair[1], TokenTree::Group(list) if list.delimiter() == Delimiter::Parenthesis && list.span().byte_range().start == offset)
            && is_any(&pair[0], &CALLABLE)
    };
    let Some(mut start) = trees.windows(2).position(is_callable) else { return false };
    while let [before @ .., first, second] = &trees[..start]
        && is(first, ":")
        && is(second, ":")
    {
        let is_module = |tree: &TokenTree| is_any(tree, &["std", "core", "ops"]);
        start -= 2 + usize::from(before.last().is_some_and(is_module));
    }
    if trees[..start].last().is_some_and(|last| is(last, ">"))
        && let Some(binder) = trees[..start].iter().rposition(|tree| is(tree, "<"))
        && binder > 0
        && is(&trees[binder - 1], "for")
    {
        start = binder - 1;
    }
    let is_missing = !trees[..start].last().is_some_and(|last| is(last, "dyn"));
    if is_missing {
        trees.insert(start, Ident::new("dyn", trees[start].span()).into());
    }
    is_missing
}
