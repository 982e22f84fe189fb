use billing::{
    money::Money,
    pricing::{Line, total},
};

fn line(cents: i64, quantity: u32) -> Line {
    Line { price: Money::cents(cents), quantity }
}

#[test]
fn a_small_order_pays_for_shipping() {
    assert_eq!(total(&[line(1_000, 2)], 0), Money::cents(2_490));
}

#[test]
fn a_loyal_customer_saves_a_tenth() {
    assert_eq!(total(&[line(8_000, 1)], 5), Money::cents(7_200));
}
