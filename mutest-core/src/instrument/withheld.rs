//! Why a mutant is not made.

use super::{
    Options,
    analysis::{Role, Test, syntax::is_among},
};
use crate::mutant::Noise;

pub const COMPILE_TIME: &str = "it is evaluated at compile time";

pub const IN_MACRO_CALL: &str = "it is inside a macro call";
/// For the operators that have no code at the site.
pub const NEEDS_COPY: &str = "only a copy of its function can hold it";

#[derive(Clone, Copy, PartialEq)]
pub enum Withheld {
    /// No form of it is known to build, and to behave, as the edit would.
    Unsafe(&'static str),
    /// It would be safe for std's types, but nothing shows that these are std's.
    Unproven(&'static str),
    /// No switch can reach this code, so reports show it as not mutated.
    OutOfReach(&'static str),
    /// It would compile, but says little about the tests.
    Pointless(&'static str),
    Noise(Noise),
    /// It only looks like this noise. It is made, and numbered as if the rule were switched off.
    Spared(Noise),
}

impl Withheld {
    /// The first of these reasons that is not switched off. Noise is not worth judging by any means,
    /// so its rules come first.
    pub fn first(reasons: &[Self], options: &Options) -> Option<Self> {
        reasons
            .iter()
            .copied()
            .filter(|it| !it.is_off(options))
            .min_by_key(|it| !matches!(it, Self::Noise(_)))
    }

    fn is_off(&self, options: &Options) -> bool {
        match self {
            Self::Noise(rule) => options.allowed_noise.contains(rule),
            other => matches!(other, Self::Spared(_)),
        }
    }

    /// Whether it is no obstacle to a copy of the function that holds the edit.
    pub fn allows_copy(&self, options: &Options) -> bool {
        match self {
            Self::Pointless(_) => false,
            Self::Noise(_) => self.is_off(options),
            _ => self.reason() != COMPILE_TIME,
        }
    }

    /// Whether the mutant still takes its turn when namesakes are numbered for their ids. What a
    /// package shows of its types varies with other files, and must not move the ids in this one.
    pub fn keeps_its_number(&self) -> bool {
        matches!(self, Self::Unproven(_))
    }

    pub fn reason(self) -> &'static str {
        match self {
            Self::Unsafe(reason)
            | Self::Unproven(reason)
            | Self::OutOfReach(reason)
            | Self::Pointless(reason) => reason,
            Self::Noise(rule) | Self::Spared(rule) => rule.reason(),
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
pub fn noise_in(role: &Role) -> Option<Withheld> {
    const MESSAGES: &str = "expect expect_err context with_context panic_any";
    const HINTS: &str = "with_capacity with_capacity_in with_capacity_and_hasher reserve reserve_exact \
        try_reserve try_reserve_exact shrink_to";
    match role.argument_of.as_deref() {
        // A parser has an `expect` of its own.
        Some(callee) if is_among(callee, MESSAGES) && role.is_own_data => {
            Some(Withheld::Spared(Noise::Messages))
        }
        Some(callee) if is_among(callee, MESSAGES) => Some(Noise::Messages.into()),
        Some(_) if role.reserves_a_thing => Some(Withheld::Spared(Noise::Capacity)),
        Some(callee) if is_among(callee, HINTS) => Some(Noise::Capacity.into()),
        _ => (role.test == Some(Test::Logging)).then_some(Noise::Logging.into()),
    }
}
