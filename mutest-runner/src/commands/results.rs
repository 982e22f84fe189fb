//! `results`, `show` and `tasks`, which print a stored report.

use super::{
    arguments::{Formats, LastReport},
    open_for_report, open_if_in_package,
};
use crate::{
    engine::{Engine, current_folder},
    error::Result,
    export::tasks,
    output,
    report::{Report, terminal},
};
use std::path::{Path, PathBuf};

pub fn results(last: &LastReport, formats: &Formats) -> Result<()> {
    let (path, engine) = match &last.report {
        // A report that is named opens even where the package is broken.
        Some(path) => (path.clone(), open_if_in_package(last.manifest_path.as_deref()).ok().flatten()),
        None => {
            let engine = open_for_report(last)?;
            (engine.require(engine.run_report_path())?, Some(engine))
        }
    };
    let report = Report::read(&path)?;
    output::styled(&terminal::results(&report))?;

    let formats = formats.or(engine.as_ref().map_or(&[], |engine| &engine.settings.format));
    let root = engine.map_or_else(current_folder, |engine| Ok(engine.workspace.root))?;
    let beside = if path.is_dir() { path } else { path.parent().map_or_else(PathBuf::new, Path::to_owned) };
    let folder = last.out.clone().filter(|_| last.report.is_some()).unwrap_or(beside);
    output::styled(&report.export(&formats, &folder, &root)?)
}

pub fn show(last: &LastReport, id: &str) -> Result<()> {
    let report = read_with_acceptances(last, |engine| engine.require(engine.report_path_with(id)))?;
    let (file, mutant) = report.find(id)?;
    output::styled(&terminal::mutant(&report, file, mutant))
}

pub fn tasks(last: &LastReport, json: bool, blind: bool) -> Result<()> {
    let render = if json { tasks::json } else { tasks::markdown };
    output::data(&render(&read_with_acceptances(last, Engine::required_report_path)?, blind))
}

/// With the mutants accepted since the run. The stored report stays a record of that run.
fn read_with_acceptances(last: &LastReport, find: impl Fn(&Engine) -> Result<PathBuf>) -> Result<Report> {
    let (mut report, engine) = match &last.report {
        Some(path) => (Report::read(path)?, open_if_in_package(last.manifest_path.as_deref())?),
        None => {
            let engine = open_for_report(last)?;
            (Report::read(&find(&engine)?)?, Some(engine))
        }
    };
    if let Some(engine) = engine {
        // The run has given the notices already.
        engine.accepted()?.apply(&mut report);
    }
    Ok(report)
}
