//! The families that plant people's mistakes, and the rules against noise.

use super::{diagnosis::assert_expected_rows, *};

const FORMER: &str = "--operators=comparison,arithmetic,logic,literal,body,statement,method";

#[test]
fn planted_bugs_survive_a_suite_that_was_perfect_on_the_former_families() {
    let project = Project::case("planted-bugs");
    project.mutest(&["--no-doctests", FORMER, "--break=100", "--out=target/former"]).exits(0);
    project.mutest(&["--no-doctests", "--baseline=target/former/report.json"]).exits(0);
    assert_expected_rows(&project);
    assert_eq!(project.report().mutant("!= pw", "!= name").status, "Killed");
    let results = project.mutest(&["results"]).exits(0);
    results.says("`max_h` and `max_w` were always equal here (5)").says("No test read `DAYS[5]`");
    let failure =
        project.mutest(&["merge", "target/mutest/report.json", "--out=target/merged", "--break=100"]);
    failure.exits(2);
}

#[test]
fn a_rule_against_noise_is_named_and_can_be_switched_off() {
    let project = Project::library("// @generated\npub fn twice(x: u32) -> u32 { x * 2 }\n");
    project
        .mutest(&["list", "--withheld"])
        .exits(0)
        .says("in `x * 2`: the code is generated (rule `generated`)");
    project.write("mutest.toml", "allow_noise = ['generated']\n");
    project.mutest(&["list"]).exits(0).says("in `x * 2`");
    project.write("mutest.toml", "allow_noise = ['generator']\n");
    project.mutest(&["list"]).exits(1).says("`skipped-constant`");
}

#[test]
fn a_public_table_is_switched_only_if_no_other_file_names_it() {
    let project = Project::library("pub const T: [u8; 2] = [3, 5];\npub fn at(i: usize) -> u8 { T[i] }\n");
    project.mutest(&["list"]).exits(0).says("in `T[1]`");
    project.write("tests/direct.rs", "#[test]\nfn direct() { assert_eq!(sample::T[1], 5) }\n");
    project.mutest(&["list"]).exits(0).never_says("in `T[1]`");
}
