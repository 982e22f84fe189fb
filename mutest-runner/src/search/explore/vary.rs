//! Makes a new input from an old one.

use super::{
    dictionary::{Dictionary, Usual, as_text},
    fields::{fields, with_field},
    retell,
    text::other_cases,
};
use crate::search::{
    sketch::{Changes, HoleKind, Sketch, TURN_OFFSET, TURNS},
    value::{DECIMAL, Shape, Value},
};
use fastrand::Rng;
use std::ops::RangeInclusive;

/// Nothing grows past this, unless it was longer to begin with.
const LONGEST: usize = 48;
/// With more literals than this, all new values at once would seldom make sense.
const MOST_STARTED_AFRESH: usize = 6;
const ALPHABETS: [RangeInclusive<char>; 9] =
    ['a'..='e', 'a'..='z', 'A'..='Z', '0'..='9', ' '..='~', 'À'..='ÿ', 'α'..='ω', 'а'..='я', '一'..='仿'];
const ODD_CHARACTERS: [char; 17] =
    [' ', ' ', '\n', '\t', '\r', '\0', '-', '.', '"', '\'', '\\', 'é', 'É', '\u{a0}', '\u{301}', '中', '🦀'];

pub struct Variation<'a> {
    random: &'a mut Rng,
    /// The most specific first.
    dictionaries: Vec<&'a Dictionary>,
    /// What the input already holds, since arguments often matter by how they relate.
    own: Dictionary,
    /// Few, so that characters recur.
    alphabet: Vec<char>,
}

impl<'a> Variation<'a> {
    pub fn of(
        sketch: &Sketch,
        old: &Changes,
        usual: &Usual,
        dictionaries: Vec<&'a Dictionary>,
        random: &'a mut Rng,
    ) -> Changes {
        let (mut changes, mut own, mut active) = (old.clone(), Dictionary::default(), sketch.active(old));
        let literals = sketch.active_literals(old);
        literals.iter().for_each(|&key| own.add(sketch.value(old, key)));
        let mut variation = Self { random, dictionaries, own, alphabet: Vec::new() };
        variation.alphabet = variation.new_alphabet();
        if literals.len() <= MOST_STARTED_AFRESH && variation.one_in(10) {
            variation.own = Dictionary::default();
            for (key, shape) in active.iter().filter_map(|&key| Some((key, sketch.hole(key).shape.get()?))) {
                let value = variation.fresh(shape);
                variation.own.add(&value);
                changes.insert(key, value);
            }
            return sketch.normalised(changes);
        }
        if let Some(changes) = retell::any_way(sketch, old, variation.random) {
            return sketch.normalised(changes);
        }
        for _ in 0..[1, 1, 1, 1, 2, 2, 3, 5][variation.random.usize(..8)] {
            active.retain(|&key| !matches!(sketch.hole(key).kind, HoleKind::Choice(..=1)));
            // A long set-up would otherwise leave few turns to the calls that follow it.
            let of_calls = Vec::from_iter(active.iter().filter(|&&key| sketch.is_after_steps(key)));
            let key = variation.random.choice(of_calls).filter(|_| variation.one_in(3));
            let Some(&key) = key.or_else(|| variation.random.choice(&active)) else { break };
            let key = if sketch.subjects.ways.len() > 1 && variation.one_in(6) {
                sketch.subjects.hole
            } else {
                key
            };
            variation.change(sketch, key, usual, &mut changes);
            if !sketch.is_literal(key) {
                // What has just come into play is the most likely to need another value.
                let before = std::mem::replace(&mut active, sketch.active(&changes));
                let added = Vec::from_iter(active.iter().copied().filter(|it| !before.contains(it)));
                if let Some(key) = variation.random.choice(added).filter(|_| !variation.one_in(3)) {
                    variation.change(sketch, key, usual, &mut changes);
                }
            }
        }
        sketch.normalised(changes)
    }

    fn change(&mut self, sketch: &Sketch, key: usize, usual: &Usual, changes: &mut Changes) {
        let (hole, way) = (sketch.hole(key), sketch.way(changes, key));
        let value = match (&hole.kind, hole.shape.get()) {
            (HoleKind::Literal(_), None) | (HoleKind::Choice(..=1), _) => return,
            (HoleKind::Literal(_), Some(shape @ Shape::List(_)))
                if self.one_in(6)
                    && let Some(items) = self.other_list(sketch, key, shape, changes) =>
            {
                items
            }
            (HoleKind::Literal(_), Some(shape)) => {
                let known = self
                    .random
                    .choice(usual.at(&hole.position))
                    .filter(|it| shape.holds(it) && self.one_in(4));
                let old = sketch.value(changes, key);
                let nearest = self.nearest_literal(old).filter(|it| shape.holds(it) && self.one_in(4));
                nearest.or(known.map(|it| (*it).clone())).unwrap_or_else(|| self.changed(old, shape))
            }
            (HoleKind::Choice(ways), _) => {
                Value::Integer(((way + self.random.usize(1..*ways)) % ways) as i128)
            }
            (HoleKind::Optional, _) => Value::Integer(1 - way as i128),
        };
        changes.insert(key, value);
        if key % TURN_OFFSET == sketch.actions.hole && self.one_in(3) {
            *changes = retell::repeated(sketch, changes, key / TURN_OFFSET, self.random.usize(2..=TURNS));
        }
    }

    /// What two collections have in common often matters, and chance seldom gives them more than one item.
    fn other_list(&mut self, sketch: &Sketch, key: usize, shape: &Shape, changes: &Changes) -> Option<Value> {
        let mut others = sketch.active(changes);
        others.retain(|&other| other != key && sketch.hole(other).shape.get() == Some(shape));
        self.random.choice(others).map(|other| sketch.value(changes, other).clone())
    }

    /// One from the most specific dictionary, which is most often that of the mutant's own function.
    fn nearest_literal(&mut self, old: &Value) -> Option<Value> {
        let Dictionary { integers, texts, .. } = *self.dictionaries.first()?;
        Some(match old {
            Value::Integer(_) => Value::Integer(*self.random.choice(integers)?),
            Value::Float(_) => Value::Float(*self.random.choice(integers)? as f64),
            Value::Text(text) if text.parse::<f64>().is_ok() => {
                Value::Text(self.random.choice(integers)?.to_string())
            }
            Value::Text(_) => Value::Text(self.random.choice(texts)?.clone()),
            _ => return None,
        })
    }

    fn one_in(&mut self, times: u32) -> bool {
        self.random.u32(..times) == 0
    }

    fn known<T: Clone>(&mut self, kind: impl Fn(&Dictionary) -> &Vec<T>) -> Option<T> {
        let filled = Vec::from_iter(self.dictionaries.iter().map(|it| kind(it)).filter(|it| !it.is_empty()));
        let from = self.random.choice(filled)?;
        self.random.choice(from).cloned()
    }

    fn new_alphabet(&mut self) -> Vec<char> {
        let own = Vec::from_iter(self.own.texts.iter().flat_map(|text| text.chars()));
        let (range, theme) = (ALPHABETS[self.random.usize(..ALPHABETS.len())].clone(), self.random.u32(..8));
        let mut letter = |_| {
            let letter = match if self.one_in(6) { self.random.u32(..8) } else { theme } {
                0..=2 => self.random.choice(&own).copied(),
                3 => self.known(|it| &it.characters).and_then(|it| {
                    char::from_u32(
                        (it as u32 + [0, 0, 0, 1, 2][self.random.usize(..5)])
                            .saturating_sub(self.random.u32(..4) / 3),
                    )
                }),
                4 => self.random.choice(ODD_CHARACTERS),
                _ => None,
            };
            letter.unwrap_or_else(|| self.random.char(range.clone()))
        };
        let mut letters = Vec::from_iter((0..32).map(&mut letter));
        letters.truncate([2, 3, 4, 8, 16, 32][self.random.usize(..6)]);
        letters
    }

    fn letter(&mut self) -> char {
        self.alphabet[self.random.usize(..self.alphabet.len())]
    }

    fn length(&mut self) -> usize {
        let most = [3, 5, 8, 12, 20, 36][self.random.usize(..6)];
        self.random.usize(..=most)
    }

    fn fresh(&mut self, shape: &Shape) -> Value {
        match shape {
            Shape::Integer { .. } => self.changed(&Value::Integer(0), shape),
            Shape::Float { name } if name == DECIMAL => Value::Float(self.decimal(1.0)),
            Shape::Float { .. } => Value::Float(self.float(1.0)),
            Shape::Bool => Value::Bool(self.random.bool()),
            Shape::Char => Value::Char(self.letter()),
            Shape::Text => Value::Text(match self.random.choice(&self.own.texts).cloned() {
                Some(other) if !self.one_in(3) => {
                    (0..self.random.u32(1..5)).fold(other, |text, _| self.text(&text))
                }
                _ => (0..self.length()).map(|_| self.letter()).collect(),
            }),
            Shape::List(item) => {
                let mut items = Vec::new();
                // Small numbers recur, as equal items often must.
                let narrow = match &**item {
                    Shape::Integer { name, .. } if self.random.bool() => {
                        Shape::Integer { name: name.clone(), range: 0..=self.random.i128(1..8) }
                    }
                    other => other.clone(),
                };
                (0..self.length().min(16)).for_each(|_| items.push(self.fresh(&narrow)));
                Value::List(items)
            }
            Shape::Option(item) => Value::List(Vec::from_iter((!self.one_in(3)).then(|| self.fresh(item)))),
            Shape::Tuple(parts) => Value::Tuple(parts.iter().map(|part| self.fresh(part)).collect()),
        }
    }

    fn changed(&mut self, value: &Value, shape: &Shape) -> Value {
        match (value, shape) {
            (Value::Integer(old), Shape::Integer { range, .. }) => {
                Some(Value::Integer(self.integer(*old, range)))
                    .filter(|it| shape.holds(it))
                    .unwrap_or(Value::Integer(*range.end()))
            }
            (Value::Float(old), Shape::Float { name }) if name == DECIMAL => Value::Float(self.decimal(*old)),
            (Value::Float(old), _) => Value::Float(self.float(*old)),
            (Value::Bool(old), _) => Value::Bool(!old),
            (Value::Char(old), _) if self.one_in(3) => {
                Value::Char(self.known(|it| &it.characters).unwrap_or(*old))
            }
            (Value::Text(old), _) => Value::Text(self.text(old)),
            (Value::List(items), Shape::List(item)) => {
                let is_bytes = matches!(&**item, Shape::Integer { name, .. } if name == "u8");
                if let Some(text) = as_text(items).filter(|_| is_bytes && !self.one_in(4)) {
                    return Value::List(
                        self.text(&text).bytes().map(|byte| Value::Integer(byte.into())).collect(),
                    );
                }
                let mut items = items.clone();
                match self.random.usize(..items.len() * 3 + 1).checked_sub(items.len() * 2 + 1) {
                    Some(at) => items[at] = self.changed(&items[at], item),
                    None if self.one_in(8) => return self.fresh(shape),
                    None => self.rearrange(&mut items, |variation| variation.fresh(item)),
                }
                Value::List(items)
            }
            (Value::List(items), Shape::Option(item)) if !items.is_empty() && !self.one_in(4) => {
                Value::List(vec![self.changed(&items[0], item)])
            }
            (Value::Tuple(parts), Shape::Tuple(shapes)) => {
                let (mut parts, at) = (parts.clone(), self.random.usize(..shapes.len()));
                parts[at] = self.changed(&parts[at], &shapes[at]);
                Value::Tuple(parts)
            }
            _ => self.fresh(shape),
        }
    }

    fn integer(&mut self, old: i128, range: &RangeInclusive<i128>) -> i128 {
        let nudge = [0, 0, 1, -1][self.random.usize(..4)];
        let related = Vec::from_iter(
            self.own.integers.iter().copied().chain(self.own.texts.iter().map(|it| it.len() as i128)),
        );
        let new = match self.random.u32(..20) {
            0..=2 => old.saturating_add(self.random.i128(-2..=2)),
            3..=5 => self.random.i128(0..=6),
            6..=7 => self.random.i128(0..=140),
            8..=11 => self.known(|it| &it.integers).unwrap_or(old).saturating_add(nudge),
            // It then has the same place in another word or bucket.
            13 if self.one_in(2) => {
                self.random.choice(related).unwrap_or(old).saturating_add(1 << self.random.u32(3..9))
            }
            12..=13 => self.random.choice(related).unwrap_or(old).saturating_add(nudge),
            14 => self
                .known(|it| &it.integers)
                .unwrap_or(2)
                .saturating_mul(self.random.choice([old, 2, 3, 10]).unwrap_or(old))
                .saturating_add(nudge),
            15 => (1 << self.random.u32(..12)) + nudge,
            16 => [old / 2, old.saturating_mul(2), old.saturating_neg(), -1][self.random.usize(..4)],
            17 => {
                [1 << self.random.u32(..65), 10_i128.pow(self.random.u32(..20))][self.random.usize(..2)]
                    + nudge
            }
            18 => i128::from(self.random.u64(..) >> self.random.u32(..64)),
            _ => [*range.start(), *range.end()][self.random.usize(..2)].saturating_add(nudge),
        };
        if range.contains(&new) {
            new
        } else {
            self.random.i128(*range.start().max(&-128)..=*range.end().min(&255))
        }
    }

    fn float(&mut self, old: f64) -> f64 {
        match self.random.u32(..12) {
            0..=2 => self.known(|it| &it.floats).unwrap_or(old),
            3 => self.random.choice(&self.own.floats).copied().unwrap_or(old),
            4..=6 => self.integer(old as i128, &(i64::MIN.into()..=i64::MAX.into())) as f64,
            7..=8 => f64::from(self.random.i32(-40..400)) / [2.0, 4.0, 10.0, 100.0][self.random.usize(..4)],
            9..=10 => [old + 0.5, old - 0.5, old * 2.0, old / 2.0, -old][self.random.usize(..5)],
            _ => [0.0, 1e-9, 1e18, f64::INFINITY, f64::NAN][self.random.usize(..5)],
        }
    }

    /// It is an amount or a rate, so it has few digits, and most often one that the code has too.
    fn decimal(&mut self, old: f64) -> f64 {
        let known = match self.random.u32(..8) {
            0..=3 => self.known(|it| &it.integers).map(|it| it as f64),
            4 => self.known(|it| &it.floats),
            _ => None,
        };
        let nudge = [0.0, 0.0, 0.0, 0.0, 0.01, -0.01, 1.0, -1.0][self.random.usize(..8)];
        let new = known.map_or_else(|| self.float(old), |it| it + nudge);
        if new.abs() < 1e9 { (new * 1e4).round() / 1e4 } else { old }
    }

    fn with_other_field(&mut self, old: &str) -> Option<String> {
        let field = self.random.choice(fields(old))?;
        let number: i128 = old[field.clone()].parse().ok()?;
        let new = match self.random.u32(..5) {
            0..=1 => number.saturating_add(self.random.i128(-3..=3)),
            2 if field.len() <= 2 => self.random.i128(0..24),
            3 if field.len() <= 2 => self.random.i128(0..60),
            _ => number.saturating_add(self.known(|it| &it.integers).unwrap_or(1) % 100),
        };
        Some(with_field(old, field, new.max(0)))
    }

    fn text(&mut self, old: &str) -> String {
        if let Some(new) = self.with_other_field(old).filter(|_| self.random.bool()) {
            return new;
        }
        let mut letters = Vec::from_iter(old.chars());
        let at = self.random.usize(..=letters.len());
        let run = |is_in: fn(&char) -> bool| {
            let inside = (at..letters.len()).chain(0..at).find(|&index| is_in(&letters[index]))?;
            let start = inside - letters[..inside].iter().rev().take_while(|it| is_in(it)).count();
            Some(start..start + letters[start..].iter().take_while(|it| is_in(it)).count())
        };
        // A text that is a number most likely has to stay one.
        let way = if old.parse::<f64>().is_ok() && self.random.bool() { 5 } else { self.random.u32(..18) };
        let (stretch, new) = match (way, run(char::is_ascii_digit)) {
            (0, _) => (0..letters.len(), self.known(|it| &it.texts)),
            (1, _) => (0..letters.len(), self.random.choice(&self.own.texts).cloned()),
            (2, _) => (
                [0, at, letters.len()].map(|at| at..at)[self.random.usize(..3)].clone(),
                self.known(|it| &it.texts),
            ),
            (3, _) => (run(|it| it.is_alphabetic()).unwrap_or(at..at), self.known(|it| &it.texts)),
            (4, _) => {
                let other = Vec::from_iter(self.known(|it| &it.texts).unwrap_or_default().chars());
                (at..letters.len(), Some(other[self.random.usize(..=other.len())..].iter().collect()))
            }
            (5..=7, Some(digits)) => {
                let number = String::from_iter(&letters[digits.clone()]).parse().unwrap_or(0);
                let width = if self.one_in(3) || digits.len() == letters.len() { 0 } else { digits.len() };
                (digits, Some(format!("{:0width$}", self.integer(number, &(0..=i128::MAX)))))
            }
            (8, _) if let Some(word) = run(|it| it.is_alphabetic()) => {
                let cases = other_cases(&String::from_iter(&letters[word.clone()]));
                (word, self.random.choice(cases))
            }
            // A parser's next branch is most often one or two of its own characters away.
            (9..=10, _) => {
                let ending = (0..self.random.usize(1..=2)).map(|_| self.known(|it| &it.characters));
                (at..letters.len(), ending.collect())
            }
            _ => (at..at, None),
        };
        match new {
            Some(new) => drop(letters.splice(stretch, new.chars())),
            None => self.rearrange(&mut letters, Self::letter),
        }
        letters.into_iter().take(old.len().max(LONGEST * 2)).collect()
    }

    fn rearrange<T: Clone>(&mut self, items: &mut Vec<T>, mut new: impl FnMut(&mut Self) -> T) {
        let at = self.random.usize(..=items.len());
        let (end, has_room) = (self.random.usize(at..=items.len().min(at + 8)), items.len() < LONGEST);
        match self.random.u32(..12) {
            0..=2 if has_room => items.insert(at, new(self)),
            3 if has_room => {
                drop(items.splice(at..at, Vec::from_iter((0..self.length().min(12)).map(|_| new(self)))))
            }
            4 if has_room => drop(items.splice(at..at, items[at..end].to_vec())),
            5 if has_room => drop(items.splice(at..at, vec![new(self); self.length()])),
            6..=7 if at + 1 < items.len() => items.swap(at, at + 1),
            8 => drop(items.drain(at..end)),
            9 if at < items.len() => drop(items.remove(at)),
            _ if at < items.len() => items[at] = new(self),
            _ if has_room => items.push(new(self)),
            _ => items.truncate(self.length()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_variation_has_the_type_of_its_hole() {
        let names = ["u8", "usize", "i128", "f32", "&str", "&[u8]", "Vec<(i8, Option<char>)>", "Vec<&str>"];
        let shapes = names.map(|name| Shape::named(name).unwrap());
        let (mut random, mut dictionary) = (Rng::with_seed(1), Dictionary::default());
        dictionary
            .add_code(r#"f(300, 170141183460469231731687303715884105727, 0.5, "12 é", '\u{10ffff}', '\0')"#);
        let mut variation = Variation {
            random: &mut random,
            dictionaries: vec![&dictionary],
            own: Dictionary::default(),
            alphabet: vec!['a', 'é'],
        };
        let first = shapes.each_ref().map(|shape| variation.fresh(shape));
        let mut input = first.clone();
        for _ in 0..2_000 {
            for (value, shape) in input.iter_mut().zip(&shapes) {
                *value = variation.changed(value, shape);
                assert!(shape.holds(value), "{value:?}");
            }
        }
        assert_ne!(input, first);
    }
}
