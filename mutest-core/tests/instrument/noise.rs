use crate::{check, instrument_with, mutants};
use mutest_core::{
    instrument::Options,
    mutant::{
        Noise,
        Operator::{self, *},
    },
};
use std::collections::BTreeSet;

#[track_caller]
fn check_untouched(snippet: &str) {
    Operator::ALL.iter().for_each(|&family| check(family, snippet, &[]));
}

#[test]
fn tests_have_no_mutants() {
    check_untouched("«#[test] fn f() { g(1) }»");
    check_untouched("«#[tokio::test] async fn f() { g(1) }»");
    check_untouched("«#[cfg(all(test, unix))] mod tests { fn f() { g(1) } }»");
    check_untouched("«#![cfg(test)] fn f() { g(1) }»");
}

#[test]
fn logging_and_debug_assertions_have_no_mutants() {
    check_untouched(r#"fn f() { «eprintln!("{}", a + 1); log::warn!("b"); debug_assert!(a < 1);» g() }"#);
    check_untouched(r#"fn f() { «if a > 1 { tracing::info!("b"); }» g() }"#);
    check_untouched(r#"«fn f() { debug!("a"); }»"#);
}

#[test]
fn messages_and_capacity_hints_have_no_mutants() {
    check_untouched(r#"fn f() { a.expect(«"b"»); panic!("c") }"#);
    check_untouched(r#"fn f() { g(); panic!(«"{}", a + 1») }"#);
    check_untouched("fn f() { «let a = Vec::with_capacity(b * 2); a.reserve(8);» g() }");
}

#[test]
fn reserving_a_seat_is_no_hint_of_capacity() {
    check(Statement, "async fn f() -> R { «stock.reserve(a).await?;» g() }", &[""]);
    check(Statement, "fn f() { «stock.reserve(a, b);» g() }", &[""]);
    check(Literal, "fn f() { stock.reserve(a, «true») }", &["false"]);
    check(Literal, "fn f() { stock.reserve(«true») } fn reserve() {}", &["false"]);
    check(Literal, "fn f() { stock.reserve(«true») } fn reserve() {} fn capacity() {}", &[]);
}

#[test]
fn no_mutant_equals_the_original() {
    check(Arithmetic, "fn f() { a «*» 1 }", &["+"]);
    check(Arithmetic, "fn f() { a «<<» 0 }", &[]);
    check(Literal, r#"fn f() { g(«""») }"#, &[]);
    check(Body, "fn f() -> Option<bool> { «None» }", &["Some(true)", "Some(false)"]);
    check(Body, "impl Default for A { fn default() -> Self { «g()» } }", &[]);
    check(Statement, "fn f() { match a { «A => b,» _ => b } }", &[]);
}

#[test]
fn no_mutant_equals_another() {
    check(Statement, "fn f() { «g();» }", &[]);
    check(Literal, "fn f() -> bool { «true» }", &[]);
    check(Logic, "fn f() { «a && a» }", &["a || a", "a"]);
}

#[test]
fn skipped_code_is_listed_and_left_as_it_is() {
    for attribute in ["mutest::skip", "cfg_attr(any(), mutest::skip)", "cfg_attr(test, mutants::skip)"] {
        let source = format!("#[{attribute}] impl A {{ fn f() -> u8 {{ a + 1 }} }}");
        let mutants = mutants(&source);
        assert!(!mutants.is_empty() && mutants.iter().all(|mutant| mutant.skipped.is_some()));
        assert_eq!(instrument_with(&source, |_| {}).unwrap().text(), source);
    }
}

#[test]
fn what_cannot_be_switched_is_shown_as_not_mutated() {
    let source = "const A: u8 = 1 + 2; const fn f() -> u8 { 1 } macro_rules! m { () => { 1 } }";
    let catalog = instrument_with(source, |_| {}).unwrap().catalog;
    let reasons: Vec<_> = catalog.unmutated.iter().map(|code| &*code.reason).collect();
    assert_eq!(reasons, ["it is evaluated at compile time", "it is a `const fn`", "it defines a macro"]);
    assert_eq!(catalog.mutants, []);
}

#[test]
fn members_that_cannot_be_switched_are_shown_as_not_mutated() {
    let source = "impl S { m! { fn f() {} } } trait T { const A: u8 = 1; m! { fn g() {} } }";
    let catalog = instrument_with(source, |_| {}).unwrap().catalog;
    let reasons: Vec<_> = catalog.unmutated.iter().map(|code| &*code.reason).collect();
    let in_macro = "it is inside a macro call";
    assert_eq!(reasons, [in_macro, "it is evaluated at compile time", in_macro]);
}

#[test]
fn a_withheld_mutant_has_a_reason_and_a_rule_can_be_switched_off() {
    let source = "const N: bool = true; fn f() { let n; n = a * 1; v.reserve(g(true)); g(true) }";
    let catalog = |allowed: &'static [Noise]| {
        let adjust = |options: &mut Options| (options.list_withheld, options.allowed_noise) = (true, allowed);
        instrument_with(source, adjust).unwrap().catalog
    };
    let (strict, lax) = (catalog(&[]), catalog(&[Noise::Capacity]));
    assert_eq!(strict.mutants, mutants(source));
    assert_eq!(
        Vec::from_iter(strict.withheld.iter().map(|it| (&*it.mutant.description, it.rule))),
        [
            ("replace `true` with `false`", None),
            ("delete `n = a * 1;`", None),
            ("replace `*` with `/` in `a * 1`", Some(Noise::Equivalent)),
            ("delete `v.reserve(g(true));`", Some(Noise::Capacity)),
            ("replace `true` with `false`", Some(Noise::Capacity)),
        ]
    );
    assert_eq!(strict.withheld[0].reason, "it is evaluated at compile time");
    let hints = strict.withheld.iter().filter(|it| it.rule == Some(Noise::Capacity)).map(|it| &it.mutant);
    let expected = BTreeSet::from_iter(strict.mutants.iter().chain(hints).map(|mutant| mutant.id));
    assert_eq!(BTreeSet::from_iter(lax.mutants.iter().map(|mutant| mutant.id)), expected);
}
