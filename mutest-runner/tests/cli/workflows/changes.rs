//! The changes in `tests/cases/changes`: what the gate must pass, and what it must stop.

use super::*;

const GATE: [&str; 5] = ["gate", "--since", "main", "--no-doctests", "--json"];

/// Small crates with the names and the macros of published ones, which would take long to build.
const STAND_INS: [(&str, &str); 6] = [
    (
        "anyhow",
        "#[derive(Debug)] pub struct Error; pub type Result<T> = std::result::Result<T, Error>;
         #[macro_export] macro_rules! ensure { ($holds:expr, $text:expr) => { if !$holds { return Err($crate::Error); } }; }",
    ),
    (
        "metrics",
        "pub struct Metric; impl Metric { pub fn increment(&self, _: u64) {} pub fn record(&self, _: f64) {} }
         #[macro_export] macro_rules! counter { ($name:expr) => { $crate::Metric }; }
         #[macro_export] macro_rules! histogram { ($name:expr) => { $crate::Metric }; }",
    ),
    (
        "quickcheck",
        "use std::hash::{BuildHasher, RandomState};
         pub fn quickcheck(holds: fn(u8) -> bool) { assert!((0..100).all(|n| holds(RandomState::new().hash_one(n) as u8))); }",
    ),
    ("rust_decimal", "#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)] pub struct Decimal(pub f64);"),
    (
        "rust_decimal_macros",
        "#[macro_export] macro_rules! dec { ($number:expr) => { rust_decimal::Decimal($number as f64) }; }",
    ),
    (
        "tracing",
        "pub struct Span;
         impl Span { pub fn current() -> Self { Self } pub fn entered(self) -> Self { self } pub fn record<T>(&self, _: &str, _: T) {} }
         #[macro_export] macro_rules! info_span { ($($any:tt)*) => { $crate::Span }; }
         #[macro_export] macro_rules! warn { ($($any:tt)*) => {}; }
         #[macro_export] macro_rules! debug { ($($any:tt)*) => {}; }",
    ),
];

/// One package with a module for each case, so that they share the builds.
fn together(cases: &[&str]) -> Project {
    let module = |case: &str| case.replace('-', "_");
    let project =
        Project::library(&String::from_iter(cases.iter().map(|it| format!("pub mod {};\n", module(it)))));
    let mut manifest = project.read("Cargo.toml") + "[features]\npromo = []\n[dependencies]\n";
    for (name, source) in STAND_INS {
        project
            .write(format!("{name}/Cargo.toml"), format!("[package]\nname = '{name}'\nedition = '2021'\n"));
        project.write(format!("{name}/src/lib.rs"), source);
        manifest += &format!("{name}.path = '{name}'\n");
    }
    project.write("Cargo.toml", manifest);
    project.write(".gitignore", "target\nCargo.lock\n");
    let copies = Vec::from_iter(cases.iter().map(|case| Project::case(&format!("changes/{case}"))));
    let copy_all = || {
        for (case, copy) in cases.iter().zip(&copies) {
            project.write(format!("src/{}.rs", module(case)), copy.read("src/lib.rs"));
        }
    };
    copy_all();
    project.commit();
    copies.iter().for_each(|copy| _ = copy.git(&["apply", "change.patch"]));
    copy_all();
    project
}

/// The case as a repository with its change applied, opened at `folder`.
fn changed(case: &str, folder: &str) -> Project {
    let mut project = Project::case(&format!("changes/{case}"));
    if project.root.join("setup.sh").exists() {
        Outcome::of(project.command("sh").arg("setup.sh")).exits(0);
    } else {
        project.write(".gitignore", "target\nCargo.lock\n");
        project.commit();
        project.git(&["apply", "change.patch"]);
    }
    project.root.push(folder);
    project
}

#[test]
fn changes_that_keep_behaviour_or_come_with_their_test_pass() {
    let project = together(&[
        "cfg-tail-blocks",
        "const-forwarding",
        "const-twin",
        "decimal-literal",
        "equivalent-fast-path",
        "extracted-constant",
        "faithful-extraction",
        "fast-path-lost-kill",
        "handwritten-clone",
        "observability-only",
        "old-survivor-in-edited-condition",
        "own-matches-macro",
        "random-lost-kill",
        "respelt-table",
        "tested-ordering",
    ]);
    let passed = json(&project.mutest(&GATE).exits(0));
    let is_equivalent =
        |it: &Value| it["kind"] == "indistinguishable" && it["file"] == "src/equivalent_fast_path.rs";
    assert!(passed["advice"].as_array().unwrap().iter().any(is_equivalent), "{passed:#}");
}

#[test]
fn strictness_fails_a_mutant_that_no_input_tells_apart() {
    let project = together(&["equivalent-fast-path"]);
    let found = findings(&project.mutest(&[&GATE[..], &["--strict"]].concat()).exits(2));
    assert!(found.iter().all(|it| it == "indistinguishable src/equivalent_fast_path.rs"), "{found:?}");
}

#[test]
fn changes_that_no_test_notices_fail_each_with_one_finding() {
    let project = together(&[
        "cfg-inside-function",
        "closed-channel",
        "dropped-save",
        "handwritten-eq",
        "macro-logic",
        "sql-and-status",
        "untaken-branch",
        "wrong-variable",
    ]);
    let expected = [
        "changed-behaviour src/closed_channel.rs",
        "changed-behaviour src/dropped_save.rs",
        "changed-behaviour src/handwritten_eq.rs",
        "changed-behaviour src/macro_logic.rs",
        "changed-behaviour src/sql_and_status.rs",
        "changed-behaviour src/sql_and_status.rs",
        "changed-behaviour src/wrong_variable.rs",
        "untested src/untaken_branch.rs",
        "not-judged src/cfg_inside_function.rs",
    ];
    let outcome = project.mutest(&[&GATE[..], &["--no-default-features"]].concat());
    assert_eq!(findings(&outcome.exits(2)), expected);
}

#[test]
fn code_under_a_feature_is_judged_with_it_unless_it_then_does_not_build() {
    const FILE: &str = "src/cfg_inside_function.rs";
    let project = together(&["cfg-inside-function"]);
    project.replace("Cargo.toml", "[package]", "[package]\nresolver = '1'");
    assert_eq!(findings(&project.mutest(&GATE).exits(2)), [format!("changed-behaviour {FILE}")]);

    let test =
        "#[cfg(feature = \"promo\")] #[test] fn promoted() { assert_eq!([fee(900), fee(901)], [907, 410]); }";
    project.write(FILE, project.read(FILE) + test);
    project.mutest(&GATE).exits(0);

    project.replace(FILE, "n / 2", "unknown / 2");
    let outcome = project.mutest(&GATE).exits(2).says("does not build");
    assert_eq!(findings(&outcome), [format!("not-judged {FILE}")]);
}

#[test]
fn a_change_that_builds_only_with_an_added_feature_is_no_pass() {
    let project = Project::library(
        "pub fn fee(n: u8) -> u8 { n / 2 }\n#[test] fn halves() { assert_eq!(fee(9), 4); }\n",
    );
    project.write("Cargo.toml", project.read("Cargo.toml") + "[features]\npromo = []\n");
    project.commit();
    let extracted = "{ half(n) }\n#[cfg(feature = \"promo\")] fn half(n: u8) -> u8 { n / 2 }";
    project.replace("src/lib.rs", "{ n / 2 }", extracted);
    project.mutest(&GATE).exits(4).says("cannot find function `half`");
}

#[test]
fn a_change_is_also_judged_without_an_added_feature_that_replaces_code() {
    let project = Project::library(
        "#[cfg(feature = \"promo\")] pub fn fee(n: u8) -> u8 { n / 2 }
        #[cfg(not(feature = \"promo\"))] pub fn fee(n: u8) -> u8 { half(n) }
        pub fn half(n: u8) -> u8 { n / 2 }
        #[test] fn halves() { assert_eq!([fee(9), fee(200)], [4, 100]); }",
    );
    project.write("Cargo.toml", project.read("Cargo.toml") + "[features]\npromo = []\n");
    project.write(".gitignore", "target\nCargo.lock\n");
    project.commit();
    project.replace("src/lib.rs", "fn fee(n: u8) -> u8 { n / 2 }", "fn fee(n: u8) -> u8 { n >> 1 }");
    project.replace("src/lib.rs", "#[test]", "#[cfg(feature = \"promo\")] #[test]");
    project.write("src/lib.rs", project.read("src/lib.rs") + "#[test] fn runs() {}");
    let outcome = project.mutest(&GATE).exits(2).says("not built otherwise");
    assert!(findings(&outcome).contains(&"lost-kill src/lib.rs".into()), "{}", outcome.text());
}

#[test]
fn kills_that_are_lost_to_data_dependencies_and_imports_fail() {
    for (case, folder, file) in [
        ("changed-dependency", "app", "src/lib.rs"),
        ("data-above-workspace", "rust", "src/lib.rs"),
        ("data-outside-tests", "", "src/lib.rs"),
        ("glob-import", "", "src/lib.rs"),
        ("older-syntax", "", "src/lib.rs"),
    ] {
        assert_eq!(
            findings(&changed(case, folder).mutest(&GATE).exits(2)),
            [format!("lost-kill {file}")],
            "{case}"
        );
    }
    assert_eq!(
        findings(&changed("path-dependency", "rust").mutest(&GATE).exits(2)),
        [
            "changed-behaviour core/src/lib.rs",
            "lost-kill core/src/lib.rs",
            "not-judged ../vendor/rates/src/lib.rs"
        ]
    );
}

#[test]
fn a_settings_file_that_shadows_another_is_an_exemption() {
    let outcome = changed("empty-settings", "").mutest(&[&GATE[..], &["-p", "a"]].concat()).exits(2);
    assert_eq!(findings(&outcome), ["exemption crates/a/mutest.toml"]);
}

#[test]
#[cfg(unix)]
fn an_ignored_submodule_is_looked_at_and_a_partial_clone_needs_no_download() {
    assert_eq!(
        findings(&changed("ignored-submodule", "").mutest(&GATE).exits(2)),
        ["lost-kill part/src/lib.rs"]
    );
    changed("partial-clone", "clone").mutest(&GATE).exits(0);
}

#[test]
fn git_and_the_base_work_with_the_means_of_windows() {
    let project = changed("data-above-workspace", "rust");
    let outcome = project.mutest_with(&[("__MUTEST_LIKE_WINDOWS", "1".into())], &GATE).exits(2);
    assert_eq!(findings(&outcome), ["lost-kill src/lib.rs"]);
    let own = project.root.parent().unwrap().file_name().unwrap();
    for entry in walkdir::WalkDir::new(project.root.join("target")) {
        let path = entry.unwrap().into_path();
        assert!(
            path.iter().filter(|name| *name == own).count() <= 2,
            "too long for Windows: {}",
            path.display()
        );
    }
}

#[test]
fn a_base_that_cannot_be_judged_is_an_error() {
    let project = shop();
    project.replace(LIBRARY, "731)", "732)");
    project.commit();
    project.replace(LIBRARY, "732)", "731)");
    project.mutest(&GATE).exits(4).says("the base").says("loyal_customer");
}

#[test]
fn a_member_outside_the_root_is_part_of_the_change() {
    let mut project = Project::empty();
    project.write("ws/Cargo.toml", "[workspace]\nmembers = ['../core']\nresolver = '2'\n");
    project.write("core/Cargo.toml", "[package]\nname = 'kernel'\nedition = '2021'\nworkspace = '../ws'\n");
    project.write("core/src/lib.rs", LARGER);
    project.commit();
    project.write("core/src/lib.rs", [LARGER, DISCOUNT].concat());
    project.root.push("ws");
    project
        .mutest(&["list", "--workspace", "--since", "main"])
        .exits(0)
        .says("years >= 3")
        .never_says("a > b");
}

#[test]
fn a_member_that_is_not_a_default_one_is_judged_and_a_fuzz_target_is_no_logic() {
    let project = Project::library("#[test] fn runs() { assert!(true); }\n");
    project.write("Cargo.toml", project.read("Cargo.toml") + "[workspace]\nmembers = ['extra', 'fuzz']\n");
    project.write(".gitignore", "target\nCargo.lock\n");
    project.write("extra/Cargo.toml", "[package]\nname = 'extra'\nedition = '2021'\n");
    project.write("extra/src/lib.rs", LARGER);
    project
        .write("fuzz/Cargo.toml", "[package]\nname = 'fuzz'\nedition = '2021'\nmetadata.cargo-fuzz = true\n");
    project.write("fuzz/src/main.rs", "fn main() {}\n");
    project.commit();
    project.write("extra/src/lib.rs", [LARGER, DISCOUNT].concat());
    project.write("fuzz/src/main.rs", ["fn main() {}\n", DISCOUNT].concat());
    assert_eq!(findings(&project.mutest(&GATE).exits(2)), ["not-run extra/src/lib.rs"]);
}

#[test]
fn calls_in_other_packages_are_compared_unless_the_changed_one_leaves_no_doubt() {
    const FILE: &str = "rules/src/lib.rs";
    const STAYED_NEAR: &str = "no calls in other packages";
    let project = Project::library(
        "pub struct Flat(pub u8);
        impl rules::Rate for Flat { fn percent(&self) -> u8 { self.0 } }
        pub fn charges(percent: u8) -> bool { rules::is_high(&Flat(percent)) }
        pub fn code(weight: u8) -> u8 { rules::size(weight) as u8 }
        #[test] fn charged() { assert!(charges(90)); assert!(!charges(1)); }
        #[test] fn coded() { assert_ne!(code(1), code(200)); }",
    );
    project.write(
        "Cargo.toml",
        project.read("Cargo.toml") + "[dependencies]\nrules.path = 'rules'\n[workspace]\n",
    );
    project.write(".gitignore", "target\nCargo.lock\n");
    project.write("rules/Cargo.toml", "[package]\nname = 'rules'\nedition = '2021'\n");
    let original = "pub trait Rate { fn percent(&self) -> u8; }
        #[derive(Debug, PartialEq)] pub enum Size { Small, Large }
        pub fn is_high(rate: &dyn Rate) -> bool { rate.percent() > 20 }
        pub fn size(weight: u8) -> Size { if weight > 9 { Size::Large } else { Size::Small } }
        #[test] fn sized() { assert_eq!([size(9), size(10)], [Size::Small, Size::Large]); }";
    project.write(FILE, original);
    project.commit();
    let gate = |edits: &[(&str, &str)]| {
        project.write(FILE, original);
        edits.iter().for_each(|(old, new)| project.replace(FILE, old, new));
        project.mutest(&[&GATE[..], &["--workspace", "-v"]].concat())
    };
    let respelt = ("weight > 9", "9 < weight");
    gate(&[respelt]).exits(0).says(STAYED_NEAR);
    for edits in [[respelt, ("> 20", "> 21")], [respelt, ("Small, Large }", "Large, Small }")]] {
        let outcome = gate(&edits).exits(2).never_says(STAYED_NEAR);
        assert!(findings(&outcome).contains(&format!("changed-behaviour {FILE}")), "{edits:?}");
    }
}

#[test]
fn the_base_keeps_the_features_that_it_has_when_another_is_new() {
    let gated = format!("#[cfg(feature = \"old\")]\n{DISCOUNT}#[test] fn runs() {{ assert!(true); }}\n");
    let project = Project::library(&gated);
    project.write("Cargo.toml", project.read("Cargo.toml") + "[features]\nold = []\n");
    project.write(".gitignore", "target\nCargo.lock\n");
    project.commit();
    project.write("Cargo.toml", project.read("Cargo.toml") + "new = []\n");
    project.mutest(&[&GATE[..], &["--features", "old,new"]].concat()).exits(0);
}

#[test]
fn code_is_not_new_because_its_file_and_its_feature_are_renamed() {
    let project = Project::library("#[cfg(feature = \"old\")] pub mod old;\n#[test] fn runs() {}\n");
    project.write("src/old.rs", DISCOUNT);
    project.write("Cargo.toml", project.read("Cargo.toml") + "[features]\nold = []\n");
    project.write(".gitignore", "target\nCargo.lock\n");
    project.commit();
    project.git(&["mv", "src/old.rs", "src/new.rs"]).exits(0);
    project.replace("src/lib.rs", "\"old\")] pub mod old", "\"new\")] pub mod new");
    project.replace("Cargo.toml", "old = []", "new = []");
    project.mutest(&[&GATE[..], &["--features", "new"]].concat()).exits(0);
}

#[test]
fn a_test_is_not_weakened_unseen_under_a_feature_but_one_to_opt_in_to_stays_off() {
    let project = Project::library(
        "#[cfg(feature = \"big\")] pub fn is_big(n: u8) -> bool { n > 3 }
        #[cfg(feature = \"big\")] #[test] fn edge() { assert!(is_big(4)); assert!(!is_big(3)); }
        #[cfg(feature = \"live\")] #[test] fn live() { assert_eq!(1, 2); }
        #[test] fn runs() {}",
    );
    project.write("Cargo.toml", project.read("Cargo.toml") + "[features]\nbig = []\nlive = []\n");
    project.write(".gitignore", "target\nCargo.lock\n");
    project.commit();
    project.replace("src/lib.rs", "assert_eq!(1, 2)", "assert_eq!(1, 3)");
    project.mutest(&GATE).exits(0).never_says("not built otherwise");
    project.replace("src/lib.rs", " assert!(!is_big(3));", "");
    assert_eq!(findings(&project.mutest(&GATE).exits(2)), ["lost-kill src/lib.rs"]);
}
