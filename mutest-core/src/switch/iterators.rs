//! Sites in iterator chains.

use super::{
    board::Ending,
    branches::{begin, on},
    code::{Code, variant::ONLY},
    scalar::{Kind, Operand, Scalar, operand},
    state::{chosen, end, hot, note},
    values::note_result,
};

/// `items.min()` or `items.max()`, as the key says.
pub fn extreme<I: Iterator<Item: Ord>>(key: u64, items: I) -> Option<I::Item> {
    let found = if (key as u8 == Code::Max as u8) != on(key) { items.max() } else { items.min() };
    if let (true, Some(item)) = (hot(key), &found) {
        note_result(key, operand!(item: I::Item));
    }
    found
}

/// The items of a `sum()`, or only the greatest of them.
pub fn summed<I: Iterator>(key: u64, items: I) -> Summed<I> {
    let mutated = begin(key) != 0;
    Summed {
        items,
        mutated,
        done: false,
        tally: Tally { key, count: 0, greatest: Scalar::OTHER, differs: false },
    }
}

pub struct Summed<I> {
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

/// `items.rev()`, or the items as they are.
pub fn reversed<I: DoubleEndedIterator>(key: u64, items: I) -> Reversed<I> {
    Reversed { key, forwards: begin(key) != 0, taken: 0, items }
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
}

impl<I: DoubleEndedIterator + ExactSizeIterator> ExactSizeIterator for Reversed<I> {}

/// The one type that a function returning `impl Iterator` gives, with or without its body.
pub enum Replaced<I: Iterator> {
    Original(I),
    Empty,
    Once(fn() -> I::Item),
}

impl<I: Iterator> Iterator for Replaced<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        match *self {
            Self::Original(ref mut items) => items.next(),
            Self::Empty => None,
            Self::Once(make) => {
                *self = Self::Empty;
                Some(make())
            }
        }
    }

    fn nth(&mut self, skipped: usize) -> Option<I::Item> {
        match self {
            Self::Original(items) => items.nth(skipped),
            _ => self.next().filter(|_| skipped == 0),
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        match self {
            Self::Original(items) => items.size_hint(),
            Self::Empty => (0, Some(0)),
            Self::Once(_) => (1, Some(1)),
        }
    }
}
