//! What must be said beside a score, in unescaped text that each kind of report escapes for itself.

use super::{
    Finding, IgnoredAs, KilledHow, MutantResult, Report, Shards, Status, effort, estimate, words::count,
};
use std::collections::BTreeMap;

const MOST_IDS_NAMED: usize = 5;

impl Report {
    /// The shards that this report holds, if they are not all.
    pub(crate) fn partial_shards(&self) -> Option<&Shards> {
        self.mutest.shards.as_ref().filter(|shards| shards.held.len() < shards.count as usize)
    }
}

/// Reasons not to take the score at face value.
pub fn warnings(report: &Report) -> Vec<String> {
    let (run, pending) = (&report.mutest, report.tally().pending);
    let mut warnings = Vec::new();
    if !run.complete {
        let unjudged =
            if pending > 0 { format!(", with {} not judged", count(pending, "mutant")) } else { "".into() };
        warnings.push(format!("This run is incomplete{unjudged}. It passes no gate."));
    }
    warnings.extend(estimate::sentence(report));
    if let Some(shards) = report.partial_shards() {
        let held: Vec<_> = shards.held.iter().map(|shard| format!("{shard}/{}", shards.count)).collect();
        let held = held.join(", ");
        warnings.push(format!(
            "This is only a part of the run: shard {held}. `cargo mutest merge` joins the parts."
        ));
    }
    if !run.targets_left_out.is_empty() {
        warnings.push(format!(
            "Judged only by the tests of {}. Left out: {}. `cargo mutest` uses them all.",
            run.targets.join(", "),
            run.targets_left_out.join(", "),
        ));
    }
    warnings.extend(run.spoiled.clone());
    warnings.extend(by_evidence(report, Finding::Confined, "cannot pass confined, and so cannot judge"));
    warnings.extend(by_evidence(
        report,
        Finding::SetAside,
        "passes under `cargo test` but not here, so it is set aside",
    ));
    warnings.extend(by_evidence(report, Finding::Refused, "may detect less than under `cargo test`"));
    if run.rollbacks > 0 {
        let rebuilds = count(run.rollbacks as usize, "rebuild");
        warnings.push(format!("It took {rebuilds} to withdraw instrumented code that did not compile."));
    }
    warnings
}

/// One sentence for all the tests that have this finding for the same reason.
fn by_evidence(report: &Report, finding: Finding, consequence: &str) -> Vec<String> {
    let mut names = BTreeMap::<&str, Vec<&str>>::new();
    for (_, test) in report.tests_with(finding) {
        names.entry(test.evidence.as_deref().unwrap_or_default()).or_default().push(&test.name);
    }
    let sentence = |(evidence, names): (&str, Vec<&str>)| match names.len() - 1 {
        0 => format!("`{}` {consequence}. {evidence}", names[0]),
        others => format!(
            "`{}` {consequence}. {evidence} The same goes for {}.",
            names[0],
            count(others, "other test")
        ),
    };
    names.into_iter().map(sentence).collect()
}

/// What the score is made of, and what it leaves out.
pub fn notes(report: &Report) -> Vec<String> {
    [
        detections(report),
        by_chance(report),
        unscored(report),
        rebuilding(report),
        not_mutated(report),
        effort::reused(report),
        effort::slow_tests(report),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn detections(report: &Report) -> Option<String> {
    let causes = [KilledHow::Assertion, KilledHow::Panic, KilledHow::Crash, KilledHow::Timeout].map(|how| {
        let detected = report.count_where(|it| it.status.is_detected() && it.killed_how == Some(how));
        (detected, format!("by {}", how.cause()))
    });
    let by_assertions = report.tally().by_assertions();
    Some(format!("Detected: {}. Assertions alone score {by_assertions}.", listed(causes)?))
}

fn by_chance(report: &Report) -> Option<String> {
    let ids =
        Vec::from_iter(report.results().filter(|(_, it)| it.by_chance).map(|(_, it)| it.id.to_string()));
    let named = ids[..ids.len().min(MOST_IDS_NAMED)].join(", ");
    let more = if ids.len() > MOST_IDS_NAMED { " and more" } else { "" };
    let mutants = count(ids.len(), "mutant");
    (!ids.is_empty()).then(|| {
        format!("Killed only by chance, as by hash order or random data: {mutants} ({named}{more}).")
    })
}

fn unscored(report: &Report) -> Option<String> {
    let with =
        |reason| report.count_where(|it| it.status == Status::Ignored && it.ignored_as == Some(reason));
    let reasons_listed = listed([
        (with(IgnoredAs::Skipped), "skipped"),
        (with(IgnoredAs::Accepted), "accepted"),
        (with(IgnoredAs::Unswitchable), "not switchable"),
        (with(IgnoredAs::Withdrawn), "withdrawn"),
        (with(IgnoredAs::Confined), "reached only by tests that are set aside or cannot pass confined"),
        (with(IgnoredAs::Hazardous), "withheld as hazardous"),
    ]);
    let ignored = reasons_listed.map_or("ignored".into(), |reasons| format!("ignored ({reasons})"));
    let tally = report.tally();
    let parts = [(tally.ill_typed, "ill typed"), (tally.ignored, &ignored), (tally.pending, "not judged")];
    Some(format!("Not scored: {}.", listed(parts)?))
}

fn rebuilding(report: &Report) -> Option<String> {
    let rebuilt = report.count_where(|mutant| mutant.rebuilt);
    (rebuilt > 0).then(|| format!("Rebuilt: {}, which no switch reaches.", count(rebuilt, "mutant")))
}

/// Belongs on the score's own line.
pub fn unjudged(report: &Report) -> Option<String> {
    let waiting = report.mutest.need_rebuild + report.count_where(MutantResult::needs_rebuild);
    let verb = if waiting == 1 { "needs" } else { "need" };
    (waiting > 0).then(|| format!("Not judged: {waiting} more, which {verb} `cargo mutest --rebuild`."))
}

fn not_mutated(report: &Report) -> Option<String> {
    let places: usize = report.files.values().map(|file| file.not_mutated.len()).sum();
    (places > 0)
        .then(|| format!("Not mutated: {} that cannot be switched at run time.", count(places, "place")))
}

/// "2 skipped, 1 accepted", without the zeros.
pub fn listed(parts: impl IntoIterator<Item = (usize, impl AsRef<str>)>) -> Option<String> {
    let present = parts.into_iter().filter(|(number, _)| *number > 0);
    let parts: Vec<_> = present.map(|(number, what)| format!("{number} {}", what.as_ref())).collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::sample;

    #[test]
    fn a_whole_run_has_no_warnings() {
        assert_eq!(warnings(&sample::shop()), [""; 0]);
    }

    #[test]
    fn a_partial_run_says_what_is_missing() {
        let mut draft = sample::Draft::of("fn f() { 1 }");
        draft.mutant("1", "2", Status::Pending);
        let mut report = draft.report();
        report.mutest.complete = false;
        report.mutest.rollbacks = 2;
        let (mutants, sources) = Default::default();
        report.mutest.shards = Some(Shards { held: vec![1, 3], count: 3, mutants, sources });
        report.mutest.targets_left_out = vec!["shop doc".into(), "shop test/cli".into()];
        let expected = [
            "This run is incomplete, with 1 mutant not judged. It passes no gate.",
            "This is only a part of the run: shard 1/3, 3/3. `cargo mutest merge` joins the parts.",
            "Judged only by the tests of shop lib. Left out: shop doc, shop test/cli. `cargo mutest` uses them all.",
            "It took 2 rebuilds to withdraw instrumented code that did not compile.",
        ];
        assert_eq!(warnings(&report), expected);
        assert_eq!(notes(&report), ["Not scored: 1 not judged."]);
    }
}
