//! The items that stand for a file's doctests.

use super::{
    code::Code,
    doctests::{Example, examples},
    item::{Item, ItemKind, Scope},
};
use crate::campaign::combined;
use mutest_core::{
    mutant::{Digest, LineIndex, Location, Position},
    source::is,
};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

/// Gives the text of a file by the path in an `include_str!`.
pub type ReadIncluded<'a> = &'a dyn Fn(&str) -> Option<String>;

/// `others` are the file's other items, whose `cfg`s decide whether an example runs.
pub fn doctests(text: &str, scope: &Scope, others: &[Item], read: ReadIncluded) -> Vec<Item> {
    let (lines, tokens) = (LineIndex::new(text), text.parse().ok());
    let attributes = tokens.clone().map(doc_attributes).unwrap_or_default();
    let place_of = |attribute: &Group| lines.location(attribute.span().byte_range());
    let places = Vec::from_iter(attributes.iter().map(place_of));
    let doctest = |location: Location, code: Code| {
        let owners = others.iter().filter(|item| item.location.spans_line(location.start.line));
        let conditions = owners.flat_map(|owner| owner.scope.conditions.iter().cloned());
        let digest = Digest::of(conditions.chain([code.digest.to_string()]));
        let scope = Scope { is_test_code: true, ..scope.clone() };
        Item::new(ItemKind::Doctest, String::new(), &scope, location, Code { digest, ..code })
    };
    let mut items = Vec::new();
    for example in examples(text, false) {
        let [start, end] =
            [*example.lines.start(), *example.lines.end()].map(|line| Position { line, column: 1 });
        // It may stand in a comment or a string.
        if tokens.is_none() || places.iter().any(|place| place.spans_line(start.line)) {
            items.push(doctest(Location { start, end }, code_of(&example)));
        }
    }
    let is_written_out = |attribute: &&Group| text[attribute.span().byte_range()].starts_with('[');
    for run in attributes.chunk_by(|one, next| place_of(next).start.line <= place_of(one).end.line + 1) {
        if !run.iter().any(|attribute| is_written_out(&attribute)) {
            continue;
        }
        let mut code = assembled(run, read);
        let mut digests = vec![code.digest];
        for attribute in run.iter().filter(is_written_out) {
            let own = Code::of(attribute.stream());
            digests.push(own.digest);
            code.mentions.extend(own.mentions);
            if own.words.contains("include_str") {
                code.documentation_files.extend(own.quoted);
            }
        }
        let mut place = Location { start: place_of(&run[0]).start, end: place_of(&run[run.len() - 1]).end };
        if run.iter().any(is_conditional_fence) {
            // The comments after it are taken for prose, and those after its example for code.
            digests.push(Digest::of(attributes.iter().map(Group::to_string)));
            place = lines.location(0..text.len());
        }
        items.push(doctest(place, Code { digest: combined(digests), ..code }));
    }
    items
}

fn code_of(example: &Example) -> Code {
    let unread = || Code { names_anything: true, ..Code::default() };
    let code = match example.is_rust() {
        true => example.rust().parse().map_or_else(|_| unread(), Code::of),
        false => Code::default(),
    };
    Code { digest: example.digest, ..code }
}

fn is_conditional_fence(attribute: &Group) -> bool {
    let is_conditional = attribute.stream().into_iter().next().is_some_and(|it| is(&it, "cfg_attr"));
    is_conditional && attribute.to_string().contains("```")
}

/// The examples in the text that these attributes make together.
fn assembled(attributes: &[Group], read: ReadIncluded) -> Code {
    let (mut code, mut markdown) = (Code::default(), String::new());
    // Of several fences under conditions, only one is there.
    for alternatives in
        attributes.chunk_by(|one, next| is_conditional_fence(one) && is_conditional_fence(next))
    {
        let fence = alternatives.iter().min_by_key(|it| it.to_string().contains("```text"));
        match fence.and_then(|attribute| doc_text(attribute.stream(), read)) {
            Some(text) => markdown += &format!("{text}\n"),
            None => code.names_anything = true,
        }
    }
    let examples = examples(&markdown, true);
    examples.iter().for_each(|example| code.absorb(code_of(example)));
    Code { digest: combined(examples.iter().map(|example| example.digest)), ..code }
}

/// `None` if it includes a file that cannot be found.
fn doc_text(attribute: TokenStream, read: ReadIncluded) -> Option<String> {
    let trees = Vec::from_iter(attribute);
    match &trees[..] {
        [name, TokenTree::Group(list)] if is(name, "cfg_attr") => doc_text(list.stream(), read),
        _ => {
            let values = trees.split(|tree| is(tree, ",")).filter_map(|part| match part {
                [name, _, value @ ..] if is(name, "doc") => Some(expanded(value, read)),
                _ => None,
            });
            Some(values.collect::<Option<Vec<_>>>()?.join("\n"))
        }
    }
}

/// As if each macro but `include_str!` joined its arguments.
fn expanded(trees: &[TokenTree], read: ReadIncluded) -> Option<String> {
    let mut text = String::new();
    for (at, tree) in trees.iter().enumerate() {
        let called =
            at.checked_sub(2).filter(|_| is(&trees[at - 1], "!")).map(|name| trees[name].to_string());
        match tree {
            TokenTree::Literal(literal) => match syn::Lit::new(literal.clone()) {
                syn::Lit::Str(string) => text += &string.value(),
                _ => text += &literal.to_string(),
            },
            TokenTree::Group(group) => {
                let inner = expanded(&Vec::from_iter(group.stream()), read)?;
                text += &match called.as_deref() {
                    Some("include_str") => read(&inner)?,
                    Some("stringify") => group.stream().to_string(),
                    Some("env") if inner.contains("README") => "README.md".into(),
                    Some("env") => String::new(),
                    _ => inner,
                };
            }
            _ => {}
        }
    }
    Some(text)
}

/// The brackets of each that has a `doc = …`, as a doc comment does.
fn doc_attributes(tokens: TokenStream) -> Vec<Group> {
    let of_tree = |tree| match tree {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Bracket && sets_doc(&group) => vec![group],
        TokenTree::Group(group) => doc_attributes(group.stream()),
        _ => Vec::new(),
    };
    tokens.into_iter().flat_map(of_tree).collect()
}

fn sets_doc(attribute: &Group) -> bool {
    let trees = Vec::from_iter(attribute.stream());
    match &trees[..] {
        [name, TokenTree::Group(list)] if is(name, "cfg_attr") => sets_doc(list),
        _ => trees.windows(2).any(|pair| is(&pair[0], "doc") && is(&pair[1], "=")),
    }
}
