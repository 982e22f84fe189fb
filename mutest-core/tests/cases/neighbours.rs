//! Code in which another variable, argument, pattern or path would not do.

use std::{cell::Cell, collections::HashMap, fmt::Write, future::Future};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Side {
    Left,
    Right,
}

#[derive(Default)]
struct Pair {
    a: u32,
    b: u32,
    first: String,
    last: String,
}

impl Pair {
    fn split(&mut self) -> u32 {
        let b = &mut self.b;
        let a = self.a;
        *b += a;
        a
    }

    fn split_by_method(&mut self) -> u32 {
        let Self { b, .. } = self;
        *b += self.a;
        *b
    }

    fn split_by_deref(&mut self) -> u32 {
        let b = &mut (*self).b;
        *b += self.a;
        *b
    }

    fn split_by_ref_pattern(&mut self) -> u32 {
        let Self { ref mut b, .. } = *self;
        *b += self.a;
        *b
    }

    fn split_by_closure(&mut self) -> u32 {
        let mut bump = || self.b += 1;
        let a = self.a;
        bump();
        a
    }

    fn take(self) -> (String, bool) {
        let first = self.first;
        (first, self.last == "" && self.a < self.b)
    }

    fn choose(&mut self, early: bool) -> &mut String {
        if early {
            let first = &mut self.first;
            return first;
        }
        self.first.push('a');
        &mut self.last
    }

    fn lend<'p>(&'p mut self, out: &mut Vec<&'p str>, early: bool) {
        if early {
            out.push(&self.first);
            return;
        }
        self.first.clear();
    }

    fn name(&self) -> &str {
        match self.first {
            ref name if name.len() > 1 => name,
            _ => &self.last,
        }
    }
}

struct Both<'x, 'y> {
    x: &'x str,
    y: &'y str,
}

fn outlives<'x>(both: &Both<'x, '_>) -> &'x str {
    assert!(both.y.is_empty());
    both.x
}

fn keep<'x>(kept: &'x str, other: &str) -> &'x str {
    if other.is_empty() { kept } else { "" }
}

fn keep_static(kept: &'static str, other: &str, third: &str) -> &'static str {
    if other == third { kept } else { "" }
}

fn cells(one: &Cell<&str>, two: &Cell<&str>) -> bool {
    one.get() == two.get()
}

fn later(a: u8, b: u8) -> impl Fn() -> u8 + 'static {
    move || a + u8::from(b > 1)
}

fn pointer(a: u8, b: u8) -> fn(u8) -> u8 {
    assert!(a < b);
    |a| a + 1
}

fn owned(a: String, b: String) -> impl Fn() -> usize {
    drop(b);
    move || a.len()
}

fn moved_on(a: String, b: String) -> usize {
    let c = b;
    a.len() + c.len()
}

fn borrowed_count(mut a: usize, b: usize) -> usize {
    let r = &mut a;
    *r += b;
    a
}

fn counted(n: u32) -> u32 {
    let mut evens: u32 = 0;
    let mut odds: u32 = 0;
    let mut even = || evens += 1;
    odds += n;
    let seen = odds;
    even();
    seen + evens
}

fn bump(value: &mut Option<u8>) {
    match value {
        Some(n @ (1..=3 | 7)) => *n += 1,
        Some(0 | 9) | None => {}
        _ => *value = None,
    }
}

fn tagged(value: &mut (u8, String)) -> &mut String {
    match value {
        (1 | 2, text) => text,
        _ => &mut value.1,
    }
}

fn consumed(value: (u8, String)) -> String {
    match value {
        (1..=5, text) => text,
        (_, _) => String::new(),
    }
}

fn half_moved(value: (String, Side)) -> bool {
    drop(value.0);
    matches!(value.1, Side::Left | Side::Right) && matches!(value, (_, Side::Left | Side::Right))
}

fn bytes(text: &[u8]) -> usize {
    match *text {
        [b'0'..=b'9', ref rest @ ..] => rest.len(),
        [] | [b' '] => 0,
        _ => 9,
    }
}

fn cached<'m>(map: &'m mut HashMap<u8, String>, key: u8) -> Option<&'m mut String> {
    if !map.contains_key(&key) {
        map.insert(key, String::new());
        return map.get_mut(&key);
    }
    map.remove(&0);
    None
}

fn handed(value: String, out: &mut Vec<String>, early: bool) {
    if early {
        out.push(value);
        return;
    }
    out.insert(0, value);
}

fn set_later(early: bool) -> u8 {
    let n;
    if early {
        assert!(early);
        return 1;
    } else if n_is_set() {
        n = 2;
    } else {
        n = 3;
    }
    let m;
    match n {
        1 => return 0,
        _ => m = 4,
    }
    n + m
}

fn n_is_set() -> bool {
    true
}

fn parsed<T: std::str::FromStr>(text: &str) -> Option<(T, std::num::NonZeroU8, u8)> {
    let own = text.parse().ok()?;
    let some = text.parse().ok()?;
    Some((own, some, text.parse::<u8>().ok()?.checked_sub(1)?))
}

fn joined<A: AsRef<str>>(a: A, b: A) -> String {
    [a.as_ref(), b.as_ref()].concat()
}

fn longer<'t>(a: &'t str, b: &'t str) -> &'t str {
    if a.len() > b.len() { a } else { b }
}

fn boxed<T: ?Sized>(a: Box<T>, _b: Box<T>) -> Box<T> {
    a
}

fn both(a: impl Fn() -> u8, b: impl Fn() -> u8) -> u8 {
    a() - b()
}

fn fail(a: u8, b: u8) -> ! {
    panic!("{a} {b}")
}

async fn waits(a: u8, b: u8, cell: Side) -> u8 {
    match cell {
        Side::Left | Side::Right if a > b => async { a }.await,
        _ => std::future::ready(b).await,
    }
}

fn is_send(_: impl Future + Send) {}

const NAMES: &'static [(&'static str, i8)] = &[("a", -128), ("b", 127)];
static GRID: [[u8; 2]; 2] = [[0, 1], [255, 3]];

fn row(index: usize) -> &'static [u8] {
    &GRID[index]
}

fn names() -> impl Iterator<Item = &'static str> + Clone + 'static {
    NAMES.iter().map(|(name, _)| *name)
}

fn side() -> &'static Side {
    &Side::Left
}

struct Stream;

impl Stream {
    fn iter(&self) -> Self {
        Self
    }

    fn take(self, _: u8) -> Self {
        self
    }

    fn count(self) -> u8 {
        1
    }
}

fn main() {
    let mut pair = Pair::default();
    assert_eq!(pair.split() + pair.split_by_method() + pair.split_by_closure(), 0);
    assert_eq!(pair.split_by_deref() + pair.split_by_ref_pattern(), 2);
    pair.choose(false).push('b');
    pair.lend(&mut Vec::new(), true);
    assert_eq!(pair.name(), "b");
    assert_eq!(pair.take(), ("a".into(), false));
    assert_eq!(outlives(&Both { x: keep("x", ""), y: keep_static("y", "", " ") }), "x");
    assert!(cells(&Cell::new("a"), &Cell::new("a")));
    assert_eq!(later(1, 2)() + pointer(1, 2)(1), 4);
    assert_eq!(owned("a".into(), "bc".into())() + moved_on("a".into(), "bc".into()), 4);
    assert_eq!((borrowed_count(1, 2), counted(2)), (3, 3));
    bump(&mut Some(7));
    tagged(&mut (1, consumed((1, String::new())))).clear();
    assert!(half_moved((String::new(), *side())) && bytes(b"12") == 1);
    assert!(cached(&mut HashMap::new(), 1).is_some() && parsed::<f32>("2").is_some());
    handed(String::new(), &mut Vec::new(), true);
    let (text, count) = (String::from("ab"), set_later(false));
    let whole = joined::<&str>("c", &text) + &joined(&text[..], &text);
    let length = longer(&text.repeat(2), &whole.clone()).len();
    let shown: Box<dyn std::fmt::Debug> = boxed(Box::new(1) as Box<dyn std::fmt::Debug>, Box::new("a"));
    let n: u8 = if count == 6 { both(|| 2, || 1) } else { fail(1, 2) };
    is_send(waits(1, 2, Side::Left));
    let mut out = String::new();
    _ = write!(out, "{shown:>2?}{:.*}{length:w$}", 1, 0.5, w = 2);
    let padded: &str = &format!("{n:02}");
    assert_eq!((&*out, padded), (" 10.5 7", "01"));
    let streamed = Stream.iter().take(1).count();
    let tail: Vec<_> = names().map(str::to_uppercase).collect::<Vec<_>>().into_iter().skip(1).collect();
    assert_eq!((row(1)[0], streamed, &*tail[0]), (255, 1, "B"));
}
