//! Mutants that a copy of their whole function holds, each with one edit as a user would write it.
//!
//! The compiler is asked about each before the build, and a `cfg` leaves out those that it refuses.

mod function;

pub use function::{Copyable, can_be_checked, can_be_copied};

use super::{
    analysis::Analysis,
    emit::{Output, Template, intern, template},
    site::{Doubt, Edit},
};
use crate::{
    mutant::{
        Id, Means, Mutant, Operator, Switching,
        questions::{QuestionedEdit, QuestionedFunction, Questions},
    },
    source::tokens_in,
    switch::Code,
};
use std::{
    collections::{HashMap, HashSet},
    mem,
    ops::Range,
};

/// Each edit repeats its function, so a long one would cost the square of its length.
const MOST_TOKENS_PER_FUNCTION: usize = 200_000;
/// A variant is a bit of a record's masks, whose highest have other uses.
const MOST_VARIANTS: u8 = 50;

/// What the walk notes for the plan.
#[derive(Default)]
pub struct Doubts {
    pub functions: Vec<Copyable>,
    /// The sites that go on observing an edit when a copy holds it.
    pub observers: HashSet<u64>,
    edits: HashMap<Id, Doubted>,
}

struct Doubted {
    bytes: Range<usize>,
    doubt: Doubt,
    means: Means,
}

impl Doubts {
    pub fn add(&mut self, id: Id, bytes: Range<usize>, doubt: Option<Doubt>, is_withheld: bool) {
        let (doubt, means) = match (doubt, is_withheld) {
            (None, false) => return,
            (Some(doubt), false) => (doubt, Means::Switch),
            (Some(guess @ Doubt::Guess(_)), true) => (guess, Means::Guess),
            (_, true) => (Doubt::Switch, Means::Copy),
        };
        self.edits.insert(id, Doubted { bytes, doubt, means });
    }
}

/// The switch only skips the code that an edit removes, so the compiler still sees its moves, captures and types.
pub fn doubt_about_removal(at: &Analysis, edit: &Edit) -> Option<Doubt> {
    let removes = matches!(edit.family, Operator::Statement | Operator::Logic | Operator::Error);
    if !removes || !at.function.can_be_checked {
        return None;
    }
    let moves = !at.moves_relied_on(&edit.bytes).is_empty() || at.is_only_capture(&edit.bytes);
    if moves || at.may_settle_a_number(&edit.bytes) {
        return Some(Doubt::Switch);
    }
    let may_settle_a_type = at.mentions_in(edit.bytes.clone()).iter().any(|mention| {
        let Some(local) = at.local(&mention.place[0]).filter(|local| local.has_open_type()) else {
            return false;
        };
        // A condition mostly reads what earlier code has settled.
        let is_first = || {
            at.mentions_of(&local.name, local.value_end).next().is_some_and(|it| it.offset == mention.offset)
        };
        edit.family != Operator::Logic || is_first()
    });
    may_settle_a_type.then_some(Doubt::Compiles)
}

/// The mirror's function has lost its `const`, and so may call what the user's may not.
pub fn doubt_in_const_fn(at: &Analysis, edit: &Edit) -> Option<Doubt> {
    let is_number_or_flag = matches!(edit.family, Operator::Literal | Operator::Character | Operator::Logic);
    (at.function.is_const && !is_number_or_flag).then_some(Doubt::Compiles)
}

/// Makes mutants of the withheld edits that a copy can hold, and gives each function its copies.
pub fn plan(at: &Analysis, output: &mut Output) -> Questions {
    let Doubts { functions, observers, edits } = mem::take(&mut output.doubts);
    let (catalog, sites) = (&output.catalog, mem::take(&mut output.rewrites));
    let withheld = catalog.withheld.iter().filter(|it| it.rule.is_none()).map(|it| &it.mutant);
    let mut by_function = HashMap::<_, Vec<_>>::new();
    let mut changes = HashSet::new();
    let mut repeated = HashSet::new();
    for mutant in catalog.mutants.iter().chain(withheld) {
        let is_new = changes.insert((mutant.location, &mutant.replacement));
        match edits.get(&mutant.id).filter(|_| mutant.skipped.is_none()) {
            Some(_) if !is_new => _ = repeated.insert(mutant.id),
            Some(doubted) => {
                by_function.entry(mutant.function.clone()).or_default().push((mutant.clone(), doubted))
            }
            None => {}
        }
    }
    let mut questions = Questions::default();
    let mut made = Vec::new();
    for function in &functions {
        if function.is_needless {
            questions.needless.push(function.questioned.statements.clone());
        }
        let doubted = by_function.remove(&function.name).unwrap_or_default();
        if !doubted.is_empty() {
            let planner =
                Planner { at, output, function, observers: &observers, reach_sites: HashMap::new() };
            questions.functions.push(planner.plan(doubted, &mut made));
        }
    }
    // Of two rewrites of the same bytes the earlier is the outer, and ours go around all others.
    output.rewrites.extend(sites);
    repeated.extend(made.iter().map(|mutant| mutant.id));
    let catalog = &mut output.catalog;
    catalog.withheld.retain(|it| !repeated.contains(&it.mutant.id));
    catalog.mutants.extend(made);
    catalog.mutants.sort_by_key(|mutant| mutant.location);
    questions
}

struct Planner<'a> {
    at: &'a Analysis<'a>,
    output: &'a mut Output,
    function: &'a Copyable,
    observers: &'a HashSet<u64>,
    /// The latest site of each stretch of code whose start is marked, and its last variant.
    reach_sites: HashMap<Range<usize>, (u64, u8)>,
}

impl Planner<'_> {
    fn plan(mut self, mut doubted: Vec<(Mutant, &Doubted)>, made: &mut Vec<Mutant>) -> QuestionedFunction {
        let Self { at, function, .. } = self;
        let Analysis { source, options, .. } = at;
        let (key, first_rewrite) = (self.key(), self.output.rewrites.len());
        let is_withdrawn = |key| [key, function.site].iter().any(|it| options.withdrawn.contains(it));
        let (mut questioned, mut copies) = (function.questioned.clone(), Vec::new());
        let most = MOST_TOKENS_PER_FUNCTION / tokens_in(&source.tokens, &questioned.statements).len().max(1);
        doubted.sort_by_key(|(_, it)| (it.means == Means::Guess, matches!(it.doubt, Doubt::Compiles)));
        for (mut mutant, Doubted { bytes, doubt, means }) in doubted.into_iter().take(most) {
            if !function.parses(at, bytes, &mutant.replacement) {
                continue;
            }
            let body = function.edited(source, bytes, &mutant.replacement);
            let body = body.filter(|_| !matches!(doubt, Doubt::Compiles));
            if *means != Means::Switch {
                if body.is_none() {
                    continue;
                }
                let (site, variant) = self.reach_site(bytes);
                let Switching { observed_at, only_changes_value, .. } = mutant.switching;
                mutant.switching.move_to(site, variant);
                if self.observers.contains(&observed_at.0) {
                    mutant.switching.observed_at = observed_at;
                    mutant.switching.only_changes_value = only_changes_value;
                }
                mutant.switching.means = *means;
                mutant.switching.withdrawn = is_withdrawn(site) || is_withdrawn(key);
                made.push(mutant.clone());
            }
            copies.extend(body.map(|body| function.copy(&mutant, body)));
            let probe = match doubt {
                Doubt::Types(probe) | Doubt::Guess(Some(probe)) => {
                    Some(intern(&mut questioned.probes, probe))
                }
                _ => None,
            };
            let Mutant { id, replacement, .. } = mutant;
            questioned.edits.push(QuestionedEdit { id, bytes: bytes.clone(), replacement, probe });
        }
        if !copies.is_empty() && !is_withdrawn(key) {
            let text = "if $switch::native::is_in($key) { $copies } $statements";
            let statements = questioned.statements.clone();
            let new = template!(text, copies = Template::from_iter(copies), statements);
            self.output.place(options, &function.name, key, (statements, new));
            self.output.rewrites[first_rewrite..].rotate_right(1);
        }
        questioned
    }

    fn key(&mut self) -> u64 {
        self.output.key_in([self.at.options.file, &self.function.name], Code::Other as u8)
    }

    /// A site that the trace meets just before it would meet the edit, and a free variant there.
    fn reach_site(&mut self, edit: &Range<usize>) -> (u64, u8) {
        let (options, function) = (self.at.options, self.function);
        let (code, is_expression) = function.smallest_step_around(edit);
        if let Some((site, variant)) = self.reach_sites.get_mut(&code).filter(|(_, it)| *it < MOST_VARIANTS) {
            *variant += 1;
            return (*site, *variant);
        }
        let site = self.key();
        if ![site, function.site].iter().any(|it| options.withdrawn.contains(it)) {
            let marked = template!("$switch::native::reach($key); $code", code);
            let new = template!(if is_expression { "{ $marked }" } else { "$marked" }, marked);
            self.output.place(options, &function.name, site, (code.clone(), new));
        }
        self.reach_sites.insert(code, (site, 1));
        (site, 1)
    }
}
