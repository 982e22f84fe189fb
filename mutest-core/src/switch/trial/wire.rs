//! What the search and a test process tell each other. The switch may use no crate, so not serde.

/// Reads zeroes past the end.
pub struct Reader<'a>(pub &'a [u8]);

impl Reader<'_> {
    pub(super) fn array<const N: usize>(&mut self) -> [u8; N] {
        let (first, rest) = self.0.split_first_chunk().unwrap_or((&[0; N], &[]));
        self.0 = rest;
        *first
    }

    pub fn bytes(&mut self) -> Vec<u8> {
        let length = u64::read(self) as usize;
        let (bytes, rest) = self.0.split_at(length.min(self.0.len()));
        self.0 = rest;
        bytes.into()
    }
}

pub fn write_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    (bytes.len() as u64).write(out);
    out.extend_from_slice(bytes);
}

pub trait Wire: Sized {
    fn write(&self, out: &mut Vec<u8>);
    fn read(from: &mut Reader) -> Self;

    fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        self.write(&mut out);
        out
    }
}

impl Wire for u64 {
    fn write(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.to_le_bytes());
    }

    fn read(from: &mut Reader) -> Self {
        Self::from_le_bytes(from.array())
    }
}

impl Wire for bool {
    fn write(&self, out: &mut Vec<u8>) {
        out.push((*self).into());
    }

    fn read(from: &mut Reader) -> Self {
        from.array() != [0]
    }
}

impl Wire for String {
    fn write(&self, out: &mut Vec<u8>) {
        write_bytes(self.as_bytes(), out);
    }

    fn read(from: &mut Reader) -> Self {
        String::from_utf8_lossy(&from.bytes()).into()
    }
}

impl Wire for Box<[u8]> {
    fn write(&self, out: &mut Vec<u8>) {
        write_bytes(self, out);
    }

    fn read(from: &mut Reader) -> Self {
        from.bytes().into()
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn write(&self, out: &mut Vec<u8>) {
        (self.len() as u64).write(out);
        self.iter().for_each(|item| item.write(out));
    }

    fn read(from: &mut Reader) -> Self {
        (0..u64::read(from)).map(|_| T::read(from)).collect()
    }
}

macro_rules! structs {
    ($($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $name { $($(#[$field_doc])* pub $field: $type,)* }

        impl Wire for $name {
            fn write(&self, out: &mut Vec<u8>) {
                $(self.$field.write(out);)*
            }

            fn read(from: &mut Reader) -> Self {
                Self { $($field: Wire::read(from),)* }
            }
        }
    )*};
}

structs! {
    Batch {
        targets: Vec<Target>,
        /// Lists of indices into `targets`, each ascending.
        sets: Vec<Vec<u64>>,
        /// A target is left alone once this many inputs have told it from the original.
        enough_finds: u64,
        /// An attempt ends at the first target that does not differ, and a set with the first attempt
        /// for which all do.
        wants_all: bool,
        attempts: Vec<Attempt>,
    }

    /// How to switch a mutant on, and how to tell from a trace that it would change nothing.
    Target {
        site: u64,
        variant: u64,
        observed_site: u64,
        observed_variant: u64,
        only_changes_value: bool,
    }

    Attempt {
        sketch: u64,
        /// An index into `View::ALL`. Any other number asks for the types of the sketch's literals.
        view: u64,
        input: Box<[u8]>,
        /// Which of the batch's sets of targets to try.
        set: u64,
        /// The targets before this one were tried by a process that has died.
        first_target: u64,
    }
}

/// How a run of a sketch ended.
#[derive(Clone, Debug, PartialEq)]
pub enum Seen {
    Value {
        text: String,
        type_name: String,
    },
    /// The result's type does not have the view.
    Nothing,
    /// The result has the view only at other times, or is too long to write in a test.
    Unfit,
    Panic,
}

impl Seen {
    /// Rounding is no difference, as a test should not pin it.
    pub fn differs_from(&self, other: &Self) -> bool {
        if let (Self::Value { text, type_name }, Self::Value { text: other, .. }) = (self, other)
            && type_name.ends_with("f64")
            && let (Ok(one), Ok(other)) = (text.parse::<f64>(), other.parse::<f64>())
            && (one - other).is_finite()
        {
            return (one - other).abs() > 1e-6 * one.abs().max(1.0);
        }
        self != other
    }
}

impl Wire for Seen {
    fn write(&self, out: &mut Vec<u8>) {
        match self {
            Self::Value { text, type_name } => {
                out.push(1);
                text.write(out);
                type_name.write(out);
            }
            Self::Nothing => out.push(2),
            Self::Panic => out.push(3),
            Self::Unfit => out.push(0),
        }
    }

    fn read(from: &mut Reader) -> Self {
        match from.array() {
            [1] => Self::Value { text: Wire::read(from), type_name: Wire::read(from) },
            [2] => Self::Nothing,
            [3] => Self::Panic,
            _ => Self::Unfit,
        }
    }
}

/// Each is written before the next run starts, so the last one tells what a dead process was doing.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Types(Vec<String>),
    Original {
        seen: Seen,
        steps: u64,
        /// The targets whose sites ran.
        reached: Vec<u64>,
        /// Those of them that may have computed something else there.
        infected: Vec<u64>,
        /// Hashes of what the sites did, where that was new.
        features: Vec<u64>,
        operands: Vec<String>,
    },
    MutantOn(u64),
    MutantOff,
    Differs(u64),
    /// The original gave something else the second time.
    Unsteady,
    /// The attempt is over.
    Done,
}

impl Wire for Event {
    fn write(&self, out: &mut Vec<u8>) {
        match self {
            Self::Types(types) => {
                out.push(1);
                types.write(out);
            }
            Self::Original { seen, steps, reached, infected, features, operands } => {
                out.push(2);
                seen.write(out);
                steps.write(out);
                [reached, infected, features].iter().for_each(|list| list.write(out));
                operands.write(out);
            }
            Self::MutantOn(target) => {
                out.push(3);
                target.write(out);
            }
            Self::Differs(target) => {
                out.push(4);
                target.write(out);
            }
            Self::MutantOff => out.push(5),
            Self::Done => out.push(6),
            Self::Unsteady => out.push(0),
        }
    }

    fn read(from: &mut Reader) -> Self {
        match from.array() {
            [1] => Self::Types(Wire::read(from)),
            [2] => Self::Original {
                seen: Wire::read(from),
                steps: Wire::read(from),
                reached: Wire::read(from),
                infected: Wire::read(from),
                features: Wire::read(from),
                operands: Wire::read(from),
            },
            [3] => Self::MutantOn(Wire::read(from)),
            [4] => Self::Differs(Wire::read(from)),
            [5] => Self::MutantOff,
            [6] => Self::Done,
            _ => Self::Unsteady,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_is_no_difference() {
        let float = |text: &str| Seen::Value { text: text.into(), type_name: "f64".into() };
        assert!(!float("0.30000000000000004").differs_from(&float("0.3")));
        assert!(!float("NaN").differs_from(&float("NaN")));
        for other in [float("0.31"), float("NaN"), float("inf"), Seen::Panic] {
            assert!(float("0.3").differs_from(&other), "{other:?}");
        }
    }
}
