//! Which verdicts to check.

use crate::{
    error::{Error, Result},
    report::{MutantResult, Report, Status},
};
use mutest_core::mutant::LineIndex;
use std::{collections::BTreeSet, ops::Range};

pub struct Edit<'a> {
    pub file: &'a str,
    pub mutant: &'a MutantResult,
    source: &'a str,
    bytes: Range<usize>,
}

impl Edit<'_> {
    /// The whole file with the edit made.
    pub fn text(&self) -> String {
        [&self.source[..self.bytes.start], &self.mutant.replacement, &self.source[self.bytes.end..]].concat()
    }
}

/// One verdict of each status and then the rest, in the order of their ids. Ids are hashes,
/// so the sample is spread evenly, is the same every time, and holds every smaller sample.
pub fn choose(report: &Report, size: usize) -> Result<Vec<Edit<'_>>> {
    let mut edits =
        edits(report, |it| !it.rebuilt && !matches!(it.status, Status::Ignored | Status::Pending))?;
    edits.sort_by_key(|edit| edit.mutant.id);
    let mut statuses = BTreeSet::new();
    let (mut edits, rest): (Vec<_>, Vec<_>) =
        edits.into_iter().partition(|edit| statuses.insert(edit.mutant.status));
    edits.sort_by_key(|edit| edit.mutant.status);
    edits.extend(rest);
    edits.truncate(size);
    // Neighbouring edits share most of an incremental build.
    edits.sort_by_key(|edit| (edit.file, edit.mutant.location));
    Ok(edits)
}

pub fn edits(report: &Report, is_wanted: impl Fn(&MutantResult) -> bool) -> Result<Vec<Edit<'_>>> {
    let mut edits = Vec::new();
    for (file, results) in &report.files {
        let index = LineIndex::new(&results.source);
        for mutant in results.mutants.iter().filter(|mutant| is_wanted(mutant)) {
            let Some(bytes) = index.bytes(mutant.location) else {
                return Err(Error::Usage(format!("the report places mutant {} outside {file}", mutant.id)));
            };
            edits.push(Edit { file, mutant, source: &results.source, bytes });
        }
    }
    Ok(edits)
}
