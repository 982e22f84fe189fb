//! Character and byte literals moved to the next code.

use super::*;
use proc_macro2::Literal;
use syn::Lit;

pub fn replace(whole: &Expr, _: &Role, at: &Analysis) -> Option<Site> {
    let Expr::Lit(literal) = whole else { return None };
    let (bytes, code, other) =
        (at.bytes(whole), at.quote(whole), moved(&literal.lit, 1).or(moved(&literal.lit, -1))?);
    let description = format!("replace `{}` with `{other}`", at.text(whole));
    let watch = Watch::Value { code, becomes: other.clone() };
    let new = template!("(if !$switch::on($key) { $bytes } else { $other })", bytes, other);
    Some(Site::new(
        Code::Other,
        [Edit::new(Operator::Character, (bytes.clone(), other), description, watch)],
        (bytes, new),
    ))
}

/// The character or byte literal that is `step` codes further on.
pub fn moved(literal: &Lit, step: i8) -> Option<String> {
    let moved = match literal {
        Lit::Char(it) => {
            Literal::character(char::from_u32(u32::from(it.value()).checked_add_signed(step.into())?)?)
        }
        Lit::Byte(it) => Literal::byte_character(it.value().checked_add_signed(step)?),
        _ => return None,
    };
    Some(moved.to_string())
}
