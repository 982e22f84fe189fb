use super::*;

fn annotate_files(
    files: &[(&str, &str)],
    is_binary: bool,
    is_chosen: &dyn Fn(&Path) -> bool,
) -> Result<Annotated> {
    annotate(&Crate { tree: &SyntaxTree::of(files), is_binary, dependencies: &["http".into()] }, is_chosen)
}

fn annotated(root: &str, is_binary: bool) -> Result<String> {
    let files =
        [("root.rs", root), ("a.rs", "fn f() {}"), ("b/a.rs", "fn f() {}"), ("types.rs", "struct S;")];
    annotate_files(&files, is_binary, &|_| true).map(|mut annotated| annotated.files.remove(0).1)
}

#[test]
fn every_item_with_code_is_annotated() {
    let before = "\u{feff}//! Döcs.\n#![deny(warnings)]\n\n\
                  // Lead.\n/// A.\n#[cfg(unix)]\npub mod a; // Trail.\n\
                  mod types;\nmod b {\n    mod a;\n}\n/// F.\n#[inline]\nfn f() {} impl S { fn g() {} }\n\
                  #[cfg(test)]\nmod tests { fn h() {} }\n";
    let after = format!(
        "\u{feff}//! Döcs.\n#![deny(warnings)]\n\n{IMPORT}{MAIN}\n\
         // Lead.\n/// A.\n#[cfg(not(test))]\n#[cfg(unix)]\npub mod a; // Trail.\n\
         #[cfg(test)]\nmutest::mutate_file!(#[cfg(unix)] #[doc(hidden)] pub mod a;);\n\
         mod types;\nmod b {{\n    #[cfg(not(test))]\n    mod a;\n    \
         #[cfg(test)]\n    mutest::mutate_file!(mod a;);\n}}\n\
         /// F.\n{MUTATE}\n#[inline]\nfn f() {{}} {MUTATE} impl S {{ fn g() {{}} }}\n\
         #[cfg(test)]\nmod tests {{ fn h() {{}} }}\n"
    );
    assert_eq!(annotated(before, false).unwrap(), after);
    assert_eq!(annotated(&before.replace('\n', "\r\n"), false).unwrap(), after.replace('\n', "\r\n"));
}

#[test]
fn only_the_chosen_files_are_annotated_however_deep() {
    let root = format!("{IMPORT}{MAIN}mod a;\nmod c {{ fn f() {{}} }}\n");
    let files = [("lib.rs", &*root), ("a.rs", "fn f() {}\r\nmod b;\r\n"), ("a/b.rs", "fn f() {}")];
    let annotated =
        |chosen: &str| annotate_files(&files, false, &|file| file == Path::new(chosen)).unwrap().files;
    let parent =
        "fn f() {}\r\n#[cfg(not(test))]\r\nmod b;\r\n#[cfg(test)]\r\nmutest::mutate_file!(mod b;);\r\n";
    assert_eq!(annotated("a/b.rs"), [("a.rs".into(), parent.into())]);
    assert_eq!(annotated("lib.rs"), [("lib.rs".into(), root.replace("mod c", &format!("{MUTATE}\nmod c")))]);
}

#[test]
fn a_binary_gives_up_its_main_in_tests_unless_they_call_it() {
    let expected = format!("{ALLOW_UNUSED}{IMPORT}{MAIN}\n#[cfg(not(test))]\nfn main() {{}}");
    assert_eq!(annotated("fn main() {}", true).unwrap(), expected);
    let refusal = annotated("fn main() {} #[test] fn runs() { main() }", true).unwrap_err();
    assert!(refusal.to_string().contains("its own `main`"));
}

#[test]
fn a_library_is_refused_if_the_harness_can_have_no_main_of_its_own() {
    for root in [
        "#![cfg(windows)]\nfn f() {}",
        "pub use a::{f, main};",
        "pub use a::*; #[test] fn runs() { crate::main() }",
    ] {
        assert!(annotated(root, false).unwrap_err().to_string().contains("`main`"), "{root}");
    }
    assert!(annotated("mod a; #[test] fn runs() { a::main() }", false).is_ok());
}

#[test]
fn a_module_whose_name_would_become_ambiguous_is_annotated_by_its_items() {
    for (name, root, is_by_items) in [
        ("http", "mod http; pub use http::f;", true),
        ("core", "mod core; pub use core::f;", true),
        ("error", "mod error; mod a { mod error {} } pub use a::*;", true),
        ("error", "mod error; pub use http::*;", true),
        ("http", "mod http; pub use self::http::f;", false),
        ("error", "mod error; pub use error::*;", false),
    ] {
        let file = format!("{name}.rs");
        let annotated = annotate_files(&[("lib.rs", root), (&file, "fn f() {}")], false, &|_| true).unwrap();
        assert_eq!(annotated.files.iter().any(|(path, _)| *path == *file), is_by_items, "{root}");
        assert_eq!(annotated.files.iter().any(|(_, text)| text.contains("mutate_file")), !is_by_items);
    }
    let exporting = annotated("mod m { #[macro_export] macro_rules! one { () => { 1 } } fn f() {} }", false);
    assert!(exporting.unwrap().contains(&format!("{MUTATE} fn f")));
}

#[test]
fn const_functions_are_nothing_to_mutate() {
    let sources = [("lib.rs", "const fn f() {} mod a { impl S { const fn g() {} } }")];
    assert!(!annotate_files(&sources, false, &|_| true).unwrap().has_annotations);
}

#[test]
fn any_layout_keeps_its_items_and_gains_the_harness() {
    let heads = ["", "\u{feff}", "#!/bin/run\n", "//! a\n", "#![allow(unused)]", "/*! a */", "/* a\n// b */"];
    let items = ["mod a;", "/** d */ fn f() {}", "/// d\nmod b { mod a; }", "use a::f;", "// c\n"];
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..300 {
        let mut source = random.choice(heads).unwrap().to_owned();
        for _ in 0..random.u8(..4) {
            source
                .extend([random.choice(["", " ", "\n", " // c\n"]).unwrap(), random.choice(items).unwrap()]);
        }
        let text = annotated(&source, false).unwrap();
        let mut rest = text.chars();
        assert!(source.chars().all(|kept| rest.any(|found| found == kept)), "{text}");
        assert!(has_harness(&SyntaxTree::of(&[("root.rs", &text)])), "{text}");
    }
}
