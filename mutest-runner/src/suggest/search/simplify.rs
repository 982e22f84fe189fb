//! The inputs that are one step easier to read than a given one.

use crate::suggest::value::Value;

pub fn weight(input: &[Value]) -> u64 {
    input.iter().map(Value::weight).sum()
}

/// The easiest first.
pub fn simpler(input: &[Value]) -> Vec<Vec<Value>> {
    let mut all = one_part_simpler(input);
    // Equal values often have to stay equal, so they also change together.
    let mut atoms = Vec::new();
    input.iter().for_each(|value| collect_atoms(value, &mut atoms));
    for atom in &atoms {
        let mut replacements = Vec::from_iter(simpler_values(atom).into_iter().map(Some));
        replacements.extend(matches!(atom, Value::Char(_)).then_some(None));
        all.extend(
            replacements.iter().map(|new| input.iter().map(|it| replaced(it, atom, new.as_ref())).collect()),
        );
    }
    let limit = weight(input);
    let mut all =
        Vec::from_iter(all.into_iter().map(|it| (weight(&it), it)).filter(|(weight, _)| *weight < limit));
    all.sort_by_key(|(weight, _)| *weight);
    all.dedup();
    all.into_iter().map(|(_, input)| input).collect()
}

fn one_part_simpler(parts: &[Value]) -> Vec<Vec<Value>> {
    let with = |at: usize, new| [&parts[..at], &[new], &parts[at + 1..]].concat();
    (0..parts.len())
        .flat_map(|at| simpler_values(&parts[at]).into_iter().map(move |new| with(at, new)))
        .collect()
}

fn simpler_values(value: &Value) -> Vec<Value> {
    match value {
        Value::Integer(number) => {
            let round = (1..38)
                .map(|digits| 10_i128.pow(digits))
                .take_while(|unit| unit.unsigned_abs() <= number.unsigned_abs());
            let all =
                [0, 1, 2, 3, number / 2, number / 10, number - number.signum(), number.saturating_abs()];
            let round = round.flat_map(|unit| [0, number.signum()].map(|less| (number / unit - less) * unit));
            all.into_iter().chain(round).map(Value::Integer).collect()
        }
        Value::Float(number) => {
            let all =
                [0.0, 1.0, 2.0, 0.5, number.trunc(), (number / 2.0).trunc(), (number * 10.0).round() / 10.0];
            all.map(Value::Float).into()
        }
        Value::Bool(_) => vec![Value::Bool(false)],
        Value::Char(_) => ('a'..='h').chain(['0', '1', ' ', 'é']).map(Value::Char).collect(),
        Value::Text(text) => {
            let letters = Vec::from_iter(text.chars());
            let with = |at: usize, new| [&letters[..at], &[new], &letters[at + 1..]].concat();
            let simpler =
                (0..letters.len()).map(|at| with(at, if letters[at].is_ascii_digit() { '0' } else { 'a' }));
            shorter(&letters)
                .into_iter()
                .chain(simpler)
                .map(|it| Value::Text(it.into_iter().collect()))
                .collect()
        }
        Value::List(items) => {
            shorter(items).into_iter().chain(one_part_simpler(items)).map(Value::List).collect()
        }
        Value::Tuple(parts) => one_part_simpler(parts).into_iter().map(Value::Tuple).collect(),
    }
}

/// Without each half, each quarter and so on, and without each pair.
fn shorter<T: Clone>(items: &[T]) -> Vec<Vec<T>> {
    let sizes = std::iter::successors(Some(items.len()), |size| Some(size / 2))
        .take_while(|size| *size > 2)
        .chain([2, 1]);
    let stretches = sizes
        .flat_map(|size| (0..items.len()).step_by(if size > 2 { size } else { 1 }).map(move |at| (at, size)));
    stretches.map(|(at, size)| [&items[..at], &items[items.len().min(at + size)..]].concat()).collect()
}

fn collect_atoms(value: &Value, atoms: &mut Vec<Value>) {
    match value {
        Value::Text(text) => text.chars().for_each(|letter| collect_atoms(&Value::Char(letter), atoms)),
        Value::List(items) | Value::Tuple(items) => items.iter().for_each(|item| collect_atoms(item, atoms)),
        Value::Integer(_) | Value::Char(_) if !atoms.contains(value) => atoms.push(value.clone()),
        _ => {}
    }
}

/// With no `new`, a character is taken out of the texts.
fn replaced(value: &Value, old: &Value, new: Option<&Value>) -> Value {
    let all = |items: &[Value]| items.iter().map(|item| replaced(item, old, new)).collect();
    match (value, old, new) {
        (Value::Text(text), Value::Char(old), Some(Value::Char(new))) => {
            Value::Text(text.replace(*old, &new.to_string()))
        }
        (Value::Text(text), Value::Char(old), None) => Value::Text(text.replace(*old, "")),
        (Value::List(items), ..) => Value::List(all(items)),
        (Value::Tuple(parts), ..) => Value::Tuple(all(parts)),
        (_, _, Some(new)) if value == old => new.clone(),
        _ => value.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shrinking_ends_at_the_smallest_input_that_still_shows_it() {
        let shows_it = |input: &Vec<Value>| match &input[..] {
            [Value::Text(one), Value::Text(other), Value::Integer(number)] => {
                one == other && !one.is_empty() && *number >= 40
            }
            _ => false,
        };
        let mut input = vec![Value::Text("x中y".into()), Value::Text("x中y".into()), Value::Integer(98_765)];
        while let Some(next) = simpler(&input).into_iter().find(shows_it) {
            input = next;
        }
        assert_eq!(input, [Value::Text("a".into()), Value::Text("a".into()), Value::Integer(40)]);
    }
}
