//! The ways that the macros take on Windows, on whatever system runs this.

use crate::package::{Package, file_module, target_directory};

#[test]
fn a_file_module_needs_neither_exec_nor_links_to_files() {
    let package = Package::library("like_windows", &file_module("cart"));
    package.write(
        "src/cart.rs",
        "pub fn is_bulk(n: u32) -> bool {\n    n > 10\n}\n#[cfg(test)]\nmod tests;\n\
         #[test]\nfn names_its_file() {\n    assert_eq!(file!(), \"src/cart.rs\");\n}\n",
    );
    package.write(
        "src/cart/tests.rs",
        "#[test]\nfn limit() {\n    assert!(!super::is_bulk(include_str!(\"../../limit\").parse().unwrap()));\n}\n",
    );
    let status_with = |limit| {
        package.write("limit", limit);
        package.test_with(&[("__MUTEST_LIKE_WINDOWS", "1"), ("MUTEST_ISOLATION", "process")], "").exits(0);
        package.report().mutant("> 10", ">= 10").status
    };
    // The second shows that cargo sees an edit to a file that the compiler read a copy of.
    assert_eq!([status_with("10"), status_with("3")], ["Killed", "Survived"]);

    let units = target_directory().join("debug/deps").read_dir().unwrap().flatten();
    let is_ours = |name: &str| name.starts_with("like_windows-") && name.ends_with(".mutest");
    let ours = units.filter(|unit| unit.file_name().to_str().is_some_and(is_ours));
    let entries: Vec<_> = ours.flat_map(|unit| walkdir::WalkDir::new(unit.path())).flatten().collect();
    assert!(entries.iter().any(|entry| entry.file_name() == "limit"));
    assert!(!entries.iter().any(|entry| entry.path_is_symlink() && entry.path().is_file()));
}
