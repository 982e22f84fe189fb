//! Values that occur in the code, and so are more likely to matter than others.

use crate::search::{
    Source, code, literal,
    sketch::{HoleKind, Sketch},
    source::type_name,
    value::Value,
};
use heck::ToKebabCase;
use std::collections::BTreeMap;
use syn::{Field, Fields, Item};

const MOST_OF_A_KIND: usize = 2_000;
const MOST_OF_A_RESULT: usize = 24;
const LONGEST_TEXT: usize = 120;

#[derive(Default)]
pub struct Dictionary {
    pub integers: Vec<i128>,
    pub floats: Vec<f64>,
    pub characters: Vec<char>,
    pub texts: Vec<String>,
}

/// By position, the values that the tests pass.
pub struct Usual<'a>(BTreeMap<&'a str, Vec<&'a Value>>);

impl<'a> Usual<'a> {
    pub fn of(sketches: &'a [Sketch]) -> Self {
        let mut usual = BTreeMap::<_, Vec<_>>::new();
        for sketch in sketches.iter().filter(|it| it.is_from_test) {
            let others = sketch.seeds.iter().flatten().map(|(key, value)| (sketch.hole(*key), value));
            for (hole, value) in sketch.holes.iter().map(|it| (it, &it.seed)).chain(others) {
                let known = usual.entry(&*hole.position).or_default();
                if matches!(hole.kind, HoleKind::Literal(_))
                    && known.len() < MOST_OF_A_KIND / 10
                    && !known.contains(&value)
                {
                    known.push(value);
                }
            }
        }
        Self(usual)
    }

    pub fn at(&self, position: &str) -> &[&'a Value] {
        self.0.get(position).map_or(&[], |values| values)
    }

    pub fn values(&self) -> impl Iterator<Item = &'a Value> {
        self.0.values().flatten().copied()
    }
}

impl Dictionary {
    /// From any text, such as a result.
    pub fn add_numbers(&mut self, text: &str) {
        let numbers =
            text.split(|it: char| !it.is_ascii_digit() && it != '.').filter_map(|it| it.parse::<f64>().ok());
        for number in numbers.filter(|it| *it < 1e15).take(MOST_OF_A_RESULT) {
            if self.integers.len() + self.floats.len() < MOST_OF_A_KIND / 10 {
                self.add(&if number.fract() == 0.0 {
                    Value::Integer(number as i128)
                } else {
                    Value::Float(number)
                });
            }
        }
    }

    /// The names of variants and flags, as a request, a file or a command line would spell them.
    pub fn add_declared_names(&mut self, source: &Source) {
        for definition in &source.types {
            let is_of_clap =
                ["Parser", "Args", "Subcommand", "ValueEnum"].iter().any(|it| definition.derives(it));
            match &definition.content {
                Item::Enum(item) if is_of_clap => {
                    for variant in &item.variants {
                        self.add(&Value::Text(variant.ident.to_string().to_kebab_case()));
                        self.add_flags(&variant.fields);
                    }
                }
                Item::Enum(item) if definition.derives("Deserialize") => {
                    for variant in item.variants.iter().filter(|it| it.fields.is_empty()) {
                        self.add(&Value::Text(variant.ident.to_string().to_lowercase()));
                        self.add(&Value::Text(variant.ident.to_string()));
                    }
                }
                Item::Struct(item) if is_of_clap => self.add_flags(&item.fields),
                _ => {}
            }
        }
    }

    /// One that takes a value has it in the same argument.
    fn add_flags(&mut self, fields: &Fields) {
        for Field { ident, ty, .. } in fields {
            let Some(name) = ident else { continue };
            let value = if type_name(ty).is_some_and(|it| it == "bool") { "" } else { "=1" };
            self.add(&Value::Text(format!("--{}{value}", name.to_string().to_kebab_case())));
        }
    }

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_and_subcommands_are_spelt_as_clap_takes_them() {
        let source = Source::of_library(
            "#[derive(Parser)] struct Cli { dry_run: bool, limit: u8 }
            #[derive(Subcommand)] enum Task { ListAll { long: bool } }",
        );
        let mut dictionary = Dictionary::default();
        dictionary.add_declared_names(&source);
        assert_eq!(dictionary.texts, ["--dry-run", "--limit=1", "list-all", "--long"]);
    }
}
