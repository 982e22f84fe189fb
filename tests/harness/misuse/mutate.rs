#[mutest::mutate]
struct Order;

#[mutest::mutate(operators = "all")]
fn total() {}

trait Priced {
    #[mutest::mutate]
    fn price(&self);
}

#[mutest::skip(because)]
fn tax() {}

fn main() {
    let _ = (Order, total(), tax());
}
