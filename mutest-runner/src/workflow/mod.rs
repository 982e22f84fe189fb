//! What is done with a report before and after a run.

pub mod accepted;
pub mod baseline;
#[cfg(feature = "cli")]
pub mod change;
mod gates;
#[cfg(feature = "cli")]
pub mod merge;
#[cfg(feature = "cli")]
pub mod plan;
#[cfg(feature = "cli")]
pub mod rejudge;
#[cfg(test)]
mod samples;
#[cfg(feature = "cli")]
pub mod shard;
#[cfg(feature = "cli")]
pub mod sources;

pub use accepted::Accepted;
#[cfg(feature = "cli")]
pub use gates::gap;
pub use gates::gates;

/// The last segment of a function's name, which stays the same when it moves.
fn bare_name(function: &str) -> &str {
    function.rsplit("::").next().unwrap_or(function)
}

/// Such as "1 mutant" or "2 mutants".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
