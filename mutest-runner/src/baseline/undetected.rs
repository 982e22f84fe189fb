//! Whether changed code has more undetected mutants than it had.

use super::{
    entry::{Hiding, MutantEntry, State},
    pairing::Pairing,
};
use crate::{policy::bare_name, report::Report};
use mutest_core::mutant::Digest;
use std::collections::{HashMap, HashSet};

/// The new undetected mutants that take the place of no earlier one.
pub fn surplus<'a>(pairing: &Pairing<'a>, before: &Report, after: &Report) -> Vec<&'a MutantEntry<'a>> {
    let unchanged: HashSet<_> = functions(before).collect();
    let mut surplus: Vec<_> = pairing
        .fresh
        .iter()
        .copied()
        .filter(|it| it.state == State::Undetected && !it.is_of_old_logic())
        .collect();
    surplus.retain(|entry| !unchanged.contains(&(entry.file, entry.function, entry.function_tokens)));

    // An edit changes tokens, so a function may trade one undetected mutant for another.
    let was_undetected =
        |entry: &&MutantEntry| matches!(entry.state, State::Undetected | State::Hidden(Hiding::Accepted));
    let vanished = pairing.vanished.iter().copied().filter(was_undetected).map(|entry| (entry, true));
    let killed = pairing.pairs.iter().filter(|(_, now)| now.state == State::Detected).map(|(was, _)| *was);
    let mut spare: HashMap<_, Vec<_>> = HashMap::new();
    for (entry, has_vanished) in vanished.chain(killed.filter(was_undetected).map(|entry| (entry, false))) {
        spare.entry(entry.place()).or_default().push((entry, has_vanished));
    }
    surplus.retain(|entry| spare.get_mut(&entry.place()).and_then(Vec::pop).is_none());

    // Code also goes, with other names, into a new function or out of a deleted one. Between two
    // functions that were there all along nothing is traded: a gain in one offsets no loss in the other.
    let places = |report| functions(report).map(|(file, name, _)| (file, name)).collect::<HashSet<_>>();
    let (old_places, new_places) = (places(before), places(after));
    let mut spare: Vec<_> =
        spare.into_values().flatten().filter_map(|(it, gone)| gone.then_some(it)).collect();
    spare.sort_by_key(|entry| entry.id);
    let has_moved = |was: &MutantEntry, now: &MutantEntry| {
        !new_places.contains(&was.place()) && bare_name(was.function) == bare_name(now.function)
    };
    let was_extracted_or_inlined = |was: &MutantEntry, now: &MutantEntry| {
        is_same_kind(was, now) && (!old_places.contains(&now.place()) || !new_places.contains(&was.place()))
    };
    for is_successor in [&has_moved as &dyn Fn(&MutantEntry, &MutantEntry) -> bool, &was_extracted_or_inlined]
    {
        surplus.retain(|now| {
            spare.iter().position(|was| is_successor(was, now)).map(|at| spare.remove(at)).is_none()
        });
    }
    surplus
}

fn is_same_kind(was: &MutantEntry, now: &MutantEntry) -> bool {
    was.result.zip(now.result).is_some_and(|(old, new)| {
        old.operator == new.operator && (old.status == new.status || was.state != State::Undetected)
    })
}

/// The file, name and tokens of each function that the report knows.
pub fn functions(report: &Report) -> impl Iterator<Item = (&str, &str, Digest)> {
    let listed = report.files.iter().flat_map(|(path, file)| {
        file.functions.iter().map(move |function| (&**path, &*function.name, function.tokens))
    });
    listed.chain(report.mutest.omitted.iter().map(|it| (&*it.file, &*it.function, it.function_tokens)))
}
