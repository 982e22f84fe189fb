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
        #[derive(Clone, Debug, Default, PartialEq)]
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
        /// The original is ended after so many steps.
        step_limit: u64,
        /// Each sketch only tells the types of its literals.
        wants_types: bool,
        /// Every input is repeated to see what is steady, and a panic is looked into.
        is_thorough: bool,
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
        input: Vec<Filling>,
        /// Which of the batch's sets of targets to try.
        set: u64,
        /// The targets before this one were tried by a process that has died.
        first_target: u64,
    }

    /// The value for one hole.
    Filling {
        key: u64,
        bytes: Box<[u8]>,
    }

    /// How a run of a sketch ended.
    Seen {
        type_name: String,
        /// The result in each view that its type has, in the order of `View`.
        views: Vec<Shown>,
        /// A view is missing, as its text would have been too long.
        is_too_long: bool,
        /// The first panic, if the run ended in one.
        panic: Vec<Panic>,
    }

    Shown {
        view: u64,
        text: String,
    }

    Panic {
        message: String,
        /// The steps before the last call had passed.
        is_in_subject: bool,
        /// Each is `file:line`. The first is the panic's own, and any others are its callers.
        places: Vec<String>,
    }

    /// What the run of the original did.
    Trace {
        steps: u64,
        microseconds: u64,
        sites: Vec<u64>,
        /// The targets whose sites ran.
        reached: Vec<u64>,
        /// For each of those, a number that changes when a comparison at its site goes another way.
        states: Vec<u64>,
        /// Those of them that may have given another value there.
        other_value: Vec<u64>,
        /// The same, and those that may have had other effects.
        infected: Vec<u64>,
        /// Hashes of what the sites did, where that was new.
        features: Vec<u64>,
        operands: Vec<String>,
        /// It asked for something that only this machine has, such as its folder or its number of cores.
        reads_machine: bool,
    }
}

/// Each is written before the next run starts, so the last one tells what a dead process was doing.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Types(Vec<String>),
    Original(Seen, Trace),
    /// The original gave this when it was repeated.
    Unsteady(Seen),
    MutantOn(u64),
    MutantOff,
    Differs(u64, Seen),
    /// The attempt is over.
    Done,
}

impl Wire for Event {
    fn write(&self, out: &mut Vec<u8>) {
        let (tag, bytes) = match self {
            Self::Types(types) => (1, types.to_bytes()),
            Self::Original(seen, trace) => (2, [seen.to_bytes(), trace.to_bytes()].concat()),
            Self::Unsteady(seen) => (3, seen.to_bytes()),
            Self::MutantOn(target) => (4, target.to_bytes()),
            Self::Differs(target, seen) => (5, [target.to_bytes(), seen.to_bytes()].concat()),
            Self::Done => (6, Vec::new()),
            Self::MutantOff => (0, Vec::new()),
        };
        out.push(tag);
        out.extend(bytes);
    }

    fn read(from: &mut Reader) -> Self {
        match from.array() {
            [1] => Self::Types(Wire::read(from)),
            [2] => Self::Original(Wire::read(from), Wire::read(from)),
            [3] => Self::Unsteady(Wire::read(from)),
            [4] => Self::MutantOn(Wire::read(from)),
            [5] => Self::Differs(Wire::read(from), Wire::read(from)),
            [6] => Self::Done,
            _ => Self::MutantOff,
        }
    }
}
