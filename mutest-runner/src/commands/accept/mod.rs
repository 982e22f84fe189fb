//! `accept`: records an equivalent mutant.

mod record;

use super::{arguments::LastReport, project::Project, rerun::target::Target};
use crate::{
    error::{Error, Result},
    output,
    policy::accepted::{Entry, FILE_NAME},
    report::{IgnoredAs, terminal::harmless},
};

pub fn accept(prefix: &str, reason: &str, last: &LastReport) -> Result<()> {
    if reason.trim().is_empty() {
        return Err(Error::Usage(
            "--reason must say why no test can tell the mutant from the original".into(),
        ));
    }
    let project = Project::of_report(last)?;
    let report = project.last_report(last.report.as_deref())?;
    let (file, mutant) = report.find(prefix)?;
    let id = mutant.id;
    if mutant.status.is_detected() {
        return Err(Error::Usage(format!("a test detects {id}, so it is not equivalent to the original")));
    }
    if !mutant.status.is_undetected() && mutant.ignored_as != Some(IgnoredAs::Accepted) {
        return Err(Error::Usage(format!("{id} was not judged, so there is nothing to accept")));
    }
    let catalogs = project.workspace.list(&project.settings)?;
    let target = Target::reported(&report, file, mutant);
    let Some(function_tokens) = target.function_tokens.filter(|_| !target.is_edited(&catalogs)) else {
        return Err(Error::Usage(format!(
            "`{}` has changed since {id} was judged; run `cargo mutest` again",
            mutant.function
        )));
    };
    let entry = Entry {
        id,
        file: file.into(),
        function: mutant.function.clone(),
        function_tokens,
        mutant: mutant.description.clone(),
        reason: reason.into(),
    };
    entry.record(&project.workspace.root)?;
    output::data(&harmless(&format!("Accepted {id}: {}. Commit {FILE_NAME} for review.", mutant.description)))
}
