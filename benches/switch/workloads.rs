//! Each workload has one `>` at its hottest spot, where `>=` leaves the amount of work the same.

pub fn tight_loop(values: &[u32]) -> u64 {
    let mut sum = 0;
    for &value in values {
        let value = u64::from(value);
        if value > 500 {
            sum += value * 3 + 1;
        } else {
            sum ^= value << 2;
        }
    }
    sum
}

/// Evaluates sums of products, with parentheses.
pub fn parser(text: &str) -> i64 {
    Parser { bytes: text.as_bytes(), at: 0 }.sum()
}

struct Parser<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Parser<'_> {
    fn sum(&mut self) -> i64 {
        let mut sum = self.product();
        loop {
            if self.eat(b'+') {
                sum += self.product();
            } else if self.eat(b'-') {
                sum -= self.product();
            } else {
                return sum;
            }
        }
    }

    fn product(&mut self) -> i64 {
        let mut product = self.operand();
        while self.eat(b'*') {
            product *= self.operand();
        }
        product
    }

    fn operand(&mut self) -> i64 {
        if self.eat(b'(') {
            let inner = self.sum();
            self.eat(b')');
            return inner;
        }
        let mut number = 0;
        while let Some(&digit @ b'0'..=b'9') = self.bytes.get(self.at) {
            number = if number > 9_999 { 0 } else { number * 10 } + i64::from(digit - b'0');
            self.at += 1;
        }
        number
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.bytes.get(self.at) == Some(&byte);
        if found {
            self.at += 1;
        }
        found
    }
}

pub fn small_calls(values: &[u32]) -> u64 {
    values.iter().map(|&value| u64::from(with_tax(capped(value)))).sum()
}

fn capped(cents: u32) -> u32 {
    if cents > 900 { 900 } else { cents }
}

fn with_tax(cents: u32) -> u32 {
    cents + cents / 5
}
