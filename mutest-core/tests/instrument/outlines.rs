//! What is read of a file without instrumenting it: modules, tests and calls at compile time.

use crate::tells_apart;
use mutest_core::{instrument::CompileTime, source::outline};

#[test]
fn module_declarations_are_found_with_what_bears_on_them() {
    let source = r#"#![cfg(unix)]
        #[cfg(a)] fn f() {} mod plain;
        #[cfg(b)] use x; #[mutest::skip] pub mod r#type;
        mod outer { #[path = "p.rs"] #[cfg_attr(c, path = "q.rs")] mod inner; }
        #[cfg(test)] own! { mod helper; }
        #[cfg(test)] mutest::mutate_file!(mod production;);"#;
    let outline = outline(source, "src/lib.rs").unwrap();
    assert_eq!(outline.attributes.conditions, ["unix"]);
    let modules = outline.modules.iter().map(|it| {
        (
            &*it.name,
            it.inside.len(),
            it.attributes.conditions.concat(),
            it.attributes.test_only,
            it.attributes.skipped,
        )
    });
    assert_eq!(
        Vec::from_iter(modules),
        [
            ("plain", 0, "".into(), false, false),
            ("type", 0, "".into(), false, true),
            ("inner", 1, "".into(), false, false),
            ("helper", 0, "test".into(), true, false),
            ("production", 0, "test".into(), false, false),
        ]
    );
    assert_eq!(
        outline.modules[2].attributes.paths,
        [(None, "p.rs".into()), (Some("c".into()), "q.rs".into())]
    );
}

#[test]
fn tests_are_found_with_their_lines_and_whether_they_run_alone() {
    let source = "#[test] fn first() {
        } fn helper() {}
        #[serial] mod a { #[tokio::test] async fn second() {} }
        #[own_test] #[serial_test::file_serial] fn third() {}";
    let tests = outline(source, "src/lib.rs").unwrap().tests;
    assert_eq!(
        Vec::from_iter(tests.iter().map(|it| (
            &*it.path,
            it.location.start.line,
            it.location.end.line,
            it.serial
        ))),
        [("first", 1, 2, false), ("a::second", 3, 3, true), ("third", 4, 4, true)]
    );
}

#[test]
fn a_const_fn_stays_const_only_if_something_may_call_it_at_compile_time() {
    let is_needed = |code: &str| {
        let mut compile_time = CompileTime::default();
        compile_time.learn(&format!("struct Own; const fn made() -> u8 {{ 1 }} {code}"));
        compile_time.needed().contains("made")
    };
    tells_apart(
        is_needed,
        &[
            "static mut A: [u8; 2] = [0, made()];",
            "const A: u8 = { g(); Own::made::<u8>() };",
            "fn f() { const { g(); Self::made() } }",
            "const A: u8 = outer(); const extern \"C\" fn outer() -> u8 { g(); made() }",
            "const A: u8 = outer(); const unsafe fn outer() -> u8 { if a { g(); } inner::made() }",
        ],
        &[
            "const A: u8 = 1; fn f() { made() }",
            "const A: u8 = Foreign::made();",
            "fn f() { const { 1 }; made() }",
            "fn f<const N: usize>() { made() }",
            "const fn unused() -> u8 { made() }",
        ],
    );
}

#[test]
fn only_what_no_production_build_holds_is_test_code() {
    let is_test_only = |attribute: &str| {
        outline(&format!("{attribute} mod a;"), "src/lib.rs").unwrap().modules[0].attributes.test_only
    };
    tells_apart(
        is_test_only,
        &["#[test]", "#[bench]", "#[tokio::test]", "#[cfg(all(unix, test))]", "#[cfg(any(test, doctest))]"],
        &[
            "#[cfg_attr(any(), test)]",
            "#[cfg_attr(test, test)]",
            "#[cfg_attr(all(), cfg_attr(windows, own_test))]",
            "#[rustfmt::own_test]",
            "#[cfg_attr(windows, cfg(test))]",
            "#[cfg(any())]",
            "#[cfg(not(test))]",
            "#[cfg(any(test, unix))]",
        ],
    );
}
