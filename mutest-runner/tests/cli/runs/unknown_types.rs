//! Code whose types its syntax does not show.

use super::*;

#[test]
fn awkward_code_needs_no_rollback_and_does_what_it_did() {
    let project = Project::among("unknown-types", "builds");
    for case in ["borrowed-result", "place-twice", "iterator-last"] {
        let module = case.replace('-', "_");
        project.write(format!("src/{module}.rs"), project.read(&format!("../{case}/{LIBRARY}")));
        append(&project, LIBRARY, &format!("pub mod {module};\n"));
    }
    project.mutest(&["--no-doctests"]).exits(0);
    let report = project.report();
    assert_eq!(report.0["mutest"]["rollbacks"], 0);
    assert_eq!(report.mutant("writes += 1", "writes += 2").status, "Killed");
}

#[test]
fn verdicts_that_hang_on_types_equal_those_of_rebuilds() {
    let project = Project::among("unknown-types", "verdicts");
    project.mutest(&["--no-doctests", "--function=^(touch|between|head|ready|is_on|inferred)$"]).exits(0);
    project.mutest(&["verify"]).exits(0).says(" 0 differences");
    assert_eq!(project.report().mutant("c.get(&k).is_some()", "true").status, "Killed");
}

#[test]
fn a_swallowed_failure_of_an_unknown_type_meets_only_the_tests_in_which_it_happens() {
    let project = Project::library(
        r#"fn read<T: std::str::FromStr>(text: &str) -> Result<T, ()> { text.parse().map_err(drop) }
pub fn area(width: &str, height: &str) -> Result<u32, ()> {
    let across: u32 = read(width)?;
    let down: u32 = read(height)?;
    Ok(across * down)
}
#[test] fn square() { assert_eq!(area("3", "3"), Ok(9)); }
#[test] fn no_width() { assert!(area("wide", "3").is_err()); }
"#,
    );
    project.mutest(&["--operators", "error", "--no-doctests"]).exits(0);
    let report = project.report();
    let [happens, never] = ["width", "height"]
        .map(|side| report.mutant(&format!("read({side})?"), &format!("read({side}).unwrap_or_default()")));
    assert_eq!((&*happens.status, &happens.json["testsCompleted"]), ("Killed", &1.into()));
    assert_eq!((&*never.status, &never.json["testsCompleted"]), ("Survived", &0.into()));
}
