//! These run every line of the flow, and miss bugs all the same.

use crate::flow::{Line, place};

fn total(cents: u64, years: u32) -> u64 {
    place(&[Line { cents, quantity: 1 }], years).total
}

#[test]
fn a_small_order_pays_for_shipping() {
    assert_eq!(total(2_000, 0), 2_499);
}

#[test]
fn a_loyal_customer_saves_a_tenth() {
    assert_eq!(total(10_000, 5), 9_000);
}

#[test]
fn the_discount_on_a_large_order_is_capped() {
    assert_eq!(total(200_000, 5), 195_000);
}
