//! What only the command makes of reports and findings.

pub mod findings;
pub mod merge;
pub mod tasks;
