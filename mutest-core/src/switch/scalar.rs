//! Reads and writes std's simple types, told apart by name. That needs no trait bound, so it can
//! neither change what the user's code infers nor call the user's impls.
#![allow(clippy::unnecessary_cast, reason = "one cast serves every integer type")]

use std::{
    cmp::Ordering,
    hash::{Hash, Hasher},
    time::Duration,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Other,
    Unsigned,
    Signed,
    F32,
    F64,
    Bool,
    Char,
    Duration,
    Text,
    /// `None`.
    Nothing,
    /// `Some`, `Ok` or `Err`, with a payload that cannot be read.
    Variant,
}

impl Kind {
    pub fn from_byte(byte: u8) -> Self {
        use Kind::*;
        let kinds = [Other, Unsigned, Signed, F32, F64, Bool, Char, Duration, Text, Nothing, Variant];
        kinds.get(usize::from(byte)).copied().unwrap_or(Other)
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::Unsigned | Self::Signed)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar {
    pub kind: Kind,
    /// In bits.
    pub width: u32,
    /// Integers are extended to 128 bits, a duration is its nanoseconds, and text its address and length.
    pub bits: u128,
    pub in_some: bool,
}

/// A value of some type, behind a pointer to a pointer so that it may be unsized.
#[derive(Clone, Copy)]
pub struct Operand {
    pub type_name: &'static str,
    pub pointer: *const *const u8,
}

/// Makes an [`Operand`] of a variable that holds a pointer or reference to `$type`.
macro_rules! operand {
    ($pointer:ident: $type:ty) => {
        Operand {
            type_name: std::any::type_name::<$type>(),
            pointer: &raw const $pointer as *const *const u8,
        }
    };
}
pub(super) use operand;

/// Runs `$action` with `$number` standing for the integer type of a scalar's kind and width.
macro_rules! with_integer {
    ($scalar:expr, $number:ident => $action:expr) => {
        with_integer!(@arms $scalar, $number, $action, Unsigned 8 u8, Unsigned 16 u16, Unsigned 32 u32,
            Unsigned 64 u64, Unsigned 128 u128, Signed 8 i8, Signed 16 i16, Signed 32 i32, Signed 64 i64)
    };
    (@arms $scalar:expr, $number:ident, $action:expr, $($kind:ident $width:literal $type:ty),*) => {
        match ($scalar.kind, $scalar.width) {
            $((Kind::$kind, $width) => { type $number = $type; $action })*
            _ => { type $number = i128; $action }
        }
    };
}

const NANOS: u128 = 1_000_000_000;
const OPTION: &str = "core::option::Option<";

pub fn duration(nanos: u128) -> Duration {
    Duration::new((nanos / NANOS) as u64, (nanos % NANOS) as u32)
}

impl Scalar {
    pub const OTHER: Self = Self::new(Kind::Other, 0, 0);
    pub const NOTHING: Self = Self::new(Kind::Nothing, 0, 0);

    pub const fn new(kind: Kind, width: u32, bits: u128) -> Self {
        Self { kind, width, bits, in_some: false }
    }

    pub fn flag(value: bool) -> Self {
        Self::new(Kind::Bool, 8, value as u128)
    }

    pub fn with(self, bits: u128) -> Self {
        Self { bits, ..self }
    }

    #[inline(always)]
    fn blank(type_name: &[u8]) -> Self {
        let (kind, width) = match type_name {
            b"u8" => (Kind::Unsigned, 8),
            b"u16" => (Kind::Unsigned, 16),
            b"u32" => (Kind::Unsigned, 32),
            b"u64" => (Kind::Unsigned, 64),
            b"u128" => (Kind::Unsigned, 128),
            b"usize" => (Kind::Unsigned, usize::BITS),
            b"i8" => (Kind::Signed, 8),
            b"i16" => (Kind::Signed, 16),
            b"i32" => (Kind::Signed, 32),
            b"i64" => (Kind::Signed, 64),
            b"i128" => (Kind::Signed, 128),
            b"isize" => (Kind::Signed, usize::BITS),
            b"f32" => (Kind::F32, 32),
            b"f64" => (Kind::F64, 64),
            b"bool" => (Kind::Bool, 8),
            b"char" => (Kind::Char, 32),
            b"core::time::Duration" => (Kind::Duration, 0),
            b"str" | b"alloc::string::String" => (Kind::Text, 0),
            _ => return Self::OTHER,
        };
        Self::new(kind, width, 0)
    }

    /// Some value of the type that `read` would find.
    pub fn example(type_name: &str) -> Self {
        Self::blank(referent(type_name).0).with(1)
    }

    /// Looks through any number of references.
    pub fn read(operand: Operand) -> Self {
        let (name, mut references) = referent(operand.type_name);
        let blank = Self::blank(name);
        // SAFETY: the operand points to a live value of the named type, which may be a packed field.
        unsafe {
            if blank.kind == Kind::Other {
                return if references == 0 { Self::read_option(operand) } else { blank };
            }
            let mut pointer = operand.pointer;
            while references > 0 {
                (pointer, references) = (pointer.read_unaligned().cast(), references - 1);
            }
            let at = pointer.read_unaligned();
            blank.with(match blank.kind {
                Kind::Text if name.len() == 3 => text_bits(pointer.cast::<&str>().read_unaligned()),
                Kind::Text => text_bits(&at.cast::<std::mem::ManuallyDrop<String>>().read_unaligned()),
                Kind::Duration => at.cast::<Duration>().read_unaligned().as_nanos(),
                _ => with_integer!(blank.as_stored(), Number => at.cast::<Number>().read_unaligned() as u128),
            })
        }
    }

    /// Options of integers, and of references to anything that `read` knows.
    unsafe fn read_option(operand: Operand) -> Self {
        let Some(payload) = option_payload(operand.type_name) else { return Self::OTHER };
        let blank = Self::blank(payload.as_bytes());
        // SAFETY: the name gives the type. An optional reference has the layout of a pointer.
        let value = unsafe {
            let at = *operand.pointer;
            if blank.kind.is_integer() {
                let bits = with_integer!(blank, Number => at.cast::<Option<Number>>().read_unaligned().map(|n| n as u128));
                bits.map(|bits| blank.with(bits))
            } else if Self::blank(payload.trim_start_matches('&').as_bytes()).kind != Kind::Other
                && payload.starts_with('&')
            {
                let is_some = !at.cast::<*const u8>().read_unaligned().is_null();
                is_some.then(|| Self::read(Operand { type_name: payload, ..operand }))
            } else {
                return Self::OTHER;
            }
        };
        value.map_or(Self::NOTHING, |value| Self { in_some: true, ..value })
    }

    /// Stores this scalar at `at`, unless `type_name` is not its type.
    ///
    /// # Safety
    /// `at` is writable, and is a place for the named type.
    #[inline(always)]
    pub unsafe fn write(self, type_name: &str, at: *mut u8) -> bool {
        let optional = self.in_some || self.kind == Kind::Nothing;
        let name = if optional { option_payload(type_name).unwrap_or("") } else { type_name };
        let place = Self::blank(name.as_bytes());
        let same_type = self.kind == Kind::Nothing || (place.kind, place.width) == (self.kind, self.width);
        if !same_type || matches!(place.kind, Kind::Other | Kind::Text) {
            return false;
        }
        let some = self.in_some.then_some(self.bits);
        // SAFETY: by the contract, and the types match.
        unsafe {
            match (optional, place.kind) {
                (false, Kind::Duration) => at.cast::<Duration>().write_unaligned(duration(self.bits)),
                (false, _) => {
                    with_integer!(place.as_stored(), Number => at.cast::<Number>().write_unaligned(self.bits as Number));
                }
                (true, Kind::Duration) => at.cast::<Option<Duration>>().write_unaligned(some.map(duration)),
                (true, Kind::Signed | Kind::Unsigned) => {
                    with_integer!(place, Number => at.cast::<Option<Number>>().write_unaligned(some.map(|n| n as Number)));
                }
                (true, _) => return false,
            }
        }
        true
    }

    /// Floats, booleans and characters move as unsigned integers of their size.
    fn as_stored(self) -> Self {
        if self.kind == Kind::Signed { self } else { Self { kind: Kind::Unsigned, ..self } }
    }

    /// Valid while the operand that it was read from is borrowed, which is for one call of the switch.
    pub fn text(&self) -> Option<&str> {
        let bytes =
            std::ptr::slice_from_raw_parts(self.bits as usize as *const u8, (self.bits >> 64) as usize);
        // SAFETY: `read` took these from a live `str`.
        (self.kind == Kind::Text).then(|| unsafe { std::str::from_utf8_unchecked(&*bytes) })
    }

    /// Whether both are text, and the other lies within this one.
    pub fn encloses(self, other: Self) -> bool {
        let ends = |text: Self| (text.bits as usize, text.bits as usize + (text.bits >> 64) as usize);
        (self.kind, other.kind) == (Kind::Text, Kind::Text)
            && ends(self).0 <= ends(other).0
            && ends(other).1 <= ends(self).1
    }

    pub fn float(self) -> f64 {
        if self.kind == Kind::F32 {
            f32::from_bits(self.bits as u32).into()
        } else {
            f64::from_bits(self.bits as u64)
        }
    }

    /// Whether `order` means anything for these two.
    pub fn is_like(self, other: Self) -> bool {
        self.kind == other.kind
            && !matches!(self.kind, Kind::Other | Kind::Variant | Kind::Nothing)
            && !(self.in_some || other.in_some)
    }

    pub fn order(self, other: Self) -> Option<Ordering> {
        match self.kind {
            Kind::Signed => Some((self.bits as i128).cmp(&(other.bits as i128))),
            Kind::F32 | Kind::F64 => self.float().partial_cmp(&other.float()),
            Kind::Text => Some(self.text().cmp(&other.text())),
            _ => Some(self.bits.cmp(&other.bits)),
        }
    }
}

/// The name of the type behind all references, and how many those are.
fn referent(type_name: &str) -> (&[u8], usize) {
    let (mut name, mut references) = (type_name.as_bytes(), 0);
    while let [b'&', b'm', b'u', b't', b' ', rest @ ..] | [b'&', rest @ ..] = name {
        (name, references) = (rest, references + 1);
    }
    (name, references)
}

fn text_bits(text: &str) -> u128 {
    text.as_ptr() as usize as u128 | (text.len() as u128) << 64
}

fn option_payload(type_name: &str) -> Option<&str> {
    type_name.strip_prefix(OPTION)?.strip_suffix('>')
}

/// The number of an enum's variant, which a `Discriminant` gives only to a hasher.
#[inline]
pub fn discriminant_of<T>(value: &T) -> isize {
    struct Number(isize);
    impl Hasher for Number {
        fn write_isize(&mut self, number: isize) {
            self.0 = number;
        }
        fn write(&mut self, _: &[u8]) {}
        fn finish(&self) -> u64 {
            self.0 as u64
        }
    }
    let mut number = Number(0);
    std::mem::discriminant(value).hash(&mut number);
    number.0
}

/// Which variant an `Option` or a `Result` is.
pub fn variant_of(type_name: &str, discriminant: isize) -> Scalar {
    let variant = |index: isize| Scalar::new(Kind::Variant, 0, index as u128);
    if type_name.starts_with(OPTION) {
        if discriminant == 0 { Scalar::NOTHING } else { variant(0) }
    } else if type_name.starts_with("core::result::Result<") {
        variant(1 + discriminant)
    } else {
        Scalar::OTHER
    }
}
