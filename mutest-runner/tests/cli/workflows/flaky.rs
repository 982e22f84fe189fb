use super::*;

#[test]
fn a_flaky_test_earns_no_kill_and_one_that_always_fails_stops_the_run() {
    let project = shop();
    let outside = tempfile::tempdir().unwrap();
    let marker = outside.path().join("has-run");
    project.write("mutest.toml", format!("writable = [{:?}]", outside.path()));
    let passes_once = format!("discount(7310, 3); std::fs::File::create_new({marker:?}).unwrap();");
    add_test(&project, "passes_once", &passes_once);
    project.mutest(&["--operators", "comparison"]).exits(0).says("passes_once");
    assert_eq!(project.report().tests_found("flaky"), ["tests::passes_once"]);
    assert_eq!(project.report().mutant(">= 3", "> 3").status, "Survived");

    project.mutest(&["--operators", "comparison"]).exits(4).says("passes_once");
    project.write("mutest.toml", "exclude_tests = ['passes_once']\n");
    project.mutest(&["--operators", "comparison"]).exits(0);
}
