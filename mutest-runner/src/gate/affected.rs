//! The mutants whose verdicts a change can affect.

use crate::{
    campaign::{Campaign, Test},
    change::{Changed, Impact, Versions},
    index::{ItemId, ItemKind},
    report::{MutantResult, Report},
};
use mutest_core::mutant::{Catalog, Id, Location, Mutant};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashMap, HashSet};

/// Where the change keeps behaviour, mutants that only share a test with it are judged again up to this many.
const MOST_DISTANT: usize = 100;

/// Which tests reach which mutants.
#[derive(Default, Serialize, Deserialize)]
pub struct Reach {
    pub tests: Vec<Test>,
    /// Indices into `tests`.
    pub mutants: HashMap<Id, Vec<usize>>,
}

impl Reach {
    pub fn traced_by(campaign: &Campaign) -> Self {
        let mutants = campaign.mutants().map(|mutant| (mutant.id, campaign.tests_reaching(mutant).collect()));
        Self { tests: campaign.tests().to_vec(), mutants: mutants.collect() }
    }

    pub fn of(&self, mutant: Id) -> impl Iterator<Item = &Test> {
        self.mutants.get(&mutant).into_iter().flatten().map(|&index| &self.tests[index])
    }
}

pub struct Affected<'a> {
    impact: Impact,
    /// The base's tests whose own code has changed, and not only a type or a function that they name.
    edited_tests: Changed,
    /// The base's.
    catalogs: &'a [Catalog],
    /// The mutants in changed code.
    pub before: HashSet<Id>,
    pub after: HashSet<Id>,
    /// What the base's changed functions call, however indirectly, and their callers with what these call.
    near: BTreeSet<ItemId>,
    /// Every changed function was compared with the base, and none differs.
    pub keeps_behaviour: bool,
}

/// The base's mutants outside the changed code that may have lost their kill.
#[derive(Default)]
pub struct AtRisk {
    pub mutants: HashSet<Id>,
    /// How many more only share a test with the change.
    pub left_out: usize,
}

impl<'a> Affected<'a> {
    pub fn new(versions: &Versions, [before, after]: [&'a [Catalog]; 2]) -> Self {
        let (impact, edited_tests) = (versions.impact([before, after]), versions.impact_on_tests().before);
        let graph = impact.before.graph();
        let functions = Vec::from_iter(
            graph.ids().filter(|&id| graph[id].kind == ItemKind::Function && !graph[id].scope.is_test_code),
        );
        let is_changed = |id: &ItemId| impact.before.items.contains(id);
        let mut open = Vec::from_iter(functions.iter().copied().filter(is_changed));
        let mut near = BTreeSet::new();
        while let Some(function) = open.pop() {
            if near.insert(function) {
                open.extend(graph.called_by(function));
            }
        }
        for &caller in &functions {
            let called = graph.called_by(caller);
            if called.iter().any(is_changed) {
                near.extend(called.into_iter().chain([caller]));
            }
        }
        let [in_before, in_after] =
            [(before, &impact.before), (after, &impact.after)].map(|(catalogs, changed)| {
                mutants(catalogs).filter(|it| changed.holds(&it.file, it.location)).map(|it| it.id).collect()
            });
        Self {
            impact,
            edited_tests,
            catalogs: before,
            before: in_before,
            after: in_after,
            near,
            keeps_behaviour: false,
        }
    }

    /// Whether no test can end differently.
    pub fn is_nothing(&self) -> bool {
        self.before.is_empty()
            && self.after.is_empty()
            && self.impact.inputs.is_empty()
            && !self.impact.touches_tests()
    }

    /// False for a change that only adds code and the tests that reach it.
    pub fn needs_base(&self, now: &Reach) -> bool {
        !self.impact.inputs.is_empty()
            || self.impact.may_weaken_tests()
            || !self.before.is_empty()
            || self.after.iter().flat_map(|&id| now.of(id)).any(|test| !self.impact.after.holds_test(test))
    }

    /// Whether the change edits this test of the working tree, or something that it may rest on.
    pub fn has_edited(&self, test: &Test) -> bool {
        !self.impact.inputs.is_empty() || self.impact.after.holds_test(test)
    }

    /// Whether the test that killed this mutant of the base is edited or gone.
    pub fn has_weaker_killer(&self, mutant: &MutantResult, base: &Reach, now: &Reach) -> bool {
        base.of(mutant.id).filter(|test| mutant.killed_by.contains(&test.id())).any(|test| {
            !self.impact.inputs.is_empty()
                || self.edited_tests.holds_test(test)
                || now.tests.iter().all(|other| other.identity() != test.identity())
        })
    }

    /// Whether this code of the base is changed, or calls or is called by code that is.
    pub fn is_near(&self, file: &str, place: Location) -> bool {
        self.impact.before.graph().at(file, place).any(|id| self.near.contains(&id))
    }

    /// With `verdicts`, only a mutant's killer counts.
    pub fn at_risk(&self, base: &Reach, now: &Reach, verdicts: Option<&Report>) -> AtRisk {
        let touched_before = self.before.iter().flat_map(|&id| base.of(id));
        let touched: HashSet<_> =
            touched_before.chain(self.after.iter().flat_map(|&id| now.of(id))).map(Test::identity).collect();
        let edited: HashSet<_> =
            base.tests.iter().filter(|test| self.impact.before.holds_test(test)).map(Test::id).collect();
        let results: HashMap<_, _> =
            verdicts.into_iter().flat_map(Report::results).map(|(_, it)| (it.id, it)).collect();
        let (mut at_risk, mut distant) = (HashSet::new(), Vec::new());
        for mutant in mutants(self.catalogs).filter(|mutant| !self.before.contains(&mutant.id)) {
            let still: HashSet<_> = now.of(mutant.id).map(Test::identity).collect();
            let is_near = self.is_near(&mutant.file, mutant.location);
            let is_lost = |test: &Test| {
                !self.impact.inputs.is_empty()
                    || edited.contains(&test.id())
                    || !still.contains(&test.identity())
            };
            let is_touched = |test: &Test| touched.contains(&test.identity());
            let may_kill =
                |test: &&Test| results.get(&mutant.id).is_none_or(|it| it.killed_by.contains(&test.id()));
            if base.of(mutant.id).filter(may_kill).any(|test| is_lost(test) || (is_near && is_touched(test)))
            {
                at_risk.insert(mutant.id);
            } else if !is_near && base.of(mutant.id).any(is_touched) {
                distant.push((mutant.id, base.of(mutant.id).filter(may_kill).any(is_touched)));
            }
        }
        if self.keeps_behaviour && distant.len() > MOST_DISTANT {
            return AtRisk { mutants: at_risk, left_out: distant.len() };
        }
        at_risk.extend(distant.into_iter().filter_map(|(id, is_at_risk)| is_at_risk.then_some(id)));
        AtRisk { mutants: at_risk, left_out: 0 }
    }
}

fn mutants(catalogs: &[Catalog]) -> impl Iterator<Item = &Mutant> {
    catalogs.iter().flat_map(|catalog| &catalog.mutants)
}
