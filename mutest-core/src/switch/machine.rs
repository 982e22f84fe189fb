//! A short cut past `compute` for a mutant in a tight loop: the machine's own arithmetic on two numbers of one type.

use super::{
    code::Code::{self, *},
    compute::holds,
    scalar::{Kind, Operand, Scalar},
};

macro_rules! read {
    ($operand:expr, $type:ty) => {
        // SAFETY: an operand points to a live value of the named type.
        unsafe { (*$operand.pointer).cast::<$type>().read_unaligned() }
    };
}

/// Without `right`, the right operand is one. `None` leaves other types, other operators and overflow to `compute`.
#[inline(always)]
pub fn compute(code: Code, left: Operand, right: Option<Operand>) -> Option<Scalar> {
    macro_rules! integer {
        ($type:ty, $kind:ident) => {{
            let a = read!(left, $type);
            let value = match right {
                Some(right) if code == Shl => a.checked_shl(distance(right)?)?,
                Some(right) if code == Shr => a.checked_shr(distance(right)?)?,
                _ => match (code, alike(left, right)?.map_or(1, |right| read!(right, $type))) {
                    (Add, b) => a.checked_add(b)?,
                    (Sub, b) => a.checked_sub(b)?,
                    (Mul, b) => a.checked_mul(b)?,
                    (Div, b) => a.checked_div(b)?,
                    (Rem, b) => a.checked_rem(b)?,
                    (BitAnd, b) => a & b,
                    (BitOr, b) => a | b,
                    (BitXor, b) => a ^ b,
                    (WrappingAdd, b) => a.wrapping_add(b),
                    (WrappingSub, b) => a.wrapping_sub(b),
                    (Min, b) => a.min(b),
                    (Max, b) => a.max(b),
                    (_, b) => return code.compares().then(|| Scalar::flag(holds(code, Some(a.cmp(&b))))),
                },
            };
            Some(Scalar::new(Kind::$kind, <$type>::BITS, value as u128))
        }};
    }
    macro_rules! float {
        ($type:ty, $kind:ident) => {{
            let (a, b) = (read!(left, $type), alike(left, right)?.map_or(1.0, |right| read!(right, $type)));
            let value = match code {
                Add => a + b,
                Sub => a - b,
                Mul => a * b,
                Div => a / b,
                _ => return code.compares().then(|| Scalar::flag(holds(code, a.partial_cmp(&b)))),
            };
            Some(Scalar::new(Kind::$kind, 8 * size_of::<$type>() as u32, value.to_bits().into()))
        }};
    }
    match left.type_name.as_bytes() {
        b"u8" => integer!(u8, Unsigned),
        b"u16" => integer!(u16, Unsigned),
        b"u32" => integer!(u32, Unsigned),
        b"u64" => integer!(u64, Unsigned),
        b"u128" => integer!(u128, Unsigned),
        b"usize" => integer!(usize, Unsigned),
        b"i32" => integer!(i32, Signed),
        b"i64" => integer!(i64, Signed),
        b"f32" => float!(f32, F32),
        b"f64" => float!(f64, F64),
        _ => None,
    }
}

/// `right`, unless it is of another type. An equal name at another address only misses the short cut.
#[inline(always)]
fn alike(left: Operand, right: Option<Operand>) -> Option<Option<Operand>> {
    right.is_none_or(|right| std::ptr::eq(right.type_name, left.type_name)).then_some(right)
}

/// How far to shift. A negative number reads as too far.
#[inline(always)]
fn distance(by: Operand) -> Option<u32> {
    match by.type_name.as_bytes() {
        b"i32" | b"u32" => Some(read!(by, u32)),
        b"usize" => read!(by, usize).try_into().ok(),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::{super::compute, *};

    #[test]
    fn it_gives_what_compute_gives() {
        let (mut random, mut compared) = (fastrand::Rng::with_seed(7), 0);
        for type_name in ["u8", "u16", "u32", "u64", "u128", "usize", "i32", "i64", "f32", "f64"] {
            for &code in Code::ALL.iter().cycle().take(5000) {
                let numbers = [(); 2].map(|()| match type_name {
                    "f32" => (random.f32() - 0.5).to_bits().into(),
                    "f64" => (random.f64() - 0.5).to_bits().into(),
                    _ => (random.i128(..) >> random.u32(..128)) as u128,
                });
                let places = numbers.each_ref().map(|number| (&raw const *number).cast::<u8>());
                let [left, mut right] = places.each_ref().map(|pointer| Operand { type_name, pointer });
                if matches!(code, Shl | Shr) {
                    right.type_name = random.choice(["i32", "u32", "usize", "i64"]).unwrap();
                }
                let (a, b) = (Scalar::read(left), Scalar::read(right));
                if let Some(value) = super::compute(code, left, Some(right)) {
                    assert_eq!(Ok(value), compute::compute(code, a, b, true), "{a:?} {code:?} {b:?}");
                    compared += 1;
                }
                if let Some(value) = super::compute(Sub, left, None) {
                    assert_eq!(Ok(value), compute::nudge(a, false, true), "{a:?}");
                }
            }
        }
        assert!(compared > 5000, "{compared}");
    }
}
