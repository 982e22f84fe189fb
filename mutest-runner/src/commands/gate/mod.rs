//! `gate`: judges what a change can affect, on both sides where it must.

mod base;
mod out_of_reach;

use super::{arguments::GateOptions, project::Project};
use crate::{
    campaign::{Campaign, Suite},
    cargo::Build,
    change::{
        ChangedTests,
        git::{ChangedFile, Repository},
        sources,
    },
    error::{Error, Result},
    gate::{Affected, Reach, Review, Side},
    output::{self, BAD, GOOD, NOTE, say},
    pipeline::{unless_interrupted, unless_spoiled},
    policy::{baseline, plan::Plan},
    report::{Objection, ObjectionKind, Report, count, github},
};
use base::Base;
use mutest_core::mutant::{Catalog, Mutant};
use out_of_reach::OutOfReach;
use std::collections::{HashMap, HashSet};

pub fn gate(options: &GateOptions) -> Result<()> {
    let project = Project::open(&options.selection)?.judging(&options.judging);
    let Project { workspace, settings } = &project;
    let repository = Repository::open(&workspace.root)?;
    let commit = repository.merge_base(&options.since)?;
    let (changes, sources) = (repository.changes(&commit)?, sources::read(&workspace.root));
    project.prepare_out()?;
    let _lock = workspace.lock()?;

    let (listed, base) = (workspace.list(settings)?, Base::export(&project, &repository, &commit)?);
    let tests = ChangedTests::find(
        &changes,
        &sources,
        &listed.iter().filter(|it| !it.mutants.is_empty()).map(|it| &*it.file).collect(),
    )?;
    let others = uninstrumented(&project, &changes, &listed);
    let sides = [
        Side {
            catalogs: &base.catalogs,
            others: others.iter().filter_map(|it| Some((&*it.old_path, it.old_text.as_deref()?))).collect(),
        },
        Side {
            catalogs: &listed,
            others: others.iter().filter_map(|it| Some((&*it.path, it.new_text.as_deref()?))).collect(),
        },
    ];
    let review = Review::new(&changes, settings, sides);
    let (affected, out_of_reach) =
        (Affected::new(&review, &tests, &sources), OutOfReach::new(&project, &review));
    let (earlier, report) = judge(&project, &base, &listed, &affected, &out_of_reach)?;
    report.write(&project.out())?;
    unless_interrupted(&report)?;
    unless_spoiled(&report, true)?;
    output::data(&report.export(&options.formats.or(&settings.format), &project.out(), &workspace.root)?)?;

    let objections = review.objections(&earlier, &report)?;
    let blocks = |kind| kind != ObjectionKind::Exemption || !options.allow_exemptions;
    print(&objections, &blocks);
    github::publish_objections(&objections, &blocks, &workspace.root)?;
    match objections.iter().filter(|it| blocks(it.kind)).count() {
        0 => {
            let judged = count(report.results().count(), "mutant");
            say(GOOD, "Passed", format_args!("the code is no less tested than at {commit}; judged {judged}"));
            Ok(())
        }
        number => Err(Error::Gate(format!(
            "the gate has {} on the change since {commit}",
            count(number, "finding")
        ))),
    }
}

/// The reports of the base and of the working tree.
fn judge(
    project: &Project,
    base: &Base,
    listed: &[Catalog],
    affected: &Affected,
    out_of_reach: &OutOfReach,
) -> Result<(Report, Report)> {
    let plan =
        |catalogs, is_asked: &dyn Fn(&Mutant) -> bool| Plan::new(catalogs, &project.settings, is_asked, None);
    let mut known = base.recall();
    let last = known.verdicts.clone().or_else(|| project.last_report_if_any(None).ok().flatten());
    let mut pipeline = project.pipeline()?;
    (pipeline.scope.change_only, pipeline.allows_no_tests, pipeline.earlier) = (true, true, last.as_ref());
    if affected.is_nothing() && out_of_reach.candidates.is_empty() {
        return Ok((base.report(known), pipeline.skip(plan(listed, &|_| false)).announce()));
    }
    let is_candidate = |id| out_of_reach.candidates.contains(&id);
    let mut build = project.workspace.build_keeping(&project.settings, &mut (), &is_candidate)?;
    build.admit_only(&out_of_reach.candidates);
    pipeline.rebuild = pipeline.rebuild.or(Some(out_of_reach));
    let mut select = |now: Reach| {
        let mut at_risk = HashSet::new();
        if affected.needs_base(&now) {
            base.learn(&mut known, |reach| affected.at_risk(reach, &now, None).0, affected)?;
            let distant;
            (at_risk, distant) = known
                .reach
                .as_ref()
                .map_or_else(Default::default, |it| affected.at_risk(it, &now, known.verdicts.as_ref()));
            if distant > 0 {
                output::note(&format!(
                    "not judged again: {} whose tests also run the changed code, but whose own code neither calls it \
                     nor is called by it. A full run with --baseline compares those too",
                    count(distant, "mutant")
                ));
            }
        }
        let mut plan = plan(&build.catalogs, &|mutant| {
            affected.is_in_changed_code(mutant)
                || at_risk.contains(&mutant.id)
                || out_of_reach.candidates.contains(&mutant.id)
        });
        if let Some(verdicts) = &known.verdicts {
            plan.former_kills = baseline::former_kills(verdicts, &build.catalogs);
        }
        Ok(plan)
    };
    let report = pipeline.run((&build).into(), |campaign| select(reach(campaign, &build)))?;
    Ok((base.report(known), report.announce()))
}

fn reach(campaign: &Campaign, build: &Build) -> Reach {
    let tests = build.suite.tests().to_vec();
    let indices: HashMap<_, _> = tests.iter().enumerate().map(|(index, test)| (test.id(), index)).collect();
    let reaching =
        |mutant: &Mutant| (mutant.id, campaign.tests_reaching(mutant).map(|it| indices[&it.id()]).collect());
    Reach {
        mutants: build.catalogs.iter().flat_map(|catalog| &catalog.mutants).map(reaching).collect(),
        tests,
    }
}

/// The changed files of production code that have no catalog. With `-p`, those of other packages are only named.
fn uninstrumented<'a>(
    project: &Project,
    changes: &'a [ChangedFile],
    listed: &[Catalog],
) -> Vec<&'a ChangedFile> {
    let is_included = |file: &ChangedFile| {
        let name = file.path.rsplit('/').next().unwrap_or_default();
        listed
            .iter()
            .flat_map(|it| it.source.lines())
            .any(|line| line.contains("include!") && line.contains(&format!("{name}\"")))
    };
    let is_asked = |file: &&ChangedFile| match project.workspace.is_selected_code(&file.path) {
        Some(false) if !project.workspace.selection.packages.is_empty() => {
            output::note(&format!("{} has changed too, but is not in the selected packages", file.path));
            false
        }
        Some(_) => true,
        None => is_included(file),
    };
    changes
        .iter()
        .filter(|file| listed.iter().all(|catalog| catalog.file != file.path))
        .filter(is_asked)
        .collect()
}

fn print(objections: &[Objection], blocks: &dyn Fn(ObjectionKind) -> bool) {
    for group in objections.chunk_by(|one, next| one.kind == next.kind) {
        let kind = group[0].kind;
        let (style, label) = if blocks(kind) { (BAD, kind.label()) } else { (NOTE, "Allowed") };
        for objection in group {
            let reason = objection.reason.as_ref().map(|reason| format!("\n{reason}")).unwrap_or_default();
            say(style, label, format_args!("{}  {}{reason}", objection.place(), objection.text));
        }
        if blocks(kind) {
            say(NOTE, "To do", format_args!("{} {}", kind.meaning(), kind.advice()));
        }
    }
}
