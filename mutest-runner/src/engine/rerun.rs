//! Judges a few mutants again, within the last report.

use super::{Engine, Rejudged, Target, targets};
use crate::{
    error::Result, pipeline::Judging, policy::plan::Plan, report::Report, settings::Settings,
    workspace::Selection,
};
use std::collections::HashSet;

pub struct Rerun {
    pub outcomes: Vec<(Target, Rejudged)>,
    /// `None` if none of them could be judged.
    pub judged: Option<Report>,
    /// The last report, with the new verdicts in it.
    pub updated: Option<Report>,
}

impl Engine {
    /// With the packages, features and test arguments of the last run, unless `given` has others.
    pub fn reopen_as_in_run(self, last: &Report, given: &Selection) -> Result<Self> {
        let selection = given.or_recorded(&last.mutest.scope);
        if selection == *given { Ok(self) } else { self.reopen(&selection) }
    }

    /// An id that the last report does not have may come from `list`.
    pub fn named(&self, prefixes: &[String], last: Option<&Report>) -> Result<Vec<Target>> {
        let mut found: Vec<Target> = Vec::new();
        for prefix in prefixes {
            let target = match last
                .filter(|last| last.results().any(|(_, it)| targets::starts_with(it.id, prefix)))
            {
                Some(last) => last.find(prefix).map(|(file, mutant)| Target::reported(last, file, mutant))?,
                None => targets::find_listed(self.list()?, prefix)
                    .map(|(catalog, it)| Target::listed(catalog, it))?,
            };
            if found.iter().all(|other| other.id != target.id) {
                found.push(target);
            }
        }
        Ok(found)
    }

    /// A function that was added or edited since the report, in a package that it covers.
    pub fn unreported_function(&self, last: &Report) -> Result<Option<String>> {
        let member_of = |file: &str| self.workspace.crate_with_code(file).map(|krate| krate.member);
        let covered: HashSet<_> = last.files.keys().map(|file| member_of(file)).collect();
        let catalogs = &self.build()?.catalogs;
        let plan = Plan::new(catalogs, &self.settings, &|_| true, None);
        let mut unreported = targets::unreported(last, catalogs).into_iter();
        let found = unreported.find(|it| plan.takes(it) && covered.contains(&member_of(&it.file)));
        Ok(found.map(|mutant| format!("`{}` in {}", mutant.function, mutant.file)))
    }

    pub fn rerun(&self, asked: Vec<Target>, mut last: Option<Report>) -> Result<Rerun> {
        let accepted = self.accepted()?;
        let catalogs = &self.build_for(&|mutant| asked.iter().any(|it| it.id == mutant.id))?.catalogs;
        let ids: HashSet<_> =
            asked.iter().filter(|it| it.evasion(catalogs).is_none()).map(|it| it.id).collect();
        let mut judged = None;
        if !ids.is_empty() {
            self.trace()?.require_tests()?;
            // A mutant that is named is judged whatever the settings leave out.
            let plan = Plan::new(catalogs, &Settings::default(), &|it| ids.contains(&it.id), None);
            let report = judged.insert(self.judge(plan, Judging { earlier: last.as_ref(), audit: false })?);
            self.conclude(report, &accepted);
            last.iter_mut().for_each(|last| targets::update(last, report, catalogs));
        }
        let outcomes =
            asked.into_iter().map(|it| (it.clone(), it.outcome(catalogs, judged.as_ref()))).collect();
        Ok(Rerun { outcomes, updated: judged.clone().map(|judged| last.unwrap_or(judged)), judged })
    }
}
