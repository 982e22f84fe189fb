//! Binary operators: how they are spelt, and how tightly they bind.

use crate::switch::Code;
use syn::BinOp;

pub fn assigns(op: BinOp) -> bool {
    use BinOp::*;
    matches!(op, AddAssign(_) | SubAssign(_) | MulAssign(_) | DivAssign(_) | RemAssign(_))
        || matches!(op, BitXorAssign(_) | BitAndAssign(_) | BitOrAssign(_) | ShlAssign(_) | ShrAssign(_))
}

pub fn compares(operator: BinOp) -> bool {
    code_of(operator).compares()
}

pub fn code_of(operator: BinOp) -> Code {
    use BinOp::*;
    match operator {
        Add(_) | AddAssign(_) => Code::Add,
        Sub(_) | SubAssign(_) => Code::Sub,
        Mul(_) | MulAssign(_) => Code::Mul,
        Div(_) | DivAssign(_) => Code::Div,
        Rem(_) | RemAssign(_) => Code::Rem,
        BitXor(_) | BitXorAssign(_) => Code::BitXor,
        BitAnd(_) | BitAndAssign(_) => Code::BitAnd,
        BitOr(_) | BitOrAssign(_) => Code::BitOr,
        Shl(_) | ShlAssign(_) => Code::Shl,
        Shr(_) | ShrAssign(_) => Code::Shr,
        And(_) => Code::And,
        Or(_) => Code::Or,
        Eq(_) => Code::Eq,
        Ne(_) => Code::Ne,
        Lt(_) => Code::Lt,
        Le(_) => Code::Le,
        Gt(_) => Code::Gt,
        Ge(_) => Code::Ge,
        _ => Code::Other,
    }
}

pub fn symbol(code: Code) -> &'static str {
    spelling(code).0
}

pub fn precedence(code: Code) -> u8 {
    spelling(code).1
}

fn spelling(code: Code) -> (&'static str, u8) {
    match code {
        Code::Or => ("||", 1),
        Code::And => ("&&", 2),
        Code::Eq => ("==", 3),
        Code::Ne => ("!=", 3),
        Code::Lt => ("<", 3),
        Code::Le => ("<=", 3),
        Code::Gt => (">", 3),
        Code::Ge => (">=", 3),
        Code::BitOr => ("|", 4),
        Code::BitXor => ("^", 5),
        Code::BitAnd => ("&", 6),
        Code::Shl => ("<<", 7),
        Code::Shr => (">>", 7),
        Code::Add => ("+", 8),
        Code::Sub => ("-", 8),
        Code::Mul => ("*", 9),
        Code::Div => ("/", 9),
        Code::Rem => ("%", 9),
        _ => ("", 0),
    }
}
