//! Makes a sketch of some code: a hole for each literal, and a choice wherever a value could be made otherwise.

mod ways;

use super::{
    Outline, Place,
    api::Api,
    examples::PLACEHOLDER,
    moments::{Shift, shift_of},
    operands::{Reader, Role},
};
use crate::search::{
    code,
    literal::{self, Form},
    sketch::{Changes, Choice, Hole, HoleKind, Piece, Sketch, Step, TURNS, Template},
    source::{Scope, Variables},
    value::Value,
};
use proc_macro2::{TokenStream, TokenTree};
use std::{collections::BTreeSet, net::SocketAddr, ops::Range};
use syn::{Expr, Stmt, spanned::Spanned};

/// Code with more literals than this is too hard to read.
const MOST_WRITTEN: usize = 64;
/// Past this, no more choices are made.
const MOST_HOLES: usize = 300;
/// Of ways within ways.
const DEEPEST: usize = 2;
const SLOW: [&str; 7] =
    ["sleep(", "temp_dir(", "tempdir(", "Temp", "Listener::", "CARGO_BIN_EXE_", "cargo_bin"];

#[derive(Clone, Copy)]
pub struct Options {
    /// An array of literals is one hole, whose length may change.
    pub arrays_grow: bool,
    /// Otherwise there are only literals.
    pub has_choices: bool,
}

struct Finder<'a> {
    api: &'a Api<'a>,
    home: Scope,
    options: Options,
    is_from_test: bool,
    variables: Variables,
    holes: Vec<Hole>,
    /// The holes of the literals in the given code, in order.
    written: Vec<usize>,
    imports: BTreeSet<String>,
    depth: usize,
    /// It is within a time that may be shifted already.
    is_shifting: bool,
}

/// With the holes of the literals that are written in the outline. `None` if it is not valid Rust, or too long.
pub fn sketch<'a>(
    outline: &Outline,
    place: &Place,
    api: &'a Api<'a>,
    options: Options,
) -> Option<(Sketch, Vec<usize>)> {
    let mut finder = Finder {
        api,
        home: place.scope.clone(),
        options,
        is_from_test: outline.is_from_test,
        variables: Vec::new(),
        holes: Vec::new(),
        written: Vec::new(),
        imports: outline.imports.clone(),
        depth: 0,
        is_shifting: false,
    };
    let mut steps = Vec::new();
    for statement in &outline.setup {
        let switch = statement.optional.then(|| finder.switch(true, &Role::default()));
        let repeats = (options.has_choices && outline.may_repeat(statement)).then(|| {
            let role = Role { position: statement.code.clone(), ..Role::default() };
            finder.add(HoleKind::Choice(TURNS + 1), Value::Integer(0), &role)
        });
        steps.push(Step {
            switch,
            code: finder.statement(&statement.code)?,
            has_effect: statement.has_effect,
            repeats,
        });
    }
    if finder.written.len() > MOST_WRITTEN {
        return None;
    }
    let actions = finder.choice(&Role::default(), |finder| {
        finder.depth += 1;
        let calls = Vec::from_iter(outline.actions.iter().map(|it| finder.statement(it).unwrap_or_default()));
        finder.depth -= 1;
        [vec![Template::default()], calls].concat()
    });
    let subjects = finder.choice(&Role::default(), |finder| {
        outline.subjects.iter().map(|it| finder.code(&it.code, &Role::default())).collect()
    });
    let seed = |(way, subject): (usize, &super::Subject)| {
        let skipped = steps.iter().skip(subject.steps_before).filter_map(|it| it.switch);
        let chosen = (way > 0).then_some((subjects.hole, Value::Integer(way as i128)));
        Changes::from_iter(skipped.map(|switch| (switch, Value::Integer(0))).chain(chosen))
    };
    let sketch = Sketch {
        place: place.clone(),
        imports: finder
            .imports
            .into_iter()
            .filter(|it| outline.setup.iter().all(|step| step.code != *it))
            .collect(),
        seeds: outline.subjects.iter().enumerate().map(seed).collect(),
        steps,
        actions,
        subjects,
        as_actions: outline.subjects.iter().map(|it| outline.action_for(&it.code)).collect(),
        cleanup: outline.cleanup.clone(),
        holes: finder.holes,
        extends: outline.extends.clone(),
        is_from_test: outline.is_from_test,
        expects_panic: outline.expects_panic,
        aims: outline.aims(),
        sleeps: outline.code().contains("sleep("),
        is_slow: SLOW.iter().any(|word| outline.code().contains(word)),
    };
    Some((sketch, finder.written))
}

impl<'a> Finder<'a> {
    fn reader(&self) -> Reader<'_> {
        Reader { source: self.api.source, scope: &self.home, variables: &self.variables }
    }

    fn add(&mut self, kind: HoleKind, seed: Value, role: &Role) -> usize {
        let Role { position, label, .. } = role.clone();
        self.holes.push(Hole { kind, seed, position, label, shape: Default::default() });
        self.holes.len() - 1
    }

    fn switch(&mut self, is_on: bool, role: &Role) -> usize {
        self.add(HoleKind::Optional, Value::Integer(is_on.into()), role)
    }

    fn choice(&mut self, role: &Role, ways: impl FnOnce(&mut Self) -> Vec<Template>) -> Choice {
        let hole = self.add(HoleKind::Choice(0), Value::Integer(0), role);
        let ways = ways(self);
        self.holes[hole].kind = HoleKind::Choice(ways.len());
        Choice { hole, ways }
    }

    fn statement(&mut self, code: &str) -> Option<Template> {
        let statement: Stmt = syn::parse_str(code).ok()?;
        // The name of a temporary file is of no interest.
        let operands =
            if code.contains("temp_dir(") { Vec::new() } else { self.reader().of_statement(&statement) };
        let template = self.around(0..code.len(), operands, code);
        self.api.source.bind(&statement, &mut self.variables, &self.home);
        Some(template)
    }

    fn code(&mut self, code: &str, role: &Role) -> Template {
        syn::parse_str(code).map_or(Template::text(code), |it| self.expression(&it, code, role))
    }

    /// Of code that is not in the outline.
    fn other_code(&mut self, code: &str, role: &Role) -> Template {
        self.depth += 1;
        let template = self.code(code, role);
        self.depth -= 1;
        template
    }

    fn around(&mut self, bytes: Range<usize>, operands: Vec<(Expr, Role)>, code: &str) -> Template {
        let parts =
            operands.iter().map(|(it, role)| (it.span().byte_range(), self.expression(it, code, role)));
        joined(bytes, parts.collect(), code)
    }

    fn expression(&mut self, expression: &Expr, code: &str, role: &Role) -> Template {
        if let Some(literal) = self.literal(expression, code, role) {
            return literal;
        }
        if self.has_room(1)
            && !self.is_shifting
            && let Some(shift) = shift_of(expression, &self.reader().type_of(expression, role), code)
        {
            return self.shifted(expression, code, role, &shift);
        }
        if self.depth <= DEEPEST && is_some(expression) {
            let hole = self.switch(true, role);
            let ways = vec![Template::text("None"), self.as_written(expression, code, role)];
            return Template(vec![Piece::Choice(Choice { hole, ways })]);
        }
        let others =
            if self.has_room(DEEPEST) { self.other_ways(expression, code, role) } else { Vec::new() };
        if others.is_empty() {
            return self.as_written(expression, code, role);
        }
        let choice = self.choice(role, |finder| {
            let written = finder.as_written(expression, code, role);
            finder.depth += 1;
            let way = |other: &String| match syn::parse_str(other) {
                Ok(it) => {
                    finder.literal(&it, other, role).unwrap_or_else(|| finder.as_written(&it, other, role))
                }
                Err(_) => Template::text(other),
            };
            let ways = [written].into_iter().chain(others.iter().map(way)).collect();
            finder.depth -= 1;
            ways
        });
        Template(vec![Piece::Choice(choice)])
    }

    /// A time as it was written, with a span added to it, or in another zone.
    fn shifted(&mut self, expression: &Expr, code: &str, role: &Role, shift: &Shift) -> Template {
        let imported = self.api.source.imports_of(self.home.krate, &self.home.module);
        let span = imported.into_iter().find(|it| it.path == shift.span).map_or(&shift.span, |it| &it.name);
        self.is_shifting = true;
        let choice = self.choice(role, |finder| {
            let written = finder.expression(expression, code, role);
            let added = |unit: &&str| {
                let role =
                    Role { label: unit.replace("from_", ""), position: unit.to_string(), ..Role::default() };
                let amount = finder.other_code(&format!("{span}::{unit}(1)"), &role);
                Template([written.0.clone(), vec![Piece::Text(" + ".into())], amount.0].concat())
            };
            let mut ways = Vec::from_iter([written.clone()].into_iter().chain(shift.units.iter().map(added)));
            ways.extend(shift.elsewhere.map(|call| Template([written.0, Template::text(call).0].concat())));
            ways
        });
        self.is_shifting = false;
        Template(vec![Piece::Choice(choice)])
    }

    fn has_room(&self, depth: usize) -> bool {
        self.options.has_choices && self.depth <= depth && self.holes.len() < MOST_HOLES
    }

    fn literal(&mut self, expression: &Expr, code: &str, role: &Role) -> Option<Template> {
        let mut written = code::of(expression, code).to_owned();
        let (form, mut value) = literal::read(expression, self.options.arrays_grow)
            .or_else(|| self.empty_list(&written, role))?;
        let is_made_up = written == PLACEHOLDER && (self.depth > 0 || !self.is_from_test);
        if let Some(usual) = self.api.habits.text_at(&role.position).filter(|_| is_made_up) {
            (value, written) = (Value::Text(usual.into()), literal::quoted(usual));
        }
        if matches!(&value, Value::Text(text) if text.parse::<SocketAddr>().is_ok() || text.starts_with("localhost:"))
        {
            return Some(Template::text(&written));
        }
        let hole = self.add(HoleKind::Literal(form), value, role);
        self.written.extend((self.depth == 0).then_some(hole));
        Some(Template(vec![Piece::Literal { hole, written }]))
    }

    /// Only its place tells what it could hold.
    fn empty_list(&mut self, written: &str, role: &Role) -> Option<(Form, Value)> {
        let item = role.expected.pointee().argument(0);
        if !["&[]", "vec![]"].contains(&written) || item.name.is_empty() || !item.is_plain() {
            return None;
        }
        let filled = written.replace("[]", &format!("[{}]", self.examples(&item).first()?));
        let (form, _) = literal::read(&syn::parse_str(&filled).ok()?, true)?;
        Some((form, Value::List(Vec::new())))
    }

    fn as_written(&mut self, expression: &Expr, code: &str, role: &Role) -> Template {
        let (bytes, operands) = (expression.span().byte_range(), self.reader().of(expression, role));
        let is_list = self.has_room(1)
            && self.options.arrays_grow
            && (1..=3).contains(&operands.len())
            && operands
                .iter()
                .all(|(it, _)| matches!(it, Expr::Call(_) | Expr::Struct(_) | Expr::MethodCall(_)));
        match expression {
            Expr::Reference(it) if it.mutability.is_none() && !is_place(&it.expr) => {
                Template(vec![Piece::Borrow(self.expression(&it.expr, code, &operands[0].1))])
            }
            Expr::Array(_) if is_list => self.list("[", &operands, code),
            Expr::Macro(call)
                if is_list && call.mac.path.is_ident("vec") && !code[bytes.clone()].contains(';') =>
            {
                self.list("vec![", &operands, code)
            }
            Expr::Macro(call) if code::name_of(&call.mac.path) == "json" => {
                let mut values = Vec::new();
                json_values(call.mac.tokens.clone(), role, &mut values);
                self.around(bytes, values, code)
            }
            _ => {
                let written = self.around(bytes, operands, code);
                self.updated(expression, written)
            }
        }
    }

    /// Each item may be left out, and the last may come once more.
    fn list(&mut self, opening: &'static str, operands: &[(Expr, Role)], code: &str) -> Template {
        let mut item =
            |(item, role): &(Expr, Role)| (self.switch(true, role), self.expression(item, code, role));
        let mut items = Vec::from_iter(operands.iter().map(&mut item));
        // An empty list is a case of its own, and no plainer than the others.
        self.holes[items[0].0].kind = HoleKind::Choice(2);
        if let Some((last, role)) = operands.last() {
            items.push((self.switch(false, role), self.other_code(code::of(last, code), role)));
        }
        Template(vec![Piece::List { opening, items }])
    }
}

fn is_some(expression: &Expr) -> bool {
    matches!(expression, Expr::Call(call) if matches!(&*call.func, Expr::Path(it) if it.path.is_ident("Some")))
}

fn is_place(expression: &Expr) -> bool {
    match expression {
        Expr::Path(it) => it.path.get_ident().is_some(),
        _ => matches!(expression, Expr::Field(_) | Expr::Index(_) | Expr::Unary(_)),
    }
}

fn joined(bytes: Range<usize>, mut parts: Vec<(Range<usize>, Template)>, code: &str) -> Template {
    parts.sort_by_key(|(bytes, _)| bytes.start);
    let (mut pieces, mut passed) = (Vec::new(), bytes.start);
    for (part, template) in parts {
        if part.start >= passed && part.end <= bytes.end {
            pieces.push(Piece::Text(code[passed..part.start].into()));
            pieces.extend(template.0);
            passed = part.end;
        }
    }
    pieces.push(Piece::Text(code[passed..bytes.end].into()));
    pieces.retain(|it| !matches!(it, Piece::Text(text) if text.is_empty()));
    Template(pieces)
}

/// The literals in `json!` that are not keys.
fn json_values(tokens: TokenStream, role: &Role, found: &mut Vec<(Expr, Role)>) {
    let (trees, mut role) = (Vec::from_iter(tokens), role.clone());
    let is_mark =
        |at: usize, mark: char| matches!(trees.get(at), Some(TokenTree::Punct(it)) if it.as_char() == mark);
    for (at, tree) in trees.iter().enumerate() {
        match tree {
            TokenTree::Group(group) => json_values(group.stream(), &role, found),
            TokenTree::Literal(key) if is_mark(at + 1, ':') => {
                role.label = key.to_string().replace('"', "");
                role.position.clone_from(&role.label);
            }
            _ if at > 0 && is_mark(at - 1, '-') => {}
            _ => found.extend(syn::parse2(tree.clone().into()).map(|it| (Expr::Lit(it), role.clone()))),
        }
    }
}
