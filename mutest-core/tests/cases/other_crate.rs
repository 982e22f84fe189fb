//! Types whose methods have the names of std's, and other signatures or effects.
use std::{cell::Cell, ops};

thread_local!(static EFFECTS: Cell<u64> = const { Cell::new(0) });

/// Mixes a mark into a number that tells the order and count of all effects.
pub fn effect(mark: u64) {
    EFFECTS.set(EFFECTS.get().wrapping_mul(31).wrapping_add(mark));
}

pub fn noted(n: i32) -> i32 {
    effect(n as u64);
    n
}

pub fn effects() -> u64 {
    EFFECTS.take()
}

#[derive(Default)]
pub struct Odd(pub i32);

impl Odd {
    pub fn min(&mut self, n: i32) -> &mut Self {
        effect(1);
        self.0 ^= n;
        self
    }
    pub fn max(&self, f: &dyn Fn(i32) -> i32) -> i32 { f(self.0) }
    pub fn checked_add(self, text: &str) -> &str { text }
    pub fn floor(&self) -> &i32 { &self.0 }
    pub fn first(&mut self) -> i32 { effect(2); self.0 }
    pub fn get(&self, n: i32) -> Option<i32> { effect(3); self.0.checked_rem(n) }
    pub fn trim(self) -> Self { effect(4); self }
    pub fn starts_with(&mut self, n: i32) -> i32 { effect(5); self.0 & n }
    pub fn is_some(&self) -> i32 { self.0 }
    pub fn iter(&self) -> Column { Column(self.0) }
    pub fn give_up(&self) -> ! { panic!() }
}

pub struct Column(i32);

impl Column {
    pub fn max(self) -> i32 { effect(6); self.0 }
    pub fn sum(&self) -> i32 { self.0 }
    pub fn rev(self) -> Self { effect(7); self }
    pub fn filter(self, f: impl Fn(i32) -> i32) -> Self { Self(f(self.0)) }
    pub fn count(self) -> i32 { self.0 }
}

/// Each way into it has an effect.
pub struct Watched<T>(pub T);

impl<T> ops::Deref for Watched<T> {
    type Target = T;
    fn deref(&self) -> &T { effect(8); &self.0 }
}

impl<T> ops::DerefMut for Watched<T> {
    fn deref_mut(&mut self) -> &mut T { effect(9); &mut self.0 }
}

pub struct Pair {
    pub n: i32,
    pub w: std::num::Wrapping<i32>,
}

pub struct Loan<'a>(pub &'a mut Vec<i32>);

impl Drop for Loan<'_> {
    fn drop(&mut self) { self.0.push(1) }
}

impl Loan<'_> {
    pub fn settle(self) -> bool { true }
}

#[repr(packed)]
pub struct Packed(pub u8, pub u32);

pub fn wrap<T>(value: T) -> Option<T> { Some(value) }

pub fn die() -> ! { panic!() }
