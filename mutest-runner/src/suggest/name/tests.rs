use super::*;
use crate::search::Check;
use mutest_core::instrument::{Facts, Options, instrument};

const LIBRARY: &str = r#"const BULK: u32 = 10;
pub fn fee(quantity: u32, country: &str) -> Result<u32, Error> {
    if quantity >= BULK {
        return Ok(quantity * 2);
    }
    match country {
        "FR" => Ok(quantity + 3),
        _ => Ok(quantity - 4),
    }
}
pub fn kb(size: u64) -> u64 { size * 1000 }
pub fn mb(size: u64) -> u64 { size / 7 }
const REVIEW_ABOVE: Money = Money::new(dec!(900));
pub fn review(order: &Order) -> u32 {
    if order.total > REVIEW_ABOVE && order.status == Status::Pending {
        return order.total - order.shipping;
    }
    code(order.sku.trim())
}
pub struct Order { pub total: u32, pub status: Status, pub shipping: u32, pub sku: String }
pub fn delay(attempt: u32) -> u32 { (attempt * 200).min(5000) }
/// Counts the leap days.
pub fn year(days: u32) -> u32 {
    let (remdays, leap_days) = (days % 365, days / 1461);
    u32::from(remdays > 59) + u32::from(leap_days < 24)
}
"#;

/// For a test of `call` that kills the first mutant with these words in its description.
fn name(mutant: &str, call: &str, changes: &[(&str, &str)], value: &str) -> Name {
    let (source, mut facts) = (Source::of_library(LIBRARY), Facts::default());
    facts.learn(LIBRARY);
    let options = Options { copies: true, list_withheld: true, ..Options::new("src/lib.rs", "s", &facts) };
    let mutants = instrument(LIBRARY, &options).unwrap().catalog.mutants;
    let mutant = mutants.iter().find(|it| it.description.contains(mutant)).expect(mutant);
    let snippet = Snippet { subject: call.into(), ..Snippet::default() };
    let changes =
        Vec::from_iter(changes.iter().map(|&(label, code)| Change::Value(label.into(), code.into())));
    let fact = Fact {
        path: String::new(),
        value: value.into(),
        check: Check::Equals(value.into()),
        imports: vec![],
    };
    Name::of(&Subject {
        snippet: &snippet,
        changes: &changes,
        is_made_up: false,
        facts: &[&fact],
        killed: &[mutant],
        source: &source,
    })
}

#[test]
fn a_name_tells_what_held_where_the_mutant_is() {
    for (mutant, changes, value, expected) in [
        ("`>=` with `>`", &[("quantity", "10")][..], "Ok(20)", "fee_when_quantity_equals_bulk"),
        ("quantity * 2", &[("quantity", "77")], "Ok(154)", "fee_when_quantity_is_at_least_bulk"),
        ("quantity + 3", &[("country", "\"FR\"")], "Ok(4)", "fee_for_country_fr"),
        ("quantity - 4", &[("country", "\"a.b\"")], "Ok(1)", "fee_for_other_country"),
        ("quantity + 3", &[("quantity", "7")], "Ok(10)", "fee_for_quantity_7"),
        ("quantity + 3", &[("tier", "Tier::Silver")], "Ok(4)", "fee_for_silver_tier"),
        ("quantity - 4", &[("country", "\"\"")], "Err(Rule(TooFew(3)))", "fee_fails_with_too_few"),
    ] {
        assert_eq!(name(mutant, "fee(1, x)", changes, value).whole(), expected);
    }
}

#[test]
fn a_name_tells_the_rule_that_the_mutant_breaks() {
    for (mutant, expected) in [
        ("dec!(901)", "review_near_the_review_above_limit"),
        ("drop `order.status ==", "review_when_status_is_not_pending"),
        ("`-` with `+` in `order.total", "review_subtracts_shipping"),
        ("drop `trim`", "review_trims_sku"),
    ] {
        assert_eq!(name(mutant, "review(&x)", &[], "7").whole(), expected);
    }
    assert_eq!(name("drop `min`", "delay(26)", &[], "5000").whole(), "delay_is_capped");
    let missing = name("quantity + 3", "fee(1, x)", &[], r#"Err(ShopError::NotFound("plan"))"#);
    assert_eq!(missing.whole(), "fee_fails_with_plan_not_found");
    let other = name("drop `order.total", "review(&Customer { id: 2 })", &[("id", "2")], "7");
    assert_eq!(other.whole(), "review_for_other_customer_id");
    assert_eq!(name("size / 7", "world.mailer.review()", &[], "7").whole(), "mailer_review");
    assert_eq!(
        name("size / 7", r#"mb("09:31")"#, &[("", r#""09:31""#)], "Ok(())").whole(),
        "mb_succeeds_at_09_31"
    );
    let mut refusal = name("size / 7", "a.matches(b)", &[], "false");
    (refusal.call, refusal.pinned) = ("matches_caret".into(), Pinned::Quality("is_false".into()));
    assert_eq!(refusal.whole(), "does_not_match_caret");
    assert_eq!(name("size / 7", "empty().mb()", &[], "0").whole(), "mb_is_zero_initially");
}

#[test]
fn a_name_has_no_variable_that_the_reader_cannot_know() {
    assert_eq!(name("`>` with `>=` in `remdays", "year(59)", &[], "1").whole(), "year_edge_case");
    assert_eq!(name("`<` with `<=` in `leap_days", "year(9)", &[], "1").whole(), "year_when_leap_days_is_24");
    assert_eq!(name("size / 7", r#"mb("01")"#, &[("", r#""01""#)], "1").whole(), "mb_with_leading_zero");
}

#[test]
fn inputs_with_nothing_to_tell_them_apart_share_a_name() {
    let [one, two] = ["7", "8"].map(|it| name("quantity + 3", "fee(1, x)", &[("quantity", it)], "Ok(1)"));
    let telling = name("`>=` with `>`", "fee(10, x)", &[], "Ok(20)");
    assert!(one.shares_table_with(&two) && !one.shares_table_with(&telling));
    assert_eq!(Name::of_all(&[&one, &two]).whole(), "fee");

    let [kilo, mega] = [("size * 1000", "kb(1)"), ("size / 7", "mb(2)")].map(|(a, b)| name(a, b, &[], "9"));
    assert!(kilo.is_sibling_of(&mega) && !kilo.is_sibling_of(&one));
    assert_eq!(Name::of_all(&[&kilo, &mega]).whole(), "kb_and_mb");
}

#[test]
fn a_message_is_known_by_its_first_plain_words() {
    for (message, expected) in [
        ("unexpected character ':' while parsing major version number", "unexpected_character"),
        ("empty identifier segment in build metadata", "empty_identifier_segment"),
        ("the order is not pending", "order_is_not_pending"),
        ("parse error:\n  ^\nerror: unclosed group\n", "unclosed_group"),
        ("port 0 is privileged", "port_is_privileged"),
        ("string contains no or an invalid date", "invalid_date"),
        ("an invalid token was encountered, 20 at position 0", "invalid_token"),
        ("mime parse error: a slash (/) was missing between the type and subtype", "slash_was_missing"),
    ] {
        assert_eq!(words::gist(&format!("{message:?}")).unwrap(), expected);
    }
    assert_eq!(words::gist(r#""wildcard must be the only comparator""#), None);
}
