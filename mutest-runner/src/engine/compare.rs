//! Compares what the working tree does with what the merge base did.

use super::{Asked, Engine, base::Base};
use crate::{
    change::Changeset,
    compare::{self, Comparison, Difference, Patience},
    error::Result,
    events::Note,
    settings::Settings,
};
use std::{path::PathBuf, time::Duration};

const PATIENCE: Patience = Patience { settled: 8, unsettled: 12, stops_near: false };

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
        let changeset = Changeset::since(revision, &self.workspace.root)?;
        let base = Base::export(self, &changeset)?;
        let is_named = |file: &str| {
            let renamed = changeset.files.iter().find(|it| it.old_path == file).map(|it| &*it.path);
            asked.names_file(renamed.unwrap_or(file))
        };
        for file in changeset.files.iter().filter(|file| is_named(&file.path) && self.leaves_out(&file.path))
        {
            self.workspace.frontend.tell(Note::ChangeNotSelected(file.path.clone()));
        }
        let mut comparison = self.search_for_differences(&base, &is_named, time, PATIENCE, &|| {})?;
        self.reproduce(&mut comparison, &base, |_| true)?;
        drop(base);
        Ok((changeset, comparison))
    }

    pub(super) fn search_for_differences(
        &self,
        base: &Base,
        is_named: &dyn Fn(&str) -> bool,
        time: Duration,
        patience: Patience,
        after_first_build: &dyn Fn(),
    ) -> Result<Comparison> {
        let Some(old) = &base.engine else { return Ok(Comparison::default()) };
        compare::compare(compare::Request {
            changeset: base.changeset,
            workspaces: [old.workspace.for_search(), self.workspace.for_search()],
            catalogs: [base.list()?, self.list()?],
            settings: &self.settings_for_search(),
            is_asked: &|file| is_named(file) && !self.leaves_out(file) && !self.settings.excludes_file(file),
            time,
            patience,
            after_first_build,
        })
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

    /// Whether `-p` leaves out this file's package.
    pub(super) fn leaves_out(&self, file: &str) -> bool {
        !self.workspace.selection.packages.is_empty() && self.workspace.is_selected_code(file) == Some(false)
    }

    pub(super) fn settings_for_search(&self) -> Settings {
        Settings { doctests: false, rebuild: false, incremental: false, ..self.settings.clone() }
    }
}
