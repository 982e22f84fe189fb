//! What only the command makes of reports and findings.

pub mod findings;
pub mod list;
pub mod merge;
pub mod tasks;
