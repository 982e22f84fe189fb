//! The ways of looking at a result. Where its type lacks one, method lookup goes on to [`Opaque`].

use super::{Trial, wire::Seen};
use std::{
    any::type_name,
    fmt::{self, Debug, Display, Write},
    ops::{Deref, DerefMut},
};

/// A longer expected value would not be read.
const MOST_BYTES: usize = 240;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum View {
    Debug,
    Display,
    /// The first [`View::MOST_ITEMS`] of an iterator.
    Items,
    /// The `Display` of an `Err`'s content.
    Error,
    /// The `Display` of an `Ok`'s content.
    Success,
    IsOk,
    IsSome,
}

impl View {
    pub const ALL: [Self; 7] =
        [Self::Debug, Self::Display, Self::Items, Self::Error, Self::Success, Self::IsOk, Self::IsSome];
    pub const MOST_ITEMS: usize = 16;

    /// The method of [`Subject`] that takes this view.
    pub fn method(self) -> &'static str {
        ["debug", "display", "items", "error", "success", "is_ok", "is_some"][self as usize]
    }
}

impl Trial<'_> {
    fn see(&mut self, value: fmt::Arguments, type_name: &str) {
        struct Short(String);
        impl Write for Short {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                let fits = self.0.len() + text.len() <= MOST_BYTES;
                fits.then(|| self.0.push_str(text)).ok_or(fmt::Error)
            }
        }
        let mut text = Short(String::new());
        self.seen = match text.write_fmt(value) {
            Ok(()) => Seen::Value { text: text.0, type_name: type_name.into() },
            Err(_) => Seen::Unfit,
        };
    }

    fn see_text(&mut self, value: Option<&dyn Display>) {
        match value {
            Some(value) => self.see(format_args!("{value}"), "str"),
            None => self.seen = Seen::Unfit,
        }
    }
}

/// The result of a sketch.
pub struct Subject<T>(T, Opaque);

impl<T> Subject<T> {
    pub fn of(value: T) -> Self {
        Self(value, Opaque)
    }
}

impl<T: Debug> Subject<T> {
    pub fn debug(&mut self, trial: &mut Trial) {
        trial.see(format_args!("{:?}", self.0), type_name::<T>());
    }
}

impl<T: Display> Subject<T> {
    pub fn display(&mut self, trial: &mut Trial) {
        trial.see_text(Some(&self.0));
    }
}

impl<T: Iterator<Item: Debug>> Subject<T> {
    pub fn items(&mut self, trial: &mut Trial) {
        let items: Vec<_> = self.0.by_ref().take(View::MOST_ITEMS).collect();
        trial.see(format_args!("{items:?}"), type_name::<Vec<T::Item>>());
    }
}

impl<T, E: Display> Subject<Result<T, E>> {
    pub fn error(&mut self, trial: &mut Trial) {
        trial.see_text(self.0.as_ref().err().map(|error| error as _));
    }
}

impl<T: Display, E> Subject<Result<T, E>> {
    pub fn success(&mut self, trial: &mut Trial) {
        trial.see_text(self.0.as_ref().ok().map(|value| value as _));
    }
}

impl<T, E> Subject<Result<T, E>> {
    pub fn is_ok(&mut self, trial: &mut Trial) {
        trial.see(format_args!("{}", self.0.is_ok()), "bool");
    }
}

impl<T> Subject<Option<T>> {
    pub fn is_some(&mut self, trial: &mut Trial) {
        trial.see(format_args!("{}", self.0.is_some()), "bool");
    }
}

pub struct Opaque;

impl Opaque {
    pub fn debug(&mut self, _: &mut Trial) {}
    pub fn display(&mut self, _: &mut Trial) {}
    pub fn items(&mut self, _: &mut Trial) {}
    pub fn error(&mut self, _: &mut Trial) {}
    pub fn success(&mut self, _: &mut Trial) {}
    pub fn is_ok(&mut self, _: &mut Trial) {}
    pub fn is_some(&mut self, _: &mut Trial) {}
}

impl<T> Deref for Subject<T> {
    type Target = Opaque;

    fn deref(&self) -> &Opaque {
        &self.1
    }
}

impl<T> DerefMut for Subject<T> {
    fn deref_mut(&mut self) -> &mut Opaque {
        &mut self.1
    }
}
