//! The holes of a sketch, and the types of the literals that fill them.

use super::{
    state,
    wire::{Reader, Wire},
};
use std::{any::type_name, marker::PhantomData, str::FromStr};

/// Stands where a literal stood.
pub struct Hole<T>(PhantomData<fn() -> T>);

impl<T> Copy for Hole<T> {}

impl<T> Clone for Hole<T> {
    fn clone(&self) -> Self {
        *self
    }
}

/// The literal is given so that its type is inferred as before. A closure can borrow the hole for ever.
pub fn hole<'a, T: Input>(_literal: T) -> &'a Hole<T> {
    state().types.iter_mut().for_each(|types| types.push(type_name::<T>().into()));
    leak(Hole(PhantomData))
}

pub fn read<T: Input>(_: Hole<T>, key: u64) -> T {
    let state = state();
    let filling = state.input.iter().find(|filling| filling.key == key);
    T::read(&mut Reader(filling.map_or(&[], |filling| &filling.bytes)))
}

/// Which way a choice is to take.
pub fn pick(key: u64) -> usize {
    read(Hole(PhantomData), key)
}

/// A number that a macro makes, such as a decimal. As long as it is the same, it keeps its scale.
pub fn number_like<T: FromStr>(written: T, value_written: f64, value: f64) -> T {
    if value == value_written {
        return written;
    }
    value.to_string().parse().unwrap_or_else(|_| panic!("the type has no such number"))
}

/// For a crate whose prelude lacks it.
pub fn list<T>() -> Vec<T> {
    Vec::new()
}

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

/// Stands for a borrowed value, which must outlive the branch that makes it.
pub fn leak<'a, T>(value: T) -> &'a T {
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
