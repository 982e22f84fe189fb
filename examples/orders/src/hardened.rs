//! A test for each thing that the survivors point out.

use crate::flow::{Line, Status, discount, place, shipping, subtotal};

#[test]
fn lines_add_up() {
    assert_eq!(subtotal(&[Line { cents: 300, quantity: 1 }, Line { cents: 450, quantity: 1 }]), 750);
}

#[test]
fn quantity_multiplies_the_price() {
    assert_eq!(subtotal(&[Line { cents: 300, quantity: 4 }]), 1_200);
}

#[test]
fn loyalty_starts_in_the_third_year() {
    assert_eq!([2, 3].map(|years| discount(1_000, years)), [0, 100]);
}

#[test]
fn the_discount_stops_at_its_cap() {
    assert_eq!([49_990, 50_000, 50_010].map(|subtotal| discount(subtotal, 3)), [4_999, 5_000, 5_000]);
}

#[test]
fn shipping_is_free_from_the_threshold() {
    assert_eq!([4_999, 5_000].map(shipping), [499, 0]);
}

#[test]
fn shipping_goes_by_the_discounted_price() {
    assert_eq!(place(&[Line { cents: 5_000, quantity: 1 }], 3).total, 4_999);
}

#[test]
fn only_orders_above_the_limit_need_review() {
    let status = |cents| place(&[Line { cents, quantity: 1 }], 0).status;
    assert_eq!([100_000, 100_001].map(status), [Status::Confirmed, Status::NeedsReview]);
}
