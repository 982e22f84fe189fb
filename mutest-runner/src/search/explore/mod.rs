//! Looks for inputs on which a mutant and the original differ.
//!
//! Inputs that make a site do something new, or bring a mutant closer to showing, are kept and varied.
//! Unless it `counts_time`, the seed alone decides what is tried, and the clock only where it stops.

mod aim;
mod boundary;
mod clutter;
mod dictionary;
mod fields;
mod learn;
mod pool;
mod retell;
mod round;
mod shrink;
mod sweep;
mod text;
mod tidy;
mod vary;

pub use aim::more_direct;
pub use retell::sequels;
pub use shrink::{one_step_from, shrink, simpler, weight};

use super::{
    Fact, Input, Kill, Outcome, Program, SearchEvent,
    program::{Job, Record},
    sketch::{Hole, Sketch},
};
use crate::{error::Result, events::Stage};
use dictionary::{Dictionary, Usual};
use fastrand::Rng;
use fields::Formats;
use mutest_core::mutant::{Id, Mutant, Operator};
use pool::Pool;
use std::{
    collections::{BTreeMap, HashMap, HashSet},
    rc::Rc,
    time::{Duration, Instant},
};
use sweep::Sweep;
use tidy::Tidiness;

const NEWS_PERIOD: Duration = Duration::from_secs(10);
const JOBS_PER_ROUND: usize = 800;
/// A mutant stays in the search until it has this many inputs, from which the choice of tests gains.
const ENOUGH_FINDS: u64 = 8;
/// Once every mutant has its inputs, the search ends after so many that reach nothing new.
const PATIENCE: u64 = 1_500;
/// Plainer inputs are still found after that.
const PATIENCE_FOR_TESTS: u64 = 4_000;
/// Of the time that is left, the share for trying mutants on the tests' own inputs to costly sketches.
const COSTLY_SEEDS_SHARE: f64 = 0.2;

/// What a test must stay clear of.
#[derive(Default)]
pub struct Shunned {
    pub sites: HashSet<u64>,
    /// Those that it may not call itself.
    pub functions: HashSet<String>,
}

impl Shunned {
    pub fn rules_out(&self, sketch: &Sketch, input: &Input, sites: &[u64]) -> bool {
        // This runs for every input, so it splits the code and does not parse it.
        let names_one = |code: String| {
            code.split(|it: char| !it.is_alphanumeric() && it != '_')
                .any(|word| self.functions.contains(word))
        };
        // Tidying takes longer, and leaves out the calls that the result does not need.
        let calls_one = || {
            let snippet = sketch.snippet(input);
            names_one(snippet.on_one_line()) && names_one(snippet.tidied().on_one_line())
        };
        sites.iter().any(|it| self.sites.contains(it)) || !self.functions.is_empty() && calls_one()
    }
}

/// An input that tells some mutants from the original.
pub struct Find {
    pub input: Input,
    pub kills: Vec<Kill>,
    /// For each of those, how poor a test it would make, apart from its values. It is empty unless
    /// tests are searched for.
    pub clutter: HashMap<Id, u64>,
}

/// What the search has seen of one mutant.
#[derive(Default)]
pub struct Progress {
    /// The literals of its function.
    dictionary: Rc<Dictionary>,
    pub finds: u64,
    /// The inputs that reached it while it was looked for, and on which the original gave a value.
    pub reached: u64,
    /// On some input it may have given another value at its site.
    pub gave_other_value: bool,
    /// One of those ran no code with effects that the search does not see.
    pub gave_other_value_in_view: bool,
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
    /// A find of it took long to see.
    is_slow: bool,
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
    /// The sites of the functions whose effects no result shows.
    pub sites_with_effects: HashSet<u64>,
    /// It goes by how long a sketch takes. That finds more, but not the same each time.
    pub counts_time: bool,
    /// The value of `tries` when an input last reached something new.
    last_news: u64,
    /// A costly input meets the mutants of one line at a time, so it is new to each line.
    tried: HashSet<(u64, Option<u32>)>,
    /// Those of slow runs that reached something new, and are still to be followed up.
    news: Vec<Input>,
    sweep: Sweep,
    pool: Pool,
    tidiness: Tidiness<'a>,
    everywhere: Dictionary,
    /// By sketch, what the mutants' sites were seen to work on, and the numbers in its results.
    observed: HashMap<usize, Dictionary>,
    usual: Usual<'a>,
    /// By position, how often the original did not finish with a huge number there.
    overloads: HashMap<String, u32>,
    formats: Formats,
    /// By the line of a mutant and the position of a hole, how often the one was closed in on through the other.
    bisected: HashMap<((&'a str, u32), String), u32>,
    /// By sketch, how many inputs waited for ever, or tried to write or connect outside the sandbox.
    mishaps: HashMap<usize, u32>,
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
        everywhere.add_declared_names(source);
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
            sites_with_effects: HashSet::new(),
            counts_time: false,
            last_news: 0,
            tried: HashSet::new(),
            news: Vec::new(),
            sweep: Sweep::default(),
            pool: Pool::new(mutants.len()),
            tidiness: Tidiness::new(program, mutants),
            everywhere,
            observed: HashMap::new(),
            usual,
            overloads: HashMap::new(),
            formats: Formats::default(),
            bisected: HashMap::new(),
            mishaps: HashMap::new(),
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

    /// Inputs near these, which it does not run. One that it has tried and passed over may be new to the caller.
    pub fn variations(&mut self, inputs: &[Input], count: usize, is_new: impl Fn(u64) -> bool) -> Vec<Input> {
        let (mut varied, mut digests) = (Vec::new(), HashSet::new());
        for _ in 0..count * 4 {
            let Some(input) = self.random.choice(inputs).filter(|_| varied.len() < count) else { break };
            let mutant = self.random.choice(0..self.mutants.len());
            let variation = self.variation(input, mutant);
            let digest = variation.digest();
            if is_new(digest)
                && self.is_promising(&variation)
                && self.program.can_run(&variation)
                && digests.insert(digest)
            {
                varied.push(variation);
            }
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
        let slow = Vec::from_iter(cheap.iter().filter(|it| self.meets_few_mutants(it)).cloned());
        // An assertion that can be added to a test is worth most, so it is tried against every mutant.
        let (first, rest) = cheap.into_iter().partition(|it| plan.sketch(it).extended_test(it).is_some());
        self.attempt(&jobs(first, &self.those(|_| true)), u64::MAX, true, deadline)?;
        // The plainest call for a mutant may come last.
        let enough = if self.shunned.is_some() { u64::MAX } else { ENOUGH_FINDS };
        self.attempt(
            &jobs(rest, &self.those(|it| it.finds < enough && !it.is_slow)),
            enough,
            true,
            deadline,
        )?;
        let share = deadline.saturating_duration_since(Instant::now()).mul_f64(COSTLY_SEEDS_SHARE);
        self.attempt(&jobs(costly, &self.those(|it| it.finds == 0)), 1, true, Instant::now() + share)?;
        self.sweep_around(&slow, deadline)?;
        self.follow_up_news(deadline)
    }

    /// A slow run meets few mutants, unless it turns out to reach something new.
    fn follow_up_news(&mut self, deadline: Instant) -> Result<()> {
        while !self.news.is_empty() {
            let news = std::mem::take(&mut self.news);
            self.attempt(&jobs(news.clone(), &self.those(|it| it.finds == 0)), ENOUGH_FINDS, true, deadline)?;
            self.sweep_around(&news, deadline)?;
        }
        Ok(())
    }

    fn sweep_around(&mut self, inputs: &[Input], deadline: Instant) -> Result<()> {
        let all = Vec::from_iter(inputs.iter().flat_map(|it| self.sweep.around(self.program.plan, it)));
        let useful = all.into_iter().filter_map(|it| self.if_useful(it, None)).collect();
        self.attempt(&jobs(useful, &Rc::default()), 1, false, deadline).map(drop)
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
            let patience = if self.shunned.is_some() { PATIENCE_FOR_TESTS } else { PATIENCE };
            if open.is_empty() && self.tries - self.last_news > patience {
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
            self.follow_up_news(deadline)?;
        }
        Ok(())
    }

    /// How little a run's test would pin of a mutant.
    pub fn weakness(&self, input: &Input, kill: &Kill, facts: &[Fact]) -> u64 {
        self.tidiness.reader.form(input).weakness(kill, facts)
    }

    /// How hard the test of an input for this mutant would be to read, apart from its values.
    pub fn clutter(&self, input: &Input, mutant: usize) -> u64 {
        let reader = &self.tidiness.reader;
        reader.clutter(&reader.form(input), self.mutants[mutant])
    }

    /// Whether it has a huge number where one has been seen to take long.
    pub fn has_huge_size(&self, input: &Input) -> bool {
        huge_positions(self.program.plan.sketch(input), input).any(|it| self.overloads.contains_key(&it))
    }

    pub fn least_clutter(&self, mutant: usize) -> Option<u64> {
        self.tidiness.least_clutter(mutant)
    }

    fn those(&self, is_wanted: impl Fn(&Progress) -> bool) -> Rc<Vec<u64>> {
        Rc::new((0..).zip(&self.progress).filter(|(_, it)| is_wanted(it)).map(|(index, _)| index).collect())
    }
}

fn jobs(inputs: Vec<Input>, mutants: &Rc<Vec<u64>>) -> Vec<Job> {
    inputs.into_iter().map(|input| Job { input, mutants: mutants.clone() }).collect()
}

/// The positions at which an input passes a huge number.
fn huge_positions(sketch: &Sketch, input: &Input) -> impl Iterator<Item = String> {
    let huge = input.changes.iter().filter(|(key, value)| value.is_huge() && sketch.is_literal(**key));
    huge.map(|(key, _)| match sketch.hole(*key) {
        // Many sketches make their values with the same lines.
        Hole { position, label, seed, .. } if position.is_empty() => format!("{label} {seed:?}"),
        Hole { position, .. } => position.clone(),
    })
}
