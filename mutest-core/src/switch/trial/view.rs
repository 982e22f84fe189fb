//! The ways of looking at a result. Where its type lacks one, method lookup goes on to [`Opaque`].

use super::{
    state,
    wire::{Seen, Shown},
};
use std::{
    any::type_name,
    fmt::{self, Debug, Display, Write},
    ops::{Deref, DerefMut},
};

/// A longer text only costs time.
const MOST_BYTES: usize = 8_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    Debug,
    Display,
    /// The `Display` of an `Err`'s content.
    Error,
    /// The `Display` of what is in an `Ok` or a `Some`.
    Success,
    IsOk,
    IsSome,
    /// The type of an iterator's items.
    ItemType,
    /// The first [`View::MOST_ITEMS`] of an iterator.
    Items,
}

impl View {
    pub const MOST_ITEMS: usize = 16;
    /// The methods of [`Subject`] that take the views. The last uses the value up.
    pub const METHODS: [&str; 7] = ["debug", "display", "error", "success", "is_ok", "is_some", "items"];

    fn show(self, value: fmt::Arguments) {
        struct Short(String);
        impl Write for Short {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                if self.0.len() + text.len() > MOST_BYTES {
                    state().seen.is_too_long = true;
                    return Err(fmt::Error);
                }
                self.0.push_str(text);
                Ok(())
            }
        }
        let mut text = Short(String::new());
        if text.write_fmt(value).is_ok() {
            state().seen.views.push(Shown { view: self as u64, text: text.0 });
        }
    }
}

impl Seen {
    pub fn view(&self, view: View) -> Option<&str> {
        self.views.iter().find(|shown| shown.view == view as u64).map(|shown| &*shown.text)
    }

    /// Whether `other` differs in a word that stayed the same in the `repeats` of this run.
    pub(super) fn differs_from(&self, other: &Self, repeats: &[Self]) -> bool {
        fn words(seen: &Seen) -> Vec<&str> {
            seen.views.iter().flat_map(|shown| shown.text.split([' ', ',', '(', ')'])).collect()
        }
        if !self.panic.is_empty() || !other.panic.is_empty() {
            return self.panic.first().map(|it| &it.message) != other.panic.first().map(|it| &it.message);
        }
        if repeats.is_empty() {
            return self != other;
        }
        let (own, others) = (words(self), words(other));
        let repeats = Vec::from_iter(repeats.iter().map(words));
        let is_steady = |at: usize| repeats.iter().all(|repeat| repeat.get(at) == own.get(at));
        (0..=own.len()).any(|at| own.get(at) != others.get(at) && is_steady(at))
    }
}

/// The result of a sketch.
pub struct Subject<T>(T, Opaque);

impl<T> Subject<T> {
    pub fn of(value: T) -> Self {
        state().seen.type_name = type_name::<T>().into();
        Self(value, Opaque)
    }
}

impl<'a, T: ?Sized> Subject<&'a T> {
    /// For a place, which a test would not borrow.
    pub fn at(place: &'a T) -> Self {
        state().seen.type_name = type_name::<T>().into();
        Self(place, Opaque)
    }
}

impl<T: Debug> Subject<T> {
    pub fn debug(&mut self) {
        View::Debug.show(format_args!("{:?}", self.0));
    }
}

impl<T: Display> Subject<T> {
    pub fn display(&mut self) {
        View::Display.show(format_args!("{}", self.0));
    }
}

impl<T: Iterator<Item: Debug>> Subject<T> {
    pub fn items(&mut self) {
        let items: Vec<_> = self.0.by_ref().take(View::MOST_ITEMS).collect();
        View::ItemType.show(format_args!("{}", type_name::<T::Item>()));
        View::Items.show(format_args!("{items:?}"));
    }
}

impl<T, E: Display> Subject<Result<T, E>> {
    pub fn error(&mut self) {
        if let Err(error) = &self.0 {
            View::Error.show(format_args!("{error}"));
        }
    }
}

impl<T: Display, E> Subject<Result<T, E>> {
    pub fn success(&mut self) {
        if let Ok(value) = &self.0 {
            View::Success.show(format_args!("{value}"));
        }
    }
}

impl<T: Display> Subject<Option<T>> {
    pub fn success(&mut self) {
        if let Some(value) = &self.0 {
            View::Success.show(format_args!("{value}"));
        }
    }
}

impl<T, E> Subject<Result<T, E>> {
    pub fn is_ok(&mut self) {
        View::IsOk.show(format_args!("{}", self.0.is_ok()));
    }
}

impl<T> Subject<Option<T>> {
    pub fn is_some(&mut self) {
        View::IsSome.show(format_args!("{}", self.0.is_some()));
    }
}

pub struct Opaque;

impl Opaque {
    pub fn debug(&mut self) {}
    pub fn display(&mut self) {}
    pub fn items(&mut self) {}
    pub fn error(&mut self) {}
    pub fn success(&mut self) {}
    pub fn is_ok(&mut self) {}
    pub fn is_some(&mut self) {}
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

#[cfg(test)]
mod tests {
    use super::{super::wire::Panic, *};

    #[test]
    fn panics_differ_by_their_messages_alone() {
        let panic = |message: &str, place: &str| Seen {
            panic: vec![Panic { message: message.into(), is_in_subject: true, places: vec![place.into()] }],
            ..Seen::default()
        };
        assert!(!panic("full", "a.rs:1").differs_from(&panic("full", "b.rs:2"), &[]));
        assert!(panic("full", "a.rs:1").differs_from(&panic("empty", "a.rs:1"), &[]));
        assert!(Seen::default().differs_from(&panic("full", "a.rs:1"), &[Seen::default()]));
    }

    #[test]
    fn a_word_that_changes_by_itself_is_no_difference() {
        let seen = |text: &str| Seen { views: vec![Shown { view: 0, text: text.into() }], ..Seen::default() };
        let original = seen("Order(7, 12:00:01)");
        let repeats = [original.clone(), seen("Order(7, 12:00:02)")];
        assert!(!original.differs_from(&seen("Order(7, 12:00:03)"), &repeats));
        assert!(original.differs_from(&seen("Order(8, 12:00:03)"), &repeats));
    }
}
