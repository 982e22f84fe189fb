//! What the harness costs the crates that keep it.

use crate::{
    package::Package,
    support::{Outcome, repository},
};
use std::{collections::BTreeSet, process::Command};

#[test]
fn a_users_build_gains_at_most_45_packages() {
    let mut tree = Command::new(env!("CARGO"));
    tree.args("tree --package mutest --edges normal,build --prefix none --offline".split(' '));
    let tree = Outcome::of(tree.current_dir(repository())).exits(0).stdout;
    let packages: BTreeSet<_> = tree.lines().map(|line| line.split(" (").next()).collect();
    assert!(packages.len() <= 45, "{} packages: {packages:?}", packages.len());
}

#[test]
fn the_first_error_in_annotated_code_is_the_one_that_plain_code_gets() {
    for body in ["if n > 3 { \"many\" } else { n + 1 }", "let few: bool = n * 2; u32::from(few && n < 9)"] {
        let first_error = |annotation: &str| {
            let source = format!("{annotation}\npub fn f(n: u32) -> u32 {{\n    {body}\n}}\n");
            let stderr = Package::library("mistyped", &source).test("").exits(101).stderr;
            let lines = stderr.lines().skip_while(|line| !line.starts_with("error"));
            lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
        };
        let plain = first_error("");
        assert!(plain.starts_with("error[E0308]"), "{plain}");
        assert_eq!(first_error("#[cfg_attr(test, mutest::mutate)]"), plain);
    }
}
