//! The ways that the command takes on Windows, on whatever system runs this.

use super::*;

#[test]
fn a_run_needs_neither_exec_nor_links_to_files() {
    let mut project = Project::empty();
    project.write("private", "");
    project.write("repository/limit", "10");
    project.write("repository/data/plenty", "20");
    project.root.push("repository");
    project.commit();
    project.root.push("sample");
    project.write("Cargo.toml", "[package]\nname = \"sample\"\nedition = \"2024\"\n");
    let doctest = "/// ```\n/// assert!(sample::probe(include!(\"../../data/plenty\")));\n/// ```\n";
    let test = r#"
        #[test]
        fn sees_the_repository_and_no_other_file() {
            assert!(!probe(include!("../../limit")));
            let is_link = |path: &str| std::path::Path::new(path).is_symlink();
            assert!(is_link("../data") && !is_link("../limit") && !std::fs::exists("../../private").unwrap());
        }"#;
    project.write(LIBRARY, [doctest, PROBE, test].concat());
    project.mutest_with(&[("__MUTEST_LIKE_WINDOWS", "1".into())], &["--since=main"]).exits(0);
    let report = project.report();
    assert_probe_is_judged(&report);
    assert_eq!(report.mutant("n > 10", "false").status, "Killed");
    let entries = walkdir::WalkDir::new(project.root.join("target")).into_iter().flatten();
    assert!(!entries.into_iter().any(|entry| entry.path_is_symlink()));
}
