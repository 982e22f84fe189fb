//! The workspace with its settings, and where its reports are.

use super::arguments::{Filter, Judging, LastReport};
use crate::{
    cargo::{Build, Selection, Workspace},
    error::{Context, Error, Result},
    pipeline::{Built, Pipeline},
    policy::Accepted,
    report::{Report, Scope},
    settings::Settings,
};
use std::{
    env, fs,
    path::{Path, PathBuf},
};

pub const REPORT_NAME: &str = "report.json";

pub struct Project {
    pub workspace: Workspace,
    pub settings: Settings,
}

impl Project {
    pub fn open(selection: &Selection) -> Result<Self> {
        let workspace = Workspace::load(selection)?;
        Ok(Self { settings: workspace.settings()?, workspace })
    }

    pub fn at(manifest_path: Option<&Path>) -> Result<Self> {
        Self::open(&Selection { manifest_path: manifest_path.map(Into::into), ..Selection::default() })
    }

    /// For commands that also work on a report alone, outside any package.
    pub fn if_any(manifest_path: Option<&Path>) -> Result<Option<Self>> {
        let is_in_package = current_folder()?.ancestors().any(|folder| folder.join("Cargo.toml").is_file());
        (manifest_path.is_some() || is_in_package).then(|| Self::at(manifest_path)).transpose()
    }

    pub fn of_report(last: &LastReport) -> Result<Self> {
        let mut project = Self::at(last.manifest_path.as_deref())?;
        project.settings.out = last.out.clone().or(project.settings.out);
        Ok(project)
    }

    pub fn filtered(mut self, filter: &Filter) -> Self {
        let settings = &mut self.settings;
        settings.exclude.extend_from_slice(&filter.exclude);
        settings.exclude_function.extend_from_slice(&filter.exclude_function);
        if !filter.function.is_empty() {
            settings.function.clone_from(&filter.function);
        }
        settings.rebuild |= filter.rebuild;
        if !filter.operators.is_empty() {
            settings.operators.clone_from(&filter.operators);
        }
        settings.operators.sort();
        settings.operators.dedup();
        self
    }

    pub fn judging(mut self, judging: &Judging) -> Self {
        let settings = &mut self.settings;
        settings.jobs = judging.jobs.or(settings.jobs);
        settings.timeout = judging.timeout.or(settings.timeout);
        settings.doctests &= !judging.no_doctests;
        settings.out = judging.out.clone().or(settings.out.take());
        self
    }

    pub fn out(&self) -> PathBuf {
        self.settings.out.clone().unwrap_or_else(|| self.workspace.default_out())
    }

    /// Finds out before a long run that its report would have nowhere to go.
    pub fn prepare_out(&self) -> Result<()> {
        let out = self.out();
        let probe = fs::create_dir_all(&out).and_then(|()| tempfile::tempfile_in(&out));
        probe.map(drop).when_asked_to(format_args!("write to the folder {}", out.display()))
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

    pub fn pipeline(&self) -> Result<Pipeline<'_>> {
        let selection = &self.workspace.selection;
        let is_judged_by_others = selection.workspace || !selection.test_packages.is_empty();
        let scope = Scope {
            cargo_arguments: selection.cargo_arguments(),
            test_arguments: selection.test_arguments.clone(),
            mutated_packages: if is_judged_by_others { selection.packages.clone() } else { Vec::new() },
            ..Scope::default()
        };
        let mut pipeline = Pipeline::new(&self.settings, &self.workspace.root, scope)?;
        pipeline.rebuild = self.settings.rebuild.then_some(self);
        Ok(pipeline)
    }
}

impl<'a> From<&'a Build> for Built<'a> {
    fn from(Build { catalogs, suite, rollbacks, milliseconds, .. }: &'a Build) -> Self {
        Self { suite, catalogs, rollbacks: *rollbacks, milliseconds: *milliseconds }
    }
}

pub fn current_folder() -> Result<PathBuf> {
    env::current_dir().when_asked_to("find the current folder")
}

/// With the mutants accepted since the run. The stored report stays a record of that run.
pub fn read_last_with_acceptances(last: &LastReport) -> Result<Report> {
    let (mut report, project) = match &last.report {
        Some(path) => (Report::read(path)?, Project::if_any(last.manifest_path.as_deref())?),
        None => {
            let project = Project::of_report(last)?;
            (project.last_report(None)?, Some(project))
        }
    };
    if let Some(project) = project {
        // The run has given the notices already.
        Accepted::load(&project.workspace.root)?.apply(&mut report);
    }
    Ok(report)
}
