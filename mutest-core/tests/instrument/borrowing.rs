//! Pairs that differ in one borrow or move. The second of each would not compile with its mutant switched in.

use crate::{becoming, marked, tells_apart};
use mutest_core::mutant::{Means, Operator};

/// Whether the marked code has a mutant of this family that needs no word from the compiler.
fn is_switched(family: Operator) -> impl Fn(&str) -> bool {
    move |snippet| {
        marked(snippet).iter().any(|(_, it)| it.operator == family && it.switching.means == Means::Switch)
    }
}

#[test]
fn a_mutable_neighbour_is_read_only_if_nothing_may_hold_it() {
    tells_apart(
        is_switched(Operator::Variable),
        &[
            "fn f(a: u8, mut b: u8) { match b { n => g(«a», n) } }",
            "fn f(a: u8, mut b: u8) { let n = b.min(3); g(«a», n) }",
            "fn f(a: u8, mut b: u8) { let n = b.checked_add(3); g(«a», n) }",
            "fn f(a: u8, mut b: u8) { let r = &b; g(«a», r) }",
            "struct R { w: u8, h: u8 } fn f(r: &mut R) { let all = &mut *r; k(all); g(«r.w») }",
            "struct R { w: u8, h: u8 } fn f(r: &mut R) { k(&mut *r); g(«r.w») }",
        ],
        &[
            "fn f(a: u8, mut b: u8) { match b { ref mut n => g(«a», n) } }",
            "fn f(a: u8, mut b: u8) { let n = b.borrow_mut(); g(«a», n) }",
            "fn f(a: u8, mut b: u8) { let r = &mut b; g(«a», r) }",
            "fn f(a: u8, mut b: u8) { let later = async { b += 1 }; g(«a», later) }",
            "fn f(a: u8, mut b: u8) { let r = lend!(b); g(«a», r) }",
            "fn f(a: u8, mut b: u8) { unsafe { k(b) }; g(«a») }",
            "struct R { w: u8, h: u8 } fn f(r: &mut R) { let R { ref mut h, .. } = *r; g(«r.w», h) }",
            "struct R { w: u8, h: u8 } fn f(r: &mut R) { let h = &mut (*r).h; g(«r.w», h) }",
        ],
    );
}

#[test]
fn a_copy_of_a_neighbour_never_stands_for_a_place() {
    tells_apart(
        is_switched(Operator::Variable),
        &["fn f(mut a: u8, b: u8) { g(«a».min(1), b) }", "fn f(mut a: u8, b: u8) { k = P { x: «a» }; g(b) }"],
        &[
            "fn f(mut a: u8, b: u8) { «a».clone_from(&1); g(b) }",
            "fn f(mut a: u8, b: u8) { P { x: «a» } = k(); g(b) }",
            "fn f(mut a: u8, b: u8) { «a» += 1; g(b) }",
            "fn f(mut a: u8, b: u8) { k(&mut «a»); g(b) }",
            "fn f(mut a: u8, b: u8) { P(«a») = k(); g(b) }",
            "fn f(mut a: u8, b: u8) { [«a», _] = k(); g(b) }",
        ],
    );
}

#[test]
fn an_owned_neighbour_stands_in_only_while_both_are_only_read() {
    tells_apart(
        is_switched(Operator::Variable),
        &[
            "fn f(a: String, b: String) { g(«a».len(), b.len()) }",
            "fn f(a: String, b: String) { g(«a».len(), &b) }",
        ],
        &[
            "fn f(a: String, b: String) { k(b.into_bytes()); g(«a».len()) }",
            "fn f(a: String, b: String) { k(move || b.len()); g(«a».len()) }",
        ],
    );
}

#[test]
fn a_return_is_dropped_only_if_later_code_can_follow_it() {
    tells_apart(
        is_switched(Operator::Error),
        &[
            "fn f(s: String) -> u8 { if c { k(&s); «return 1;» } g(s) }",
            "fn f(s: String) -> u8 { if c { k(s); «return 1;» } g() }",
            "fn f(s: String, n: u8) -> u8 { if c { k(s, n); «return 1;» } g(n) }",
            "fn f(m: &mut M) -> usize { if let Some(v) = m.get(1) { «return v.len();» } m.make() }",
            "fn f(mut s: String, mut v: Vec<&str>) -> u8 { if c { v.push(s.as_str()); «return 1;» } s.len() }",
            "fn f(s: String) -> u8 { match c { 1 => {} _ => { k(&s); «return 1;» } } g(s) }",
        ],
        &[
            "fn f(s: String) -> u8 { if c { k(s); «return 1;» } g(s) }",
            "fn f(s: String) -> u8 { loop { if c { k(s); «return 1;» } g() } }",
            "fn f() -> u8 { let n; if c { n = 1; «return n;» } n = 2; g(n) }",
            "fn f(m: &mut M) -> &V { if let Some(v) = m.get(1) { «return v;» } m.make() }",
            "fn f(mut s: String, mut v: Vec<&str>) -> u8 { if c { v.push(s.as_str()); «return 1;» } s.clear(); g(v) }",
            "fn f(mut s: String, mut v: Vec<&str>) -> u8 { if c { v.push(s.trim()); «return 1;» } s.clear(); g(v) }",
            "fn f(mut s: String, mut v: Vec<&str>) -> u8 { if c { v.push(&s); «return 1;» } s.clear(); g(v) }",
            "fn f(mut s: String, mut v: Vec<&str>) -> u8 { loop { s.clear(); if c { v.push(s.trim()); «return 1;» } g(&v) } }",
            "fn f(s: String) -> u8 { match c { 1 => fail(), _ => { k(&s); «return 1;» } } }",
        ],
    );
}

#[test]
fn a_value_that_may_be_coerced_stays_beside_its_left_side() {
    let is_taken_apart = |right: &str| {
        let snippet = format!("fn f(a: Own, n: u8) {{ g(a «==» {right}) }}");
        becoming(&snippet, "!=").unwrap().switching.only_changes_value
    };
    tells_apart(
        is_taken_apart,
        &["Some(n)", "Some(Kind::Gift)", "(n, 1)", "[n, 2]", "&Some(&n)", "x.wrap(&text)", "x.or(n)"],
        &["Some(text)", "Some(&text)", "(n, &text)", "[&text]", "x.or(&text)", "Some(b\"ab\")", "vec![1]"],
    );
}
