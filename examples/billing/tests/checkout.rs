use billing::{
    checkout::{Checkout, Gateway, Refusal},
    money::Money,
    pricing::Line,
};

struct Card {
    limit: Money,
}

impl Gateway for Card {
    async fn charge(&mut self, amount: Money) -> bool {
        amount <= self.limit
    }
}

#[tokio::test]
async fn an_order_is_charged_its_total() {
    let mut checkout = Checkout::new(Card { limit: Money::cents(10_000) });
    let paid = checkout.pay(&[Line { price: Money::cents(6_000), quantity: 1 }], 0).await;
    assert_eq!(paid, Ok(Money::cents(6_000)));
}

#[tokio::test]
async fn an_order_over_the_limit_is_declined() {
    let mut checkout = Checkout::new(Card { limit: Money::cents(1_000) });
    let paid = checkout.pay(&[Line { price: Money::cents(6_000), quantity: 1 }], 0).await;
    assert_eq!(paid, Err(Refusal::Declined));
}
