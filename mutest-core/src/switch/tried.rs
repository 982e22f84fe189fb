//! Sites at a `?`. The value's default is probed like an operator: without one, the mutant is ill typed.

use super::{
    code::variant::ONLY,
    scalar::{Kind, Scalar, discriminant_of, variant_of},
    shared_memory::Ending,
    state::{chosen, end, hot, note},
};
use std::marker::PhantomData;

pub trait WithDefault {
    fn has_failed(&self) -> bool;
    fn with_default() -> Self;
}

impl<T: Default, E> WithDefault for Result<T, E> {
    fn has_failed(&self) -> bool {
        self.is_err()
    }

    fn with_default() -> Self {
        Ok(T::default())
    }
}

impl<T: Default> WithDefault for Option<T> {
    fn has_failed(&self) -> bool {
        self.is_none()
    }

    fn with_default() -> Self {
        Some(T::default())
    }
}

pub struct Of<R>(Missing<R>);

pub struct Missing<R>(PhantomData<fn(R) -> R>);

#[inline]
pub fn of<R>(_: &R) -> Of<R> {
    Of(Missing(PhantomData))
}

impl<R: WithDefault> Of<R> {
    pub fn swallow(&self, key: u64, _variant: u8, tried: R) -> R {
        let has_failed = tried.has_failed();
        if hot(key) && note_outcome(key, Some(has_failed)) && has_failed { R::with_default() } else { tried }
    }
}

impl<R> std::ops::Deref for Of<R> {
    type Target = Missing<R>;

    fn deref(&self) -> &Missing<R> {
        &self.0
    }
}

impl<R> Missing<R> {
    #[cfg_attr(mutest_command, deprecated = "mutest: ill typed")]
    pub fn swallow(&self, key: u64, _variant: u8, tried: R) -> R {
        if hot(key) && note_outcome(key, None) {
            end(Ending::IllTyped);
        }
        tried
    }
}

/// Whether the statement `tried?;` is to go on whatever `tried` is.
#[inline]
pub fn is_ignored<R>(key: u64, tried: &R) -> bool {
    hot(key) && note_variant(key, std::any::type_name::<R>(), discriminant_of(tried))
}

/// Only notes whether `tried` has failed. A copy of the function holds the mutant.
#[inline]
pub fn observe<R>(key: u64, tried: &R) {
    is_ignored(key, tried);
}

#[inline(never)]
fn note_variant(key: u64, type_name: &str, discriminant: isize) -> bool {
    const ERR: u128 = 2;
    let variant = variant_of(type_name, discriminant);
    note_outcome(
        key,
        (variant.kind != Kind::Other).then_some(variant.kind == Kind::Nothing || variant.bits == ERR),
    )
}

/// Gives whether the mutant is on.
#[inline(never)]
fn note_outcome(key: u64, has_failed: Option<bool>) -> bool {
    note(key, |record| match has_failed {
        Some(has_failed) => {
            record.left.add(Scalar::flag(!has_failed));
            record.mark(ONLY, has_failed);
        }
        None => record.blind(),
    });
    chosen(key) != 0
}
