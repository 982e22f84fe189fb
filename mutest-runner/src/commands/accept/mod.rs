//! `accept`: records equivalent mutants.

mod record;

use super::{arguments::LastReport, project::Project, rerun::target::Target};
use crate::{
    error::{Error, Result},
    output,
    policy::accepted::{Entry, FILE_NAME},
    report::{IgnoredAs, Report, terminal::harmless},
};
use mutest_core::mutant::Catalog;

/// Records none unless it can record all.
pub fn accept(prefixes: &[String], reason: &str, last: &LastReport) -> Result<()> {
    if reason.trim().is_empty() {
        return Err(Error::Usage(
            "--reason must say why no test can tell the mutant from the original".into(),
        ));
    }
    let project = Project::of_report(last)?;
    let report = project.last_report(last.report.as_deref())?;
    let catalogs = project.workspace.list(&project.settings)?;
    let entries = prefixes.iter().map(|prefix| entry(prefix, reason, &report, &catalogs));
    let entries = entries.collect::<Result<Vec<_>>>()?;
    record::record(&entries, &project.workspace.root)?;
    for Entry { id, mutant, .. } in &entries {
        output::data(&harmless(&format!("Accepted {id}: {mutant}.")))?;
    }
    output::data(&format!("Commit {FILE_NAME} for review."))
}

fn entry(prefix: &str, reason: &str, report: &Report, catalogs: &[Catalog]) -> Result<Entry> {
    let (file, mutant) = report.find(prefix)?;
    let id = mutant.id;
    if mutant.status.is_detected() {
        return Err(Error::Usage(format!("a test detects {id}, so it is not equivalent to the original")));
    }
    if !mutant.status.is_undetected() && mutant.ignored_as != Some(IgnoredAs::Accepted) {
        return Err(Error::Usage(format!("{id} was not judged, so there is nothing to accept")));
    }
    let is_current = !Target::reported(report, file, mutant).is_edited(catalogs);
    Entry::new(report, file, mutant, reason, catalogs).filter(|_| is_current).ok_or_else(|| {
        Error::Usage(format!(
            "`{}` has changed since {id} was judged; run `cargo mutest` again",
            mutant.function
        ))
    })
}
