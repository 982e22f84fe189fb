//! The items that stand for a file's doctests.

use super::{
    code::Code,
    doctests::examples,
    item::{Item, ItemKind, Scope},
};
use mutest_core::{
    mutant::{Digest, LineIndex, Location, Position},
    source::is,
};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

/// `others` are the file's other items, whose `cfg`s decide whether an example runs.
pub fn doctests(text: &str, scope: &Scope, others: &[Item]) -> Vec<Item> {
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
            let code =
                example.rust().parse().map_or(Code { names_anything: true, ..Code::default() }, Code::of);
            items.push(doctest(Location { start, end }, Code { digest: example.digest, ..code }));
        }
    }
    let is_written_out = |attribute: &&Group| text[attribute.span().byte_range()].starts_with('[');
    for attribute in attributes.iter().filter(is_written_out) {
        let code = Code::of(attribute.stream());
        items.push(if code.words.contains("cfg_attr") && attribute.to_string().contains("```") {
            // It opens or closes an example whose code is in comments.
            let digest = Digest::of(attributes.iter().map(Group::to_string));
            doctest(lines.location(0..text.len()), Code { digest, ..Code::default() })
        } else {
            let documentation_files =
                if code.words.contains("include_str") { code.quoted } else { Default::default() };
            doctest(place_of(attribute), Code { digest: code.digest, documentation_files, ..Code::default() })
        });
    }
    items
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
