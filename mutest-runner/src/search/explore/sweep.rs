//! Tries the extremes of each argument of a last call, one at a time, and each number of times for a step.
//! Where a run is slow, chance gets too few tries to meet them all.

use crate::search::{
    Input, Plan,
    sketch::HoleKind,
    value::{Shape, Value},
};
use std::collections::HashSet;

const MOST_WAYS: usize = 8;
/// By so much a number grows, which takes it past most limits and keeps it readable.
const LARGER: [i128; 2] = [10, 1000];

/// Knows what it has tried, so that the many sketches with the same call cost no more than one.
#[derive(Default)]
pub struct Sweep(HashSet<(String, Vec<u8>)>);

impl Sweep {
    pub fn around(&mut self, plan: &Plan, input: &Input) -> Vec<Input> {
        let (sketch, mut all) = (plan.sketch(input), Vec::new());
        let subject = sketch.subject(input);
        let callee = subject.split('(').next().unwrap_or_default();
        let is_swept = |key: &usize| {
            sketch.is_in_subject(*key) || sketch.steps.iter().any(|it| it.repeats == Some(*key))
        };
        for key in sketch.active(&input.changes).into_iter().filter(is_swept) {
            let hole = sketch.hole(key);
            let values = match (&hole.kind, hole.shape.get()) {
                (HoleKind::Choice(ways), _) => {
                    (0..*ways.min(&MOST_WAYS) as i128).map(Value::Integer).collect()
                }
                (HoleKind::Optional, _) => vec![Value::Integer(0), Value::Integer(1)],
                (HoleKind::Literal(_), Some(shape)) => extremes(&hole.seed, shape),
                (HoleKind::Literal(_), None) => Vec::new(),
            };
            for value in values {
                let mut bytes = Vec::new();
                value.write(&mut bytes);
                let argument = format!("{callee} {} {}", hole.position, hole.label);
                if value != *sketch.value(&input.changes, key) && self.0.insert((argument, bytes)) {
                    all.push(sketch.with_value(input, key, value));
                }
            }
        }
        all
    }
}

fn extremes(written: &Value, shape: &Shape) -> Vec<Value> {
    let mut all = match written {
        Value::Integer(number) => {
            let larger = LARGER.map(|factor| number.max(&1).saturating_mul(factor));
            Vec::from_iter([0, 1, -1].into_iter().chain(larger).map(Value::Integer))
        }
        Value::Float(number) => {
            let larger = LARGER.map(|factor| number.max(1.0) * factor as f64);
            Vec::from_iter([0.0, -1.0].into_iter().chain(larger).map(Value::Float))
        }
        Value::Bool(truth) => vec![Value::Bool(!truth)],
        Value::Text(_) => ["", " "].map(|it| Value::Text(it.into())).into(),
        Value::List(_) => vec![Value::List(Vec::new())],
        Value::Char(_) | Value::Tuple(_) => Vec::new(),
    };
    all.retain(|value| shape.holds(value));
    all
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::Source;

    #[test]
    fn each_argument_meets_its_extremes_once() {
        let library = "pub fn hold(cents: u16) -> bool {}\n#[test] fn it() { assert!(hold(300)); }";
        let plan = Plan::new(&Source::of_library(library), &[("src/lib.rs", 1)], None);
        let (input, mut sweep) = (Input { sketch: 0, changes: Default::default() }, Sweep::default());
        let mut literals = plan.sketches[0].holes.iter().filter(|it| matches!(it.kind, HoleKind::Literal(_)));
        literals.next().unwrap().shape.set(Shape::named("u16").unwrap()).unwrap();
        let swept = Vec::from_iter(sweep.around(&plan, &input).iter().map(|it| plan.code(it)));
        assert_eq!(swept, ["hold(0)", "hold(1)", "hold(3000)"]);
        assert!(sweep.around(&plan, &input).is_empty());
    }
}
