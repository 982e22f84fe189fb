//! The part of a name that tells what sets its input apart.

use super::{
    Subject, action,
    call::{callee, method_of_request, operation},
    guard::{self, Surroundings},
    private::PrivateWords,
    words::{self, slug},
};
use crate::search::{Change, Source, code, is_time_of_day, source::Function};
use mutest_core::mutant::{Location, Mutant, Operator, Position, Watch};

#[derive(Clone, PartialEq)]
pub enum Condition {
    /// The two sides of a comparison.
    Equal(String, String),
    /// Such as `silver_tier`, with the name of what has that value.
    Kind {
        words: String,
        noun: Option<String>,
    },
    /// What the code does at the mutant, such as `trims_sku`.
    Does(String),
    /// A call that comes first.
    After(String),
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
            Self::Kind { words, noun: Some(flag) } if words == flag => format!("with_{flag}"),
            Self::Kind { words, .. } => format!("for_{words}"),
            Self::After(call) => format!("after_{call}"),
            Self::Does(words) | Self::Other(words) => words.clone(),
        }
    }

    pub fn noun(&self) -> Option<&String> {
        if let Self::Kind { noun, .. } = self { noun.as_ref() } else { None }
    }
}

impl Limit {
    pub fn of(mutant: &Mutant, source: &Source) -> Option<Self> {
        let (left, right) = sides(mutant).or_else(|| surroundings(mutant, source).comparison)?;
        let words = match (right.starts_with(char::is_numeric), right.contains('_')) {
            (true, true) => format!("the_{right}_limit"),
            (true, false) => format!("the_{left}_limit"),
            (false, _) => right,
        };
        let line = place(mutant, source).map_or(mutant.location, |(place, _)| place).start.line;
        Some(Self { file: mutant.file.clone(), line, words })
    }
}

/// `call` is what the name says is called.
pub fn of(subject: &Subject, call: &str, private: &PrivateWords) -> Option<Condition> {
    let (lead, mut steps) = (subject.killed.first()?, step_names(subject));
    // The subject then only looks at what the last step did.
    let looks_only = callee(&subject.snippet.subject).is_none();
    steps.pop_if(|step| looks_only && is_part_of(step, call));
    if let [.., one, other] = &subject.snippet.setup[..]
        && let Some(step) = steps.last().filter(|it| one == other && !is_part_of(it, call))
    {
        return Some(Condition::After(format!("{step}_twice")));
    }
    // What is known of the mutant's place may then hold for the earlier call alone.
    if steps.iter().any(|step| is_part_of(step, call)) {
        let earlier = steps.iter().filter(|step| is_part_of(step, call)).count();
        let is_repeated = earlier > 1 || subject.snippet.on_one_line().contains("for _ in ");
        let is_same_call = subject.snippet.setup.iter().any(|it| it.code.contains(&subject.snippet.subject));
        let again = match (is_repeated, is_same_call) {
            (true, _) => "after_several_calls",
            (false, true) => "when_called_again",
            (false, false) => "after_another_call",
        };
        let last_other = after_other(&steps, call)
            .filter(|_| is_repeated || steps.last().is_some_and(|it| !is_part_of(it, call)));
        return Some(kind_of_value(subject).or(last_other).unwrap_or(Condition::Other(again.into())));
    }
    if let Some(step) = steps.iter().find(|step| step.ends_with("_assign") || lead.function_name() == *step) {
        return Some(Condition::After(step.clone()));
    }
    let is_telling = is_near_the_input(subject, lead);
    let on_its_line = subject.killed.iter().filter(|it| it.location.start.line == lead.location.start.line);
    let boundary = on_its_line.copied().filter(|it| it.file == lead.file && is_telling).find_map(boundary);
    let guard = || {
        let guard = surroundings(lead, subject.source).guard?;
        let is_kind = matches!(guard, Condition::Kind { .. });
        (is_telling || is_kind && !lead.switching.function.loops).then_some(guard)
    };
    let is_in_call = is_part_of(lead.function_name(), call);
    let has_advanced = steps.last().is_some_and(|it| it.starts_with("next"));
    let steps_only_fill =
        subject.is_made_up && !has_advanced && (is_in_call || operation(&subject.snippet.subject).is_some());
    let is_plain = |condition: &Condition| !private.are_in(&condition.words());
    let of_the_limit = [forced(lead), near_limit(lead, subject.source), action::term(lead)];
    let of_the_code = [near_constant(lead, subject.source)]
        .into_iter()
        .chain(of_the_limit.into_iter().filter(|_| is_telling))
        .chain([guard()]);
    [
        boundary,
        action::cleaning(lead),
        action::bound(lead).filter(|_| is_in_call && !lead.switching.function.loops),
    ]
    .into_iter()
    .flatten()
    .find(is_plain)
    .or_else(|| kind_of_value(subject))
    .or_else(|| of_the_code.flatten().find(is_plain))
    .or_else(|| variant_asked_about(subject, call))
    .or_else(|| action::setting(subject))
    .or_else(|| after_other(&steps, call).filter(|_| values(subject).is_none() && !steps_only_fill))
}

/// For a question such as `is_open`, the variant that the test makes of an enum which the function names.
fn variant_asked_about(subject: &Subject, call: &str) -> Option<Condition> {
    let lead = subject.killed.first().filter(|_| call.starts_with("is_"))?;
    let body = &subject.source.function_at(&lead.file, lead.location.start.line)?.body;
    let code = subject.snippet.on_one_line();
    code::words(&code).into_iter().find_map(|word| {
        let owner = word.qualifier.filter(|it| body.contains(&format!("{it}::")))?;
        let (variant, noun) = (slug(word.name)?, slug(owner)?);
        let words = format!("{variant}_{noun}");
        word.name.starts_with(char::is_uppercase).then_some(Condition::Kind { words, noun: Some(noun) })
    })
}

/// The variables of a parser, or of a loop that searches, mean nothing to a reader of the test.
fn is_near_the_input(subject: &Subject, lead: &Mutant) -> bool {
    let is_parsed = |code: &str| code.starts_with('"') && code.trim_matches('"').parse::<f64>().is_err();
    let mut changed = changed_values(subject).peekable();
    let only_texts_changed = changed.peek().is_some() && changed.all(|(_, code)| is_parsed(code));
    let line = subject
        .source
        .text_of(&lead.file)
        .and_then(|it| it.lines().nth(lead.location.start.line as usize - 1));
    let is_on_its_line =
        |label: &str| words::noun(label).is_some_and(|noun| line.is_some_and(|it| it.contains(&noun)));
    let reads_changed_value = changed_values(subject).any(|(label, _)| is_on_its_line(label));
    let tests_variant = deciding_test(lead).is_some_and(|(code, _)| words::has_variant(code));
    !only_texts_changed
        && (!lead.switching.function.loops
            || tests_variant
            || reads_changed_value
            || !surroundings(lead, subject.source).is_in_loop)
}

/// An input can tell `<` from `<=` only where the sides are equal.
fn boundary(mutant: &Mutant) -> Option<Condition> {
    let pairs = ["`<` with `<=`", "`<=` with `<`", "`>` with `>=`", "`>=` with `>`"];
    let (left, right) = sides(mutant).filter(|_| pairs.iter().any(|it| mutant.description.contains(it)))?;
    Some(Condition::Equal(left, right))
}

fn forced(mutant: &Mutant) -> Option<Condition> {
    let (code, holds) = deciding_test(mutant)?;
    guard::phrase(&syn::parse_str(code).ok()?, holds)
}

/// A condition that is forced or dropped shows only where it had the other value, which is given too.
fn deciding_test(mutant: &Mutant) -> Option<(&str, bool)> {
    match &mutant.switching.watch {
        Watch::Condition { code, forced } => Some((code, !forced)),
        Watch::Logic { code, left, right } => {
            let dropped = [left, right]
                .into_iter()
                .find(|it| mutant.description.starts_with(&format!("drop `{it}`")))?;
            Some((dropped, code.strip_prefix(left)?.trim_start().starts_with("||")))
        }
        _ => None,
    }
}

/// A limit that is moved by one shows only next to it.
fn near_limit(mutant: &Mutant, source: &Source) -> Option<Condition> {
    let limit = Limit::of(mutant, source).filter(|_| mutant.operator == Operator::Literal)?;
    Some(Condition::Other(format!("near_{}", limit.words)))
}

/// Such a name means something to a reader, even in a parser.
fn near_constant(mutant: &Mutant, source: &Source) -> Option<Condition> {
    let constant = surroundings(mutant, source).constant.filter(|_| mutant.operator == Operator::Literal)?;
    let is_limit = constant.split('_').any(|it| ["max", "min", "limit", "threshold"].contains(&it));
    let limit = if is_limit { constant } else { format!("the_{constant}_limit") };
    Some(Condition::Other(format!("near_{limit}")))
}

fn sides(mutant: &Mutant) -> Option<(String, String)> {
    let Watch::Comparison { left, right, .. } = &mutant.switching.watch else { return None };
    let [left, right] = [left, right].map(|side| guard::operand(&syn::parse_str(side).ok()?));
    left.zip(right).filter(|(left, right)| left != right && !left.starts_with(char::is_numeric))
}

fn surroundings(mutant: &Mutant, source: &Source) -> Surroundings {
    place(mutant, source).map(|(place, function)| Surroundings::of(place, function)).unwrap_or_default()
}

/// Where it takes effect. For a mutant of a constant, that is where its function first reads the constant.
fn place<'a>(mutant: &Mutant, source: &'a Source) -> Option<(Location, &'a Function)> {
    if let Some(function) = source.function_at(&mutant.file, mutant.location.start.line) {
        return Some((mutant.location, function));
    }
    let constant = mutant.description.rsplit_once(" in `")?.1.strip_suffix('`')?;
    let mut namesakes = source.named(mutant.function_name());
    let function = namesakes.find(|it| it.scope.file == mutant.file && it.body.contains(constant))?;
    (function.body_line..).zip(function.body.lines()).find_map(|(line, text)| {
        let start = Position { line, column: text.split_once(constant)?.0.chars().count() as u32 + 1 };
        Some((Location { start, end: start }, function))
    })
}

/// The workspace's methods and the requests that come before the subject.
fn step_names(Subject { snippet, source, .. }: &Subject) -> Vec<String> {
    let steps = snippet.setup.iter().map(|it| &*it.code);
    let steps = steps.filter(|it| !it.starts_with("fn "));
    let name = |step: &str| {
        if let Some(definition) = step.strip_prefix("let ") {
            // Between references, an operator is one of the workspace's.
            let value = definition.split_once(" = ")?.1.strip_suffix(';').filter(|it| it.starts_with('&'))?;
            return operation(value).map(String::from);
        }
        let step = step.split_once("{ ").filter(|_| step.starts_with("for ")).map_or(step, |it| it.1);
        if let Some(method) = method_of_request(step) {
            return slug(method);
        }
        if step.contains("\"/") {
            return slug(step.split('"').nth(1)?);
        }
        if let Ok(syn::Stmt::Expr(syn::Expr::Binary(sides), _)) = syn::parse_str(step) {
            return guard::assignment(&sides.op).map(String::from);
        }
        slug(callee(step).filter(|it| it.is_member && source.named(it.name).next().is_some())?.name)
    };
    steps.filter_map(name).collect()
}

fn after_other(steps: &[String], call: &str) -> Option<Condition> {
    steps.iter().rfind(|step| !is_part_of(step, call)).cloned().map(Condition::After)
}

/// A method stands at the end of a call's name, and a request's method at its start.
fn is_part_of(step: &str, call: &str) -> bool {
    let is_request = ["get", "post", "put", "patch", "delete"].contains(&step);
    format!("_{call}").ends_with(&format!("_{step}")) || is_request && call.starts_with(step)
}

fn changed_values<'a>(subject: &Subject<'a>) -> impl Iterator<Item = (&'a str, &'a str)> {
    subject.changes.iter().filter_map(|change| match change {
        Change::Value(label, code) => Some((&**label, &**code)),
        Change::MoreItems => None,
    })
}

/// Such as `for_silver_tier`.
fn kind_of_value(subject: &Subject) -> Option<Condition> {
    let lead = subject.killed.first()?;
    let function = subject.source.function_at(&lead.file, lead.location.start.line);
    let body = function.map_or("", |it| &it.body);
    let whole = subject.snippet.on_one_line();
    let kind = |(label, code)| {
        let owned = (label == "id").then(|| words::owner_of_id(&whole)).flatten();
        let label = owned.as_deref().unwrap_or(label);
        Some(Condition::Kind {
            words: words::kind(label, code, body)?,
            noun: words::noun(label).or_else(|| words::enum_of(code)),
        })
    };
    let has_more_items = subject.changes.contains(&Change::MoreItems);
    let several = has_more_items.then(|| Condition::Other("for_several_items".into()));
    // One empty item of a list is no empty input.
    let has_texts = subject.snippet.on_one_line().contains("[\"");
    changed_values(subject).filter(|(_, code)| *code != "\"\"" || !has_texts).find_map(kind).or(several)
}

/// Such as `for_quantity_9`, if only one value sets the input apart.
pub fn values(subject: &Subject) -> Option<String> {
    let is_count = subject.facts.iter().all(|it| ["0", "Ok(0)", "None"].contains(&&*it.value));
    let is_fresh = subject.snippet.setup.is_empty()
        && subject.snippet.subject.matches("()").count() == subject.snippet.subject.matches('(').count();
    if is_count && is_fresh && callee(&subject.snippet.subject).is_some_and(|it| it.is_member) {
        return Some("initially".into());
    }
    let [(label, code)] = Vec::from_iter(changed_values(subject))[..] else { return None };
    match &code::literals(code)[..] {
        _ if code.contains('[') || is_end_of_range(subject, code) => None,
        [syn::Lit::Int(_)] if is_one_of_two_sizes(subject, code) => Some("for_different_sizes".into()),
        [syn::Lit::Int(number)] => Some(format!("for_{}", words::amount(label, number.base10_digits())?)),
        [syn::Lit::Str(text)] if is_time_of_day(&text.value()) => {
            Some(format!("at_{}", slug(&text.value())?))
        }
        [syn::Lit::Str(text)] => Some(format!("with_{}", words::oddity(&text.value())?)),
        _ => None,
    }
}

fn is_one_of_two_sizes(subject: &Subject, number: &str) -> bool {
    let code = subject.snippet.on_one_line();
    let sizes = Vec::from_iter(code.split("with_capacity(").skip(1).filter_map(|it| it.split(')').next()));
    matches!(sizes[..], [one, other] if one != other && sizes.contains(&number))
}

fn is_end_of_range(subject: &Subject, number: &str) -> bool {
    let code = subject.snippet.on_one_line();
    [format!("{number}.."), format!("..{number}"), format!("..={number}")].iter().any(|it| code.contains(it))
}
