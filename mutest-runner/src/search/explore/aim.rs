//! The value at which a mutant is most likely to show: its comparison's limit, or the literal that it changes.

use super::weight;
use crate::search::{Input, Plan, Source, code, literal, sketch::Sketch, value::Value};
use mutest_core::mutant::{Location, Mutant, Operator, Watch};

const LONGEST_TEXT: i128 = 1_024;
/// In the units of [`weight`]: about one more value that differs from the test's own.
const WORTH_OF_DIRECTNESS: u64 = 150;
const MOST_DIRECT_INPUTS: usize = 96;

#[derive(Debug, PartialEq)]
pub enum Aim {
    Number(i128),
    /// Of a text.
    Length(i128),
    Word(String),
}

impl Aim {
    /// A literal that is moved by one shows at its old value, or next to it.
    pub fn all_of(mutant: &Mutant, source: &Source) -> Vec<Self> {
        let is_length = [".len()", ".count()"].iter().any(|it| mutant.description.contains(it));
        let limit = |number| if is_length { Self::Length(number) } else { Self::Number(number) };
        if let Watch::Comparison { turns_at: Some(turn), .. } = &mutant.switching.watch
            && let Ok(number) = turn.value.replace('_', "").parse()
        {
            return vec![limit(number)];
        }
        match literal_of(mutant, source) {
            Some(Value::Integer(number)) => [0, -1, 1].map(|step| limit(number.saturating_add(step))).into(),
            Some(Value::Text(word)) => vec![Self::Word(word)],
            _ => Vec::new(),
        }
    }

    /// The input with this in place of each of its values in turn.
    pub fn put_into<'a>(&'a self, sketch: &'a Sketch, input: &'a Input) -> impl Iterator<Item = Input> {
        sketch.active_literals(&input.changes).into_iter().filter_map(|key| {
            let value = self.in_place_of(sketch.value(&input.changes, key))?;
            Some(sketch.with_value(input, key, value))
        })
    }

    fn in_place_of(&self, old: &Value) -> Option<Value> {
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
            (Self::Word(word), Value::Text(text)) if text.trim().is_empty() => Value::Text(word.clone()),
            _ => return None,
        })
    }
}

/// Inputs that name a mutant's limit, if this one meets it in a roundabout way, as by a discount.
pub fn more_direct(plan: &Plan, source: &Source, input: &Input, mutant: &Mutant) -> Vec<Input> {
    let mut aims = Aim::all_of(mutant, source);
    aims.retain(|it| matches!(it, Aim::Number(_)));
    let is_limit = |it: &Value| matches!(it, Value::Integer(number) if aims.contains(&Aim::Number(*number)));
    let names_limit = |input: &Input| input.changes.values().any(is_limit);
    if !input.changes.values().any(|it| matches!(it, Value::Integer(10..)) && !is_limit(it)) {
        return Vec::new();
    }
    let (sketch, mut all) = (plan.sketch(input), Vec::new());
    for aimed in aims.iter().flat_map(|aim| aim.put_into(sketch, input)) {
        // What stood between the value and the limit has to become neutral.
        for neutral in [Aim::Number(0), Aim::Number(1)] {
            all.extend(neutral.put_into(sketch, &aimed).filter(names_limit));
        }
    }
    let most = weight(plan, input) + WORTH_OF_DIRECTNESS;
    all.retain(|it| weight(plan, it) < most);
    all.sort_by_cached_key(|it| weight(plan, it));
    all.truncate(MOST_DIRECT_INPUTS);
    all
}

/// The one that it changes, or the first in its comparison, as in `total >= Money::cents(5_000)`.
fn literal_of(mutant: &Mutant, source: &Source) -> Option<Value> {
    let code = match &mutant.switching.watch {
        _ if mutant.operator == Operator::Literal => {
            written_at(mutant.location, source.text_of(&mutant.file)?)?
        }
        Watch::Comparison { code, .. } => code.clone(),
        _ => return None,
    };
    literal::scalar(code::literals(&code).first()?).map(|(_, value)| value)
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
        let aims = Vec::from_iter(mutants.iter().flat_map(|it| Aim::all_of(it, &source)));
        let put = |old: Value| Vec::from_iter(aims.iter().filter_map(|aim| aim.in_place_of(&old)));
        assert_eq!(put(Value::Text("M1 1AE".into())), [Value::Text("KW1 1AE".into())]);
        assert_eq!(put(Value::Text(String::new())), [Value::Text("KW".into())]);
        assert_eq!(put(Value::Integer(5))[..3], [2000, 1999, 2001].map(Value::Integer));
    }

    #[test]
    fn a_text_is_brought_to_a_length_at_its_start() {
        assert_eq!([resized("M1 1AE", 8), resized("M1 1AE", 3), resized("", 2)], ["MMM1 1AE", "1AE", "aa"]);
    }
}
