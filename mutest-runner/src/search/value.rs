//! The values that stand in for literals, and their types.

use super::code;
use mutest_core::switch::trial::wire::{Wire, write_bytes};
use std::ops::RangeInclusive;
use syn::{GenericArgument, PathArguments, Type};

pub const DECIMAL: &str = "decimal";

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Integer(i128),
    Float(f64),
    Bool(bool),
    Char(char),
    Text(String),
    /// An option is a list of at most one.
    List(Vec<Value>),
    Tuple(Vec<Value>),
}

/// A type, less its references.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Integer {
        name: String,
        range: RangeInclusive<i128>,
    },
    /// Also a decimal, which is named [`DECIMAL`].
    Float {
        name: String,
    },
    Bool,
    Char,
    Text,
    List(Box<Shape>),
    Option(Box<Shape>),
    Tuple(Vec<Shape>),
}

impl Value {
    /// As `switch::trial::Input` reads it.
    pub fn write(&self, out: &mut Vec<u8>) {
        let mut number = |bits: i128| out.extend(bits.to_le_bytes());
        match self {
            Self::Integer(value) => number(*value),
            Self::Float(value) => number(value.to_bits().into()),
            Self::Bool(value) => number((*value).into()),
            Self::Char(value) => number(u32::from(*value).into()),
            Self::Text(text) => write_bytes(text.as_bytes(), out),
            Self::List(items) => {
                (items.len() as u64).write(out);
                items.iter().for_each(|item| item.write(out));
            }
            Self::Tuple(parts) => parts.iter().for_each(|part| part.write(out)),
        }
    }

    /// Whether it holds a number that is too large for a size or a count.
    pub fn is_huge(&self) -> bool {
        match self {
            Self::Integer(value) => value.unsigned_abs() > 100_000,
            Self::List(items) | Self::Tuple(items) => items.iter().any(Self::is_huge),
            _ => false,
        }
    }

    /// How hard it is to read. Shrinking lowers it.
    pub fn weight(&self) -> u64 {
        match self {
            Self::Integer(value) => {
                let digits = value.unsigned_abs().to_string();
                // Zero is a special case more often than a plain one.
                let digits = if *value == 0 { "10".into() } else { digits };
                let spelling = 16 * digits.len() + 4 * digits.replace('0', "").len();
                let first_digit = u64::from(digits.as_bytes()[0] - b'0');
                spelling as u64 + first_digit + 40 * u64::from(*value < 0)
            }
            Self::Float(value) if value.fract() == 0.0 && value.abs() < 1e15 => {
                Self::Integer(*value as i128).weight()
            }
            Self::Float(value) if value.is_finite() => {
                16 * format!("{value:?}").len() as u64 + value.abs().min(10.0) as u64
            }
            Self::Float(_) => 200,
            Self::Bool(value) => 64 * u64::from(*value),
            Self::Char(character) => character_weight(*character),
            Self::Text(text) if text.is_empty() => 90,
            Self::Text(text) => text.chars().map(character_weight).sum(),
            Self::List(items) | Self::Tuple(items) => items.iter().map(|item| 32 + item.weight()).sum(),
        }
    }
}

fn character_weight(character: char) -> u64 {
    32 + match character {
        'a'..='e' => u64::from(character) - u64::from('a'),
        'X' => 4,
        '0' | '1' => u64::from(character) - u64::from('0') + 5,
        _ if character.is_ascii_alphanumeric() || character == ' ' => 7,
        _ if character.is_ascii_graphic() => 9,
        '\n' | '\t' => 24,
        'é' => 200,
        '€' | '🦀' => 220,
        _ if character.is_alphanumeric() => 240,
        _ => 300,
    }
}

impl Shape {
    /// From what `std::any::type_name` gives.
    pub fn named(type_name: &str) -> Option<Self> {
        Self::of(&syn::parse_str(type_name).ok()?)
    }

    fn of(written: &Type) -> Option<Self> {
        let path = match written {
            Type::Reference(reference) => return Self::of(&reference.elem),
            Type::Slice(slice) => return Some(Self::List(Self::of(&slice.elem)?.into())),
            Type::Tuple(tuple) => {
                return tuple.elems.iter().map(Self::of).collect::<Option<_>>().map(Self::Tuple);
            }
            Type::Path(path) => &path.path,
            _ => return None,
        };
        let item = || Some(Box::new(Self::of(type_arguments(path).first()?)?));
        let name = code::name_of(path);
        Some(match &*name {
            "bool" => Self::Bool,
            "char" => Self::Char,
            "str" => Self::Text,
            "f32" | "f64" => Self::Float { name },
            "Vec" => Self::List(item()?),
            "Option" => Self::Option(item()?),
            _ => Self::Integer { range: integer_range(&name)?, name },
        })
    }

    /// The type of a literal of this shape, if it is simple enough to be worth writing.
    pub fn name(&self) -> Option<String> {
        Some(match self {
            Self::Integer { name, .. } | Self::Float { name } => name.clone(),
            Self::Bool => "bool".into(),
            Self::Char => "char".into(),
            Self::Text => "&str".into(),
            Self::Tuple(parts) => {
                format!("({})", parts.iter().map(Self::name).collect::<Option<Vec<_>>>()?.join(", "))
            }
            Self::List(_) | Self::Option(_) => return None,
        })
    }

    pub fn holds(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::Integer { name, range }, Value::Integer(value)) => {
                // A test must also compile where a pointer has 32 bits.
                let fits_everywhere = !name.ends_with("size")
                    || (range.start() >> (usize::BITS - 32)..=range.end() >> (usize::BITS - 32))
                        .contains(value)
                    || [range.start(), range.end()].contains(&value);
                range.contains(value) && fits_everywhere
            }
            (Self::Float { name }, Value::Float(value)) if name == DECIMAL => {
                value.abs() < 1e9 && value.to_string().split('.').nth(1).is_none_or(|it| it.len() <= 4)
            }
            (Self::Float { .. }, Value::Float(_))
            | (Self::Bool, Value::Bool(_))
            | (Self::Char, Value::Char(_))
            | (Self::Text, Value::Text(_)) => true,
            (Self::Option(_), Value::List(items)) if items.len() > 1 => false,
            (Self::List(shape) | Self::Option(shape), Value::List(items)) => {
                items.iter().all(|it| shape.holds(it))
            }
            (Self::Tuple(shapes), Value::Tuple(parts)) => {
                shapes.len() == parts.len() && shapes.iter().zip(parts).all(|(shape, part)| shape.holds(part))
            }
            _ => false,
        }
    }
}

/// A pointer-sized type gets the range that it has on this machine, and `u128` only that of `i128`.
pub fn integer_range(name: &str) -> Option<RangeInclusive<i128>> {
    let (sign, bits) = name.split_at_checked(1)?;
    let bits = if bits == "size" { usize::BITS } else { bits.parse().ok()? };
    match (sign, bits) {
        ("u", 8 | 16 | 32 | 64) => Some(0..=(1 << bits) - 1),
        ("u", 128) => Some(0..=i128::MAX),
        ("i", 8 | 16 | 32 | 64 | 128) => Some(i128::MIN >> (128 - bits)..=i128::MAX >> (128 - bits)),
        _ => None,
    }
}

/// The `A` and `B` of `Name<'a, A, Item = B>`.
pub fn type_arguments(path: &syn::Path) -> Vec<&Type> {
    let Some(PathArguments::AngleBracketed(list)) = path.segments.last().map(|last| &last.arguments) else {
        return Vec::new();
    };
    let types = list.args.iter().filter_map(|argument| match argument {
        GenericArgument::Type(argument) => Some(argument),
        GenericArgument::AssocType(binding) => Some(&binding.ty),
        _ => None,
    });
    types.collect()
}
