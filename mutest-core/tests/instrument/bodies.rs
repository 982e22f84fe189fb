//! How a function's body is emitted, and which values stand in for it.

use crate::{check, instrument_with, tells_apart};
use mutest_core::mutant::Operator::Body;

fn emits(source: &str, call: &str) -> bool {
    instrument_with(source, |options| options.in_macro = true).unwrap().text().contains(call)
}

#[test]
fn a_body_is_emitted_twice_unless_that_would_declare_something_twice() {
    tells_apart(
        |source| emits(source, "::awake("),
        &["fn f() { g() }", "fn f() { assert!(a); info!(\"b\"); vec![c] }", "async fn f() { g() }"],
        &[
            "fn f() { static A: u8 = B; g() }",
            "fn f() { own!() }",
            "macro_rules! assert { () => {} } fn f() { assert!(a) }",
            "fn f() -> impl Fn() { || g() }",
        ],
    );
}

#[test]
fn the_command_also_repeats_constants_and_imports_and_counts_turns_in_both_bodies() {
    let text = |source: &str| instrument_with(source, |_| {}).unwrap().text();
    tells_apart(
        |source| text(source).contains("::wakes("),
        &["fn f() { g() }", "fn f() { const A: u8 = B; use c::D; g() }"],
        &["fn f() { static A: u8 = B; g() }", "fn f() { const _: () = { impl T for S {} }; g() }"],
    );
    let looping =
        "fn f() { /// Doc.\nconst A: u8 = { while b() {} C }; loop { for _ in [D; { loop {} }] {} } }";
    assert_eq!(["::step()", "::turn("].map(|call| text(looping).matches(call).count()), [3, 1]);
    syn::parse_file(&text(looping)).unwrap();
}

#[test]
fn a_body_moves_out_of_line_only_where_a_closure_changes_nothing() {
    tells_apart(
        |source| emits(source, "::apart("),
        &["fn f(a: u8, b: &S, c: &mut S) -> S { g() }", "impl S { #[inline] fn f(&self) { g() } }"],
        &[
            "fn f(a: u8, guard: S) { g() }",
            "impl S { fn f(self) { g() } }",
            "async fn f() { g() }",
            "fn f(a: &S) -> &u8 { g() }",
            "fn f() -> ! { g() }",
            "fn f() { Location::caller() }",
            "fn f() { unsafe { g() } }",
            "#[track_caller] fn f() { g() }",
            "impl Index<u8> for S { fn index(&self, at: u8) -> T { g() } }",
        ],
    );
}

#[test]
fn calls_and_turns_of_loops_count_steps() {
    for body in ["loop {}", "while a {}", "for _ in a {}", "loop { #![allow(unused)] }"] {
        let source = format!("fn f() {{ {body} }}");
        assert!(
            emits(&source, "::call::<") && (emits(&source, "::step()") || emits(&source, "::turn(")),
            "{body}"
        );
    }
}

#[test]
fn skipped_code_still_makes_the_moves_that_end_a_borrow() {
    tells_apart(
        |body| emits(&format!("fn f(mut v: V) {{ let x = v.drain(..); {body} }}"), "::discard(x)"),
        &[
            "g(x); v.len()",
            "x.count(); v.len()",
            "x.into_rest(); v.len()",
            "if g(x) { k() } v.len()",
            "if c { g(x); } else { h(x) } v.len()",
            "match c { A => { g(x); } B => h(x) } v.len()",
            "if c { g(x); return v.len(); } h(x)",
        ],
        &[
            "g(x); k()",
            "g(&x); v.len()",
            "x.next(); v.len()",
            "g(x); x.next(); v.len()",
            "loop { g(x); v.len(); }",
        ],
    );
}

#[test]
fn borrowed_and_wrapped_results_have_values() {
    let returning =
        |result: &str, values: &[&str]| check(Body, &format!("fn f() -> {result} {{ «g()» }}"), values);
    returning("&str", &[r#""""#, r#""xyzzy""#]);
    returning("&Own", &["Box::leak(Box::new(Default::default()))"]);
    returning("&mut [Own]", &["&mut []", "Vec::leak(Vec::from([Default::default()]))"]);
    returning("[u8; N]", &["[0; N]", "[1; N]"]);
    returning("(u8,)", &["(0,)", "(1,)"]);
    returning("*const u8", &[]);
    returning("fmt::Result", &["Ok(())"]);
    returning("Own::Result", &["Ok(Default::default())"]);
    returning("::std::rc::Rc<()>", &["::std::rc::Rc::new(())"]);
    returning("Box<str>", &["Default::default()"]);
    returning(
        "Cow<[()]>",
        &[
            "Cow::Borrowed(&[])",
            "Cow::Borrowed(Vec::leak(Vec::from([()])))",
            "Cow::Owned(Default::default())",
        ],
    );
    returning("NonZeroU8", &["NonZeroU8::new(1).unwrap()"]);
    returning("NonZero<i8>", &["NonZero::new(1).unwrap()", "NonZero::new(-1).unwrap()"]);
    returning("HashMap<(), ()>", &["Default::default()", "IntoIterator::into_iter([((), ())]).collect()"]);
    returning("impl Display", &[]);
    returning("impl Iterator<Item = u8> + Clone", &[]);
}

#[test]
fn no_value_is_offered_that_would_mean_something_else_or_recurse() {
    check(Body, "enum Option<T> { A(T) } fn f() -> Option<u8> { «g()» }", &["Default::default()"]);
    check(Body, "use Own::None; fn f() -> Option<u8> { «g()» }", &["Default::default()"]);
    check(Body, "struct Default; fn f() -> S { «g()» }", &["::core::default::Default::default()"]);
    check(Body, "impl S { fn new() -> Self { «g()» } }", &[]);
    check(Body, "impl S { fn f() -> Self { «Self::new()» } }", &[]);
    check(Body, "impl Default for V<'static> {} impl V<'_> { fn f() -> Self { «g()» } }", &[]);
    check(Body, "fn f() -> impl Iterator<Item = u8> { «if a { return b } g()» }", &[]);
}

#[test]
fn a_skipped_namesake_is_known_by_the_name_that_calls_it() {
    let source = "#[cfg(a)] fn g() {} #[cfg(b)] #[mutest::skip] fn g() -> u8 { 1 + 2 }";
    assert_eq!(instrument_with(source, |_| {}).unwrap().catalog.untraced_names, ["g"]);
}

#[test]
fn functions_are_named_by_their_place_and_keep_their_documentation() {
    let source = "mod m { /// One.\r\n///   Two.\ntrait T { fn f(&self) {} } }
        impl<A> From<(A,&dyn  T)> for S<A,> { /// Makes.\n#[inline] fn from( a:\nA ) {} }
        #[cfg(a)] fn g() { fn inner() {} } #[cfg(b)] /// One.\r\n///   Two.\nfn g() {}";
    let functions = instrument_with(source, |_| {}).unwrap().catalog.functions;
    assert_eq!(
        Vec::from_iter(functions.iter().map(|it| (&*it.name, &*it.docs))),
        [
            ("m::T::f", ""),
            ("<S<A> as From<(A, &dyn T)>>::from", "Makes."),
            ("g", ""),
            ("g::inner", ""),
            ("g#2", "One.\n  Two.")
        ]
    );
    assert_eq!(functions[1].signature, "fn from( a: A )");
}
