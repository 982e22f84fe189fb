use super::*;

const LIBRARY: &str = "\
/// ```
/// assert!(sample::even(2));
/// ```
pub fn even(n: u32) -> bool { n % 2 == 0 }
#[cfg(test)]
mod fixtures;
#[cfg(test)]
mod tests {
    use super::{even, fixtures::number};
    fn check(n: u32) { assert!(even(n)); }
    #[test]
    fn direct() { assert!(even(4)); }
    #[rstest]
    fn helped() { check(number()); }
    proptest! { #[test] fn generated(n in 0..9) { even(n); } }
}
";

const FILES: [(&str, &str); 5] = [
    ("Cargo.toml", "[lib]\n"),
    ("src/lib.rs", LIBRARY),
    ("src/fixtures.rs", "const SIX: u32 = 6;\npub fn number() -> u32 { SIX }"),
    ("tests/outer.rs", "fn check() {}\n#[test] fn outer() { check(); }"),
    ("tests/data/cases.txt", "1 2 3"),
];

const TESTS: [(&str, &str, &str); 5] = [
    ("sample doc", "src/lib.rs", "src/lib.rs - even (line 1)"),
    ("sample lib", "src/lib.rs", "tests::direct"),
    ("sample lib", "src/lib.rs", "tests::helped::case_1"),
    ("sample lib", "src/lib.rs", "tests::generated"),
    ("sample test/outer", "tests/outer.rs", "outer"),
];

fn after_edit(path: &str, old: &str, new: &str) -> ChangedTests {
    let mut sources: BTreeMap<String, String> = FILES.map(|(path, text)| (path.into(), text.into())).into();
    assert!(sources[path].contains(old));
    let edited = sources[path].replacen(old, new, 1);
    let old_text = sources.insert(path.into(), edited.clone());
    let change = ChangedFile { path: path.into(), old_path: path.into(), old_text, new_text: Some(edited) };
    ChangedTests::find(&[change], &sources, &["src/lib.rs"].into()).unwrap()
}

fn names(tests: &Tests) -> Vec<&'static str> {
    let is_changed = |&(target, file, name): &(&str, &str, &str)| {
        tests.contains(&Test {
            name: name.into(),
            target: target.into(),
            file: file.into(),
            location: None,
            serial: false,
        })
    };
    TESTS.into_iter().filter(is_changed).map(|(.., name)| name).collect()
}

#[test]
fn an_edit_changes_the_tests_that_depend_on_it_and_no_others() {
    for (path, old, new, expected) in [
        ("src/lib.rs", "assert!(even(4))", "even(4)", "tests::direct"),
        ("src/lib.rs", "fn direct", "#[ignore] fn direct", "tests::direct"),
        ("src/lib.rs", "assert!(even(n))", "even(n)", "tests::helped::case_1"),
        ("src/lib.rs", "0..9", "0..1", "tests::generated"),
        ("src/lib.rs", "even(2)", "even(0)", "src/lib.rs - even (line 1)"),
        ("src/fixtures.rs", "= 6", "= 0", "tests::helped::case_1"),
        ("tests/outer.rs", "fn check() {}", "fn check() { }\nmacro_rules! check { () => {} }", "outer"),
        ("tests/data/cases.txt", " 3", "", "outer"),
    ] {
        let changed = after_edit(path, old, new);
        assert_eq!([names(&changed.now), names(&changed.before)], [[expected]; 2], "{old} -> {new}");
    }
}

#[test]
fn production_code_comments_and_formatting_change_no_test() {
    for (old, new) in [
        ("n % 2", "n & 1"),
        ("fn direct() { assert!(even(4)); }", "/// Why.\nfn direct() {\n// How.\nassert!(even(\n4,\n));\n}"),
        ("{even, ", "{even, odd, "),
        ("/// ```\n", "/// Prose.\n/// ```\n"),
    ] {
        assert!(after_edit("src/lib.rs", old, new).is_empty(), "{old} -> {new}");
    }
}

#[test]
fn the_merge_base_is_needed_only_where_tests_may_have_lost_ground() {
    let added = after_edit("src/lib.rs", "#[rstest]", "#[test] fn added() { check(8); }\n#[rstest]");
    assert!(!added.is_empty() && !added.need_base());
    let deleted = after_edit("src/lib.rs", "#[test]\n    fn direct() { assert!(even(4)); }", "");
    assert!(deleted.now.is_empty() && names(&deleted.before) == ["tests::direct"]);
    assert_eq!(names(&after_edit("src/lib.rs", "mod tests", "#[cfg(any())] mod tests").before).len(), 3);
    assert!(after_edit("src/lib.rs", "#[cfg(test)]\nmod fixtures;", "").need_base());
    assert!(after_edit("Cargo.toml", "[lib]", "[lib]\ndoctest = false").need_base());
}

#[test]
fn switching_a_harness_off_or_gutting_an_assertion_changes_tests() {
    assert!(after_edit("Cargo.toml", "[lib]", "[lib]\nharness = false").need_base());
    assert!(after_edit("Cargo.toml", "[lib]", "[dependencies]\nlatest = '1'\n[lib]").is_empty());
    for gutted in [
        "macro_rules! assert { ($e:expr) => {} }",
        "use std::dbg as assert;",
        "#[macro_use] extern crate lax;",
    ] {
        let changed = after_edit("src/lib.rs", "#[cfg(test)]", &format!("{gutted}\n#[cfg(test)]"));
        assert!(names(&changed.before).contains(&"tests::direct"), "{gutted}");
    }
}
