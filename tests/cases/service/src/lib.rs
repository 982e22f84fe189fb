pub mod pricing;
pub mod server;

#[cfg(test)]
mod tests {
    use super::*;

    // Outside every annotated module.
    #[tokio::test]
    async fn prices_in_the_background() {
        assert_eq!(tokio::spawn(async { pricing::quote(3) }).await.unwrap(), 750);
    }
}
