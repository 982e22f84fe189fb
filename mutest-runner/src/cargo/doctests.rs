//! Matches the doctests that rustdoc reports with the programs that it built for them.

use super::tools::{DOCTEST_MARK, Launch};
use crate::doctest_name::DoctestName;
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
    doctests.extend(pair(should_panic, launches.into_values().collect()));
    doctests.sort_by(|one, other| one.name.cmp(&other.name));
    if complaints.is_empty() { Ok(doctests) } else { Err(complaints) }
}

/// Doctests that compile side by side may start and end in different orders, so the name that rustdoc gave
/// a program's `main` decides where it can, and the order elsewhere.
fn pair(mut names: Vec<&str>, mut launches: Vec<Launch>) -> Vec<Doctest> {
    launches.sort_by_key(|launch| launch.at);
    let (mut pairs, mut unnamed) = (Vec::new(), Vec::new());
    for launch in launches {
        let bytes = std::fs::read(&launch.program).unwrap_or_default();
        let program = String::from_utf8_lossy(&bytes);
        match names.iter().position(|name| main_of(name).is_some_and(|main| program.contains(&main))) {
            Some(index) => pairs.push((names.remove(index), launch)),
            None => unnamed.push(launch),
        }
    }
    pairs.extend(names.into_iter().zip(unnamed));
    pairs
        .into_iter()
        .map(|(name, launch)| Doctest { name: name.into(), launch, should_panic: true })
        .collect()
}

fn main_of(name: &str) -> Option<String> {
    let DoctestName { file, line, .. } = DoctestName::parse(name)?;
    Some(format!("_doctest_main_{}_{line}_", file.replace(|it: char| !it.is_ascii_alphanumeric(), "_")))
}
