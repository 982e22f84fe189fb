//! Finds the survivors of a run that tests have come to kill since.

use super::{Engine, Rejudged, Target};
use crate::{
    cache::CacheFile,
    error::Result,
    events::Step,
    output,
    report::{MutantResult, Report},
};
use mutest_core::mutant::{Digest, Id};
use std::collections::{BTreeMap, HashSet};

impl Engine {
    /// The report itself cannot tell later, as `--mutant` renews its tests but not all its verdicts.
    pub(super) fn remember_sources(&self, report: &Report) {
        if report.results().any(|(_, mutant)| mutant.status.is_undetected()) {
            self.sources_file(report).write(&self.sources_digest(), &self.workspace.frontend);
        }
    }

    /// They are judged again only if the sources are known to have changed since the run.
    pub(super) fn killed_since(
        &self,
        report: &Report,
        survivors: &[(&str, &MutantResult)],
    ) -> Result<HashSet<Id>> {
        let has_changed =
            self.sources_file(report).read().is_some_and(|then: Digest| then != self.sources_digest());
        // The tests that a filter kept from the run's mutants must not meet them here.
        if !has_changed || !report.mutest.scope.test_arguments.is_empty() {
            return Ok(HashSet::new());
        }
        self.workspace.frontend.tell(Step::JudgingAgain { survivors: survivors.len() });
        let targets = survivors.iter().map(|(file, mutant)| Target::reported(report, file, mutant));
        let rerun = self.rerun(targets.collect(), None);
        self.cancellation().check()?;
        // A search needs no passing tests.
        let rerun =
            rerun.inspect_err(|error| output::log(format_args!("to keep every survivor, as {error}")));
        let outcomes = rerun.into_iter().flat_map(|it| it.outcomes);
        let killed =
            outcomes.filter(|(_, it)| matches!(it, Rejudged::Judged(status) if status.is_detected()));
        Ok(killed.map(|(target, _)| target.id).collect())
    }

    /// A run is known by its timings.
    fn sources_file(&self, report: &Report) -> CacheFile {
        let run = Digest::of([format!("{:?}", report.mutest.milliseconds)]);
        CacheFile::new(self.workspace.build_directory().join("judged-sources"), run)
    }

    fn sources_digest(&self) -> Digest {
        Digest::of(BTreeMap::from_iter(self.workspace.index.texts()).into_values())
    }
}
