//! Compares what the working tree does with what the merge base did.

use super::{Asked, Engine, base::Base};
use crate::{
    change::Changeset,
    compare::{self, Calls, Compared, Comparison, Difference, Patience},
    error::Result,
    events::Note,
    settings::Settings,
};
use std::{path::PathBuf, time::Duration};

const PATIENCE: Patience = Patience { settled: 8, unsettled: 12 };
/// The time for direct calls, as a share of that for the others.
const DIRECT_SHARE: f64 = 0.25;

#[derive(Clone, Copy)]
pub(super) struct Effort {
    pub time: Duration,
    pub patience: Patience,
}

impl Engine {
    pub fn compare(
        &self,
        revision: &str,
        files: &[PathBuf],
        time: Duration,
    ) -> Result<(Changeset, Comparison)> {
        let asked = Asked::resolve(self, files, None)?;
        if !files.is_empty() {
            asked.check_files(self.list()?)?;
        }
        let changeset = Changeset::since(revision, &self.workspace)?;
        let base = Base::export(self, &changeset)?;
        let is_named = |file: &str| {
            let renamed = changeset.files.iter().find(|it| it.old_path == file).map(|it| &*it.path);
            asked.names_file(renamed.unwrap_or(file))
        };
        for file in changeset.files.iter().filter(|file| is_named(&file.path) && self.leaves_out(&file.path))
        {
            self.workspace.frontend.tell(Note::ChangeNotSelected(file.path.clone()));
        }
        let effort = Effort { time, patience: PATIENCE };
        let mut comparison = self.search_for_differences(&base, &is_named, Calls::All, effort, &|| {})?;
        self.call_directly(&mut comparison, &base, effort, |_| true)?;
        self.reproduce(&mut comparison, &base, |_| true)?;
        drop(base);
        Ok((changeset, comparison))
    }

    pub(super) fn search_for_differences(
        &self,
        base: &Base,
        is_named: &dyn Fn(&str) -> bool,
        calls: Calls,
        Effort { time, patience }: Effort,
        has_dependencies: &dyn Fn(),
    ) -> Result<Comparison> {
        let Some(old) = &base.engine else { return Ok(Comparison::default()) };
        compare::compare(compare::Request {
            changeset: base.changeset,
            workspaces: [old.workspace.for_search(), self.workspace.for_search()],
            catalogs: [base.list()?, self.list()?],
            settings: &self.settings_for_search(),
            is_asked: &|file| is_named(file) && !self.leaves_out(file) && !self.settings.excludes_file(file),
            calls,
            time,
            patience,
            has_dependencies,
        })
    }

    /// Goes on with the wanted functions that the calls so far have not run in full.
    pub(super) fn call_directly(
        &self,
        comparison: &mut Comparison,
        base: &Base,
        effort: Effort,
        is_wanted: impl Fn(&Compared) -> bool,
    ) -> Result<()> {
        let wanted = comparison.functions.iter().filter(|it| is_wanted(it));
        let places = Vec::from_iter(wanted.filter_map(|it| it.unreached_at.clone()));
        if !places.is_empty() {
            let effort = Effort { time: effort.time.mul_f64(DIRECT_SHARE), ..effort };
            let direct =
                self.search_for_differences(base, &|_| true, Calls::Direct(&places), effort, &|| {})?;
            comparison.add_direct_calls(direct);
        }
        Ok(())
    }

    pub(super) fn reproduce(
        &self,
        comparison: &mut Comparison,
        base: &Base,
        is_wanted: impl Fn(&Difference) -> bool,
    ) -> Result<()> {
        let Some(old) = &base.engine else { return Ok(()) };
        comparison.reproduce(is_wanted, [&old.workspace, &self.workspace], base.changeset, &self.settings)
    }

    /// Whether this file's package is left out on purpose: by `-p`, or as it only serves tests.
    pub(super) fn leaves_out(&self, file: &str) -> bool {
        let workspace = &self.workspace;
        workspace.crate_with_code(file).is_some_and(|krate| {
            !workspace.mutated.contains(&krate.member)
                && (workspace.has_chosen_packages || workspace.only_serves_tests(krate.member))
        })
    }

    pub(super) fn settings_for_search(&self) -> Settings {
        Settings { doctests: false, rebuild: false, incremental: false, ..self.settings.clone() }
    }
}
