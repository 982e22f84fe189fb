//! One file's words, and the items that they form.

use super::words::{Kind, Word, words};
use mutest_core::mutant::{Function, LineIndex, Location};
use std::{collections::BTreeMap, ops::Range};

/// By path from the workspace root.
pub type Files<'a> = BTreeMap<&'a str, File<'a>>;

pub struct File<'a> {
    pub words: Vec<Word<'a>>,
    pub items: Vec<Item<'a>>,
    /// Those that can have mutants.
    pub functions: &'a [Function],
    lines: LineIndex<'a>,
}

/// Ranges are of the file's words.
pub struct Item<'a> {
    pub kind: ItemKind,
    pub name: &'a str,
    /// With its attributes.
    pub whole: Range<usize>,
    /// A constant's value, or what stands in the item's last brackets.
    pub content: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ItemKind {
    Function,
    Constant,
    /// A definition, or a call outside any function.
    Macro,
    Type,
    Import,
}

impl<'a> File<'a> {
    /// The words within `test_code` are left out.
    pub fn new(source: &'a str, functions: &'a [Function], test_code: &[Location]) -> Self {
        let (lines, mut words) = (LineIndex::new(source), words(source));
        let tests: Vec<_> = test_code.iter().filter_map(|&location| lines.bytes(location)).collect();
        words.retain(|word| !tests.iter().any(|bytes| bytes.contains(&word.start)));
        Self { items: items(&words), words, functions, lines }
    }

    pub fn range(&self, location: Location) -> Range<usize> {
        let bytes = self.lines.bytes(location).unwrap_or_default();
        let index = |offset| self.words.partition_point(|word| word.start < offset);
        index(bytes.start)..index(bytes.end)
    }

    pub fn line(&self, word: &Word) -> u32 {
        self.lines.position(word.start).line
    }

    /// A function's words from its opening brace on.
    pub fn body(&self, function: &Range<usize>) -> Range<usize> {
        let words = &self.words[function.clone()];
        function.end - outermost(words.iter().rev(), -1).next().map_or(0, |(length, _)| length + 1)
            ..function.end
    }

    /// From an opening bracket to its closing one.
    pub fn group(&self, start: usize) -> Range<usize> {
        let start = start.min(self.words.len());
        start..start + outermost(self.words[start..].iter(), 1).next().map_or(0, |(length, _)| length + 1)
    }

    /// Widens a range to the chain of operators and calls that it is part of.
    pub fn expression(&self, range: &Range<usize>) -> Range<usize> {
        let ends = |word: &Word| {
            matches!(word.text, ";" | "," | "=>" | "=" | "if" | "while" | "match" | "return" | "in" | "else")
        };
        let reach = |words: &mut dyn Iterator<Item = &Word>, direction: isize| {
            let mut depth = 0;
            let goes_on = |word: &&Word| {
                let stops = depth == 0 && (ends(word) || matches!(word.text, "{" | "}"));
                depth += word.nesting() * direction;
                !stops && depth >= 0
            };
            words.take_while(goes_on).count()
        };
        if self.words[range.clone()].last().is_some_and(|last| matches!(last.text, ";" | "}")) {
            return range.clone();
        }
        let before = reach(&mut self.words[..range.start].iter().rev(), -1);
        range.start - before..range.end + reach(&mut self.words[range.end..].iter(), 1)
    }

    /// What its items, and the fields and variants of its types, are called.
    pub fn declared(&self) -> impl Iterator<Item = &'a str> {
        let types = self.items.iter().filter(|item| item.kind == ItemKind::Type);
        let members = types.flat_map(|item| {
            outermost(self.words[item.content.clone()].windows(2).map(|it| &it[0]), 1)
                .filter(|(_, word)| matches!(word.text, "," | "]" | "pub" | ")"))
                .map(|(at, _)| item.content.start + at + 1)
                .chain(item.content.clone().take(1))
        });
        let members =
            members.map(|at| self.words[at]).filter(|word| !matches!(word.kind, Kind::Mark | Kind::Keyword));
        let items = self.items.iter().filter(|item| item.kind != ItemKind::Import);
        items.map(|item| item.name).chain(members.map(|word| word.text))
    }
}

/// The words, with their indices, after which no bracket is open. `direction` is -1 for reading backwards.
fn outermost<'w, 'a: 'w>(
    words: impl Iterator<Item = &'w Word<'a>>,
    direction: isize,
) -> impl Iterator<Item = (usize, &'w Word<'a>)> {
    let mut depth = 0;
    words.enumerate().filter(move |(_, word)| {
        depth += word.nesting() * direction;
        depth <= 0
    })
}

fn items<'a>(words: &[Word<'a>]) -> Vec<Item<'a>> {
    let text = |at: usize| words.get(at).map_or("", |word| word.text);
    let (mut items, mut start, mut at, mut function_end) = (Vec::new(), 0, 0, 0);
    while at < words.len() {
        let named = at + 1 + usize::from(text(at + 1) == "mut");
        let found = match text(at) {
            "fn" if text(at + 1) != "(" => Some((ItemKind::Function, named)),
            "const" | "static"
                if text(named + 1) == ":" && !matches!(text(at.wrapping_sub(1)), "<" | ",") =>
            {
                Some((ItemKind::Constant, named))
            }
            "macro_rules" => Some((ItemKind::Macro, at + 2)),
            "struct" | "enum" | "type" => Some((ItemKind::Type, named)),
            "use" if text(at + 1) != "<" => Some((ItemKind::Import, at)),
            _ if words[at].kind == Kind::Macro
                && at >= function_end
                && !is_in_attribute(&words[start..at]) =>
            {
                Some((ItemKind::Macro, at))
            }
            _ => None,
        };
        if let Some((kind, name)) = found {
            let ends_at_brace = !matches!(kind, ItemKind::Constant | ItemKind::Import);
            let is_last = |word: &Word| word.text == ";" || (ends_at_brace && word.text == "}");
            let last = outermost(words[at..].iter(), 1).find(|(_, word)| is_last(word));
            let end = last.map_or(words.len(), |(length, _)| at + length + 1);
            let content = content(words, kind, at..end);
            let next = if kind == ItemKind::Function { at } else { end - 1 };
            function_end = function_end.max(if kind == ItemKind::Function { end } else { 0 });
            items.push(Item { kind, name: text(name), whole: start..end, content });
            at = next;
        }
        if matches!(text(at), ";" | "{" | "}") {
            start = at + 1;
        }
        at += 1;
    }
    items
}

fn is_in_attribute(lead: &[Word]) -> bool {
    lead.iter().map(Word::nesting).sum::<isize>() > 0
}

fn content(words: &[Word], kind: ItemKind, item: Range<usize>) -> Range<usize> {
    let end = item.end - usize::from(words[item.end - 1].text == ";");
    let words = &words[item.start..end];
    match kind {
        ItemKind::Constant => {
            outermost(words.iter(), 1)
                .find(|(_, word)| word.text == "=")
                .map_or(end, |(at, _)| item.start + at + 1)..end
        }
        _ if kind == ItemKind::Function && end < item.end => end..end,
        _ => match outermost(words.iter().rev(), -1).next() {
            Some((length @ 1.., _)) => end - length..end - 1,
            _ => end..end,
        },
    }
}
