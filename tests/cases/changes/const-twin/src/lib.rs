pub fn rest(total: u32) -> u32 {
    if total > 9 { total - 9 } else { total }
}

#[test]
fn nine_are_taken_from_ten() {
    assert_eq!([rest(9), rest(10), rest(20)], [9, 1, 11]);
}
