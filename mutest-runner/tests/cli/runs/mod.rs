//! `cargo mutest run` on projects that were not written for it.

pub mod diagnosis;
mod doctests;
mod effort;
mod faults;
mod files;
mod incremental;
mod operators;
mod peer;
mod processes;
mod projects;
mod rebuild;
mod selection;
mod shapes;
mod sources;
#[cfg(unix)]
mod speed;
#[cfg(target_os = "linux")]
mod surroundings;
mod systems;
mod unknown_types;
mod workspaces;

use crate::support::{Project, Report};

const LIBRARY: &str = "src/lib.rs";
const PROBE: &str = "pub fn probe(n: u32) -> bool {\n    n > 10\n}\n";

/// It kills `n >= 10` and misses `n > 11`.
const PROBE_TEST: &str = "
#[test]
fn ten_is_too_few() {
    assert!(!probe(10) && probe(20));
}
";

fn probed() -> Project {
    Project::library(&[PROBE, PROBE_TEST].concat())
}

const ONLY_COMPARISONS: &str = "--operators=comparison";

fn append(project: &Project, path: &str, text: &str) {
    project.write(path, project.read(path) + text);
}

/// The survivor shows that the kill is not the work of a broken build.
#[track_caller]
fn assert_probe_is_judged(report: &Report) {
    let statuses = [report.mutant("> 10", ">= 10").status, report.mutant("> 10", "> 11").status];
    assert_eq!(statuses, ["Killed", "Survived"]);
    assert_eq!(report.0["mutest"]["rollbacks"], 0);
}
