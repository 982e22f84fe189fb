//! `take` and `skip`, each of which can stand for the other.

use std::iter::{FusedIterator, Skip, Take};

#[derive(Clone, Debug)]
pub enum Portion<I> {
    Start(Take<I>),
    Rest(Skip<I>),
}

impl<I: Iterator> Portion<I> {
    pub(super) fn new(items: I, count: usize, is_start: bool) -> Self {
        if is_start { Self::Start(items.take(count)) } else { Self::Rest(items.skip(count)) }
    }
}

macro_rules! forward {
    ($portion:expr, $method:ident($($argument:expr),*)) => {
        match $portion {
            Portion::Start(items) => items.$method($($argument),*),
            Portion::Rest(items) => items.$method($($argument),*),
        }
    };
}

// These are the methods that std's two adapters do not leave to `next`.
impl<I: Iterator> Iterator for Portion<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        forward!(self, next())
    }

    fn nth(&mut self, skipped: usize) -> Option<I::Item> {
        forward!(self, nth(skipped))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        forward!(self, size_hint())
    }

    fn count(self) -> usize {
        forward!(self, count())
    }

    fn last(self) -> Option<I::Item> {
        forward!(self, last())
    }

    fn fold<B, F: FnMut(B, I::Item) -> B>(self, first: B, step: F) -> B {
        forward!(self, fold(first, step))
    }
}

impl<I: DoubleEndedIterator + ExactSizeIterator> DoubleEndedIterator for Portion<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        forward!(self, next_back())
    }

    fn nth_back(&mut self, skipped: usize) -> Option<I::Item> {
        forward!(self, nth_back(skipped))
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for Portion<I> {}

impl<I: FusedIterator> FusedIterator for Portion<I> {}
