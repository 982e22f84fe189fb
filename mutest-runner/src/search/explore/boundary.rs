//! Closes in on the value at which a comparison goes the other way. It need not know what is compared.

use super::{
    ENOUGH_FINDS, Search,
    fields::{fields, have_one_format, with_field},
    pool::{Entry, path},
};
use crate::{
    error::Result,
    search::{
        Input,
        program::{Job, Record},
        sketch::Sketch,
        value::Value,
    },
};
use mutest_core::{
    mutant::{Mutant, Operator, Watch},
    switch::trial::wire::Trace,
};
use std::{collections::HashSet, ops::Range, rc::Rc, time::Instant};

const BISECTIONS_PER_ROUND: usize = 12;
/// For each position of a hole, since a limit that days cannot meet may be met by minutes.
const BISECTIONS_PER_LINE: u32 = 6;

/// Two values of one hole, between which the site of a mutant changes its way.
pub struct Bisection {
    mutant: u64,
    input: Input,
    key: usize,
    scale: Scale,
    /// What the site does at `near`.
    state: u64,
    near: i128,
    far: i128,
}

/// How a number stands for the value of the hole.
enum Scale {
    Integer,
    Hundredths,
    /// It is written at these bytes of the text.
    Field(String, Range<usize>),
}

/// A wider gap takes too many runs.
const WIDEST: i128 = 1 << 24;

/// Each number in which two values may differ, as it is in both.
fn numbers(one: &Value, other: &Value) -> Vec<(Scale, i128, i128)> {
    let hundredths = |number: f64| (number * 100.0).round() as i128;
    match (one, other) {
        (Value::Integer(one), Value::Integer(other)) => vec![(Scale::Integer, *one, *other)],
        (Value::Float(one), Value::Float(other)) => {
            vec![(Scale::Hundredths, hundredths(*one), hundredths(*other))]
        }
        (Value::Text(one), Value::Text(other)) if have_one_format(one, other) => {
            let both = |field: Range<usize>| {
                let [near, far] = [one, other].map(|text| text[field.clone()].parse().ok());
                Some((Scale::Field(one.clone(), field), near?, far?))
            };
            fields(one).into_iter().filter_map(both).collect()
        }
        _ => Vec::new(),
    }
}

impl Bisection {
    /// One for each number in which `input`, which left the site in this `state`, differs from `other`.
    fn between(sketch: &Sketch, input: &Input, other: &Input, mutant: u64, state: u64) -> Vec<Self> {
        let mut all = Vec::new();
        for key in sketch.active_literals(&input.changes) {
            for (scale, near, far) in
                numbers(sketch.value(&input.changes, key), sketch.value(&other.changes, key))
            {
                if (2..WIDEST).contains(&near.saturating_sub(far).saturating_abs()) {
                    all.push(Self { mutant, input: input.clone(), key, scale, state, near, far });
                }
            }
        }
        all
    }

    /// What it varies, whichever sketch has that.
    fn position(&self, sketch: &Sketch) -> String {
        let field = if let Scale::Field(_, field) = &self.scale { field.start } else { 0 };
        format!("{} {field}", sketch.hole(self.key).position)
    }

    /// A whole number, for as long as there is one between.
    fn middle(&self) -> Option<i128> {
        let middle = self.near.midpoint(self.far);
        let whole = match self.scale {
            Scale::Hundredths => (middle + 50).div_euclid(100) * 100,
            _ => middle,
        };
        [whole, middle]
            .into_iter()
            .find(|it| (self.near.min(self.far) + 1..self.near.max(self.far)).contains(it))
    }

    /// `None` once the two are next to each other.
    fn next_input(&self, sketch: &Sketch) -> Option<Input> {
        let middle = self.middle()?;
        let value = match &self.scale {
            Scale::Integer => Value::Integer(middle),
            Scale::Hundredths => Value::Float(middle as f64 / 100.0),
            Scale::Field(text, field) => Value::Text(with_field(text, field.clone(), middle)),
        };
        Some(sketch.with_value(&self.input, self.key, value))
    }

    /// With what the site did on the last input, if that reached it.
    fn narrow(&mut self, state: Option<u64>) {
        let Some(middle) = self.middle() else { return };
        if state == Some(self.state) { self.near = middle } else { self.far = middle }
    }
}

impl Search<'_> {
    /// Where an input and its parent lie on two sides of a comparison that has a mutant with no input yet.
    pub(super) fn bisections(
        &mut self,
        jobs: &[Job],
        parents: &[Rc<Entry>],
        records: &[Option<Record>],
    ) -> Vec<Bisection> {
        let (mut all, mut taken) = (Vec::new(), HashSet::new());
        for ((Job { input, .. }, parent), record) in jobs.iter().zip(parents).zip(records) {
            let Some(Record { original: Some((_, trace)), .. }) = record else { continue };
            if self.pool.is_costly(input.sketch) {
                continue;
            }
            let (sketch, path) = (self.program.plan.sketch(input), path(trace));
            for (&at, &own) in trace.reached.iter().zip(&trace.states) {
                let (mutant, Some(&earlier)) = (self.mutants[at as usize], parent.states.get(&at)) else {
                    continue;
                };
                let (before, after) = (state(mutant, earlier, parent.path), state(mutant, own, path));
                let Some(state) = after else { continue };
                let line = (&*mutant.file, mutant.location.start.line);
                let is_wanted = self.progress[at as usize].finds == 0 && !taken.contains(&line);
                if !is_wanted || before == after || all.len() >= BISECTIONS_PER_ROUND {
                    continue;
                }
                let found = Bisection::between(sketch, input, &parent.input, at, state);
                let is_clear = found.len() <= 2;
                for bisection in found.into_iter().filter(|_| is_clear) {
                    let count = self.bisected.entry((line, bisection.position(sketch))).or_default();
                    if *count < BISECTIONS_PER_LINE {
                        *count += 1;
                        taken.insert(line);
                        all.push(bisection);
                    }
                }
            }
        }
        all
    }

    pub(super) fn bisect(&mut self, mut bisections: Vec<Bisection>, deadline: Instant) -> Result<()> {
        let (sketches, open) = (&self.program.plan.sketches, self.those(|it| it.finds == 0));
        while !bisections.is_empty() && Instant::now() < deadline {
            let mut jobs = Vec::new();
            bisections.retain(|it| {
                let input = it.next_input(&sketches[it.input.sketch]);
                input.map(|input| jobs.push(Job { input, mutants: open.clone() })).is_some()
            });
            for (bisection, record) in
                bisections.iter_mut().zip(self.attempt(&jobs, ENOUGH_FINDS, false, deadline)?)
            {
                let trace = record.and_then(|it| it.original).map(|(_, trace)| trace).unwrap_or_default();
                bisection.narrow(self.state_in(&trace, bisection.mutant));
            }
        }
        Ok(())
    }

    fn state_in(&self, trace: &Trace, mutant: u64) -> Option<u64> {
        let at = trace.reached.iter().position(|it| *it == mutant)?;
        state(self.mutants[mutant as usize], trace.states[at], path(trace))
    }
}

/// What changes at the limit that a mutant may move. A literal is the same on both sides, but the path is not.
fn state(mutant: &Mutant, of_site: u64, path: u64) -> Option<u64> {
    match mutant.switching.watch {
        Watch::Comparison { .. } => Some(of_site),
        _ => (mutant.operator == Operator::Literal).then_some(path),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_sides_of_any_limit_are_tried() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let (limit, input) = (random.i128(-900..900), Input { sketch: 0, changes: Default::default() });
            let mut bisection = Bisection {
                mutant: 0,
                input,
                key: 0,
                state: 0,
                near: -1000,
                far: 1000,
                scale: if random.bool() { Scale::Integer } else { Scale::Hundredths },
            };
            while let Some(middle) = bisection.middle() {
                bisection.narrow(Some((middle >= limit).into()));
            }
            assert_eq!((bisection.near, bisection.far), (limit - 1, limit));
        }
    }
}
