//! Matches the doctests that rustdoc reports with the programs that it built for them.

use super::tools::{DOCTEST_MARK, Launch};
use std::collections::BTreeMap;

pub struct Doctest {
    /// Such as `src/lib.rs - parse (line 12)`.
    pub name: String,
    pub launch: Launch,
    pub should_panic: bool,
}

/// Gives the doctests that run, or what rustdoc said of those that did not compile.
pub fn collect(log: &[String], mut launches: BTreeMap<String, Launch>) -> Result<Vec<Doctest>, String> {
    let (mut doctests, mut complaints, mut should_panic) = (Vec::new(), String::new(), Vec::new());
    for (index, line) in log.iter().enumerate() {
        if let Some(name) = line.strip_prefix("---- ").and_then(|rest| rest.strip_suffix(" stdout ----")) {
            let section =
                log[index + 1..].iter().take_while(|line| !line.starts_with("---- ") && *line != "failures:");
            match section.clone().find_map(|line| launches.remove(line.strip_prefix(DOCTEST_MARK)?)) {
                Some(launch) => doctests.push(Doctest { name: name.into(), launch, should_panic: false }),
                None => complaints.extend([line].into_iter().chain(section).flat_map(|line| [line, "\n"])),
            }
        }
        // The stand-in always fails, so a doctest that ran and passed is one that should panic.
        let passed = line.strip_prefix("test ").and_then(|rest| rest.strip_suffix(" ... ok"));
        should_panic.extend(
            passed.map(|name| name.trim_end_matches(" - should panic")).filter(|name| name.ends_with(')')),
        );
    }
    let mut unnamed: Vec<_> = launches.into_values().collect();
    unnamed.sort_by_key(|launch| launch.at);
    let named = unnamed.into_iter().zip(should_panic);
    doctests.extend(named.map(|(launch, name)| Doctest { name: name.into(), launch, should_panic: true }));
    doctests.sort_by(|one, other| one.name.cmp(&other.name));
    if complaints.is_empty() { Ok(doctests) } else { Err(complaints) }
}
