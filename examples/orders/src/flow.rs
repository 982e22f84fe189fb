//! From the lines of an order to its receipt.

const MAX_DISCOUNT: u64 = 5_000;
const FREE_SHIPPING_FROM: u64 = 5_000;
const SHIPPING: u64 = 499;
const REVIEW_ABOVE: u64 = 100_000;

pub struct Line {
    pub cents: u64,
    pub quantity: u64,
}

#[derive(Debug, PartialEq)]
pub enum Status {
    Confirmed,
    NeedsReview,
}

pub struct Receipt {
    pub total: u64,
    pub status: Status,
}

pub fn subtotal(lines: &[Line]) -> u64 {
    lines.iter().map(|line| line.cents * line.quantity).sum()
}

/// Customers of three years or more save a tenth, up to a limit.
pub fn discount(subtotal: u64, years: u32) -> u64 {
    let tenth = subtotal / 10;
    let capped = if tenth > MAX_DISCOUNT { MAX_DISCOUNT } else { tenth };
    if years >= 3 { capped } else { 0 }
}

/// Shipping is free from 50.00, after the discount.
pub fn shipping(goods: u64) -> u64 {
    if goods >= FREE_SHIPPING_FROM { 0 } else { SHIPPING }
}

/// Someone looks over every order above 1,000.00.
pub fn place(lines: &[Line], years: u32) -> Receipt {
    let subtotal = subtotal(lines);
    let goods = subtotal - discount(subtotal, years);
    let total = goods + shipping(goods);
    let status = if total > REVIEW_ABOVE { Status::NeedsReview } else { Status::Confirmed };
    Receipt { total, status }
}
