//! What only the editions before 2021 allow.

trait Shape {
    fn scaled(&self, u8, &str, ::std::collections::HashMap<u8, u8>) -> u8;
    fn mapped<F: Fn(u8) -> u8>(F, Box<Fn(u8) -> u8>, named: u8) -> u8 { named + 1 }
}
enum Kind { Fn(u8) }
type Callback<'a> = &'a mut FnMut(u8);
struct Hooks(Box<for<'a> Fn(&'a u8) -> &'a u8 + Send>, Box<::std::ops::FnOnce()>);

fn constant(value: u8) -> Box<Fn() -> u8> { Box::new(move || value + 1) }
fn call(function: &(Fn() -> u8 + 'static)) -> u8 { let same: &Fn() -> u8 = function; same() }
fn gen(async: u8, dyn: u8) -> Result<u8, ()> {
    let await = try!(Ok(async + dyn));
    let gen = match Kind::Fn(await) { Kind::Fn(0...9) => 1, _ => 2 };
    Ok(gen * 2)
}
fn borrowed_array() -> u8 { let items = [1, 2].into_iter(); items.sum() }

fn main() {
    assert_eq!((call(&*constant(1)), gen(1, 2), borrowed_array()), (2, Ok(2), 3));
}
