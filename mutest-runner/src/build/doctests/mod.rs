//! Matches the doctests that rustdoc reports with the programs that it built for them.

mod deferred;

pub use deferred::DeferredRustdoc;

use super::tools::{DOCTEST_MARK, Launch};
use crate::{doctest_name::DoctestName, error::Error};
use std::collections::BTreeMap;

pub struct Doctest {
    /// Such as `src/lib.rs - parse (line 12)`.
    pub name: String,
    pub launch: Launch,
    pub should_panic: bool,
}

pub struct Collected {
    pub doctests: Vec<Doctest>,
    /// The names of those that never run.
    pub idle: Vec<String>,
}

pub enum Fault {
    /// What rustdoc said of the doctests that did not compile.
    Complaint(String),
    /// Its output does not account for every doctest.
    Lost(String),
}

impl Fault {
    pub fn into_error(self) -> Error {
        match self {
            Self::Complaint(said) => {
                Error::Unmutated(format!("doctests do not compile:\n{}", said.trim_end()))
            }
            Self::Lost(message) => Error::Internal(message),
        }
    }
}

pub fn collect(log: &[String], mut launches: BTreeMap<String, Launch>) -> Result<Collected, Fault> {
    let (mut doctests, mut complaints, mut should_panic) = (Vec::new(), String::new(), Vec::new());
    let (mut announced, mut idle) = (0, Vec::new());
    for (index, line) in log.iter().enumerate() {
        let running = line.strip_prefix("running ").and_then(|rest| rest.split_once(" test"));
        announced += running.and_then(|(number, _)| number.parse().ok()).unwrap_or(0);
        if let Some(name) = line.strip_prefix("---- ").and_then(|rest| rest.strip_suffix(" stdout ----")) {
            let section =
                log[index + 1..].iter().take_while(|line| !line.starts_with("---- ") && *line != "failures:");
            match section.clone().find_map(|line| launches.remove(line.strip_prefix(DOCTEST_MARK)?)) {
                Some(launch) => doctests.push(Doctest { name: name.into(), launch, should_panic: false }),
                None => complaints.extend([line].into_iter().chain(section).flat_map(|line| [line, "\n"])),
            }
        }
        let result = line.strip_prefix("test ").and_then(|rest| rest.rsplit_once(" ... "));
        match result.map(|(name, result)| (name.trim_end_matches(" - should panic"), result)) {
            None | Some((_, "FAILED")) => {}
            // The stand-in always fails, so a doctest that ran and passed is one that should panic.
            Some((name, "ok")) if name.ends_with(')') => should_panic.push(name),
            Some((name, _)) => idle.push(name[..name.rfind(')').map_or(name.len(), |end| end + 1)].into()),
        }
    }
    if !complaints.is_empty() {
        return Err(Fault::Complaint(complaints));
    }
    let started = doctests.len() + launches.len();
    doctests.extend(pair(should_panic, launches.into_values().collect()));
    let (expected, found) = (started.max(announced - idle.len().min(announced)), doctests.len());
    if found != expected {
        return Err(Fault::Lost(format!("found {found} of {expected} doctests in:\n{}", log.join("\n"))));
    }
    Ok(Collected { doctests, idle })
}

/// Doctests that compile side by side may start and end in different orders, so the name that rustdoc gave
/// a program's `main` decides where it can, and the order elsewhere.
fn pair(mut names: Vec<&str>, mut launches: Vec<Launch>) -> Vec<Doctest> {
    launches.sort_by_key(|launch| launch.at);
    let (mut pairs, mut unnamed) = (Vec::new(), Vec::new());
    for launch in launches {
        let program = std::fs::read(&launch.program).unwrap_or_default();
        let holds = |main: String| memchr::memmem::find(&program, main.as_bytes()).is_some();
        match names.iter().position(|name| main_of(name).is_some_and(holds)) {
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

#[cfg(test)]
mod tests {
    use super::*;

    fn collected(log: &str) -> Result<Collected, Fault> {
        collect(&log.lines().map(String::from).collect::<Vec<_>>(), BTreeMap::new())
    }

    #[test]
    fn a_doctest_that_runs_but_is_not_caught_is_a_fault() {
        for result in ["test a.rs - f (line 1) ... ok", "test a.rs - f (line 1) ... FAILED", "."] {
            let found = collected(&format!("running 1 test\n{result}"));
            assert!(matches!(found, Err(Fault::Lost(text)) if text.starts_with("found 0 of 1")), "{result}");
        }
    }

    #[test]
    fn doctests_that_never_run_are_not_missed() {
        let log = "running 3 tests\ntest a.rs - (line 1) ... ignored\ntest a.rs - (line 5) - compile ... ok\n\
            test a.rs - (line 9) - compile fail ... ok\n\ntest result: ok. 2 passed";
        let idle = [1, 5, 9].map(|line| format!("a.rs - (line {line})"));
        assert!(collected(log).is_ok_and(|it| it.doctests.is_empty() && it.idle == idle));
    }
}
