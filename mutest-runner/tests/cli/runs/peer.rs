//! What cargo-mutants' users already have.

use super::*;

const CONFIG: &str = ".cargo/mutants.toml";

#[test]
fn its_configuration_and_skip_attribute_are_honoured() {
    let project = probed();
    let more = "
        pub mod generated;
        pub mod vendored;
        #[cfg(feature = \"extra\")]
        pub fn extra() -> u8 { 2 }
        #[mutants::skip]
        pub fn exempt() -> u8 { 2 }
        pub fn waits() { nap(250) }
        fn nap(_: u32) {}";
    append(&project, LIBRARY, more);
    project.write("src/generated.rs", "pub fn made() -> u8 { 2 }");
    project.write("src/vendored.rs", "pub fn copied() -> u8 { 2 }");
    append(&project, "Cargo.toml", "[features]\nextra = []\n[dependencies]\nmutants.path = 'mutants'\n");
    project.write(
        "mutants/Cargo.toml",
        "[package]\nname = 'mutants'\nedition = '2024'\n[lib]\nproc-macro = true\n",
    );
    project.write(
        "mutants/src/lib.rs",
        "use proc_macro::TokenStream as T;\n#[proc_macro_attribute]\npub fn skip(_: T, item: T) -> T { item }",
    );
    project.write(
        CONFIG,
        "examine_globs = ['lib.rs', 'gen*.rs']\nexclude_globs = ['src/generated.rs']\n\
        features = ['extra']\nskip_calls = ['nap']\ntimeout_multiplier = 2.0\n",
    );
    project.mutest(&[]).exits(0).says("`timeout_multiplier`").says("only with `--break`");
    let report = project.report();
    assert_probe_is_judged(&report);
    assert!(report.mutants().iter().all(|mutant| mutant.file == LIBRARY));
    assert_eq!(report.statuses_in("extra"), ["NoCoverage"]);
    assert_eq!(report.statuses_in("exempt"), ["Ignored"]);
    assert_eq!(report.mutant("250", "251").status, "Ignored");
}

#[test]
fn narrowing_the_examined_files_fails_a_baseline() {
    let project = probed();
    append(&project, LIBRARY, "pub mod other;\n#[test]\nfn two() { assert_eq!(other::two(), 2) }\n");
    project.write("src/other.rs", "pub fn two() -> u8 { 2 }");
    project.mutest(&["--out=target/before"]).exits(0);
    project.write(CONFIG, "examine_globs = ['lib.rs']\n");
    project.mutest(&["--baseline=target/before/report.json"]).exits(2).says("src/other.rs");
}
