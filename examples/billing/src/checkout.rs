//! Taking payment for an order.

use crate::{
    money::Money,
    pricing::{self, Line},
};

/// The payment provider.
pub trait Gateway {
    /// Whether the charge went through.
    fn charge(&mut self, amount: Money) -> impl Future<Output = bool>;
}

#[derive(Debug, PartialEq)]
pub enum Refusal {
    EmptyOrder,
    Declined,
}

pub struct Checkout<G> {
    gateway: G,
    takings: Money,
}

impl<G: Gateway> Checkout<G> {
    pub fn new(gateway: G) -> Self {
        Self { gateway, takings: Money::ZERO }
    }

    /// Charges the order's total, and returns it.
    pub async fn pay(&mut self, lines: &[Line], years: u32) -> Result<Money, Refusal> {
        if lines.is_empty() {
            return Err(Refusal::EmptyOrder);
        }
        let total = pricing::total(lines, years);
        if !self.gateway.charge(total).await {
            return Err(Refusal::Declined);
        }
        self.takings = self.takings + total;
        Ok(total)
    }

    /// The sum of all the charges that went through.
    pub fn takings(&self) -> Money {
        self.takings
    }
}
