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
