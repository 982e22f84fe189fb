//! Values of another crate's types, reached in ways that do not show where they come from.
use dep::{Loan, Odd, Packed, die, wrap};
use std::{collections::HashMap, rc::Rc};

type Alias = Odd;
struct Holder { odd: Alias, all: Vec<Odd>, cache: Option<String> }

fn make() -> Alias { Odd(3) }

fn by_any_road(holder: &mut Holder) -> i32 {
    let mut made = make();
    holder.all.iter_mut().for_each(|odd| _ = odd.min(1).first());
    holder.all[0].min(2).min(3);
    let lent = make().checked_add(&String::from("a")).len() as i32 + *holder.odd.floor();
    made.first() + made.starts_with(1) + made.is_some() + made.max(&|n| n.pow(2)) + made.trim().0 + lent
}

fn chains() -> i32 {
    let odd = make();
    odd.iter().max() + odd.iter().sum() + odd.iter().rev().filter(|n| n + 1).count()
}

fn never_returns(odd: &Odd, text: String, n: Option<u8>) -> String {
    let (a, b);
    match n { Some(n) => a = n, None => { odd.give_up(); } }
    if a > 0 { b = 1 } else if a > 1 { die(); } else { dep::die(); }
    if b > 5 { drop(text); if a > 9 { die(); } else { odd.give_up(); } }
    match n { Some(n) => n, None => { die(); } };
    let _ = n.map_or(0, |_| 1) + n.filter(|_| false).map_or(0, |_| { die(); });
    let Some(_) = n else { die(); };
    text
}

fn loans(items: &mut Vec<i32>) -> usize {
    let loan = Loan(items);
    loan.settle();
    let loan = Loan(items);
    if loan.settle() && items.is_empty() { return 0 }
    items.len()
}

fn coercions(a: Option<&str>, b: Box<[u8]>, text: &String, c: bool) -> bool {
    let list = Some(vec!["a"]);
    a == wrap(text) && a == c.then_some(text) && a == if c { Some(text) } else { None }
        && a == match c { true => Some(text), false => None }
        && a == { Some(text) }
        && b == Box::new([1])
        && list == Some(vec![text])
        && (a, 1) <= (Some(text), 2)
        && a.max(Some(text)) == std::cmp::min(a, wrap(text))
        && *"a".max(text) == **text
}

fn packed(p: &mut Packed, all: &[Packed]) -> bool {
    p.1 += 1;
    p.1 > 1 && p.1.min(2) == 2 && all[0].1 == 1 && all[0].1.checked_add(1).is_some()
}

fn owners(all: Vec<Rc<u8>>, boxed: Box<f64>) -> Option<u8> {
    let at = || 0;
    all[at()].checked_add(boxed.floor() as u8)?.checked_sub(all[0].saturating_sub(1))
}

impl Holder {
    fn cached(&mut self) -> &str {
        match self.cache {
            Some(ref text) => text,
            _ => { self.cache = Some("a".into()); self.cached() }
        }
    }
}

enum Chain { Link(Box<Chain>), End }

fn extend(mut chain: &mut Chain) -> &mut Chain {
    match chain {
        Chain::Link(next) => return next,
        _ => *chain = Chain::End,
    }
    chain
}

fn walk(mut chain: &mut Chain) {
    loop {
        match chain {
            Chain::Link(next) => chain = next,
            _ => break,
        }
    }
    *chain = Chain::End;
}

struct Sum(u8);

impl std::ops::Add<&mut u8> for Sum {
    type Output = Sum;
    fn add(self, n: &mut u8) -> Sum { Sum(self.0 + *n) }
}

fn lent_again(n: &mut u8, map: &mut HashMap<u8, u8>) -> u8 {
    let found: &mut u8 = map.entry(1).or_default();
    let sum = Sum(1) + n + found;
    sum.0 + *n + *found
}

fn main() {
    let mut holder = Holder { odd: make(), all: vec![make()], cache: None };
    assert_eq!((by_any_road(&mut holder), chains(), holder.cached()), (23, 10, "a"));
    assert_eq!(never_returns(&make(), "a".into(), Some(1)), "a");
    assert_eq!(loans(&mut Vec::new()), 2);
    assert!(coercions(Some("a"), Box::new([1]), &"a".into(), true));
    assert!(packed(&mut Packed(0, 2), &[Packed(0, 1)]));
    assert_eq!(owners(vec![Rc::new(2)], Box::new(1.5)), Some(2));
    walk(extend(&mut Chain::End));
    assert_eq!(lent_again(&mut 1, &mut HashMap::new()), 3);
}
