//! Says why a mutant survived. Every sentence here must follow from what was recorded.

mod call_comparison;
mod calls;
mod difference;
mod observation;

pub use call_comparison::{CallComparison, CallObserver};
pub use observation::{CallComparisons, Observation};

use super::{
    trace::{ValueDiff, Visit},
    traced::Campaign,
};
use crate::{
    report::{Diagnosis, DiagnosisKind as Kind, Observed, count},
    secrets,
};
use mutest_core::{
    mutant::{Known, Mutant, Operator, Turn, Watch},
    switch::{
        record::{Record, Samples},
        variant,
    },
};
use std::collections::HashMap;

#[derive(Default)]
pub struct Survival {
    /// What the mutant's site recorded under each test that ran.
    pub records: Vec<(usize, Record)>,
    /// The tests that did not have to run again.
    pub recalled: Passes,
    pub calls: Observation,
}

/// The tests that are known to pass under a mutant, with what each saw of it.
pub type Passes = HashMap<usize, ValueDiff>;

/// All that is known of one survivor.
struct Evidence<'a> {
    campaign: &'a Campaign,
    mutant: &'a Mutant,
    calls: &'a Observation,
    value_diff: ValueDiff,
    /// The test that shows `sight` best.
    test: &'a str,
    left: Values,
    right: Values,
}

struct Values {
    shown: Vec<String>,
    more: bool,
}

pub fn not_reached(mutant: &Mutant, function_is_reached: bool) -> Diagnosis {
    let name = &mutant.function;
    let seen = match function_is_reached {
        true => format!("Tests call `{name}`, but none gets to this code."),
        false => format!("No test calls `{name}`."),
    };
    let message = seen + Diagnosis::ADVICE_IF_NOT_REACHED;
    Diagnosis { kind: Kind::NotReached, message, observed: Vec::new(), input: None }
}

pub fn survivor(campaign: &Campaign, mutant: &Mutant, survival: &Survival) -> Diagnosis {
    let (trace, switching, Survival { records, calls, .. }) = (&campaign.trace, &mutant.switching, survival);
    let Some((value_diff, test)) = value_diffs(campaign, mutant, survival).min() else {
        let message = "Only flaky tests reach it, and they judge nothing. Make them reliable.".into();
        return Diagnosis { kind: Kind::Unknown, message, observed: Vec::new(), input: None };
    };
    let (mut left, mut right) =
        trace.site(switching.observed_at.0).map(|site| (site.left, site.right)).unwrap_or_default();
    if needs_mutated_values(campaign, mutant) {
        records.iter().for_each(|(_, record)| (left.absorb(&record.left), right.absorb(&record.right)).0);
    }
    let test = &campaign.pool.tests[test].name;
    Evidence { campaign, calls, mutant, value_diff, test, left: Values::of(&left), right: Values::of(&right) }
        .diagnosis()
}

/// All that a later diagnosis needs of the tests that passed, so that they need not run again.
pub fn passes(campaign: &Campaign, mutant: &Mutant, survival: &Survival) -> Passes {
    let pass = |(test, record): &(usize, Record)| {
        let visit = campaign.trace.visit(mutant.switching.site, *test)?;
        let has_values = [record.left, record.right].iter().any(|side| !side.values().is_empty());
        let is_only_source = records_own_values(mutant) && has_values && !visit.has_values;
        let traced = campaign.trace.value_diff(mutant.switching.observed_at, *test);
        (!is_only_source).then(|| (*test, value_diff(mutant, visit, traced, Some(record))))
    };
    survival.records.iter().filter_map(pass).chain(survival.recalled.clone()).collect()
}

fn needs_mutated_values(campaign: &Campaign, mutant: &Mutant) -> bool {
    records_own_values(mutant) && !campaign.trace.visits(mutant.switching.site).iter().any(|it| it.has_values)
}

fn records_own_values(mutant: &Mutant) -> bool {
    matches!(mutant.switching.watch, Watch::Binary { .. }) && is_observed_at_its_site(mutant)
}

fn is_observed_at_its_site(Mutant { switching, .. }: &Mutant) -> bool {
    switching.observed_at.0 == switching.site
}

/// With each test that judges the mutant.
fn value_diffs(
    campaign: &Campaign,
    mutant: &Mutant,
    survival: &Survival,
) -> impl Iterator<Item = (ValueDiff, usize)> {
    let (trace, switching) = (&campaign.trace, &mutant.switching);
    let visits = trace.visits(switching.site).iter();
    visits.filter(|visit| campaign.pool.states[visit.test].judges()).map(|visit| {
        let mutated = survival.records.iter().find(|(test, _)| *test == visit.test).map(|(_, record)| record);
        let seen = || value_diff(mutant, visit, trace.value_diff(switching.observed_at, visit.test), mutated);
        (survival.recalled.get(&visit.test).copied().unwrap_or_else(seen), visit.test)
    })
}

/// Where the trace could not tell, the run with the mutant on may.
fn value_diff(mutant: &Mutant, visit: &Visit, traced: ValueDiff, mutated: Option<&Record>) -> ValueDiff {
    let by_results = || match (visit.results, mutated.and_then(|record| Visit::new(0, record).results)) {
        (Some(before), Some(after)) if before != 0 => {
            if before == after {
                ValueDiff::Same
            } else {
                ValueDiff::Differs
            }
        }
        _ => ValueDiff::Unseen,
    };
    match (&mutant.switching.watch, traced, mutated) {
        (Watch::Outcome { .. }, ..) | (Watch::Logic { .. }, ValueDiff::Unseen, _) => by_results(),
        (Watch::Comparison { .. }, ValueDiff::Unseen, _) if is_observed_at_its_site(mutant) => by_results(),
        (Watch::Binary { .. }, ValueDiff::Unseen, Some(record)) if is_observed_at_its_site(mutant) => {
            Visit::new(0, &Record { unfinished: 0, ..*record }).value_diff(mutant.switching.variant)
        }
        _ => traced,
    }
}

fn is_literal(code: &str) -> bool {
    let is_number = code.trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit())
        && !code.contains([' ', '(']);
    is_number || code.trim_start_matches('b').starts_with(['"', '\''])
}

impl Values {
    fn of(samples: &Samples) -> Self {
        let mut shown: Vec<_> =
            samples.values().iter().map(|value| secrets::mask_parts(&value.to_string())).collect();
        shown.sort_by_key(|value| value.parse::<i128>().ok());
        Self { shown, more: samples.has_more() }
    }

    fn only(&self) -> Option<&str> {
        if let ([value], false) = (&self.shown[..], self.more) { Some(value) } else { None }
    }

    fn listed(&self) -> String {
        match &self.shown[..] {
            all if self.more => format!("{} and others", all.join(", ")),
            [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
            all => all.concat(),
        }
    }
}

impl Evidence<'_> {
    fn diagnosis(&self) -> Diagnosis {
        let mut input = None;
        let (kind, message) = match (&self.mutant.switching.watch, self.value_diff) {
            _ if let Some(changed) = &self.calls.reached_test => {
                (Kind::Unchecked, calls::unchecked(self.campaign, changed))
            }
            (Watch::Effect { code }, _) => self.masked(&format!("skipped {code}")),
            (Watch::Value { code, becomes }, _) => {
                self.masked(&format!("ran with {becomes} in place of `{code}`"))
            }
            (Watch::Body { code, becomes }, _) => self.body(code, becomes.as_ref()),
            (_, ValueDiff::Unseen) => self.unknown(),
            (Watch::Condition { code, forced }, ValueDiff::Differs) => {
                self.masked(&format!("took the other branch where `{code}` was {}", !forced))
            }
            (Watch::Comparison { code, .. } | Watch::Logic { code, .. }, ValueDiff::Differs) => {
                self.masked(&format!("got the opposite answer from `{code}`"))
            }
            // Swapped arguments may still give the same result.
            (Watch::Binary { code, left, right }, ValueDiff::Differs)
                if self.mutant.operator == Operator::Argument =>
            {
                self.masked(&format!("ran `{code}` with `{left}` other than `{right}`"))
            }
            (
                Watch::Binary { code, .. }
                | Watch::Unary { code, .. }
                | Watch::Items { code }
                | Watch::Outcome { code },
                ValueDiff::Differs,
            ) => self.masked(&format!("got another result from `{code}`")),
            (Watch::Comparison { code, left, right, turns_at: Some(turn) }, ValueDiff::Same) => {
                let (name, values) = if turn.left { (left, &self.left) } else { (right, &self.right) };
                let (kind, message, wanted) = self.turn(code, name, values, turn);
                input = Some(wanted);
                (kind, message)
            }
            (Watch::Condition { code, forced }, ValueDiff::Same) => {
                input = Some(format!("data that makes `{code}` {}", !forced));
                (
                    Kind::WeakData,
                    format!("`{code}` was always {forced}. Add a test in which it is {}.", !forced),
                )
            }
            (Watch::Logic { code, left, right }, ValueDiff::Same) => {
                let (message, wanted) = self.logic(code, left, right);
                input = Some(wanted);
                (Kind::WeakData, message)
            }
            (Watch::Items { code }, ValueDiff::Same) => {
                input = Some("several different items, none of them zero".into());
                (Kind::WeakData, self.items(code))
            }
            (
                Watch::Comparison { code, .. }
                | Watch::Binary { code, .. }
                | Watch::Unary { code, .. }
                | Watch::Outcome { code },
                ValueDiff::Same,
            ) => {
                let (message, wanted) = self.same_values(code);
                input = wanted;
                (Kind::WeakData, message)
            }
        };
        let observed = self.operands().into_iter().map(|(name, values)| Observed {
            expression: name.into(),
            values: values.shown.clone(),
            more: values.more,
        });
        Diagnosis { kind, message, observed: observed.collect(), input }
    }

    /// The expressions whose values were recorded, without those that are their own value.
    fn operands(&self) -> Vec<(&str, &Values)> {
        let names = match &self.mutant.switching.watch {
            Watch::Comparison { left, right, .. }
            | Watch::Binary { left, right, .. }
            | Watch::Logic { left, right, .. } => {
                vec![&**left, right]
            }
            Watch::Unary { operand: name, .. }
            | Watch::Condition { code: name, .. }
            | Watch::Outcome { code: name }
            | Watch::Body { code: name, .. } => vec![&**name],
            Watch::Items { .. } => vec!["the number of items"],
            Watch::Value { .. } | Watch::Effect { .. } => Vec::new(),
        };

        let operands = names.into_iter().zip([&self.left, &self.right]);
        operands.filter(|(name, values)| !values.shown.is_empty() && !is_literal(name)).collect()
    }

    fn masked(&self, what_it_did: &str) -> (Kind, String) {
        (Kind::Masked, format!("`{}` {what_it_did}, {}", self.test, calls::masking(self.calls)))
    }

    fn unknown(&self) -> (Kind, String) {
        if let Some(changed) = &self.calls.left_function {
            return (Kind::Masked, calls::left_function(self.campaign, changed, self.calls));
        }
        let (test, results) = (self.test, calls::results(self.calls));
        if let telling @ 1.. = self.calls.functions_calls.telling {
            let (function, calls) = (&self.mutant.function, count(telling, "call"));
            let message = format!(
                "`{function}` gave the same result with and without the mutant, in the {calls} that could be compared. \
                Add a test with data on which this edit matters, and assert on the outcome."
            );
            return (Kind::WeakData, message);
        }
        (
            Kind::Unknown,
            format!(
                "`{test}` runs this and passes, but the values here could not be observed. {results}. Read the diff."
            ),
        )
    }

    /// With the input to try.
    fn turn(&self, code: &str, name: &str, values: &Values, turn: &Turn) -> (Kind, String, String) {
        let (seen, value, function) = (values.listed(), &turn.value, &self.mutant.function);
        let never =
            if is_literal(value) { format!("never {value}") } else { format!("never equal to {value}") };
        let kind = if turn.boundary { Kind::Boundary } else { Kind::WeakData };
        let wanted = match turn.is_argument {
            true => format!("{name} = {value}"),
            false => format!("data that leads to {name} = {value} inside `{function}`"),
        };
        let finding = match seen.is_empty() {
            true => format!("In `{code}`, {name} was {never}"),
            false => format!("`{code}` saw {name} = {seen}, {never}"),
        };
        (kind, format!("{finding}. Add a test with {wanted}."), wanted)
    }

    fn logic(&self, code: &str, left: &str, right: &str) -> (String, String) {
        let dropped = match self.mutant.switching.variant {
            variant::SWAP => {
                let message = format!(
                    "The two sides of `{code}` always agreed, so `&&` and `||` do too. Add a test in which just one is true."
                );
                return (message, format!("data that makes just one of `{left}` and `{right}` true"));
            }
            variant::LEFT_ALONE => right,
            _ => left,
        };
        let message = format!("`{dropped}` never decided `{code}`. Add a test in which it does.");
        (message, format!("data on which `{dropped}` decides the outcome"))
    }

    fn items(&self, code: &str) -> String {
        let at_most_one = !self.left.more && self.left.shown.iter().all(|count| count == "0" || count == "1");
        let seen = match self.left.only() {
            Some("0") => "never saw an item",
            Some("1") => "only ever saw one item",
            _ if at_most_one => "never saw more than one item",
            _ => "never saw two items other than zero",
        };
        let consequence = if self.mutant.replacement.is_empty() {
            "their order made no difference"
        } else {
            "it equals `max()`"
        };
        format!("`{code}` {seen}, so {consequence}. Add a test with several different items.")
    }

    fn same_values(&self, code: &str) -> (String, Option<String>) {
        let operands = self.operands();
        match (self.mutant.operator, &self.mutant.switching.watch) {
            (Operator::Variable | Operator::Argument, Watch::Binary { left, right, .. }) => {
                let seen = Some(self.left.listed()).filter(|it| !it.is_empty()).map(|it| format!(" ({it})"));
                let message = format!(
                    "`{left}` and `{right}` were always equal here{}. Add a test in which they differ.",
                    seen.unwrap_or_default()
                );
                return (message, Some(format!("data that makes `{left}` differ from `{right}`")));
            }
            (Operator::Table, _) => {
                let message = format!(
                    "No test read `{code}`: the index was {}. Add a test that does.",
                    self.left.listed()
                );
                return (message, Some(format!("data that leads to `{code}`")));
            }
            _ => {}
        }
        let is_result = matches!(self.mutant.switching.watch, Watch::Outcome { .. });
        let mut fixed: Vec<_> = operands
            .iter()
            .filter(|(name, _)| name.contains(char::is_lowercase))
            .filter_map(|(name, values)| Some((*name, values.only()?)))
            .collect();
        // Zero and one are what make operators agree, so they are the ones to blame.
        if fixed.iter().any(|(_, value)| matches!(*value, "0" | "1" | "0.0" | "1.0")) {
            fixed.retain(|(_, value)| matches!(*value, "0" | "1" | "0.0" | "1.0"));
        }
        if !fixed.is_empty() && !is_result {
            let each = |say: fn(&str, &str) -> String| {
                Vec::from_iter(fixed.iter().map(|(name, value)| say(name, value))).join(" and ")
            };
            let message = format!(
                "{}, so the mutant agrees with `{code}`. Add a test with another value of {}, on which they differ.",
                each(|name, value| format!("`{name}` was always {value}")),
                each(|name, _| format!("`{name}`")),
            );
            return (message, Some(each(|name, value| format!("{name} other than {value}"))));
        }
        let seen: Vec<_> =
            operands.iter().map(|(name, values)| format!("{name} = {}", values.listed())).collect();
        let data =
            if seen.is_empty() || is_result { String::new() } else { format!(" ({})", seen.join("; ")) };
        (
            format!(
                "The mutant agreed with `{code}` on all the tests' data{data}. Add a test with data that tells them apart."
            ),
            None,
        )
    }

    fn body(&self, function: &str, becomes: Option<&Known>) -> (Kind, String) {
        let replaced = &self.mutant.replacement;
        let always_the_same = || {
            let advice = match &**replaced {
                "Ok(())" => "Assert on what it changes or sends, or add a test in which it fails.",
                _ => "Add a test in which it returns something else, or assert on any effect that it has.",
            };
            (Kind::WeakData, format!("`{function}` only ever returned `{replaced}`. {advice}"))
        };
        if self.calls.function_always_agreed() {
            return always_the_same();
        }
        let (Some(Known { shown: replacement, whole }), None) = (becomes, &self.calls.left_function) else {
            return self.unknown();
        };
        let variant = |shown: &str| shown.split('(').next().map(str::to_owned);
        let hides_payload = |shown: &str| shown.ends_with("(..)");
        let surely_differs = |seen: &&String| {
            *seen != replacement
                && !((hides_payload(seen) || hides_payload(replacement))
                    && variant(seen) == variant(replacement))
        };
        if let Some(seen) = self.left.shown.iter().find(surely_differs) {
            return (
                Kind::Masked,
                format!(
                    "`{function}` returned {seen} where the mutant returns {replacement}, {}",
                    calls::masking(self.calls)
                ),
            );
        }
        if *whole && self.value_diff == ValueDiff::Same && self.left.only() == Some(replacement) {
            return always_the_same();
        }
        self.unknown()
    }
}
