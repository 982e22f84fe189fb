//! Looks for inputs on which a mutant and the original differ.
//!
//! Inputs that make a site do something new, or bring a mutant closer to showing, are kept and varied.
//! The seed decides what is tried. The clock only tells where to stop, and which calls wait for something.

mod dictionary;
mod pool;
mod shrink;
mod vary;

pub use shrink::{shrink, simpler, weight};

use super::{
    Ending, Input, Kill, Outcome, Program, SearchEvent,
    program::{Care, Job, Record},
    sketch::{HoleKind, Sketch},
};
use crate::{error::Result, events::Stage, output};
use dictionary::{Dictionary, Usual};
use fastrand::Rng;
use mutest_core::{
    mutant::Mutant,
    switch::trial::{View, wire::Trace},
};
use pool::Pool;
use std::{
    collections::{BTreeMap, HashMap, HashSet},
    rc::Rc,
    time::{Duration, Instant},
};
use vary::Variation;

const NEWS_PERIOD: Duration = Duration::from_secs(10);
const JOBS_PER_ROUND: usize = 800;
/// A mutant stays in the search until it has this many inputs, from which the choice of tests gains.
const ENOUGH_FINDS: u64 = 3;
/// Or this many, if none of them grew from a test.
const MANY_FINDS: u64 = 24;
/// Past this many tries a mutant is likely to be equivalent, and is tried on ever fewer inputs.
const EAGER_TRIES: u64 = 600;
/// After so many, a parameter is taken for a size, at which huge numbers only cost time and memory.
const MOST_OVERLOADS: u32 = 2;
/// Once every mutant has its inputs, the search ends after so many that reach nothing new.
const PATIENCE: u64 = 1_500;
/// Of the inputs on which the original panics at one place.
const MOST_PANICS: usize = 4;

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
    /// One of them grew from a test, and so is likely to read better than any other.
    has_find_from_test: bool,
    /// The inputs that reached it while it was looked for, and on which the original gave a value.
    pub reached: u64,
    /// The others: the original panicked, or the result could rest on the machine.
    pub reached_in_panic: u64,
    pub reached_on_machine: u64,
    /// The inputs on which it changed only something that a test cannot assert.
    pub hidden: u64,
}

impl Progress {
    fn has_enough(&self) -> bool {
        self.finds >= if self.has_find_from_test { ENOUGH_FINDS } else { MANY_FINDS }
    }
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
    /// How many of the tests' own inputs tried to write or connect outside the sandbox.
    pub reached_out: u64,
    /// It has run out of inputs that it has not tried.
    pub is_exhausted: bool,
    /// With these, a find must be fit for a test: it reaches none of these sites, and its fact is short.
    pub shunned_sites: Option<HashSet<u64>>,
    /// The value of `tries` when an input last reached something new.
    last_news: u64,
    tried: HashSet<u64>,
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
    opaque: HashSet<(usize, usize)>,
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
            reached_out: 0,
            is_exhausted: false,
            shunned_sites: None,
            last_news: 0,
            tried: HashSet::new(),
            pool: Pool::new(mutants.len()),
            everywhere,
            observed: HashMap::new(),
            usual,
            overloads: HashMap::new(),
            outsiders: HashMap::new(),
            opaque: HashSet::new(),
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
        let (plan, mut inputs) = (self.program.plan, Vec::new());
        plan.announce(&self.program.launchers.frontend);
        for sketch in self.program.sketches() {
            inputs.extend(
                plan.sketches[sketch].seeds.iter().map(|seed| Input { sketch, changes: seed.clone() }),
            );
        }
        self.tried.extend(inputs.iter().map(Input::digest));
        let jobs = |inputs: &[Input], mutants: Rc<Vec<u64>>| {
            Vec::from_iter(inputs.iter().map(|it| Job { input: it.clone(), mutants: mutants.clone() }))
        };
        // A first run shows which are slow, and which end their process.
        let finished = self.attempt(&jobs(&inputs, Rc::default()), ENOUGH_FINDS, true, deadline)?;
        let (quick, slow): (Vec<_>, Vec<_>) =
            finished.into_iter().partition(|it| self.pool.slowness(it) == 0);
        // An assertion that can be added to a test is worth most, so it is tried against every mutant.
        let (first, rest): (Vec<_>, Vec<_>) =
            quick.into_iter().partition(|it| plan.sketch(it).extended_test(it).is_some());
        for (inputs, enough) in [(first, MANY_FINDS), (rest, ENOUGH_FINDS)] {
            let mutants = self.wanted();
            self.attempt(&jobs(&inputs, mutants), enough, true, deadline)?;
        }
        let unreached = (0..).zip(&self.progress).filter(|(_, it)| it.reached == 0).map(|(at, _)| at);
        let soon = Instant::now() + deadline.saturating_duration_since(Instant::now()) / 6;
        self.attempt(&jobs(&slow, Rc::new(unreached.collect())), 1, true, soon)?;
        Ok(())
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
            if open.is_empty() && self.tries - self.last_news > PATIENCE {
                break;
            }
            let jobs = self.round(&open, (most_tries - self.tries).min(JOBS_PER_ROUND as u64) as usize);
            self.is_exhausted = jobs.is_empty();
            if self.is_exhausted {
                break;
            }
            self.attempt(&jobs, ENOUGH_FINDS, false, deadline)?;
        }
        Ok(())
    }

    fn wanted(&mut self) -> Rc<Vec<u64>> {
        let is_wanted = |(_, it): &(u64, &Progress)| {
            !it.has_enough() && self.random.u64(..=it.reached + 8 * it.hidden) <= EAGER_TRIES
        };
        Rc::new((0..).zip(&self.progress).filter(is_wanted).map(|(index, _)| index).collect())
    }

    /// A job tries the mutants that are wanted in this round, and always those beside the one that it was made for.
    fn round(&mut self, open: &[usize], size: usize) -> Vec<Job> {
        let (wanted, mut jobs) = (self.wanted(), Vec::new());
        let unsatisfied =
            Vec::from_iter((0..self.mutants.len()).filter(|&it| !self.progress[it].has_enough()));
        for _ in 0..JOBS_PER_ROUND * 8 {
            let sought = if open.is_empty() || self.random.u32(..5) == 0 { &unsatisfied } else { open };
            let mutant = self.random.choice(sought).copied();
            let guide = mutant.map(|it| self.guide(it));
            let Some(input) = self.pool.pick(guide, &mut self.random).cloned() else { continue };
            if !self.program.plan.sketch(&input).is_from_test && self.random.bool() {
                continue;
            }
            let Some(input) = self.varied(&input, mutant) else { continue };
            let is_near = |it: &usize| {
                mutant.is_some_and(|own| {
                    Rc::ptr_eq(&self.progress[own].dictionary, &self.progress[*it].dictionary)
                })
            };
            let mut mutants =
                Vec::from_iter(open.iter().copied().filter(is_near).chain(mutant).map(|it| it as u64));
            match self.pool.slowness(&input) {
                0 => mutants.extend(wanted.iter()),
                _ => mutants.retain(|&it| Some(it as usize) == mutant),
            }
            mutants.sort_unstable();
            mutants.dedup();
            jobs.push(Job { input, mutants: mutants.into() });
            if jobs.len() == size {
                break;
            }
        }
        jobs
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
        let is_useful = huge_positions(sketch, &input).all(is_bearable) && self.tried.insert(input.digest());
        (is_useful && !self.opaque.contains(&subject_of(sketch, &input)) && self.program.can_run(&input))
            .then_some(input)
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

    /// Gives the inputs on which the original showed something.
    fn attempt(
        &mut self,
        jobs: &[Job],
        enough: u64,
        are_seeds: bool,
        deadline: Instant,
    ) -> Result<Vec<Input>> {
        let (mut finished, started) = (Vec::new(), Instant::now());
        let records = self.program.records(jobs, &self.mutants, Care::Quick(enough), deadline)?;
        output::log(format_args!("{} inputs took {:.2?}", jobs.len(), started.elapsed()));
        for (Job { input, .. }, record) in jobs.iter().zip(records) {
            let Some(record) = record else { continue };
            let sketch = self.program.plan.sketch(input);
            self.tries += 1;
            self.pool.count_try(input, record.original.is_none());
            let shows_nothing =
                || self.program.read(input, &record, &self.mutants).outcome == Outcome::Value(Vec::new());
            if are_seeds && sketch.subjects.ways.len() > 1 && shows_nothing() {
                self.opaque.insert(subject_of(sketch, input));
            } else if record.original.is_some() {
                finished.push(input.clone());
            }
            match &record.original {
                Some((_, trace)) => self.learn(input, &record, trace, are_seeds),
                None => {
                    huge_positions(sketch, input).for_each(|it| *self.overloads.entry(it).or_default() += 1);
                    *self.outsiders.entry(input.sketch).or_default() +=
                        u32::from(record.ending == Some(Ending::ReachedOut));
                    self.reached_out += u64::from(
                        are_seeds && sketch.is_from_test && record.ending == Some(Ending::ReachedOut),
                    );
                    if record.ending == Some(Ending::OutOfSteps) && !input.is_huge() {
                        self.keep_panic(String::new(), input);
                    }
                }
            }
        }
        Ok(finished)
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
        let is_shunned = self.shunned_sites.iter().any(|all| trace.sites.iter().any(|it| all.contains(it)));
        let (is_on_machine, panic) = (is_shunned || trace.reads_machine, seen.panic.first());
        for &mutant in &trace.reached {
            let progress = &mut self.progress[mutant as usize];
            match (is_on_machine, panic) {
                (true, _) => progress.reached_on_machine += 1,
                (_, Some(_)) => progress.reached_in_panic += 1,
                _ => progress.reached += 1,
            }
        }
        if let Some(place) =
            panic.and_then(|it| it.places.first()).filter(|it| !it.contains("__mutest_addition"))
        {
            self.keep_panic(place.clone(), input);
        }
        let is_first_find = !is_on_machine && self.note_kills(input, record, is_seed);
        let has_value = panic.is_none() && !is_on_machine;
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
        if shown.iter().all(|&it| self.progress[it].has_enough() && !is_seed) {
            return false;
        }
        let mut run = self.program.read(input, record, &self.mutants);
        let is_readable = |kill: &Kill| kill.facts.iter().any(|&at| run.outcome.facts()[at].is_readable());
        run.evidence.retain(|kill| self.shunned_sites.is_none() || is_readable(kill));
        let type_name = record.original.as_ref().map_or("", |(seen, _)| &seen.type_name);
        let may_hide = record.repeats.is_empty()
            && self.program.source.crates.iter().any(|it| type_name.contains(&format!("{}::", it.name)));
        let mut is_first = false;
        for mutant in shown {
            let progress = &mut self.progress[mutant];
            match run.evidence.iter().find(|kill| kill.id == self.mutants[mutant].id) {
                Some(kill) => {
                    is_first |= progress.finds == 0;
                    progress.has_find_from_test |= self.program.plan.sketch(input).is_from_test;
                    progress.finds += if kill.is_slow { MANY_FINDS } else { 1 };
                }
                None => {
                    progress.hidden += u64::from(record.differing.iter().any(|(it, _)| *it == mutant as u64))
                }
            }
        }
        if !run.evidence.is_empty() {
            self.finds.push(Find { input: input.clone(), kills: run.evidence });
        }
        is_first
    }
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

fn subject_of(sketch: &Sketch, input: &Input) -> (usize, usize) {
    (input.sketch, sketch.way(&input.changes, sketch.subjects.hole))
}
