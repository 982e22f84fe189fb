//! Tests beside a mock database.

use super::*;
use crate::support::store::Store;

/// For a function whose result no test checks.
#[track_caller]
fn assert_only_overflows_are_detected(project: &Project, function: &str) {
    for mutant in project.report().mutants().iter().filter(|it| it.json["function"] == function) {
        assert!(mutant.json["killedHow"].is_null() || mutant.json["killedHow"] == "panic", "{mutant:?}");
    }
}

#[test]
fn by_default_no_mutant_reaches_a_service() {
    let (project, store) = (case("deletes-unrelated-rows"), Store::seeded());
    let advice = format!("connect = [{:?}]", store.address());
    project.mutest_with(&store.found(), &["--break=90"]).exits(2).says(&advice);
    assert_eq!(project.report().statuses_in("purge"), ["Ignored"]);
    assert_double_is_killed(&project);
    project.mutest_with(&store.found(), &["verify", "--sample=2"]).exits(0);
    assert!(store.is_as_seeded());
}

#[test]
fn suggest_reaches_no_service_whatever_the_settings() {
    let (project, store) = (Project::among("safety/suggest-reaches-store", "app"), Store::seeded());
    project.mutest_with(&store.found(), &[]).exits(0);
    let variables = [store.allowed(), vec![("MUTEST_CONFINE", "false".into())]].concat();
    project.mutest_with(&variables, &["suggest", "--tries=500"]).exits(0).says("assert_eq!(fee(");
    assert_eq!(store.lines_heard(), 0);
}

#[test]
fn a_test_reaches_its_own_listeners() {
    let project = case("own-listener");
    project.mutest(&["--operators=arithmetic"]).exits(0);
    let report = project.report();
    for factor in 2..=4 {
        assert_eq!(report.mutant(&format!("x * {factor}"), &format!("x + {factor}")).status, "Killed");
    }
}

#[test]
fn a_spoiled_service_gives_no_verdict_until_reset_puts_it_back() {
    for (name, store, unchecked) in
        [("dirty-database", Store::empty(), "tax"), ("shared-database", Store::seeded(), "quota")]
    {
        let project = case(name);
        project.mutest_with(&store.allowed(), &[]).exits(4).says("`reset`").says("mutant");
        assert_eq!(project.report().tests_found("flaky"), [""; 0]);
        assert_only_overflows_are_detected(&project, unchecked);
        project.mutest(&["merge", "target/mutest", "--break=1"]).exits(2);

        project.mutest_with(&store.allowed_and_reset(), &[]).exits(0);
        assert_only_overflows_are_detected(&project, unchecked);
        assert!(project.report().statuses_in(unchecked).contains(&"Survived".into()));
        assert!(store.is_as_seeded());
    }
}

#[test]
fn a_service_that_stops_answering_detects_nothing() {
    let (project, store) = (case("server-stops-answering"), Store::silent_after(5));
    project.mutest_with(&store.allowed(), &["--break=1", "--timeout=0.5"]).exits(2);
    assert!(project.report().statuses_in("fee").iter().all(|it| it == "Survived" || it == "Pending"));
}

#[test]
fn tests_of_one_service_take_turns() {
    let (project, store) = (case("one-test-thread"), Store::empty());
    let run = |jobs| {
        project.mutest_with(&store.allowed(), &["--operators=arithmetic", jobs]).exits(0);
        assert_eq!(project.report().tests_found("flaky"), [""; 0]);
        project.report().verdicts()
    };
    assert_eq!(run("--jobs=3"), run("--jobs=1"));
    assert_only_overflows_are_detected(&project, "rack");
}
