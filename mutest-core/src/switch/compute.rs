//! Rust's operators on scalars, with their panics.

use super::{
    code::Code::{self, *},
    scalar::{Kind, Scalar},
};
use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    Panics(&'static str),
    IllTyped,
    /// The operands are not ones that the switch can compute with.
    Unknown,
}

pub type Computed = Result<Scalar, Failure>;

/// Unary operators ignore `right`. `checked` tells whether integer overflow panics.
pub fn compute(code: Code, left: Scalar, right: Scalar, checked: bool) -> Computed {
    let unary = matches!(code, Floor | Ceil | Not | Neg | Keep);
    if left.in_some || right.in_some || (!unary && right.kind == Kind::Other) {
        return Err(Failure::Unknown);
    }
    match (left.kind, right.kind) {
        (Kind::Other | Kind::Nothing | Kind::Variant, _) => Err(Failure::Unknown),
        _ if code == Keep => Ok(left),
        _ if code.compares() && left.is_like(right) => Ok(Scalar::flag(holds(code, left.order(right)))),
        _ if matches!(code, StartsWith | EndsWith) => affix(code, left, right).ok_or(Failure::Unknown),
        (Kind::Text, _) => Err(Failure::Unknown),
        (Kind::F32 | Kind::F64, _) => float(code, left, right),
        _ if matches!(code, Min | Max) && left.is_like(right) => {
            Ok(if holds(Le, left.order(right)) == (code == Min) { left } else { right })
        }
        (Kind::Duration, _) | (_, Kind::Duration) => duration(code, left, right),
        (Kind::Bool, _) if code == Not => Ok(left.with(left.bits ^ 1)),
        (Kind::Bool, _) => bitwise(code, left, right),
        (Kind::Char, _) => Err(Failure::Unknown),
        _ => integer(code, left, right, checked),
    }
}

/// One more or one less.
pub fn nudge(value: Scalar, up: bool, checked: bool) -> Computed {
    let one = match value.kind {
        Kind::F32 => 1_f32.to_bits().into(),
        Kind::F64 => 1_f64.to_bits().into(),
        Kind::Signed | Kind::Unsigned => 1,
        _ => return Err(Failure::Unknown),
    };
    compute(if up { Add } else { Sub }, value, value.with(one), checked)
}

/// The next value of the type, with none in between.
pub fn neighbour(value: Scalar, up: bool) -> Computed {
    let (narrow, wide) = (f32::from_bits(value.bits as u32), f64::from_bits(value.bits as u64));
    let bits = match value.kind {
        Kind::F32 => if up { narrow.next_up() } else { narrow.next_down() }.to_bits().into(),
        Kind::F64 => if up { wide.next_up() } else { wide.next_down() }.to_bits().into(),
        Kind::Char => {
            let next = (value.bits as u32).wrapping_add_signed(if up { 1 } else { -1 });
            char::from_u32(next).ok_or(Failure::Unknown)?.into()
        }
        _ => return nudge(value, up, true).map_err(|_| Failure::Unknown),
    };
    Ok(value.with(bits))
}

/// It looks the answer up, as a branch on it would be as hard to predict as the user's own.
#[inline(always)]
pub fn holds(code: Code, order: Option<Ordering>) -> bool {
    let Some(order) = order else { return code == Ne };
    let [less, equal, greater] = [1_u8, 2, 4];
    let accepted = match code {
        Eq => equal,
        Ne => less | greater,
        Lt => less,
        Le => less | equal,
        Gt => greater,
        _ => greater | equal,
    };
    accepted >> (order as i8 + 1) & 1 == 1
}

fn affix(code: Code, left: Scalar, right: Scalar) -> Option<Scalar> {
    let (text, mut buffer) = (left.text()?, [0; 4]);
    let letter = char::from_u32(right.bits as u32).filter(|_| right.kind == Kind::Char);
    let part = right.text().or(letter.map(|letter| &*letter.encode_utf8(&mut buffer)))?;
    Some(Scalar::flag(if code == StartsWith { text.starts_with(part) } else { text.ends_with(part) }))
}

fn bitwise(code: Code, left: Scalar, right: Scalar) -> Computed {
    Ok(left.with(match code {
        BitAnd => left.bits & right.bits,
        BitOr => left.bits | right.bits,
        BitXor => left.bits ^ right.bits,
        _ => return Err(Failure::Unknown),
    }))
}

fn float(code: Code, left: Scalar, right: Scalar) -> Computed {
    let (a, b) = (left.float(), right.float());
    // For these operators, rounding an f64 result to f32 gives the f32 result.
    let value = match code {
        Floor => a.floor(),
        Ceil => a.ceil(),
        Neg => -a,
        _ if left.kind != right.kind => return Err(Failure::Unknown),
        Add => a + b,
        Sub => a - b,
        Mul => a * b,
        Div => a / b,
        Rem => a % b,
        Min => a.min(b),
        Max => a.max(b),
        _ => return Err(Failure::Unknown),
    };
    Ok(left.with(if left.kind == Kind::F32 {
        (value as f32).to_bits().into()
    } else {
        value.to_bits().into()
    }))
}

fn duration(code: Code, left: Scalar, right: Scalar) -> Computed {
    const LONGEST: u128 = std::time::Duration::MAX.as_nanos();
    let both = left.kind == right.kind;
    let (a, b) = (left.bits, right.bits);
    let (nanos, message) = match code {
        Add | CheckedAdd | SaturatingAdd if both => (Some(a + b), "overflow when adding durations"),
        Sub | CheckedSub | SaturatingSub if both => (a.checked_sub(b), "overflow when subtracting durations"),
        Mul if !both => (a.checked_mul(b), "overflow when multiplying duration by scalar"),
        Div if right.kind == Kind::Unsigned => {
            (a.checked_div(b), "divide by zero error when dividing duration by scalar")
        }
        _ => return Err(Failure::IllTyped),
    };
    let value = nanos.filter(|&nanos| nanos <= LONGEST).map(|nanos| Scalar::new(Kind::Duration, 0, nanos));
    match code {
        CheckedAdd | CheckedSub => Ok(optional(value)),
        SaturatingAdd => Ok(value.unwrap_or(left.with(LONGEST))),
        SaturatingSub => Ok(value.unwrap_or(left.with(0))),
        _ => value.ok_or(Failure::Panics(message)),
    }
}

fn optional(value: Option<Scalar>) -> Scalar {
    value.map_or(Scalar::NOTHING, |value| Scalar { in_some: true, ..value })
}

fn integer(code: Code, left: Scalar, right: Scalar, checked: bool) -> Computed {
    let signed = left.kind == Kind::Signed;
    let spare = 128 - left.width;
    let wrap =
        |bits: u128| if signed { ((bits << spare) as i128 >> spare) as u128 } else { bits << spare >> spare };
    let (a, b) = (left.bits, right.bits);
    macro_rules! exact {
        ($method:ident, $a:expr, $b:expr) => {
            if signed {
                let (bits, overflowed) = ($a as i128).$method($b as i128);
                (bits as u128, overflowed || wrap(bits as u128) != bits as u128)
            } else {
                let (bits, overflowed) = ($a as u128).$method($b);
                (bits, overflowed || wrap(bits) != bits)
            }
        };
    }
    let (shift, shifts_too_far) = (b as u32 & (left.width - 1), b >= left.width.into());
    let ((bits, overflowed), message) = match code {
        Not => return Ok(left.with(wrap(!a))),
        Neg => (exact!(overflowing_sub, 0, a), "attempt to negate with overflow"),
        Shl => ((a << shift, shifts_too_far), "attempt to shift left with overflow"),
        Shr if signed => {
            (((a as i128 >> shift) as u128, shifts_too_far), "attempt to shift right with overflow")
        }
        Shr => ((a >> shift, shifts_too_far), "attempt to shift right with overflow"),
        _ if left.kind != right.kind => return Err(Failure::Unknown),
        Add | CheckedAdd | SaturatingAdd | WrappingAdd => {
            (exact!(overflowing_add, a, b), "attempt to add with overflow")
        }
        Sub | CheckedSub | SaturatingSub | WrappingSub => {
            (exact!(overflowing_sub, a, b), "attempt to subtract with overflow")
        }
        Mul => (exact!(overflowing_mul, a, b), "attempt to multiply with overflow"),
        Div if b == 0 => return Err(Failure::Panics("attempt to divide by zero")),
        Rem if b == 0 => {
            return Err(Failure::Panics("attempt to calculate the remainder with a divisor of zero"));
        }
        Div => (exact!(overflowing_div, a, b), "attempt to divide with overflow"),
        Rem => (
            (exact!(overflowing_rem, a, b).0, exact!(overflowing_div, a, b).1),
            "attempt to calculate the remainder with overflow",
        ),
        _ => return bitwise(code, left, right),
    };
    let value = left.with(wrap(bits));
    match code {
        CheckedAdd | CheckedSub => Ok(optional((!overflowed).then_some(value))),
        WrappingAdd | WrappingSub => Ok(value),
        _ if !overflowed => Ok(value),
        SaturatingAdd | SaturatingSub => {
            let largest = u128::MAX >> (spare + u32::from(signed));
            let upwards = (code == SaturatingAdd) != (signed && (b as i128) < 0);
            Ok(left.with(if upwards { largest } else { wrap(largest.wrapping_add(1)) }))
        }
        _ if checked || matches!(code, Div | Rem) => Err(Failure::Panics(message)),
        _ => Ok(value),
    }
}

#[cfg(test)]
mod tests {
    use super::super::scalar::{Operand, operand};
    use super::*;
    use std::time::Duration;

    fn read<T>(value: &T) -> Scalar {
        Scalar::read(operand!(value: T))
    }

    macro_rules! agrees_with_std {
        ($($number:ty),*) => {$(
            let mut random = fastrand::Rng::with_seed(7);
            let edges = [0, 1, 2, <$number>::MAX, <$number>::MIN, <$number>::MAX / 2, !0];
            let mut pick = || if random.bool() { edges[random.usize(..7)] } else { random.u128(..) as $number };
            for _ in 0..2000 {
                let (a, b) = (pick(), pick());
                let ours = |code, checked| compute(code, read(&a), read(&b), checked).ok();
                let shift = u32::try_from(b).unwrap_or(u32::MAX);
                for (code, checked, wrapping) in [
                    (Add, a.checked_add(b), Some(a.wrapping_add(b))),
                    (Sub, a.checked_sub(b), Some(a.wrapping_sub(b))),
                    (Mul, a.checked_mul(b), Some(a.wrapping_mul(b))),
                    (Div, a.checked_div(b), a.checked_div(b)),
                    (Rem, a.checked_rem(b), a.checked_rem(b)),
                    (Shl, a.checked_shl(shift), Some(a.wrapping_shl(b as u32))),
                    (Shr, a.checked_shr(shift), Some(a.wrapping_shr(b as u32))),
                    (Neg, a.checked_neg(), Some(a.wrapping_neg())),
                ] {
                    let expected = [checked, wrapping].map(|value| value.as_ref().map(read));
                    assert_eq!([ours(code, true), ours(code, false)], expected, "{a} {code:?} {b}");
                }
                for (code, expected) in [
                    (SaturatingAdd, read(&a.saturating_add(b))),
                    (SaturatingSub, read(&a.saturating_sub(b))),
                    (CheckedSub, read(&a.checked_sub(b))),
                    (BitXor, read(&(a ^ b))),
                    (Not, read(&!a)),
                    (Max, read(&a.max(b))),
                    (Le, read(&(a <= b))),
                ] {
                    assert_eq!(ours(code, true), Some(expected), "{a} {code:?} {b}");
                }
            }
        )*};
    }

    #[test]
    #[allow(clippy::unnecessary_cast, clippy::useless_conversion, reason = "one body serves every type")]
    fn integer_operators_agree_with_std() {
        agrees_with_std!(u8, i8, u16, i32, u32, u64, isize, u128, i128);
    }

    #[test]
    fn narrow_floats_agree_with_std() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..2000 {
            let (a, b) = (random.f32() * 1e6 - 5e5, random.f32() + 0.001);
            for (code, expected) in [(Add, a + b), (Mul, a * b), (Div, a / b), (Rem, a % b), (Ceil, a.ceil())]
            {
                assert_eq!(compute(code, read(&a), read(&b), true), Ok(read(&expected)));
            }
        }
    }

    #[test]
    fn a_shift_has_the_type_of_its_left_side() {
        assert_eq!(compute(Shl, read(&0x81_u8), read(&1_i64), true), Ok(read(&2_u8)));
        assert_eq!(compute(Shr, read(&-8_i64), read(&40_u8), true), Ok(read(&-1_i64)));
        assert!(matches!(compute(Shl, read(&1_u8), read(&8_u64), true), Err(Failure::Panics(_))));
    }

    #[test]
    fn durations_agree_with_std() {
        let durations = [Duration::ZERO, Duration::from_nanos(1), Duration::from_secs(90), Duration::MAX];
        for (a, b) in durations.into_iter().flat_map(|a| durations.map(|b| (a, b))) {
            let ours = |code| compute(code, read(&a), read(&b), true).ok();
            assert_eq!(ours(Add), a.checked_add(b).as_ref().map(read));
            assert_eq!(ours(Sub), a.checked_sub(b).as_ref().map(read));
            assert_eq!(ours(SaturatingAdd), Some(read(&a.saturating_add(b))));
            assert_eq!(ours(SaturatingSub), Some(read(&a.saturating_sub(b))));
        }
        for (a, times) in durations.into_iter().flat_map(|a| [0_u32, 1, 7].map(|times| (a, times))) {
            let ours = |code| compute(code, read(&a), read(&times), true).ok();
            assert_eq!(ours(Mul), a.checked_mul(times).as_ref().map(read));
            assert_eq!(ours(Div), a.checked_div(times).as_ref().map(read));
        }
    }

    #[test]
    fn unlike_or_wrapped_operands_give_no_value() {
        for (code, left, right) in [
            (Add, read(&1_f32), read(&1_f64)),
            (Add, read(&1_i8), read(&1_u8)),
            (Add, read(&Some(1_u8)), read(&1_u8)),
            (Add, read(&1_u8), read(&Some(1_u8))),
            (Shl, read(&1_u8), Scalar::OTHER),
        ] {
            assert_eq!(
                compute(code, left, right, true),
                Err(Failure::Unknown),
                "{left:?} {code:?} {right:?}"
            );
        }
        assert_eq!(compute(Not, read(&1_u8), Scalar::OTHER, true), Ok(read(&254_u8)));
        assert!(!read(&Some(1_u8)).is_like(read(&1_u8)) && !Scalar::OTHER.is_like(Scalar::OTHER));
    }

    #[test]
    fn references_and_strings_are_looked_through() {
        assert_eq!(read(&&&mut -3_i16), read(&-3_i16));
        assert_eq!(compute(Lt, read(&String::from("a")), read(&&"b"), true), Ok(Scalar::flag(true)));
        assert_eq!(read(&vec![1]), Scalar::OTHER);
    }
}
