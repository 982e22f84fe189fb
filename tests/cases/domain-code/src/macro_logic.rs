use libraries::{ensure, json, select};

macro_rules! twice {
    ($value:expr) => { 2 * $value };
}

pub fn withdraw(balance: u64, amount: u64) -> Result<(), String> {
    ensure!(amount > 0 && amount <= balance, "bad amount");
    Ok(())
}

pub fn view(total: u64, tax: u64) -> String {
    json!({ "net": total - tax, "free": total >= 50 })
}

pub fn pump(mut work: Vec<u32>) -> u32 {
    let mut sum = u32::MIN;
    loop {
        select! {
            None = work.last() => break,
            Some(n) = work.pop() => {
                sum += n;
                if sum >= 100 { break; }
            }
        }
    }
    sum
}

pub fn fence(width: u32, height: u32) -> u32 {
    twice!(width + height)
}

#[test]
fn all() {
    assert!(withdraw(10, 5).is_ok());
    assert!(withdraw(10, 50).is_err());
    assert_eq!(view(60, 10), "net=50 free=true");
    assert_eq!(pump(vec![1, 2]), 3);
    assert_eq!(fence(2, 2), 8);
}
