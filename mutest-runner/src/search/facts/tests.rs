use super::*;
use mutest_core::switch::trial::{
    View,
    wire::{Seen, Shown},
};

const SHOP: &str = "
    #[derive(Debug, PartialEq)] pub struct Money(Decimal);
    impl Money { pub const fn new(amount: Decimal) -> Self { Money(amount) } }
    #[derive(Debug)] pub struct Order { pub total: Money, pub state: State, secret: u8 }
    #[derive(Debug)] pub enum State { Open, Held { days: u8, why: String } }
    #[derive(Debug, PartialEq)] pub struct Hidden(String);
    #[derive(Debug)] pub struct Seat { row: u8, name: String, price: u8 }
    impl Seat {
        pub fn row(&self) -> u8 { self.row }
        pub fn holder(&self) -> &str { &self.name }
        pub fn price(&self) -> u8 { self.price * 2 }
    }";

fn outcome(type_name: &str, debug: &str) -> Outcome {
    let source = Source::of_library(SHOP);
    let views = vec![Shown { view: View::Debug as u64, text: debug.into() }];
    let seen = Seen { type_name: type_name.into(), views, ..Seen::default() };
    Outcome::Value(of(&seen, &source, &[], &source.types[0].scope))
}

#[test]
fn a_fact_is_a_public_value_as_a_person_would_write_it() {
    let order = r#"Order { total: Money(1.50), state: Held { days: 2, why: "x" }, secret: 9 }"#;
    for (type_name, debug, expected) in [
        ("u64", "1234567", &[r#" Equals("1_234_567")"#][..]),
        ("usize", "5000000000", &[]),
        ("f64", "0.3333333333", &[" Near(0.3333333333)"]),
        ("core::time::Duration", "1.5s", &[r#" Equals("Duration::from_millis(1500)")"#]),
        ("time::Date", "2024-03-04", &[r#" Prints("2024-03-04")"#]),
        ("shop::Hidden", r#"Hidden("a")"#, &[]),
        (
            "std::io::error::Error",
            r#"Custom { kind: NotFound, error: "no" }"#,
            &[r#".kind() Equals("std::io::ErrorKind::NotFound")"#],
        ),
        (
            "shop::Order",
            order,
            &[
                r#".total Equals("Money::new(dec!(1.50))")"#,
                r#".state Prints("Held { days: 2, why: \"x\" }")"#,
                r#".state Matches("State::Held { days: 2, .. }")"#,
            ],
        ),
        (
            "shop::Seat",
            r#"Seat { row: 3, name: "a", price: 9 }"#,
            &[r#".row() Equals("3")"#, r#".holder() Equals("\"a\"")"#],
        ),
        ("serde_json::value::Value", r#"Object {"id": Number(1)}"#, &[r#"["id"] Equals("1")"#]),
        (
            "core::option::Option<&u8>",
            "Some(1)",
            &[r#" Equals("Some(&1)")"#, r#".unwrap() Equals("&1")"#, ".is_some() Is(true)"],
        ),
    ] {
        let found = outcome(type_name, debug);
        assert_eq!(
            Vec::from_iter(found.facts().iter().map(|it| format!("{} {:?}", it.path, it.check))),
            expected
        );
    }
}

#[test]
fn bytes_that_are_text_are_written_as_text() {
    let whole = |debug| outcome("alloc::vec::Vec<u8>", debug).facts()[0].check.clone();
    assert_eq!(whole("[39, 62, 39]"), Check::Equals(r#"b"'>'""#.into()));
    assert_eq!(whole("[39, 0, 39]"), Check::Equals("[39, 0, 39]".into()));
}

#[test]
fn a_program_shows_its_exit_code_and_what_it_prints_unless_it_panics() {
    let ended = |status: u32| {
        let output = format!(
            r#"Output {{ status: ExitStatus(unix_wait_status({status})), stdout: "7", stderr: "" }}"#
        );
        outcome("std::process::Output", &output)
    };
    let readable = |status| {
        let facts = ended(status).facts().to_vec();
        Vec::from_iter(
            facts.into_iter().filter(Fact::is_readable).map(|it| format!("{} {}", it.path, it.value)),
        )
    };
    let expected = [".status.success() false", ".status.code() Some(2)", r#".stdout b"7""#, r#".stderr b"""#];
    assert_eq!(readable(2 << 8), expected);
    for abnormal in [101 << 8, 9] {
        assert!(readable(abnormal).is_empty());
        assert!(ended(0).difference(&ended(abnormal)).is_some());
    }
}

#[test]
fn only_a_public_value_makes_a_difference() {
    let order = |total, secret| {
        outcome("shop::Order", &format!("Order {{ total: Money({total}), state: Open, {secret} }}"))
    };
    assert_eq!(order("0.20", "secret: 1").difference(&order("0.2", "renamed: 2")), None);
    let expected = Difference { path: ".total".into(), before: "Money(1)".into(), after: "Money(2)".into() };
    assert_eq!(order("1", "secret: 1").difference(&order("2", "secret: 1")), Some(expected));
    let held = |why| outcome("shop::State", &format!("Held {{ days: 2, why: {why:?} }}"));
    assert!(held("late").difference(&held("lost")).is_some());
    assert!(!held("late").facts().iter().any(|it| matches!(it.check, Check::Prints(_)) && it.is_readable()));
    assert_eq!(outcome("f64", "0.3").difference(&outcome("f64", "0.30000000000000004")), None);
    assert_eq!(outcome("f32", "0.3333333").difference(&outcome("f32", "0.33333334")), None);
    assert!(outcome("f64", "1234567.8912").difference(&outcome("f64", "1234568.8912")).is_some());
    assert!(outcome("f64", "0.3").difference(&Outcome::Panic(Panic::default())).is_some());
}

#[test]
fn a_round_number_is_broken_by_all_but_the_last_digits() {
    let fact =
        |value: &str, check| Fact { path: String::new(), value: value.into(), check, imports: Vec::new() };
    let one = fact("1.0", Check::Equals("1.0".into()));
    for (other, holds) in [("1.0000000009313226", false), ("1.0000000000000002", true), ("1.0000001", true)] {
        assert_eq!(one.holds_among(&[fact(other, Check::Near(other.parse().unwrap()))]), holds, "{other}");
    }
}

#[test]
fn a_message_is_foreign_if_its_cause_is_worded_elsewhere() {
    let source =
        Source::of_library(r#"const A: &str = "bad port: {}"; const B: &str = "{} is not a known unit";"#);
    let is_foreign = |message: &str| {
        let (path, value) = (".unwrap_err().to_string()".into(), format!("{message:?}"));
        Fact { path, check: Check::Equals(value.clone()), value, imports: vec![] }
            .quotes_foreign_words(&source)
    };
    let messages = ["bad port: invalid digit found in string", "bad port: 70000", "kg is not a known unit"];
    assert_eq!(messages.map(is_foreign), [true, false, false]);
}
