//! The conditions under which a finished run fails.

use crate::{
    error::{Error, Result},
    report::{MutantResult, Report, Shards, Status, count},
    settings::Percent,
};

pub fn gates(report: &Report, break_at: Option<Percent>) -> Result<()> {
    break_at.map_or(Ok(()), |_| gates_and(report, break_at, || Ok(Vec::new())))
}

/// Also checks another gate, which gives its failures, and names all that fail.
pub fn gates_and(
    report: &Report,
    break_at: Option<Percent>,
    other: impl FnOnce() -> Result<Vec<String>>,
) -> Result<()> {
    if let Some(gap) = gap(report) {
        return Err(Error::Gate(format!("the report is incomplete, so it passes no gate: {gap}")));
    }
    let mut failures: Vec<_> = break_at.and_then(|least| low_score(report, least)).into_iter().collect();
    failures.extend(other()?);
    if failures.is_empty() { Ok(()) } else { Err(Error::Gate(failures.join("\n"))) }
}

/// Why the report does not hold a whole run, if it does not.
pub fn gap(report: &Report) -> Option<String> {
    if report.mutest.spoiled.is_some() {
        return Some("a test stopped passing with no mutant on, so `reset` is missing or falls short".into());
    }
    let interrupted =
        || !report.mutest.complete || report.results().any(|(_, it)| it.status == Status::Pending);
    let missing = report.mutest.shards.as_ref().and_then(missing_shards);
    let ending = report.mutest.time_limit_milliseconds.map_or("was interrupted", |_| "ran out of time");
    missing.or_else(|| interrupted().then(|| format!("its run {ending}")))
}

fn missing_shards(shards: &Shards) -> Option<String> {
    const NAMED: usize = 20;
    let missing = (1..=shards.count).filter(|index| !shards.held.contains(index));
    let names: Vec<_> = missing.take(NAMED + 1).map(|index| format!("{index}/{}", shards.count)).collect();
    match names.as_slice() {
        [] => None,
        [name] => Some(format!("shard {name} is missing")),
        names if names.len() > NAMED => {
            Some(format!("shards {} and more are missing", names[..NAMED].join(", ")))
        }
        names => Some(format!("shards {} are missing", names.join(", "))),
    }
}

fn low_score(report: &Report, Percent(least): Percent) -> Option<String> {
    let confined = report.count_where(MutantResult::is_unconfinable);
    let unswitched = report.count_where(MutantResult::needs_rebuild);
    let detected = report.count_where(|mutant| mutant.status.is_detected());
    let undetected = report.count_where(|mutant| mutant.status.is_undetected()) + confined + unswitched;
    if detected + undetected == 0 {
        let message = || format!("no mutant was judged, so there is no score to hold to `break` at {least}%");
        return (!report.mutest.scope.change_only).then(message);
    }
    // Multiplying first keeps a score such as 29 of 100 exact.
    let score = (detected * 100) as f64 / (detected + undetected) as f64;
    let (shown, undetected) = ((score * 100.0).floor() / 100.0, count(undetected, "mutant"));
    (score < least).then(|| {
        let causes = [
            (confined, "could not be judged confined"),
            (unswitched, "only `cargo mutest --rebuild` can judge"),
        ];
        let present = causes.into_iter().filter(|(number, _)| *number > 0);
        let cause = String::from_iter(present.map(|(number, why)| format!(", counting {number} that {why}")));
        format!(
            "the score of {shown}% is below the `break` threshold of {least}%: {undetected} undetected{cause}"
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::samples::report;
    use mutest_core::mutant::Digest;

    fn failure(report: &Report, least: f64) -> Option<String> {
        let error = gates(report, Some(Percent(least))).err()?;
        assert_eq!(error.exit_code(), 2);
        Some(error.to_string())
    }

    #[test]
    fn a_score_at_the_threshold_holds_and_one_below_fails() {
        for killed in 0..100 {
            let mutants = "a=killed ".repeat(killed) + &"a=survived ".repeat(100 - killed);
            let report = report(&format!("a.rs f: {mutants}b=skipped c=ill-typed"));
            assert_eq!(failure(&report, killed as f64), None);
            assert!(
                failure(&report, killed as f64 + 0.01).unwrap().contains(&format!("of {killed}% is below"))
            );
        }
    }

    #[test]
    fn what_only_a_rebuild_can_judge_counts_as_undetected() {
        let mut report = report("a.rs f: a=killed b=skipped");
        assert_eq!(failure(&report, 100.0), None);
        report.files.get_mut("a.rs").unwrap().mutants[1].ignored_as =
            Some(crate::report::IgnoredAs::Unswitchable);
        assert!(failure(&report, 51.0).unwrap().contains("--rebuild"));
        assert_eq!(failure(&report, 50.0), None);
    }

    #[test]
    fn no_score_passes_only_for_a_change() {
        let mut report = report("a.rs f: a=skipped");
        assert!(failure(&report, 0.0).unwrap().contains("no score"));
        report.mutest.scope.change_only = true;
        assert_eq!(failure(&report, 100.0), None);
    }

    #[test]
    fn an_incomplete_report_passes_no_gate() {
        let whole = report("a.rs f: a=killed");
        let (mut interrupted, mut shard) = (whole.clone(), whole.clone());
        interrupted.mutest.complete = false;
        let digest = Digest::default();
        shard.mutest.shards = Some(Shards { held: vec![1, 3], count: 3, mutants: digest, sources: digest });
        assert!(failure(&interrupted, 0.0).unwrap().contains("interrupted"));
        assert!(failure(&shard, 0.0).unwrap().contains("shard 2/3 is missing"));
        assert_eq!(gates_and(&shard, None, || Ok(Vec::new())).unwrap_err().exit_code(), 2);
        assert!(gates(&shard, None).is_ok());
    }
}
