//! A short cut past `compute` for a mutant in a tight loop: the machine's own arithmetic on two numbers of one type.

use super::{
    code::Code::{self, *},
    scalar::{Kind, Operand, Scalar},
};

/// Without `right`, the right operand is one. `None` leaves other types, other operators and overflow to `compute`.
#[inline(always)]
pub fn compute(code: Code, left: Operand, right: Option<Operand>) -> Option<Scalar> {
    macro_rules! integer {
        ($type:ty, $kind:ident) => {{
            // SAFETY: the operands point to live values of the named type.
            let read = |operand: Operand| unsafe { (*operand.pointer).cast::<$type>().read_unaligned() };
            let (a, b) = (read(left), right.map_or(1, read));
            let value = match code {
                Add => a.checked_add(b)?,
                Sub => a.checked_sub(b)?,
                Mul => a.checked_mul(b)?,
                Div => a.checked_div(b)?,
                Rem => a.checked_rem(b)?,
                BitAnd => a & b,
                BitOr => a | b,
                BitXor => a ^ b,
                _ if code.compares() => {
                    return Some(Scalar::flag(super::compute::holds(code, Some(a.cmp(&b)))));
                }
                _ => return None,
            };
            Some(Scalar::new(Kind::$kind, <$type>::BITS, value as u128))
        }};
    }
    // An equal name at another address only misses the short cut.
    if right.is_some_and(|right| !std::ptr::eq(right.type_name, left.type_name)) {
        return None;
    }
    match left.type_name.as_bytes() {
        b"u8" => integer!(u8, Unsigned),
        b"u32" => integer!(u32, Unsigned),
        b"u64" => integer!(u64, Unsigned),
        b"usize" => integer!(usize, Unsigned),
        b"i32" => integer!(i32, Signed),
        b"i64" => integer!(i64, Signed),
        b"f64" => {
            // SAFETY: as above.
            let read = |operand: Operand| unsafe { (*operand.pointer).cast::<f64>().read_unaligned() };
            let (a, b) = (read(left), right.map_or(1.0, read));
            let value = match code {
                Add => a + b,
                Sub => a - b,
                Mul => a * b,
                Div => a / b,
                _ => return None,
            };
            Some(Scalar::new(Kind::F64, 64, value.to_bits().into()))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::{super::compute, *};

    #[test]
    fn it_gives_what_compute_gives() {
        let (mut random, mut compared) = (fastrand::Rng::with_seed(7), 0);
        for type_name in ["u8", "u32", "u64", "usize", "i32", "i64", "f64"] {
            for &code in Code::ALL.iter().cycle().take(5000) {
                let numbers = [(); 2].map(|()| match type_name {
                    "f64" => (random.f64() - 0.5).to_bits(),
                    _ => (random.i64(..) >> random.u32(..64)) as u64,
                });
                let places = numbers.each_ref().map(|number| (&raw const *number).cast::<u8>());
                let [left, right] = places.each_ref().map(|pointer| Operand { type_name, pointer });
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
