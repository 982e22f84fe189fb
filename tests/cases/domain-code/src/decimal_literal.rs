use libraries::{dec, Decimal};

pub fn rate(gold: bool) -> Decimal {
    if gold { dec!(0.10) } else { dec!(0.03) }
}

#[test]
fn gold_is_better() {
    assert!(rate(true) > rate(false));
}
