//! The test named `mutants`: its results, its settings and its refusals.

use crate::{
    package::{Package, SETUP},
    support::{Outcome, Project, repository},
};

const ADULT: &str = r#"#[cfg_attr(test, mutest::mutate)]
pub fn is_adult(age: u32) -> bool {
    println!("chatter {age}");
    age >= 18
}

#[test]
fn ages() {
    assert!(is_adult(30) && !is_adult(5));
}
"#;

#[test]
fn survivors_are_shown_and_settings_steer_the_run() {
    let package = Package::library("settings", ADULT);
    package.write("tests/other.rs", "");
    let before = package.files();
    package
        .test("")
        .exits(0)
        .says("test mutants ... ok")
        .says("src/lib.rs:4:")
        .says("age > 18")
        .says("settings test/other")
        .never_says("panicked")
        .never_says("chatter 30");
    assert_eq!(package.report().mutant("age >= 18", "age > 18").status, "Survived");
    assert_eq!(package.files(), before);

    package
        .test_with(&[("MUTEST_BREAK", "100")], "")
        .exits(101)
        .says("test mutants ... FAILED")
        .says("age > 18");
    package
        .test_with(&[("MUTEST_BREAK", "100"), ("MUTEST_OPERATORS", "body"), ("MUTEST_OUT", "out")], "")
        .exits(0);
    assert!(
        package
            .report_at("out/report.json")
            .mutants()
            .iter()
            .all(|mutant| mutant.json["mutatorName"] == "body")
    );
    package
        .test_with(&[("MUTEST_OPT_IN", "1")], "")
        .exits(0)
        .says("test mutants ... ignored")
        .never_says("Score");
    package.test_with(&[("MUTEST_OPT_IN", "1")], "mutants --ignored").exits(0).says("Score");
    package.test_with(&[("MUTEST_EXCLUDE", "lib.rs")], "").exits(101).says("there are no mutants");
    package.test("--skip ages").exits(101).says("no test").never_says("Score");
    package.write("mutest.toml", "brake = 80");
    package.test("").exits(101).says("brake").says("`break`");
}

#[test]
fn no_mutants_is_an_error() {
    let package = Package::library("unannotated", "#[test] fn sums() { assert_eq!(1 + 1, 2); }");
    package
        .test("")
        .exits(101)
        .says("test sums ... ok")
        .says("no code in this build is annotated")
        .never_says("Score");
}

#[test]
fn integration_tests_judge_through_a_feature() {
    let package = Package::library("gated", "");
    package.replace("Cargo.toml", "harness = false\n", "");
    package.replace(
        "Cargo.toml",
        "[dev-dependencies]\nmutest = {",
        "[dependencies]\nmutest = { optional = true,",
    );
    package.add_to_manifest("[[test]]\nname = \"api\"\nharness = false\nrequired-features = [\"mutest\"]\n");
    package.write(
        "src/lib.rs",
        "#![no_std]\n#![deny(warnings)]\n\
         #[cfg_attr(feature = \"mutest\", mutest::mutate)]\npub fn is_adult(age: u32) -> bool { age >= 18 }\n\
         #[cfg(not(feature = \"mutest\"))]\npub mod fees;\n#[cfg(feature = \"mutest\")]\nmutest::mutate_file!(pub mod fees;);",
    );
    package.write("src/fees.rs", "pub fn fee(days: u32) -> u32 { days * 3 }");
    let test = "#[test] fn api() { assert!(gated::is_adult(30)); assert_eq!(gated::fees::fee(2), 6); }";
    package.write("tests/api.rs", format!("{SETUP}{test}"));
    // Every package with this target directory has the same temporary folder.
    let of_another = tempfile::NamedTempFile::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    Outcome::of(&mut package.cargo("test --features mutest")).exits(0).says("gated lib");
    assert!(of_another.path().exists());
    let report = package.report_of("test-api");
    assert_eq!(report.0["mutest"]["scope"]["cargoArguments"], serde_json::json!(["--features=mutest"]));
    assert_eq!(report.mutant("age >= 18", "age > 18").status, "Survived");
    assert_eq!(report.mutant("days * 3", "days + 3").status, "Killed");
}

#[test]
fn under_cargo_mutest_the_harness_is_a_stock_libtest() {
    let package = Package::library("under-command", ADULT);
    let commanded = |arguments| package.test_with(&[("__MUTEST_COMMAND", "1")], arguments).exits(0);
    assert_eq!(commanded("--list --format terse").stdout, "ages: test\n");
    // Only a test that runs in the first process is uncaptured.
    commanded("--exact ages").says("chatter 30");
    package.test("").exits(0).says("age > 18");
}

#[test]
fn a_plain_build_holds_nothing_of_mutest() {
    let package = Package::library("plain-build", ADULT);
    Outcome::of(&mut package.cargo("build --verbose"))
        .exits(0)
        .says("--crate-name plain_build")
        .never_says("--extern");
}

#[test]
fn a_git_dependency_works() {
    let origin = Project::empty();
    let mut list = origin.command("git");
    list.current_dir(repository()).args(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
    for path in Outcome::of(&mut list).exits(0).stdout.split_terminator('\0') {
        if let Ok(bytes) = std::fs::read(repository().join(path)) {
            origin.write(path, bytes);
        }
    }
    origin.commit();
    let package = Package::library("by-git", ADULT);
    let url = format!("file://{}", origin.root.display()).replace(' ', "%20");
    package.replace("Cargo.toml", &format!("path = {:?}", repository()), &format!("git = {url:?}"));
    package.test("").exits(0).says("file://").says("age > 18");
}
