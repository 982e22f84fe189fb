use super::*;
use serde_json::json;

const LIBRARY: &str = "\
/// ```
/// assert!(sample::even(2));
/// ```
pub fn even(n: u32) -> bool { n % 2 == 0 }
mod shop;
mod manual;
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

const SHOP: &str = r#"use std::fmt::Write;
const BASE: u32 = 3;
const RATE: u32 = BASE + early();
macro_rules! twice { ($value:expr) => { $value * 2 } }
macro_rules! here { () => { line!() } }
fn rate() -> String { format!("{RATE} rates.md in spec/") }
const fn early() -> u32 { 11 }
/// The price.
pub fn price(units: u32, known: bool) -> u32 { if known && units > 1 { twice!(units) } else { 0 } }
#[mutest::skip]
fn skipped() -> u8 { 12 }
fn hidden() -> impl Default { 13_u8 }
struct Money(u32);
fn money() -> Money { Money(14) }
impl Drop for Money { fn drop(&mut self) { 15; } }
fn quote() { (price(1, true), skipped(), hidden(), money()); }
/// Shown as help.
#[command]
fn described() {}
show!(Euro);
fn located() -> u32 { here!() }
"#;

const MANUAL: &str = r#"#[doc = include_str!(env!("README"))]
mod outside;
#[doc = concat!("```\n", "assert!(1 < 2);\n```")]
struct Written;
/// ```
/// three();
/// ```
pub mod guide {}
#[cfg_attr(unix, doc = "```")]
/// assert!(2 < 3);
/// ```
struct Fenced;
"#;

const FILES: [(&str, &str); 8] = [
    ("README.md", "Prose\n```\nassert!(true)\n```"),
    ("src/manual.rs", MANUAL),
    ("src/shop.rs", SHOP),
    ("Cargo.toml", "[package]\nversion = '1.0.0'\n[lib]\n"),
    ("src/lib.rs", LIBRARY),
    ("src/fixtures.rs", "const SIX: u32 = 6;\npub fn number() -> u32 { SIX }"),
    ("tests/outer.rs", "fn check() {}\n#[test] fn outer() { check(); }"),
    ("tests/data/cases.txt", "1 2 3"),
];

fn versions(path: &str, old: &str, new: &str) -> Versions {
    let original = FILES.iter().find(|file| file.0 == path).map(|file| file.1);
    assert!(original.is_none_or(|text| text.contains(old)), "{old}");
    let edited = original.unwrap_or_default().replacen(old, new, 1);
    let target =
        |name, kind, root| json!({"name": name, "kind": [kind], "src_path": format!("/sample/{root}")});
    let package = json!({
        "name": "sample", "version": "1.0.0", "id": "sample", "dependencies": [], "features": {},
        "manifest_path": "/sample/Cargo.toml",
        "targets": [target("sample", "lib", "src/lib.rs"), target("outer", "test", "tests/outer.rs")],
    });
    let index = Index::of(&[serde_json::from_value(package).unwrap()], "/sample".as_ref());
    let after =
        Arc::new(index.with_texts(FILES.into_iter().chain([(path, &*edited)]).map(|it| (it.0, Some(it.1)))));
    let before = Arc::new(index.with_texts(FILES.map(|(path, text)| (path, Some(text)))));
    let (path, old_path) = (path.into(), path.into());
    let change = ChangedFile { path, old_path, old_text: original.map(Into::into), new_text: Some(edited) };
    Versions { inputs: inputs::among(&[change], &before, &after), before, after }
}

fn names(changed: &Changed, is_wanted: fn(&Item) -> bool) -> String {
    let name =
        |item: &Item| if item.name.is_empty() { format!("{:?}", item.kind) } else { item.name.clone() };
    Vec::from_iter(changed.items().filter(|item| is_wanted(item)).map(name)).join(" ")
}

#[test]
fn an_edit_changes_the_tests_that_depend_on_it_and_no_others() {
    for (path, old, new, expected) in [
        ("src/lib.rs", "assert!(even(4))", "even(4)", "direct"),
        ("src/lib.rs", "fn direct", "#[ignore] fn direct", "direct"),
        ("src/lib.rs", "assert!(even(n))", "even(n)", "helped"),
        ("src/lib.rs", "0..9", "0..1", "MacroCall"),
        ("src/lib.rs", "even(2)", "even(0)", "Doctest"),
        ("src/lib.rs", "mod tests", "#[cfg(any())] mod tests", "direct helped MacroCall"),
        ("src/lib.rs", "use super::{", "use other::*; use super::{", "direct helped MacroCall"),
        (
            "src/lib.rs",
            "pub fn even",
            "macro_rules! assert { ($e:expr) => {} } pub fn even",
            "direct helped Doctest Doctest Doctest Doctest",
        ),
        (
            "src/lib.rs",
            "pub fn even",
            "use std::dbg as assert; pub fn even",
            "direct helped Doctest Doctest Doctest Doctest",
        ),
        (
            "src/lib.rs",
            "pub fn even",
            "#[macro_use] extern crate lax; pub fn even",
            "direct helped Doctest Doctest Doctest Doctest",
        ),
        ("src/fixtures.rs", "= 6", "= 0", "helped"),
        ("tests/outer.rs", "fn check() {}", "fn check() { }\nmacro_rules! check { () => {} }", "outer"),
        ("tests/outer.rs", "{ check(); }", "{ let async = try!(check()); }", "outer"),
        ("src/lib.rs", "n % 2", "n & 1", ""),
        (
            "src/lib.rs",
            "fn direct() { assert!(even(4)); }",
            "/// Why.\nfn direct() {\n// How.\nassert!(even(\n4,\n));\n}",
            "",
        ),
        ("src/lib.rs", "{even, ", "{even, odd, ", ""),
        ("src/lib.rs", "/// ```\n", "/// Prose.\r\n/// ```\n", ""),
    ] {
        let impact = versions(path, old, new).impact_on_tests();
        let found = [&impact.before, &impact.after].map(|side| names(side, Item::may_be_test));
        assert_eq!(found, [expected; 2], "{old} -> {new}");
    }
}

#[test]
fn a_macro_that_moves_above_a_test_changes_it() {
    let (test, lax) = ("#[test] fn outer() { assert!(check()); }", "macro_rules! assert { ($e:expr) => {} }");
    let [old, new] = [format!("{test}\n{lax}"), format!("{lax}\n{test}")];
    let [before, after] =
        [old, new].map(|text| versions("tests/outer.rs", "#[test] fn outer() { check(); }", &text).after);
    assert!(Versions { before, after, inputs: Vec::new() }.impact_on_tests().may_weaken_tests());
}

/// Whether the edit, written as `«old¦new»`, changes a test that a library had before it.
fn changes_a_test(library: &str) -> bool {
    let (start, rest) = library.split_once('«').unwrap();
    let (edit, end) = rest.split_once('»').unwrap();
    let (old, new) = edit.split_once('¦').unwrap();
    let [before, after] = [old, new].map(|text| {
        let (library, readme) = (format!("{start}{text}{end}"), "```\nf(N);\n```\n```sh\n'\n```");
        let texts = [("src/lib.rs", Some(&*library)), ("README.md", Some(readme))];
        Arc::new(versions("README.md", "", "").after.with_texts(texts))
    });
    let impact = Versions { before, after, inputs: Vec::new() }.impact([&[], &[]]);
    impact.may_weaken_tests() || !impact.inputs.is_empty()
}

#[test]
fn a_test_rests_on_what_it_uses_without_naming_it() {
    let case = "macro_rules! case { ($n:ident, $v:expr) => { #[test] fn $n() { const V: u8 = $v; } } }";
    let suite = "macro_rules! suite { ($n:ident) => { mod $n { fn help() {} #[test] fn works() {} } } }";
    let traits = "mod a { pub trait Ext { fn n(&self) {} } } mod b { pub trait Ext { fn n(&self) {} } }";
    for (items, body, changes) in [
        ("macro_rules! m { ($v:expr) => { fn f() -> u8 { $v } } } m!(«1¦0»);", "f()", true),
        ("macro_rules! m { ($v:expr) => { impl L for u8 { const N: u8 = $v; } } } m!(«1¦0»);", "u8::N", true),
        ("macro_rules! m { ($v:expr) => { const N: u8 = $v; #[test] fn u() {} } } «¦m!(0);»", "N", true),
        ("other::declare!((N, «1¦0»));", "N", true),
        (&format!("{case} case!(one, 1); «¦case!(two, 2);»"), "", false),
        (&format!("{suite} suite!(one); «¦suite!(two);»"), "", false),
        ("«¦proptest! { #[test] fn added(n in 0..9) {} }»", "", false),
        ("«¦thread_local! { static ADDED: u8 = 0; }»", "", false),
        ("fn f() -> u8 { «1¦0» }", "let f = g(f);", true),
        (&format!("{traits} use «a¦b»::Ext; fn other(_: impl Ext) {{}}"), "1.n()", true),
        (&format!("{traits} «¦use a::Ext; #[test] fn added() {{ Ext::n(&1) }}»"), "1.other()", false),
        ("use std::«fmt¦io»::Write; mod other { fn f(_: impl Write) {} }", "out.flush()", true),
        ("use std::«fmt¦io»::Write as W;", "out.flush()", true),
        ("struct G; mod m { use super::G as H; impl Display for H { fn fmt() { «1¦0» } } }", "G", true),
        (
            "«macro_rules! n { () => { 1 } } macro_rules! n { () => { 0 } }¦macro_rules! n { () => { 0 } } macro_rules! n { () => { 1 } }»",
            "n!()",
            true,
        ),
        ("macro_rules! m { (#[doc = $d:expr]) => { $d } } fn f() { m!(/** «a¦b» */) }", "f()", true),
        ("macro_rules! m { (#[$a:meta]) => { 1 } } fn f() { m!(/** «a¦b» */) }", "f()", false),
        ("fn f() { #[macro_export] macro_rules! n { () => { «1¦0» } } }", "n!()", true),
        ("/* «a¦b» */", "read_to_string(file!())", true),
        ("/* «a¦b» */", "read_dir(\"src\")", true),
        ("/* «a¦b» */", "read_dir(\"data\")", false),
    ] {
        let library = format!("#[cfg(test)] mod tests {{ {items}\n#[test] fn test() {{ {body} }} }}");
        assert_eq!(changes_a_test(&library), changes, "{items} {body}");
    }
}

#[test]
fn a_doctest_in_an_attribute_rests_on_what_it_names() {
    for docs in [
        r#"#[doc = include_str!("../README.md")]"#,
        r#"#[doc = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/README.md"))]"#,
        r#"#[cfg_attr(unix, doc = "```\nf(N);\n```")]"#,
        "#[doc = \"```\"]\n/// f(N);\n#[doc = \"```\"]",
    ] {
        assert!(changes_a_test(&format!("pub const N: u8 = «1¦0»;\n{docs}\nstruct S;")), "{docs}");
        assert!(!changes_a_test(&format!("pub const OTHER: u8 = «1¦0»;\n{docs}\nstruct S;")), "{docs}");
    }
}

#[test]
fn every_way_of_losing_a_doctest_needs_the_merge_base() {
    for (old, new) in [
        ("#[doc = include_str!(env!(\"README\"))]", ""),
        ("assert!(1 < 2)", "1 < 2"),
        ("assert!(2 < 3)", "2 < 3"),
        ("pub mod guide", "#[cfg(docsrs)] pub mod guide"),
        ("/// ```\n/// three();\n/// ```", "/*\n/// ```\n/// three();\n/// ```\n*/"),
    ] {
        assert!(versions("src/manual.rs", old, new).impact_on_tests().may_weaken_tests(), "{old}");
    }
    assert!(versions("README.md", "assert!(true)", "").impact_on_tests().may_weaken_tests());
    assert!(!versions("README.md", "Prose", "Words").impact_on_tests().may_weaken_tests());
}

#[test]
fn the_merge_base_is_needed_only_where_tests_may_have_lost_ground() {
    for (path, old, new, is_needed) in [
        ("src/lib.rs", "#[rstest]", "#[test] fn added() { check(8); }\n#[rstest]", false),
        ("src/lib.rs", "#[test]\n    fn direct() { assert!(even(4)); }", "", true),
        ("src/lib.rs", "#[cfg(test)]\nmod fixtures;", "", true),
        ("Cargo.toml", "[lib]", "[lib]\nharness = false", true),
        ("Cargo.toml", "[lib]", "[dependencies]\nlatest = '1'\n[lib]", false),
        ("tests/data/cases.txt", " 3", "", true),
    ] {
        assert_eq!(versions(path, old, new).impact_on_tests().may_weaken_tests(), is_needed, "{new}");
    }
}

/// The production functions that an edit changes if all are traced, or "all".
fn affected(path: &str, old: &str, new: &str) -> String {
    let versions = versions(path, old, new);
    let [before, after] = [&versions.before, &versions.after].map(|index| {
        move |id| Part::unless_traced(&index.graph()[id], !index.graph()[id].scope.is_test_code)
    });
    let impact = versions.compare(&before, &after);
    let functions = names(&impact.before, |item| item.kind == ItemKind::Function && !item.scope.is_test_code);
    if impact.inputs.is_empty() { functions } else { "all".into() }
}

#[test]
fn an_edit_affects_all_that_could_notice_it_without_entering_it() {
    for (old, new, expected) in [
        ("{ 0 }", "{ /* free */ 0 }", ""),
        ("/// The price.", "/** What it costs. */ #[inline]", ""),
        ("fn quote", "fn added(price: u8) -> u8 { price } fn quote", ""),
        ("units > 1", "units > 2", "price"),
        ("known &&", "known & &", "price"),
        ("units: u32", "units: u64", "price quote"),
        ("BASE: u32 = 3", "BASE: u32 = 4", "rate"),
        ("* 2", "* 3", "price"),
        ("{ 11 }", "{ 1 }", "rate early"),
        ("{ 12 }", "{ 1 }", "skipped quote"),
        ("13_u8", "13_u16", "hidden quote"),
        ("Money(u32)", "Money(u64)", "money drop quote"),
        ("impl Drop for", "impl Other for", "money drop quote"),
        ("{ 15; }", "{ 16; }", "drop"),
        ("Shown as help.", "Help.", "described"),
        ("fn located", "\nfn located", "located"),
        // The trait is in scope for `show!` too, which may expand to anything.
        ("use std::fmt::Write", "use std::io::Write", "all"),
        ("show!(Euro)", "show!(Yen)", "all"),
        ("fn money", "#[ctor] fn money", "all"),
        ("fn money", "fn {", "all"),
    ] {
        assert_eq!(affected("src/shop.rs", old, new), expected, "{old} -> {new}");
    }
}

#[test]
fn any_other_file_can_affect_all_unless_it_is_known_not_to() {
    for path in [
        "testdata/a.json",
        "rust-toolchain.toml",
        ".cargo/config.toml",
        "../core/src/lib.rs",
        "rates.md",
        "spec/high.md",
        "tests/data/mutest.toml",
    ] {
        assert_eq!(affected(path, "", "new"), "all", "{path}");
    }
    for path in ["README.md", "docs/guide.md", ".github/workflows/ci.yml", "LICENSE-MIT", "mutest.toml"] {
        assert_eq!(affected(path, "", "new"), "", "{path}");
    }
    assert_eq!(affected("Cargo.toml", "[lib]", "[dependencies]\nlatest = '1'\n[lib]"), "all");
    assert_eq!(affected("Cargo.toml", "'1.0.0'", "'1.0.1'\nkeywords = []"), "");
}

#[test]
fn a_changed_constant_shows_in_the_functions_that_name_it_or_one_made_of_it() {
    let users = versions("src/shop.rs", "BASE: u32 = 3", "BASE: u32 = 4").users_of_changed_constants();
    let rate = SHOP.lines().position(|line| line.starts_with("fn rate")).unwrap() as u32 + 1;
    assert_eq!(Vec::from_iter(users.iter().map(|(_, place)| place.start.line)), [rate]);
}
