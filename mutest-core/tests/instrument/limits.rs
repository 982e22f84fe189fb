use crate::{instrument_with, mutants};
use mutest_core::instrument::{Error, MAX_BYTES, MAX_CHAIN, MAX_NESTING};

#[track_caller]
fn refusal(source: &str) -> Error {
    instrument_with(source, |_| {}).err().expect("it should be refused")
}

fn nested(depth: usize) -> String {
    format!("fn f() -> u8 {{ {}a{} }}", "(".repeat(depth - 1), ")".repeat(depth - 1))
}

#[test]
fn a_large_file_is_refused_by_name() {
    let message = refusal(&" ".repeat(MAX_BYTES + 1)).to_string();
    assert!(message.starts_with("src/lib.rs") && message.contains("8 MiB"), "{message}");
}

#[test]
fn brackets_nest_up_to_the_limit() {
    assert_eq!(mutants(&nested(MAX_NESTING)).len(), 2);
    for depth in [MAX_NESTING + 1, 100_000] {
        assert!(matches!(refusal(&nested(depth)), Error::PastLimit { .. }));
    }
}

#[test]
fn long_chains_without_brackets_are_refused() {
    for link in ["a + ", "!", "&", "|a| ", "return ", "a.b().", "a = ", "if a {} else ", "Vec<"] {
        let source = format!("fn f() {{ {}a }}", link.repeat(MAX_CHAIN + 1));
        assert!(matches!(refusal(&source), Error::PastLimit { .. }), "{link}");
    }
}

#[test]
fn long_lists_are_no_chains() {
    let source = format!("fn f() -> bool {{ g([{}]) }}", "&a.b, ".repeat(MAX_CHAIN));
    assert_eq!(mutants(&source).len(), 2);
}

#[test]
fn a_syntax_error_gives_its_place() {
    assert!(refusal("fn f() {\n    let = 1;\n}").to_string().starts_with("src/lib.rs:2:9: "));
    assert!(refusal("fn f() {\n    \"open }").to_string().starts_with("src/lib.rs:2:5: "));
}
