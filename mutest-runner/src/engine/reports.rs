//! Where a workspace's reports are.

use super::{Engine, targets};
use crate::{
    error::{Context, Error, Result},
    process,
    report::{
        FORMAT_VERSION, Report, Run,
        review::{Difference, Review},
    },
};
use std::{
    cmp::Reverse,
    fs,
    path::{Path, PathBuf},
};

pub const REPORT_NAME: &str = "report.json";
/// Says that the report beside it is not that of a run, so another may replace it.
const PROVISIONAL: &str = ".provisional";
/// The folder for `compare`'s report, which has no mutants for other commands to work on.
const COMPARISON: &str = "compare";

/// A command whose report must not replace that of a run.
#[derive(Clone, Copy)]
pub enum Check {
    Gate,
    Audit,
}

impl Check {
    fn folder_in(self, out: &Path) -> PathBuf {
        out.join(match self {
            Self::Gate => "gate",
            Self::Audit => "audit",
        })
    }
}

/// Writes a report that no check will replace.
pub fn write_run_report(report: &Report, folder: &Path) -> Result<()> {
    report.write(folder)?;
    process::remove(&folder.join(PROVISIONAL)).context(format_args!("write to {}", folder.display()))
}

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

    /// Writes it to the usual folder unless a run's report is there, and gives the folder.
    pub fn write_check_report(&self, check: Check, report: &Report) -> Result<PathBuf> {
        self.lock()?;
        let mut folder = self.out();
        if folder.join(REPORT_NAME).exists() && !folder.join(PROVISIONAL).exists() {
            folder = check.folder_in(&folder);
        } else {
            fs::write(folder.join(PROVISIONAL), "").context(format_args!("write to {}", folder.display()))?;
        }
        report.write(&folder).map(|()| folder)
    }

    /// Gives the page that shows them. Without any, it only removes the last.
    pub fn write_differences(&self, differences: Vec<Difference>) -> Result<Option<PathBuf>> {
        let folder = self.out().join(COMPARISON);
        let page = folder.join(REPORT_NAME).with_extension("html");
        if differences.is_empty() {
            let removed = process::remove(&page).and_then(|()| process::remove(&folder.join(REPORT_NAME)));
            return removed.map(|()| None).context(format_args!("write to {}", folder.display()));
        }
        let review = Some(Review { findings: Vec::new(), differences });
        let run = Run {
            format_version: FORMAT_VERSION,
            complete: true,
            review,
            packages: self.package_names(),
            ..Run::default()
        };
        Report::new(Default::default(), Default::default(), run).write(&folder).map(|()| Some(page))
    }

    /// That of the last run and those of the checks, the newest first.
    fn report_paths(&self) -> Vec<PathBuf> {
        let mut paths = Vec::from_iter(self.run_report_path());
        if paths == [self.out().join(REPORT_NAME)] {
            let of_checks = [Check::Gate, Check::Audit].map(|it| it.folder_in(&self.out()).join(REPORT_NAME));
            paths.extend(of_checks.into_iter().filter(|path| path.exists()));
        }
        paths.sort_by_key(|path| Reverse(path.metadata().and_then(|it| it.modified()).ok()));
        paths
    }

    /// The newest that has a mutant whose id starts so, else that of the last run.
    pub fn report_path_with(&self, id_prefix: &str) -> Option<PathBuf> {
        let has_it =
            |report: Report| report.results().any(|(_, it)| targets::starts_with(it.id, id_prefix.trim()));
        self.newest_report_path(has_it)
    }

    fn newest_report_path(&self, is_wanted: impl Fn(Report) -> bool) -> Option<PathBuf> {
        let paths = self.report_paths();
        // One that is damaged is taken, so that reading it says so.
        let wanted =
            paths.iter().find(|path| paths.len() == 1 || Report::read(path).map_or(true, &is_wanted));
        wanted.cloned().or_else(|| self.run_report_path())
    }

    /// The report to take survivors from: the newest, unless it has none and is a gate's or incomplete.
    pub fn required_report_path(&self) -> Result<PathBuf> {
        let has_work = |report: Report| {
            let is_whole_run = report.mutest.review.is_none() && report.mutest.complete;
            is_whole_run || report.results().any(|(_, it)| it.status.is_undetected())
        };
        self.require(self.newest_report_path(has_work))
    }

    /// The command's report, else the newest of a harness.
    pub fn run_report_path(&self) -> Option<PathBuf> {
        let (out, workspace) = (self.out(), &self.workspace);
        let may_be_shared = out == workspace.default_out() && !out.starts_with(&workspace.root);
        let newest = || {
            let entries = walkdir::WalkDir::new(&out).min_depth(2).max_depth(3).into_iter().flatten();
            let reports = entries.map(walkdir::DirEntry::into_path).filter(|path| {
                let is_report = path.ends_with(REPORT_NAME) && path.with_extension("html").exists();
                is_report
                    && !path.starts_with(out.join(COMPARISON))
                    && (!may_be_shared || workspace.owns_harness_report(path))
            });
            reports.max_by_key(|path| path.metadata().and_then(|it| it.modified()).ok())
        };
        if out == workspace.default_out() {
            return workspace.own_report().or_else(newest);
        }
        Some(out.join(REPORT_NAME)).filter(|path| path.exists()).or_else(newest)
    }

    pub fn require(&self, report_path: Option<PathBuf>) -> Result<PathBuf> {
        report_path.ok_or_else(|| {
            Error::Usage(format!(
                "there is no report in {}; run `cargo mutest` to make one",
                self.out().display()
            ))
        })
    }

    pub fn last_report(&self, named: Option<&Path>) -> Result<Report> {
        Report::read(&named.map_or_else(|| self.require(self.run_report_path()), |path| Ok(path.into()))?)
    }

    pub fn last_report_if_any(&self, named: Option<&Path>) -> Result<Option<Report>> {
        named.map(Into::into).or_else(|| self.run_report_path()).map(|path| Report::read(&path)).transpose()
    }
}
