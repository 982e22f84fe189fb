//! Whether new skips, acceptances or exclusions hide mutants.

use super::{
    entry::{Hiding, MutantEntry, State},
    pairing::Pairing,
};
use crate::{report::Report, settings::Glob};
use std::collections::HashSet;

/// Each newly hidden mutant, with what it was before if it existed.
pub fn newly_hidden<'a>(
    pairing: &Pairing<'a>,
    before: &Report,
    after: &Report,
) -> Vec<(Option<&'a MutantEntry<'a>>, &'a MutantEntry<'a>, Hiding)> {
    let earlier = pairing.pairs.iter().map(|(was, _)| *was).chain(pairing.vanished.iter().copied());
    let skipped = State::Hidden(Hiding::Skipped);
    let mut skipped_functions: HashSet<_> =
        earlier.clone().filter(|was| was.state == skipped).map(MutantEntry::place).collect();
    let files_with_skips: HashSet<_> = skipped_functions.iter().map(|(file, _)| *file).collect();
    let followed = pairing.pairs.iter().filter(|(was, _)| was.state == skipped);
    skipped_functions.extend(followed.map(|(_, now)| now.place()));

    let (old, new) = (&before.mutest.scope, &after.mutest.scope);
    let old_globs: Vec<Glob> = old.exclude.iter().filter_map(|glob| glob.parse().ok()).collect();
    let excluded_files: HashSet<_> =
        earlier.filter(|was| was.state == State::Hidden(Hiding::Excluded)).map(|was| was.file).collect();
    let skips_more_calls = new.skip_calls.iter().any(|call| !old.skip_calls.contains(call));
    // New code under a skip or an exclusion that the baseline already had is not newly hidden.
    let was_in_force = |now: &MutantEntry, hiding| match hiding {
        Hiding::Accepted => false,
        Hiding::Excluded => {
            excluded_files.contains(now.file) || old_globs.iter().any(|glob| glob.matches_file(now.file))
        }
        Hiding::Operator => old.operators.iter().all(|operator| new.operators.contains(operator)),
        Hiding::Skipped if is_skipped_call(now) => !skips_more_calls,
        Hiding::Skipped => {
            let has_more_skips = skip_attributes(after, now.file) > skip_attributes(before, now.file);
            skipped_functions.contains(&now.place())
                || (files_with_skips.contains(now.file) && !has_more_skips)
        }
    };

    let followed = pairing.pairs.iter().map(|&(was, now)| (Some(was), now));
    let all = followed.chain(pairing.fresh.iter().map(|&now| (None, now)));
    all.filter_map(|(was, now)| {
        let State::Hidden(hiding) = now.state else { return None };
        let is_new = match was {
            Some(was) => matches!(was.state, State::Detected | State::Undetected),
            None => !was_in_force(now, hiding),
        };
        is_new.then_some((was, now, hiding))
    })
    .collect()
}

fn is_skipped_call(entry: &MutantEntry) -> bool {
    entry.result.and_then(|result| result.status_reason.as_ref()).is_some_and(|it| it.contains("skip_calls"))
}

fn skip_attributes(report: &Report, file: &str) -> usize {
    report.files.get(file).map_or(0, |file| file.source.matches("::skip").count())
}
