//! Runs inputs, and notes what each has shown and what it has cost.

use super::{ENOUGH_FINDS, Find, Search, huge_positions, weight};
use crate::{
    error::Result,
    search::{
        Ending, Input, Kill, Outcome,
        program::{Care, Job, Record},
    },
};
use mutest_core::switch::trial::{View, wire::Trace};
use std::{collections::HashMap, time::Instant};

/// Of the inputs on which the original panics at one place.
const MOST_PANICS: usize = 4;
/// In microseconds, what a run costs that ends its process, and one that stalls or crashes.
const FAILURE_COST: u64 = 20_000;
const STALL_COST: u64 = 500_000;
/// With a huge number, so much shows that the number is a size.
const OVERLOAD_COST: u64 = 10_000;
/// The same for a run that is not timed, if it uses files, sockets or a program, and if it sleeps.
const SLOW_COST: u64 = 7_000;
const SLEEP_COST: u64 = 200_000;

impl Search<'_> {
    pub(super) fn attempt(
        &mut self,
        jobs: &[Job],
        enough: u64,
        are_seeds: bool,
        deadline: Instant,
    ) -> Result<Vec<Option<Record>>> {
        let records = self.program.records(jobs, &self.mutants, Care::Quick(enough), deadline)?;
        for (Job { input, .. }, record) in jobs.iter().zip(&records) {
            let Some(record) = record else { continue };
            let sketch = self.program.plan.sketch(input);
            self.tries += 1;
            let cost = match &record.original {
                Some((_, trace)) if self.counts_time => trace.microseconds,
                Some(_) if !sketch.is_slow => 0,
                Some(_) if sketch.sleeps => SLEEP_COST,
                Some(_) => SLOW_COST,
                None if record.ending == Some(Ending::Failed) => STALL_COST,
                None => FAILURE_COST,
            };
            let stalls =
                record.fatal.iter().filter(|(_, ending)| *ending == Ending::Failed && sketch.is_slow).count()
                    as u64;
            self.pool.count_try(input, cost + stalls * STALL_COST);
            // Memory that the original only reserves may be what a mutant walks through.
            let stalls_mutant = record.fatal.iter().any(|(_, ending)| *ending == Ending::Failed);
            let is_too_long = record.original.as_ref().is_some_and(|(seen, _)| seen.is_too_long);
            let is_costly = cost >= OVERLOAD_COST && (record.original.is_none() || !sketch.is_slow);
            if stalls_mutant || is_too_long || is_costly {
                huge_positions(sketch, input).for_each(|it| *self.overloads.entry(it).or_default() += 1);
            }
            if let Some((_, trace)) = &record.original {
                self.steps += trace.steps;
                self.learn(input, record, trace, are_seeds);
                continue;
            }
            let has_stalled = record.ending == Some(Ending::Failed) && sketch.is_slow;
            if has_stalled || record.ending == Some(Ending::ReachedOut) {
                *self.mishaps.entry(input.sketch).or_default() += 1;
            }
            if record.ending == Some(Ending::OutOfSteps) && !input.is_huge() {
                self.keep_panic(String::new(), input);
            }
        }
        Ok(records)
    }

    fn keep_panic(&mut self, place: String, input: &Input) {
        let known = self.panics.entry((place, input.sketch)).or_default();
        known.push(input.clone());
        let plan = self.program.plan;
        known.sort_by_cached_key(|it| (!plan.sketch(it).is_seed(it), it.is_huge(), weight(plan, it)));
        known.truncate(MOST_PANICS);
    }

    fn learn(&mut self, input: &Input, record: &Record, trace: &Trace, is_seed: bool) {
        let Some((seen, _)) = &record.original else { return };
        let is_shunned =
            self.shunned.iter().any(|it| it.rules_out(self.program.plan.sketch(input), input, &trace.sites));
        let (is_on_machine, panic) = (is_shunned || trace.reads_machine, seen.panic.first());
        let is_unsteady = !record.repeats.is_empty()
            && self.program.read(input, record, &self.mutants).outcome.facts().is_empty();
        for &mutant in &trace.reached {
            let progress = &mut self.progress[mutant as usize];
            match (is_on_machine || is_unsteady, panic) {
                (true, _) => progress.reached_on_machine += 1,
                (_, Some(_)) => progress.reached_in_panic += 1,
                _ => progress.reached += 1,
            }
        }
        let is_in_view = !trace.sites.iter().any(|site| self.sites_with_effects.contains(site));
        for &mutant in &trace.other_value {
            let progress = &mut self.progress[mutant as usize];
            progress.gave_other_value = true;
            progress.gave_other_value_in_view |= is_in_view;
        }
        trace.infected.iter().for_each(|&mutant| self.progress[mutant as usize].infected += 1);
        for (mutant, other) in &record.differing {
            let progress = &mut self.progress[*mutant as usize];
            progress.differs_on_machine |= is_on_machine;
            progress.differs_in_panic |= panic.is_some() && other.panic.is_empty();
        }
        if let Some(place) =
            panic.and_then(|it| it.places.first()).filter(|it| !it.contains("__mutest_addition"))
        {
            self.keep_panic(place.clone(), input);
        }
        let is_first_find = !is_on_machine && self.note_kills(input, record, is_seed);
        let has_value = panic.is_none_or(|it| it.is_in_subject) && !is_on_machine;
        self.formats.note(self.program.plan.sketch(input), input, panic.is_none());
        if self.pool.learn(input, trace, has_value, is_seed || is_first_find, &mut self.random) {
            self.last_news = self.tries;
            if !is_seed && self.meets_few_mutants(input) {
                self.news.push(input.clone());
            }
        } else if !is_seed {
            return;
        }
        let observed = self.observed.entry(input.sketch).or_default();
        trace.operands.iter().for_each(|operand| observed.add_code(operand));
        observed.add_numbers(seen.view(View::Debug).unwrap_or_default());
    }

    /// Gives whether a mutant got its first input.
    fn note_kills(&mut self, input: &Input, record: &Record, is_seed: bool) -> bool {
        let shown = record.differing.iter().map(|(it, _)| *it).chain(record.fatal.iter().map(|(it, _)| *it));
        let mut shown = Vec::from_iter(shown.map(|it| it as usize));
        let extends_test = self.program.plan.sketch(input).extended_test(input).is_some();
        shown.retain(|&it| {
            self.progress[it].finds < ENOUGH_FINDS
                || is_seed && (extends_test || self.shunned.is_none())
                || self.tidiness.could_improve(input, it)
        });
        if shown.is_empty() {
            return false;
        }
        let mut run = self.program.read(input, record, &self.mutants);
        let facts = run.outcome.facts();
        // Facts are read from `Debug` text, so a mutant of that text seems to change what it does not.
        let only_garbles = |kill: &Kill| {
            self.mutants.iter().any(|it| it.id == kill.id && it.function.ends_with("Debug>::fmt"))
        };
        run.evidence.retain(|kill| self.shunned.is_none() || kill.is_readable(facts) && !only_garbles(kill));
        let is_for_test = self.shunned.is_some() && !run.evidence.is_empty();
        let form = is_for_test.then(|| self.tidiness.reader.form(input));
        let is_steady_value = matches!(run.outcome, Outcome::Value(_)) && record.repeats.is_empty();
        let (mut clutter, mut is_first) = (HashMap::new(), false);
        for mutant in shown {
            let progress = &mut self.progress[mutant];
            let Some(kill) = run.evidence.iter().find(|kill| kill.id == self.mutants[mutant].id) else {
                progress.hidden += u64::from(is_steady_value);
                continue;
            };
            is_first |= progress.finds == 0;
            progress.finds += if kill.is_slow { ENOUGH_FINDS } else { 1 };
            progress.is_slow |= kill.is_slow;
            if let Some(form) = &form {
                let own =
                    self.tidiness.reader.clutter(form, self.mutants[mutant]) + form.weakness(kill, facts);
                clutter.insert(kill.id, own);
                // A kill that takes long to see is not worth seeing again.
                self.tidiness.note(input, mutant, if kill.is_slow { 0 } else { own });
            }
        }
        if !run.evidence.is_empty() {
            self.finds.push(Find { input: input.clone(), kills: run.evidence, clutter });
        }
        is_first
    }
}
