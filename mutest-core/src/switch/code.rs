/// What a site does. For an operator it also numbers the mutant that swaps that operator in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Code {
    Other,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    Min,
    Max,
    CheckedAdd,
    CheckedSub,
    SaturatingAdd,
    SaturatingSub,
    WrappingAdd,
    WrappingSub,
    Floor,
    Ceil,
    Not,
    Neg,
    /// The operand itself, in place of a unary operator.
    Keep,
    And,
    Or,
    /// A number that wraps when nudged, as a literal does once lints are capped.
    Literal,
    /// A number whose nudge is real arithmetic and may overflow.
    Constant,
    ExclusiveEnd,
    InclusiveEnd,
}

use Code::*;

const CODES: [Code; 36] = [
    Other,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    Min,
    Max,
    CheckedAdd,
    CheckedSub,
    SaturatingAdd,
    SaturatingSub,
    WrappingAdd,
    WrappingSub,
    Floor,
    Ceil,
    Not,
    Neg,
    Keep,
    And,
    Or,
    Literal,
    Constant,
    ExclusiveEnd,
    InclusiveEnd,
];

impl Code {
    /// Set in the key of a site that spells out its own mutants, for operands of any type.
    pub const OWN_ARMS: u64 = 0x80;

    pub fn of(key: u64) -> Self {
        CODES[(key & 0x7f) as usize]
    }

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
            Floor => &[Ceil],
            Ceil => &[Floor],
            Not | Neg => &[Keep],
            _ => &[],
        }
    }

    pub fn compares(self) -> bool {
        matches!(self, Eq | Ne | Lt | Le | Gt | Ge)
    }
}

/// The numbers of mutants that are not operator swaps. Each is a bit of a record's masks.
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
    pub const LEFT_UP: u8 = 40;
    pub const LEFT_DOWN: u8 = 41;
    pub const RIGHT_UP: u8 = 42;
    pub const RIGHT_DOWN: u8 = 43;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_gives_its_code_back() {
        for code in CODES {
            assert_eq!(Code::of(0xabcd00 | Code::OWN_ARMS | code as u64), code);
        }
    }
}
