//! Random well-typed functions build once instrumented, and compute what the plain ones do: with the
//! switch off, while it traces, and with a mutant on in place of that mutant's edit. A trace never
//! rules out an input on which the edit makes a difference.

use crate::{compiling::Workbench, edited, instrument_with};
use fastrand::Rng;
use mutest_core::mutant::Switching;
use std::env;

const FUNCTIONS: usize = 24;
const MUTANTS_OF_EACH: usize = 8;
const PARAMETERS: &str = "mut n: i32, b: u8, x: f64, s: &str, v: &[i32], o: Option<i32>, odd: &mut Odd, \
    pair: &mut Watched<Pair>, cells: &mut Watched<Vec<i32>>, out: &mut Vec<i32>, m: i32, t: &str";
const ITEMS: &str = "use dep::{Odd, Pair, Watched, noted}; use std::num::Wrapping; const LIMIT: i32 = 4; \
    #[derive(Clone, Copy, PartialEq)] enum Side { Left, Right } \
    fn less(one: i32, other: i32) -> i32 { one.wrapping_sub(other) }";

/// Each type's letter, its forms without holes, and those with them. `#I` is a hole for an `i32`.
#[rustfmt::skip]
const GRAMMAR: [(char, &[&str], &[&str]); 8] = [
    ('I', &["n", "m", "7i32", "LIMIT", "odd.0", "odd.first()", "pair.n", "cells[1]", "v[0]", "odd.iter().max()"], &[
        "(#I + #I)", "(#I - 1)", "(#I * #I)", "(#I / 3)", "(#I % #I)", "(#I & #I)", "(#I ^ 5)", "(#I >> 1)", "(-#I)",
        "#I.min(#I)", "#I.max(0)", "std::cmp::max(#I, #I)", "#I.saturating_sub(#I)", "#I.wrapping_add(#I)",
        "i32::from(#U)", "(#F as i32)", "(#S.len() as i32)", "#O.unwrap_or(#I)", "(if #B { #I } else { #I })",
        "(match #O { Some(0) => #I, Some(k) if #B => k, _ => 2 })", "noted(#I)", "v.iter().map(|k| k * 2).sum::<i32>()",
        "(0..#U).rev().fold(1i32, |all, k| all % 9 * 2 + i32::from(k))", "(&#I + &#I)", "odd.starts_with(3)",
        "less(#I, #I)", "#I.wrapping_abs()", "(match #U { 0 | 2 => #I, 3..=9 => 1, _ => #I })", "[3i32, 5, 8][usize::from(#U) % 3]",
        "(format!(\"{:03}{}\", #I, #S).len() as i32)", "v.iter().skip(1).take(2).fold(#I, |all, k| all ^ k)",
    ]),
    ('U', &["b", "2u8", "u8::MAX"], &["(#U + #U)", "(#U - 1)", "(#U | 4)", "(!#U)", "(#I as u8)", "#U.min(9)"]),
    ('F', &["x", "0.5f64"], &["(#F * #F)", "(#F + 1.5)", "(#F / #F)", "(-#F)", "#F.floor()", "f64::from(#I)"]),
    ('S', &["s", "t", "\" é \""], &["#S.trim()", "#S.trim_start()", "(if #B { #S } else { \"\" })", "#S.max(#S)"]),
    ('O', &["o", "v.first().copied()", "odd.get(2)", "v.iter().copied().min()"], &[
        "Some(#I)", "#I.checked_add(#I)", "#O.map(|k| k + 1)", "#O.max(#O)", "#B.then_some(#I)",
        "v.get(1..=usize::from(#U)).map(|part| part.len() as i32)",
    ]),
    ('B', &["o.is_some()", "s.is_empty()", "odd.get(0).is_none()", "true"], &[
        "(#I < #I)", "(#I >= 3)", "(#U == #U)", "(#F <= #F)", "(#S != #S)", "(#O > #O)", "((#I, #U) <= (#I, #U))",
        "(#B && #B)", "(#B || #B)", "(!#B)", "#S.starts_with(#S)", "#S.ends_with(' ')", "(1..5).contains(&#I)",
        "v.iter().any(|k| noted(*k) > 2)", "(v.iter().filter(|k| **k != 0).count() > 1)", "(pair.w > Wrapping(#I))",
        "((if #B { Side::Left } else { Side::Right }) == Side::Left)", "#S.contains('a')", "matches!(#O, Some(1..=4))",
    ]),
    ('T', &["n += 1;", "out.push(n);", "noted(0);", "odd.min(1);", "pair.w *= Wrapping(3);"], &[
        "n = #I;", "n -= #I;", "pair.n += #I;", "cells[0] ^= #I;", "out.push(#I);", "if #B { #T } else { #T }",
        "if #B { return Some(#I); }", "n = #O?;", "for _ in 0..#U.min(3) { #T if #B { break; } #T }",
        "match #U { 0 => { #T } 1..=9 if #B => { #T } _ => {} }", "{ let b = #U; n ^= i32::from(b); }",
        "#O?;", "out.insert(0, #I);", "if let Some(k) = #O { n ^= k; #T }",
    ]),
    ('R', &[], &["#T #T #O"]),
];

fn expand(random: &mut Rng, letter: char, depth: u8) -> String {
    let (_, leaves, branches) = GRAMMAR.iter().find(|(other, ..)| *other == letter).unwrap();
    let forms = if depth == 0 || (!leaves.is_empty() && random.u8(..5) == 0) { leaves } else { branches };
    let mut parts = forms[random.usize(..forms.len())].split('#');
    let start = parts.next().unwrap().to_owned();
    parts.fold(start, |code, part| code + &expand(random, part.as_bytes()[0].into(), depth - 1) + &part[1..])
}

/// A module that holds the function in each form, and a row for the driver's table.
fn subject(random: &mut Rng, index: usize) -> (String, String) {
    let body = expand(random, 'R', 3 + (index % 2) as u8);
    let source = format!("{ITEMS}\npub fn f({PARAMETERS}) -> Option<i32> {{ {body} }}\n");
    let instrumented = instrument_with(&source, |options| options.in_macro = index % 4 < 2).unwrap();
    let mut code = format!("pub mod plain {{ {source} }} pub mod switched {{ {} }}", instrumented.text());
    let mut mutants = Vec::from_iter(
        instrumented.catalog.mutants.iter().filter(|it| it.function == "f" && !it.switching.probed),
    );
    random.shuffle(&mut mutants);
    let mut rows = String::new();
    for (number, mutant) in mutants.iter().take(MUTANTS_OF_EACH).enumerate() {
        let Switching { site, variant, observed_at, only_changes_value, .. } = mutant.switching;
        let description = &mutant.description;
        code += &format!("pub mod edit{number} {{ {} }}", edited(&source, mutant));
        rows += &format!(
            "Mutant {{ description: {description:?}, site: {site}, variant: {variant}, observed_at: {observed_at:?}, \
             only_changes_value: {only_changes_value}, edited: m{index}::edit{number}::f }},"
        );
    }
    let row = format!("({body:?}, m{index}::plain::f, m{index}::switched::f, &[{rows}]),");
    (format!("mod m{index} {{ {code} }}\n"), row)
}

/// `SEED=n` tries other functions.
#[test]
fn instrumented_functions_compute_what_plain_ones_do() {
    let mut random = Rng::with_seed(env::var("SEED").map_or(1, |seed| seed.parse().unwrap()));
    let (modules, rows): (String, String) = (0..FUNCTIONS).map(|index| subject(&mut random, index)).unzip();
    let driver = include_str!("../cases/typed_driver.rs");
    let program = format!("{driver}\n{modules}\nconst SUBJECTS: &[Subject] = &[{rows}];");
    Workbench::new().build_and_run("typed", "2024", &program);
}
