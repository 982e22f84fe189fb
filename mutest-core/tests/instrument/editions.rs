//! Syntax that only earlier editions allow.

use crate::{instrument_with, tells_apart};

#[test]
fn old_syntax_is_read_and_left_as_it_was() {
    let parses = |item: &str, edition_2015| {
        let source = format!("{item} fn last() {{ g() }}");
        instrument_with(&source, |options| options.edition_2015 = edition_2015).is_ok_and(|instrumented| {
            instrumented.text().starts_with(item) && instrumented.catalog.mutants.len() == 1
        })
    };
    let only_2015 = [
        "struct S { async: u8, await: u8, try: u8, dyn: u8 }",
        "const A: u8 = dyn as u8 + dyn(1);",
        "trait T { fn f(&self, u8, named: u8, Map<u8, u8>, ::a::B); }",
        "trait T { fn f<F: Fn(u8) -> u8>(F, Box<Fn() -> u8>, a: ::b::C); }",
    ];
    let before_2021 = [
        "type A = Box<Fn(u8) -> u8>;",
        "type A = (&FnMut(), Box<::std::ops::FnOnce()>);",
        "type A = Box<for<'a> ops::Fn(&'a u8)>;",
        "type A = (Box<dyn T>, Box<dyn (Fn())>, Box<dyn 'static + T>);",
        "const A: E = E::Fn(1);",
    ];
    tells_apart(|item| parses(item, false), &before_2021, &only_2015);
    tells_apart(
        |item| parses(item, true),
        &[&only_2015[..], &before_2021].concat(),
        &["type A = Box<Own(u8) u8>;"],
    );
}
