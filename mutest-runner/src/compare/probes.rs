//! Puts a probe before each changed statement, so that a run shows which changed lines it ran.
//!
//! A probe is a statement that does nothing and has a mutant. The switch then records it like any other site.

use super::subject::Body;
use crate::{index::Index, policy::identity::words::is_name_part};
use mutest_core::{
    mutant::{LineIndex, Location, Position},
    source::editions,
};
use proc_macro2::TokenStream;
use quote::ToTokens;
use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};
use syn::{
    Expr, Stmt,
    parse::{ParseStream, Parser},
    spanned::Spanned,
    visit::Visit,
};

const PROBE: &str = "let _ = true; ";
/// Each with a literal of its length.
const PLACE_MACROS: [(&str, &str); 2] = [("line!()", "0000u32"), ("column!()", "000000u32")];
/// No result shows what these do, or no input is meant to get there.
const UNPROBED_MACROS: [&str; 6] = ["trace", "debug", "info", "warn", "error", "unreachable"];

/// Code that runs from its start whenever any of it runs: a function, a statement, an arm or a closure.
pub struct Stretch {
    /// Where its probe goes, in bytes of the function's text.
    start: usize,
    /// The end of an expression, which needs braces to take a probe.
    end: Option<usize>,
    /// With an arm's pattern. Smaller stretches inside it answer for themselves.
    extent: Range<usize>,
    is_probed: bool,
    /// The `cfg` attributes of a statement. Without them, its probe would follow a value that ends the block.
    conditions: String,
}

/// The probes of one version, and the text that makes room for them, by file.
#[derive(Default)]
pub struct Probes(BTreeMap<String, BTreeMap<Position, String>>);

/// The changed lines that each probe answers for. The first is that of the function's entry.
pub type ProbedLines = Vec<(Position, BTreeSet<u32>)>;

impl Probes {
    /// Gives none if the function does not parse.
    pub fn add(&mut self, body: &Body) -> ProbedLines {
        let stretches = stretches(&body.text);
        let mut lines = BTreeMap::from_iter(stretches.first().map(|_| (0, BTreeSet::new())));
        for &offset in &body.changed_words {
            let around = stretches.iter().rposition(|stretch| stretch.extent.contains(&offset));
            if let Some(at) = around.filter(|&at| stretches[at].is_probed) {
                lines.entry(at).or_default().insert(body.position(offset).line);
            }
        }
        let insertions = self.0.entry(body.file.clone()).or_default();
        let probe = |(at, lines): (usize, BTreeSet<u32>)| {
            let Stretch { start, end, ref conditions, .. } = stretches[at];
            let opening = if end.is_some() { format!("{{ {PROBE}(") } else { format!("{conditions}{PROBE}") };
            insertions.insert(body.position(start), opening);
            end.into_iter().for_each(|end| *insertions.entry(body.position(end)).or_default() += ") }");
            (body.position(start), lines)
        };
        lines.into_iter().map(probe).collect()
    }

    /// The same source with the probes in it, and blind to its own line numbers. Every line keeps its number.
    pub fn applied_to(&self, index: &Index) -> Index {
        let probed = |(file, original): (String, &str)| {
            let original = original.trim_start_matches('\u{feff}');
            let mut text = without_places(original);
            let lines = LineIndex::new(original);
            for (&position, inserted) in self.0.get(&file).into_iter().flatten().rev() {
                text.insert_str(lines.offset(position)?, inserted);
            }
            (text != original).then_some((file, text))
        };
        let probed = Vec::from_iter(index.texts().into_iter().filter_map(probed));
        index.with_texts(probed.iter().map(|(file, text)| (&**file, Some(&**text))))
    }

    /// Where this part of a probed file stands in the source. A probe itself is empty there.
    pub fn original(&self, file: &str, Location { start, end }: Location) -> Location {
        let moved_back = |mut position: Position| {
            let line = Position { column: 0, ..position }..position;
            for (at, inserted) in self.0.get(file).into_iter().flat_map(|all| all.range(line.clone())) {
                if position.column > at.column {
                    position.column =
                        position.column.saturating_sub(inserted.chars().count() as u32).max(at.column);
                }
            }
            position
        };
        Location { start: moved_back(start), end: moved_back(end) }
    }
}

fn without_places(source: &str) -> String {
    let mut text = source.to_owned();
    for (call, zero) in PLACE_MACROS {
        let is_alone = |&(at, _): &(usize, &str)| !source[..at].ends_with(|it| it == ':' || is_name_part(it));
        for (at, _) in source.match_indices(call).filter(is_alone) {
            text.replace_range(at..at + call.len(), zero);
        }
    }
    text
}

/// The function's own comes first, and each comes before those inside it.
fn stretches(function: &str) -> Vec<Stretch> {
    let parse = |is_old| editions::parse(function.parse().ok()?, is_old).ok();
    let items = parse(false).or_else(|| parse(true)).map(|file| file.items).unwrap_or_default();
    let [syn::Item::Fn(parsed)] = &items[..] else { return Vec::new() };
    let block = &parsed.block;
    let start = block.stmts.first().map_or(block.brace_token.span.close(), Spanned::span).byte_range().start;
    let extent = 0..function.len();
    let mut finder =
        Finder(vec![Stretch { start, end: None, extent, is_probed: true, conditions: String::new() }]);
    finder.visit_block(block);
    finder.0
}

struct Finder(Vec<Stretch>);

impl Finder {
    fn add_expression(&mut self, expression: &Expr, extent: Range<usize>) {
        let Range { start, end } = expression.span().byte_range();
        let is_probed = !is_unprobed(expression);
        self.0.push(Stretch { start, end: Some(end), extent, is_probed, conditions: String::new() });
    }
}

impl Visit<'_> for Finder {
    fn visit_stmt(&mut self, statement: &Stmt) {
        let is_probed = match statement {
            // An item does not run where it stands, and a function in it is compared on its own.
            Stmt::Item(_) => return,
            Stmt::Macro(call) => !is_unprobed_macro(&call.mac),
            Stmt::Expr(expression, _) => !is_unprobed(expression),
            Stmt::Local(_) => true,
        };
        let extent = statement.span().byte_range();
        self.0.push(Stretch {
            start: extent.start,
            end: None,
            extent,
            is_probed,
            conditions: conditions_of(statement),
        });
        syn::visit::visit_stmt(self, statement);
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        self.add_expression(&arm.body, arm.pat.span().byte_range().start..arm.body.span().byte_range().end);
        syn::visit::visit_arm(self, arm);
    }

    fn visit_expr_closure(&mut self, closure: &syn::ExprClosure) {
        self.add_expression(&closure.body, closure.body.span().byte_range());
        syn::visit::visit_expr_closure(self, closure);
    }

    fn visit_expr_const(&mut self, _: &syn::ExprConst) {}
}

/// On one line.
fn conditions_of(statement: &Stmt) -> String {
    let leading = |input: ParseStream| {
        let attributes = syn::Attribute::parse_outer(input)?;
        input.parse::<TokenStream>().map(|_| attributes)
    };
    let attributes = leading.parse2(statement.to_token_stream()).unwrap_or_default();
    let conditions = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    conditions.map(|attribute| format!("{} ", attribute.to_token_stream())).collect()
}

fn is_unprobed(expression: &Expr) -> bool {
    matches!(expression, Expr::Macro(call) if is_unprobed_macro(&call.mac))
}

fn is_unprobed_macro(call: &syn::Macro) -> bool {
    call.path.segments.last().is_some_and(|last| UNPROBED_MACROS.iter().any(|name| last.ident == name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_changed_word_has_the_probe_of_the_smallest_stretch_around_it() {
        let text = "fn f(é: u8) -> u8 { é; match é {\r\n0 => g(|| X), Y => 2,\r\n_ => { warn!(Z); 3 } } }";
        let location = LineIndex::new(text).location(0..text.len());
        let changed_words = text.match_indices(['X', 'Y', 'Z']).map(|(offset, _)| offset).collect();
        let body = Body { file: "a.rs".into(), name: "f".into(), location, text: text.into(), changed_words };
        let mut probes = Probes::default();
        let at = |line, column| Position { line, column };
        assert_eq!(
            probes.add(&body),
            [(at(1, 21), [].into()), (at(2, 11), [2].into()), (at(2, 20), [2].into())]
        );
        let second_line = "0 => g(|| { let _ = true; (X) }), Y => { let _ = true; (2) },";
        let place = |part: &str| {
            let column = second_line.rfind(part).unwrap() as u32 + 1;
            let (start, end) = (at(2, column), at(2, column + part.len() as u32));
            let Location { start, end } = probes.original("a.rs", Location { start, end });
            start.column..end.column
        };
        assert_eq!([place("X"), place("Y"), place("true"), place("2")], [11..12, 15..16, 20..20, 20..21]);
    }
}
