//! Closes in on the value at which a comparison goes the other way. It need not know what is compared.

use super::{ENOUGH_FINDS, Search, pool::Entry};
use crate::{
    error::Result,
    search::{
        Input,
        program::{Job, Record},
        sketch::{HoleKind, Sketch},
        value::{Shape, Value},
    },
};
use mutest_core::mutant::Watch;
use std::{collections::HashSet, rc::Rc, time::Instant};

const BISECTIONS_PER_ROUND: usize = 12;
const BISECTIONS_PER_MUTANT: u32 = 10;

/// Two values of one hole, between which the site of a mutant changes its way.
pub struct Bisection {
    pub mutant: u64,
    input: Input,
    key: usize,
    /// What the site does at `near`.
    state: u64,
    /// In hundredths, if the hole is not an integer.
    near: i128,
    far: i128,
    is_integer: bool,
}

/// A wider gap takes too many runs.
const WIDEST: i128 = 1 << 24;

impl Bisection {
    /// One for each number in which `input`, which left the site in this `state`, differs from `other`.
    pub fn between(sketch: &Sketch, input: &Input, other: &Input, mutant: u64, state: u64) -> Vec<Self> {
        let number = |input: &Input, key: usize| match sketch.value(&input.changes, key) {
            Value::Integer(number) => Some(*number),
            Value::Float(number) => Some((number * 100.0).round() as i128),
            _ => None,
        };
        let bisection = |key: usize| {
            let hole = Some(sketch.hole(key)).filter(|it| matches!(it.kind, HoleKind::Literal(_)))?;
            let (near, far) = (number(input, key)?, number(other, key)?);
            let is_integer = matches!(hole.shape.get()?, Shape::Integer { .. });
            let is_worth_it = (2..WIDEST).contains(&near.saturating_sub(far).saturating_abs());
            is_worth_it.then(|| Self { mutant, input: input.clone(), key, state, near, far, is_integer })
        };
        sketch.active(&input.changes).into_iter().filter_map(bisection).collect()
    }

    /// A whole number, for as long as there is one between.
    fn middle(&self) -> Option<i128> {
        let middle = self.near.midpoint(self.far);
        let whole = if self.is_integer { middle } else { (middle + 50).div_euclid(100) * 100 };
        [whole, middle]
            .into_iter()
            .find(|it| (self.near.min(self.far) + 1..self.near.max(self.far)).contains(it))
    }

    /// `None` once the two are next to each other.
    pub fn next_input(&self, sketch: &Sketch) -> Option<Input> {
        let middle = self.middle()?;
        let value =
            if self.is_integer { Value::Integer(middle) } else { Value::Float(middle as f64 / 100.0) };
        let mut changes = self.input.changes.clone();
        changes.insert(self.key, value);
        Some(Input { sketch: self.input.sketch, changes: sketch.normalised(changes) })
    }

    pub fn sketch(&self) -> usize {
        self.input.sketch
    }

    /// With what the site did on the last input, if that reached it.
    pub fn narrow(&mut self, state: Option<u64>) {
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
            for (&at, &state) in trace.reached.iter().zip(&trace.states) {
                let (switching, progress) =
                    (&self.mutants[at as usize].switching, &mut self.progress[at as usize]);
                let is_quick = !self.pool.is_costly(input.sketch);
                let is_wanted = is_quick
                    && progress.finds == 0
                    && progress.bisections < BISECTIONS_PER_MUTANT
                    && matches!(switching.watch, Watch::Comparison { .. });
                let has_turned = parent.states.get(&at).is_some_and(|before| *before != state);
                if !is_wanted
                    || !has_turned
                    || all.len() >= BISECTIONS_PER_ROUND
                    || taken.contains(&switching.site)
                {
                    continue;
                }
                let found =
                    Bisection::between(self.program.plan.sketch(input), input, &parent.input, at, state);
                if (1..=2).contains(&found.len()) {
                    progress.bisections += 1;
                    taken.insert(switching.site);
                    all.extend(found);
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
                let input = it.next_input(&sketches[it.sketch()]);
                input.map(|input| jobs.push(Job { input, mutants: open.clone() })).is_some()
            });
            for (bisection, record) in
                bisections.iter_mut().zip(self.attempt(&jobs, ENOUGH_FINDS, false, deadline)?)
            {
                let trace = record.and_then(|it| it.original).map(|(_, trace)| trace).unwrap_or_default();
                bisection.narrow(
                    trace.reached.iter().position(|it| *it == bisection.mutant).map(|at| trace.states[at]),
                );
            }
        }
        Ok(())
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
                is_integer: random.bool(),
            };
            while let Some(middle) = bisection.middle() {
                bisection.narrow(Some((middle >= limit).into()));
            }
            assert_eq!((bisection.near, bisection.far), (limit - 1, limit));
        }
    }
}
