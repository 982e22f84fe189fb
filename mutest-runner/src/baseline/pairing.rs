//! Finds each earlier mutant again after a refactor has changed its id.

use super::entry::MutantEntry;
use crate::policy::{bare_name, owner_and_name};
use mutest_core::mutant::{Digest, Operator};
use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    mem,
};

pub struct Pairing<'a> {
    /// The same mutant before and after.
    pub pairs: Vec<(&'a MutantEntry<'a>, &'a MutantEntry<'a>)>,
    pub vanished: Vec<&'a MutantEntry<'a>>,
    pub fresh: Vec<&'a MutantEntry<'a>>,
}

/// Two mutants with the same key may be the same mutant.
type Key = fn(&MutantEntry) -> Option<Digest>;

/// The surest evidence comes first. An id alone is none: it counts occurrences, which an edit shifts.
const KEYS: [Key; 17] = [
    |entry| key("", [entry.id, entry.function_tokens]),
    |entry| key(owner_and_name(entry.function), [place_in_function(entry)?]),
    place_in_function,
    |entry| key(owner_and_name(entry.function), [entry.looks?.in_function]),
    |entry| Some(entry.looks?.in_function),
    |entry| key(bare_name(entry.function), [entry.tokens, entry.context?]),
    |entry| key("", [entry.tokens, entry.context?]),
    |entry| key(bare_name(entry.function), [entry.looks?.in_expression]),
    |entry| key(entry.function, [entry.tokens, Digest::of([entry.file])]),
    |entry| key(bare_name(entry.function), [entry.tokens]),
    replaced_body,
    dropped_alternative,
    replaced_block,
    deleted_call,
    |entry| Some(entry.looks?.regrouped?[0]),
    |entry| Some(entry.tokens),
    |entry| Some(entry.looks?.regrouped?[1]),
];

fn key<const N: usize>(name: &str, digests: [Digest; N]) -> Option<Digest> {
    let digests = digests.map(|digest| digest.bits().to_le_bytes());
    Some(Digest::of(digests.iter().map(|bytes| &bytes[..]).chain([name.as_bytes()])))
}

fn place_in_function(entry: &MutantEntry) -> Option<Digest> {
    key(&entry.occurrence.to_string(), [entry.function_tokens, entry.tokens])
}

/// Replacing a function's body is the same experiment whatever the body has become.
fn replaced_body(entry: &MutantEntry) -> Option<Digest> {
    let edit = entry.edit.filter(|edit| edit.operator == Operator::Body)?;
    Some(Digest::of([entry.file, entry.function].into_iter().chain(edit.replacement.split_whitespace())))
}

/// Dropping one alternative of a pattern is the same experiment whatever the others have become.
fn dropped_alternative(entry: &MutantEntry) -> Option<Digest> {
    let edit = entry.edit.filter(|edit| edit.operator == Operator::Pattern)?;
    let (dropped, _) = edit.description.split_once(" from the pattern ")?;
    Some(Digest::of([entry.file, entry.function, dropped]))
}

/// Deleting an arm or a statement of several lines is the same experiment whatever its later lines have become.
fn replaced_block(entry: &MutantEntry) -> Option<Digest> {
    let edit = entry.edit.filter(|edit| edit.location.start.line < edit.location.end.line)?;
    key(entry.function, [entry.context?, Digest::of([entry.file, edit.replacement])])
}

/// Deleting a call is the same experiment however its arguments are now spelt.
fn deleted_call(entry: &MutantEntry) -> Option<Digest> {
    let edit =
        entry.edit.filter(|edit| edit.operator == Operator::Statement && edit.replacement.is_empty())?;
    let (callee, _) = edit.description.split_once('(')?;
    Some(Digest::of([entry.file, entry.function, callee]))
}

impl<'a> Pairing<'a> {
    pub fn of(before: &'a [MutantEntry<'a>], after: &'a [MutantEntry<'a>]) -> Self {
        let mut pairing =
            Self { pairs: Vec::new(), vanished: before.iter().collect(), fresh: after.iter().collect() };
        for key in KEYS {
            // Where several mutants look alike, code that only moved must not seem to have lost a kill.
            pairing.pair_by(key, |before, after| before.len() == 1 && after.len() == 1);
        }
        for key in KEYS {
            pairing.pair_by(key, |_, _| true);
        }
        pairing.pairs.sort_by_key(|(_, after)| (after.file, after.line));
        pairing.vanished.sort_by_key(|entry| (entry.file, entry.line));
        pairing.fresh.sort_by_key(|entry| (entry.file, entry.line));
        pairing
    }

    /// Among mutants with the same key, pairs those in the same state, and the rest where `is_sure`.
    fn pair_by(&mut self, key: Key, is_sure: fn(&[&MutantEntry], &[&MutantEntry]) -> bool) {
        let mut groups: BTreeMap<_, (Vec<_>, Vec<_>)> = BTreeMap::new();
        for entry in mem::take(&mut self.vanished) {
            match key(entry) {
                Some(key) => groups.entry(key).or_default().0.push(entry),
                None => self.vanished.push(entry),
            }
        }
        for entry in mem::take(&mut self.fresh) {
            match key(entry) {
                Some(key) => groups.entry(key).or_default().1.push(entry),
                None => self.fresh.push(entry),
            }
        }
        for (mut before, mut after) in groups.into_values() {
            let is_sure = is_sure(&before, &after);
            self.pair_alike(&mut before, &mut after);
            if is_sure {
                let count = before.len().min(after.len());
                self.pairs.extend(before.drain(..count).zip(after.drain(..count)));
            }
            self.vanished.extend(before);
            self.fresh.extend(after);
        }
    }

    fn pair_alike(&mut self, before: &mut Vec<&'a MutantEntry<'a>>, after: &mut Vec<&'a MutantEntry<'a>>) {
        let mut waiting: HashMap<_, VecDeque<_>> = HashMap::new();
        for entry in after.drain(..) {
            waiting.entry(entry.state).or_default().push_back(entry);
        }
        before.retain(|&entry| {
            let partner = waiting.get_mut(&entry.state).and_then(VecDeque::pop_front);
            self.pairs.extend(partner.map(|partner| (entry, partner)));
            partner.is_none()
        });
        after.extend(waiting.into_values().flatten());
        after.sort_by_key(|entry| (entry.file, entry.line, entry.id));
    }
}
