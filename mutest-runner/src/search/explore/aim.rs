//! The value at which a mutant is most likely to show: its comparison's limit, or the literal that it changes.

use crate::search::{Source, code, literal, value::Value};
use fastrand::Rng;
use mutest_core::mutant::{Location, Mutant, Operator, Watch};

const LONGEST_TEXT: i128 = 1_024;

#[derive(Debug, PartialEq)]
pub enum Aim {
    Number(i128),
    /// Of a text.
    Length(i128),
    Word(String),
}

impl Aim {
    pub fn of(mutant: &Mutant, source: &Source, random: &mut Rng) -> Option<Self> {
        let is_length = [".len()", ".count()"].iter().any(|it| mutant.description.contains(it));
        let limit = |number| Some(if is_length { Self::Length(number) } else { Self::Number(number) });
        if let Watch::Comparison { turns_at: Some(turn), .. } = &mutant.switching.watch {
            return limit(turn.value.replace('_', "").parse().ok()?);
        }
        let old = written_at(mutant.location, source.text_of(&mutant.file)?);
        let literals = code::literals(&old.filter(|_| mutant.operator == Operator::Literal)?);
        match literal::scalar(literals.first()?)?.1 {
            Value::Integer(number) => limit(number.saturating_add(random.i128(-1..=1))),
            Value::Text(word) => Some(Self::Word(word)),
            _ => None,
        }
    }

    pub fn in_place_of(&self, old: &Value) -> Option<Value> {
        Some(match (self, old) {
            (Self::Length(length @ 0..=LONGEST_TEXT), Value::Text(text)) => {
                Value::Text(resized(text, *length as usize))
            }
            (Self::Number(number) | Self::Length(number), Value::Integer(_)) => Value::Integer(*number),
            (Self::Number(number), Value::Text(text)) if text.parse::<i128>().is_ok() => {
                Value::Text(number.to_string())
            }
            // The rest of a code, such as the digits of a postcode, most often has to stay.
            (Self::Word(word), Value::Text(text)) if text.starts_with(char::is_alphabetic) => {
                Value::Text(format!("{word}{}", text.trim_start_matches(char::is_alphabetic)))
            }
            _ => return None,
        })
    }
}

/// At its start, so that a code or an address keeps its form.
fn resized(text: &str, length: usize) -> String {
    let filler = std::iter::repeat(text.chars().next().unwrap_or('a'));
    let backwards = Vec::from_iter(text.chars().rev().chain(filler).take(length));
    backwards.into_iter().rev().collect()
}

fn written_at(Location { start, end }: Location, file: &str) -> Option<String> {
    let line = file.trim_start_matches('\u{feff}').lines().nth(start.line as usize - 1)?;
    let length = end.column.checked_sub(start.column).filter(|_| start.line == end.line)?;
    Some(line.chars().skip(start.column as usize - 1).take(length as usize).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use mutest_core::instrument::{Facts, Options, instrument};

    #[test]
    fn an_entry_of_a_table_is_put_into_the_input() {
        let library = r#"pub fn zones() -> Table { /* é */ table().area("KW", 2_000) }"#;
        let (source, facts) = (Source::of_library(library), Facts::default());
        let options =
            Options { copies: true, list_withheld: true, ..Options::new("src/lib.rs", "s", &facts) };
        let mutants = instrument(library, &options).unwrap().catalog.mutants;
        let mut random = Rng::with_seed(1);
        let aims = Vec::from_iter(mutants.iter().filter_map(|it| Aim::of(it, &source, &mut random)));
        let put = |old: Value| Vec::from_iter(aims.iter().filter_map(|aim| aim.in_place_of(&old)));
        assert_eq!(put(Value::Text("M1 1AE".into())), [Value::Text("KW1 1AE".into())]);
        assert!(matches!(put(Value::Integer(5))[..], [Value::Integer(1999..=2001), ..]));
    }

    #[test]
    fn a_text_is_brought_to_a_length_at_its_start() {
        assert_eq!([resized("M1 1AE", 8), resized("M1 1AE", 3), resized("", 2)], ["MMM1 1AE", "1AE", "aa"]);
    }
}
