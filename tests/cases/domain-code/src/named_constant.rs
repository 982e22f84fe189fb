use libraries::{dec, Decimal};
use std::{num::NonZeroU8, time::Duration};

const RATE: Decimal = dec!(0.25);
const GRACE: Duration = Duration::from_secs(30);
const SEATS: NonZeroU8 = NonZeroU8::new(1).unwrap();

pub fn tax(net: f64) -> f64 {
    net * RATE.0
}

pub fn is_late(delay: Duration) -> bool {
    delay > GRACE
}

pub fn seconds_left(delay: Duration) -> u64 {
    GRACE.saturating_sub(delay).as_secs()
}

pub fn fits(party: u8) -> bool {
    party <= SEATS.get()
}

#[test]
fn tax_is_less_than_the_price() {
    assert!(tax(100.0) < 100.0);
}

#[test]
fn time_runs_out() {
    assert!(is_late(Duration::from_secs(90)));
    assert_eq!(seconds_left(Duration::from_secs(10)), 20);
}

#[test]
fn a_couple_does_not_fit() {
    assert!(!fits(2));
}
