//! `accept`: records equivalent mutants.

use super::{Engine, Target, record};
use crate::{
    error::{Error, Result},
    policy::accepted::Acceptance,
    report::{IgnoredAs, Report},
};
use mutest_core::mutant::Catalog;

impl Engine {
    /// Records none unless it can record all.
    pub fn accept(&self, prefixes: &[String], reason: &str, report: &Report) -> Result<Vec<Acceptance>> {
        if reason.trim().is_empty() {
            return Err(Error::Usage(
                "--reason must say why no test can tell the mutant from the original".into(),
            ));
        }
        let catalogs = self.list()?;
        let entries = prefixes
            .iter()
            .map(|prefix| entry(prefix, reason, report, catalogs))
            .collect::<Result<Vec<_>>>()?;
        record::record(&entries, &self.workspace.root).map(|()| entries)
    }
}

fn entry(prefix: &str, reason: &str, report: &Report, catalogs: &[Catalog]) -> Result<Acceptance> {
    let (file, mutant) = report.find(prefix)?;
    let id = mutant.id;
    if mutant.status.is_detected() {
        return Err(Error::Usage(format!("a test detects {id}, so it is not equivalent to the original")));
    }
    if !mutant.status.is_undetected() && mutant.ignored_as != Some(IgnoredAs::Accepted) {
        return Err(Error::Usage(format!("{id} was not judged, so there is nothing to accept")));
    }
    let is_current = !Target::reported(report, file, mutant).is_edited(catalogs);
    Acceptance::new(report, file, mutant, reason, catalogs).filter(|_| is_current).ok_or_else(|| {
        Error::Usage(format!(
            "`{}` has changed since {id} was judged; run `cargo mutest` again",
            mutant.function
        ))
    })
}
