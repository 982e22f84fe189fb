//! Why a mutant is not made.

use super::{
    Options,
    analysis::{Role, Test, syntax::is_among},
};
use crate::mutant::Noise;

pub const COMPILE_TIME: &str = "it is evaluated at compile time";

#[derive(Clone, Copy, PartialEq)]
pub enum Withheld {
    /// No form of it is known to build, and to behave, as the edit would.
    Unsafe(&'static str),
    /// No switch can reach this code, so reports show it as not mutated.
    OutOfReach(&'static str),
    Noise(Noise),
}

impl Withheld {
    /// The first of these reasons that is not switched off.
    pub fn first(reasons: &[Self], options: &Options) -> Option<Self> {
        reasons
            .iter()
            .copied()
            .find(|it| !matches!(it, Self::Noise(rule) if options.allowed_noise.contains(rule)))
    }

    pub fn reason(self) -> &'static str {
        match self {
            Self::Unsafe(reason) | Self::OutOfReach(reason) => reason,
            Self::Noise(rule) => rule.reason(),
        }
    }
}

impl From<&'static str> for Withheld {
    fn from(reason: &'static str) -> Self {
        Self::Unsafe(reason)
    }
}

impl From<Noise> for Withheld {
    fn from(rule: Noise) -> Self {
        Self::Noise(rule)
    }
}

/// The rule that covers an expression in this role, and all that is in it.
pub fn noise_in(role: &Role) -> Option<Noise> {
    const MESSAGES: &str = "expect expect_err context with_context panic_any";
    const HINTS: &str = "with_capacity with_capacity_in with_capacity_and_hasher reserve reserve_exact \
        try_reserve try_reserve_exact shrink_to";
    match role.argument_of.as_deref() {
        Some(callee) if is_among(callee, MESSAGES) => Some(Noise::Messages),
        Some(callee) if is_among(callee, HINTS) => Some(Noise::Capacity),
        _ => (role.test == Some(Test::Logging)).then_some(Noise::Logging),
    }
}
