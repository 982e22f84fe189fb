//! What passes: thresholds, baselines, acceptances and shards. Reports go in, and findings come out.

pub mod accepted;
pub mod baseline;
mod gates;
pub mod merge;
pub mod plan;
#[cfg(test)]
pub mod samples;
pub mod shard;

pub use accepted::Accepted;
pub use gates::gap;
pub use gates::gates;

/// The last segment of a function's name, which stays the same when it moves.
pub fn bare_name(function: &str) -> &str {
    function.rsplit("::").next().unwrap_or(function)
}
