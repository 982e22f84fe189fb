//! What the campaign is told of a mutant. A wrong claim here would skip a test that kills.

use crate::{becoming, instrument_with, mutants, tells_apart};
use mutest_core::mutant::{Means, Switching, Turn, Watch};
use std::collections::BTreeSet;

#[track_caller]
fn switching(snippet: &str, edit: &str) -> Switching {
    becoming(snippet, edit).expect(snippet).switching
}

#[test]
fn forcing_a_condition_changes_only_its_value_if_it_has_no_effects() {
    tells_apart(
        |snippet| switching(snippet, "true").only_changes_value,
        &[
            "fn f(n: u8) { if «n > m && !c» { g() } }",
            "fn f(s: &str) { if «s == t» { g() } }",
            "fn f() { if «v[a..b].contains(&x.y)» { g() } }",
            "fn f(s: &str) { if «s.is_empty()» { g() } } fn is_empty() {}",
            "fn f(v: Vec<bool>) { if «v[a]» { g() } } fn index() {}",
            "fn f(p: &bool) { if «*p» { g() } } fn deref() {}",
            "fn f(p: Own) { if «*p» { g() } }",
            "fn f(n: u8) { if «n > 1 || n < m» { g() } }",
            "struct P { b: bool } fn f(p: P) { if «p.b» { g() } } fn deref() {}",
            "fn f() { if «v.get(key).is_some()» { g() } }",
            "fn f(n: u8, m: u8) { if «n == m» { g() } } fn eq() {}",
            "fn f(c: bool) { if «!c» { g() } } fn not() {}",
            "fn f(s: &str, c: char) { if «s.contains(c)» { g() } } fn eq() {}",
        ],
        &[
            "fn f() { if «h()» { g() } }",
            "fn f() { if «v.pop().is_some()» { g() } }",
            "fn f() { if «v.contains(h())» { g() } }",
            "fn f() { if «v.contains(&mut x)» { g() } }",
            "fn f() { if «v[h()]» { g() } }",
            "fn f() { if «v[a..h()].is_empty()» { g() } }",
            "fn f(n: u8) { if «n > h()» { g() } }",
            "fn f() { if «h() && c» { g() } }",
            "fn f() { if «s.starts_with(predicate)» { g() } }",
            "fn f(s: &str) { if «s == t» { g() } } fn eq() {}",
            "fn f() { if «a.b» { g() } } fn deref() {}",
            "fn f() { if «(-a).is_empty()» { g() } } fn neg() {}",
            "fn f(m: HashMap<Own, bool>) { if «m[&k]» { g() } } fn index() {}",
            "fn f() { if «v.contains(&x)» { g() } } fn eq() {}",
            "fn f() { if «v.contains(&x)» { g() } } fn hash() {}",
            "fn f() { if «v.contains(&x)» { g() } } fn cmp() {}",
            "fn f(s: Own) { if «s == t» { g() } }",
            "fn f() { if «v[a]» { g() } } fn index() {}",
            "fn f() { if «!c» { g() } } fn not() {}",
            "fn f(v: Vec<Own>) { if «v == w» { g() } }",
            "fn f(p: Own) { if «*p» { g() } } fn deref() {}",
            "fn f() { if «s.is_empty()» { g() } } fn deref() {}",
            "use std::sync::LazyLock; fn f() { if «a.b» { g() } }",
            "fn f() { if «s.is_empty()» { g() } } fn is_empty() {}",
        ],
    );
}

#[test]
fn what_a_mutant_skips_or_adds_decides_whether_only_its_value_changes() {
    for (snippet, edit, only_value) in [
        ("fn f() { «g() && b» }", "g()", true),
        ("fn f() { «g() && b» }", "g() || b", true),
        ("fn f() { «g() && b» }", "b", false),
        ("fn f() { «a && g()» }", "a", false),
        ("fn f() { «a && g()» }", "a || g()", false),
        ("fn f() { g() «+» h() }", "-", true),
        ("fn f() { a «+=» h() }", "-=", true),
        ("fn f() { v[i] «+=» b }", "-=", true),
        ("fn f() { v[i] «+=» h() }", "-=", false),
        ("fn f() { g() «<» h() }", "<=", true),
        ("fn f(n: u8) { n «<» h(&mut n) }", "<=", true),
        ("fn f(s: &S) { s.a «<» h(s) }", "<=", true),
        ("fn f(v: V) { v.a «<» h(w) }", "<=", true),
        ("fn f(v: V) { v.a «<» h(&mut v) }", "<=", false),
        ("fn f(v: V) { let x = v.first(); x.a «<» v.pop() }", "<=", false),
        ("fn f(v: dep::Watched) { v.a «<» w }", "<=", true),
        ("fn f(v: dep::Watched) { v.a «<» h() }", "<=", false),
        ("async fn f() { v.a «<» h().await }", "<=", false),
        ("fn f() { v.a «<» unsafe { h() } }", "<=", false),
        ("fn f(n: u8) { a «==» Some((n, None)) }", "!=", true),
        ("fn f() { a «==» Some(&b) }", "!=", false),
        ("fn f() { a «==» &mut b }", "!=", false),
        ("fn f() { a + «2» }", "3", true),
        ("fn f() { g(«2») }", "3", false),
        ("fn f() { «g();» h() }", "", false),
        ("fn f() -> u8 { «g()» }", "0", false),
    ] {
        assert_eq!(switching(snippet, edit).only_changes_value, only_value, "{snippet} to {edit}");
    }
}

#[test]
fn a_literal_is_observed_at_its_operator_and_each_mutant_apart() {
    let mutants = mutants("fn f(a: i8) { g(2 * a, a < 5, (1..4).contains(&a), a.min(7), 9) }");
    let observed = BTreeSet::from_iter(mutants.iter().map(|mutant| mutant.switching.observed_at));
    assert_eq!(observed.len(), mutants.len());
    let observer = |replacement: &str| {
        mutants.iter().find(|mutant| mutant.replacement == replacement).unwrap().switching.observed_at.0
    };
    assert_eq!(["3", "6", "8"].map(observer), ["+", "<=", "max"].map(observer));
    assert_eq!(observer("0"), observer("..="));
    assert_eq!(observer("10"), mutants.last().unwrap().switching.site);
}

#[test]
fn a_failure_that_only_a_copy_can_swallow_is_still_observed() {
    let source = "fn f(row: &Row) -> Result<u8, E> { let id = row.get()?; Ok(id) }";
    let instrumented = instrument_with(source, |it| (it.copies, it.list_withheld) = (true, true)).unwrap();
    let mut mutants = instrumented.catalog.mutants.iter();
    let copied = &mutants.find(|it| it.replacement == ".unwrap_or_default()").unwrap().switching;
    assert!(copied.means == Means::Copy && copied.only_changes_value && copied.observed_at.0 != copied.site);
}

#[test]
fn a_comparison_knows_the_input_on_which_its_mutant_turns() {
    for (code, edit, expected) in [
        ("a «>=» 3", ">", Some((true, "3", true))),
        ("3 «<=» a", "<", Some((false, "3", true))),
        ("a «>=» 3", "<", None),
        ("a «==» 3", "!=", None),
        ("a >= «3»", "4", Some((true, "3", true))),
        ("a >= «3»", "2", Some((true, "2", false))),
        ("a > «3»", "4", Some((true, "4", false))),
        ("a > «3»", "2", Some((true, "3", true))),
        ("a == «3»", "4", Some((true, "3", true))),
        ("«3» > a", "4", Some((false, "3", true))),
        ("«3» < a", "2", Some((false, "3", true))),
        ("«3» <= a", "4", Some((false, "3", true))),
        ("«3» >= a", "2", Some((false, "3", true))),
        ("(«1»..b).contains(&a)", "2", Some((true, "1", true))),
        ("(b..=«5»).contains(&a)", "6", Some((true, "6", false))),
        ("(1«..»5).contains(&a)", "..=", Some((true, "5", true))),
    ] {
        let Watch::Comparison { turns_at, .. } = switching(&format!("fn f() {{ {code} }}"), edit).watch
        else {
            panic!("{code} is not watched as a comparison")
        };
        let expected = expected.map(|(left, value, boundary)| Turn {
            left,
            value: value.into(),
            boundary,
            is_argument: false,
        });
        assert_eq!(turns_at, expected, "{code} to {edit}");
    }
}

#[test]
fn an_operator_is_probed_only_on_declared_types_that_are_not_primitive() {
    const ITEMS: &str =
        "struct S { m: M, n: u8 } impl S { fn m(&self) -> M { k() } fn any<T>(&self) -> T { k() } }
        fn make() -> M { k() } async fn later() -> M { k() }";
    let is_probed = |left: &str| {
        let locals = "let open = k(); let vague: V<_> = k(); let known: M = k();";
        switching(&format!("{ITEMS} fn f(m: M, n: u8, s: &S, r: &u8) {{ {locals} ({left}) «%» n }}"), "/")
            .probed
    };
    tells_apart(
        is_probed,
        &["m", "known", "s.m", "s.m()", "make()", "&m", "-m", "m + m", "open as M"],
        &[
            "n", "open", "vague", "s.n", "s.any()", "later()", "*r", "m + open", "n + n", "n.pow(n)",
            "u8::MAX",
        ],
    );
}

#[test]
fn zero_goes_negative_only_beside_a_type_known_to_be_signed() {
    const ITEMS: &str = "struct S { i: i8, u: u8 } const LOW: i8 = 1; fn signed() -> i8 { k() }";
    let goes_negative =
        |code: &str| becoming(&format!("{ITEMS} fn f(s: S, r: &i8) -> i8 {{ {code} }}"), "-1").is_some();
    tells_apart(
        goes_negative,
        &[
            "s.i > «0»",
            "«0» < *r",
            "LOW == «0»",
            "signed() + 1 == «0»",
            "1 + s.i.abs() == «0»",
            "-1 * s.i == «0»",
            "i8::MIN == «0»",
            "s.u as i8 == «0»",
            "let x = s.i; x == «0»",
            "let x: i8 = «0»; x",
            "for x in s.i..k() { x == «0»; } k()",
            "s.i = «0»; k()",
            "if k() { return «0» } k()",
            "match k() { A => «0», B => k() }",
        ],
        &[
            "s.u > «0»",
            "k() == «0»",
            "s.i << «0» == k()",
            "(1 << s.i) == «0»",
            "Other::LOW == «0»",
            "let s = k(); s.i == «0»",
            "let signed = k(); signed() == «0»",
            "k(|| return «0»)",
        ],
    );
}

#[test]
fn only_functions_with_unsafe_code_are_marked() {
    let marks = mutants("fn f() { unsafe { g() } } fn h() { g() }").into_iter();
    assert_eq!(Vec::from_iter(marks.map(|mutant| mutant.switching.unsafe_code)), [true, false]);
}

#[test]
fn a_mutant_is_built_under_all_the_conditions_around_it() {
    let source = "#[cfg(unix)] mod m { fn f() { #[cfg(fast)] g(true); h() } } fn f() { h() }";
    let catalog = instrument_with(source, |_| {}).unwrap().catalog;
    let conditions = catalog.mutants.iter().map(|mutant| &*catalog.conditions[mutant.switching.condition]);
    assert_eq!(Vec::from_iter(conditions), ["all(unix)", "all(unix, fast)", "all(unix, fast)", "all()"]);
}

#[test]
fn a_withdrawn_site_or_function_is_left_as_it_was() {
    let source = "fn f() { g(true, !a) }";
    let sites = Vec::from_iter(mutants(source).iter().map(|mutant| mutant.switching.site));
    for (site, expected, kept) in [(sites[1], [false, true, false], "g(true,"), (sites[0], [true; 3], source)]
    {
        let withdrawn = Box::leak(Box::new(BTreeSet::from([site])));
        let instrumented = instrument_with(source, |options| options.withdrawn = withdrawn).unwrap();
        assert_eq!(
            Vec::from_iter(instrumented.catalog.mutants.iter().map(|it| it.switching.withdrawn)),
            expected
        );
        assert!(instrumented.text().contains(kept), "{}", instrumented.text());
    }
}

#[test]
fn a_function_that_may_connect_or_destroy_is_marked() {
    let traits =
        |call: &str| mutants(&format!("fn f(n: u8) -> bool {{ {call}; n > 1 }}"))[0].switching.function;
    tells_apart(
        |call| traits(call).connects,
        &[
            "pool.connect_lazy(url)",
            "TcpStream::from(a)",
            "UdpSocket::bind(a)",
            "UnixStream::pair()",
            "UnixDatagram::unbound()",
            "reqwest::get(url)",
            "ureq::get(url)",
            "Pg::establish(url)",
            "socket.send_to(a, b)",
        ],
        &["link.disconnect()", "g(\"connect\")"],
    );
    tells_apart(
        |call| traits(call).destroys,
        &[
            "remove_dir_all(a)",
            "remove_dir(a)",
            "remove_file(a)",
            "OpenOptions::new()",
            "set_permissions(a, b)",
            "set_current_dir(a)",
            "fs::rename(a, b)",
            "fs::write(a, b)",
            "fs::copy(a, b)",
            "File::create(a)",
            "File::options()",
            "Command::new(a)",
        ],
        &["File::open(a)", "out.write(a)"],
    );
}

#[test]
fn a_mutant_that_moves_to_another_site_claims_nothing_of_its_values() {
    let mut moved = switching("fn f(a: u8) { a «<» 2 }", "<=");
    moved.probed = true;
    assert!(moved.only_changes_value);
    moved.move_to(7, 9);
    assert_eq!((moved.site, moved.variant, moved.observed_at), (7, 9, (7, 9)));
    assert!(!moved.only_changes_value && !moved.probed);
}

#[test]
fn an_operand_is_not_borrowed_if_it_may_be_packed_or_changed_by_the_other() {
    let packed = "#[repr(packed)] struct P { inner: Inner, row: [Own; 2] }";
    tells_apart(
        |snippet| switching(&format!("{packed} {snippet}"), "<=").only_changes_value,
        &["fn f(p: Q) { p.list[0] «<» b }", "fn f(a: Own) { a «<» h() }"],
        &[
            "fn f(p: P) { p.row[0] «<» b }",
            "fn f(p: P) { p.inner.list[0] «<» b }",
            "fn f(a: Own) { unsafe { k() }; a «<» h() }",
            "fn f(mut a: Own) { a «<» h(&mut a) }",
        ],
    );
}
