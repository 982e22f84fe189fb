//! How hard the test of an input would be to read, apart from the values in it, and how little it would pin.

use crate::search::{Check, Fact, Input, Kill, Plan, Source, code, source::Scope};
use mutest_core::mutant::Mutant;
use std::collections::HashMap;

/// All costs are in the units of [`weight`](super::weight).
const PER_WORD: u64 = 18;
/// For a word that the neighbours never use. It is less the more often they do.
const PER_NEW_WORD: u64 = 60;
const PER_STEP: u64 = 60;
/// A smaller gain is not worth searching for.
pub const LEAST_GAIN: u64 = 40;

/// Knows the words of the tests, as a new test should do as its neighbours do.
pub struct Reader<'a> {
    plan: &'a Plan,
    source: &'a Source,
    /// By word, how often the tests of each module use it.
    uses: HashMap<&'a str, HashMap<&'a Scope, u64>>,
}

/// What the test of one input would look like.
pub struct Form<'a> {
    home: &'a Scope,
    code: String,
    has_steps: bool,
    /// What it costs whichever mutant it is for.
    base: u64,
}

impl<'a> Reader<'a> {
    pub fn new(plan: &'a Plan, source: &'a Source) -> Self {
        let mut uses = HashMap::<_, HashMap<_, _>>::new();
        for test in source.functions.iter().filter(|it| it.is_test) {
            for word in code::words(&test.body) {
                *uses.entry(word.name).or_default().entry(&test.scope).or_default() += 1;
            }
        }
        Self { plan, source, uses }
    }

    fn uses_in(&self, word: &str, home: &Scope) -> u64 {
        self.uses.get(word).and_then(|scopes| scopes.get(home)).copied().unwrap_or_default()
    }

    pub fn form(&self, input: &Input) -> Form<'a> {
        let (sketch, snippet) = (self.plan.sketch(input), self.plan.snippet(input));
        let (code, home) = (snippet.on_one_line(), &sketch.place.scope);
        let says = |words: &[&str]| words.iter().any(|it| code.contains(it));
        let penalties = [
            (sketch.is_slow, 5_000),
            (!sketch.is_from_test, 150),
            // Such as a paused clock, which says that time matters.
            (sketch.place.runtime.iter().any(|it| it.contains('(')), 150),
            (!sketch.is_from_test && has_filler(&code), 2_500),
            (says(&["catch_unwind("]), 2_500),
            ([" && ", " || "].iter().any(|it| snippet.subject.contains(it)), 1_000),
            // A closure that ignores its argument seldom keeps what its caller may rely on.
            (says(&["(|_| "]), 800),
            (input.is_huge(), 300),
            (says(&["format!"]), 300),
            // These are what remains of a loop.
            (says(&[" = 0; ", " = 1; ", ".nth(0)", ".enumerate()", "] = "]), 600),
            (says(&["let (_, "]), 300),
            (says(&[".collect::<", ".clone()", ".to_vec()", "&*"]), 200),
        ];
        let steps = snippet.setup.len() as u64;
        let of_word = |word: &code::Word| PER_WORD + PER_NEW_WORD / (1 + self.uses_in(word.name, home));
        let base = code::words(&code).iter().map(of_word).sum::<u64>() + PER_STEP * steps + total(&penalties);
        Form { home, has_steps: steps > 0 || says(&[".unwrap()."]), base, code }
    }

    /// A test that stands near the mutant, and calls its function, fits best.
    pub fn clutter(&self, Form { home, code, base, .. }: &Form, mutant: &Mutant) -> u64 {
        let function = mutant.function_name();
        let package = &self.source.crates[home.krate].package;
        let mut files =
            self.source.crates.iter().filter(|it| it.package == *package).flat_map(|it| &it.files);
        let is_public = self.source.named(function).all(|it| it.is_public && it.trait_name().is_none());
        let is_tested_elsewhere = self.uses.contains_key(function) && self.uses_in(function, home) == 0;
        base + total(&[
            (!files.any(|it| it.name == mutant.file), 400),
            (home.file != mutant.file, 350),
            (is_public && is_tested_elsewhere, 350),
            (!code.contains(function), 120),
            // The value that is asked would pin more than its answer does.
            (code.rsplit_once(").is_").is_some_and(|(_, rest)| is_other_question(rest, function)), 300),
        ])
    }
}

impl Form<'_> {
    /// What it counts against a test that it shows the mutant only so. The `facts` are the original's.
    pub fn weakness(&self, kill: &Kill, facts: &[Fact]) -> u64 {
        let shown = || kill.facts.iter().map(|&at| &facts[at]).filter(|it| it.is_readable());
        let is_operand = |fact: &Fact| {
            let is_it = |number: f64| code::numbers(&self.code).contains(&number);
            fact.value.parse().is_ok_and(is_it)
                && [" * ", " + ", " - ", " / "].iter().any(|it| self.code.contains(it))
        };
        let is_nothing = |fact: &Fact| {
            fact.value.replace("Some", "").replace("None", "").chars().all(|it| "0()[], \"".contains(it))
        };
        total(&[
            (has_empty_range(&self.code), 2_500),
            // The step that fails is then the better subject.
            (kill.may_be_in_steps && self.has_steps, 1_500),
            (shown().all(Fact::is_text), 500),
            (shown().all(|fact| fact.in_lines().is_some()), 1_000),
            (shown().all(|fact| fact.path.starts_with(".take(")), 600),
            (shown().all(is_operand), 300),
            (shown().all(is_nothing), 150),
            (shown().all(|fact| matches!(fact.check, Check::Near(_))), 100),
            // That a value equals itself tells little of an order.
            (shown().all(|fact| fact.value.contains("Equal")), 300),
            (self.code.ends_with(".len()") || shown().all(Fact::is_size), 100),
        ])
    }
}

/// Whether code that follows `is_` only ends a question, which is not this function.
fn is_other_question(rest: &str, function: &str) -> bool {
    rest.strip_suffix("()").is_some_and(|name| !name.contains('(') && !function.ends_with(name))
}

/// One number in many fields makes a value that could not occur.
fn has_filler(code: &str) -> bool {
    const MOST_REPEATS: usize = 3;
    let numbers = code::numbers(code);
    code.contains(": ")
        && numbers.iter().any(|it| numbers.iter().filter(|other| *other == it).count() > MOST_REPEATS)
}

/// One that runs backwards, or that makes a loop dead.
fn has_empty_range(code: &str) -> bool {
    let is_empty = |(at, _): (usize, &str)| {
        let (before, after) = (&code[..at], &code[at + "..".len()..]);
        let lead = before.trim_end_matches(|it: char| it.is_ascii_digit() || it == '-');
        let end = after.trim_start_matches('=').split(|it: char| !it.is_ascii_digit() && it != '-').next()?;
        let (start, end) = (before[lead.len()..].parse::<i128>().ok()?, end.parse::<i128>().ok()?);
        Some(start > end || start == end && lead.ends_with(" in ") && !after.starts_with('='))
    };
    code.match_indices("..").any(|it| is_empty(it) == Some(true))
}

fn total(penalties: &[(bool, u64)]) -> u64 {
    penalties.iter().filter(|(applies, _)| *applies).map(|(_, penalty)| penalty).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_range_makes_a_dead_loop() {
        let is_dead = |range| has_empty_range(&format!("for i in {range} {{ a.put(i); }}"));
        assert_eq!(["4..=3", "2..2", "3..=3", "0..n"].map(is_dead), [true, true, false, false]);
        assert_eq!(["f(2..-1)", "f(-2..1)", "f(1..1)"].map(has_empty_range), [true, false, false]);
    }

    #[test]
    fn one_number_in_many_fields_is_filler() {
        assert!(has_filler("Quote { net: 9, tax: 9, fee: 9, total: 9 }"));
        assert!(!has_filler("Quote { net: 9, tax: 1, fee: 0, total: 10 }"));
        assert!(!has_filler("distance(&[1, 1, 1, 1], &[1])"));
    }
}
