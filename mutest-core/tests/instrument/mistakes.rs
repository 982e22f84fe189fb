//! The families that plant the mistakes which people make: what each gives, and that switching
//! one on computes what its edit does.

use crate::{check, switching::check_switching};
use mutest_core::mutant::Operator::{self, *};

const FAMILIES: [Operator; 9] = [Variable, Argument, Variant, Error, Character, Pattern, Format, Table, Call];

/// What follows `fn f(a: i32, b: i32)`, and the items that it needs.
const FUNCTIONS: &[&str] = &[
    "-> bool { a < 2 || a.pow(2) == b + 1 }",
    "-> i32 { let mut x: i32 = 1; let mut y: i32 = 2; x += a; y *= x; x - y.abs() }",
    "-> i32 { let x: i32 = a / 2; let mut y: i32 = 1; let z: i32 = 7; y += x; y * z }",
    "-> Vec<i32> { (0..2).map(|n| n * a + b).collect() }",
    "-> (i32, i32) { let p = P { a, b }; (p.a, p.b) } struct P { a: i32, b: i32 }",
    "-> bool { let p: &P = &P { first: a.to_string(), last: b.to_string() }; p.first == \"1\" && p.last.starts_with('2') } \
        struct P { first: String, last: String }",
    "-> i32 { P { x: a, y: 7 }.shift() } struct P { x: i32, y: i32 } \
        impl P { fn shift(&mut self) -> i32 { self.x += self.y; self.x * 2 } }",
    "-> bool { g(&a.to_string(), \"1\") } fn g(text: &str, part: &str) -> bool { text.len() > 1 && text.contains(part) }",
    "-> usize { g(a.to_string(), String::new()) } fn g(one: String, two: String) -> usize { one.len() * 3 + two.len() }",
    "-> i32 { g(a / 2, b) + P::new(a, 1).0 } fn g(x: i32, y: i32) -> i32 { x - y } struct P(i32, i32); \
        impl P { fn new(x: i32, y: i32) -> Self { Self(x, y) } }",
    "-> String { a.to_string().replace(\"1\", \"2\") }",
    "-> u8 { (if a > 0 { E::A } else { E::C }) as u8 } enum E { A, B, C }",
    "-> bool { use std::cmp::Ordering; a.cmp(&1) == Ordering::Less }",
    "-> Result<u8, ()> { let n = a.to_string().parse::<u8>().map_err(drop)?; Ok(n + 1) }",
    "-> Option<i32> { Some(g(a)? + b.checked_rem(2)?) } fn g(n: i32) -> Option<i32> { (n > 1).then_some(n) }",
    "-> Option<i32> { g(a)?; Some(1) } struct U; fn g(n: i32) -> Option<U> { (n > 1).then_some(U) }",
    "-> Option<usize> { let t = \"1,2\".repeat(a.unsigned_abs() as usize); let mut parts = t.split_whitespace(); Some(parts.next()?.len()) }",
    "-> Vec<i32> { let mut v = Vec::new(); if a > 1 { v.push(1); return vec![b]; } v.push(2); v }",
    "-> i32 { match a { 1 => {} 2 => return 5, _ => { return 6; } } b }",
    "-> bool { a.to_string().contains(['-', '2']) || b as u8 == b'\\0' }",
    "-> u8 { match a { -1 | 3 => 1, 0..=2 if b > 0 => 2, _ => 3 } }",
    "-> i32 { match Some(a) { Some(n @ (0..3 | 3)) => n, None | Some(-1) => 7, other => 8 } }",
    "-> bool { matches!(&*a.to_string(), \"1\" | \"2\") || matches!((a, b), (0..=1, 1 | 2) if a != b) }",
    "-> u8 { if let 1..=3 = a { 1 } else { 0 } }",
    "-> String { format!(\"{{{:02}}} {b:>3}\n{:6.1}\", a, f64::from(a) / 4.0) }",
    "-> String { use std::fmt::Write; let mut t = String::new(); _ = write!(t, r\"\\{:#04x}\", a); t }",
    "-> u8 { T[(a + 1) as usize] - T[..1][0] } const T: [u8; 5] = [0, 2, 255, 4, 5];",
    "-> usize { static T: &'static [(&str, i8)] = &[(\"a\", -1), (\"bc\", 2)]; let mut n = 0; for (t, i) in T { n += t.len() * (a == *i as i32) as usize } n }",
    "-> &'static [u8] { const T: [u8; 2] = [1, 2]; if a > 0 { &T } else { &T[b.unsigned_abs() as usize..] } }",
    "-> Vec<i32> { (0..a).skip(1).rev().chain((b..4).take(1)).collect() }",
    "-> Option<usize> { format!(\"{a}{b}{a}\").find('1') }",
    "-> Option<usize> { let t: String = format!(\"{a}{b}\"); t.strip_prefix(\"1\").map(str::len) }",
    "-> Option<usize> { let v = [a, 1, b]; v.iter().position(|n| *n == 1) }",
    "-> (i32, i32, f32) { ((a - 2).abs(), b.clamp(0, 2), (a as f32 / 2.0).round()) }",
    "-> (String, char) { (format!(\"a{a}B\").to_lowercase(), ((65 + a) as u8 as char).to_ascii_lowercase()) }",
];

#[test]
fn each_switched_mistake_computes_what_its_edit_does() {
    check_switching(FUNCTIONS, &FAMILIES);
}

#[test]
fn a_variable_or_field_becomes_its_neighbour() {
    check(Variable, "fn f(x: u8, y: u8, w: u8, h: u8, z: u16) { g(«h», w, z) }", &["w"]);
    check(Variable, "fn f(n: u8, low: u8, high: u8) { g(«low», n, high) }", &["n", "high"]);
    check(Variable, "fn f(from: &str, to: &str) { g(«to» == \"a\", from) }", &["from"]);
    check(Variable, "fn f(from: &str, to: &str) { g(«to».len(), from) }", &["from"]);
    check(Variable, "fn f(s: &str, n: usize) { let a = s.len(); let b = 2 * n; g(«a», b) }", &["b"]);
    check(Variable, "struct R { w: u8, h: u8 } fn f(r: &R) { g(«r.h») }", &["r.w"]);
    check(Variable, "fn f(w: u8, h: u8) -> R { R { «w», h } }", &["w: h"]);
    check(Variable, "fn f(a: u8, b: u8) { g(«a < b») }", &[]);
}

#[test]
fn a_neighbour_that_may_not_be_readable_is_left_alone() {
    for snippet in [
        "fn f(a: u8, mut b: u8) { let r = &mut b; g(«a»); *r = 1 }",
        "fn f(a: u8, mut b: u8) { let mut c = || b += 1; g(«a»); c() }",
        "fn f(mut a: u8, b: u8) { «a» = 1; g(&mut a, b) }",
        "fn f(a: String, b: String) { g(b); h(«a».len()) }",
        "fn f(mut a: &str, b: &str) { a = «a».trim(); g(b) }",
        "fn f(a: &Formatter, b: &Formatter) { g(«a», b) }",
        "fn f(a: u8, #[expect(unused)] b: u8) { g(«a») }",
        "struct R { w: u8, #[expect(dead_code)] h: u8 } fn f(r: &R) { g(«r.w») }",
        "fn f(a: impl A, b: impl A) { g(&«a», &b) }",
        "fn f(a: u8, b: u8) { let b = \"\"; g(«a», b) }",
        "fn f(a: u8, #[cfg(x)] b: u8) { g(«a»); #[cfg(x)] g(b); }",
        "struct R { w: u8, #[cfg(x)] h: u8 } fn f(r: &R) { g(«r.w») }",
        "mod m { pub struct R { pub w: u8, h: u8 } } use m::R; fn f(r: &R) { g(«r.w») }",
        "mod m { struct R { w: u8, h: u8 } } use other::R; fn f(r: &R) { g(«r.w») }",
        "struct R { w: u8, h: u8 } fn f(r: &mut R) { let R { h, .. } = r; g(«r.w»); *h = 1 }",
    ] {
        check(Variable, snippet, &[]);
    }
}

#[test]
fn arguments_of_one_declared_type_are_swapped() {
    check(Argument, "fn g(n: u8, a: &str, b: &str) {} fn f() { g(«1, x, y») }", &["1, y, x"]);
    check(Argument, "fn f(a: u8, b: u8) { other.g(«a, b») }", &["b, a"]);
    check(Argument, "fn g(i: u8, j: u8, w: u8) -> u8 { j * w + i } fn f() { g(«x, y, z») }", &["y, x, z"]);
    check(
        Argument,
        "fn g(i: u8, j: u8, w: u8) -> u8 { j + w * i } fn f() { g(«x, y, z») }",
        &["y, x, z", "x, z, y"],
    );
    check(Argument, "fn f(a: u8, b: u8) { max(«a, b») }", &[]);
    check(Argument, "use other::g; mod m { fn g(a: u8, b: u8) {} } fn f() { g(«x, y») }", &[]);
    check(Argument, "fn g(a: String, b: String) {} fn f(s: String) { g(«s.clone(), s») }", &[]);
}

#[test]
fn a_variant_becomes_the_next_without_fields() {
    check(Variant, "enum E { A, B(u8), #[cfg(x)] C, D } fn f() { g(«E::A») }", &["E::D"]);
    check(Variant, "enum E { A, B(u8) } fn f() { g(«E::A, E::B») }", &[]);
    check(Variant, "enum E { A, B } impl E { fn f() { g(«Self::B») } }", &["Self::A"]);
    check(
        Variant,
        "use std::io; fn f() { g(«io::ErrorKind::NotFound») }",
        &["io::ErrorKind::PermissionDenied"],
    );
    check(Variant, "use other::E; mod m { enum E { A, B } } fn f() { g(«E::A») }", &[]);
}

#[test]
fn errors_are_swallowed_where_the_code_can_go_on() {
    check(Error, "fn f() -> R { let n: u8 = «s.parse()?»; g() }", &["s.parse().unwrap_or_default()"]);
    check(Error, "fn f() -> R { «g()?»; h() }", &["let _ = g()"]);
    check(Error, "fn f() -> R { let n = «g()?»; h() }", &[]);
    check(Error, "fn f() -> fmt::Result { «write!(f, \"a\")?»; h() }", &[]);
    check(Error, "fn f() { if a { g(); «return;» } h() }", &[""]);
    check(Error, "fn f(&mut self) -> io::Result<u8> { if a { self.g(); «return Ok(1);» } self.h() }", &[""]);
    check(Error, "fn f() { if a { g(); «return;» } }", &[]);
    check(Error, "fn f(s: S) { if a { g(s); «return;» } h(s) }", &[]);
    check(Error, "fn f() { let Some(a) = b else { g(); «return;» }; h() }", &[]);
}

#[test]
fn characters_move_to_the_next_code() {
    check(Character, r"fn f() { g(«'\n', b'\xff'») }", &[r"'\u{b}', b'\xff'", r"'\n', b'\xFE'"]);
}

#[test]
fn patterns_narrow_where_another_arm_takes_the_rest() {
    check(Pattern, "fn f() { match c { «'a'..='f'» => 1, _ => 2 } }", &["'b'..='f'", "'a'..='e'"]);
    check(Pattern, "fn f() { match c { «A | B» => 1, other => 2 } }", &["A", "B"]);
    check(Pattern, "fn f() { match c { «A | B» => 1, C => 2 } }", &[]);
    check(Pattern, "fn f() { match c { «1..2» => 1, _ => 2 } }", &[]);
}

#[test]
fn widths_and_precisions_are_dropped_from_output() {
    check(Format, r#"fn f() { format!("«{a:*>8.2e}»") }"#, &["{a:.2e}", "{a:*>8e}"]);
    check(Format, r#"fn f() { println!("«{:w$} {:1$} {:.*}»", a, 1, b) }"#, &["{} {:1$} {:.*}"]);
    check(Format, r#"fn f() { format!("«{:w$}»", a, w = 1) }"#, &[]);
    check(Format, r#"impl Debug for A { fn fmt() { write!(f, "«{:8}»", a) } }"#, &[]);
    check(Format, r#"fn f() { panic!("«{:8}»", a) }"#, &[]);
}

#[test]
fn a_table_has_mutants_only_if_each_use_can_be_switched() {
    let table = "const T: [u8; 5] = «[1, 2, 3, 4, 5]»; fn f() { T[i] }";
    check(Table, table, &["[0, 2, 3, 4, 5]", "[1, 2, 2, 4, 5]", "[1, 2, 3, 4, 4]"]);
    check(Table, &format!("pub {table}"), &[]);
    for other_use in [
        "const N: u8 = T[0];",
        "#[test] fn t() { T[0] }",
        "fn g() { println!(\"{T:?}\") }",
        "#[mutest::skip] fn g() { T[0] }",
    ] {
        check(Table, &[table, other_use].concat(), &[]);
    }
}

#[test]
fn calls_are_swapped_only_on_types_that_have_both() {
    check(Call, "fn f(s: &str) { s.«strip_prefix»(t) }", &["strip_suffix"]);
    check(Call, "fn f(p: &Path) { p.«strip_prefix»(\"a\") }", &[]);
    check(Call, "fn f(s: &str) { s«.to_lowercase()» }", &[".to_uppercase()", ".to_string()"]);
    check(Call, "fn f(c: char) { c«.to_lowercase()» }", &[]);
    check(Call, "fn f() { file.«take»(4) }", &[]);
}
