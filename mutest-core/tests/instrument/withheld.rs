//! A mutant is withheld where it could break the build, and only there.

use crate::{becoming, marked, tells_apart};

fn is_deleted(snippet: &str) -> bool {
    becoming(snippet, "").is_some()
}

fn is_mutated(snippet: &str) -> bool {
    !marked(snippet).is_empty()
}

#[test]
fn an_assignment_is_deleted_only_if_the_old_value_is_still_there() {
    tells_apart(
        is_deleted,
        &[
            "fn f(mut n: u8) { g(n); «n = h();» g(n) }",
            "fn f(mut s: S) { g(&s); «s = h();» g(&s) }",
            "fn f(mut s: S) { s.push(1); s.len(); «s = h();» g(&s) }",
            "fn f(mut s: S) { «s = h(s);» g(&s) }",
            "fn f(mut s: S) { g(s.b); «s.a = h();» k() }",
            "fn f(mut s: S) { s.look(); «s = h();» k() } fn look(&self) {}",
            "fn f(mut s: S) { println!(\"{}\", s); «s = h();» k() }",
            "fn f(mut s: S) { if s == t { k() } g(s[0]); «s = h();» k() }",
            "fn f(s: &mut S) { g(s.a); «s.a = h();» k() }",
            "fn f(mut s: &S) { «s = h();» k() }",
            "fn f(v: V) { g(v); «v[0] = h();» k() }",
            "fn f(mut a: u8, mut b: u8) { «(a, b) = h();» k() }",
        ],
        &[
            "fn f() { let n: u8; «n = h();» g(n) }",
            "fn f(mut s: S) { g(s); «s = h();» g(&s) }",
            "fn f(mut s: S) { s.unknown(); «s = h();» k() }",
            "fn f(mut s: S) { s.push(1); «s = h();» k() } fn push(mut self) {}",
            "fn f(mut s: S) { g(s.a.b); «s.a = h();» k() }",
            "fn f(mut s: S) { let S { a, .. } = s; «s.a = h();» k() }",
            "fn f(mut s: S) { match s { S { a } => g(a) } «s.a = h();» k() }",
            "fn f(mut s: S) { if let S { a } = s { g(a) } «s.a = h();» k() }",
            "fn f(mut s: S) { g(S { b, ..s }); «s.a = h();» k() }",
            "fn f(mut s: S) { g(part!(s)); «s.a = h();» k() }",
            "fn f(mut s: S) { t += s; «s = h();» k() }",
            "fn f(mut n: u8) { own!(n); «n = h();» k() }",
            "fn f(mut s: &mut S) { «s = h();» k() }",
            "fn f() { let mut s: &S = g(); «s = h();» k() }",
            "fn f(mut s: S) { «s = h(&t);» k() }",
            "fn f(mut a: u8) { let b; «(a, b) = h();» k() }",
            "fn f(mut a: u8) { «S { a } = h();» k() }",
            "fn f(mut n: u8) { «n = match h() { A => return, B => n };» k() }",
        ],
    );
}

#[test]
fn an_assignment_that_ends_a_borrow_stays() {
    tells_apart(
        is_deleted,
        &[
            "fn f(mut v: V) { let mut x = v.first(); v.len(); v.iter(); g(&v); «x = v.get(0);» k() }",
            "fn f(mut v: V) { let mut x = v.clone(); v.push(1); «x = h();» k() }",
            "fn f(mut v: V) { let mut x = v.first(); w.push(1); «x = h();» k() }",
            "fn f(mut v: V) { let mut x = v.first(); v.push(1); «x = h(x);» k() }",
            "fn f(mut n: u8) { let mut x = g(n); n = h(); «x = h();» k() }",
            "fn f(mut v: V) { let mut x = g(); loop { «x = v.first();» v.len(); } }",
            "fn f(mut v: V) { let mut x = g(); while c { «x = v.first();» v.push(1); } g(&x) }",
            "fn f(v: &V) { let mut x = g(); loop { «x = v.first();» v.other(); } }",
        ],
        &[
            "fn f(mut v: V) { let mut x = v.first(); v.push(1); «x = h();» k() }",
            "fn f(mut v: V) { let mut x = v.first(); g(&mut v); «x = h();» k() }",
            "fn f(mut n: u8) { let mut x = g(&n); n = h(); «x = h();» k() }",
            "fn f(mut v: V) { let y = v.iter(); let mut x = y.next(); v.push(1); «x = h();» k() }",
            "fn f(mut v: V) { let mut x = g(); x.push(&v); v.push(1); «x = h();» k() }",
            "fn f(mut v: V) { let mut x = g(); loop { «x = v.first();» v.push(1); } }",
        ],
    );
}

#[test]
fn a_call_is_deleted_unless_later_code_may_rely_on_it() {
    tells_apart(
        is_deleted,
        &[
            "fn f() -> R { «g()?;» k() }",
            "async fn f() { «g().await;» k() }",
            "fn f() -> R { «write!(o, \"a\")?;» k() }",
            "fn f() { «println!(\"a\");» k() }",
            "fn f(give_up: F) { «give_up();» k() }",
            "fn f() { «hooks.on_exit();» k() }",
            "fn f() { «log_panic();» k() }",
            "fn f() { «exit_scope();» k() } fn exit_scope() {}",
            "fn f() -> u8 { if c { «g();» } k() }",
            "fn f() { k(); v.each(|x| { «g();» }) }",
            "fn f(v: V) { let x = g(); «drop(x);» v.len() }",
            "fn f(mut v: V) { let x = g(&mut v); «drop(x);» k() }",
        ],
        &[
            "fn f() { «process::exit(1);» k() }",
            "fn f() { «abort_all();» k() }",
            "fn f() { «process::exit(1);» k() } fn exit() {}",
            "fn f() { «g();» k() } fn g() -> ! { loop {} }",
            "fn f(give_up: fn() -> !) { «give_up();» k() }",
            "fn f() -> u8 { k(); «g();» }",
            "fn f() -> u8 { if c { k() } else { «g();» } }",
            "fn f() { k(); v.unwrap_or_else(|x| { «g();» }) }",
            "fn f() { let n; «g(n = 1);» k() }",
            "fn f() { «own!(a)?;» k() }",
            "fn f(mut v: V) { let x = g(&mut v); «drop(x);» v.len() }",
            "async fn f() { let x = g(); «drop(x);» k().await }",
        ],
    );
}

#[test]
fn a_loop_exit_is_swapped_only_if_another_turn_could_run() {
    tells_apart(
        |snippet| becoming(snippet, "continue").is_some(),
        &[
            "fn f(n: u8, s: &S) { loop { if c { g(n, s); «break» } } }",
            "fn f() { loop { let s = h(); if c { g(s); «break» } } }",
            "fn f(mut s: S) { loop { if c { s.push(1); «break» } } }",
            "fn f(mut s: S) { loop { if c { g(&mut s); «break» } } }",
            "fn f(mut s: S) { loop { g(&s); if c { «break» } s = h(); } }",
            "fn f(mut n: u8) { loop { g(n); if c { «break» } n = h(); } }",
            "fn f() { loop { let n; if c { «break» } } }",
        ],
        &[
            "fn f(s: S) { loop { if c { g(s); «break» } } }",
            "fn f(s: S) { loop { g(s); «break» } }",
            "fn f(mut s: S) { loop { if c { s.insert(&mut t); «break» } } }",
            "fn f(mut s: S) { loop { if c { s = t.as_mut(); «break» } } }",
            "fn f(mut s: S) { loop { g(s); if c { «break» } s = h(); } }",
            "fn f() { let n; loop { if c { n = 1; «break» } } }",
        ],
    );
    tells_apart(
        |snippet| becoming(snippet, "break").is_some(),
        &["fn f() { 'a: loop { if c { «continue» } loop { break 'a } } }"],
        &["fn f() { loop { if c { «continue» } loop { break } } }"],
    );
}

#[test]
fn a_field_is_deleted_only_if_its_base_can_give_it() {
    tells_apart(
        is_deleted,
        &["fn f(n: u8, s: S) { S { «a: n,» ..s } }", "fn f() { S { «a: t.to_string(),» ..g() } }"],
        &[
            "fn f(s: S) { S { «a: t,» ..s } }",
            "fn f() { S { «a: &h(),» ..g() } }",
            "fn f() { S { «a: h().as_thing(),» ..g() } }",
            "fn f() { S { «a: |x| x,» ..g() } }",
            "fn f() { S { «a: return,» ..g() } }",
        ],
    );
}

#[test]
fn what_must_stay_a_constant_does() {
    tells_apart(
        is_mutated,
        &[
            "fn f(a: u8) { g(&(a + «2»)) }",
            "fn f(a: u8) { v.contains(&«2») }",
            "fn f() { a == &«2» }",
            "fn f() { g(«2u8» as char) }",
            "fn f() { let x = «2»; g(x) }",
            "fn f() { g([«2»; 3]) }",
        ],
        &[
            "fn f() { g(&«2») }",
            "fn f() { g(&[S { a: («2», B) }, Own(-1 as u8)][0]) }",
            "fn f() { g(&(size_of::<u8>() * «2»)) }",
            "fn f() { g([«2», 3].iter()) }",
            "fn f() { let ref x = «2»; g(x) }",
            "fn f() { match «2» { ref x => g(x) } }",
            "fn f() { g(«65» as char) }",
            "fn f() { g([a; «3»]) }",
            "fn f() { g(const { «2» }) }",
            "fn f() { _mm_slli_si128(a, «2») }",
            "fn f() { g::<«2»>() }",
            "fn f() { own!(«2») }",
            "macro_rules! vec { () => {} } fn f() { vec![«2»] }",
        ],
    );
}

#[test]
fn an_operator_stays_where_switching_would_change_types_or_order() {
    tells_apart(
        is_mutated,
        &[
            "fn f(a: u8) { a «+» b }",
            "fn f(k: u8) { *m.entry(g(&k)) «+=» k }",
            "fn f() { «!»{ a } }",
            "fn f() { a «&&» b }",
            "fn f() { if «a» { g() } }",
        ],
        &[
            "fn f(a: String) { a «+» b }",
            "fn f() { a + \"b\" «+» c }",
            "fn f() { a «+=» &b.to_string() }",
            "fn f(k: K) { *m.entry(g(&k)) «+=» k }",
            "#[repr(packed)] struct P { n: u8 } fn f() { g().n «+=» h() }",
            "fn f() { «!»{ a.into() } }",
            "fn f() { a «&&» return }",
            "fn f() { if «cfg!(unix)» { g() } }",
        ],
    );
}

#[test]
fn a_method_is_swapped_only_where_it_is_likely_to_be_the_standard_one() {
    tells_apart(
        is_mutated,
        &[
            "fn f(a: u8) { a.«min»(b) } fn min() {}",
            "fn f(a: &str) { a.lines().map(g).«sum»() }",
            "fn f(a: Vec<u8>) { a.chunks(n).«min»() }",
            "fn f() { a.values().«max»() }",
            "fn f() { (a..b).«any»(g) }",
            "fn f() { «cmp::min»(a, b) }",
            "fn f() { «min»(a, b) }",
            "fn f() { a«.filter(|x| x > b)» }",
        ],
        &[
            "fn f() { a.«min»(b) } fn min() {}",
            "fn f(a: A) { a.«min»(g(&mut a)) }",
            "fn f() { a.«min»(Some(&b)) }",
            "fn f() { a.lines().map(g).«sum»() }",
            "fn f() { a.chunks(n).«min»() }",
            "fn f() { a.values().«max»() } fn values() {}",
            "fn f(g: G) { (a..b).«any»(g) }",
            "fn f() { (a..b).«any»(|x| g(x)?) }",
            "fn f() { «own::min»(a, b) }",
            "fn f() { «min»(a, b) } fn min() {}",
            "fn f(min: F) { «min»(a, b) }",
            "fn f() { g().«first»() }",
            "fn f() { a.«last»() }",
            "fn f() { let x = a.iter()«.rev()»; g(x) }",
        ],
    );
}

#[test]
fn code_moves_into_an_arm_only_if_no_destructor_runs_sooner_for_it() {
    tells_apart(
        |snippet| becoming(snippet, "-=").is_some(),
        &[
            "fn f() { v[i] «+=» g().n; }",
            "fn f() { match k { A => v[i] «+=» g().n, B => {} } }",
            "fn f() { for i in k { v[i] «+=» g().n } }",
            "fn f() { h(v[i] «+=» g(), k()) }",
        ],
        &["fn f() { h(v[i] «+=» g().n, k()) }", "fn f() { let a = k(); v[i] «+=» g().n }"],
    );
    tells_apart(
        is_deleted,
        &[
            "fn f() { let s = S { «a: k(),» ..g() }; }",
            "fn f() -> R { Ok(S { «a: k(),» ..g() }) }",
            "fn f() { h(S { «a: 1,» ..g() }) }",
            "fn f() { h(S { «a: k(),» ..Default::default() }) }",
        ],
        &[
            "fn f() { h(S { «a: k(),» ..g() }) }",
            "fn f() { h(S { «a: k(),» ..Default::default() }) } impl Drop for A {}",
        ],
    );
}

#[test]
fn an_iterator_is_wrapped_only_if_one_more_item_would_not_show() {
    tells_apart(
        is_deleted,
        &[
            "fn f() { v.iter()«.rev()».zip(w).count() }",
            "fn f() { v.iter().map(g)«.rev()».count() }",
            "fn f() { v.iter().map(|it| it.n)«.rev()».zip(w).count() }",
            "fn f() { v.iter().filter(h).map(g)«.rev()».zip(w).count() }",
        ],
        &[
            "fn f() { v.iter().map(g)«.rev()».zip(w).count() }",
            "fn f() { v.iter()«.rev()».map(|it| g(it)).enumerate().zip(w).count() }",
        ],
    );
}
