pub fn fee(n: u32) -> u32 {
    n + 7
}

#[test]
fn a_fee_is_added() {
    assert_eq!(fee(3), 10);
}
