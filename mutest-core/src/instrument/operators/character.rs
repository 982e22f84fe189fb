//! Character and byte literals moved to the next code.

use super::*;
use proc_macro2::Literal;
use syn::Lit;

pub fn replace(whole: &Expr, _: &Role, at: &Analysis) -> Option<Site> {
    let literal = literal(whole)?;
    let other = moved(literal, 1).or(moved(literal, -1))?;
    let bytes = at.bytes(whole);
    let description = format!("replace `{}` with `{other}`", at.text(whole));
    let watch = Watch::Value { code: at.quote(whole), becomes: other.clone() };
    let new = template!("(if !$switch::on($key) { $bytes } else { $other })", bytes, other);
    let edit = Edit::new(Operator::Character, (bytes.clone(), other), description, watch);
    Some(Site::new(Code::Other, [edit], (bytes, new)))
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
