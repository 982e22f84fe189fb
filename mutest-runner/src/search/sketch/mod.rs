//! A sketch is a few statements and a last call, with a hole for each literal and each choice. It becomes
//! a function that the search runs with many inputs, and with one of them it becomes a test.

mod function;
mod snippet;

pub use function::{Function, Part};
pub use snippet::{Snippet, Statement};

use super::{
    code,
    literal::Form,
    plan::Place,
    source::{self, Source},
    value::{Shape, Value},
};
use crate::report::TestId;
use std::{
    cell::OnceCell,
    collections::{BTreeMap, BTreeSet},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

/// How many calls may be added before the last.
pub const TURNS: usize = 4;
/// The holes of an added call have keys of their own in each turn, so far apart.
pub const TURN_OFFSET: usize = 1 << 16;

/// Values for the holes of one of a plan's sketches.
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    pub sketch: usize,
    /// By key, those that differ from what the sketch was written with.
    pub(super) changes: Changes,
}

pub type Changes = BTreeMap<usize, Value>;

pub struct Sketch {
    pub place: Place,
    /// What the ways of its choices need.
    pub imports: Vec<String>,
    pub steps: Vec<Step>,
    /// The calls that may be added. The first is empty.
    pub actions: Choice,
    pub subjects: Choice,
    /// By subject, the action that makes the same call.
    pub as_actions: Vec<Option<usize>>,
    pub cleanup: Vec<String>,
    pub holes: Vec<Hole>,
    /// The inputs that the tests were written with.
    pub seeds: Vec<Changes>,
    /// The test that has all its steps, if an assertion can be added to it.
    pub extends: Option<Extension>,
    /// It was cut from a test, whose values are worth keeping.
    pub is_from_test: bool,
    /// That test is `#[should_panic]`.
    pub expects_panic: bool,
    /// The name of the function that it was written for, or else the names in its last calls.
    pub aims: BTreeSet<String>,
    /// It waits, or uses files, sockets or a program, which costs more than its steps show.
    pub is_slow: bool,
    pub sleeps: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Extension {
    pub test: String,
    pub id: Option<TestId>,
    pub after_line: u32,
    /// So many of the first subjects change nothing, and can be asserted there.
    pub subjects: usize,
}

#[derive(Debug)]
pub struct Step {
    /// The hole that says whether it runs, if it is optional.
    pub switch: Option<usize>,
    pub code: Template,
    pub has_effect: bool,
    /// The hole that says how many more times it runs, as it takes to use up a number of retries.
    pub repeats: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Hole {
    pub kind: HoleKind,
    pub seed: Value,
    /// The function that takes it and the position, by which holes share their values.
    pub position: String,
    /// The name of its parameter or field.
    pub label: String,
    /// Known once a program is built.
    pub shape: OnceCell<Shape>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum HoleKind {
    Literal(Form),
    /// Between so many ways.
    Choice(usize),
    /// Turns on a step, a field, an item or a `Some`. An input is plainer without it.
    Optional,
}

#[derive(Clone, Debug, Default)]
pub struct Template(pub Vec<Piece>);

#[derive(Clone, Debug)]
pub struct Choice {
    pub hole: usize,
    /// The seed of its hole is what was written.
    pub ways: Vec<Template>,
}

#[derive(Clone, Debug)]
pub enum Piece {
    Text(String),
    Literal {
        hole: usize,
        written: String,
    },
    Choice(Choice),
    /// `&` before a temporary value.
    Borrow(Template),
    /// A struct with other values in some fields, each of which has a switch.
    Update {
        name: String,
        base: Template,
        fields: Vec<(usize, String, Template)>,
        has_more_fields: bool,
    },
    /// A vector or an array whose items each have a switch.
    List {
        opening: &'static str,
        items: Vec<(usize, Template)>,
    },
}

/// One way in which an input differs from what was written, in words.
#[derive(Debug, PartialEq)]
pub enum Change {
    /// The name of a parameter or field, and the code that it gets.
    Value(String, String),
    MoreItems,
}

impl Input {
    /// Whether it holds a number that is too large for a size or a count.
    pub fn is_huge(&self) -> bool {
        self.changes.values().any(Value::is_huge)
    }

    pub fn digest(&self) -> u64 {
        let mut bytes = self.sketch.to_le_bytes().to_vec();
        for (key, value) in &self.changes {
            bytes.extend(key.to_le_bytes());
            value.write(&mut bytes);
        }
        BuildHasherDefault::<DefaultHasher>::default().hash_one(bytes)
    }
}

impl Template {
    pub fn text(code: &str) -> Self {
        Self(vec![Piece::Text(code.into())])
    }
}

/// A sketch as one input fills it, in one turn.
#[derive(Clone, Copy)]
struct Filled<'a> {
    sketch: &'a Sketch,
    changes: &'a Changes,
    offset: usize,
}

impl Sketch {
    pub fn hole(&self, key: usize) -> &Hole {
        &self.holes[key % TURN_OFFSET]
    }

    pub fn value<'a>(&'a self, changes: &'a Changes, key: usize) -> &'a Value {
        changes.get(&key).unwrap_or(&self.hole(key).seed)
    }

    pub fn way(&self, changes: &Changes, key: usize) -> usize {
        if let Value::Integer(way) = self.value(changes, key) { *way as usize } else { 0 }
    }

    fn filled<'a>(&'a self, changes: &'a Changes) -> Filled<'a> {
        Filled { sketch: self, changes, offset: 0 }
    }

    fn turns<'a>(&'a self, changes: &'a Changes) -> impl Iterator<Item = Filled<'a>> {
        let turns = if self.actions.ways.len() > 1 { TURNS } else { 0 };
        (0..turns).map(move |turn| Filled { sketch: self, changes, offset: turn * TURN_OFFSET })
    }

    /// The keys of the holes in the code that this input runs.
    pub fn active(&self, changes: &Changes) -> Vec<usize> {
        let (filled, mut keys) = (self.filled(changes), Vec::new());
        for step in &self.steps {
            keys.extend(step.switch);
            if step.switch.is_none_or(|switch| filled.is_on(switch)) {
                keys.extend(step.repeats);
                filled.add_active(&step.code, &mut keys);
            }
        }
        self.turns(changes).for_each(|turn| turn.add_chosen(&self.actions, &mut keys));
        filled.add_chosen(&self.subjects, &mut keys);
        keys
    }

    pub fn is_literal(&self, key: usize) -> bool {
        matches!(self.hole(key).kind, HoleKind::Literal(_))
    }

    pub fn active_literals(&self, changes: &Changes) -> Vec<usize> {
        self.active(changes).into_iter().filter(|&key| self.is_literal(key)).collect()
    }

    /// The input with another value in one hole.
    pub fn with_value(&self, input: &Input, key: usize, value: Value) -> Input {
        let mut changes = input.changes.clone();
        changes.insert(key, value);
        Input { sketch: input.sketch, changes: self.normalised(changes) }
    }

    /// Without the changes that change nothing.
    pub fn normalised(&self, mut changes: Changes) -> Changes {
        let active = self.active(&changes);
        changes.retain(|key, value| *value != self.hole(*key).seed && active.contains(key));
        changes
    }

    /// Whether a hole is within an added call or the last one. Holes are made in the order of the code.
    pub fn is_after_steps(&self, key: usize) -> bool {
        key % TURN_OFFSET > self.actions.hole && key != self.subjects.hole
    }

    pub fn is_in_subject(&self, key: usize) -> bool {
        key % TURN_OFFSET > self.subjects.hole
    }

    pub fn is_seed(&self, input: &Input) -> bool {
        self.seeds.contains(&input.changes)
    }

    /// The test that has all of this input, and only lacks an assertion of its subject.
    pub fn extended_test(&self, input: &Input) -> Option<&Extension> {
        let is_as_written = input.changes.keys().all(|key| *key == self.subjects.hole);
        self.extends.as_ref().filter(|it| is_as_written && self.subject_number(input) < it.subjects)
    }

    /// The function of that test, and where it is extended.
    pub fn extended_function<'a>(
        &self,
        input: &Input,
        source: &'a Source,
    ) -> Option<(&'a source::Function, Extension)> {
        let extension = self.extended_test(input)?;
        Some((source.named(&extension.test).find(|it| it.scope == self.place.scope)?, extension.clone()))
    }

    pub fn subject_number(&self, input: &Input) -> usize {
        self.way(&input.changes, self.subjects.hole)
    }

    pub fn subject(&self, input: &Input) -> String {
        let filled = self.filled(&input.changes);
        filled.code(filled.chosen(&self.subjects))
    }

    /// With every step that runs, needed or not.
    pub fn snippet(&self, Input { changes, .. }: &Input) -> Snippet {
        let filled = self.filled(changes);
        let steps = self.steps.iter().filter(|it| it.switch.is_none_or(|switch| filled.is_on(switch)));
        let statements = |it: &Step| {
            let once = Statement { code: filled.code(&it.code), optional: false, has_effect: it.has_effect };
            vec![once; 1 + it.repeats.map_or(0, |hole| self.way(changes, hole))]
        };
        let added = self.turns(changes).map(|turn| turn.code(turn.chosen(&self.actions)));
        Snippet {
            setup: steps
                .flat_map(statements)
                .chain(added.filter(|it| !it.is_empty()).map(Statement::fixed))
                .collect(),
            subject: filled.code(filled.chosen(&self.subjects)),
            cleanup: self.cleanup.clone(),
        }
    }

    /// What sets an input apart from what was written.
    pub fn describe(&self, Input { changes, .. }: &Input) -> Vec<Change> {
        let (filled, mut found) = (self.filled(changes), Vec::new());
        for step in self.steps.iter().filter(|it| it.switch.is_none_or(|switch| filled.is_on(switch))) {
            filled.describe(&step.code, &mut found);
        }
        self.turns(changes).for_each(|turn| turn.describe(turn.chosen(&self.actions), &mut found));
        filled.describe(filled.chosen(&self.subjects), &mut found);
        found
    }
}

impl<'a> Filled<'a> {
    fn is_on(self, switch: usize) -> bool {
        self.sketch.way(self.changes, switch + self.offset) == 1
    }

    fn is_changed(self, hole: usize) -> bool {
        self.changes.contains_key(&(hole + self.offset))
    }

    fn chosen(self, choice: &Choice) -> &Template {
        &choice.ways[self.sketch.way(self.changes, choice.hole + self.offset)]
    }

    fn add_chosen(self, choice: &Choice, keys: &mut Vec<usize>) {
        keys.push(choice.hole + self.offset);
        self.add_active(self.chosen(choice), keys);
    }

    fn add_active(self, template: &Template, keys: &mut Vec<usize>) {
        let add_switched = |switch: usize, code: &Template, keys: &mut Vec<usize>| {
            keys.push(switch + self.offset);
            if self.is_on(switch) {
                self.add_active(code, keys);
            }
        };
        for piece in &template.0 {
            match piece {
                Piece::Text(_) => {}
                Piece::Literal { hole, .. } => keys.push(hole + self.offset),
                Piece::Choice(choice) => self.add_chosen(choice, keys),
                Piece::Borrow(inner) => self.add_active(inner, keys),
                Piece::Update { base, fields, .. } => {
                    self.add_active(base, keys);
                    fields.iter().for_each(|(switch, _, value)| add_switched(*switch, value, keys));
                }
                Piece::List { items, .. } => {
                    items.iter().for_each(|(switch, it)| add_switched(*switch, it, keys))
                }
            }
        }
    }

    fn code(self, template: &Template) -> String {
        let mut code = String::new();
        for (at, piece) in template.0.iter().enumerate() {
            let is_receiver = matches!(template.0.get(at + 1), Some(Piece::Text(next)) if next.starts_with('.') && !next.starts_with(".."));
            let is_operand =
                matches!(piece, Piece::Choice(_)) && ["- ", "* ", "/ "].iter().any(|it| code.ends_with(it));
            code += &if is_receiver || is_operand {
                code::operand(&self.piece(piece))
            } else {
                self.piece(piece)
            };
        }
        code
    }

    fn piece(self, piece: &Piece) -> String {
        match piece {
            Piece::Text(text) => text.clone(),
            Piece::Literal { hole, written } => {
                let Hole { kind, shape, .. } = self.sketch.hole(*hole);
                match (kind, self.changes.get(&(hole + self.offset)), shape.get()) {
                    (HoleKind::Literal(form), Some(value), Some(shape)) => form.write(value, shape),
                    _ => written.clone(),
                }
            }
            Piece::Choice(choice) => self.code(self.chosen(choice)),
            Piece::Borrow(inner) => format!("&{}", code::operand(&self.code(inner))),
            Piece::Update { name, base, fields, has_more_fields } => {
                let set = fields.iter().filter(|(switch, ..)| self.is_on(*switch));
                let mut parts =
                    Vec::from_iter(set.map(|(_, name, value)| format!("{name}: {}", self.code(value))));
                if parts.is_empty() {
                    return self.code(base);
                }
                if *has_more_fields || parts.len() < fields.len() {
                    parts.push(format!("..{}", self.code(base)));
                }
                format!("{name} {{ {} }}", parts.join(", "))
            }
            Piece::List { opening, items } => {
                let items = items.iter().filter(|(switch, _)| self.is_on(*switch));
                format!("{opening}{}]", Vec::from_iter(items.map(|(_, item)| self.code(item))).join(", "))
            }
        }
    }

    fn describe(self, template: &Template, found: &mut Vec<Change>) {
        let label = |hole: usize| self.sketch.hole(hole).label.clone();
        for piece in &template.0 {
            match piece {
                Piece::Literal { hole, .. } if self.is_changed(*hole) => {
                    found.push(Change::Value(label(*hole), self.piece(piece)));
                }
                Piece::Choice(choice) => {
                    let (code, before) = (self.piece(piece), found.len());
                    self.describe(self.chosen(choice), found);
                    let maker = code.split(['(', ' ']).next().and_then(|path| path.rsplit("::").next());
                    let is_variant = maker.is_some_and(|name| name.starts_with(char::is_uppercase));
                    let is_left_out = self.sketch.hole(choice.hole).kind == HoleKind::Optional;
                    if self.is_changed(choice.hole) && !is_left_out && (is_variant || found.len() == before) {
                        found.insert(before, Change::Value(label(choice.hole), code));
                    }
                }
                Piece::Borrow(inner) => self.describe(inner, found),
                Piece::Update { name, base, fields, .. } => {
                    for (_, field, value) in fields.iter().filter(|(switch, ..)| self.is_on(*switch)) {
                        let label = if field == "id" { format!("{name}_id") } else { field.clone() };
                        found.push(Change::Value(label, self.code(value)));
                    }
                    self.describe(base, found);
                }
                Piece::List { items, .. } => {
                    for (switch, item) in items.iter().filter(|(switch, _)| self.is_on(*switch)) {
                        if self.is_changed(*switch) {
                            found.push(Change::MoreItems)
                        } else {
                            self.describe(item, found)
                        }
                    }
                }
                Piece::Text(_) | Piece::Literal { .. } => {}
            }
        }
    }
}
