//! Counts and scores.

use super::{KilledHow, MutantResult, Report, Status};
use serde::Serialize;
use std::{cmp::Reverse, fmt};

/// How many mutants have each status.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub killed: usize,
    pub timed_out: usize,
    pub survived: usize,
    pub not_reached: usize,
    pub ill_typed: usize,
    pub ignored: usize,
    pub pending: usize,
    /// Those of the killed that failed an assertion.
    pub asserted: usize,
}

impl Tally {
    pub fn of<'a>(mutants: impl IntoIterator<Item = &'a MutantResult>) -> Self {
        let mut tally = Self::default();
        for mutant in mutants {
            *match mutant.status {
                Status::Killed => &mut tally.killed,
                Status::Timeout => &mut tally.timed_out,
                Status::Survived => &mut tally.survived,
                Status::NoCoverage => &mut tally.not_reached,
                Status::CompileError => &mut tally.ill_typed,
                Status::Ignored => &mut tally.ignored,
                Status::Pending => &mut tally.pending,
            } += 1;
            let asserted = mutant.status == Status::Killed && mutant.killed_how == Some(KilledHow::Assertion);
            tally.asserted += usize::from(asserted);
        }
        tally
    }

    pub fn detected(&self) -> usize {
        self.killed + self.timed_out
    }

    pub fn undetected(&self) -> usize {
        self.survived + self.not_reached
    }

    pub fn scored(&self) -> usize {
        self.detected() + self.undetected()
    }

    pub fn score(&self) -> Share {
        self.share(self.detected())
    }

    pub fn reached(&self) -> Share {
        self.share(self.detected() + self.survived)
    }

    /// The score if only failed assertions counted.
    pub fn by_assertions(&self) -> Share {
        self.share(self.asserted)
    }

    fn share(&self, part: usize) -> Share {
        Share { part, whole: self.scored() }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Share {
    part: usize,
    whole: usize,
}

impl Share {
    pub fn percent(self) -> Option<f64> {
        (self.whole > 0).then(|| 100.0 * self.part as f64 / self.whole as f64)
    }
}

impl fmt::Display for Share {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(mut percent) = self.percent() else { return formatter.write_str("-") };
        // Rounding must not turn "nearly all" into "all", or "a few" into "none".
        if 0 < self.part && self.part < self.whole {
            percent = percent.clamp(0.1, 99.9);
        }
        write!(formatter, "{percent:.1}%")
    }
}

/// Where a score stands against the report's thresholds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    High,
    Middling,
    Low,
    Unscored,
}

impl Report {
    /// The percentage, from 0 to 100, of the scored mutants that tests detected.
    /// `None` if no mutant was scored.
    pub fn score(&self) -> Option<f64> {
        self.tally().score().percent()
    }

    pub(super) fn tally(&self) -> Tally {
        Tally::of(self.results().map(|(_, mutant)| mutant))
    }

    /// The files that have mutants, by path.
    pub(super) fn file_tallies(&self) -> Vec<(&str, Tally)> {
        let mutated = self.files.iter().filter(|(_, file)| !file.mutants.is_empty());
        mutated.map(|(path, file)| (&**path, Tally::of(&file.mutants))).collect()
    }

    /// The files that have mutants, those with the most undetected ones first.
    pub(super) fn neediest_files(&self) -> Vec<(&str, Tally)> {
        let mut files = self.file_tallies();
        files.sort_by_key(|(_, tally)| (Reverse(tally.undetected()), tally.detected()));
        files
    }

    pub(super) fn grade(&self, tally: &Tally) -> Grade {
        match tally.score().percent() {
            Some(score) if score >= self.thresholds.high.into() => Grade::High,
            Some(score) if score >= self.thresholds.low.into() => Grade::Middling,
            Some(_) => Grade::Low,
            None => Grade::Unscored,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::sample;

    #[test]
    fn only_detected_and_undetected_mutants_are_scored() {
        let tally = sample::shop().tally();
        assert_eq!((tally.detected(), tally.scored()), (3, 10));
        let shares = [tally.score(), tally.reached(), tally.by_assertions()].map(|share| share.to_string());
        assert_eq!(shares, ["30.0%", "80.0%", "10.0%"]);
        assert_eq!(sample::shop().score(), Some(30.0));
    }

    #[test]
    fn a_run_without_scored_mutants_has_no_score() {
        let mut draft = sample::Draft::of("fn f() { 1 }");
        draft.mutant("1", "2", Status::CompileError);
        assert_eq!(draft.report().score(), None);
    }

    #[test]
    fn rounding_never_claims_all_or_none() {
        let shown = |part| Share { part, whole: 30_000 }.to_string();
        assert_eq!([0, 1, 20_000, 29_999, 30_000].map(shown), ["0.0%", "0.1%", "66.7%", "99.9%", "100.0%"]);
    }
}
