//! What an order costs.

use crate::money::Money;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    pub price: Money,
    pub quantity: u32,
}

/// The price of the goods after any discount, plus shipping.
pub fn total(lines: &[Line], years: u32) -> Money {
    let subtotal = lines.iter().map(|line| line.price * line.quantity).sum();
    let goods = discounted(subtotal, years);
    goods + shipping(goods)
}

/// From their third year on, customers get a tenth off. Half a cent goes to the customer.
fn discounted(subtotal: Money, years: u32) -> Money {
    if years >= 3 { subtotal - subtotal.percent(10) } else { subtotal }
}

/// Goods for 50.00 or more ship free.
fn shipping(goods: Money) -> Money {
    if goods >= Money::cents(5_000) { Money::ZERO } else { Money::cents(490) }
}
