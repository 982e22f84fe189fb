//! The score that a whole run would have, from one that its time limit cut short.

use super::{MutantResult, Report, Status, tally::Tally, words::count};

/// The normal quantile for 95% confidence.
const Z: f64 = 1.96;

/// In percent.
#[derive(Debug, PartialEq)]
struct Estimate {
    score: f64,
    low: f64,
    high: f64,
    sample: usize,
}

/// `None` unless time ran out.
pub fn sentence(report: &Report) -> Option<String> {
    let limit = report.mutest.time_limit_milliseconds.filter(|_| !report.mutest.complete)? as f64 / 1000.0;
    Some(match estimate(report) {
        Some(Estimate { score, low, high, sample }) => format!(
            "Estimated score: {score:.1}% (95% interval {:.1}% to {:.1}%), from a sample of {} in {limit} s.",
            (low * 10.0).floor() / 10.0,
            (high * 10.0).ceil() / 10.0,
            count(sample, "mutant"),
        ),
        None => format!(
            "There is no estimate, as no test judged a mutant within {limit} s. \
             Building and tracing count too; the next run goes on from this build."
        ),
    })
}

/// Unreached mutants and reused verdicts are known in full, so only the rest is a sample.
fn estimate(report: &Report) -> Option<Estimate> {
    let is_drawn = |mutant: &&MutantResult| {
        !mutant.reused && (mutant.status == Status::Survived || mutant.tests_completed > 0)
    };
    let drawn: Vec<_> = report.results().map(|(_, mutant)| mutant).filter(is_drawn).collect();
    let (all, sample) = (report.tally(), Tally::of(drawn.iter().copied()));
    let size = (sample.scored() > 0).then_some(sample.scored() as f64)?;
    // Some of the waiting mutants would turn out to have no place in a score.
    let waiting = all.pending as f64 * size / drawn.len() as f64;
    let (share, population) = (sample.detected() as f64 / size, size + waiting);
    // Wilson's interval, narrowed as the sample takes up more of the population.
    let spread = Z * Z * waiting / (population - 1.0).max(1.0) / size;
    let bound = |side: f64| {
        // Half a mutant further out, as a small sample moves in whole ones.
        let share = (share + side * 0.5 / size).clamp(0.0, 1.0);
        let margin = (spread * share * (1.0 - share) + spread * spread / 4.0).sqrt();
        (share + spread / 2.0 + side * margin) / (1.0 + spread)
    };
    let score = |share: f64| {
        let further = (share * population - sample.detected() as f64).clamp(0.0, waiting);
        100.0 * (all.detected() as f64 + further) / (all.scored() as f64 + waiting)
    };
    let [low, high] = [-1.0, 1.0].map(bound).map(score);
    Some(Estimate { score: score(share), low, high, sample: sample.scored() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::sample::Draft;

    fn report(statuses: &[(Status, usize)]) -> Report {
        let mut draft = Draft::of("1");
        for status in statuses.iter().flat_map(|&(status, number)| vec![status; number]) {
            draft.mutant("1", "2", status).tests_completed = status.is_detected().into();
        }
        let mut report = draft.report();
        (report.mutest.complete, report.mutest.time_limit_milliseconds) = (false, Some(2500));
        report
    }

    #[test]
    fn unreached_mutants_count_once_and_are_no_part_of_the_sample() {
        use Status::*;
        let cut = report(&[(NoCoverage, 100), (Killed, 8), (Survived, 2), (Pending, 90)]);
        let expected =
            "Estimated score: 40.0% (95% interval 22.7% to 48.2%), from a sample of 10 mutants in 2.5 s.";
        assert_eq!(sentence(&cut).unwrap(), expected);
        assert!(sentence(&report(&[(NoCoverage, 3), (Pending, 9)])).unwrap().contains("no estimate"));
    }

    #[test]
    fn the_interval_holds_the_true_score_in_at_least_95_samples_of_100() {
        let mut random = fastrand::Rng::with_seed(14);
        for (killed, size) in [(50, 20), (90, 30), (70, 80)] {
            let mut is_killed: Vec<_> = (0..100).map(|number| number < killed).collect();
            let holds = |_: &usize| {
                random.shuffle(&mut is_killed);
                let hits = is_killed[..size].iter().filter(|it| **it).count();
                let cut =
                    [(Status::Killed, hits), (Status::Survived, size - hits), (Status::Pending, 100 - size)];
                let Estimate { low, high, .. } = estimate(&report(&cut)).unwrap();
                (low..=high).contains(&killed.into())
            };
            let held = (0..300).filter(holds).count();
            assert!(held >= 285, "{held} of 300 for {killed}%");
        }
    }
}
