//! The part of a name that tells what sets its input apart.

use super::{
    Subject,
    call::callee,
    guard::{self, Surroundings},
    words::{self, slug},
};
use crate::search::{Change, Source, code};
use mutest_core::mutant::{Mutant, Operator, Watch};

#[derive(Clone, PartialEq)]
pub enum Condition {
    /// The two sides of a comparison.
    Equal(String, String),
    /// The inputs lie on both sides of this limit, or next to it.
    Around(String),
    Other(String),
}

/// The comparison that a mutant is in.
#[derive(Clone, PartialEq)]
pub struct Limit {
    file: String,
    line: u32,
    /// Such as `max_quantity` or `the_age_limit`.
    pub words: String,
}

impl Condition {
    pub fn words(&self) -> String {
        match self {
            Self::Equal(left, right) if right.starts_with(char::is_numeric) => {
                format!("when_{left}_is_{right}")
            }
            Self::Equal(left, right) => format!("when_{left}_equals_{right}"),
            Self::Around(limit) => format!("around_{limit}"),
            Self::Other(words) => words.clone(),
        }
    }
}

impl Limit {
    pub fn of(mutant: &Mutant, source: &Source) -> Option<Self> {
        let (left, right) = sides(mutant).or_else(|| surroundings(mutant, source).comparison)?;
        let is_constant = source.constants.iter().any(|it| it.name.eq_ignore_ascii_case(&right));
        let words = if is_constant { right } else { format!("the_{left}_limit") };
        Some(Self { file: mutant.file.clone(), line: mutant.location.start.line, words })
    }
}

/// `call` is what the name says is called.
pub fn of(subject: &Subject, call: &str) -> Option<Condition> {
    let steps = step_names(subject);
    // What is known of the mutant's place may then hold for the earlier call alone.
    if steps.iter().any(|step| call.ends_with(step)) {
        let again = Condition::Other("when_called_again".into());
        return Some(telling_values(subject).or_else(|| after_other(&steps, call)).unwrap_or(again));
    }
    let lead = subject.killed.first()?;
    let on_its_line = subject.killed.iter().filter(|it| it.location.start.line == lead.location.start.line);
    let boundary = on_its_line.copied().filter(|it| it.file == lead.file).find_map(boundary);
    let at_site = || forced(lead).or_else(|| near_limit(lead, subject.source));
    let guard = || surroundings(lead, subject.source).guard.map(Condition::Other);
    boundary
        .or_else(|| telling_values(subject))
        .or_else(at_site)
        .or_else(guard)
        .or_else(|| after_other(&steps, call))
}

/// An input can tell `<` from `<=` only where the sides are equal.
fn boundary(mutant: &Mutant) -> Option<Condition> {
    let pairs = ["`<` with `<=`", "`<=` with `<`", "`>` with `>=`", "`>=` with `>`"];
    let (left, right) = sides(mutant).filter(|_| pairs.iter().any(|it| mutant.description.contains(it)))?;
    Some(Condition::Equal(left, right))
}

/// A condition that is forced shows only where it had the other value.
fn forced(mutant: &Mutant) -> Option<Condition> {
    let Watch::Condition { code, forced } = &mutant.switching.watch else { return None };
    guard::phrase(&syn::parse_str(code).ok()?, !forced).map(Condition::Other)
}

/// A limit that is moved by one shows only next to it.
fn near_limit(mutant: &Mutant, source: &Source) -> Option<Condition> {
    let limit = Limit::of(mutant, source).filter(|_| mutant.operator == Operator::Literal)?;
    Some(Condition::Around(limit.words))
}

fn sides(mutant: &Mutant) -> Option<(String, String)> {
    let Watch::Comparison { left, right, .. } = &mutant.switching.watch else { return None };
    let [left, right] = [left, right].map(|side| guard::operand(&syn::parse_str(side).ok()?));
    left.zip(right).filter(|(left, right)| left != right && !left.starts_with(char::is_numeric))
}

fn surroundings(mutant: &Mutant, source: &Source) -> Surroundings {
    let function = source.function_at(&mutant.file, mutant.location.start.line);
    function.map(|it| Surroundings::of(mutant.location.start, it)).unwrap_or_default()
}

/// The workspace's methods and the requests that come before the subject.
fn step_names(Subject { snippet, source, .. }: &Subject) -> Vec<String> {
    let steps = snippet.setup.iter().map(|it| &*it.code);
    let steps = steps.filter(|it| !it.starts_with("let ") && !it.starts_with("fn "));
    let name = |step: &str| {
        let step = step.split_once("{ ").filter(|_| step.starts_with("for ")).map_or(step, |it| it.1);
        if step.contains("\"/") {
            return slug(step.split('"').nth(1)?);
        }
        slug(callee(step).filter(|it| it.is_member && source.named(it.name).next().is_some())?.name)
    };
    steps.filter_map(name).collect()
}

fn after_other(steps: &[String], call: &str) -> Option<Condition> {
    let step = steps.iter().rfind(|step| !call.ends_with(*step))?;
    Some(Condition::Other(format!("after_{step}")))
}

fn changed_values<'a>(subject: &Subject<'a>) -> impl Iterator<Item = (&'a str, &'a str)> {
    subject.changes.iter().filter_map(|change| match change {
        Change::Value(label, code) => Some((&**label, &**code)),
        Change::MoreItems => None,
    })
}

/// Such as `for_silver_tier`.
fn telling_values(subject: &Subject) -> Option<Condition> {
    let lead = subject.killed.first()?;
    let function = subject.source.function_at(&lead.file, lead.location.start.line);
    let body = function.map_or("", |it| &it.body);
    let mut kinds = changed_values(subject).filter_map(|(label, code)| words::kind(label, code, body));
    let has_more_items = subject.changes.contains(&Change::MoreItems);
    let kind = kinds.next().or_else(|| has_more_items.then(|| "several_items".into()))?;
    Some(Condition::Other(format!("for_{kind}")))
}

/// Such as `for_quantity_9`, if only one number sets the input apart.
pub fn values(subject: &Subject) -> Option<String> {
    let [(label, code)] = Vec::from_iter(changed_values(subject))[..] else { return None };
    let [syn::Lit::Int(number)] = &code::literals(code)[..] else { return None };
    Some(format!("for_{}", words::amount(label, number.base10_digits())?))
}
