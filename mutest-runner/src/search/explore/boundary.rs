//! Closes in on the value at which a comparison goes the other way. It need not know what is compared.

use crate::search::{
    Input,
    sketch::{HoleKind, Sketch},
    value::{Shape, Value},
};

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
