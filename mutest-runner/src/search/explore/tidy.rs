//! Keeps a mutant in the search for as long as another call could make a plainer test for it.

use super::{
    clutter::{LEAST_GAIN, Reader},
    dictionary::as_text,
};
use crate::search::{
    Input, Plan, Program,
    sketch::{Changes, Hole, Sketch},
    value::Value,
};
use fastrand::Rng;
use mutest_core::mutant::Mutant;
use std::collections::HashMap;

/// After so many finds, a call has shown what it can do for a mutant.
const FINDS_PER_CALL: u32 = 12;

/// A sketch, and the number of one of its last calls.
type Call = (usize, usize);

pub struct Tidiness<'a> {
    pub reader: Reader<'a>,
    plan: &'a Plan,
    mutants: Vec<&'a Mutant>,
    /// By mutant, the find with the least clutter, and that clutter.
    plainest: HashMap<usize, (Input, u64)>,
    /// By mutant, the least clutter that a call could have.
    prospects: HashMap<Call, Vec<u64>>,
    finds: HashMap<(Call, usize), u32>,
}

impl<'a> Tidiness<'a> {
    pub fn new(&Program { plan, source, .. }: &Program<'a>, mutants: &[&'a Mutant]) -> Self {
        let (plainest, prospects, finds) = Default::default();
        Self { reader: Reader::new(plan, source), plan, mutants: mutants.into(), plainest, prospects, finds }
    }

    fn call(&self, input: &Input) -> Call {
        (input.sketch, self.plan.sketch(input).subject_number(input))
    }

    pub fn least_clutter(&self, mutant: usize) -> Option<u64> {
        self.plainest.get(&mutant).map(|(_, clutter)| *clutter)
    }

    /// Whether the mutant has a find, and an input like this one could be a plainer one.
    pub fn could_improve(&mut self, input: &Input, mutant: usize) -> bool {
        let Some(least) = self.least_clutter(mutant) else { return false };
        let call = self.call(input);
        let prospects = self.prospects.entry(call).or_insert_with(|| {
            let form = self.reader.form(&barest(self.plan, call));
            self.mutants.iter().map(|mutant| self.reader.clutter(&form, mutant)).collect()
        });
        prospects[mutant] + LEAST_GAIN < least
            && self.finds.get(&(call, mutant)).is_none_or(|finds| *finds < FINDS_PER_CALL)
    }

    pub fn note(&mut self, input: &Input, mutant: usize, clutter: u64) {
        *self.finds.entry((self.call(input), mutant)).or_default() += 1;
        if self.plainest.get(&mutant).is_none_or(|(_, least)| clutter < *least) {
            self.plainest.insert(mutant, (input.clone(), clutter));
        }
    }

    /// The mutant's plainest find, said with one of the last calls of another input's sketch.
    pub fn restated(&mut self, other: &Input, mutant: usize, random: &mut Rng) -> Option<Input> {
        let to = self.plan.sketch(other);
        let start = match random.bool() {
            true => other.clone(),
            false => barest(self.plan, (other.sketch, random.usize(..to.subjects.ways.len()))),
        };
        if !self.could_improve(&start, mutant) {
            return None;
        }
        let (find, _) = self.plainest.get(&mutant)?;
        let from = self.plan.sketch(find);
        let changes = match random.bool() {
            true => by_position(from, &find.changes, to, start.changes),
            false => by_order(from, &find.changes, to, start.changes),
        };
        Some(Input { sketch: other.sketch, changes: to.normalised(changes) })
    }
}

/// The call with no step that can be left out.
fn barest(plan: &Plan, (sketch, subject): Call) -> Input {
    let mut input = Input { sketch, changes: Changes::new() };
    let sketch = plan.sketch(&input);
    input.changes.extend(sketch.steps.iter().filter_map(|step| Some((step.switch?, Value::Integer(0)))));
    input.changes.insert(sketch.subjects.hole, Value::Integer(subject as i128));
    input
}

/// Makes each of the find's changes wherever the same parameter or field is filled.
pub fn by_position(from: &Sketch, find: &Changes, to: &Sketch, mut changes: Changes) -> Changes {
    // A choice comes before the holes that it brings into play.
    for (&key, value) in find {
        let Hole { kind, position, .. } = from.hole(key);
        let is_same = |other: &usize| {
            let hole = to.hole(*other);
            hole.kind == *kind
                && hole.position == *position
                && hole.shape.get().is_none_or(|it| it.holds(value))
        };
        let same = to.active(&changes).into_iter().rfind(is_same).filter(|_| !position.is_empty());
        changes.extend(same.map(|other| (other, value.clone())));
    }
    changes
}

/// Gives the find's literals to the first holes that they fit.
fn by_order(from: &Sketch, find: &Changes, to: &Sketch, mut changes: Changes) -> Changes {
    let mut values = Vec::from_iter(from.active_literals(find).into_iter().map(|key| from.value(find, key)));
    for key in to.active(&changes) {
        let Some(shape) = to.hole(key).shape.get() else { continue };
        let fitted = |value: &Value| match value {
            _ if shape.holds(value) => Some(value.clone()),
            Value::List(bytes) => as_text(bytes).map(Value::Text).filter(|it| shape.holds(it)),
            _ => None,
        };
        if let Some((at, value)) = values.iter().enumerate().find_map(|(at, it)| Some((at, fitted(it)?))) {
            values.remove(at);
            changes.insert(key, value);
        }
    }
    changes
}
