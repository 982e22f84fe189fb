//! Branches that `cfg!` or the size of a word keeps for another system than this one.

use crate::instrument::analysis::{Analysis, syntax::*};
use quote::ToTokens;
use std::{env::consts, ops::Range};
use syn::{BinOp, Expr, Meta, Token, punctuated::Punctuated, spanned::Spanned};

/// A machine of one of these also runs tests that are built for the other.
const SIBLINGS: [&str; 2] = ["x86 x86_64", "arm aarch64"];

/// The branch that never runs here, and the condition, if this system alone decides it.
pub fn dead_code(at: &Analysis, branch: &syn::ExprIf) -> Vec<Range<usize>> {
    let dead = match holds(&branch.cond) {
        None if feature_condition(&branch.cond).is_some() => None,
        None => return Vec::new(),
        Some(false) => Some(braces(&branch.then_branch)),
        Some(true) => branch.else_branch.as_ref().map(|(_, otherwise)| otherwise.span().byte_range()),
    };
    dead.into_iter().chain([at.bytes(&branch.cond)]).collect()
}

fn holds(condition: &Expr) -> Option<bool> {
    match unparenthesized(condition) {
        Expr::Macro(call) if call.mac.path.is_ident("cfg") => predicate_holds(&call.mac.parse_body().ok()?),
        Expr::Unary(it) if matches!(it.op, syn::UnOp::Not(_)) => holds(&it.expr).map(|holds| !holds),
        Expr::Binary(it) if matches!(it.op, BinOp::And(_) | BinOp::Or(_)) => {
            decided(matches!(it.op, BinOp::Or(_)), &[holds(&it.left), holds(&it.right)])
        }
        Expr::Binary(it) => {
            let order = constant(&it.left)?.cmp(&constant(&it.right)?);
            let names_word_size = [&it.left, &it.right].iter().any(|side| !matches!(***side, Expr::Lit(_)));
            names_word_size.then_some(match it.op {
                BinOp::Eq(_) => order.is_eq(),
                BinOp::Ne(_) => order.is_ne(),
                BinOp::Lt(_) => order.is_lt(),
                BinOp::Le(_) => order.is_le(),
                BinOp::Gt(_) => order.is_gt(),
                BinOp::Ge(_) => order.is_ge(),
                _ => return None,
            })
        }
        _ => None,
    }
}

/// The value of a literal, or of what tells the size of a word or of another integer.
fn constant(value: &Expr) -> Option<u32> {
    let bits = |name: &str| match name {
        "usize" | "isize" => Some(usize::BITS),
        _ => name.strip_prefix(['u', 'i'])?.parse().ok(),
    };
    match unparenthesized(value) {
        Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(number), .. }) => number.base10_parse().ok(),
        Expr::Path(it) if last_name(&it.path) == "BITS" => bits(&qualifier(&it.path)?),
        Expr::Call(_) if calls(value, "size_of") => {
            let written = function_path(value)?.segments.last()?.arguments.to_token_stream().to_string();
            Some(bits(written.trim_matches([':', '<', '>', ' ']))? / 8)
        }
        _ => None,
    }
}

/// For `any` if `deciding` is true, and else for `all`.
fn decided(deciding: bool, parts: &[Option<bool>]) -> Option<bool> {
    if parts.contains(&Some(deciding)) {
        Some(deciding)
    } else {
        (!parts.contains(&None)).then_some(!deciding)
    }
}

fn predicate_holds(predicate: &Meta) -> Option<bool> {
    match (&*last_name(predicate.path()), predicate) {
        (family @ ("unix" | "windows"), Meta::Path(_)) => Some(family == consts::FAMILY),
        (name, Meta::NameValue(pair)) => {
            let syn::Lit::Str(value) = literal(&pair.value)? else { return None };
            let value = value.value();
            match name {
                "target_os" => Some(value == consts::OS),
                "target_family" => Some(value == consts::FAMILY),
                "target_vendor" => (value == "apple").then_some(cfg!(target_vendor = "apple")),
                "target_pointer_width" => Some(value == usize::BITS.to_string()),
                "target_endian" => Some((value == "little") == cfg!(target_endian = "little")),
                "target_arch" => {
                    let is_sibling =
                        SIBLINGS.iter().any(|pair| is_among(&value, pair) && is_among(consts::ARCH, pair));
                    (!is_sibling).then_some(value == consts::ARCH)
                }
                _ => None,
            }
        }
        (name, Meta::List(list)) => {
            let parts = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated).ok()?;
            decided(name == "any", &Vec::from_iter(parts.iter().map(predicate_holds)))
                .map(|holds| holds != (name == "not"))
        }
        _ => None,
    }
}
