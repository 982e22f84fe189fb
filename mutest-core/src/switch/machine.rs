//! A short cut past `compute` for a mutant in a tight loop: the machine's own arithmetic on two numbers of one type.
#![allow(clippy::unnecessary_cast, reason = "one cast serves every integer type")]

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

/// Runs `$integer` or `$float` with `$number` standing for the operand's type, or else gives `None`.
macro_rules! by_type {
    ($operand:expr, $number:ident, $kind:ident, $integer:expr, $float:expr) => {
        by_type!(@arms $operand, $number, $kind, b"u8" u8 Unsigned $integer, b"u16" u16 Unsigned $integer,
            b"u32" u32 Unsigned $integer, b"u64" u64 Unsigned $integer, b"u128" u128 Unsigned $integer,
            b"usize" usize Unsigned $integer, b"i32" i32 Signed $integer, b"i64" i64 Signed $integer,
            b"f32" f32 F32 $float, b"f64" f64 F64 $float)
    };
    (@arms $operand:expr, $number:ident, $kind:ident, $($name:literal $type:ident $of:ident $action:expr),*) => {
        match $operand.type_name.as_bytes() {
            $($name => { type $number = $type; let $kind = Kind::$of; $action })*
            _ => None,
        }
    };
}

/// `None`, here and below, leaves other types, other operators and overflow to `compute`.
#[inline(always)]
pub fn compare(code: Code, left: Operand, right: Operand) -> Option<bool> {
    let right = alike(left, right)?;
    let order = by_type!(
        left,
        Number,
        _kind,
        Some(read!(left, Number).cmp(&read!(right, Number))),
        read!(left, Number).partial_cmp(&read!(right, Number))
    );
    Some(holds(code, Some(order?)))
}

#[inline(always)]
pub fn calculate(code: Code, left: Operand, right: Operand) -> Option<Scalar> {
    by_type!(
        left,
        Number,
        kind,
        {
            let a = read!(left, Number);
            let value = match code {
                Shl => a.checked_shl(distance(right)?)?,
                Shr => a.checked_shr(distance(right)?)?,
                _ => match (code, read!(alike(left, right)?, Number)) {
                    (Add, b) => a.checked_add(b)?,
                    (Sub, b) => a.checked_sub(b)?,
                    (Mul, b) => a.checked_mul(b)?,
                    (Div, b) => a.checked_div(b)?,
                    (Rem, b) => a.checked_rem(b)?,
                    (BitAnd, b) => a & b,
                    (BitOr, b) => a | b,
                    (BitXor, b) => a ^ b,
                    _ => return None,
                },
            };
            Some(Scalar::new(kind, Number::BITS, value as u128))
        },
        {
            let (a, b) = (read!(left, Number), read!(alike(left, right)?, Number));
            let value = match code {
                Add => a + b,
                Sub => a - b,
                Mul => a * b,
                Div => a / b,
                _ => return None,
            };
            Some(Scalar::new(kind, 8 * size_of::<Number>() as u32, value.to_bits().into()))
        }
    )
}

/// Makes a number one more or one less where it stands.
///
/// # Safety
/// The place is writable.
#[inline(always)]
pub unsafe fn nudge(place: Operand, up: bool) -> Option<()> {
    macro_rules! replace {
        ($number:ident, $old:ident => $new:expr) => {{
            let $old = read!(place, $number);
            let new = $new;
            // SAFETY: by the contract, and the value is of the named type.
            unsafe { (*place.pointer).cast_mut().cast::<$number>().write_unaligned(new) };
            Some(())
        }};
    }
    by_type!(
        place,
        Number,
        _kind,
        replace!(Number, old => if up { old.checked_add(1)? } else { old.checked_sub(1)? }),
        replace!(Number, old => if up { old + 1.0 } else { old - 1.0 })
    )
}

/// `right`, unless it is of another type. An equal name at another address only misses the short cut.
#[inline(always)]
fn alike(left: Operand, right: Operand) -> Option<Operand> {
    std::ptr::eq(right.type_name, left.type_name).then_some(right)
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
                let mut numbers = [(); 2].map(|()| match type_name {
                    "f32" => (random.f32() - 0.5).to_bits().into(),
                    "f64" => (random.f64() - 0.5).to_bits().into(),
                    _ => (random.i128(..) >> random.u32(..128)) as u128,
                });
                let places = numbers.each_mut().map(|number| (&raw mut *number).cast_const().cast::<u8>());
                let [left, mut right] = places.each_ref().map(|pointer| Operand { type_name, pointer });
                if matches!(code, Shl | Shr) {
                    right.type_name = random.choice(["i32", "u32", "usize", "i64"]).unwrap();
                }
                let (a, b) = (Scalar::read(left), Scalar::read(right));
                let value = match code.compares() {
                    true => compare(code, left, right).map(Scalar::flag),
                    false => calculate(code, left, right),
                };
                if let Some(value) = value {
                    assert_eq!(Ok(value), compute::compute(code, a, b, true), "{a:?} {code:?} {b:?}");
                    compared += 1;
                }
                let up = random.bool();
                // SAFETY: the place is one of `numbers`.
                let nudged = unsafe { nudge(left, up) }.map(|()| Scalar::read(left));
                assert_eq!(nudged, compute::nudge(a, up, true).ok(), "{a:?}");
            }
        }
        assert!(compared > 5000, "{compared}");
    }
}
