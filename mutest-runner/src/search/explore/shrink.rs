//! Brings an input as near to a test's own as it can be, and makes what is left easy to read.

use super::{text, tidy::by_position};
use crate::{
    error::Result,
    search::{
        Input, Plan,
        literal::Form,
        sketch::{Changes, Hole, HoleKind, Sketch},
        value::Value,
    },
};
use std::collections::HashSet;

/// How many simpler inputs are tried at a time.
const CANDIDATES: usize = 40;
/// What a step, a choice or another value costs a reader, in the units of [`Value::weight`].
const STEP: u64 = 160;
const CHOICE: u64 = 120;
const CHANGE: u64 = 100;
/// A word in another case says that the case matters, so any other word is better where it does not.
const OTHER_CASE: u64 = 30;

/// `first_showing` gives the position of the first of some inputs that still shows what is wanted.
pub fn shrink(
    plan: &Plan,
    mut input: Input,
    mut first_showing: impl FnMut(&[Input]) -> Result<Option<usize>>,
) -> Result<Input> {
    'smaller: loop {
        for candidates in simpler(plan, &input).chunks(CANDIDATES) {
            if let Some(at) = first_showing(candidates)? {
                input = candidates[at].clone();
                continue 'smaller;
            }
        }
        return Ok(input);
    }
}

/// How hard it is to read, beside the other inputs of its sketch.
pub fn weight(plan: &Plan, input: &Input) -> u64 {
    let sketch = plan.sketch(input);
    let of_hole = |key: usize| {
        let (hole, value) = (sketch.hole(key), sketch.value(&input.changes, key));
        match hole.kind {
            HoleKind::Optional => STEP * sketch.way(&input.changes, key) as u64,
            _ if is_made_up_list(sketch, key) => value.weight() + CHANGE * u64::from(*value != hole.seed) / 4,
            _ if *value == hole.seed || key == sketch.subjects.hole => 0,
            HoleKind::Choice(_) => CHOICE + sketch.way(&input.changes, key).min(8) as u64,
            HoleKind::Literal(_) => {
                let edited = nearest_text(plan, sketch, key, value).map(|(_, weight)| weight);
                CHANGE + edited.unwrap_or_else(|| value.weight()) + strangeness(hole, value, sketch)
            }
        }
    };
    1 + sketch.active(&input.changes).into_iter().map(of_hole).sum::<u64>()
}

/// It most often gives the calls that fill a value, of which none should be needless.
fn is_made_up_list(sketch: &Sketch, key: usize) -> bool {
    !sketch.is_from_test && matches!(sketch.hole(key).kind, HoleKind::Literal(Form::Array(_) | Form::Vec(_)))
}

/// Of the texts that a hole was written with, the one beside which this is lightest, and that weight.
fn nearest_text<'a>(plan: &Plan, sketch: &'a Sketch, key: usize, value: &Value) -> Option<(&'a str, u64)> {
    let Value::Text(new) = value else { return None };
    let seeds = sketch.seeds.iter().filter_map(|seed| seed.get(&key)).chain([&sketch.hole(key).seed]);
    let texts = seeds.filter_map(|it| if let Value::Text(it) = it { Some(&**it) } else { None });
    let weighed = |seed| (seed, text::weight_beside(seed, new, &plan.words));
    text::most_like(new, texts).into_iter().map(weighed).min_by_key(|(_, weight)| *weight)
}

/// How unlike the test's own value it is.
fn strangeness(hole: &Hole, value: &Value, sketch: &Sketch) -> u64 {
    match (&hole.seed, value) {
        (_, Value::List(bytes)) if hole.kind == HoleKind::Literal(Form::Bytes) => {
            80 * bytes.iter().filter(|it| !matches!(it, Value::Integer(32..127))).count() as u64
        }
        // A year stays a year.
        (Value::Integer(seed @ 1900..=2100), Value::Integer(number)) => {
            4 * seed.abs_diff(*number).min(100) as u64
        }
        _ if !sketch.is_from_test => 0,
        (Value::Text(seed), Value::Text(new)) if text::other_cases(seed).contains(new) => OTHER_CASE,
        (Value::Text(seed), Value::Text(text))
            if seed.len() <= 12 && seed.chars().all(char::is_alphanumeric) =>
        {
            let is_code = seed.len() <= 4 && !seed.starts_with(char::is_numeric);
            let kind = |it: char| (it.is_lowercase(), it.is_uppercase(), it.is_numeric());
            let foreign =
                text.chars().filter(|&it| !seed.chars().any(|known| kind(known) == kind(it))).count();
            (40 * foreign + if is_code { 60 * seed.len().saturating_sub(text.len()) } else { 0 }) as u64
        }
        _ => 0,
    }
}

/// The easiest first.
pub fn simpler(plan: &Plan, input: &Input) -> Vec<Input> {
    let (sketch, old) = (plan.sketch(input), &input.changes);
    let with = |key: usize, value: Value| Changes::from_iter(old.clone().into_iter().chain([(key, value)]));
    let subject =
        Changes::from_iter(old.get(&sketch.subjects.hole).map(|way| (sketch.subjects.hole, way.clone())));
    let (mut all, mut atoms) = (vec![subject.clone()], Vec::new());
    let active = sketch.active(old);
    let literals = sketch.active_literals(old);
    for &key in active.iter().filter(|&&key| key != sketch.subjects.hole) {
        let (hole, value) = (sketch.hole(key), sketch.value(old, key));
        if hole.kind == HoleKind::Optional {
            all.push(with(key, Value::Integer(0)));
        } else if old.contains_key(&key) {
            all.push(with(key, hole.seed.clone()));
            all.push(Changes::from_iter(subject.clone().into_iter().chain([(key, value.clone())])));
        }
        if sketch.steps.iter().any(|it| it.repeats == Some(key)) {
            all.extend((1..sketch.way(old, key)).map(|fewer| with(key, Value::Integer(fewer as i128))));
        }
        // What an added item was needed for, the first item can often do.
        if old.contains_key(&key) && !literals.contains(&key) {
            let without = sketch.normalised(with(key, hole.seed.clone()));
            let mut lost = old.clone();
            lost.retain(|other, _| *other != key && !without.contains_key(other));
            all.push(by_position(sketch, &lost, sketch, without));
        }
        if old.contains_key(&key) && literals.contains(&key) || is_made_up_list(sketch, key) {
            let like_seed = like(&hole.seed, value);
            all.extend(like_seed.into_iter().chain(simpler_values(value)).map(|it| with(key, it)));
            if let (Some((seed, _)), Value::Text(new)) = (nearest_text(plan, sketch, key, value), value) {
                all.extend(text::simpler(seed, new).into_iter().map(|it| with(key, Value::Text(it))));
            }
            collect_atoms(value, &mut atoms);
        }
    }
    // Equal values often have to stay equal, so they also change together.
    for atom in &atoms {
        let replacements =
            simpler_values(atom).into_iter().map(Some).chain(matches!(atom, Value::Char(_)).then_some(None));
        all.extend(replacements.map(|new| {
            let changed =
                literals.iter().filter_map(|key| Some((*key, replaced(old.get(key)?, atom, new.as_ref()))));
            Changes::from_iter(old.clone().into_iter().chain(changed))
        }));
    }
    let limit = weight(plan, input);
    let all =
        all.into_iter().map(|changes| Input { sketch: input.sketch, changes: sketch.normalised(changes) });
    let mut known = HashSet::new();
    let all = all.filter(|it| known.insert(it.digest()));
    let mut all = Vec::from_iter(all.map(|it| (weight(plan, &it), it)).filter(|(weight, _)| *weight < limit));
    all.sort_by_key(|(weight, _)| *weight);
    all.into_iter().map(|(_, input)| input).collect()
}

/// With one of the numbers that it changes one more or one less.
pub fn one_step_from(plan: &Plan, input: &Input) -> Vec<Input> {
    let (sketch, mut all) = (plan.sketch(input), Vec::new());
    for (&key, value) in input.changes.iter().filter(|(key, _)| sketch.is_literal(**key)) {
        let steps = match value {
            Value::Integer(number) => [-1, 1].map(|step| Value::Integer(number.saturating_add(step))),
            Value::Float(number) if number.fract() == 0.0 => {
                [-1.0, 1.0].map(|step| Value::Float(number + step))
            }
            _ => continue,
        };
        let fits = |step: &Value| sketch.hole(key).shape.get().is_some_and(|shape| shape.holds(step));
        all.extend(steps.into_iter().filter(fits).map(|step| sketch.with_value(input, key, step)));
    }
    all
}

/// Other values that look like the test's own.
fn like(seed: &Value, value: &Value) -> Vec<Value> {
    match (seed, value) {
        (Value::Text(seed), _) => {
            let blank = |it: char| {
                if it.is_uppercase() {
                    'X'
                } else if it.is_lowercase() {
                    'x'
                } else {
                    it
                }
            };
            vec![Value::Text(seed.chars().map(blank).collect())]
        }
        (Value::List(seed), Value::List(items)) if let Some(usual) = seed.first() => {
            let with_usual = |at: usize| {
                Value::List([&items[..at], std::slice::from_ref(usual), &items[at + 1..]].concat())
            };
            (0..items.len()).map(with_usual).collect()
        }
        (Value::Integer(seed), Value::Integer(number)) => {
            [seed.saturating_sub(1), seed.saturating_add(1), seed / 2 + number / 2].map(Value::Integer).into()
        }
        _ => Vec::new(),
    }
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
            let all = [
                0,
                1,
                2,
                3,
                10,
                100,
                number / 2,
                number / 10,
                number - number.signum(),
                number.saturating_abs(),
            ];
            let round = round.flat_map(|unit| [0, number.signum()].map(|less| (number / unit - less) * unit));
            all.into_iter().chain(round).map(Value::Integer).collect()
        }
        Value::Float(number) if number.fract() == 0.0 && number.abs() < 1e15 => {
            let whole = simpler_values(&Value::Integer(*number as i128)).into_iter();
            whole.map(|it| if let Value::Integer(it) = it { Value::Float(it as f64) } else { it }).collect()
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
