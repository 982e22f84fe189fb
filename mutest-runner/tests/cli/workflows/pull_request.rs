use super::*;
use std::fs::File;

const GATE: [&str; 4] = ["--since", "main", "--break", "100"];

fn branch() -> Project {
    let project = shop();
    project.git(&["switch", "--quiet", "--create", "feature"]);
    project
}

#[test]
fn new_code_needs_a_test_with_an_assertion() {
    let project = branch();
    project.write("README.md", "# Shop\n");
    project.replace(LIBRARY, "    if a > b", "    // Either will do on a tie.\n    if a > b");
    project.mutest(&GATE).exits(0).says("nothing to mutate");
    assert!(!project.root.join("target/debug").exists());

    project.replace(LIBRARY, "/// A tenth", "pub mod fees;\n\n/// A tenth");
    project.commit();
    let test = "#[test]\nfn doubles() {\n    let _ = (fee(5), 10);\n}\n";
    project.write("src/fees.rs", format!("pub fn fee(items: u32) -> u32 {{\n    items * 2\n}}\n\n{test}"));
    let mut on_github = project.command(env!("CARGO_BIN_EXE_cargo-mutest"));
    on_github.args(GATE).env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", "target/summary.md");
    Outcome::of(&mut on_github).exits(2).says("::warning file=src/fees.rs,line=2");
    assert!(project.read("target/summary.md").contains("src/fees.rs"));

    project.replace("src/fees.rs", "let _ = (fee(5), 10)", "assert_eq!(fee(5), 10)");
    project.mutest(&GATE).exits(0);
    assert_eq!(functions(&project.report()), ["fee"]);
}

#[test]
fn a_loosened_helper_and_a_deleted_test_bring_in_the_code_that_they_covered() {
    let project = shop();
    let check = "pub fn check(found: u64, expected: u64) {\n    assert_eq!(found, expected);\n}\n";
    project.write("tests/common/mod.rs", check);
    project.write(
        "tests/third.rs",
        "mod common;\n#[test]\nfn third() {\n    common::check(sample::discount(7310, 3), 731);\n}\n",
    );
    project.commit();

    project.replace("tests/common/mod.rs", "assert_eq!(found, expected)", "assert!(found <= expected)");
    project.mutest(&GATE).exits(2);
    assert_eq!(functions(&project.report()), ["discount"]);
    assert_eq!(project.report().mutant(">= 3", "> 3").status, "Survived");

    project.write("tests/common/mod.rs", check);
    project.replace(
        LIBRARY,
        "#[test]\n    fn either_is_larger",
        "#[allow(dead_code)]\n    fn either_is_larger",
    );
    project.mutest(&GATE).exits(2).never_says("taking all the code");
    assert_eq!(functions(&project.report()), ["larger"]);
    assert_eq!(project.git(&["status", "--porcelain", "--untracked-files=no"]).stdout, " M src/lib.rs\n");
}

#[test]
fn a_diff_and_a_revision_select_the_same_lines() {
    let project = branch();
    project.replace(LIBRARY, "a > b", "b < a");
    project.write("target/change.diff", project.git(&["diff", "main"]).stdout);
    let since = project.mutest(&["list", "--since", "main"]).exits(0).says("b < a").never_says("years");
    let mut piped = project.command(env!("CARGO_BIN_EXE_cargo-mutest"));
    piped
        .args(["list", "--in-diff", "-"])
        .stdin(File::open(project.root.join("target/change.diff")).unwrap());
    assert_eq!(Outcome::of(&mut piped).exits(0).stdout, since.stdout);

    project.replace(LIBRARY, "b < a", "b <= a");
    project.mutest(&["--in-diff", "target/change.diff"]).exits(1).says("does not match");
    project.mutest(&["--since", "trunk"]).exits(1).says("unknown revision `trunk`").says("git fetch");
}
