//! What passes: thresholds, baselines, acceptances and shards. Reports go in, and findings come out.

pub mod accepted;
mod gates;
pub mod identity;
pub mod plan;
#[cfg(test)]
pub mod samples;
pub mod shard;

pub use accepted::Accepted;
pub use gates::{gap, gates, gates_and};

/// The last segment of a function's name, which stays the same when it moves.
pub fn bare_name(function: &str) -> &str {
    function.rsplit("::").next().unwrap_or(function)
}

/// Tells `Cart::len` from `Shelf::len` wherever their modules go.
pub fn owner_and_name(function: &str) -> &str {
    function.rmatch_indices("::").nth(1).map_or(function, |(at, _)| &function[at + 2..])
}
