macro_rules! codes {
    ($($(#[$doc:meta])* $code:ident)*) => {
        /// What a site does. Its key has room for 128 of these.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        pub enum Code { $($(#[$doc])* $code),* }

        impl Code { pub const ALL: &[Self] = &[$($code),*]; }
    };
}

codes! {
    Other Eq Ne Lt Le Gt Ge Add Sub Mul Div Rem BitAnd BitOr BitXor Shl Shr And Or
    Min Max CheckedAdd CheckedSub SaturatingAdd SaturatingSub WrappingAdd WrappingSub Floor Ceil
    StartsWith EndsWith Not Neg
    /// The operand itself, in place of a unary operator.
    Keep
    /// A number that wraps when nudged, as a literal does once lints are capped.
    Literal
    /// A number whose nudge is real arithmetic and may overflow.
    Constant
    ExclusiveEnd InclusiveEnd
}

use Code::*;

impl Code {
    /// Set in the key of a site that spells out its own mutants, for operands of any type.
    pub const OWN_ARMS: u8 = 0x80;

    pub fn of(key: u64) -> Self {
        Self::ALL[(key & 0x7f) as usize]
    }

    /// What it is swapped for, as variants 1, 2 and so on.
    pub fn alternatives(self) -> &'static [Code] {
        match self {
            Eq => &[Ne],
            Ne => &[Eq],
            Lt => &[Le, Ge, Eq, Gt],
            Gt => &[Ge, Le, Eq, Lt],
            Le => &[Lt, Gt],
            Ge => &[Gt, Lt],
            Add => &[Sub, Mul],
            Sub | Mul => &[Add, Div],
            Div => &[Rem, Mul],
            Rem => &[Div, Add],
            BitAnd => &[BitOr, BitXor],
            BitOr => &[BitAnd, BitXor],
            BitXor => &[BitOr, BitAnd],
            Shl => &[Shr],
            Shr => &[Shl],
            Min => &[Max],
            Max => &[Min],
            CheckedAdd => &[CheckedSub],
            CheckedSub => &[CheckedAdd],
            SaturatingAdd => &[SaturatingSub],
            SaturatingSub => &[SaturatingAdd],
            WrappingAdd => &[WrappingSub],
            WrappingSub => &[WrappingAdd],
            StartsWith => &[EndsWith],
            EndsWith => &[StartsWith],
            Floor => &[Ceil],
            Ceil => &[Floor],
            Not | Neg => &[Keep],
            _ => &[],
        }
    }

    /// Zero is the operator itself.
    #[inline(always)]
    pub fn variant(self, variant: u8) -> Self {
        if variant == 0 { self } else { self.alternatives()[usize::from(variant) - 1] }
    }

    pub fn is_arithmetic(self) -> bool {
        matches!(self, Add | Sub | Mul | Div | Rem | BitAnd | BitOr | BitXor | Shl | Shr)
    }

    pub fn compares(self) -> bool {
        matches!(self, Eq | Ne | Lt | Le | Gt | Ge)
    }
}

/// Each site numbers its own mutants from 1, and a number is a bit of a record's masks.
pub mod variant {
    /// The one mutant of a site that has no other.
    pub const ONLY: u8 = 1;
    pub const UP: u8 = 1;
    pub const DOWN: u8 = 2;
    pub const NEGATED: u8 = 3;
    pub const TRUE: u8 = 1;
    pub const FALSE: u8 = 2;
    pub const SWAP: u8 = 1;
    pub const LEFT_ALONE: u8 = 2;
    pub const RIGHT_ALONE: u8 = 3;
    /// These are never switched on: they record what a nudged operand would do to its operator.
    pub const LEFT_UP: u8 = 60;
    pub const LEFT_DOWN: u8 = 61;
    pub const RIGHT_UP: u8 = 62;
    pub const RIGHT_DOWN: u8 = 63;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_gives_its_code_back() {
        for &code in Code::ALL {
            assert_eq!(Code::of(0xabcd00 | u64::from(Code::OWN_ARMS | code as u8)), code);
        }
    }
}
