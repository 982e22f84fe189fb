use crate::support::Project;
use std::fs;

const BUGGY: &str = "\
pub fn is_loyal(years: u32) -> bool { years > 3 }

#[cfg(test)]
mod tests {
    use super::is_loyal;

    #[test]
    fn newcomer() { assert!(!is_loyal(0)); }

    #[test]
    fn veteran() { assert!(is_loyal(30)); }
}
";

const FIXED: &str = "\
#![deny(warnings)]
pub fn is_loyal(years: u32) -> bool { years >= 3 }
pub fn tier() -> &'static str { \"é\" }

#[cfg(test)]
mod tests {
    use super::{is_loyal, tier};

    fn tier_length() -> usize { tier().len() }

    macro_rules! cases {
        ($($name:ident: $holds:expr,)*) => { $(#[test] fn $name() { assert!($holds); })* };
    }
    cases! { row_of_three: is_loyal(3), row_of_tier: tier_length() == 2, }

    #[test]
    fn newcomer() { assert!(!is_loyal(1)); }

    #[test]
    fn renamed_veteran() { assert!(is_loyal(30)); }

    #[test]
    fn three_years() { assert!(is_loyal(3)); }

    #[test]
    fn nine_years() { assert!(is_loyal(9)); }

    #[test]
    fn tier_is_named() { assert_eq!(tier(), \"é\"); }
}
";

#[test]
fn each_new_inline_test_gets_its_own_result_and_git_is_left_alone() {
    let project = Project::library(BUGGY);
    project.commit();
    project.write("src/lib.rs", "// stashed");
    project.git(&["stash"]);
    project.write("src/lib.rs", format!("\u{feff}{}", FIXED.replace('\n', "\r\n")));
    let state = || {
        let index = fs::read(project.root.join(".git/index")).unwrap();
        (project.files(), index, project.git(&["stash", "list"]).stdout)
    };
    let before = state();

    project
        .mutest(&["red", "--since", "main"])
        .exits(2)
        .says("red tests::three_years fails there")
        .says("assertion failed: is_loyal(3)")
        .says("red tests::row_of_three fails there")
        .says("green tests::nine_years already passes there")
        .says("inconclusive tests::tier_is_named: it does not compile there")
        .says("5 new tests: 2 red, 1 green, 2 inconclusive");
    project.mutest(&["red", "--since", "main", "three", "tier"]).exits(0).never_says("nine_years");
    assert_eq!(state(), before);
    assert!(!project.root.join("Cargo.lock").exists());
}

#[test]
fn integration_tests_and_doctests_meet_the_old_code_with_their_new_helpers() {
    let project = Project::library("pub fn limit() -> &'static str { include_str!(\"../limit.txt\") }");
    project.write("limit.txt", "9");
    project.write("tests/old.rs", "#[test] fn is_set() { assert!(!sample::limit().is_empty()); }");
    project.commit();
    project.git(&["switch", "--create", "fix"]);
    project.write("limit.txt", "10");
    let doctest = "/// ```\n/// assert_eq!(sample::limit(), \"10\");\n/// ```\n";
    project.write("src/lib.rs", doctest.to_owned() + &project.read("src/lib.rs"));
    project.write("helper/Cargo.toml", "[package]\nname = 'helper'\nedition = '2024'");
    project.write("helper/src/lib.rs", "pub const TEN: &str = \"10\";");
    project.write("Cargo.toml", project.read("Cargo.toml") + "[dev-dependencies]\nhelper.path = 'helper'\n");
    project.commit();
    project.write(
        "tests/new.rs",
        project.read("tests/old.rs")
            + "#[test] fn is_ten() { assert_eq!(sample::limit(), helper::TEN); }
               #[test] fn asserts_nothing() { sample::limit(); }",
    );
    fs::remove_file(project.root.join("tests/old.rs")).unwrap();

    project
        .mutest(&["red", "--since", "main"])
        .exits(2)
        .says("red is_ten fails there")
        .says("red src/lib.rs - limit (line 1) fails there")
        .says("green asserts_nothing already passes there")
        .says("3 new tests: 2 red, 1 green");
}

#[test]
fn a_bad_revision_and_a_change_without_tests_are_named() {
    let project = Project::library(BUGGY);
    project.mutest(&["red", "--since", "main"]).exits(1).says("git repository");
    project.commit();
    project.mutest(&["red", "--since=--output=stray"]).exits(1).says("unknown revision `--output=stray`");
    project.mutest(&["red", "--since", "main"]).exits(4).says("no test was added since `main`");
}

#[test]
fn a_packages_own_settings_are_read() {
    let project = Project::library(BUGGY);
    project.write("Cargo.toml", project.read("Cargo.toml") + "[workspace]\nmembers = [\"part\"]\n");
    project.write("part/Cargo.toml", "[package]\nname = \"part\"\nversion = \"1.0.0\"\n");
    project.write("part/src/lib.rs", BUGGY);
    project.write("part/mutest.toml", "writeable = []");
    project.commit();
    project.mutest(&["red", "--since", "main", "-p", "part"]).exits(1).says("writeable");
}

#[test]
fn an_assertion_that_is_added_to_a_test_counts_as_a_new_test() {
    let project = Project::library(BUGGY);
    project.commit();
    project.replace("src/lib.rs", "years > 3", "years >= 3");
    project.replace("src/lib.rs", "is_loyal(0));", "is_loyal(0)); assert!(is_loyal(3));");
    project.replace("src/lib.rs", "is_loyal(30)", "is_loyal(31)");
    let red = ["red", "--since", "main", "--lib"];
    project.mutest(&red).exits(0).says("red tests::newcomer fails there").never_says("veteran");
    project.replace("src/lib.rs", "assert!(is_loyal(3));", "assert!(is_loyal(4));");
    project.mutest(&red).exits(2).says("green tests::newcomer");
}

#[test]
fn a_row_of_a_table_and_an_assertion_in_a_doctest_count_too() {
    let project = Project::library(
        "/// ```\n/// assert!(sample::is_loyal(9));\n/// ```\npub fn is_loyal(years: u32) -> bool { years > 3 }
        #[cfg(test)] const CASES: &[(u32, bool)] = &[(0, false)];
        #[test] fn table() { CASES.iter().for_each(|it| assert_eq!(is_loyal(it.0), it.1)) }",
    );
    project.commit();
    project.replace("src/lib.rs", "years > 3", "years >= 3");
    project.replace("src/lib.rs", "(0, false)", "(0, false), (3, true)");
    project.replace("src/lib.rs", "is_loyal(9));", "is_loyal(9)); assert!(sample::is_loyal(8));");
    project
        .mutest(&["red", "--since", "main"])
        .exits(2)
        .says("red table")
        .says("green src/lib.rs - is_loyal");
}
