//! Finds a mutant again after its code was renamed, moved, extracted or inlined, which changes its id.

pub mod file;
pub mod fingerprint;
pub mod spelling;
pub mod words;

use crate::report::Report;
use file::{File, Files};

/// The files that a report holds the text of.
pub fn files_of(report: &Report) -> Files<'_> {
    report.files.iter().map(|(path, file)| (&**path, File::new(&file.source, &file.functions, &[]))).collect()
}
