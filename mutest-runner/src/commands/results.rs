//! `results`: prints a stored report, and writes it in other formats.

use super::{
    arguments::{Formats, LastReport},
    project::{Project, current_folder},
};
use crate::{
    error::Result,
    output,
    report::{Report, terminal},
};
use std::path::{Path, PathBuf};

pub fn results(last: &LastReport, formats: &Formats) -> Result<()> {
    let (path, project) = match &last.report {
        // A report that is named opens even where the package is broken.
        Some(path) => (path.clone(), Project::if_any(last.manifest_path.as_deref()).ok().flatten()),
        None => {
            let project = Project::of_report(last)?;
            (project.required_report_path()?, Some(project))
        }
    };
    let report = Report::read(&path)?;
    output::styled(&terminal::results(&report))?;

    let formats = formats.or(project.as_ref().map_or(&[], |project| &project.settings.format));
    let root = project.map_or_else(current_folder, |project| Ok(project.workspace.root))?;
    let beside = if path.is_dir() { path } else { path.parent().map_or_else(PathBuf::new, Path::to_owned) };
    let folder = last.out.clone().filter(|_| last.report.is_some()).unwrap_or(beside);
    output::styled(&report.export(&formats, &folder, &root)?)
}
