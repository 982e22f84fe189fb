//! `#[mutate]`: the whole file is instrumented, as `cargo mutest` does it, and the item takes its share.

mod lints;
mod registration;
pub mod source;
mod splice;

use crate::{file_module, refuse_arguments};
use mutest_core::mutant::{Catalog, LineIndex, Location, Operator, Unmutated};
use proc_macro::{Delimiter, Group, Span, TokenStream, TokenTree};
use source::Source;
use std::ops::Range;
use syn::{
    Attribute, Error, Ident, LitStr, Result, Visibility,
    ext::IdentExt,
    parse::{ParseStream, Parser},
};

const REWRITTEN: &str = "another macro changed it first; put `mutate` above that attribute, or further out";

enum Kind {
    Function,
    FileModule,
    Container,
}

pub fn expand(arguments: proc_macro2::TokenStream, item: TokenStream) -> Result<TokenStream> {
    refuse_arguments("#[mutest::mutate]", arguments)?;
    let kind = kind.parse(item.clone())?;
    if let Kind::FileModule = kind {
        return Ok(file_module::expand(item.into()).into());
    }
    let Some(source) = Source::at_call_site().filter(|source| !source.is_copied()) else { return Ok(item) };
    let start = source.offset(Span::call_site()).unwrap_or(0);
    let end = last_token(item.clone()).and_then(|last| source.offset(last.span().end())).unwrap_or(start);
    let mut rewritten = Vec::new();
    let mut item = splice::bodies(item, &source, &mut rewritten);
    let share = share(&source, start..end.max(start), &rewritten);
    if share.functions.is_empty() && share.unmutated.is_empty() {
        return Ok(item);
    }
    let registration = registration::of(share, &source);
    match kind {
        // No item may stand beside a method.
        Kind::Function => item = into_body(item, &registration),
        _ => item.extend(registration),
    }
    Ok(item)
}

/// An item in `mutate_file!`'s copy of a file.
pub fn copied_item(item: TokenStream) -> TokenStream {
    match Source::at_call_site() {
        Some(source) => splice::bodies(item, &source, &mut Vec::new()),
        None => item,
    }
}

/// The end of such a copy, which registers the whole file.
pub fn copied_file() -> TokenStream {
    Source::at_call_site().map(|source| registration::of(source.catalog.clone(), &source)).unwrap_or_default()
}

/// Goes by keywords alone, as the rest may be in any edition's syntax.
fn kind(input: ParseStream) -> Result<Kind> {
    input.call(Attribute::parse_outer)?;
    input.parse::<Visibility>()?;
    let start = input.span();
    let qualifiers = ["const", "async", "unsafe", "safe", "default", "auto", "extern"];
    let mut keyword = String::new();
    while let Ok(word) = input.call(Ident::parse_any) {
        keyword = word.to_string();
        if !qualifiers.contains(&keyword.as_str()) {
            break;
        }
        input.parse::<Option<LitStr>>()?;
    }
    let rest: proc_macro2::TokenStream = input.parse()?;
    let has_body = matches!(last_token(rest.into()), Some(TokenTree::Group(_)));
    match (keyword.as_str(), has_body) {
        ("fn", true) => Ok(Kind::Function),
        ("fn", false) => Err(Error::new(start, "this function has no body to mutate")),
        ("mod", false) => Ok(Kind::FileModule),
        ("mod" | "impl" | "trait", _) => Ok(Kind::Container),
        _ => Err(Error::new(
            start,
            "`#[mutest::mutate]` goes on an inline module, an impl, a trait or a function",
        )),
    }
}

fn last_token(tokens: TokenStream) -> Option<TokenTree> {
    match tokens.into_iter().last()? {
        TokenTree::Group(fragment) if fragment.delimiter() == Delimiter::None => {
            last_token(fragment.stream())
        }
        last => Some(last),
    }
}

/// The part of the file's catalog that belongs to an item, given which bodies now hold mutants.
fn share(source: &Source, item: Range<usize>, rewritten: &[Range<usize>]) -> Catalog {
    let whole = &source.catalog;
    let index = LineIndex::new(&whole.source);
    let overlaps = |one: &Location, other: &Location| one.start < other.end && other.start < one.end;
    let missed = source.bodies.iter().map(|body| &body.bytes).filter(|bytes| {
        bytes.start < item.end && item.start < bytes.end && !source.was_rewritten(bytes.start)
    });
    let missed: Vec<_> = missed.map(|bytes| index.location(bytes.clone())).collect();
    let item = index.location(item);
    let rewritten: Vec<_> = rewritten.iter().map(|bytes| index.location(bytes.clone())).collect();
    let functions = whole.functions.iter().filter(|function| overlaps(&function.location, &item));
    let mutants = whole.mutants.iter().filter(|mutant| match mutant.skipped {
        Some(_) => overlaps(&mutant.location, &item),
        None if mutant.switching.withdrawn => functions.clone().any(|it| it.name == mutant.function),
        // A table lies outside the function that switches it.
        None if mutant.operator == Operator::Table => whole.functions.iter().any(|it| {
            let end = it.location.end;
            it.name == mutant.function && rewritten.iter().any(|body| body.start < end && end <= body.end)
        }),
        None => rewritten.iter().any(|body| body.contains(mutant.location)),
    });
    let unmutated =
        whole.unmutated.iter().filter(|code| source.is_refused || overlaps(&code.location, &item));
    let missed = missed.into_iter().map(|location| Unmutated { location, reason: REWRITTEN.into() });
    Catalog {
        file: whole.file.clone(),
        source: String::new(),
        mutants: mutants.cloned().collect(),
        functions: functions.cloned().collect(),
        unmutated: unmutated.cloned().chain(missed).collect(),
        conditions: whole.conditions.clone(),
        ..Catalog::default()
    }
}

/// Puts `items` first in the function's body, after its inner attributes.
fn into_body(function: TokenStream, items: &TokenStream) -> TokenStream {
    let mut tokens: Vec<_> = function.into_iter().collect();
    if let Some(TokenTree::Group(last)) = tokens.last_mut() {
        let inside = if last.delimiter() == Delimiter::None {
            into_body(last.stream(), items)
        } else {
            let mut inside: Vec<_> = last.stream().into_iter().collect();
            let is_inner = |three: &&[TokenTree]| matches!(three, [TokenTree::Punct(hash), TokenTree::Punct(bang), _] if *hash == '#' && *bang == '!');
            let after = 3 * inside.chunks(3).take_while(is_inner).count();
            inside.splice(after..after, items.clone());
            inside.into_iter().collect()
        };
        *last = group_at(last.span(), last.delimiter(), inside);
    }
    tokens.into_iter().collect()
}

fn group_at(span: Span, delimiter: Delimiter, inside: TokenStream) -> Group {
    let mut group = Group::new(delimiter, inside);
    group.set_span(span);
    group
}
