//! Looks for inputs on which a mutant and the original differ.
//!
//! Inputs that make a site do something new, or bring a mutant closer to showing, are kept and varied.
//! Unless it `counts_time`, the seed alone decides what is tried, and the clock only where it stops.

mod boundary;
mod dictionary;
mod pool;
mod shrink;
mod vary;

pub use shrink::{shrink, simpler, weight};

use super::{
    Ending, Input, Kill, Outcome, Program, SearchEvent, code,
    program::{Care, Job, Record},
    sketch::{HoleKind, Sketch},
};
use crate::{error::Result, events::Stage};
use boundary::Bisection;
use dictionary::{Dictionary, Usual};
use fastrand::Rng;
use mutest_core::{
    mutant::{Mutant, Operator, Watch},
    switch::trial::{View, wire::Trace},
};
use pool::{Entry, Pool};
use std::{
    collections::{BTreeMap, HashMap, HashSet},
    rc::Rc,
    time::{Duration, Instant},
};
use vary::Variation;

const NEWS_PERIOD: Duration = Duration::from_secs(10);
const JOBS_PER_ROUND: usize = 800;
/// A mutant stays in the search until it has this many inputs, from which the choice of tests gains.
const ENOUGH_FINDS: u64 = 8;
/// Or this many, if none of them is tidy.
const MANY_FINDS: u64 = 60;
/// Past this many tries a mutant is likely to be equivalent, and is tried on ever fewer inputs.
const EAGER_TRIES: u64 = 600;
/// After so many, a parameter is taken for a size, at which huge numbers only cost time and memory.
const MOST_OVERLOADS: u32 = 2;
/// Once every mutant has its inputs, the search ends after so many that reach nothing new.
const PATIENCE: u64 = 1_500;
/// Of the inputs on which the original panics at one place.
const MOST_PANICS: usize = 4;
/// In microseconds, what a run costs that ends its process, and one that stalls or crashes.
const FAILURE_COST: u64 = 20_000;
const STALL_COST: u64 = 500_000;
/// The same for a run that is not timed, if it uses files, sockets or a program, and if it sleeps.
const SLOW_COST: u64 = 7_000;
const SLEEP_COST: u64 = 200_000;
/// What the costly inputs of one round may cost in all.
const COSTLY_PER_ROUND: u64 = 800_000;
const MUTANTS_PER_COSTLY_JOB: usize = 6;
/// Of the time that is left, the share for trying mutants on the tests' own inputs to costly sketches.
const COSTLY_SEEDS_SHARE: f64 = 0.2;
const BISECTIONS_PER_ROUND: usize = 12;
const BISECTIONS_PER_MUTANT: u32 = 10;
/// Made-up calls that are longer leave a mutant in the search, for an input that grows from a test.
const LONGEST_TIDY: usize = 100;

/// What a test must stay clear of.
#[derive(Default)]
pub struct Shunned {
    pub sites: HashSet<u64>,
    /// Those that its last call may not name.
    pub functions: HashSet<String>,
}

impl Shunned {
    pub fn rules_out(&self, sketch: &Sketch, input: &Input, sites: &[u64]) -> bool {
        let names_one = |subject: String| {
            self.functions
                .iter()
                .any(|name| subject.contains(name) && code::words(&subject).iter().any(|it| it.name == name))
        };
        // A variable stands for the call that filled it.
        let subject = || {
            Some(sketch.subject(input))
                .filter(|it| it.contains('('))
                .unwrap_or_else(|| sketch.snippet(input).on_one_line())
        };
        sites.iter().any(|it| self.sites.contains(it)) || !self.functions.is_empty() && names_one(subject())
    }
}

/// An input that tells some mutants from the original.
pub struct Find {
    pub input: Input,
    pub kills: Vec<Kill>,
}

/// What the search has seen of one mutant.
#[derive(Default)]
pub struct Progress {
    /// The literals of its function.
    dictionary: Rc<Dictionary>,
    pub finds: u64,
    /// The inputs that reached it while it was looked for, and on which the original gave a value.
    pub reached: u64,
    /// The inputs on which it may have computed something else at its site.
    pub infected: u64,
    /// The inputs that reached it while the original panicked, or the result could rest on the machine.
    pub reached_in_panic: u64,
    pub reached_on_machine: u64,
    /// The inputs on which it changed only something that a test cannot assert.
    pub hidden: u64,
    /// It changed such a result, or ended a panic.
    pub differs_on_machine: bool,
    pub differs_in_panic: bool,
    /// One of its inputs would make a test that is short, or like one that exists.
    is_tidy: bool,
    bisections: u32,
}

pub struct Search<'a> {
    program: &'a Program<'a>,
    mutants: Vec<&'a Mutant>,
    /// By mutant.
    pub progress: Vec<Progress>,
    pub finds: Vec<Find>,
    /// By the place and the sketch. One that does not end has no place.
    pub panics: BTreeMap<(String, usize), Vec<Input>>,
    pub tries: u64,
    /// Of the original, in all of those.
    pub steps: u64,
    /// It has run out of inputs that it has not tried.
    pub is_exhausted: bool,
    /// With this, a find must be fit for a test, and its fact must be short.
    pub shunned: Option<Shunned>,
    /// It goes by how long a sketch takes. That finds more, but not the same each time.
    pub counts_time: bool,
    /// The value of `tries` when an input last reached something new.
    last_news: u64,
    /// A costly input meets the mutants of one line at a time, so it is new to each line.
    tried: HashSet<(u64, Option<u32>)>,
    pool: Pool,
    everywhere: Dictionary,
    /// By sketch, what the mutants' sites were seen to work on, and the numbers in its results.
    observed: HashMap<usize, Dictionary>,
    usual: Usual<'a>,
    /// By position, how often the original did not finish with a huge number there.
    overloads: HashMap<String, u32>,
    /// By sketch, how many inputs tried to write or connect outside the sandbox.
    outsiders: HashMap<usize, u32>,
    /// The sketches and their subjects whose results show nothing.
    barren: HashSet<(usize, usize)>,
    random: Rng,
}

impl<'a> Search<'a> {
    pub fn new(program: &'a Program<'a>, mutants: &[&'a Mutant], seed: u64) -> Self {
        let (source, mut everywhere) = (program.source, Dictionary::default());
        let mut dictionaries = BTreeMap::new();
        let progress = |mutant: &&Mutant| {
            let dictionary =
                dictionaries.entry((mutant.file.clone(), mutant.function.clone())).or_insert_with(|| {
                    let mut dictionary = Dictionary::default();
                    let function = source.function_at(&mutant.file, mutant.location.start.line);
                    function.into_iter().for_each(|it| dictionary.add_code(&source.words_around(it)));
                    // A mutant of a literal shows at its old value or at its new one.
                    let own =
                        mutants.iter().filter(|it| it.file == mutant.file && it.function == mutant.function);
                    own.filter(|it| it.operator == Operator::Literal)
                        .for_each(|it| dictionary.add_code(&it.replacement));
                    Rc::new(dictionary)
                });
            Progress { dictionary: dictionary.clone(), ..Progress::default() }
        };
        let progress = mutants.iter().map(progress).collect();
        let files = std::collections::BTreeSet::from_iter(mutants.iter().map(|it| &it.file));
        files.into_iter().filter_map(|file| source.text_of(file)).for_each(|text| everywhere.add_code(text));
        everywhere.add_variant_names(source);
        let usual = Usual::of(&program.plan.sketches);
        usual.values().for_each(|value| everywhere.add(value));
        Self {
            program,
            mutants: mutants.into(),
            progress,
            finds: Vec::new(),
            panics: BTreeMap::new(),
            tries: 0,
            steps: 0,
            is_exhausted: false,
            shunned: None,
            counts_time: false,
            last_news: 0,
            tried: HashSet::new(),
            pool: Pool::new(mutants.len()),
            everywhere,
            observed: HashMap::new(),
            usual,
            overloads: HashMap::new(),
            outsiders: HashMap::new(),
            barren: HashSet::new(),
            random: Rng::with_seed(seed),
        }
    }

    /// The literals in this code are tried too.
    pub fn add_words(&mut self, code: &str) {
        self.everywhere.add_code(code);
    }

    /// The inputs of the tests, and those that reached something new or killed a mutant.
    pub fn corpus(&self) -> Vec<Input> {
        let mut known = HashSet::new();
        let all = self.pool.novel().chain(self.finds.iter().map(|it| &it.input));
        all.filter(|it| known.insert(it.digest())).cloned().collect()
    }

    /// New inputs near these, which it does not run.
    pub fn variations(&mut self, inputs: &[Input], count: usize) -> Vec<Input> {
        let mut varied = Vec::new();
        for _ in 0..count * 4 {
            let Some(input) = self.random.choice(inputs).filter(|_| varied.len() < count) else { break };
            let mutant = self.random.choice(0..self.mutants.len());
            varied.extend(self.varied(input, mutant));
        }
        varied
    }

    /// Tries the inputs that the sketches were written with, unless it has.
    pub fn begin(&mut self, deadline: Instant) -> Result<()> {
        if self.tries > 0 {
            return Ok(());
        }
        let plan = self.program.plan;
        plan.announce(&self.program.launchers.frontend);
        let seeds = |sketch: usize| {
            plan.sketches[sketch].seeds.iter().map(move |seed| Input { sketch, changes: seed.clone() })
        };
        let inputs = self.worth_trying(self.program.sketches().flat_map(seeds).collect(), deadline)?;
        let (costly, cheap): (Vec<_>, Vec<_>) =
            inputs.into_iter().partition(|it| self.pool.is_costly(it.sketch));
        // An assertion that can be added to a test is worth most, so it is tried against every mutant.
        let (first, rest) = cheap.into_iter().partition(|it| plan.sketch(it).extended_test(it).is_some());
        self.attempt(&jobs(first, &self.those(|_| true)), u64::MAX, true, deadline)?;
        self.attempt(&jobs(rest, &self.those(|it| it.finds < ENOUGH_FINDS)), ENOUGH_FINDS, true, deadline)?;
        let share = deadline.saturating_duration_since(Instant::now()).mul_f64(COSTLY_SEEDS_SHARE);
        self.attempt(&jobs(costly, &self.those(|it| it.finds == 0)), 1, true, Instant::now() + share)?;
        Ok(())
    }

    /// Runs them with no mutant, to learn what each costs and whether it shows anything.
    fn worth_trying(&mut self, seeds: Vec<Input>, deadline: Instant) -> Result<Vec<Input>> {
        self.tried.extend(seeds.iter().map(|seed| (seed.digest(), None)));
        let (jobs, mut worthy) = (jobs(seeds, &Rc::default()), Vec::new());
        let records = self.attempt(&jobs, 1, true, deadline)?;
        for (Job { input, .. }, record) in jobs.into_iter().zip(records) {
            let Some(record @ Record { original: Some((seen, _)), .. }) = &record else { continue };
            // A call that gives nothing may still panic, and another number may be one that can be written.
            if seen.type_name.contains("::")
                && self.program.plan.sketch(&input).is_from_test
                && self.program.read(&input, record, &[]).outcome == Outcome::Value(Vec::new())
            {
                self.barren.insert((input.sketch, self.program.plan.sketch(&input).subject_number(&input)));
            } else {
                worthy.push(input);
            }
        }
        self.pool.settle_costs();
        Ok(worthy)
    }

    /// Ends early if there is nothing left to try, or every mutant has inputs and nothing new is reached.
    pub fn run(&mut self, deadline: Instant, most_tries: u64) -> Result<()> {
        self.begin(deadline)?;
        let (started, mut said) = (Instant::now(), Instant::now());
        let frontend = &self.program.launchers.frontend;
        let seconds = deadline.saturating_duration_since(started).as_secs() as usize;
        let stage = frontend.begin(Stage::Searching, Some(seconds), None);
        while Instant::now() < deadline && self.tries < most_tries && !frontend.cancellation.is_cancelled() {
            let open = Vec::from_iter((0..self.mutants.len()).filter(|&it| self.progress[it].finds == 0));
            if said.elapsed() > NEWS_PERIOD {
                let mutants = self.mutants.len();
                frontend.tell(SearchEvent::Found { found: mutants - open.len(), mutants, tries: self.tries });
                said = Instant::now();
            }
            stage.reached(started.elapsed().as_secs() as usize);
            let is_tidy = self.shunned.is_none() || self.progress.iter().all(|it| it.is_tidy);
            if open.is_empty() && self.tries - self.last_news > PATIENCE * if is_tidy { 1 } else { 4 } {
                break;
            }
            let (jobs, parents) =
                self.round(&open, (most_tries - self.tries).min(JOBS_PER_ROUND as u64) as usize);
            self.is_exhausted = jobs.is_empty();
            if self.is_exhausted {
                break;
            }
            let records = self.attempt(&jobs, ENOUGH_FINDS, false, deadline)?;
            let bisections = self.bisections(&jobs, &parents, &records);
            self.bisect(bisections, deadline)?;
        }
        Ok(())
    }

    /// Where an input and its parent lie on two sides of a comparison that has a mutant with no input yet.
    fn bisections(
        &mut self,
        jobs: &[Job],
        parents: &[Rc<Entry>],
        records: &[Option<Record>],
    ) -> Vec<Bisection> {
        let (mut all, mut taken) = (Vec::new(), HashSet::new());
        for ((Job { input, .. }, parent), record) in jobs.iter().zip(parents).zip(records) {
            let Some(Record { original: Some((_, trace)), .. }) = record else { continue };
            for (&at, &state) in trace.reached.iter().zip(&trace.states) {
                let (switching, progress) =
                    (&self.mutants[at as usize].switching, &mut self.progress[at as usize]);
                let is_quick = !self.pool.is_costly(input.sketch);
                let is_wanted = is_quick
                    && progress.finds == 0
                    && progress.bisections < BISECTIONS_PER_MUTANT
                    && matches!(switching.watch, Watch::Comparison { .. });
                let has_turned = parent.states.get(&at).is_some_and(|before| *before != state);
                if !is_wanted
                    || !has_turned
                    || all.len() >= BISECTIONS_PER_ROUND
                    || taken.contains(&switching.site)
                {
                    continue;
                }
                let found =
                    Bisection::between(self.program.plan.sketch(input), input, &parent.input, at, state);
                if (1..=2).contains(&found.len()) {
                    progress.bisections += 1;
                    taken.insert(switching.site);
                    all.extend(found);
                }
            }
        }
        all
    }

    fn bisect(&mut self, mut bisections: Vec<Bisection>, deadline: Instant) -> Result<()> {
        let (sketches, open) = (&self.program.plan.sketches, self.those(|it| it.finds == 0));
        while !bisections.is_empty() && Instant::now() < deadline {
            let mut jobs = Vec::new();
            bisections.retain(|it| {
                let input = it.next_input(&sketches[it.sketch()]);
                input.map(|input| jobs.push(Job { input, mutants: open.clone() })).is_some()
            });
            for (bisection, record) in
                bisections.iter_mut().zip(self.attempt(&jobs, ENOUGH_FINDS, false, deadline)?)
            {
                let trace = record.and_then(|it| it.original).map(|(_, trace)| trace).unwrap_or_default();
                bisection.narrow(
                    trace.reached.iter().position(|it| *it == bisection.mutant).map(|at| trace.states[at]),
                );
            }
        }
        Ok(())
    }

    fn those(&self, is_wanted: impl Fn(&Progress) -> bool) -> Rc<Vec<u64>> {
        Rc::new((0..).zip(&self.progress).filter(|(_, it)| is_wanted(it)).map(|(index, _)| index).collect())
    }

    fn wanted(&mut self) -> Rc<Vec<u64>> {
        let is_wanted = |(_, it): &(u64, &Progress)| {
            let tries = it.reached + it.reached_in_panic + it.reached_on_machine + 8 * it.hidden;
            it.finds < ENOUGH_FINDS && self.random.u64(..=tries) <= EAGER_TRIES
        };
        Rc::new((0..).zip(&self.progress).filter(is_wanted).map(|(index, _)| index).collect())
    }

    /// A job tries the mutants that are wanted in this round, and always those beside the one that it was
    /// made for. Each comes with the input that it is a variation of.
    fn round(&mut self, open: &[usize], size: usize) -> (Vec<Job>, Vec<Rc<Entry>>) {
        let (wanted, mut jobs, mut parents) = (self.wanted(), Vec::new(), Vec::new());
        let mut costly = 0;
        let untidy = self.those(|it| self.shunned.is_some() && it.finds > 0 && !it.is_tidy);
        for _ in 0..JOBS_PER_ROUND * 8 {
            let to_tidy =
                self.random.choice(untidy.iter()).filter(|_| open.is_empty() || self.random.u32(..4) == 0);
            let mutant = to_tidy.map(|it| *it as usize).or_else(|| self.random.choice(open).copied());
            let guide = mutant.map(|it| self.guide(it));
            let Some(parent) = self.pool.pick(guide, &mut self.random) else { continue };
            let sketch = self.program.plan.sketch(&parent.input);
            let would_tidy = sketch.is_from_test && !sketch.is_slow;
            let is_costly = self.pool.is_costly(parent.input.sketch);
            if to_tidy.is_some() && !would_tidy || is_costly && costly > COSTLY_PER_ROUND {
                continue;
            }
            let Some(input) = self.varied(&parent.input, mutant) else { continue };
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
                mutants.extend(wanted.iter().chain(untidy.iter().filter(|_| would_tidy)));
            }
            mutants.sort_unstable();
            mutants.dedup();
            jobs.push(Job { input, mutants: mutants.into() });
            parents.push(parent);
            if jobs.len() == size {
                break;
            }
        }
        (jobs, parents)
    }

    /// `None` if it would be of no use, or has been tried.
    fn varied(&mut self, input: &Input, mutant: Option<usize>) -> Option<Input> {
        let sketch = self.program.plan.sketch(input);
        let dictionaries = [
            mutant.map(|it| &*self.progress[it].dictionary),
            self.observed.get(&input.sketch),
            Some(&self.everywhere),
        ];
        let dictionaries = dictionaries.into_iter().flatten().collect();
        let changes = Variation::of(sketch, &input.changes, &self.usual, dictionaries, &mut self.random);
        let input = Input { sketch: input.sketch, changes };
        let is_bearable =
            |position: String| self.overloads.get(&position).is_none_or(|it| *it < MOST_OVERLOADS);
        // Each would cost several processes, to find which input of a batch it was.
        if self.outsiders.get(&input.sketch).is_some_and(|it| *it >= MOST_OVERLOADS) {
            return None;
        }
        let line = mutant.filter(|_| self.pool.is_costly(input.sketch)).map(|it| self.line_of(it));
        let is_useful = !self.is_barren(&input)
            && huge_positions(sketch, &input).all(is_bearable)
            && self.tried.insert((input.digest(), line));
        (is_useful && self.program.can_run(&input)).then_some(input)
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

    fn attempt(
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
            if let Some((_, trace)) = &record.original {
                self.steps += trace.steps;
                self.learn(input, record, trace, are_seeds);
                continue;
            }
            huge_positions(sketch, input).for_each(|it| *self.overloads.entry(it).or_default() += 1);
            *self.outsiders.entry(input.sketch).or_default() +=
                u32::from(record.ending == Some(Ending::ReachedOut));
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
        if self.pool.learn(input, trace, has_value, is_seed || is_first_find, &mut self.random) {
            self.last_news = self.tries;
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
        let shown = Vec::from_iter(shown.map(|it| it as usize));
        let is_done = |it: &Progress| it.finds >= ENOUGH_FINDS && it.is_tidy && !is_seed;
        if shown.iter().all(|&it| is_done(&self.progress[it])) {
            return false;
        }
        let mut run = self.program.read(input, record, &self.mutants);
        let is_readable = |kill: &Kill| kill.facts.iter().any(|&at| run.outcome.facts()[at].is_readable());
        run.evidence.retain(|kill| self.shunned.is_none() || is_readable(kill));
        let (plan, mut is_first) = (self.program.plan, false);
        let sketch = plan.sketch(input);
        let is_tidy = !run.evidence.is_empty()
            && !sketch.is_slow
            && (sketch.is_from_test || plan.code(input).len() <= LONGEST_TIDY);
        let is_steady_value = matches!(run.outcome, Outcome::Value(_)) && record.repeats.is_empty();
        for mutant in shown {
            let progress = &mut self.progress[mutant];
            match run.evidence.iter().find(|kill| kill.id == self.mutants[mutant].id) {
                Some(kill) => {
                    is_first |= progress.finds == 0;
                    progress.finds += if kill.is_slow { ENOUGH_FINDS } else { 1 };
                    progress.is_tidy |=
                        is_tidy && !kill.may_be_in_steps || kill.is_slow || progress.finds >= MANY_FINDS;
                }
                None => progress.hidden += u64::from(is_steady_value),
            }
        }
        if !run.evidence.is_empty() {
            self.finds.push(Find { input: input.clone(), kills: run.evidence });
        }
        is_first
    }
}

fn jobs(inputs: Vec<Input>, mutants: &Rc<Vec<u64>>) -> Vec<Job> {
    inputs.into_iter().map(|input| Job { input, mutants: mutants.clone() }).collect()
}

/// The positions at which an input passes a huge number.
fn huge_positions(sketch: &Sketch, input: &Input) -> impl Iterator<Item = String> {
    let huge = input
        .changes
        .iter()
        .filter(|(key, value)| value.is_huge() && matches!(sketch.hole(**key).kind, HoleKind::Literal(_)));
    huge.map(|(key, _)| match &*sketch.hole(*key).position {
        "" => format!("{} {key}", input.sketch),
        position => position.into(),
    })
}
