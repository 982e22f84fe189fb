//! Mutants that would delete the package, in a harness that has no copy of it.

use crate::{
    package::{Form, Package},
    support::{OVERFLOWS, assert_overflows_are_panics},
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
    assert_eq!(statuses()[1].json["ignoredAs"], "hazardous");
    // What a mutant does in a writable part of the workspace is taken back.
    run(("MUTEST_WRITABLE", "."));
    assert_eq!(statuses().map(|it| it.status), ["Killed", "Survived"]);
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
