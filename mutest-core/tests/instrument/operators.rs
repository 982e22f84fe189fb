use crate::check;
use mutest_core::mutant::Operator::*;

#[test]
fn comparisons_move_their_boundary_and_are_negated() {
    check(Comparison, "fn f() { a «<» b }", &["<=", ">=", "==", ">"]);
    check(Comparison, "fn f() { a «>=» b }", &[">", "<"]);
    check(Comparison, "fn f() { a «==» b }", &["!="]);
    check(Comparison, "fn f() { a «!=» b }", &["=="]);
}

#[test]
fn ranges_gain_and_lose_their_end_where_either_type_would_do() {
    check(Comparison, "fn f() { for _ in «a..b» {} }", &["a..=b"]);
    check(Comparison, "fn f() { v[«..=b»] }", &["..b"]);
    check(Comparison, "fn f() -> Range<u8> { «a..b» }", &[]);
}

#[test]
fn arithmetic_operators_are_swapped() {
    check(Arithmetic, "fn f() { a «+» b }", &["-", "*"]);
    check(Arithmetic, "fn f() { a «-» b }", &["+", "/"]);
    check(Arithmetic, "fn f() { a «*» b }", &["+", "/"]);
    check(Arithmetic, "fn f() { a «/» b }", &["%", "*"]);
    check(Arithmetic, "fn f() { a «%» b }", &["/", "+"]);
    check(Arithmetic, "fn f() { a «&» b }", &["|", "^"]);
    check(Arithmetic, "fn f() { a «|» b }", &["&", "^"]);
    check(Arithmetic, "fn f() { a «^» b }", &["|", "&"]);
    check(Arithmetic, "fn f() { a «<<» b }", &[">>"]);
    check(Arithmetic, "fn f() { a «+=» b }", &["-=", "*="]);
    check(Arithmetic, "fn f() { a «>>=» b }", &["<<="]);
}

#[test]
fn signs_are_dropped() {
    check(Arithmetic, "fn f() { «(-a, !b, -2)» }", &["(a, !b, -2)", "(-a, b, -2)", "(-a, !b, 2)"]);
}

#[test]
fn logic_is_swapped_halved_and_forced() {
    check(Logic, "fn f() { «a && b» }", &["a || b", "a", "b"]);
    check(Logic, "fn f() { if «a || b» { g() } }", &["a && b", "a", "b", "true", "false"]);
    check(Logic, "fn f() { match x { _ if «a» => g(), _ => {} } }", &["true", "false"]);
    check(Logic, "fn f() { if «let Some(a) = b && a» { g() } }", &["let Some(a) = b && true"]);
    check(Logic, "fn f() { while «a» { g() } }", &["false"]);
}

#[test]
fn literals_move_by_one_flip_and_empty() {
    check(Literal, "fn f() { g(«3u8») }", &["4u8", "2u8"]);
    check(Literal, "fn f() { g(«0xff») }", &["0x100", "0xfe"]);
    check(Literal, "fn f() { g(«1.5») }", &["2.5", "0.5"]);
    check(Literal, "fn f(a: u8) { a == «0» }", &["1"]);
    check(Literal, "fn f(a: i8) { a == «0» }", &["1", "-1"]);
    check(Literal, "fn f() { g(«true») }", &["false"]);
    check(Literal, r#"fn f() { g(«"text"») }"#, &[r#""""#]);
    check(Literal, "const N: u8 = 3; fn f() { g(«N») }", &["(N + 1)", "(N - 1)"]);
}

#[test]
fn bodies_become_values_of_their_type() {
    let returning =
        |result: &str, values: &[&str]| check(Body, &format!("fn f() {result} {{ «g()» }}"), values);
    returning("", &["()"]);
    returning("-> !", &[]);
    returning("-> bool", &["true", "false"]);
    returning("-> i8", &["0", "1", "-1"]);
    returning("-> f32", &["0.0", "1.0", "-1.0"]);
    returning("-> String", &["String::new()", r#""xyzzy".into()"#]);
    returning("-> Option<u8>", &["None", "Some(0)", "Some(1)"]);
    returning("-> io::Result<()>", &["Ok(())"]);
    returning("-> Vec<bool>", &["Vec::new()", "Vec::from([true])", "Vec::from([false])"]);
    returning("-> (u8, Own)", &["(0, Default::default())", "(1, Default::default())"]);
    returning("-> Box<u8>", &["Box::new(0)", "Box::new(1)"]);
    returning(
        "-> impl Iterator<Item = Own>",
        &["::core::iter::empty()", "::core::iter::once(Default::default())"],
    );
}

#[test]
fn statements_arms_and_fields_are_deleted() {
    check(
        Statement,
        "fn f(mut a: u8) { «g(); a = b; a += b;» }",
        &["a = b; a += b;", "g(); a += b;", "g(); a = b;"],
    );
    check(Statement, "fn f() { match a { «A => b,» _ => c } }", &[""]);
    check(Statement, "fn f() { match a { «A => b,» B => c } }", &[]);
    check(Statement, "fn f() { S { «a, b: c,» ..g() } }", &["a,", "b: c,"]);
    check(Statement, "fn f() { «#[cfg(a)] g();» h() }", &["#[cfg(a)] {}"]);
}

#[test]
fn loop_exits_are_swapped() {
    check(Statement, "fn f() { 'a: for _ in b { «break 'a» } }", &["continue 'a"]);
    check(Statement, "fn f() { while a { «continue» } }", &["break"]);
    check(Statement, "fn f() -> u8 { loop { if a { «continue» } break 1 } }", &[]);
}

#[test]
fn methods_become_their_opposites() {
    for (one, other) in [
        ("min(b)", "max(b)"),
        ("iter().min()", "iter().max()"),
        ("iter().any(|b| b)", "iter().all(|b| b)"),
        ("first()", "last()"),
        ("starts_with(b)", "ends_with(b)"),
        ("is_some()", "is_none()"),
        ("is_ok()", "is_err()"),
        ("checked_add(b)", "checked_sub(b)"),
        ("saturating_add(b)", "saturating_sub(b)"),
        ("wrapping_add(b)", "wrapping_sub(b)"),
        ("floor()", "ceil()"),
    ] {
        check(Method, &format!("fn f(a: &[u8]) {{ a.«{one}» }}"), &[other]);
        check(Method, &format!("fn f(a: &[u8]) {{ a.«{other}» }}"), &[one]);
    }
    check(Method, "fn f() { a.iter().«sum()» }", &["max().into_iter().sum()"]);
    check(Method, "fn first(self) {} fn f() { a.«first()» }", &[]);
}

#[test]
fn links_of_a_chain_are_dropped() {
    check(Method, "fn f() { a.iter()«.rev().filter(|b| b)».next() }", &[".rev()", ".filter(|b| b)"]);
    check(Method, "fn f(a: &str) { «a.trim()» }", &["a"]);
    check(Method, "fn f(a: String) { g(«a.trim()») }", &["(&a[..])"]);
}

#[test]
fn arguments_of_ordinary_macros_are_code() {
    check(Comparison, "fn f() { vec![a «==» b; n] }", &["!="]);
    check(Comparison, r#"fn f() { format!("{}", a «==» b) }"#, &["!="]);
    check(Comparison, r#"fn f() { write!(out, "{c}", c = a «==» b) }"#, &["!="]);
    check(Comparison, "fn f() { matches!(c, Some(a) if a «==» b) }", &["!="]);
}
