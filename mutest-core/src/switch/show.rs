//! Writes a value as text, in runs that give no verdict. Method lookup takes `Debug` where the type has
//! it, and otherwise goes on through `Deref` to what the switch can read by itself.

use super::{
    call_log::Logged,
    record::Sample,
    scalar::{Kind, Operand, Scalar, operand},
};
use std::{
    fmt::{self, Debug, Write},
    marker::PhantomData,
};

const MOST_BYTES: usize = 2000;

#[derive(Default)]
pub struct Text {
    pub(super) text: String,
    /// Two values with this same text may still differ.
    pub(super) is_partial: bool,
}

impl Write for Text {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for character in text.chars() {
            if self.text.len() >= MOST_BYTES {
                self.is_partial = true;
                return Err(fmt::Error);
            }
            // The log of calls keeps control characters for itself.
            self.text.push(if character.is_control() { '\u{fffd}' } else { character });
        }
        Ok(())
    }
}

impl Text {
    /// One of the public fields of a struct that has no `Debug`.
    pub fn field<T: ?Sized>(&mut self, opening: &str, value: &T, show: Show<T>) {
        self.is_partial = true;
        self.put(opening);
        show(value, self);
    }

    pub fn put(&mut self, text: &str) {
        _ = self.write_str(text);
    }

    #[inline(never)]
    fn debug(&mut self, value: &dyn Debug) {
        self.is_partial |= write!(self, "{value:?}").is_err();
    }

    #[inline(never)]
    pub(super) fn scalar(&mut self, value: Operand) {
        let value = Scalar::read(value);
        self.is_partial |= matches!(value.kind, Kind::Other | Kind::Text);
        _ = if value.kind == Kind::Other {
            self.write_str("_")
        } else {
            write!(self, "{}", Sample::of(value))
        };
    }
}

pub type Show<T> = fn(&T, &mut Text);

pub struct Of<T: ?Sized>(InPart<T>);

/// For a `Result` whose error has no `Debug`.
pub struct InPart<T: ?Sized>(WithoutDebug<T>);

pub struct WithoutDebug<T: ?Sized>(PhantomData<Show<T>>);

impl<T: ?Sized> Of<T> {
    pub const PROBE: Self = Self(InPart(WithoutDebug(PhantomData)));
}

pub fn of<T: ?Sized>(_: &T) -> Of<T> {
    Of::PROBE
}

impl<T: Debug + ?Sized> Of<T> {
    pub fn show(&self) -> Show<T> {
        |value, text| text.debug(&value)
    }

    pub fn show_or(&self, _fields: Show<T>) -> Show<T> {
        self.show()
    }
}

impl<T: ?Sized> std::ops::Deref for Of<T> {
    type Target = InPart<T>;

    fn deref(&self) -> &InPart<T> {
        &self.0
    }
}

impl<T: Debug, E> InPart<Result<T, E>> {
    pub fn show(&self) -> Show<Result<T, E>> {
        |result, text| match result {
            Ok(value) => text.debug(&Ok::<_, ()>(value)),
            Err(_) => {
                text.is_partial = true;
                text.put(Logged::SOME_ERROR);
            }
        }
    }
}

impl<T: ?Sized> std::ops::Deref for InPart<T> {
    type Target = WithoutDebug<T>;

    fn deref(&self) -> &WithoutDebug<T> {
        &self.0
    }
}

impl<T: ?Sized> WithoutDebug<T> {
    pub fn show(&self) -> Show<T> {
        |value, text| text.scalar(operand!(value: T))
    }

    pub fn show_or(&self, fields: Show<T>) -> Show<T> {
        fields
    }
}
