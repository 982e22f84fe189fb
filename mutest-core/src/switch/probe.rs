//! Operator mutants for users' own types. Method lookup takes the real method where its bounds hold,
//! and otherwise goes on through `Deref` to one that reports the mutant as ill typed.
//!
//! Each method takes its site and variant only so that the command can read them back from the
//! deprecation warning, and so learn of ill-typed mutants that no test reaches.

use super::{shared_memory::Ending, state::end};
use std::{marker::PhantomData, ops};

/// The operand and result types of one site.
pub struct Types<L, R, Output>(Missing<L, R, Output>);

pub struct Missing<L, R, Output>(PhantomData<fn(L, R) -> Output>);

#[inline]
pub fn types<L, R, Output>(_: &L, _: &R) -> Types<L, R, Output> {
    Types(Missing(PhantomData))
}

impl<L, R, Output> Types<L, R, Output> {
    /// For operands that must not be evaluated: a call of [`types`] that never runs gives the types.
    pub const ANY: Self = Self(Missing(PhantomData));

    /// Ties `Output` to the original operator's result.
    pub fn result(&self, value: Output) -> Output {
        value
    }
}

impl<L, R, Output> ops::Deref for Types<L, R, Output> {
    type Target = Missing<L, R, Output>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

macro_rules! operators {
    ($($Operator:ident $method:ident $Assign:ident $assign:ident,)*) => {$(
        impl<L: ops::$Operator<R, Output = Output>, R, Output> Types<L, R, Output> {
            pub fn $method(&self, _site: u64, _variant: u8, left: L, right: R) -> Output {
                ops::$Operator::$method(left, right)
            }
        }

        impl<L: ops::$Assign<R>, R> Types<L, R, ()> {
            pub fn $assign(&self, _site: u64, _variant: u8, left: &mut L, right: R) {
                ops::$Assign::$assign(left, right)
            }
        }

        impl<L, R, Output> Missing<L, R, Output> {
            #[cfg_attr(mutest_command, deprecated = "mutest: ill typed")]
            pub fn $method(&self, _site: u64, _variant: u8, _: L, _: R) -> Output {
                end(Ending::IllTyped)
            }

            #[cfg_attr(mutest_command, deprecated = "mutest: ill typed")]
            pub fn $assign(&self, _site: u64, _variant: u8, _: &mut L, _: R) {
                end(Ending::IllTyped)
            }
        }
    )*};
}

operators! {
    Add add AddAssign add_assign,
    Sub sub SubAssign sub_assign,
    Mul mul MulAssign mul_assign,
    Div div DivAssign div_assign,
    Rem rem RemAssign rem_assign,
    BitAnd bitand BitAndAssign bitand_assign,
    BitOr bitor BitOrAssign bitor_assign,
    BitXor bitxor BitXorAssign bitxor_assign,
    Shl shl ShlAssign shl_assign,
    Shr shr ShrAssign shr_assign,
}

/// The command puts a call of this under each `cfg` condition, and the warning tells that it held.
#[cfg(mutest_command)]
#[deprecated = "mutest: built"]
pub const fn built(_file: u64, _condition: u64) {}
