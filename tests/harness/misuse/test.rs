#[mutest::test]
struct Order;

#[mutest::test(flavor = "plain")]
fn with_arguments() {}

#[mutest::test]
async fn asynchronous() {}

#[mutest::test]
fn with_parameters(count: u32) {}

#[mutest::test]
fn generic<T>() {}

mutest::main!(fast);
