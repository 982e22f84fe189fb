use libraries::{Request, StatusCode};
use std::{cell::RefCell, fmt::Display};

pub struct Denied;

pub async fn handle(request: Request) -> Result<(StatusCode, u32), Denied> {
    if request.0 == 0 {
        return Err(Denied);
    }
    let status = if request.0 > 9 { StatusCode::NOT_FOUND } else { StatusCode::OK };
    Ok((status, request.0 * 3))
}

pub const ROUTE: fn(Request) -> bool = |request| libraries::block_on(handle(request)).is_ok();

pub fn stale_orders() -> &'static str {
    "SELECT id FROM orders WHERE open AND placed < ?1"
}

pub fn label(cents: u32) -> impl Display {
    cents / 100
}

pub fn parse(text: &str) -> Result<u32, String> {
    let number = positive(text.len() as u32)?;
    Ok(number)
}

fn positive(number: u32) -> Result<u32, String> {
    if number < 1 { Err("it must be positive".into()) } else { Ok(number) }
}

struct Noisy<'a>(&'a RefCell<Vec<u8>>);

impl Drop for Noisy<'_> {
    fn drop(&mut self) {
        self.0.borrow_mut().push(1);
    }
}

pub fn order_of_drops(log: &RefCell<Vec<u8>>) {
    let noisy = Noisy(log);
    drop(noisy);
    log.borrow_mut().push(2);
}

pub fn joined(parts: &mut [String]) -> String {
    let mut text = String::new();
    for part in parts.iter_mut() {
        text = text + part;
        part.clear();
    }
    text
}

pub fn timed(items: &[u32]) -> usize {
    let started = std::time::Instant::now();
    let micros = started.elapsed().as_micros() * 7;
    libraries::info!("took {micros}");
    items.len()
}

#[test]
fn routes() {
    assert!(ROUTE(Request(10)));
}

#[test]
fn others() {
    assert!(stale_orders().contains(" AND "));
    label(700);
    _ = parse("");
    let log = RefCell::default();
    order_of_drops(&log);
    assert_eq!(log.into_inner(), [1, 2]);
    assert_eq!(joined(&mut ["a".into(), "b".into()]), "ab");
}
