//! Judges by rebuilding the new logic that no switch reaches, and nothing else, as each mutant costs a build.

use crate::{
    commands::{project::Project, rebuilt::judge_by_rebuilding},
    error::Result,
    gate::Review,
    pipeline::Rebuild,
    report::{MutantResult, Report},
};
use mutest_core::mutant::Id;
use std::collections::HashSet;

pub struct OutOfReach<'r, 'a> {
    project: &'r Project,
    review: &'r Review<'a>,
    /// The withheld mutants that may be needed. The verdicts of the others decide which are.
    pub candidates: HashSet<Id>,
}

impl<'r, 'a> OutOfReach<'r, 'a> {
    pub fn new(project: &'r Project, review: &'r Review<'a>) -> Self {
        Self { project, review, candidates: review.withheld_from_new_logic() }
    }
}

impl Rebuild for OutOfReach<'_, '_> {
    fn judge(&self, report: &mut Report) -> Result<()> {
        let needed = self.review.in_unjudged_logic(report);
        let is_needed = |mutant: &MutantResult| needed.contains(&mutant.id);
        for file in report.files.values_mut() {
            file.mutants.retain(|mutant| is_needed(mutant) || !self.candidates.contains(&mutant.id));
        }
        report.mutest.scope.rebuild = !needed.is_empty();
        judge_by_rebuilding(self.project, report, is_needed)
    }
}
