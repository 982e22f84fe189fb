//! Changes to an input that take several holes at once, which chance alone would seldom make.

use super::tidy::by_position;
use crate::search::{
    Input, Plan,
    sketch::{Changes, Hole, Sketch, TURN_OFFSET, TURNS},
    value::Value,
};
use fastrand::Rng;
use std::collections::HashMap;

/// Most often `None`, so that single values are varied too.
pub fn any_way(sketch: &Sketch, old: &Changes, random: &mut Rng) -> Option<Changes> {
    match random.u32(..16) {
        0 => mirrored(sketch, old),
        1..=3 => followed_by(sketch, old, random.usize(..sketch.subjects.ways.len())),
        4..=5 => {
            let turn = random.choice(Vec::from_iter((0..TURNS).filter(|&it| has_action(sketch, old, it))))?;
            Some(repeated(sketch, old, turn, random.usize(2..=TURNS)))
        }
        6 => {
            let new = moved_on(sketch, old, 1 << random.u32(5..9))?;
            if random.bool() { mirrored(sketch, &new) } else { Some(new) }
        }
        _ => None,
    }
}

/// The input with each of its sketch's last calls after its own.
pub fn sequels(plan: &Plan, input: &Input) -> Vec<Input> {
    let sketch = plan.sketch(input);
    let all =
        (0..sketch.subjects.ways.len()).filter_map(|subject| followed_by(sketch, &input.changes, subject));
    all.map(|changes| Input { sketch: input.sketch, changes }).collect()
}

fn has_action(sketch: &Sketch, changes: &Changes, turn: usize) -> bool {
    sketch.way(changes, sketch.actions.hole + turn * TURN_OFFSET) > 0
}

/// With the last call as a step, and another after it. What a call stores, or fails to, shows only then.
fn followed_by(sketch: &Sketch, old: &Changes, subject: usize) -> Option<Changes> {
    let action = sketch.as_actions[sketch.way(old, sketch.subjects.hole)]?;
    let turn = (0..TURNS).rev().take_while(|&turn| !has_action(sketch, old, turn)).last()?;
    let mut new = old.clone();
    new.insert(sketch.actions.hole + turn * TURN_OFFSET, Value::Integer(action as i128));
    new.insert(sketch.subjects.hole, Value::Integer(subject as i128));
    let new = sketch.normalised(new);
    let mut arguments = old.clone();
    arguments.retain(|key, _| *key != sketch.subjects.hole && !new.contains_key(key));
    Some(by_position(sketch, &arguments, sketch, new))
}

/// With the call of one turn, and its arguments, in the first so many turns. A limit shows only then.
pub fn repeated(sketch: &Sketch, old: &Changes, turn: usize, times: usize) -> Changes {
    // The holes of the actions are made right after the one that chooses among them.
    let is_of_action =
        |key: usize| (sketch.actions.hole..sketch.subjects.hole).contains(&(key % TURN_OFFSET));
    let mut new = old.clone();
    new.retain(|&key, _| !is_of_action(key) || key / TURN_OFFSET >= times);
    for (&key, value) in old.iter().filter(|&(&key, _)| is_of_action(key) && key / TURN_OFFSET == turn) {
        new.extend((0..times).map(|other| (key % TURN_OFFSET + other * TURN_OFFSET, value.clone())));
    }
    new
}

/// The literals that stand in the same place of two values which are made alike.
fn twins(sketch: &Sketch, changes: &Changes) -> Vec<[usize; 2]> {
    let mut alike = HashMap::<_, Vec<usize>>::new();
    for key in sketch.active(changes) {
        let Hole { position, shape, .. } = sketch.hole(key);
        if let Some(shape) = shape.get() {
            alike.entry((position, shape)).or_default().push(key);
        }
    }
    alike.into_values().flat_map(<[usize; 2]>::try_from).collect()
}

/// With two such values exchanged, as code often treats its two sides alike.
fn mirrored(sketch: &Sketch, old: &Changes) -> Option<Changes> {
    let mut new = old.clone();
    for [one, other] in twins(sketch, old) {
        new.insert(one, sketch.value(old, other).clone());
        new.insert(other, sketch.value(old, one).clone());
    }
    (new != *old).then_some(new)
}

/// With the second such value as the first, but with all its numbers larger. By a power of two, they then
/// have the same places in another word or bucket.
fn moved_on(sketch: &Sketch, old: &Changes, distance: i128) -> Option<Changes> {
    let mut new = old.clone();
    new.extend(
        twins(sketch, old).into_iter().map(|[one, other]| (other, plus(sketch.value(old, one), distance))),
    );
    (new != *old).then_some(new)
}

fn plus(value: &Value, distance: i128) -> Value {
    match value {
        Value::Integer(number) => Value::Integer(number.saturating_add(distance)),
        Value::List(items) => Value::List(items.iter().map(|it| plus(it, distance)).collect()),
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::{Source, sketch::HoleKind, value::Shape};

    /// Every literal is a `u8`.
    fn plan(library: &str) -> Plan {
        let plan = Plan::new(&Source::of_library(library), &[("src/lib.rs", 1)], None);
        let holes = plan.sketches.iter().flat_map(|it| &it.holes);
        for hole in holes.filter(|it| matches!(it.kind, HoleKind::Literal(_))) {
            hole.shape.set(Shape::named("u8").unwrap()).unwrap();
        }
        plan
    }

    #[test]
    fn two_values_that_are_made_alike_change_places_or_lie_a_word_apart() {
        let plan = plan(
            "pub fn set(size: u8) -> S {} pub fn common(a: S, b: S, least: u8) -> u8 {}
            #[test] fn it() { assert_eq!(common(set(3), set(70), 1), 0); }",
        );
        let sketch = plan.sketches.iter().position(|it| it.is_from_test).unwrap();
        let changes = mirrored(&plan.sketches[sketch], &Changes::new()).unwrap();
        assert_eq!(plan.code(&Input { sketch, changes }), "common(set(70), set(3), 1)");
        let changes = moved_on(&plan.sketches[sketch], &Changes::new(), 64).unwrap();
        assert_eq!(plan.code(&Input { sketch, changes }), "common(set(3), set(67), 1)");
    }

    #[test]
    fn a_last_call_becomes_a_step_with_its_arguments_and_can_be_repeated() {
        let plan = plan(
            "impl Room { pub fn book(&mut self, seats: u8) -> bool {} pub fn free(&self) -> u8 {} }
            pub struct Room(u8); pub fn room() -> Room {}
            #[test] fn it() { let mut hall = room(); assert_eq!(hall.free(), 9); }",
        );
        let number = plan.sketches.iter().position(|it| it.actions.ways.len() > 1).unwrap();
        let sketch = &plan.sketches[number];
        let code = |changes: &Changes| plan.code(&Input { sketch: number, changes: changes.clone() });
        let booking = sketch.as_actions.iter().position(Option::is_some).unwrap();
        let mut changes = Changes::from([(sketch.subjects.hole, Value::Integer(booking as i128))]);
        changes.insert(*sketch.active(&changes).last().unwrap(), Value::Integer(7));
        assert_eq!(code(&changes), "let mut hall = room(); hall.book(7)");

        let followed = sequels(&plan, &Input { sketch: number, changes }).swap_remove(1).changes;
        assert_eq!(code(&followed), "let mut hall = room(); hall.book(7); hall.free()");
        let twice = repeated(sketch, &followed, 0, 2);
        assert_eq!(code(&twice), "let mut hall = room(); hall.book(7); hall.book(7); hall.free()");
    }
}
