//! With a mutant switched on, instrumented code computes what the edited code does.

use crate::{compiling::Workbench, edited, instrument_with};
use mutest_core::mutant::Operator;

/// What follows `fn f(a: i32, b: i32)`. Every mutant of each is well typed and comes to an end.
const FUNCTIONS: [&str; 27] = [
    "-> i32 { a + b * 2 - -a }",
    "-> i32 { a / b % 3 }",
    "-> i32 { (a & b | !a) ^ b << 1 }",
    "-> f64 { (a as f64 / 4.0).floor() * -1.5 }",
    "-> (bool, bool) { (a < b, 2 >= a) }",
    "-> bool { a == 0 || b != a && true }",
    "-> bool { (a, b) <= (b, 1) }",
    "-> bool { a.to_string().as_str() > \"2\" }",
    "-> bool { let mut v = vec![a, b]; v[0] < v.pop().unwrap_or(b) }",
    "-> bool { (1..3).contains(&a) != (b..=2).contains(&a) }",
    "-> i32 { let mut n = a; n += b; n <<= 1; n = n * n; n }",
    "-> [i32; 2] { let mut v = [a, b]; v[a.unsigned_abs() as usize] -= b; v }",
    "-> i32 { let mut n = b; for i in 0..a { if i == b { continue } n += i } n }",
    "-> i32 { let mut n = b; for i in b..=a { if i > 1 { break } n -= i } n }",
    "-> i32 { match a { 1 => b, n if n > b => 7, _ => a } }",
    "-> i32 { if let Some(n) = a.checked_sub(b) && n > 0 { return n } a }",
    "-> i32 { a.min(b).wrapping_add(std::cmp::max(a, 2)) }",
    "-> i32 { [a, b, a].iter().filter(|n| **n > b).sum() }",
    "-> Option<i32> { vec![a, b].into_iter().rev().next() }",
    "-> Option<i32> { vec![a, b].into_iter().min() }",
    "-> bool { vec![a, b].iter().any(|n| n.checked_rem(b).is_none()) }",
    "-> Option<i32> { let v = vec![a, b]; v.first().copied() }",
    "-> bool { let t = format!(\" {a}{b}\"); t.trim().starts_with('1') }",
    "-> Result<Vec<String>, ()> { Ok(vec![a.to_string()]) }",
    "-> std::ops::Range<i32> { std::ops::Range { start: a, ..(b..b) } }",
    "-> i32 { const STEP: i32 = 3; a - STEP }",
    "-> u32 { let v: std::num::Wrapping<u32> = std::num::Wrapping(a as u32); (v + v).0 }",
];

const MAIN: &str = r#"
fn results<T: std::fmt::Debug>(f: fn(i32, i32) -> T) -> String {
    let inputs = (-1..4).flat_map(|a| (-1..4).map(move |b| (a, b)));
    format!("{:?}", Vec::from_iter(inputs.map(|(a, b)| std::panic::catch_unwind(|| f(a, b)).ok())))
}

fn compare<T: std::fmt::Debug>(on: Option<(u64, u8)>, [switched, edited]: [fn(i32, i32) -> T; 2], code: &str) {
    switch::select(on);
    if results(switched) != results(edited) {
        eprintln!("{code}\n  switched: {}\n    edited: {}", results(switched), results(edited));
        std::process::exit(1);
    }
}

fn main() {
    std::panic::set_hook(Box::new(|_| {}));
"#;

#[test]
fn each_switched_mutant_computes_what_its_edit_does() {
    use Operator::*;
    check_switching(&FUNCTIONS, &[Comparison, Arithmetic, Logic, Literal, Body, Statement, Method]);
}

/// Each of `functions` must have a mutant in one of these families.
pub fn check_switching(functions: &[&str], families: &[Operator]) {
    let mut program = MAIN.to_owned();
    for function in functions {
        let source = format!("pub fn f(a: i32, b: i32) {function}");
        let [once, twice] =
            [false, true].map(|plain| instrument_with(&source, |options| options.in_macro = plain).unwrap());
        assert_eq!(once.catalog.mutants, twice.catalog.mutants);
        program += &format!("{{ mod once {{ {} }} mod twice {{ {} }}\n", once.text(), twice.text());
        let mutants = once.catalog.mutants.iter().filter(|it| families.contains(&it.operator));
        assert!(mutants.clone().next().is_some(), "{source}");
        let edits = mutants.map(|it| (Some((it.switching.site, it.switching.variant)), edited(&source, it)));
        for (on, code) in edits.chain([(None, source.clone())]) {
            program += &format!(
                "{{ {code} for form in [once::f, twice::f] {{ compare({on:?}, [form, f], {code:?}) }} }}\n"
            );
        }
        program += "}\n";
    }
    Workbench::new().build_and_run("switching", "2024", &(program + "}"));
}
