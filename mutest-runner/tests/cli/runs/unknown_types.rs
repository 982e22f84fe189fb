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
fn an_edit_changes_captures_types_and_drops_as_in_a_rebuild() {
    let project = Project::library(
        r#"use std::{cell::RefCell, rc::Rc};
pub fn owners(shared: Rc<RefCell<u8>>, all: &[u8]) -> usize {
    let (first, second) = (shared.clone(), shared.clone());
    Some(()).into_iter().for_each(move |()| { first.take(); });
    let _ = all.iter().filter(move |it| **it > *second.borrow()).count();
    Rc::strong_count(&shared)
}
pub fn digits(wide: u64) -> usize { let mut bits = 0; bits |= wide; format!("{:x}", !bits).len() }
pub fn evens(end: usize) -> Vec<usize> { (0..end).step_by(2).rev().enumerate().rev().map(|it| it.1).collect() }
pub struct Noted<'a>(&'a RefCell<String>, char);
impl Drop for Noted<'_> { fn drop(&mut self) { self.0.borrow_mut().push(self.1) } }
pub fn capped(_first: Noted, _: Noted, size: u8) -> u8 { size.min(9) }
pub fn both(on: bool, it: &RefCell<bool>) -> [bool; 2] { [on && *it.borrow(), it.try_borrow_mut().is_ok()] }
pub fn ones(end: u64) -> usize { let at = 0; if at < end { format!("{:x}", !at).len() } else { 0 } }
#[test] fn all_ones() { assert_eq!(ones(1), 16); }
#[test] fn released() { assert_eq!(both(true, &true.into()), [true; 2]); }
#[test] fn none_is_left() { assert_eq!(owners(Rc::default(), &[1]), 1); }
#[test] fn wide() { assert_eq!(digits(0), 16); }
#[test] fn even() { assert_eq!(evens(3), [0, 2]); }
#[test] fn in_turn() {
    let log = RefCell::default();
    capped(Noted(&log, 'a'), Noted(&log, 'b'), 1);
    assert_eq!(log.take(), "ba");
}
"#,
    );
    project.mutest(&["--no-doctests"]).exits(0);
    let report = project.report();
    for removed in ["first.take();", ".filter(move |it| **it > *second.borrow())", "bits |= wide;"] {
        assert_eq!(report.mutant(removed, "").status, "Killed", "{removed}");
    }
    assert_eq!(report.mutant("on && *it.borrow()", "*it.borrow()").status, "Killed");
    assert_eq!(report.mutant("at < end", "true").status, "Killed");
    assert_eq!(report.mutant("0..end", "0..=end").status, "CompileError");
    assert!(!report.0.to_string().contains("drop `min`"));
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
