//! The one type that a function returning `impl Iterator` gives, with or without its body.

use std::{
    cmp::Ordering,
    iter::{Product, Sum},
};

pub enum Replaced<I: Iterator> {
    Original(I),
    Empty,
    Once(fn() -> I::Item),
}

impl<I: Iterator> Replaced<I> {
    /// What is left of a replacement.
    fn rest(&mut self) -> std::option::IntoIter<I::Item> {
        let item =
            if let Self::Once(make) = std::mem::replace(self, Self::Empty) { Some(make()) } else { None };
        item.into_iter()
    }
}

/// The original may have its own version of any method, and callers must still get that one.
macro_rules! delegate {
    ($($method:ident[$($generics:tt)*]($($argument:ident: $type:ty),*) -> $result:ty $(where [$($bounds:tt)*])?;)*) => {$(
        fn $method<$($generics)*>(self, $($argument: $type),*) -> $result $(where $($bounds)*)? {
            match self {
                Self::Original(items) => items.$method($($argument),*),
                mut other => other.rest().$method($($argument),*),
            }
        }
    )*};
    (&mut $($method:ident[$($generics:tt)*]($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        fn $method<$($generics)*>(&mut self, $($argument: $type),*) -> $result {
            match self {
                Self::Original(items) => items.$method($($argument),*),
                other => other.rest().$method($($argument),*),
            }
        }
    )*};
}

impl<T, I: Iterator<Item = T>> Iterator for Replaced<I> {
    type Item = T;

    fn size_hint(&self) -> (usize, Option<usize>) {
        match self {
            Self::Original(items) => items.size_hint(),
            Self::Empty => (0, Some(0)),
            Self::Once(_) => (1, Some(1)),
        }
    }

    delegate! { &mut
        next[]() -> Option<T>;
        nth[](skipped: usize) -> Option<T>;
        all[F: FnMut(T) -> bool](test: F) -> bool;
        any[F: FnMut(T) -> bool](test: F) -> bool;
        find[F: FnMut(&T) -> bool](test: F) -> Option<T>;
        find_map[B, F: FnMut(T) -> Option<B>](pick: F) -> Option<B>;
        position[F: FnMut(T) -> bool](test: F) -> Option<usize>;
    }

    delegate! {
        count[]() -> usize;
        last[]() -> Option<T>;
        for_each[F: FnMut(T)](action: F) -> ();
        fold[B, F: FnMut(B, T) -> B](start: B, step: F) -> B;
        reduce[F: FnMut(T, T) -> T](step: F) -> Option<T>;
        collect[B: FromIterator<T>]() -> B;
        partition[B: Default + Extend<T>, F: FnMut(&T) -> bool](test: F) -> (B, B);
        sum[S: Sum<T>]() -> S;
        product[P: Product<T>]() -> P;
        min[]() -> Option<T> where [T: Ord];
        max[]() -> Option<T> where [T: Ord];
        min_by[F: FnMut(&T, &T) -> Ordering](compare: F) -> Option<T>;
        max_by[F: FnMut(&T, &T) -> Ordering](compare: F) -> Option<T>;
        min_by_key[B: Ord, F: FnMut(&T) -> B](key: F) -> Option<T>;
        max_by_key[B: Ord, F: FnMut(&T) -> B](key: F) -> Option<T>;
        is_sorted[]() -> bool where [T: PartialOrd];
    }
}
