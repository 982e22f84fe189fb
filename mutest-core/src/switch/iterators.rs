//! Sites in iterator chains.

use super::{
    branches::{begin, on},
    code::{Code, variant::ONLY},
    portion::Portion,
    scalar::{Kind, Operand, Scalar, operand},
    shared_memory::Ending,
    state::{chosen, end, hot, note},
    values::note_result,
};
use std::{iter::Sum, marker::PhantomData};

/// A probe for the receiver of `min`, `max`, `sum`, `take` and so on. Method lookup wraps an iterator that has
/// std's method, and otherwise goes on through `Deref` to methods that leave the receiver as it is.
pub struct Items<I>(Foreign, PhantomData<fn(I)>);

pub struct Foreign;

#[inline]
pub fn items<I>(_: &I) -> Items<I> {
    Items(Foreign, PhantomData)
}

impl<I> std::ops::Deref for Items<I> {
    type Target = Foreign;

    fn deref(&self) -> &Foreign {
        &self.0
    }
}

macro_rules! probes {
    ($($method:ident: $bound:path,)*) => {$(
        impl<I: $bound> Items<I> {
            pub fn $method(&self, key: u64, items: I) -> Switched<I> {
                Switched { key, items }
            }
        }

        impl Foreign {
            pub fn $method<I>(&self, key: u64, items: I) -> I {
                if on(key) { end(Ending::Unswitchable) } else { items }
            }
        }
    )*};
}

probes! {
    ordered: Iterator<Item: Ord>,
    summable: Iterator,
    portioned: Iterator,
    reversible: DoubleEndedIterator,
}

/// It has only the method that is called on it next.
pub struct Switched<I> {
    key: u64,
    items: I,
}

impl<I: Iterator> Switched<I> {
    /// Or the greatest, as the key and the switch say.
    pub fn min(self) -> Option<I::Item>
    where
        I::Item: Ord,
    {
        let Self { key, items } = self;
        let found = if (key as u8 == Code::Max as u8) != on(key) { items.max() } else { items.min() };
        if let (true, Some(item)) = (hot(key), &found) {
            note_result(key, operand!(item: I::Item));
        }
        found
    }

    pub fn max(self) -> Option<I::Item>
    where
        I::Item: Ord,
    {
        self.min()
    }

    /// Of all the items, or only of the greatest.
    #[inline]
    pub fn sum<S: Sum<I::Item>>(self) -> S {
        let Self { key, items } = self;
        if !hot(key) {
            return items.sum();
        }
        let tally = Tally { key, count: 0, greatest: Scalar::OTHER, differs: false };
        S::sum(Summed { items, mutated: begin(key) != 0, done: false, tally })
    }

    pub fn take(self, count: usize) -> Portion<I> {
        Portion::new(self.items, count, !on(self.key))
    }

    pub fn skip(self, count: usize) -> Portion<I> {
        Portion::new(self.items, count, on(self.key))
    }

    /// Or the items as they are.
    pub fn rev(self) -> Reversed<I> {
        Reversed { key: self.key, forwards: begin(self.key) != 0, taken: 0, items: self.items }
    }
}

struct Summed<I> {
    items: I,
    mutated: bool,
    done: bool,
    tally: Tally,
}

impl<I: Iterator> Iterator for Summed<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        let mut kept = None;
        while !self.done {
            let Some(item) = self.items.next() else {
                self.done = true;
                self.tally.finish();
                break;
            };
            let place = &item;
            let is_greatest = hot(self.tally.key) && self.tally.add(operand!(place: I::Item));
            if !self.mutated {
                return Some(item);
            }
            if is_greatest {
                kept = Some(item);
            }
        }
        kept
    }
}

struct Tally {
    key: u64,
    count: usize,
    greatest: Scalar,
    differs: bool,
}

impl Tally {
    #[inline(never)]
    fn add(&mut self, item: Operand) -> bool {
        let item = Scalar::read(item);
        if item.in_some || !(item.kind.is_integer() || item.kind == Kind::Duration) {
            note(self.key, |record| record.blind());
            match item.kind {
                _ if chosen(self.key) == 0 => return false,
                Kind::F32 | Kind::F64 => end(Ending::IllTyped),
                _ => end(Ending::Unswitchable),
            }
        }
        let is_greatest = self.count == 0 || item.order(self.greatest).is_some_and(|order| order.is_ge());
        let lesser = if is_greatest { std::mem::replace(&mut self.greatest, item) } else { item };
        self.differs |= lesser.bits != 0;
        self.count += 1;
        is_greatest
    }

    #[inline(never)]
    fn finish(&self) {
        note_count(self.key, self.count, self.differs);
    }
}

#[inline(never)]
fn note_count(key: u64, count: usize, differs: bool) {
    if hot(key) {
        note(key, |record| {
            record.unfinished -= 1;
            record.left.add(Scalar::new(Kind::Unsigned, 64, count as u128));
            record.mark(ONLY, differs);
        });
    }
}

#[derive(Clone, Debug)]
pub struct Reversed<I> {
    key: u64,
    forwards: bool,
    taken: usize,
    items: I,
}

impl<I: DoubleEndedIterator> Iterator for Reversed<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        let item = if self.forwards { self.items.next() } else { self.items.next_back() };
        // A second item shows that the order differs, and an earlier end that it does not.
        if self.taken < 2 {
            self.taken += usize::from(item.is_some());
            if self.taken == 2 || item.is_none() {
                note_count(self.key, self.taken, self.taken == 2);
                self.taken = 2;
            }
        }
        item
    }

    fn nth(&mut self, skipped: usize) -> Option<I::Item> {
        self.taken = 2;
        if self.forwards { self.items.nth(skipped) } else { self.items.nth_back(skipped) }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.items.size_hint()
    }
}

impl<I: DoubleEndedIterator> DoubleEndedIterator for Reversed<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        self.taken = 2;
        if self.forwards { self.items.next_back() } else { self.items.next() }
    }

    fn nth_back(&mut self, skipped: usize) -> Option<I::Item> {
        self.taken = 2;
        if self.forwards { self.items.nth_back(skipped) } else { self.items.nth(skipped) }
    }
}

impl<I: DoubleEndedIterator + ExactSizeIterator> ExactSizeIterator for Reversed<I> {}
