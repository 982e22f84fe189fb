use crate::support::{Outcome, Project, repository};
use std::{collections::BTreeSet, fs, path::Path};

/// Builds in this workspace's target directory, with its lock file and profile, to reuse its dependencies.
fn cargo_test(project: &Project, arguments: &[&str]) -> Outcome {
    project.write("Cargo.lock", fs::read(repository().join("Cargo.lock")).unwrap());
    let mut cargo = project.command(env!("CARGO"));
    cargo.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap());
    cargo.envs([("CARGO_INCREMENTAL", "0"), ("CARGO_PROFILE_DEV_DEBUG", "false")]);
    Outcome::of(cargo.env("MUTEST_OUT", project.root.join("target/mutest")).arg("test").args(arguments))
        .exits(0)
}

fn test_names(project: &Project) -> BTreeSet<String> {
    let listing = cargo_test(project, &["--lib", "--", "--list"]).stdout;
    listing.lines().filter_map(|line| line.strip_suffix(": test")).map(String::from).collect()
}

#[test]
fn cargo_test_keeps_its_tests_and_gains_the_mutants() {
    let project = Project::case("checkout");
    let manifest = project.read("Cargo.toml").replace("checkout", "initialized").replace('\n', "\r\n");
    let manifest = format!("\u{feff}# Kept.\r\n{manifest}");
    project.write("Cargo.toml", &manifest);
    let mut expected = test_names(&project);
    expected.insert("mutants".into());

    let before = project.files();
    project.mutest(&["init", "src/orders.rs", "Cargo.toml"]).exits(1).says("Cargo.toml holds no module");
    assert_eq!(project.files(), before);
    for module in ["src/orders.rs", "src/tiers.rs", "src/orders.rs"] {
        project.mutest(&["init", module]).exits(0);
    }
    assert!(project.read("Cargo.toml").starts_with(&manifest));
    assert_eq!(test_names(&project), expected);
    cargo_test(&project, &["--lib"]);
    assert_eq!(project.report().mutant("years >= 3", "years > 3").status, "Survived");
    let files: BTreeSet<_> = project.report().mutants().into_iter().map(|mutant| mutant.file).collect();
    assert_eq!(files, ["src/orders.rs", "src/tiers.rs"].map(String::from).into());
    project.mutest(&["init"]).exits(0);
    assert!(project.read("src/lib.rs").contains("mutate_file!(pub mod retry;)"));
    let once = project.files();
    project.mutest(&["init"]).exits(0).says("already set up");
    assert_eq!(project.files(), once);
    Outcome::of(project.command(env!("CARGO")).args(["package", "--offline"])).exits(0);
}

#[test]
fn a_workspace_needs_a_package_and_another_harness_is_left_alone() {
    let project = Project::case("shapes/virtual-workspace");
    project.write("rules/Cargo.toml", project.read("rules/Cargo.toml") + "[lib]\nharness = false\n");
    let before = project.files();
    project.mutest(&["init"]).exits(1).says("choose one with `-p`").says("consumer");
    project.mutest(&["init", "-p", "nowhere"]).exits(1).says("no package `nowhere`");
    project.mutest(&["init", "--manifest-path", "rules/Cargo.toml"]).exits(1).says("harness of its own");
    assert_eq!(project.files(), before);
}

#[test]
fn a_binary_without_unit_tests_still_passes() {
    let project = Project::case("shapes/bin-only");
    project.mutest(&["init"]).exits(0).says("opt_in");
    assert!(project.read("Cargo.toml").contains("path = \"src/main.rs\"\nharness = false\n"));
    assert_eq!(project.read("mutest.toml"), "opt_in = true\n");
    cargo_test(&project, &[]).says("1 ignored").says("1 passed");
}
