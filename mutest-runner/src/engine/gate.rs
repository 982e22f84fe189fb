//! Judges what a change can affect, on both sides where it must.

use super::{
    Engine,
    base::{Base, BaseVerdicts},
    compare::Effort,
};
use crate::{
    baseline,
    change::{ChangedFile, Changeset, Versions, git::Commit},
    compare::{Calls, Compared, Comparison, Patience},
    error::Result,
    events::Note,
    gate::{
        Affected, AtRisk, FindingKind, GateFinding, LostKill, Policy, Reach, Review, Side, evidence, grouped,
    },
    pipeline::Judging,
    policy::plan::Plan,
    report::{MutantResult, Report, review},
};
use mutest_core::mutant::{Id, Mutant};
use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

/// The gate runs on every change, so it searches less than `compare` does.
const EFFORT: Effort =
    Effort { time: Duration::from_secs(45), patience: Patience { settled: 2, unsettled: 6 } };

pub struct GateRequest<'a> {
    pub revision: &'a str,
    pub policy: Policy,
}

pub struct Gated {
    pub commit: Commit,
    /// Of what was judged in the working tree.
    pub report: Report,
    pub findings: Vec<GateFinding>,
}

/// What was judged on both sides.
struct Judged<'a> {
    base: &'a Base<'a>,
    affected: &'a Affected<'a>,
    before: &'a Report,
    /// The base's, and the working tree's.
    reach: [Reach; 2],
}

impl Judged<'_> {
    fn has_weaker_killer(&self, mutant: &MutantResult) -> bool {
        self.affected.has_weaker_killer(mutant, &self.reach[0], &self.reach[1])
    }

    /// The present ids of those that the changed code may have made equivalent. Where the killer has changed
    /// too, the search must have shown at the base that it can see the mutant.
    fn lost_to_the_code(&self, lost: &[LostKill], comparison: &Comparison) -> HashSet<Id> {
        let results: HashMap<_, _> = self.before.results().map(|(file, it)| (it.id, (file, it))).collect();
        let is_candidate = |lost: &&LostKill| {
            results.get(&lost.before).is_some_and(|(file, was)| {
                self.affected.is_near(file, was.location)
                    && (comparison.detected[0].contains(&was.id) || !self.has_weaker_killer(was))
            })
        };
        lost.iter().filter(is_candidate).map(|lost| lost.after).collect()
    }

    /// Code that is rewritten has new mutants, so a test that is weakened with it would lose no kill by name.
    /// A file that is new may hold the code of any other.
    fn may_hide_weaker_tests(&self, file: &str, report: &Report) -> bool {
        let is_known = self.before.files.contains_key(file);
        let changed = |report, ids: &HashSet<Id>| {
            let own = Report::results(report)
                .filter(|(path, it)| (*path == file || !is_known) && ids.contains(&it.id));
            Vec::from_iter(own.map(|(_, mutant)| mutant))
        };
        let (before, now) =
            (changed(self.before, &self.affected.before), changed(report, &self.affected.after));
        // No kill can be lost of a kind of mutant that the old code did not have.
        let counts = |it: &&&MutantResult| {
            it.status.is_undetected() && before.iter().any(|old| old.operator == it.operator)
        };
        let undetected = |mutants: &[&MutantResult]| mutants.iter().filter(counts).count();
        before.iter().any(|mutant| self.has_weaker_killer(mutant)) && undetected(&now) > undetected(&before)
    }
}

impl Engine {
    pub fn gate(&mut self, request: &GateRequest) -> Result<Gated> {
        let changeset = Changeset::since(request.revision, &self.workspace)?;
        let mut gated = self.gate_widely(&changeset, request.policy)?;
        let findings = gated.findings.iter().map(|finding| finding.for_report(request.policy));
        gated.report.mutest.review.get_or_insert_default().findings = findings.collect();
        self.remember_sources(&gated.report);
        Ok(gated)
    }

    pub(super) fn gate_change(&self, changeset: &Changeset) -> Result<Gated> {
        let changes = &changeset.files;
        self.prepare_out()?;
        let accepted = self.accepted()?;
        let base = Base::export(self, changeset)?;
        let catalogs = [base.list()?, self.list()?];

        let others = self.uninstrumented(changes)?;
        let old_texts = others.iter().filter_map(|it| Some((&*it.old_path, it.old_text.as_deref()?)));
        let new_texts = others.iter().filter_map(|it| Some((&*it.path, it.new_text.as_deref()?)));
        let sides = [
            Side { catalogs: catalogs[0], others: old_texts.collect() },
            Side { catalogs: catalogs[1], others: new_texts.collect() },
        ];
        let mut review = Review::new(changes, &self.settings, sides);
        let mut affected = Affected::new(&Versions::new(&self.workspace.index, changes), catalogs);
        let (withheld, mut known) = (review.withheld_from_new_logic(), base.recall());
        let mut builds = vec![(self, Some(&withheld))];
        if known.reach.is_none() && affected.needs_base(&Reach::default()) {
            builds.extend(base.engine.as_ref().map(|engine| (engine, None)));
        }
        let mut comparison = self.building_ahead(&builds, |start| {
            self.search_for_differences(&base, &|_| true, Calls::NearFirst, EFFORT, start)
        })?;
        review.compared = comparison.answered_places();
        affected.keeps_behaviour = comparison.functions.iter().all(Compared::has_no_difference);

        let (mut report, now) = self.judge_affected(&review, &affected, &withheld, &base, &mut known)?;
        report.mutest.scope.change_only = true;
        self.conclude(&mut report, &accepted);
        self.cancellation().check()?;
        let reach = [known.reach.take().unwrap_or_default(), now];
        let judged = Judged { base: &base, affected: &affected, before: &base.report(known)?, reach };
        let findings = match report.mutest.complete {
            true => grouped(self.findings(&review, &judged, &mut comparison, &mut report)?),
            false => Vec::new(),
        };
        report.mutest.review =
            Some(review::Review { findings: Vec::new(), differences: comparison.for_report() });
        Ok(Gated { commit: changeset.commit.clone(), report, findings })
    }

    /// One for each mutant and difference. It notes in the report what the search finds.
    fn findings(
        &self,
        review: &Review,
        judged: &Judged,
        comparison: &mut Comparison,
        report: &mut Report,
    ) -> Result<Vec<GateFinding>> {
        let Judged { base, affected, before, reach: [_, now] } = judged;
        let (mut findings, lost_kills) =
            review.findings(before, report, &|mutant| judged.has_weaker_killer(mutant))?;
        findings.extend(self.dropped_packages(base)?);
        let may_be_equivalent = judged.lost_to_the_code(&lost_kills, comparison);
        let lost = self.repeated(lost_kills, base, before)?;
        findings.retain(|it| it.kind != FindingKind::Lost || lost.contains(&it.mutants[0]));
        self.call_directly(comparison, base, EFFORT, |it| evidence::has_gap_in(&findings, it))?;
        let excusable = findings.iter_mut().filter(|it| !judged.may_hide_weaker_tests(&it.file, report));
        evidence::excuse_kept_behaviour(excusable, comparison);
        // A difference that a test notices is not reproduced, and is no doubt to report.
        findings.extend(evidence::not_compared(comparison));
        self.reproduce_unnoticed(comparison, base, affected, now)?;
        evidence::add_differences(&mut findings, comparison);
        evidence::join_uncalled_functions(&mut findings, self.list()?, now);

        let untested =
            findings.iter().filter(|it| it.kind == FindingKind::Untested).flat_map(|it| &it.mutants);
        let wanted = untested.chain(may_be_equivalent.intersection(&lost)).copied().collect();
        report.mutest.suggestions = self.search_for_tests(report, &wanted)?;
        evidence::weigh_search(&mut findings, report, &may_be_equivalent);
        Ok(findings)
    }

    fn judge_affected(
        &self,
        review: &Review,
        affected: &Affected,
        withheld: &HashSet<Id>,
        base: &Base,
        known: &mut BaseVerdicts,
    ) -> Result<(Report, Reach)> {
        if affected.is_nothing() && withheld.is_empty() {
            return Ok((
                self.skip(Plan::new(self.list()?, &self.settings, &|_| false, None)),
                Reach::default(),
            ));
        }
        let catalogs = &self.build_admitting(&|_| true, Some(withheld))?.catalogs;
        let now = Reach::traced_by(self.trace()?);
        let mut at_risk = AtRisk::default();
        if affected.needs_base(&now) {
            let untraced = self.at_risk_without_trace(base)?;
            let changed = &affected.before | &untraced;
            base.learn(known, |reach| &affected.at_risk(reach, &now, None).mutants | &changed)?;
            if let Some(reach) = &known.reach {
                at_risk = affected.at_risk(reach, &now, known.verdicts.as_ref());
            }
            at_risk.mutants.extend(untraced);
        }
        if at_risk.left_out > 0 {
            self.workspace.frontend.tell(Note::DistantMutants(at_risk.left_out));
        }
        let is_asked = |it: &Mutant| {
            [&affected.after, &at_risk.mutants, withheld].iter().any(|ids| ids.contains(&it.id))
        };
        let mut plan = Plan::new(catalogs, &self.settings, &is_asked, None);
        if let Some(verdicts) = &known.verdicts {
            plan.former_kills = baseline::former_kills(verdicts, catalogs);
        }
        let last = self.last_report_if_any(None).ok().flatten();
        let mut report =
            self.judge(plan, Judging { earlier: known.verdicts.as_ref().or(last.as_ref()), audit: false })?;
        if !self.settings.rebuild {
            self.rebuild_new_logic(&mut report, review, withheld)?;
        }
        Ok((report, now))
    }

    /// No trace shows which tests the mutants of the `rebuild` setting rest on, so any weaker test may lose them.
    fn at_risk_without_trace(&self, base: &Base) -> Result<HashSet<Id>> {
        let impact = || Versions::new(&self.workspace.index, &base.changeset.files).impact_on_tests();
        if !self.settings.rebuild || !impact().may_weaken_tests() {
            return Ok(HashSet::new());
        }
        let mutants = base.list()?.iter().flat_map(|catalog| &catalog.mutants);
        Ok(mutants.filter(|it| it.switching.withdrawn).map(|it| it.id).collect())
    }

    /// Each costs a build, so it takes only the mutants of lines on which no other was judged.
    fn rebuild_new_logic(&self, report: &mut Report, review: &Review, withheld: &HashSet<Id>) -> Result<()> {
        let needed = review.in_unjudged_logic(report);
        let is_needed = |mutant: &MutantResult| needed.contains(&mutant.id);
        for file in report.files.values_mut() {
            file.mutants.retain(|mutant| is_needed(mutant) || !withheld.contains(&mutant.id));
        }
        report.mutest.scope.rebuild = !needed.is_empty();
        self.judge_by_rebuilding(report, is_needed)
    }

    /// The changed files of production code that have no catalog. With `-p`, those of other packages are only named.
    fn uninstrumented<'a>(&self, changes: &'a [ChangedFile]) -> Result<Vec<&'a ChangedFile>> {
        let (workspace, listed) = (&self.workspace, self.list()?);
        let behind_macros = workspace.index.files_behind_macros(changes.iter().map(|it| &*it.path));
        let outside = self.code_outside_members(changes);
        let is_asked = |file: &&ChangedFile| {
            let is_outside = outside.contains(&file.path);
            if self.leaves_out(&file.path) || is_outside && workspace.has_chosen_packages {
                workspace.frontend.tell(Note::ChangeNotSelected(file.path.clone()));
                return false;
            }
            is_outside
                || workspace.crate_with_code(&file.path).is_some()
                || behind_macros.contains(&*file.path)
        };
        Ok(changes
            .iter()
            .filter(|file| listed.iter().all(|it| it.file != file.path))
            .filter(is_asked)
            .collect())
    }
}
