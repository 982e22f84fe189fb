use super::*;

#[test]
fn a_strict_audit_fails_for_hollow_tests_and_accuses_none_in_other_files() {
    let project = shop();
    project.mutest(&["audit", "--strict"]).exits(0);

    project.replace(LIBRARY, LARGER, "mod order;\npub use order::larger;\n");
    project.write("src/order.rs", LARGER);
    add_test(&project, "hollow", "larger(1, 2);");
    add_test(&project, "idle", "assert_eq!(1 + 1, 2);");
    project
        .mutest(&["audit", "src/order.rs", "--strict"])
        .exits(2)
        .says("hollow")
        .never_says("loyal_customer");
    assert_eq!(project.report().tests_found("checks-nothing"), ["tests::hollow"]);
    assert_eq!(project.report().tests_found("reaches-nothing"), ["tests::idle"]);
}

#[test]
fn narrow_operators_hide_no_test_from_a_strict_audit() {
    let code = "pub fn next(n: u32) -> u32 { n + 1 }\npub fn both(a: bool, b: bool) -> bool { a && b }\n";
    let project = Project::library(&format!("{code}#[test] fn only() {{ next(1); }}"));
    let audit = ["audit", "--strict", "--operators", "logic", "--no-doctests"];
    project.mutest(&audit).exits(2).says("check nothing");
    project.replace(LIBRARY, "next(1)", "assert_eq!(next(1), 2)");
    project.mutest(&audit).exits(2).says("nothing to try");
    project.mutest(&["--timeout", "0.000001", "--no-doctests"]).exits(1).says("is refused").says("`only`");
}
