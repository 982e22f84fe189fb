//! What changed tests reach now, and what they reached at the merge base.

use super::{
    Engine,
    asked::{Change, Since},
};
use crate::{
    campaign::{Campaign, Test},
    change::still_there,
    error::Result,
    events::{Note, Warning},
};
use mutest_core::mutant::{Id, Mutant};
use std::collections::HashSet;

impl Engine {
    /// If the merge base cannot be traced, any code may have lost a test.
    pub(super) fn reached_by_changed_tests(&self, change: &Change) -> Result<HashSet<Id>> {
        let Some(since) = &change.since else { return Ok(HashSet::new()) };
        let (campaign, frontend) = (self.trace()?, &self.workspace.frontend);
        let now = reached_by(campaign, |test| since.tests.after.holds_test(test));
        let mut reached = HashSet::from_iter(now.iter().map(|mutant| mutant.id));
        if since.tests.may_weaken_tests() {
            let commit = since.changeset.commit.to_string();
            frontend.tell(Note::TracingBase { commit: commit.clone() });
            match self.reached_at_base(since) {
                Err(error) if error.is_projects_fault() => {
                    frontend.tell(Warning::BaseNotTraced { commit, cause: error.headline() });
                    reached.extend(campaign.mutants().map(|mutant| mutant.id));
                }
                before => reached.extend(before?),
            }
        }
        Ok(reached)
    }

    fn reached_at_base(&self, since: &Since) -> Result<HashSet<Id>> {
        let now = self.trace()?;
        let Some(base) = self.at_base(&since.changeset)? else { return Ok(HashSet::new()) };
        let present: HashSet<_> = now.tests().iter().map(Test::identity).collect();
        let is_changed =
            |test: &Test| since.tests.before.holds_test(test) || !present.contains(&test.identity());
        Ok(still_there(&reached_by(base.trace()?, is_changed), &now.catalogs))
    }
}

fn reached_by(campaign: &Campaign, is_changed: impl Fn(&Test) -> bool) -> Vec<&Mutant> {
    let changed = Vec::from_iter(campaign.tests().iter().map(is_changed));
    campaign.mutants().filter(|mutant| campaign.tests_reaching(mutant).any(|test| changed[test])).collect()
}
