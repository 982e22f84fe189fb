//! Replacement values for function bodies. A maker is a type, such as `InOk<Single<One>>`, and is
//! probed like an operator: where it cannot make the return type, the mutant is ill typed.

use super::{shared_memory::Ending, state::end};
use std::{
    borrow::Cow,
    cell::{Cell, RefCell},
    marker::PhantomData,
    num::NonZero,
    rc::Rc,
    sync::{Arc, Mutex},
};

pub struct Of<Maker, T>(Missing<T>, PhantomData<Maker>);

pub struct Missing<T>(PhantomData<fn() -> T>);

impl<Maker, T> Of<Maker, T> {
    pub const PROBE: Self = Self(Missing(PhantomData), PhantomData);
}

impl<Maker: Make<T>, T> Of<Maker, T> {
    pub fn make(&self, _site: u64, _variant: u8) -> T {
        Maker::make()
    }
}

impl<Maker, T> std::ops::Deref for Of<Maker, T> {
    type Target = Missing<T>;

    fn deref(&self) -> &Missing<T> {
        &self.0
    }
}

impl<T> Missing<T> {
    #[cfg_attr(mutest_command, deprecated = "mutest: ill typed")]
    pub fn make(&self, _site: u64, _variant: u8) -> T {
        end(Ending::IllTyped)
    }
}

pub trait Make<T> {
    fn make() -> T;
}

/// The default value, which is also how zero, `false`, `None` and empty collections are made.
pub struct Blank;
pub struct One;
pub struct MinusOne;
pub struct Word;
pub struct InSome<Maker>(Maker);
pub struct InOk<Maker>(Maker);
pub struct Single<Maker>(Maker);
pub struct Wrapped<Maker>(Maker);
pub struct Leaked<Maker>(Maker);
pub struct Repeated<Maker>(Maker);
pub struct Borrowed<Maker>(Maker);
pub struct Owned<Maker>(Maker);

macro_rules! makers {
    ($([$($parameters:tt)*] $maker:ty => $made:ty = $value:expr;)*) => {$(
        impl<$($parameters)*> Make<$made> for $maker {
            fn make() -> $made {
                $value
            }
        }
    )*};
}

makers! {
    [T: Default] Blank => T = T::default();
    [] One => bool = true;
    [] One => f32 = 1.0;
    [] One => f64 = 1.0;
    [] MinusOne => f32 = -1.0;
    [] MinusOne => f64 = -1.0;
    ['a] Word => &'a str = "xyzzy";
    [] Word => String = "xyzzy".into();
    [T, V: Make<T>] InSome<V> => Option<T> = Some(V::make());
    [T, E, V: Make<T>] InOk<V> => Result<T, E> = Ok(V::make());
    [C: IntoIterator + FromIterator<C::Item>, V: Make<C::Item>] Single<V> => C = C::from_iter([V::make()]);
    [T, V: Make<T>] Wrapped<V> => Box<T> = Box::new(V::make());
    [T, V: Make<T>] Wrapped<V> => Rc<T> = Rc::new(V::make());
    [T, V: Make<T>] Wrapped<V> => Arc<T> = Arc::new(V::make());
    [T, V: Make<T>] Wrapped<V> => Cell<T> = Cell::new(V::make());
    [T, V: Make<T>] Wrapped<V> => RefCell<T> = RefCell::new(V::make());
    [T, V: Make<T>] Wrapped<V> => Mutex<T> = Mutex::new(V::make());
    ['a, T, V: Make<T>] Leaked<V> => &'a T = Box::leak(Box::new(V::make()));
    ['a, T, V: Make<T>] Leaked<V> => &'a mut T = Box::leak(Box::new(V::make()));
    ['a, T, V: Make<T>] Leaked<V> => &'a [T] = vec![V::make()].leak();
    ['a, T, V: Make<T>] Leaked<V> => &'a mut [T] = vec![V::make()].leak();
    [T: Copy, V: Make<T>, const N: usize] Repeated<V> => [T; N] = [V::make(); N];
    ['a, T: ToOwned + ?Sized, V: Make<&'a T>] Borrowed<V> => Cow<'a, T> = Cow::Borrowed(V::make());
    ['a, T: ToOwned + ?Sized, V: Make<T::Owned>] Owned<V> => Cow<'a, T> = Cow::Owned(V::make());
    [A, U: Make<A>] (U,) => (A,) = (U::make(),);
    [A, B, U: Make<A>, V: Make<B>] (U, V) => (A, B) = (U::make(), V::make());
    [A, B, C, U: Make<A>, V: Make<B>, W: Make<C>] (U, V, W) => (A, B, C) = (U::make(), V::make(), W::make());
    [A, B, C, D, U: Make<A>, V: Make<B>, W: Make<C>, X: Make<D>] (U, V, W, X) => (A, B, C, D) =
        (U::make(), V::make(), W::make(), X::make());
}

macro_rules! integers {
    ($maker:ty, $value:literal, $($number:ty)*) => {
        makers! {$(
            [] $maker => $number = $value;
            [] $maker => NonZero<$number> = NonZero::new($value).unwrap();
        )*}
    };
}

integers!(One, 1, u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
integers!(MinusOne, -1, i8 i16 i32 i64 i128 isize);
