//! Weighs the findings on mutants by what the comparison and the search have shown.

use super::{Cause, FindingKind, GateFinding, Reach};
use crate::{
    compare::{Compared, Comparison, Difference, FunctionResult},
    report::{Reason, Report},
};
use mutest_core::mutant::{Catalog, Id, Operator};
use std::collections::{BTreeSet, HashMap, HashSet};

pub fn has_gap_in(findings: &[GateFinding], function: &Compared) -> bool {
    findings.iter().any(|it| it.is_gap() && function.holds(&it.file, it.lines[0], &it.mutants))
}

/// What the comparison says of the function that a finding is about.
fn result_for<'a>(finding: &GateFinding, comparison: &'a Comparison) -> Option<&'a FunctionResult> {
    comparison.function_at(&finding.file, finding.lines[0], &finding.mutants).map(|it| &it.result)
}

/// Where a function behaves as it did, what the tests miss in it they missed before. If only a part of it
/// was compared, that holds for the mutants which break a behaviour that both versions were seen to have.
pub fn excuse_kept_behaviour<'a>(
    findings: impl Iterator<Item = &'a mut GateFinding>,
    comparison: &Comparison,
) {
    let [_, detected] = &comparison.detected;
    for finding in findings.filter(|finding| finding.is_gap()) {
        let breaks_old_behaviour = finding.mutants.iter().any(|id| detected.contains(id));
        match result_for(finding, comparison) {
            Some(FunctionResult::Differs(_)) | None => {}
            Some(_) if breaks_old_behaviour => finding.kind = FindingKind::OldGap,
            Some(FunctionResult::NoDifference { inputs, .. }) => {
                finding.kind = FindingKind::Indistinguishable;
                finding.reason =
                    Some(format!("its function does what it did on {inputs} inputs, and none shows it"));
            }
            Some(FunctionResult::NotCompared(_)) => {}
        }
    }
}

/// The undetected mutants of a function that differs are the same cause, and join that finding.
pub fn add_differences(findings: &mut Vec<GateFinding>, comparison: &Comparison) {
    for difference in comparison.reproduced() {
        let Difference { file, function, line, input, before, after, .. } = difference;
        let is_its = |finding: &mut GateFinding| {
            let result = result_for(finding, comparison);
            let is_same = |other: &Difference| other.file == *file && other.function == *function;
            (finding.is_gap() || finding.kind == FindingKind::Unjudged)
                && matches!(result, Some(&FunctionResult::Differs(at)) if is_same(&comparison.differences[at]))
        };
        let mutants = findings.extract_if(.., is_its).flat_map(|finding| finding.mutants).collect();
        let text = format!("`{function}` behaves differently, and no test fails on its old code");
        findings.push(GateFinding {
            reason: Some(format!("`{input}` was `{before}`, and is `{after}`")),
            test: difference.test().map(Into::into),
            mutants,
            ..GateFinding::at(FindingKind::Behaviour, file, *line, text)
        });
    }
}

/// A file's functions that no test calls have one cause and one fix, and would fill the screen one by one.
pub fn join_uncalled_functions(findings: &mut [GateFinding], catalogs: &[Catalog], reach: &Reach) {
    let reached = catalogs.iter().flat_map(|it| &it.mutants).filter(|it| reach.of(it.id).next().is_some());
    let called: HashSet<_> = reached.map(|it| (&it.file, &it.function)).collect();
    let mut by_file: HashMap<String, (BTreeSet<String>, Vec<_>)> = HashMap::new();
    for finding in findings.iter_mut().filter(|it| it.kind == FindingKind::NotRun) {
        let Some(Cause::Function(name)) = &finding.cause else { continue };
        if !called.contains(&(&finding.file, name)) {
            let (names, findings) = by_file.entry(finding.file.clone()).or_default();
            names.insert(format!("`{name}`"));
            findings.push(finding);
        }
    }
    for (names, findings) in by_file.into_values().filter(|(names, _)| names.len() > 1) {
        let reason = format!("No test calls {}.", Vec::from_iter(names).join(", "));
        for finding in findings {
            (finding.cause, finding.reason) = (Some(Cause::UncalledFunctions), Some(reason.clone()));
        }
    }
}

pub fn not_compared(comparison: &Comparison) -> Vec<GateFinding> {
    let finding = |Compared { file, function, location, result, .. }: &Compared| {
        let FunctionResult::NotCompared(reason) = result else { return None };
        Some(GateFinding::at(
            FindingKind::NotCompared,
            file,
            location.start.line,
            format!("`{function}`: {reason}"),
        ))
    };
    comparison.functions.iter().filter_map(finding).collect()
}

/// A mutant that the search could not try goes on blocking. `may_be_equivalent` are the lost kills that the
/// change to the code, and not one to the tests, may have caused.
pub fn weigh_search(findings: &mut [GateFinding], report: &Report, may_be_equivalent: &HashSet<Id>) {
    let found = &report.mutest.suggestions;
    for finding in findings {
        let [id] = finding.mutants[..] else { continue };
        let is_searched = finding.kind == FindingKind::Untested
            || (finding.kind == FindingKind::Lost && may_be_equivalent.contains(&id));
        if !is_searched {
            continue;
        }
        if let Some(test) = found.tests.iter().find(|test| test.kills.contains(&id)) {
            finding.test = Some(test.code.clone());
            continue;
        }
        let Some(search) = found.no_input_found.iter().find(|it| it.id == id) else { continue };
        let is_new_branch = finding.kind == FindingKind::Untested
            && report.results().any(|(_, mutant)| mutant.id == id && mutant.operator == Operator::Logic);
        match search.reason() {
            // A new branch that nothing takes may hold anything, even if it has no mutant of its own.
            Reason::OneSided if is_new_branch => finding.reason = Some(search.message()),
            Reason::OneSided | Reason::NotToldApart => {
                finding.kind = FindingKind::Indistinguishable;
                finding.reason = Some(search.message());
            }
            reason => {
                let earlier = finding.reason.take().map(|it| it + " ").unwrap_or_default();
                finding.reason =
                    Some(format!("{earlier}The search found no test, as {}.", reason.explanation()));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::{NoInputFound, Status, sample::Draft};

    fn weighed(reason: Reason) -> GateFinding {
        let mut draft = Draft::of("fn f(a: u8) -> u8 { a + 1 }");
        let id = draft.mutant("+", "-", Status::Survived).id;
        let mut report = draft.report();
        report.mutest.suggestions.no_input_found.push(NoInputFound {
            id,
            tries: 9,
            reached: 0,
            reason: Some(reason),
        });
        let untested = GateFinding::at(FindingKind::Untested, "src/lib.rs", 1, "untested".into());
        let mut findings = [GateFinding { mutants: vec![id], reason: Some("It ran.".into()), ..untested }];
        weigh_search(&mut findings, &report, &HashSet::new());
        findings[0].clone()
    }

    #[test]
    fn a_mutant_that_the_search_could_not_try_still_blocks_and_says_why() {
        let untried = weighed(Reason::NotReached);
        assert_eq!(untried.kind, FindingKind::Untested);
        assert_eq!(untried.reason.unwrap(), "It ran. The search found no test, as no input reached it.");
        assert_eq!(weighed(Reason::NotToldApart).kind, FindingKind::Indistinguishable);
    }
}
