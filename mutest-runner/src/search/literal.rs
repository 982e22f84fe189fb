//! Reads a literal as a value, and writes another value in the same form.

use super::{
    code,
    value::{Shape, Value},
};
use proc_macro2::Literal;
use syn::{Expr, Lit, UnOp};

/// How a literal is spelt.
#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// An example of it, and the type suffix of a number.
    Scalar {
        example: &'static str,
        suffix: String,
    },
    Byte,
    Bytes,
    Reference(Box<Form>),
    Array(Box<Form>),
    Vec(Box<Form>),
    Option(Box<Form>),
    Tuple(Vec<Form>),
    /// A number in a macro of this name, such as `dec`.
    InMacro(String),
}

pub fn scalar(literal: &Lit) -> Option<(Form, Value)> {
    let form = |example, suffix: &str| Form::Scalar { example, suffix: suffix.into() };
    let byte = |byte: u8| Value::Integer(byte.into());
    Some(match literal {
        Lit::Int(number) if number.suffix().starts_with('f') => {
            (form("0.0", number.suffix()), Value::Float(number.base10_parse().ok()?))
        }
        Lit::Int(number) => (form("0", number.suffix()), Value::Integer(number.base10_parse().ok()?)),
        Lit::Float(number) => (form("0.0", number.suffix()), Value::Float(number.base10_parse().ok()?)),
        Lit::Bool(truth) => (form("false", ""), Value::Bool(truth.value)),
        Lit::Char(character) => (form("'a'", ""), Value::Char(character.value())),
        Lit::Str(text) => (form("\"\"", ""), Value::Text(text.value())),
        Lit::Byte(value) => (Form::Byte, byte(value.value())),
        Lit::ByteStr(bytes) => (Form::Bytes, Value::List(bytes.value().into_iter().map(byte).collect())),
        _ => return None,
    })
}

/// Unless `arrays_grow`, an array is no literal, and so keeps its length.
pub fn read(expression: &Expr, arrays_grow: bool) -> Option<(Form, Value)> {
    let all = |items: Vec<&Expr>| -> Option<(Vec<_>, Vec<_>)> {
        items.iter().map(|it| read_part(it, arrays_grow)).collect()
    };
    let list = |form: fn(Box<Form>) -> Form, items| {
        let (forms, values) = all(items)?;
        Some((form(forms.into_iter().next()?.into()), Value::List(values)))
    };
    match expression {
        Expr::Lit(literal) => scalar(&literal.lit),
        Expr::Unary(negation) if matches!(negation.op, UnOp::Neg(_)) => {
            match read_part(&negation.expr, false)? {
                (form, Value::Integer(value)) => Some((form, Value::Integer(-value))),
                (form, Value::Float(value)) => Some((form, Value::Float(-value))),
                _ => None,
            }
        }
        Expr::Reference(reference) if reference.mutability.is_none() => {
            read_part(&reference.expr, arrays_grow).map(|(form, value)| (Form::Reference(form.into()), value))
        }
        Expr::Array(array) if arrays_grow => list(Form::Array, array.elems.iter().collect()),
        Expr::Macro(call) if call.mac.path.is_ident("vec") && !call.mac.tokens.to_string().contains(';') => {
            list(Form::Vec, code::arguments(&call.mac).iter().collect())
        }
        Expr::Macro(call) if code::name_of(&call.mac.path).starts_with("dec") => {
            let number = call.mac.tokens.to_string().replace([' ', '_'], "").parse().ok()?;
            let name = quote::ToTokens::to_token_stream(&call.mac.path).to_string().replace(' ', "");
            Some((Form::InMacro(name), Value::Float(number)))
        }
        Expr::Call(call) if matches!(&*call.func, Expr::Path(name) if name.path.is_ident("Some")) => {
            list(Form::Option, call.args.iter().collect())
        }
        Expr::Tuple(tuple) if (2..=4).contains(&tuple.elems.len()) => all(tuple.elems.iter().collect())
            .map(|(forms, values)| (Form::Tuple(forms), Value::Tuple(values))),
        _ => None,
    }
}

/// A number in a macro is a hole of its own.
fn read_part(expression: &Expr, arrays_grow: bool) -> Option<(Form, Value)> {
    read(expression, arrays_grow).filter(|(form, _)| !matches!(form, Form::InMacro(_)))
}

impl Form {
    /// Code from which the compiler infers the literal's type. A vector stands for an array.
    pub fn example(&self) -> String {
        match self {
            Self::Scalar { example, suffix } => format!("{example}{suffix}"),
            Self::Byte => "0u8".into(),
            Self::InMacro(_) => "0f64".into(),
            Self::Bytes => "&b\"\"[..]".into(),
            Self::Reference(form) => format!("__mutest::trial::leak({})", form.example()),
            Self::Array(form) | Self::Vec(form) => format!("[{}].to_vec()", form.example()),
            Self::Option(form) => format!("Some({})", form.example()),
            Self::Tuple(forms) => format!("({})", Vec::from_iter(forms.iter().map(Self::example)).join(", ")),
        }
    }

    pub fn write(&self, value: &Value, shape: &Shape) -> String {
        let byte = |value: &Value| if let Value::Integer(byte) = value { *byte as u8 } else { 0 };
        match (self, value, shape) {
            (Self::Reference(form), ..) => format!("&{}", form.write(value, shape)),
            (Self::InMacro(name), Value::Float(number), _) => format!("{name}!({})", number + 0.0),
            (Self::Byte, ..) => Literal::byte_character(byte(value)).to_string(),
            (Self::Bytes, Value::List(bytes), _) => {
                Literal::byte_string(&Vec::from_iter(bytes.iter().map(byte))).to_string()
            }
            (Self::Option(form), Value::List(items), Shape::Option(shape)) => items
                .first()
                .map_or("None".into(), |item| format!("Some({})", form.write_inside(item, shape))),
            (Self::Array(form) | Self::Vec(form), Value::List(items), Shape::List(shape)) => {
                let written =
                    Vec::from_iter(items.iter().map(|item| form.write_inside(item, shape))).join(", ");
                // Nothing else may tell the type of an empty list.
                let name = shape.name().filter(|_| items.is_empty() && !matches!(**form, Self::Reference(_)));
                match (self, name) {
                    (Self::Vec(_), Some(name)) => format!("Vec::<{name}>::new()"),
                    (Self::Vec(_), None) => format!("vec![{written}]"),
                    (_, Some(name)) if name == "&str" => "[\"\"; 0]".into(),
                    (_, Some(name)) if name.starts_with(['u', 'i', 'f']) => format!("[0{name}; 0]"),
                    _ => format!("[{written}]"),
                }
            }
            (Self::Tuple(forms), Value::Tuple(parts), Shape::Tuple(shapes)) => {
                let parts = forms
                    .iter()
                    .zip(parts)
                    .zip(shapes)
                    .map(|((form, part), shape)| form.write_inside(part, shape));
                format!("({})", Vec::from_iter(parts).join(", "))
            }
            (Self::Scalar { suffix, .. }, ..) => write_scalar(value, shape, suffix),
            _ => unreachable!("{value:?} does not have the form {self:?}"),
        }
    }

    /// Within another value, a byte string does not become a slice by itself.
    fn write_inside(&self, value: &Value, shape: &Shape) -> String {
        let written = self.write(value, shape);
        if *self == Self::Bytes { format!("&{written}[..]") } else { written }
    }
}

fn write_scalar(value: &Value, shape: &Shape, suffix: &str) -> String {
    match (value, shape) {
        (Value::Integer(value), Shape::Integer { name, range }) if value.unsigned_abs() > 1000 => match value
        {
            _ if value == range.end() && name != "u128" => format!("{name}::MAX"),
            _ if value == range.start() => format!("{name}::MIN"),
            _ => grouped(&value.to_string()) + suffix,
        },
        (Value::Integer(value), _) => format!("{value}{suffix}"),
        (Value::Float(value), Shape::Float { name }) => {
            let value = if name == "f32" { format!("{:?}", *value as f32) } else { format!("{value:?}") };
            match &*value {
                "NaN" => format!("{name}::NAN"),
                "inf" => format!("{name}::INFINITY"),
                "-inf" => format!("{name}::NEG_INFINITY"),
                _ => value + suffix,
            }
        }
        (Value::Bool(value), _) => value.to_string(),
        (Value::Char(value), _) => format!("{value:?}"),
        (Value::Text(value), _) => quoted(value),
        _ => unreachable!("{value:?} is no scalar of the type {shape:?}"),
    }
}

/// Such as `09:30`.
pub fn is_time_of_day(text: &str) -> bool {
    ["00:00", "00:00:00"].contains(&&*format_of(text))
}

/// With a zero for each digit.
pub fn format_of(text: &str) -> String {
    text.replace(|it: char| it.is_ascii_digit(), "0")
}

/// A string literal, raw where that spares escapes.
pub fn quoted(text: &str) -> String {
    // `Debug` would also escape the vowel signs of a script such as Thai.
    let escape = |part: &str| part.escape_debug().to_string().replace("\\'", "'");
    // A digit after `\0` would look like an octal escape.
    let escaped = format!("\"{}\"", Vec::from_iter(text.split('\0').map(escape)).join("\\x00"));
    let is_better_raw = text.contains('"')
        && !text.contains("\"#")
        && escaped.len() == text.len() + 2 + text.matches(['"', '\\']).count();
    if is_better_raw { format!("r#\"{text}\"#") } else { escaped }
}

/// With underscores between the thousands of a long integer.
pub fn grouped(integer: &str) -> String {
    let digits = integer.trim_start_matches('-');
    if digits.len() < 5 {
        return integer.into();
    }
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    integer[..integer.len() - digits.len()].to_owned() + &Vec::from_iter(groups).join("_")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_keeps_its_letters_and_reads_back() {
        assert_eq!(quoted("มิลลิ it's\t"), "\"มิลลิ it's\\t\"");
        for text in ["\\'", "\u{301}a\0\u{31}", "\"\n", "\0"] {
            assert_eq!(syn::parse_str::<syn::LitStr>(&quoted(text)).unwrap().value(), text);
        }
    }

    #[test]
    fn a_literal_is_written_as_it_was_read() {
        for (code, type_name) in [
            ("-1_234_567i64", "i64"),
            ("0.5", "f32"),
            ("dec!(-4.9)", "f64"),
            (r#""a\n\"é""#, "&str"),
            (r#"b"a\xFF""#, "&[u8]"),
            ("&[(1, 'x'), (2, '\\'')]", "&alloc::vec::Vec<(u8, char)>"),
            ("vec![Some(true)]", "alloc::vec::Vec<core::option::Option<bool>>"),
        ] {
            let (form, value) = read(&syn::parse_str(code).unwrap(), true).unwrap();
            let shape = Shape::named(type_name).unwrap();
            assert!(shape.holds(&value), "{code}");
            assert_eq!(form.write(&value, &shape), code);
        }
    }
}
