//! The numbers in a text such as a date, a time or an address, which is refused unless each keeps its width.

use crate::search::{Input, sketch::Sketch, value::Value};
use std::{collections::HashMap, ops::Range};

/// A position is strict if fewer than one in so many texts of another format give a value there.
const RARELY: u32 = 10;

/// Learns where a text has to keep the format that the test wrote, as where a helper parses it.
#[derive(Default)]
pub struct Formats(HashMap<String, Tally>);

#[derive(Default)]
struct Tally {
    tries: u32,
    values: u32,
}

impl Formats {
    pub fn note(&mut self, sketch: &Sketch, input: &Input, has_value: bool) {
        for position in with_other_format(sketch, input) {
            let tally = self.0.entry(position.into()).or_default();
            tally.tries += 1;
            tally.values += u32::from(has_value);
        }
    }

    pub fn is_likely_refused(&self, sketch: &Sketch, input: &Input) -> bool {
        let mut tallies = with_other_format(sketch, input).filter_map(|position| self.0.get(position));
        tallies.any(|it| it.tries > RARELY * (it.values + 2))
    }
}

/// The positions at which it has left the format of a text with fields.
fn with_other_format<'a>(sketch: &'a Sketch, input: &'a Input) -> impl Iterator<Item = &'a str> {
    input.changes.iter().filter_map(|(&key, value)| match (sketch.hole(key), value) {
        (hole, Value::Text(new)) if let Value::Text(seed) = &hole.seed => {
            (!have_one_format(seed, new) && !fields(seed).is_empty()).then_some(&*hole.position)
        }
        _ => None,
    })
}

/// None unless it has several, and little else.
pub fn fields(text: &str) -> Vec<Range<usize>> {
    let mut all = Vec::<Range<usize>>::new();
    for (at, _) in text.match_indices(|it: char| it.is_ascii_digit()) {
        match all.last_mut() {
            Some(last) if last.end == at => last.end += 1,
            _ => all.push(at..at + 1),
        }
    }
    let digits: usize = all.iter().map(Range::len).sum();
    if all.len() > 1 && 2 * digits > text.len() { all } else { Vec::new() }
}

pub fn with_field(text: &str, field: Range<usize>, number: i128) -> String {
    format!("{}{number:0width$}{}", &text[..field.start], &text[field.end..], width = field.len())
}

/// Whether only their digits differ.
pub fn have_one_format(one: &str, other: &str) -> bool {
    let are_alike = |(one, other): (u8, u8)| one == other || (one.is_ascii_digit() && other.is_ascii_digit());
    one.len() == other.len() && one.bytes().zip(other.bytes()).all(are_alike)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_keeps_its_width_and_only_a_text_of_numbers_has_fields() {
        let changed = Vec::from_iter(fields("9:30").into_iter().map(|it| with_field("9:30", it, 7)));
        assert_eq!(changed, ["7:30", "9:07"]);
        assert!(changed.iter().all(|it| have_one_format(it, "9:30")) && !have_one_format("9.30", "9:30"));
        assert!(["12", "room 1 or 2"].iter().all(|it| fields(it).is_empty()));
    }
}
