use super::*;

fn annotated(root: &str, is_binary: bool) -> Result<String> {
    let files =
        [("root.rs", root), ("a.rs", "fn f() {}"), ("b/a.rs", "fn f() {}"), ("types.rs", "struct S;")];
    annotate(&SyntaxTree::of(&files), is_binary, &|_| true).map(|mut annotated| annotated.files.remove(0).1)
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
    let annotated = |chosen: &str| {
        annotate(&SyntaxTree::of(&files), false, &|file| file == Path::new(chosen)).unwrap().files
    };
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
fn const_functions_are_nothing_to_mutate() {
    let sources = SyntaxTree::of(&[("lib.rs", "const fn f() {} mod a { impl S { const fn g() {} } }")]);
    assert!(!annotate(&sources, false, &|_| true).unwrap().has_annotations);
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
