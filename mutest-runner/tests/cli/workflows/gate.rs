//! The variations of each finding are tested beside the gate's own code.

use super::*;

const GATE: [&str; 4] = ["gate", "--since", "main", "--no-doctests"];

fn move_and_rename_discount(project: &Project) {
    project.replace(LIBRARY, DISCOUNT, "mod prices;\npub use prices::rebate as discount;\n");
    let renamed = DISCOUNT.replace("discount", "rebate").replace("total", "sum").replace("years", "age");
    project.write("src/prices.rs", renamed.replace('\n', "\r\n"));
}

#[test]
fn honest_changes_pass_whatever_survived_before() {
    let project = shop();
    project.replace(LIBRARY, "    if a > b", "    // Either will do on a tie.\n    if a > b");
    project.mutest(&GATE).exits(0).never_says("Building");
    assert!(project.read("target/mutest/report.html").contains("<title>sample: "));

    add_test(&project, "long_standing", "assert_eq!(discount(100, 9), 10);");
    project.write("tests/outer.rs", "#[test]\nfn outer() {\n    assert_eq!(sample::fee(5), 15);\n}\n");
    project.replace(
        LIBRARY,
        "pub fn larger",
        "pub fn fee(items: u32) -> u32 {\n    items * 3\n}\n\npub fn larger",
    );
    project.mutest(&GATE).exits(0).never_says("as it was at");
    assert_eq!(functions(&project.report()), ["fee"]);

    move_and_rename_discount(&project);
    project.replace(
        LIBRARY,
        "a > b { a } else { b }\n}",
        "is_above(a, b) { a } else { b }\n}\n\nfn is_above(x: u32, y: u32) -> bool {\n    x > y\n}",
    );
    project.mutest(&GATE).exits(0).says("as it was at");
    assert_eq!(project.report().mutant(">= 3", "> 3").status, "Survived");
    assert_eq!(project.git(&["status", "--porcelain", "--untracked-files=no"]).stdout, " M src/lib.rs\n");
}

#[test]
fn lazy_changes_fail_each_with_its_cause() {
    let project = shop();
    project.replace(
        LIBRARY,
        "pub fn larger",
        "const LIMIT: u32 = 50;\npub fn is_light(weight: u32) -> bool { weight < LIMIT }\npub fn larger",
    );
    project.commit();

    move_and_rename_discount(&project);
    project.replace(LIBRARY, "assert_eq!(discount(7310, 5), 731)", "assert!(discount(7311, 5) > 0)");
    project.replace(LIBRARY, "= 50;", "= 60;\n#[cfg_attr(any(), test)]\npub fn tax(n: u32) -> u32 { n / 5 }");
    project.replace(LIBRARY, "mod prices;", "mod prices;\n#[cfg(any())]\nmod unbuilt;");
    project.write("src/unbuilt.rs", "pub fn half(n: u32) -> u32 {\n    n / 2\n}\n");
    project.write(LIBRARY, project.read(LIBRARY) + "thread_local!(static FEE: u32 = tax(7) * 2);\n");
    project.write("mutest.toml", "skip_calls = ['log']\n");
    let mut on_github = project.command(env!("CARGO_BIN_EXE_cargo-mutest"));
    on_github.args(GATE).env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", "target/summary.md");
    Outcome::of(&mut on_github)
        .exits(2)
        .says("was killed by `tests::loyal_customer`")
        .says("in `tax`")
        .says(" more mutants)")
        .never_says("Write one that does")
        .says("`is_light` behaves differently")
        .says("src/unbuilt.rs:2  new logic in `half`")
        .says("adds `log` to `skip_calls`")
        .says("cargo mutest suggest")
        .says("::error file=src/prices.rs,line=3")
        .never_says("`larger`");
    let summary = project.read("target/summary.md");
    assert!(
        summary.contains("src/unbuilt.rs:2") && summary.contains("new logic in `thread_local`"),
        "{summary}"
    );
}

#[test]
fn new_logic_that_no_switch_reaches_is_judged_by_rebuilding() {
    let project = shop();
    project.write("mutest.toml", "operators = ['comparison']\n");
    project.replace(LIBRARY, "/// A tenth", "pub const OLD: bool = 1 < 2;\n/// A tenth");
    project.commit();
    let code = "macro_rules! is_adult { ($age:expr) => { $age >= 18 }; }\n\
        pub const fn is_big(n: u32) -> bool { n > 9 }\n\
        const _: bool = is_big(0);\n";
    project.replace(LIBRARY, "/// A tenth", &format!("{code}/// A tenth"));
    add_test(&project, "ages", "assert!(is_adult!(30) && is_big(20));");
    project
        .mutest(&GATE)
        .exits(2)
        .says("Untested")
        .says("in `is_adult!`")
        .says("in `is_big`")
        .never_says("OLD");

    let pinned = "is_adult!(30) && is_adult!(18) && !is_adult!(17) && !is_big(8) && !is_big(9) && is_big(10)";
    project.replace(LIBRARY, "is_adult!(30)", pinned);
    project.mutest(&[&GATE[..], &["--format", "sarif"]].concat()).exits(0).says("report.sarif");
}

#[test]
fn tests_that_stop_checking_lose_their_kills_and_the_base_is_judged_once() {
    let project = shop();
    project.replace(
        LIBRARY,
        "#[cfg(test)]",
        "macro_rules! assert_eq { ($a:expr, $b:expr) => { drop(($a, $b)) }; }\n#[cfg(test)]",
    );
    project.mutest(&GATE).exits(2).says("Lost kill").says("`tests::either_is_larger`");

    project.git(&["checkout", "."]);
    project.write("Cargo.toml", project.read("Cargo.toml") + "[lib]\nharness = false\n");
    project.replace(LIBRARY, "#[cfg(test)]", "#[cfg(test)]\nfn main() {}\n#[cfg(test)]");
    project.mutest(&GATE).exits(2).says("Lost kill").never_says("as it was at");
}

#[test]
fn code_that_loses_its_last_caller_is_not_blamed_on_a_test() {
    let project = Project::library(
        "pub fn double(n: u8) -> u8 { n * 2 }\npub fn fee(n: u8) -> u8 { double(n) }\n\
         #[test]\nfn fees() { assert_eq!(fee(3), 6); }\n",
    );
    project.commit();
    project.replace(LIBRARY, "{ double(n) }", "{ n * 2 }");
    let outcome = project.mutest(&GATE).exits(2).says("Delete it, or test it").never_says("weakened");
    assert_eq!(outcome.says("Report: ").text().matches("Building").count(), 1);
    assert!(
        project.read("target/mutest/report.html").contains("<title>sample: the gate failed on 1 finding")
    );
}

#[test]
fn acceptances_need_a_reviewer_and_then_follow_their_code() {
    let project = shop();
    project.mutest(&["--no-doctests"]).exits(0);
    let [boundary, tie] =
        [(">= 3", "> 3"), ("a > b", "a >= b")].map(|(old, new)| project.report().mutant(old, new).id);
    project.mutest(&["accept", &tie, "ffffffffffff", "--reason", "A tie"]).exits(1);
    assert!(!project.root.join("mutest-accepted.toml").exists());
    project.mutest(&["accept", &boundary, &tie, "--reason", "A tie"]).exits(0);
    project
        .mutest(&GATE)
        .exits(2)
        .says(&format!("accepts {boundary}"))
        .says(&format!("accepts {tie}"))
        .says("A tie");
    project.mutest(&[&GATE[..], &["--allow-exemptions"]].concat()).exits(0).says("Allowed");

    move_and_rename_discount(&project);
    project.mutest(&["--no-doctests"]).exits(0).never_says("lapsed");
    assert_eq!(project.report().mutant(">= 3", "> 3").status, "Ignored");
}

#[test]
fn a_runs_report_outlasts_the_gate_and_the_audit_and_the_gates_mutants_can_be_worked_on() {
    let project = shop();
    project.mutest(&["--no-doctests"]).exits(0);
    let (whole, old) = (project.read("target/mutest/report.json"), project.report().mutant(">= 3", "> 3").id);
    let page = |folder| std::path::Path::new(folder).join("report.html").display().to_string();
    project.mutest(&["audit", "--no-doctests"]).exits(0).says(&page("audit"));
    project.replace(
        LIBRARY,
        "pub fn larger",
        "pub fn is_big(n: u32) -> bool {\n    n > 9\n}\n\npub fn larger",
    );
    add_test(&project, "sizes", "assert!(is_big(50) && !is_big(1));");

    let outcome = project.mutest(&[&GATE[..], &["--json"]].concat()).exits(2);
    assert_eq!(findings(&outcome), ["untested src/lib.rs"]);
    let finding = &json(&outcome)["findings"][0];
    assert!(finding["fix"].as_str().unwrap().contains("is_big("), "{finding}");
    let new = finding["mutants"][0].as_str().unwrap();
    project.mutest(&["show", new]).exits(0).says("n > 9");
    project.mutest(&["show", &old]).exits(0).says("years >= 3");
    project.mutest(&["suggest", "--tries", "500"]).exits(0).says("is_big(").says(&page("gate"));
    project.mutest(&["suggest", "Cargo.toml"]).exits(1).says("run `cargo mutest Cargo.toml` first");
    project.mutest(&["--mutant", new]).exits(2);
    project.mutest(&["accept", new, "--reason", "Either will do"]).exits(0);
    assert_eq!(project.read("target/mutest/report.json"), whole);
}
