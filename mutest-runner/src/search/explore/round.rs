//! Chooses the inputs of one round, and the mutants that each is tried with.

use super::{
    ENOUGH_FINDS, JOBS_PER_ROUND, Progress, Search, aim::Aim, huge_positions, pool::Entry, vary::Variation,
};
use crate::search::{Input, program::Job};
use std::rc::Rc;

/// Past this many tries a mutant is likely to be equivalent, and is tried on ever fewer inputs.
const EAGER_TRIES: u64 = 600;
/// The same for one that has its inputs.
const TIDYING_TRIES: u64 = 3_000;
/// After so many, a parameter is taken for a size, at which huge numbers only cost time and memory.
const MOST_OVERLOADS: u32 = 2;
/// Each costs a wait, or several processes to find which input of a batch it was.
const MOST_MISHAPS: u32 = 2;
/// What the costly inputs of one round may cost in all.
const COSTLY_PER_ROUND: u64 = 800_000;
const MUTANTS_PER_COSTLY_JOB: usize = 6;
/// One in so many is still tried of the inputs that a test's own set-up is likely to refuse.
const DRAWS_PER_REFUSED: u32 = 8;
const DRAWS_PAST_HIDDEN: usize = 2;
/// In microseconds. A job that takes longer tries a share of the mutants that it was not made for, and
/// all of them only once it has reached something new.
const QUICK_RUN: u64 = 300;
const ASYNC_RUN: u64 = 1_000;
/// What one round learns guides only the next, so it must not take long.
const COST_PER_ROUND: u64 = 500_000;

impl Search<'_> {
    /// Those that lack inputs, and those that could only get plainer ones.
    fn wanted(&mut self) -> (Vec<u64>, Vec<u64>) {
        let is_wanted = |(_, it): &(u64, &Progress)| {
            let tries = it.reached + it.reached_in_panic + it.reached_on_machine + 8 * it.hidden;
            let eager = if it.finds < ENOUGH_FINDS { EAGER_TRIES } else { TIDYING_TRIES };
            self.random.u64(..=tries) <= eager
        };
        let wanted = (0..).zip(&self.progress).filter(is_wanted).map(|(index, _)| index);
        wanted.partition(|&it| self.progress[it as usize].finds < ENOUGH_FINDS)
    }

    /// A job tries the mutants that are wanted in this round, and always those beside the one that it was
    /// made for. Each comes with the input that it is a variation of.
    pub(super) fn round(&mut self, open: &[usize], size: usize) -> (Vec<Job>, Vec<Rc<Entry>>) {
        let (wanted, found) = self.wanted();
        let (mut jobs, mut parents) = (Vec::new(), Vec::new());
        let (mut costly, mut spent) = (0, 0);
        let with_finds = self.those(|it| self.shunned.is_some() && it.finds > 0);
        for _ in 0..JOBS_PER_ROUND * 8 {
            let to_tidy = self
                .random
                .choice(with_finds.iter())
                .filter(|_| open.is_empty() || self.random.u32(..4) == 0);
            let mutant = to_tidy.map(|it| *it as usize).or_else(|| self.next_target(open));
            let guide = mutant.map(|it| self.guide(it));
            let function = mutant.map_or("", |it| self.mutants[it].function_name());
            let calls_it = |sketch: usize| self.program.plan.sketches[sketch].aims.contains(function);
            let Some(parent) = self.pool.pick(guide, calls_it, &mut self.random) else { continue };
            let is_costly = self.pool.is_costly(parent.input.sketch);
            if is_costly && costly > COSTLY_PER_ROUND {
                continue;
            }
            let input = match to_tidy {
                Some(&found) => self.plainer(&parent.input, found as usize),
                None => {
                    // A costly sketch gets too few tries to meet a limit by chance.
                    let aims = is_costly || self.random.u32(..8) == 0;
                    let aimed = mutant.filter(|_| aims).and_then(|it| self.aimed(&parent.input, it));
                    aimed.or_else(|| self.varied(&parent.input, mutant))
                }
            };
            let Some(input) = input else { continue };
            let is_near = |it: &usize| {
                mutant.is_some_and(|own| {
                    Rc::ptr_eq(&self.progress[own].dictionary, &self.progress[*it].dictionary)
                })
            };
            let mut mutants = Vec::from_iter(open.iter().copied().filter(is_near).map(|it| it as u64));
            if is_costly {
                // What shows one mutant of a line is likely to show the others.
                let line = mutant.map(|own| self.line_of(own));
                mutants.retain(|&it| Some(self.line_of(it as usize)) == line);
                mutants.truncate(MUTANTS_PER_COSTLY_JOB);
                mutants.extend(mutant.map(|it| it as u64));
                costly += (mutants.len() as u64).max(2) * self.pool.cost(input.sketch);
            } else {
                let improvable = found.iter().filter(|&&it| self.tidiness.could_improve(&input, it as usize));
                mutants.extend(wanted.iter().chain(improvable));
                let (cost, line) = (self.cost_of_run(&input), mutant.map(|own| self.line_of(own)));
                mutants.retain(|&it| {
                    Some(self.line_of(it as usize)) == line || self.random.u64(..=cost) <= QUICK_RUN
                });
                mutants.extend(to_tidy);
                spent += cost;
            }
            mutants.sort_unstable();
            mutants.dedup();
            jobs.push(Job { input, mutants: mutants.into() });
            parents.push(parent);
            if jobs.len() == size || spent > COST_PER_ROUND {
                break;
            }
        }
        (jobs, parents)
    }

    /// It is too slow to meet them all, but not so costly that it is varied only for what nothing else reaches.
    pub(super) fn meets_few_mutants(&self, input: &Input) -> bool {
        self.cost_of_run(input) > QUICK_RUN && !self.pool.is_costly(input.sketch)
    }

    /// Where the clock is not to count, an async test is taken for one that talks to a database.
    fn cost_of_run(&self, input: &Input) -> u64 {
        let is_async = self.program.plan.sketch(input).place.runtime.is_some();
        if is_async && !self.counts_time { ASYNC_RUN } else { self.pool.least_cost(input.sketch) }
    }

    /// One that keeps changing only what no test can pin, such as `Debug` text, gets fewer turns.
    fn next_target(&mut self, open: &[usize]) -> Option<usize> {
        let mut drawn = (0..DRAWS_PAST_HIDDEN).filter_map(|_| self.random.choice(open).copied());
        let promising = drawn.find(|&it| self.progress[it].hidden < EAGER_TRIES);
        promising.or_else(|| self.random.choice(open).copied())
    }

    /// An input of the same sketch that might show the mutant more plainly than its finds do.
    fn plainer(&mut self, input: &Input, mutant: usize) -> Option<Input> {
        let restated = self.tidiness.restated(input, mutant, &mut self.random);
        if let Some(new) = restated.and_then(|it| self.if_useful(it, Some(mutant))) {
            return Some(new);
        }
        if !self.tidiness.could_improve(input, mutant) {
            return None;
        }
        self.varied(input, Some(mutant))
    }

    /// `None` if it would be of no use, or has been tried.
    fn varied(&mut self, input: &Input, mutant: Option<usize>) -> Option<Input> {
        let variation = self.variation(input, mutant);
        self.if_useful(variation, mutant)
    }

    pub(super) fn variation(&mut self, input: &Input, mutant: Option<usize>) -> Input {
        let sketch = self.program.plan.sketch(input);
        let dictionaries = [
            mutant.map(|it| &*self.progress[it].dictionary),
            self.observed.get(&input.sketch),
            Some(&self.everywhere),
        ];
        let dictionaries = dictionaries.into_iter().flatten().collect();
        let changes = Variation::of(sketch, &input.changes, &self.usual, dictionaries, &mut self.random);
        Input { sketch: input.sketch, changes }
    }

    /// With what the mutant is about in place of one of its own values.
    fn aimed(&mut self, input: &Input, mutant: usize) -> Option<Input> {
        let sketch = self.program.plan.sketch(input);
        let aim = self.random.choice(Aim::all_of(self.mutants[mutant], self.program.source))?;
        aim.put_into(sketch, input).find_map(|it| self.if_useful(it, Some(mutant)))
    }

    pub(super) fn if_useful(&mut self, input: Input, mutant: Option<usize>) -> Option<Input> {
        let line = mutant.filter(|_| self.pool.is_costly(input.sketch)).map(|it| self.line_of(it));
        let is_useful = self.is_promising(&input) && self.tried.insert((input.digest(), line));
        (is_useful && self.program.can_run(&input)).then_some(input)
    }

    pub(super) fn is_promising(&mut self, input: &Input) -> bool {
        let sketch = self.program.plan.sketch(input);
        if self.mishaps.get(&input.sketch).is_some_and(|it| *it >= MOST_MISHAPS) {
            return false;
        }
        if self.formats.is_likely_refused(sketch, input) && self.random.u32(..DRAWS_PER_REFUSED) > 0 {
            return false;
        }
        let is_bearable =
            |position: String| self.overloads.get(&position).is_none_or(|it| *it < MOST_OVERLOADS);
        !self.is_barren(input) && huge_positions(sketch, input).all(is_bearable)
    }

    fn line_of(&self, mutant: usize) -> u32 {
        self.mutants[mutant].location.start.line
    }

    fn is_barren(&self, input: &Input) -> bool {
        self.barren.contains(&(input.sketch, self.program.plan.sketch(input).subject_number(input)))
    }

    /// The mutant whose inputs are varied for this one. Until it is reached, that is another in its function.
    fn guide(&mut self, mutant: usize) -> usize {
        let own = &self.progress[mutant];
        if own.reached > 0 {
            return mutant;
        }
        let is_near = |it: &Progress| it.reached > 0 && Rc::ptr_eq(&it.dictionary, &own.dictionary);
        let near = Vec::from_iter((0..self.progress.len()).filter(|&it| is_near(&self.progress[it])));
        self.random.choice(near).unwrap_or(mutant)
    }
}
