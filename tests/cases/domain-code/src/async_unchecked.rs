#[derive(Debug, PartialEq)]
pub struct Order {
    pub total: u64,
    pub review: bool,
}

fn needs_review(total: u64) -> bool {
    total > 1000
}

pub async fn place(total: u64) -> Order {
    Order { total, review: needs_review(total) }
}

#[test]
fn places_a_large_order() {
    assert_eq!(libraries::block_on(place(5000)).total, 5000);
}
