//! Which fingerprints each kind of edit changes.

use super::*;
use mutest_core::{
    instrument::{Facts, Options, instrument},
    source::outline,
};

const LIBRARY: &str = r#"//! Prices.
use std::ops::Add;
const RATE: u32 = 3;
macro_rules! twice { ($value:expr) => { $value * 2 } }
macro_rules! show { ($type:ty) => { impl Show for $type {} } }
macro_rules! here { () => { line!() } }
/// The price.
#[inline]
pub fn price(units: u32, known: bool) -> u32 { if known && units > 1 { twice!(units) } else { 0 } }
/// Shown as help.
#[command]
fn described() -> u8 { 10 }
const fn early() -> u8 { 11 }
#[mutest::skip]
fn skipped() -> u8 { 12 }
fn hidden() -> impl Default { 13_u8 }
fn declares() { impl Add for Money {} }
fn declares_by_macro() { show!(Money); }
fn registers() { inventory::submit!(14); }
fn located() -> u32 { here!() }
#[cfg(test)]
mod tests {
    #![allow(unused)]
    #[test]
    fn first() { check(15); shared(); }
    #[test]
    fn shared() { check(16); }
    fn check(_: u8) { assert!(true) }
    #[test]
    fn last() { assert_eq!(17, 17); }
}
"#;

fn fingerprints(library: &str, data: &str) -> Fingerprints {
    let folder = tempfile::tempdir().unwrap();
    [("lib.rs", library), ("data.txt", data)]
        .iter()
        .for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let done = instrument(library, &Options::new("lib.rs", "switch", &Facts::default())).unwrap();
    let mut surroundings = Surroundings::default();
    (surroundings.mirror, surroundings.folders) = (folder.path().into(), [folder.path().into()].into());
    let bodies = done.bodies.iter().map(Body::from);
    surroundings.bodies = [("lib.rs".into(), bodies.collect())].into();
    let test = |name: String, target: &str, location| Test {
        name,
        target: target.into(),
        file: "lib.rs".into(),
        location,
        serial: false,
    };
    let functions = outline(library, "lib.rs").unwrap().tests.into_iter();
    let mut tests: Vec<_> =
        functions.take(3).map(|it| test(it.path, "sample lib", Some(it.location))).collect();
    let line = library.lines().position(|line| line.contains("The price")).unwrap() + 1;
    tests.push(test(format!("lib.rs - price (line {line})"), "sample doc", None));
    surroundings.fingerprints(&[done.catalog], &tests, &[], &Settings::default()).unwrap()
}

fn changed(before: &Fingerprints, after: &Fingerprints) -> String {
    if before.inputs != after.inputs {
        return "all".into();
    }
    let functions = before.functions.iter().filter(|(entry, body)| after.functions.get(entry) != Some(body));
    let tests = ["first", "shared", "last", "doctest"].into_iter().zip(before.tests.iter().zip(&after.tests));
    let tests = tests.filter(|(_, (before, after))| before != after).map(|(name, _)| name);
    Vec::from_iter(functions.map(|_| "function").chain(tests)).join(" ")
}

#[test]
fn an_edit_changes_the_fingerprints_of_all_that_could_notice_it() {
    let before = fingerprints(LIBRARY, "1");
    assert_eq!(changed(&before, &fingerprints(LIBRARY, "2")), "all");
    for (old, new, expected) in [
        ("{ 0 }", "{ /* free */ 0 }", ""),
        ("fn last() {", "fn last(){\n", ""),
        ("units > 1", "units > 2", "function"),
        ("known &&", "known & &", "function"),
        ("{ 0 }", "{ 0; }", "function"),
        ("The price.", "The price. `price(1)`", "doctest"),
        ("check(15)", "check(5)", "first"),
        ("    fn last", "    #[should_panic] fn last", "last"),
        ("17); }", "17); }\n#[test] fn ignored_here() {}", "all"),
        // It knows its line.
        ("fn located", "\nfn located", "function"),
        ("check(16)", "check(6)", "all"),
        ("assert!(true)", "()", "all"),
        ("allow(unused)", "cfg(unix)", "all"),
        ("Prices.", "Costs.", "all"),
        ("Shown as help.", "Help.", "all"),
        ("std::ops::Add", "other::Add", "all"),
        ("= 3", "= 4", "all"),
        ("* 2", "* 3", "all"),
        ("units: u32", "units: u64", "all"),
        ("11", "1", "all"),
        ("12", "1", "all"),
        ("13_u8", "13_u16", "all"),
        ("Add for Money", "Add for Cents", "all"),
        ("show!(Money)", "show!(Cents)", "all"),
        ("submit!(14)", "submit!(4)", "all"),
    ] {
        assert!(LIBRARY.contains(old), "{old}");
        let after = fingerprints(&LIBRARY.replacen(old, new, 1), "1");
        assert_eq!(changed(&before, &after), expected, "{old} to {new}");
    }
}

#[test]
fn code_that_is_also_read_as_data_counts_whole() {
    let library = format!("{LIBRARY}const OWN: &str = include_str!(\"lib.rs\");");
    let commented = library.replace("{ 0 }", "{ /* free */ 0 }");
    assert_eq!(changed(&fingerprints(&library, ""), &fingerprints(&commented, "")), "all");
}
