//! What is done with a report before and after a run.

mod accepted;
mod baseline;
mod gates;
#[cfg(test)]
mod samples;

pub use accepted::Accepted;
pub use gates::gates;

/// The last segment of a function's name, which stays the same when it moves.
fn bare_name(function: &str) -> &str {
    function.rsplit("::").next().unwrap_or(function)
}

/// Such as "1 mutant" or "2 mutants".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
