//! Code that leans on expected types and on coercions.

use std::ops::{Add, BitOr, Deref};
struct Boxed(u32);
impl Add for Boxed { type Output = Boxed; fn add(self, other: Boxed) -> Boxed { Boxed(self.0 + other.0) } }
impl Deref for Boxed { type Target = u32; fn deref(&self) -> &u32 { &self.0 } }
#[derive(Default)]
struct Options { size: u32, name: String }
struct Pipe(&'static str);
impl<F: Fn(&str) -> usize> BitOr<F> for Pipe { type Output = usize; fn bitor(self, stage: F) -> usize { stage(self.0) } }

fn read(value: &u32) -> u32 { *value }
fn deref_of_a_sum() -> u32 { read(&(Boxed(1) + Boxed(2))) }
fn deref_of_a_minimum(a: &u32, b: &u32) -> u32 { read(&a.min(b)) }
fn deref_of_the_least(items: &[u32]) -> u32 { read(&items.iter().min().unwrap()) }
fn reference_against_pointer(pointer: *mut u32, value: &mut u32) -> bool { pointer == value }
fn borrow_against_pointer(pointer: *mut u32, mut value: u32) -> bool { pointer == &mut value }
fn negated_block(text: &str) -> bool { !{ text.parse().unwrap() } }
fn negated_branch(small: i8) -> i64 { -if small > 0 { small.into() } else { Default::default() } }
fn closure_operand() -> usize { Pipe("ab") | (|text: &str| text.len()) }
fn never_compared(value: u32) -> bool { value == 1 || value == return false }
fn function_pointers(function: fn(&u32) -> u32) -> bool { function == read || true }
fn boxed_result(flag: bool) -> Option<Box<dyn Fn(u32) -> u32>> {
    if flag { return Some(Box::new(|value| value + 1)); }
    None
}
fn chosen_text<'a>(owned: &'a String, flag: bool) -> &'a str { match flag { true => owned, false => "no" } }
fn collected(items: &[u32]) -> impl Iterator<Item = u64> + '_ { items.iter().map(|&item| item.into()) }
fn options() -> Box<Options> { Box::new(Options { size: "1".parse().unwrap(), ..<_>::default() }) }
fn widths(width: usize) -> String { format!("{0:1$}{2:.3$}", 1, width + 1, 0.25 + 0.5, 1) }
fn float_methods(value: f32) -> f32 { (1.0 - value).max(0.5).floor() + (-value).abs() }
fn open_accumulator(items: &[f64]) -> f64 { let mut sum = 0.0; for item in items { sum += item * 2.0; } sum / 2.0 }
fn statement_starts(value: u32) -> u32 { if value > 9 { return 0 } match value { 1 => 2u32, _ => 3 }.min(value) + 1 }
fn coerced_inside(text: Option<&str>, owned: &String, bytes: &[u8]) -> bool {
    text == Some(owned) && (bytes, 1) == (b"a", 1) && text.max(Some(owned)) == std::cmp::min(text, Some(owned))
}

fn main() {
    assert!(coerced_inside(Some("a"), &"a".into(), b"a"));
    assert_eq!((deref_of_a_sum(), deref_of_a_minimum(&1, &2), deref_of_the_least(&[4])), (3, 1, 4));
    assert!(!reference_against_pointer(std::ptr::null_mut(), &mut 1));
    assert!(!borrow_against_pointer(std::ptr::null_mut(), 1));
    assert_eq!((negated_block("true"), negated_branch(2), closure_operand()), (false, -2, 2));
    assert!(never_compared(1) && function_pointers(read));
    assert_eq!((boxed_result(true).unwrap()(1), chosen_text(&"a".into(), true)), (2, "a"));
    assert_eq!((collected(&[1]).count(), options().size), (1, 1));
    assert_eq!((float_methods(1.0), open_accumulator(&[1.0]), statement_starts(1)), (1.0, 1.0, 2));
    assert!(widths(1).starts_with(" 1"));
}
