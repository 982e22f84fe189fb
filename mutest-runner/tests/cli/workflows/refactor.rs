use super::*;

#[test]
fn a_split_passes_unless_it_loosens_an_assertion_or_hides_mutants() {
    let project = shop();
    project.mutest(&["--out", "target/before"]).exits(0);
    let guarded = ["--baseline", "target/before/report.json"];
    let former = project.report_at("target/before/report.json").mutant("total / 10", "total % 10");

    project.replace(LIBRARY, DISCOUNT, "mod prices;\npub use prices::discount;\n");
    project.write("src/prices.rs", DISCOUNT.replace("{ total", "{\n        total").replace('\n', "\r\n"));
    project.mutest(&guarded).exits(0).says("baseline holds").never_says("could not follow");

    // A kill gained at the boundary offsets nothing, and naming the old file hides nothing.
    project.replace(LIBRARY, "assert_eq!(discount(7310, 5), 731);", "assert!(discount(7311, 3) > 0);");
    let loosened = project.mutest(&[&guarded[..], &[LIBRARY]].concat()).exits(2).says("src/prices.rs");
    loosened.says(&format!("was {} at src/lib.rs:3; was killed by `tests::loyal_customer`", former.id));

    project.replace("src/prices.rs", "pub fn", "#[cfg_attr(any(), mutest::skip)] pub fn");
    project.write("mutest.toml", "exclude = ['lib.rs']\n");
    project.mutest(&guarded).exits(2).says("now skipped").says("now excluded");

    project.write("tests/later.rs", "#[test]\nfn later() {}\n");
    project.mutest(&guarded).exits(1).says("another set of test targets");
}

#[test]
fn new_untested_code_fails_and_a_failing_report_never_replaces_its_baseline() {
    let project = shop();
    project.mutest(&[]).exits(0);
    let baseline = project.read("target/mutest/report.json");
    project.replace(LIBRARY, "if a > b { a } else { b }", "if a == 1000 { 0 } else { a.max(b) }");
    let outcome = project.mutest(&["--baseline", "target/mutest/report.json"]).exits(2);
    outcome.says("more undetected mutants").says("could not follow");
    assert_eq!(project.read("target/mutest/report.json"), baseline);
    assert_eq!(
        project.report_at("target/mutest/rejected/report.json").mutant("1000", "1001").status,
        "Survived"
    );
}
