//! Checks a report's verdicts by making each edit and rebuilding.

use super::{
    Found, Rebuilder,
    edits::{self, Edit},
    workers,
};
use crate::{
    error::{Error, Result},
    events::Stage,
    process::Protection,
    report::Report,
    settings::Settings,
    workspace::Workspace,
};
use std::{fs, path::Path};

/// At most so many of the verdicts that the switch gave. Those of a rebuild would only be repeated.
pub fn sample<'a>(workspace: &Workspace, report: &'a Report, size: usize) -> Result<Vec<Edit<'a>>> {
    if !report.mutest.complete {
        return Err(Error::Gate("the report is incomplete; run `cargo mutest` again".into()));
    }
    refuse_changed_sources(&workspace.root, report)?;
    edits::choose(report, size)
}

pub fn check(
    workspace: &Workspace,
    settings: &Settings,
    report: &Report,
    edits: &[Edit],
    take: impl FnMut(&Edit, Found) + Send,
) -> Result<()> {
    Protection::announce(settings, &workspace.frontend);
    let check = |rebuilder: &Rebuilder, edit: &Edit| rebuilder.check(edit);
    workers::each(Stage::Verifying, workspace, settings, report, edits, check, take)
}

fn refuse_changed_sources(workspace_root: &Path, report: &Report) -> Result<()> {
    let is_same = |path: &str, source: &str| {
        let text = fs::read_to_string(workspace_root.join(path));
        text.is_ok_and(|text| text.trim_start_matches('\u{feff}').lines().eq(source.lines()))
    };
    let changed = report.files.iter().filter(|(path, file)| !is_same(path, &file.source));
    let changed: Vec<_> = changed.map(|(path, _)| &**path).collect();
    if changed.is_empty() {
        return Ok(());
    }
    Err(Error::Usage(format!(
        "{} changed since the report was made; run `cargo mutest` again",
        changed.join(", ")
    )))
}
