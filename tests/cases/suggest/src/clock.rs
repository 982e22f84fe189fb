use std::time::{SystemTime, UNIX_EPOCH};

#[derive(Debug, PartialEq)]
pub struct Voucher {
    pub cents: u32,
    pub day_issued: u64,
}

pub fn issue(euros: u32) -> Voucher {
    let seconds = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_secs());
    Voucher { cents: euros.saturating_mul(100), day_issued: seconds / 86_400 }
}

#[test]
fn issues_a_voucher() {
    let voucher = issue(5);
    assert!(voucher.day_issued > 0);
}
