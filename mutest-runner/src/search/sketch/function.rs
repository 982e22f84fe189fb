//! The function that `switch::trial::serve` runs for a sketch.

use super::{Choice, HoleKind, Piece, Sketch, Step, TURN_OFFSET, TURNS, Template};
use crate::search::{code, literal::Form, value::Value};
use mutest_core::switch::trial::View;
use std::{collections::HashSet, ops::Range};

const TRIAL: &str = "__mutest::trial";

/// What can be taken out of a function that does not compile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Part {
    /// One way of a choice, or what a switch turns on.
    Way(usize, usize),
    /// The code then stands as it was written.
    Hole(usize),
}

pub struct Function {
    pub text: String,
    /// Where its steps end. An error among them brings on others after them.
    pub end_of_steps: usize,
    /// Those that it holds, the inner ones first.
    parts: Vec<(Range<usize>, Part)>,
    /// The values that its holes can take: for a literal the hole, and otherwise each way.
    pub offers: HashSet<Part>,
}

struct Writer<'a> {
    sketch: &'a Sketch,
    left_out: &'a HashSet<Part>,
    function: Function,
    /// The code that adds the offset of the present turn to a key.
    offset: &'static str,
    /// A temporary value would be dropped at the end of the present branch.
    is_in_branch: bool,
}

impl Function {
    pub fn of(sketch: &Sketch, name: &str, preamble: &str, left_out: &HashSet<Part>) -> Self {
        let function =
            Self { text: String::new(), end_of_steps: 0, parts: Vec::new(), offers: HashSet::new() };
        let mut writer = Writer { sketch, left_out, function, offset: "", is_in_branch: false };
        writer.put(&match &sketch.place.runtime {
            Some(attribute) => format!("{attribute} async fn {name}() {{ {preamble}"),
            None => format!("fn {name}() {{ {preamble}"),
        });
        writer.body();
        writer.put("}\n");
        writer.function
    }

    /// The part to take out for an error at this byte: the innermost that was not written in the sketch's
    /// code. Otherwise it is the innermost of a test, which did compile, and the outermost of a made-up call.
    pub fn blame(&self, byte: usize, sketch: &Sketch) -> Option<Part> {
        let mut around = self.parts.iter().filter(|(bytes, _)| bytes.contains(&byte)).map(|(_, part)| *part);
        let is_added = |part: &Part| matches!(*part, Part::Way(hole, way) if way != sketch.way(&Default::default(), hole));
        around
            .clone()
            .find(is_added)
            .or_else(|| if sketch.is_from_test { around.next() } else { around.next_back() })
    }
}

impl Writer<'_> {
    fn put(&mut self, text: &str) {
        self.function.text += text;
    }

    /// False if the part is left out.
    fn part(&mut self, part: Part, write: impl FnOnce(&mut Self)) -> bool {
        if self.left_out.contains(&part) {
            return false;
        }
        let start = self.function.text.len();
        write(self);
        self.function.parts.push((start..self.function.text.len(), part));
        self.function.offers.insert(part);
        true
    }

    fn pick(&self, hole: usize) -> String {
        format!("{TRIAL}::pick({hole}{})", self.offset)
    }

    fn body(&mut self) {
        let sketch = self.sketch;
        self.put(&sketch.imports.concat());
        for (number, hole) in sketch.holes.iter().enumerate() {
            let HoleKind::Literal(form) = &hole.kind else { continue };
            let declaration = |example: &str| format!("let __hole{number} = {TRIAL}::hole({example}); ");
            if !self.part(Part::Hole(number), |it| it.put(&declaration(&form.example()))) {
                self.put(&declaration("false"));
            }
            // It is on offer only if the code that uses it is there.
            self.function.offers.remove(&Part::Hole(number));
        }
        self.put(&format!("if !{TRIAL}::begin() {{ return; }} "));
        for step in &sketch.steps {
            let start = self.function.text.len();
            match step.switch {
                Some(switch) => self.switched(switch, |it| it.repeated(step)),
                None => self.template(&step.code),
            }
            // A constant cannot hold a hole. The variable's keyword has the same length.
            if self.function.text[start..].starts_with("const ") && step.code.0.len() > 1 {
                self.function.text.replace_range(start..start + 5, "let  ");
            }
            self.put(" ");
        }
        self.function.end_of_steps = self.function.text.len();
        if sketch.actions.ways.len() > 1 {
            self.offset = " + __offset";
            self.put(&format!("for __turn in 0..{TURNS} {{ let __offset = __turn * {TURN_OFFSET}; "));
            self.branches(&sketch.actions, Self::template);
            self.put("} ");
            self.offset = "";
        }
        self.put(&format!("{TRIAL}::end_steps(); "));
        self.branches(&sketch.subjects, Self::subject);
    }

    fn repeated(&mut self, step: &Step) {
        let Some(hole) = step.repeats else { return self.template(&step.code) };
        self.function.offers.extend((0..=TURNS).map(|way| Part::Way(hole, way)));
        self.put(&format!("for _ in 0..={} {{ ", self.pick(hole)));
        self.template(&step.code);
        self.put(" }");
    }

    fn subject(&mut self, subject: &Template) {
        let written = self.sketch.filled(&Default::default()).code(subject);
        // Temporaries live to the end of a `match`.
        self.put(&format!(
            "match {TRIAL}::Subject::{}",
            if code::is_place(&written) { "at(&" } else { "of(" }
        ));
        self.template(subject);
        self.put(&format!(
            ") {{ mut __it => {{ {} }} }};",
            View::METHODS.map(|it| format!("__it.{it}();")).concat()
        ));
    }

    /// Statements, of which any can be left out.
    fn branches(&mut self, choice: &Choice, write: fn(&mut Self, &Template)) {
        self.put(&format!("match {} {{ ", self.pick(choice.hole)));
        for (number, way) in choice.ways.iter().enumerate() {
            self.part(Part::Way(choice.hole, number), |it| {
                it.put(&format!("{number} => {{ "));
                write(it, way);
                it.put(" } ");
            });
        }
        self.put("_ => {} } ");
    }

    /// It is on offer both ways, or else stays off.
    fn switched(&mut self, switch: usize, write: impl FnOnce(&mut Self)) {
        self.function.offers.insert(Part::Way(switch, 0));
        self.part(Part::Way(switch, 1), |it| {
            it.put(&format!("if {} == 1 {{ ", it.pick(switch)));
            write(it);
            it.put(" } ");
        });
    }

    fn in_branch(&mut self, template: &Template) {
        let outer = std::mem::replace(&mut self.is_in_branch, true);
        self.template(template);
        self.is_in_branch = outer;
    }

    fn template(&mut self, template: &Template) {
        template.0.iter().for_each(|piece| self.piece(piece));
    }

    fn piece(&mut self, piece: &Piece) {
        let is_written = match piece {
            Piece::Text(_) => false,
            Piece::Literal { hole, written } => self.part(Part::Hole(*hole), |it| it.literal(*hole, written)),
            Piece::Choice(choice) => self.part(Part::Hole(choice.hole), |it| it.choice(choice)),
            Piece::Borrow(inner) => {
                self.put(&if self.is_in_branch { format!("{TRIAL}::leak(") } else { "&(".into() });
                self.template(inner);
                self.put(")");
                true
            }
            Piece::Update { base, fields, .. } => self.part(Part::Hole(fields[0].0), |it| {
                it.put("({ let mut __value = ");
                it.in_branch(base);
                it.put("; ");
                for (switch, name, value) in fields {
                    it.switched(*switch, |it| {
                        it.put(&format!("__value.{name} = "));
                        it.in_branch(value);
                        it.put(";");
                    });
                }
                it.put("__value })");
            }),
            Piece::List { items, .. } => self.part(Part::Hole(items[0].0), |it| {
                it.put(&format!("({{ let mut __list = {TRIAL}::list(); "));
                for (switch, item) in items {
                    it.put(&format!("if {} == 1 {{ __list.push(", it.pick(*switch)));
                    it.in_branch(item);
                    it.put("); } ");
                    it.function.offers.extend([Part::Way(*switch, 0), Part::Way(*switch, 1)]);
                }
                it.put("__list })");
            }),
        };
        if !is_written {
            self.put(&self.sketch.filled(&Default::default()).piece(piece));
        }
    }

    fn literal(&mut self, hole: usize, written: &str) {
        let read = format!("{TRIAL}::read(*__hole{hole}, {hole}{})", self.offset);
        self.put(&match (&self.sketch.holes[hole].kind, &self.sketch.holes[hole].seed) {
            (HoleKind::Literal(Form::InMacro(_)), Value::Float(seed)) => {
                format!("{TRIAL}::number_like({written}, {seed:?}, {read})")
            }
            // The compiler would hold `read` to the type that is expected, where a vector could coerce to a slice.
            (HoleKind::Literal(Form::Reference(_)), _) => format!("({{ let __read = {read}; __read }})"),
            _ => read,
        });
    }

    /// The written way comes first, so that an error of types points to another.
    fn choice(&mut self, choice: &Choice) {
        let written = self.sketch.way(&Default::default(), choice.hole);
        self.put(&format!("(match {} {{ {written} => ", self.pick(choice.hole)));
        self.in_branch(&choice.ways[written]);
        self.put(", ");
        for (number, way) in choice.ways.iter().enumerate().filter(|(number, _)| *number != written) {
            self.part(Part::Way(choice.hole, number), |it| {
                it.put(&format!("{number} => "));
                it.in_branch(way);
                it.put(", ");
            });
        }
        self.put("_ => loop {} })");
    }
}
