//! Mutants that are undetected and new, detected no longer, or newly out of sight.

use super::{Cause, FindingKind, GateFinding, Review};
use crate::{
    baseline::{
        entry::{Hiding, MutantEntry, State, entries},
        history,
        pairing::Pairing,
    },
    report::{Diagnosis, MutantResult, Report, Status},
};
use mutest_core::mutant::Id;
use std::collections::{HashMap, HashSet};

/// One mutant's ids on the two sides.
pub struct LostKill {
    pub before: Id,
    pub after: Id,
}

/// A file that has one of the `known` exemptions gets no more for the mutants that it hides.
pub fn compare(
    review: &Review,
    base: &Report,
    report: &Report,
    known: &[GateFinding],
    has_weaker_killer: &dyn Fn(&MutantResult) -> bool,
) -> (Vec<GateFinding>, Vec<LostKill>) {
    let before = entries(base, &review.before, review.catalogs[0]);
    let after = entries(report, &review.after, review.catalogs[1]);
    let pairing = Pairing::of(&before, &after);
    let tests: HashMap<_, _> = base.tests().map(|(_, test)| (test.id, &*test.name)).collect();
    let mutants = review.catalogs[1].iter().flat_map(|catalog| &catalog.mutants);
    let in_calls =
        mutants.filter(|it| it.skipped.as_ref().is_some_and(|reason| reason.contains("skip_calls")));
    let in_skipped_calls: HashSet<_> = in_calls.map(|mutant| mutant.id).collect();

    let (mut findings, mut lost_kills, mut exempted) = (Vec::new(), Vec::new(), HashSet::new());
    let followed = pairing.pairs.iter().map(|&(was, now)| (Some(was), now));
    for (was, now) in followed.chain(pairing.fresh.iter().map(|&now| (None, now))) {
        let function = review.after.functions.get(&now.place());
        let has_new_logic = function.is_none_or(|function| function.has_new_logic);
        let is_reached = now.result.is_none_or(|it| it.status != Status::NoCoverage);
        let gap = if is_reached { FindingKind::Untested } else { FindingKind::NotRun };
        match (was, now.state) {
            (Some(was), State::Undetected) if was.is_reliable_kill() => {
                let mut finding = about_mutant(FindingKind::Lost, now, &history(was, now, &tests));
                // Where the killer is as it was, the cause is in the code.
                let weakened = was.result.filter(|it| has_weaker_killer(it));
                if let Some(&killer) = weakened.and_then(|it| tests.get(it.killed_by.first()?)) {
                    finding.cause = Some(Cause::EditedTest(killer.into()));
                } else if !is_reached {
                    finding.own_fix = Some("No test reaches this code any more. Delete it, or test it.");
                }
                findings.push(finding);
                lost_kills.push(LostKill { before: was.id, after: now.id });
            }
            (_, State::Undetected) => {
                let is_changed = function.is_none_or(|it| !it.is_unchanged);
                // A new variable or field gives mutants to the old lines beside it.
                let is_on_old_lines = function.is_some_and(|it| it.counterpart.is_some())
                    && now.edit.is_some_and(|edit| !review.lines.touch_place(now.file, edit.location));
                if was.is_some_and(|was| was.state == State::Hidden(Hiding::Accepted)) && has_new_logic {
                    findings.push(about_mutant(gap, now, "; its acceptance has lapsed"));
                } else if is_changed && was.is_none() && !now.is_of_old_logic() && !is_on_old_lines {
                    findings.push(about_mutant(gap, now, ""));
                } else if is_changed && was.is_none_or(|was| was.tokens != now.tokens) {
                    findings.push(about_mutant(FindingKind::OldGap, now, ""));
                }
            }
            (_, State::Hidden(hiding @ (Hiding::Skipped | Hiding::Excluded))) => {
                let is_new = was.map_or(has_new_logic && !in_skipped_calls.contains(&now.id), |was| {
                    !matches!(was.state, State::Hidden(_))
                });
                if is_new && known.iter().all(|it| it.file != now.file) && exempted.insert(now.place()) {
                    let state = if was.is_some() { "is now" } else { "has new logic that is" };
                    let way = if hiding == Hiding::Skipped { "skipped" } else { "excluded" };
                    let text = format!("`{}` {state} {way}", now.function);
                    findings.push(GateFinding::at(FindingKind::Exemption, now.file, now.line, text));
                }
            }
            _ => {}
        }
    }
    (findings, lost_kills)
}

fn about_mutant(kind: FindingKind, entry: &MutantEntry, remark: &str) -> GateFinding {
    let description = entry.edit.map_or("", |edit| edit.description);
    let text = format!("{} in `{}`: {description}{remark}", entry.id, entry.function);
    let reason =
        entry.result.and_then(|it| it.diagnosis.as_ref().map(|it| &it.message).or(it.status_reason.as_ref()));
    GateFinding {
        // The finding has a fix of its own.
        reason: reason.map(|it| it.trim_end_matches(Diagnosis::ADVICE_IF_NOT_REACHED).into()),
        cause: Some(Cause::Function(entry.function.into())),
        mutants: vec![entry.id],
        ..GateFinding::at(kind, entry.file, entry.line, text)
    }
}
