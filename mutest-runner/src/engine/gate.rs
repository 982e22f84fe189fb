//! Judges what a change can affect, on both sides where it must.

use super::{
    Engine,
    base::{Base, BaseVerdicts},
};
use crate::{
    baseline,
    change::{ChangedFile, Changeset, Versions, git::Commit},
    error::Result,
    events::Note,
    gate::{Affected, AtRisk, FindingKind, GateFinding, Policy, Reach, Review, Side, grouped},
    pipeline::Judging,
    policy::plan::Plan,
    report::{MutantResult, Report, review},
};
use mutest_core::mutant::{Id, Mutant};
use std::collections::HashSet;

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

impl Engine {
    pub fn gate(&self, request: &GateRequest) -> Result<Gated> {
        let changeset = Changeset::since(request.revision, &self.workspace.root)?;
        let changes = &changeset.files;
        self.prepare_out()?;
        let accepted = self.accepted()?;
        let base = Base::export(self, &changeset)?;
        let catalogs = [base.list()?, self.list()?];

        let others = self.uninstrumented(changes)?;
        let old_texts = others.iter().filter_map(|it| Some((&*it.old_path, it.old_text.as_deref()?)));
        let new_texts = others.iter().filter_map(|it| Some((&*it.path, it.new_text.as_deref()?)));
        let sides = [
            Side { catalogs: catalogs[0], others: old_texts.collect() },
            Side { catalogs: catalogs[1], others: new_texts.collect() },
        ];
        let review = Review::new(changes, &self.settings, sides);
        let affected =
            Affected::new(Versions::new(&self.workspace.index, changes).impact(catalogs), catalogs);

        let mut known = base.recall();
        let mut report = self.judge_affected(&review, &affected, &base, &mut known)?;
        report.mutest.scope.change_only = true;
        self.conclude(&mut report, &accepted);
        self.cancellation().check()?;
        let base_report = base.report(known)?;
        let (mut findings, lost_kills) = review.findings(&base_report, &report)?;
        let lost = self.repeated(lost_kills, &base, &base_report)?;
        findings.retain(|it| it.kind != FindingKind::Lost || lost.contains(&it.mutants[0]));

        let findings = grouped(findings);
        let reported = findings.iter().map(|finding| finding.for_report(request.policy)).collect();
        report.mutest.review = Some(review::Review { findings: reported, differences: Vec::new() });
        Ok(Gated { commit: changeset.commit.clone(), report, findings })
    }

    fn judge_affected(
        &self,
        review: &Review,
        affected: &Affected,
        base: &Base,
        known: &mut BaseVerdicts,
    ) -> Result<Report> {
        let withheld = review.withheld_from_new_logic();
        if affected.is_nothing() && withheld.is_empty() {
            return Ok(self.skip(Plan::new(self.list()?, &self.settings, &|_| false, None)));
        }
        let catalogs = &self.build_admitting(Some(&withheld))?.catalogs;
        let now = Reach::traced_by(self.trace()?);
        let mut at_risk = AtRisk::default();
        if affected.needs_base(&now) {
            base.learn(known, |reach| &affected.at_risk(reach, &now, None).mutants | &affected.before)?;
            if let Some(reach) = &known.reach {
                at_risk = affected.at_risk(reach, &now, known.verdicts.as_ref());
            }
        }
        if at_risk.left_out > 0 {
            self.workspace.frontend.tell(Note::DistantMutants(at_risk.left_out));
        }
        let is_asked = |it: &Mutant| {
            [&affected.after, &at_risk.mutants, &withheld].iter().any(|ids| ids.contains(&it.id))
        };
        let mut plan = Plan::new(catalogs, &self.settings, &is_asked, None);
        if let Some(verdicts) = &known.verdicts {
            plan.former_kills = baseline::former_kills(verdicts, catalogs);
        }
        let last = self.last_report_if_any(None).ok().flatten();
        let mut report =
            self.judge(plan, Judging { earlier: known.verdicts.as_ref().or(last.as_ref()), audit: false })?;
        if !self.settings.rebuild {
            self.rebuild_new_logic(&mut report, review, &withheld)?;
        }
        Ok(report)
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
        let is_included = |file: &ChangedFile| {
            let name = format!("{}\"", file.path.rsplit('/').next().unwrap_or_default());
            listed
                .iter()
                .flat_map(|it| it.source.lines())
                .any(|line| line.contains("include!") && line.contains(&name))
        };
        let is_asked = |file: &&ChangedFile| match workspace.is_selected_code(&file.path) {
            Some(false) if !workspace.selection.packages.is_empty() => {
                workspace.frontend.tell(Note::ChangeNotSelected(file.path.clone()));
                false
            }
            Some(_) => true,
            None => is_included(file),
        };
        Ok(changes
            .iter()
            .filter(|file| listed.iter().all(|it| it.file != file.path))
            .filter(is_asked)
            .collect())
    }
}
