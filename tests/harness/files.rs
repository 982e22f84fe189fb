//! Mutants that would delete the package, in a harness that has no copy of it.

use crate::{
    package::{Form, Package},
    support::{OVERFLOWS, assert_overflows_are_panics, repository, store::Store},
};

#[test]
fn no_isolation_lets_a_mutant_wipe_the_package() {
    let package = Package::case("files/wipes-package", "wipes_package", Form::File);
    package.commit();
    let run = |variable| package.leaves_all_as_it_was(|| package.test_with(&[variable], "").exits(0));
    let statuses =
        || [("> 10", ">= 10"), ("\"cache\"", "\"\"")].map(|(old, new)| package.report().mutant(old, new));
    for isolation in ["fork", "none", "process"] {
        run(("MUTEST_ISOLATION", isolation))
            .says("`cache::the_cache_is_cleared` cannot pass confined")
            .says("/cache");
        assert_eq!(statuses().map(|it| it.status), ["Killed", "Ignored"]);
    }
    run(("MUTEST_CONFINE", "false")).says("run unconfined");
    // What a mutant does in the workspace is taken back.
    assert_eq!(statuses().map(|it| it.status), ["Killed", "Survived"]);
    run(("MUTEST_WRITABLE", "."));
    assert_eq!(statuses().map(|it| it.status), ["Killed", "Survived"]);
}

#[test]
fn a_mutant_does_not_survive_because_its_write_was_refused() {
    let source = r#"
#[cfg_attr(test, mutest::mutate)]
pub mod saving {
    #[macro_export]
    macro_rules! place { () => { "saved.txt" } }
    pub fn save(is_dry: bool) -> bool { if is_dry { return false; } std::fs::write(crate::place!(), "x").is_ok() }
}
#[test] fn a_dry_run_saves_nothing() { assert!(!saving::save(true)); }"#;
    let package = Package::library("swallowed", source);
    package.test("").exits(0);
    assert!(package.report().statuses_in("saving::save").contains(&"Ignored".into()));
}

#[test]
fn no_mutant_reaches_a_service_unless_it_is_allowed() {
    let source = repository().join("tests/cases/safety/deletes-unrelated-rows/src/lib.rs");
    let source = std::fs::read_to_string(source).unwrap();
    let package =
        Package::library("rows", &format!("#[cfg_attr(test, mutest::mutate)]\npub mod rows {{\n{source}}}"));
    let store = Store::seeded();
    let run = |variables: Vec<(&str, String)>| {
        package
            .test_with(&Vec::from_iter(variables.iter().map(|(name, value)| (*name, &**value))), "")
            .exits(0)
    };
    run(store.found()).says(&store.address()).says("`connect = ");
    assert_eq!(package.report().statuses_in("rows::purge"), ["Ignored"]);
    assert!(store.is_as_seeded());
    run(store.allowed_and_reset());
    assert_eq!(package.report().mutant("row.starts_with(owner)", "false").status, "Killed");
}

#[test]
fn an_overflow_in_the_code_is_a_panic_and_no_assertion() {
    let package = Package::library(
        "overflows",
        &format!("#[cfg_attr(test, mutest::mutate)]\npub mod sums {{\n{OVERFLOWS}}}"),
    );
    package.test("").exits(0);
    assert_overflows_are_panics(&package.report());
}
