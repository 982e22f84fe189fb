//! Binary operators: how they are spelt, and how tightly they bind.

use crate::switch::Code::{self, *};
use quote::ToTokens;
use syn::BinOp;

const LOOSEST_FIRST: [&[(Code, &str)]; 9] = [
    &[(Or, "||")],
    &[(And, "&&")],
    &[(Eq, "=="), (Ne, "!="), (Lt, "<"), (Le, "<="), (Gt, ">"), (Ge, ">=")],
    &[(BitOr, "|")],
    &[(BitXor, "^")],
    &[(BitAnd, "&")],
    &[(Shl, "<<"), (Shr, ">>")],
    &[(Add, "+"), (Sub, "-")],
    &[(Mul, "*"), (Div, "/"), (Rem, "%")],
];

fn find(is_wanted: impl Fn(&&(Code, &str)) -> bool) -> (Code, &'static str, u8) {
    let mut levels = LOOSEST_FIRST.iter().zip(1..);
    let found = levels.find_map(|(all, level)| all.iter().find(&is_wanted).map(|it| (it.0, it.1, level)));
    found.unwrap_or((Other, "", 0))
}

pub fn symbol(code: Code) -> &'static str {
    find(|(known, _)| *known == code).1
}

pub fn precedence(code: Code) -> u8 {
    find(|(known, _)| *known == code).2
}

/// An assignment such as `+=` has the code of its operator.
pub fn code_of(operator: BinOp) -> Code {
    let spelt = operator.to_token_stream().to_string();
    find(|(_, symbol)| *symbol == &spelt[..spelt.len() - usize::from(assigns(operator))]).0
}

pub fn assigns(op: BinOp) -> bool {
    use BinOp::*;
    matches!(op, AddAssign(_) | SubAssign(_) | MulAssign(_) | DivAssign(_) | RemAssign(_))
        || matches!(op, BitXorAssign(_) | BitAndAssign(_) | BitOrAssign(_) | ShlAssign(_) | ShrAssign(_))
}

pub fn compares(op: BinOp) -> bool {
    matches!(op, BinOp::Eq(_) | BinOp::Ne(_) | BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_))
}
