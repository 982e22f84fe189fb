//! Values that occur in the code, and so are more likely to matter than others.

use crate::suggest::{code, literal, value::Value};

const MOST_OF_A_KIND: usize = 2_000;
const LONGEST_TEXT: usize = 120;

#[derive(Default)]
pub struct Dictionary {
    pub integers: Vec<i128>,
    pub floats: Vec<f64>,
    pub characters: Vec<char>,
    pub texts: Vec<String>,
}

impl Dictionary {
    pub fn add_code(&mut self, code: &str) {
        code::literals(code).iter().filter_map(literal::scalar).for_each(|(_, value)| self.add(&value));
    }

    pub fn add(&mut self, value: &Value) {
        fn once<T: PartialEq>(all: &mut Vec<T>, new: T) {
            if all.len() < MOST_OF_A_KIND && !all.contains(&new) {
                all.push(new);
            }
        }
        match value {
            Value::Integer(number) => {
                once(&mut self.integers, *number);
                // Parsers compare bytes and code points.
                let character = u32::try_from(*number).ok().and_then(char::from_u32);
                character.into_iter().filter(|it| *it >= '\t').for_each(|it| once(&mut self.characters, it));
            }
            Value::Float(number) => once(&mut self.floats, *number),
            Value::Char(character) => once(&mut self.characters, *character),
            Value::Text(text) if text.len() <= LONGEST_TEXT => once(&mut self.texts, text.clone()),
            Value::List(items) | Value::Tuple(items) => match as_text(items) {
                Some(text) if items.len() > 1 => self.add(&Value::Text(text)),
                _ => items.iter().for_each(|item| self.add(item)),
            },
            Value::Text(_) | Value::Bool(_) => {}
        }
    }
}

/// What a list spells, if it is of bytes that are text.
pub fn as_text(items: &[Value]) -> Option<String> {
    let byte =
        |item: &Value| if let Value::Integer(number) = item { u8::try_from(*number).ok() } else { None };
    String::from_utf8(items.iter().map(byte).collect::<Option<_>>()?).ok()
}
