//! The lengths of timeouts, sleeps and buffers. One more or less changes nothing that a test should pin.

use crate::{
    instrument::analysis::{Analysis, syntax::*},
    mutant::Noise,
};
use std::ops::Range;
use syn::{Expr, Lit};

/// From this length on, a run of zeros is taken for a buffer whatever its name.
const BUFFER_LENGTH: u64 = 256;

fn has_part(name: &str, parts: &str) -> bool {
    name.to_lowercase().split(|letter: char| !letter.is_alphanumeric()).any(|part| is_among(part, parts))
}

fn is_wait(name: &str) -> bool {
    has_part(name, "timeout sleep")
}

/// A count of timeouts is no length of one.
fn is_length_of_wait(name: &str) -> bool {
    is_wait(name) && !has_part(name, "count counter total strikes errors attempts retries hours days")
}

fn is_buffer(name: &str) -> bool {
    has_part(name, "buf buffer bufsize scratch")
        || is_among(&name.to_lowercase(), "chunk chunk_size chunk_len")
}

/// The lengths among the parts of this expression.
pub fn within(at: &Analysis, expr: &Expr) -> Vec<(Range<usize>, Noise)> {
    let is_timer = |name: &str| is_among(name, "interval usleep") && !at.options.facts.defines(name);
    if callee(expr).is_some_and(|name| is_wait(&name) || is_timer(&name)) {
        let arguments = arguments(expr);
        let is_length = |it: &Expr| is_fixed_duration(it) || (arguments.len() == 1 && is_number(it));
        let lengths = arguments.iter().filter(|it| is_length(it));
        return lengths.map(|length| (at.bytes(length), Noise::Timeouts)).collect();
    }
    let is_long = |length: &Expr| magnitude(length) >= BUFFER_LENGTH || is_buffer(at.text(length));
    let length = run_of_zeros(at, expr).filter(is_long);
    Vec::from_iter(length.map(|length| (at.bytes(&length), Noise::Buffers)))
}

/// The length in the value of a variable, field or constant of this name.
pub fn named(at: &Analysis, name: &str, value: &Expr) -> Option<(Range<usize>, Noise)> {
    if is_length_of_wait(name) && (is_fixed_duration(value) || is_number(value)) {
        return Some((at.bytes(value), Noise::Timeouts));
    }
    let length = is_buffer(name).then(|| run_of_zeros(at, value).map(|length| at.bytes(&length)));
    let length = length?.or((magnitude(value) >= BUFFER_LENGTH).then(|| at.bytes(value)))?;
    Some((length, Noise::Buffers))
}

/// Made of literals and constants alone, so that it is a choice and not a calculation.
fn is_number(value: &Expr) -> bool {
    match unparenthesized(value) {
        Expr::Lit(it) => matches!(it.lit, Lit::Int(_) | Lit::Float(_)),
        Expr::Binary(it) => is_number(&it.left) && is_number(&it.right),
        Expr::Cast(it) => is_number(&it.expr),
        path @ Expr::Path(_) => variable(path).is_none(),
        _ => false,
    }
}

fn is_fixed_duration(value: &Expr) -> bool {
    let Expr::Call(call) = unparenthesized(value) else { return false };
    let Expr::Path(function) = &*call.func else { return false };
    match qualifier(&function.path) {
        Some(owner) => owner == "Duration" && call.args.iter().all(is_number),
        None => function.path.is_ident("Some") && call.args.iter().all(is_fixed_duration),
    }
}

/// The fixed length of `vec![0; length]` or `[0; length]`.
fn run_of_zeros(at: &Analysis, value: &Expr) -> Option<Expr> {
    let [item, length] = match value {
        Expr::Repeat(it) => [(*it.expr).clone(), (*it.len).clone()],
        Expr::Macro(it) if it.mac.path.is_ident("vec") && at.has_word(value, &[";"]) => {
            macro_arguments(&it.mac).try_into().ok()?
        }
        _ => return None,
    };
    (is_among(at.text(&item), "0 0u8 0_u8") && is_number(&length)).then_some(length)
}

/// The value of a literal or of a product of literals, and otherwise zero.
fn magnitude(length: &Expr) -> u64 {
    match unparenthesized(length) {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. }) => number.base10_parse().unwrap_or(0),
        Expr::Binary(it) => match (magnitude(&it.left), it.op, magnitude(&it.right)) {
            (left, syn::BinOp::Mul(_), right) => left.saturating_mul(right),
            (left, syn::BinOp::Shl(_), right) => left.saturating_mul(1 << right.min(32)),
            _ => 0,
        },
        _ => 0,
    }
}
