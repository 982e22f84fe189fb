//! What an acceptance keeps of a mutant, to find it again when the earlier source is no longer at hand.

use super::{
    file::{File, Files, Item, ItemKind},
    spelling::{BLANK, edit, joined, names, numbered, shape, spell, stable_length},
    words::{Kind, Word},
};
use crate::{policy::bare_name, report::MutantResult};
use mutest_core::mutant::{Digest, Function};
use serde::{Deserialize, Serialize};
use std::ops::Range;

const CALLS: [Kind; 2] = [Kind::Call, Kind::Method];

/// Users store it, so how each part is computed must never change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fingerprint {
    /// The whole function, without the names of variables and functions.
    function: Digest,
    /// The same of its body, with the mutant in its place.
    body: Digest,
    /// The words of the body before the mutant, and in all.
    offset: usize,
    length: usize,
    /// The mutant in its expression, whatever the variables.
    expression: Digest,
    /// A sum over the body's words of logic, to which its parts still add up once they are extracted.
    logic: u64,
    /// The names that the body's digest leaves out.
    calls: Vec<String>,
    /// The functions into which it could be inlined.
    callers: Vec<String>,
    /// By name, the values that the function takes from constants and from functions without parameters.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    values: Vec<(String, Digest)>,
}

/// A function of the present source.
#[derive(Clone, Copy)]
pub struct Host<'a> {
    pub file: &'a File<'a>,
    pub function: &'a Function,
}

impl<'a> Host<'a> {
    fn range(self) -> Range<usize> {
        self.file.range(self.function.location)
    }

    pub fn words(self) -> &'a [Word<'a>] {
        &self.file.words[self.range()]
    }

    fn body(self) -> Range<usize> {
        self.file.body(&self.range())
    }

    pub fn name(self) -> &'a str {
        bare_name(&self.function.name)
    }

    pub fn calls(self, name: &str) -> bool {
        self.file.words[self.body()].iter().any(|word| CALLS.contains(&word.kind) && word.text == name)
    }

    fn shape(self) -> Digest {
        let variables = names(self.words(), &[Kind::Variable]);
        let calls = names(self.words(), &CALLS);
        shape(self.words(), &|word| anonymous(&variables, &calls, word))
    }

    /// Without its calls of `helper`.
    fn logic(self, helper: &str) -> u64 {
        let words = self.file.words[self.body()].iter().filter(|word| word.is_logic() && word.text != helper);
        let blank = |word: &Word| (word.kind == Kind::Variable).then(|| BLANK.into());
        // TOML's integers have a sign, so each term keeps to 32 bits.
        words.map(|word| Digest::of([spell(word, &blank)]).bits() >> 16).sum()
    }

    /// The digest of the words around a mutant, and the functions that they call.
    fn window(self, mutant: &MutantResult, offset: usize, length: usize) -> Option<(Digest, Vec<&'a str>)> {
        let (body, range) = (self.body(), self.file.range(mutant.location));
        let start = stable_length(self.file.words.get(body.start..range.start)?).checked_sub(offset)?;
        let stable = self.file.words[body].iter().filter(|word| word.is_stable());
        let window: Vec<_> = stable.skip(start).take(length).copied().collect();
        // A mutant may bring in a parameter that the body does not name.
        let variables = names(&[&window, self.words()].concat(), &[Kind::Variable]);
        let calls = names(&window, &CALLS);
        let naming = |word: &Word| anonymous(&variables, &calls, word);
        let edit = edit(&self.file.words[range], &mutant.replacement, &naming);
        Some((joined([shape(&window, &naming), edit], 0), calls))
    }

    fn expression(self, mutant: &MutantResult) -> Digest {
        let (range, variables) = (self.file.range(mutant.location), names(self.words(), &[Kind::Variable]));
        let (around, words) = (self.file.expression(&range), &self.file.words);
        let blank = |word: &Word| numbered(&variables, word).map(|_| BLANK.into());
        let offset = stable_length(&words[around.start..range.start]);
        joined([shape(&words[around], &blank), edit(&words[range], &mutant.replacement, &blank)], offset)
    }
}

fn anonymous(variables: &[&str], calls: &[&str], word: &Word) -> Option<String> {
    let call = || calls.iter().position(|name| CALLS.contains(&word.kind) && *name == word.text);
    numbered(variables, word).or_else(|| Some(format!("{BLANK}call{}", call()?)))
}

pub fn hosts<'a>(files: &'a Files<'a>) -> impl Iterator<Item = (&'a str, Host<'a>)> + Clone {
    files
        .iter()
        .flat_map(|(&path, file)| file.functions.iter().map(move |function| (path, Host { file, function })))
}

/// The words that give each of the values of this name.
fn definitions<'a>(files: &'a Files<'a>, name: &'a str) -> impl Iterator<Item = &'a [Word<'a>]> {
    files.values().flat_map(move |file| {
        let takes_nothing = |item: &Item| {
            file.words[item.whole.clone()]
                .windows(4)
                .any(|it| it.iter().map(|it| it.text).eq(["fn", name, "(", ")"]))
        };
        let is_value =
            move |item: &&Item| item.name == name && (item.kind == ItemKind::Constant || takes_nothing(item));
        file.items.iter().filter(is_value).map(|item| &file.words[item.content.clone()])
    })
}

/// Only its literals and operators count, so that what it names may be renamed.
fn value_of(definition: &[Word]) -> Digest {
    let parts = definition.iter().filter(|word| matches!(word.kind, Kind::Literal | Kind::Operator));
    Digest::of(parts.map(|word| word.text))
}

/// Those that the function names, and those that they are made of.
fn values_of<'a>(host: Host<'a>, files: &'a Files<'a>) -> Vec<(String, Digest)> {
    let (mut values, mut open) = (Vec::new(), vec![host.words()]);
    while let Some(words) = open.pop() {
        for name in names(words, &[Kind::Constant, Kind::Call]) {
            let is_new = values.iter().all(|(known, _)| known != name);
            if let ([only], true) = (&Vec::from_iter(definitions(files, name))[..], is_new) {
                values.push((name.to_owned(), value_of(only)));
                open.push(only);
            }
        }
    }
    values
}

impl Fingerprint {
    pub fn of<'a>(
        host: Host<'a>,
        files: &'a Files<'a>,
        mutant: &MutantResult,
        callers: Vec<String>,
    ) -> Option<Self> {
        let (body, start) = (host.body(), host.file.range(mutant.location).start);
        let offset = stable_length(host.file.words.get(body.start..start)?);
        let length = stable_length(&host.file.words[body]);
        let (body, calls) = host.window(mutant, offset, length)?;
        let (function, expression, logic) = (host.shape(), host.expression(mutant), host.logic(""));
        let calls = calls.into_iter().map(Into::into).collect();
        Some(Self {
            function,
            body,
            offset,
            length,
            expression,
            logic,
            calls,
            callers,
            values: values_of(host, files),
        })
    }

    /// One that these files do not define may be in others.
    pub fn has_changed_value(&self, files: &Files) -> bool {
        self.values.iter().any(|(name, value)| {
            let present = Vec::from_iter(definitions(files, name).map(value_of));
            !present.is_empty() && !present.contains(value)
        })
    }

    /// Whether this is the function under other names, or one of its callers, into which it may be inlined.
    pub fn may_be_in(&self, host: Host) -> bool {
        host.shape() == self.function || self.callers.iter().any(|caller| caller == host.name())
    }

    /// Whether the mutant stands in the same body. A call may differ only by a renaming.
    pub fn matches(&self, host: Host, mutant: &MutantResult, is_declared: &dyn Fn(&str) -> bool) -> bool {
        host.window(mutant, self.offset, self.length).is_some_and(|(body, calls)| {
            let is_same =
                |(old, new): (&String, &&str)| old == new || (!is_declared(old) && is_declared(new));
            body == self.body && calls.len() == self.calls.len() && self.calls.iter().zip(&calls).all(is_same)
        })
    }

    /// Whether `helper` was extracted from the function, with no other change to its logic.
    pub fn is_split_into(&self, rest: Host, helper: Host) -> bool {
        rest.calls(helper.name())
            && !self.calls.iter().any(|call| call == helper.name())
            && helper.logic("") > 0
            && rest.logic(helper.name()) + helper.logic("") == self.logic
    }

    pub fn has_expression(&self, host: Host, mutant: &MutantResult) -> bool {
        host.expression(mutant) == self.expression
    }
}
