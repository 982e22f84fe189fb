//! The types of the literals that the search varies.

use super::wire::{Reader, Wire};

/// A number is 16 bytes, and a text or list starts with its length. An option is a short list.
pub trait Input {
    fn read(from: &mut Reader) -> Self;
}

macro_rules! scalars {
    ($bits:ident: $($($type:ty),+ => $value:expr;)*) => {$($(
        impl Input for $type {
            fn read(from: &mut Reader) -> Self {
                let $bits = u128::from_le_bytes(from.array());
                $value
            }
        }
    )+)*};
}

scalars! { bits:
    u8, u16, u32, u64, usize, i8, i16, i32, i64, i128, isize => bits as Self;
    u128 => bits;
    f32 => f64::from_bits(bits as u64) as f32;
    f64 => f64::from_bits(bits as u64);
    bool => bits != 0;
    char => char::from_u32(bits as u32).unwrap_or_default();
}

/// Stands for a borrowed literal, which outlives its statement.
pub fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

/// Leaked, because a literal lives for ever. A process runs only one batch.
impl Input for &'static str {
    fn read(from: &mut Reader) -> Self {
        <String as Wire>::read(from).leak()
    }
}

impl<T: Input> Input for &'static T {
    fn read(from: &mut Reader) -> Self {
        leak(T::read(from))
    }
}

impl<T: Input> Input for &'static [T] {
    fn read(from: &mut Reader) -> Self {
        <Vec<T> as Input>::read(from).leak()
    }
}

impl<T: Input> Input for Vec<T> {
    fn read(from: &mut Reader) -> Self {
        (0..<u64 as Wire>::read(from)).map(|_| T::read(from)).collect()
    }
}

impl<T: Input> Input for Option<T> {
    fn read(from: &mut Reader) -> Self {
        <Vec<T> as Input>::read(from).pop()
    }
}

macro_rules! tuples {
    ($(($($part:ident)*))*) => {$(
        impl<$($part: Input),*> Input for ($($part,)*) {
            fn read(from: &mut Reader) -> Self {
                ($($part::read(from),)*)
            }
        }
    )*};
}

tuples!((A B) (A B C) (A B C D));
