//! Names a test for what it calls, what it pins, and the condition under which that holds.

mod action;
mod call;
mod condition;
mod guard;
mod private;
mod result;
#[cfg(test)]
mod tests;
mod words;

pub use call::callee;
pub use words::slug;

use crate::search::{Change, Fact, Snippet, Source};
use condition::{Condition, Limit};
use mutest_core::mutant::{Mutant, Operator};
use private::PrivateWords;
use result::Pinned;

/// A longer one is used only if the others are taken.
const LONGEST_NAME: usize = 64;
/// They answer yes or no, each with its plain form.
const VERBS: [(&str, &str); 5] = [
    ("matches", "match"),
    ("contains", "contain"),
    ("overlaps", "overlap"),
    ("allows", "allow"),
    ("has", "have"),
];

#[derive(Clone, Default)]
pub struct Name {
    call: String,
    pinned: Pinned,
    condition: Option<Condition>,
    /// It only repeats a value, such as `for_quantity_9`, so it is used where nothing else is known.
    values: Option<String>,
    /// The implementation of a trait that the test is set up with, such as `with_sqlite_repo`.
    backend: Option<String>,
    limit: Option<Limit>,
    /// What it shares with calls of small functions that are alike, such as `kb(1)` and `mb(1)`.
    family: Option<String>,
    /// It was chosen for a mutant of a comparison, which shows only on some inputs.
    is_at_edge: bool,
    /// How many inputs it stands for.
    cases: usize,
}

/// What is known of a test that is to be named.
pub struct Subject<'a> {
    pub snippet: &'a Snippet,
    /// How its input differs from the test that it grew from.
    pub changes: &'a [Change],
    /// It grew from no test, so its steps only fill its values.
    pub is_made_up: bool,
    /// Those that it asserts.
    pub facts: &'a [&'a Fact],
    /// The first is the one that the input was chosen for.
    pub killed: &'a [&'a Mutant],
    pub source: &'a Source,
}

impl Name {
    pub fn given(name: &str) -> Self {
        Self { call: name.into(), pinned: Pinned::Part("value".into()), cases: 1, ..Self::default() }
    }

    pub fn of(subject: &Subject) -> Self {
        let (call, pinned) = (call::name(subject), Pinned::of(subject));
        let (lead, is_tabular) = (subject.killed.first(), pinned.is_tabular());
        let private = lead.map(|it| PrivateWords::around(it, subject.source)).unwrap_or_default();
        Self {
            condition: condition::of(subject, &call, &private)
                .filter(|it| !is_tabular || it.noun().is_some() || matches!(it, Condition::After(_))),
            pinned,
            values: condition::values(subject).filter(|_| !is_tabular),
            backend: call::backend(subject, &call),
            limit: lead.and_then(|it| Limit::of(it, subject.source)).filter(|it| !private.are_in(&it.words)),
            family: call::family(subject),
            is_at_edge: lead.is_some_and(|it| it.operator == Operator::Comparison),
            cases: 1,
            call,
        }
    }

    /// What all of them have in common.
    pub fn of_all(all: &[&Self]) -> Self {
        let [first, .., last] = all else { return all.first().copied().cloned().unwrap_or_default() };
        fn common<T: PartialEq + Clone>(all: &[&Name], part: impl Fn(&Name) -> &Option<T>) -> Option<T> {
            part(all[0]).clone().filter(|_| all.iter().all(|it| part(it) == part(all[0])))
        }
        let limit = common(all, |it| &it.limit);
        let around = limit.as_ref().map(|limit| format!("around_{}", limit.words));
        let by_noun = first.noun().filter(|_| all.iter().all(|it| it.noun() == first.noun()));
        let shared = by_noun
            .filter(|noun| !first.call.contains(*noun))
            .map(|noun| format!("by_{noun}"))
            .or(around)
            .map(Condition::Other);
        let pinned = all.iter().fold(first.pinned.clone(), |pinned, it| pinned.common(&it.pinned));
        let condition = common(all, |it| &it.condition);
        let call = match all.iter().all(|it| it.call == first.call) {
            true => first.call.clone(),
            false => call::range(&first.call, &last.call, all.len()),
        };
        Self {
            call,
            pinned: if limit.is_some() && condition.is_none() && pinned.is_value() {
                Pinned::Value
            } else {
                pinned
            },
            condition: condition.or(shared.filter(|_| !first.pinned.is_tabular())),
            values: None,
            backend: common(all, |it| &it.backend),
            limit,
            family: common(all, |it| &it.family),
            is_at_edge: all.iter().any(|it| it.is_at_edge),
            cases: all.len(),
        }
    }

    /// They would have one name, or show the two sides of one limit.
    pub fn is_same_case(&self, other: &Self) -> bool {
        let is_same_limit = self.limit.is_some() && self.limit == other.limit;
        self.call == other.call && (is_same_limit || self.whole() == other.whole())
    }

    /// Neither has a condition that is worth a test of its own, and they can be rows of one table.
    pub fn shares_table_with(&self, other: &Self) -> bool {
        let is_loose = |it: &Self| match it.pinned {
            Pinned::Error(_) | Pinned::Panic => false,
            Pinned::Message(_) => it.cases == 1 || it.pinned == Pinned::Message(None),
            // The type of the variant is what is called, so its rows are rows like any other.
            _ => it.condition.is_none() || it.noun().is_some_and(|noun| it.call.contains(noun)),
        };
        let have_one_noun = self.noun().is_some() && self.noun() == other.noun();
        let have_one_field = self.pinned.field() == other.pinned.field();
        (is_loose(self) && is_loose(other) && have_one_field || have_one_noun)
            && self.call == other.call
            && self.pinned.is_like(&other.pinned)
    }

    /// Only their values would tell them apart.
    pub fn is_as_vague_as(&self, other: &Self) -> bool {
        self.condition.is_none() && other.condition.is_none() && self.shares_table_with(other)
    }

    fn noun(&self) -> Option<&String> {
        self.condition.as_ref()?.noun()
    }

    pub fn has_call_of(&self, other: &Self) -> bool {
        self.call == other.call
    }

    pub fn is_sibling_of(&self, other: &Self) -> bool {
        self.family.is_some()
            && self.family == other.family
            && self.call != other.call
            && self.condition.is_none()
            && other.condition.is_none()
            && self.pinned.is_like(&other.pinned)
            && self.pinned != Pinned::Order
    }

    pub fn tells_result(&self) -> bool {
        !matches!(self.pinned, Pinned::Value | Pinned::Part(_)) && !self.pinned.is_tabular()
    }

    pub fn whole(&self) -> String {
        self.candidates(false).swap_remove(0)
    }

    /// A question such as `is_open` takes its answer in.
    fn call_and_result(&self) -> (String, Option<String>) {
        let result = self.pinned.words(self.cases);
        let question =
            self.call.split_once("is_").filter(|(owner, _)| owner.is_empty() || owner.ends_with('_'));
        let is_explained = matches!(self.condition, Some(Condition::Does(_)));
        let (first, rest) = self.call.split_at(self.call.find('_').unwrap_or(self.call.len()));
        let verb = VERBS.iter().find(|(verb, _)| *verb == first);
        match (question, result.as_deref()) {
            (None, Some("is_true")) if verb.is_some() => (self.call.clone(), None),
            (None, Some("is_false")) if let Some((_, plain)) = verb => {
                (format!("does_not_{plain}{rest}"), None)
            }
            (Some(_), Some("is_true")) => (self.call.clone(), None),
            (Some((owner, quality)), Some("is_false")) => (format!("{owner}is_not_{quality}"), None),
            _ if is_explained && matches!(self.pinned, Pinned::Quality(_)) => (self.call.clone(), None),
            _ if is_explained && let Pinned::QualityOf(field, _) = &self.pinned => {
                (self.call.clone(), Some(field.clone()))
            }
            (_, Some(part)) if self.call.ends_with(part) => (self.call.clone(), None),
            _ => (self.call.clone(), result),
        }
    }

    /// The best comes first, and the later ones say more. A blind name says nothing of the result.
    pub fn candidates(&self, blind: bool) -> Vec<String> {
        let (call, pinned) = if blind { (self.call.clone(), None) } else { self.call_and_result() };
        let condition = self.condition.as_ref().map(Condition::words);
        let name = |ending: Option<&str>| {
            let words = [Some(&*call), pinned.as_deref(), ending, self.backend.as_deref()];
            Vec::from_iter(words.into_iter().flatten()).join("_")
        };
        // The name of an error says more than the arguments that brought it on.
        let says_enough = !blind
            && matches!(self.pinned, Pinned::Error(Some(_)) | Pinned::Message(Some(_)))
            && matches!(self.condition, None | Some(Condition::Kind { .. } | Condition::Does(_)));
        let vague = match (self.is_at_edge, self.cases) {
            (true, 1) => "edge_case",
            (true, _) => "edge_cases",
            (false, 1) => "known_value",
            (false, _) => "known_values",
        };
        let mut names = Vec::new();
        if says_enough {
            names.push(name(None));
        }
        names.extend([&condition, &self.values].into_iter().flatten().map(|it| name(Some(it))));
        if pinned.is_some() || call != self.call || !self.is_at_edge {
            names.push(name(None));
        }
        names.sort_by_key(|it| it.len() > LONGEST_NAME);
        names.push(name(Some(vague)));
        names
    }
}
