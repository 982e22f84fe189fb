//! Where a run's time went, and what it was spared.

use super::{Performance, Report, Timings, words::count};
use std::cmp::Reverse;

const FEW_TESTS: usize = 3;
/// Below this, a quicker test would save nothing that anyone notices.
const NOTICEABLE_MILLISECONDS: u64 = 1000;

impl Report {
    /// Keeps Stryker's field in step with ours.
    pub(crate) fn set_timings(&mut self, timings: Timings) {
        let Timings { build: setup, trace: initial_run, judge: mutation } = timings;
        (self.mutest.milliseconds, self.performance) =
            (timings, Some(Performance { setup, initial_run, mutation }));
    }
}

pub fn reused(report: &Report) -> Option<String> {
    let reused = report.count_where(|mutant| mutant.reused);
    (reused > 0).then(|| format!("Reused: {} from earlier runs.", count(reused, "verdict")))
}

/// Names the fewest tests that take most of the time, if that is far beyond their share.
pub fn slow_tests(report: &Report) -> Option<String> {
    let mut tests: Vec<_> = report.tests().map(|(_, test)| (test.judging_milliseconds, &test.name)).collect();
    tests.sort_by_key(|&(time, _)| Reverse(time));
    let time_of = |number: usize| tests.iter().take(number).map(|(time, _)| time).sum::<u64>();
    let total = Some(time_of(tests.len())).filter(|&total| total >= NOTICEABLE_MILLISECONDS)?;
    let few = (1..=FEW_TESTS).find(|&number| time_of(number) * 2 > total)?;
    let is_beyond_their_share = time_of(few) * tests.len() as u64 * 2 > total * few as u64 * 3;
    let named = tests[..few].iter().map(|(time, name)| format!("`{name}` ({}%)", time * 100 / total));
    (is_beyond_their_share && few * 2 <= tests.len())
        .then(|| format!("Most of the judging time went to {}.", Vec::from_iter(named).join(", ")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::sample;

    #[test]
    fn tests_are_named_only_where_a_few_take_most_of_a_noticeable_time() {
        let note = |times: &[u64]| {
            let mut report = sample::shop();
            let mut file = report.test_files.pop_first().unwrap().1;
            let test = |(number, &judging_milliseconds): (usize, &u64)| crate::report::TestResult {
                name: format!("t{number}"),
                judging_milliseconds,
                ..file.tests[0].clone()
            };
            file.tests = times.iter().enumerate().map(test).collect();
            report.test_files = [("tests/it.rs".into(), file)].into();
            slow_tests(&report)
        };
        assert_eq!(note(&[100, 1800, 100]).unwrap(), "Most of the judging time went to `t1` (90%).");
        assert!(note(&[900, 50, 50, 800, 100, 100]).unwrap().ends_with("`t0` (45%), `t3` (40%)."));
        for even_or_brief in [&[1100, 900][..], &[700, 700, 600], &[5000], &[900, 1, 1], &[500; 20]] {
            assert_eq!(note(even_or_brief), None);
        }
    }
}
