//! Project layouts.

use super::*;
use crate::support::Outcome;

fn check(shape: &str, folder: &str) -> Report {
    let project = Project::case(&format!("shapes/{shape}"));
    let before = project.files();
    let mut command = project.command(env!("CARGO_BIN_EXE_cargo-mutest"));
    Outcome::of(command.current_dir(project.root.join(folder)).args(["mutest", "--workspace"])).exits(0);
    let report = project.report_at(&format!("{folder}/target/mutest/report.json"));
    assert_probe_is_judged(&report);
    assert_eq!(project.files(), before);
    report
}

#[test]
fn edition_2015() {
    check("edition-2015", ".");
}

#[test]
fn no_std_with_denied_lints() {
    check("no-std-strict", ".");
}

#[test]
fn a_binary_that_tests_start() {
    check("bin-only", ".");
}

#[test]
fn doctests_that_are_a_program_each() {
    check("doctest-2021", ".");
}

#[test]
fn one_members_tests_judge_anothers_mutants() {
    check("virtual-workspace", ".");
}

#[test]
fn paths_outside_the_package() {
    check("outside-paths", "app");
}

#[test]
fn modules_behind_paths_and_macros() {
    check("module-layout", ".");
}

#[test]
fn files_that_features_leave_out_are_not_scored() {
    let mutants = check("features", ".").mutants();
    assert!(mutants.iter().all(|mutant| mutant.file == "src/limits.rs"), "{mutants:?}");
}

#[test]
fn tokio_tests() {
    check("tokio-test", ".");
}

#[test]
fn const_functions() {
    check("const-fn", ".");
}

#[test]
fn tricky_code_builds_at_the_first_try() {
    let project = Project::case("tricky-rust");
    // Every operator is compiled in, whichever are judged.
    project.mutest(&["--operators=comparison"]).exits(0);
    let report = project.report();
    assert_eq!(report.0["mutest"]["rollbacks"], 0);
    assert!(report.mutants().iter().any(|mutant| mutant.status == "Killed"));
}

#[test]
fn build_scripts_and_cargos_configuration_reach_code_and_tests() {
    let project = probed();
    project
        .write(".cargo/config.toml", "[env]\nFROM_CONFIG = 'yes'\n[build]\nrustflags = ['--cfg=flagged']\n");
    project.write("data.txt", "here");
    project.write(
        "build.rs",
        r#"fn main() {
            std::fs::write(std::env::var("OUT_DIR").unwrap() + "/made.rs", "const MADE: u8 = 7;").unwrap();
            println!("cargo::rustc-cfg=scripted\ncargo::rustc-env=FROM_SCRIPT=yes");
        }"#,
    );
    let more = r#"
        include!(concat!(env!("OUT_DIR"), "/made.rs"));
        #[cfg(all(scripted, flagged))]
        pub fn built(n: u8) -> bool { n == MADE }
        #[cfg(not(scripted))]
        pub fn unbuilt(n: u8) -> bool { n == MADE }

        #[test]
        fn surroundings() {
            assert!(built(7) && !built(8));
            assert_eq!(std::env::var("FROM_CONFIG"), std::env::var("FROM_SCRIPT"));
            assert_eq!(std::env::var("CARGO_PKG_NAME").unwrap(), "sample");
            assert_eq!(std::fs::read_to_string("data.txt").unwrap(), "here");
        }"#;
    append(&project, LIBRARY, more);
    project.mutest(&[]).exits(0);
    let report = project.report();
    assert_probe_is_judged(&report);
    assert_eq!(report.statuses_in("built"), ["Killed"]);
    assert_eq!(report.statuses_in("unbuilt"), [""; 0]);
}

#[test]
fn a_custom_harness_judges_as_one_test() {
    let project = Project::library(PROBE);
    append(&project, "Cargo.toml", "[[test]]\nname = 'own'\nharness = false\n");
    project.write(
        "tests/own.rs",
        "fn main() { std::process::exit((sample::probe(10) || !sample::probe(20)).into()) }",
    );
    project.mutest(&[]).exits(0);
    assert_probe_is_judged(&project.report());
}

#[test]
fn a_run_from_a_members_folder_records_its_package() {
    let project = Project::case("shapes/virtual-workspace");
    project.mutest(&["--manifest-path=rules/Cargo.toml", "--test-package=shape-consumer"]).exits(0);
    assert_probe_is_judged(&project.report());

    append(&project, "rules/src/lib.rs", PROBE_TEST);
    project.mutest(&["--manifest-path=rules/Cargo.toml"]).exits(0);
    assert!(project.report().0["mutest"]["scope"].to_string().contains("--package=shape-rules"));
}

#[test]
fn a_test_may_build_against_the_package_with_cargo() {
    let project = probed();
    project.write(
        "guest/Cargo.toml",
        "[package]\nname = 'guest'\n[dependencies]\nsample.path = '..'\n[workspace]\n",
    );
    project.write("guest/src/main.rs", "fn main() {}");
    project.write(
        "tests/guest.rs",
        r#"#[test]
        fn builds() {
            let mut cargo = std::process::Command::new(env!("CARGO"));
            assert!(cargo.arg("run").current_dir("guest").status().unwrap().success());
        }"#,
    );
    project.mutest(&[]).exits(0);
    assert_probe_is_judged(&project.report());
}
