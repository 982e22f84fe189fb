//! Bad input, and code that does not build.

use super::*;

#[test]
fn code_that_does_not_build_shows_the_compilers_own_error() {
    let project = probed();
    project.replace(LIBRARY, "n > 10", "n > 10 && absent");
    project.mutest(&[]).exits(4).says("E0425").says("n > 10 && absent").never_says("__mutest");
    project.replace(LIBRARY, "absent", "");
    project.mutest(&[]).exits(4).says("expected expression");
}

#[test]
fn failing_tests_are_named_and_nothing_is_judged() {
    let project = probed();
    project.replace(LIBRARY, "probe(20)", "probe(2)");
    project
        .mutest(&[])
        .exits(4)
        .says("ten_is_too_few")
        .says("src/lib.rs:7:5")
        .says("under plain `cargo test` too");
    assert!(!project.root.join("Cargo.lock").exists());
    assert!(!project.root.join("target/mutest/report.json").exists());
}

#[test]
fn no_mutant_or_no_test_is_an_error() {
    Project::library(PROBE).mutest(&[]).exits(4).says("no test to run");
    Project::library("#[test]\nfn idle() {}\n").mutest(&[]).exits(4).says("nothing to mutate");
}

#[test]
fn an_unknown_package_feature_target_or_profile_is_named() {
    let project = probed();
    for flag in ["--package", "--test-package", "--features", "--test", "--bin", "--profile"] {
        project.mutest(&[flag, "nonesuch"]).exits(1).says("nonesuch");
    }
    project.mutest(&["list", "--features", "nonesuch"]).exits(1).says("nonesuch");
}

#[test]
fn source_past_a_limit_is_refused_by_name() {
    let project = probed();
    append(&project, LIBRARY, "mod vast;\n");
    for body in ["(".repeat(50_000) + &")".repeat(50_000), "1 + ".repeat(50_000) + "1", " ".repeat(9 << 20)] {
        project.write("src/vast.rs", format!("fn f() {{ {body}; }}"));
        project.mutest(&[]).exits(1).says("src/vast.rs is past a limit");
    }
    project.mutest(&["list", "--exclude=vast.rs"]).exits(0).says("src/lib.rs:2:");
}

#[test]
fn mutants_that_do_not_compile_are_withdrawn_and_the_rest_are_judged() {
    let project = probed();
    // Only the other package knows that this `format!` needs a constant.
    append(&project, LIBRARY, "use lanes::format;\npub fn lane() -> usize { format!(\"{}\", 3).len() }\n");
    append(&project, "Cargo.toml", "[dependencies]\nlanes.path = 'lanes'\n");
    project.write("lanes/Cargo.toml", "[package]\nname = 'lanes'\nedition = '2024'\n");
    project.write(
        "lanes/src/lib.rs",
        "#[macro_export]\nmacro_rules! format { ($text:literal, $length:expr) => { [$text; $length] } }",
    );
    project.mutest(&[]).exits(0).says("withdrew mutants at src/lib.rs:10");
    let report = project.report();
    assert_eq!(report.0["mutest"]["rollbacks"], 1);
    assert_eq!(report.mutant("> 10", ">= 10").status, "Killed");
    assert_eq!(report.mutant(", 3)", ", 4)").status, "Ignored");
}
