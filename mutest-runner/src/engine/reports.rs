//! Where a workspace's reports are.

use super::Engine;
use crate::{
    error::{Context, Error, Result},
    report::Report,
};
use std::{
    fs,
    path::{Path, PathBuf},
};

pub const REPORT_NAME: &str = "report.json";

impl Engine {
    pub fn out(&self) -> PathBuf {
        self.settings.out.clone().unwrap_or_else(|| self.workspace.default_out())
    }

    /// Finds out before a long run that its report would have nowhere to go.
    pub fn prepare_out(&self) -> Result<()> {
        let out = self.out();
        let probe = fs::create_dir_all(&out).and_then(|()| tempfile::tempfile_in(&out));
        probe.map(drop).input_context(format_args!("write to the folder {}", out.display()))
    }

    /// The command's report, else the newest of a harness.
    pub fn last_report_path(&self) -> Option<PathBuf> {
        let (out, workspace) = (self.out(), &self.workspace);
        let may_be_shared = out == workspace.default_out() && !out.starts_with(&workspace.root);
        let newest = || {
            let entries = walkdir::WalkDir::new(&out).min_depth(2).max_depth(3).into_iter().flatten();
            let reports = entries.map(walkdir::DirEntry::into_path).filter(|path| {
                let is_report = path.ends_with(REPORT_NAME) && path.with_extension("html").exists();
                is_report && (!may_be_shared || workspace.owns_harness_report(path))
            });
            reports.max_by_key(|path| path.metadata().and_then(|it| it.modified()).ok())
        };
        if out == workspace.default_out() {
            return workspace.own_report().or_else(newest);
        }
        Some(out.join(REPORT_NAME)).filter(|path| path.exists()).or_else(newest)
    }

    pub fn required_report_path(&self) -> Result<PathBuf> {
        self.last_report_path().ok_or_else(|| {
            Error::Usage(format!(
                "there is no report in {}; run `cargo mutest` to make one",
                self.out().display()
            ))
        })
    }

    pub fn last_report(&self, named: Option<&Path>) -> Result<Report> {
        Report::read(&named.map_or_else(|| self.required_report_path(), |path| Ok(path.into()))?)
    }

    pub fn last_report_if_any(&self, named: Option<&Path>) -> Result<Option<Report>> {
        named.map(Into::into).or_else(|| self.last_report_path()).map(|path| Report::read(&path)).transpose()
    }
}
