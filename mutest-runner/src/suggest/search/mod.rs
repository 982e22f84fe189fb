//! Looks for inputs on which a mutant and the original differ.
//!
//! Inputs that make a site do something new, or bring a mutant closer to showing, are kept and varied.
//! Only steps are counted, so the seed alone decides what is tried, and the clock only where it stops.

mod batch;
mod choose;
mod dictionary;
mod pool;
mod simplify;
mod vary;

pub use batch::Runner;
pub use choose::choose;

use super::{
    literal::Form,
    sketch::Sketch,
    value::{Shape, Value},
};
use crate::{
    error::Result,
    events::{Stage, Step},
};
use batch::{Aim, Job, JobResult};
use dictionary::Dictionary;
use fastrand::Rng;
use mutest_core::switch::trial::{View, wire::Seen};
use pool::{Pool, PooledInput};
use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
    time::{Duration, Instant},
};
use vary::Variation;

const NEWS_PERIOD: Duration = Duration::from_secs(10);
const JOBS_PER_ROUND: usize = 800;
/// A mutant stays in the search until it has this many inputs, from which the choice of tests gains.
const ENOUGH_FINDS: u64 = 4;
/// Past this many tries a mutant is likely to be equivalent, and is tried on ever fewer inputs.
const EAGER_TRIES: u64 = 3_000;
/// After so many, a parameter is taken for a size, at which huge numbers only cost time and memory.
const MOST_OVERLOADS: u32 = 2;

/// An input that tells some mutants from the original.
#[derive(Clone)]
pub struct Find {
    pub sketch: usize,
    pub view: View,
    pub input: Vec<Value>,
    /// The original's result, and the name of its type.
    pub observed: (String, String),
    pub kills: Vec<u64>,
}

#[derive(Default)]
pub struct TargetMutant {
    /// The literals of its function.
    dictionary: Arc<Dictionary>,
    pub finds: u64,
    /// The inputs that reached it while it was looked for.
    pub reached: u64,
}

#[derive(PartialEq, Eq, Hash)]
enum Parameter<'a> {
    /// Any argument of a function of this name.
    Of(&'a str),
    /// A sketch's literal that is not passed directly.
    Hole(usize, usize),
}

pub struct Search<'a> {
    runner: &'a Runner<'a>,
    sketches: BTreeMap<usize, &'a Sketch>,
    pub shapes: BTreeMap<usize, Vec<Shape>>,
    pub mutants: Vec<TargetMutant>,
    pub finds: Vec<Find>,
    pub tries: u64,
    /// The value of `tries` when a mutant last got its first input.
    last_success: u64,
    pool: Pool,
    everywhere: Dictionary,
    /// By sketch, what the mutants' sites were seen to work on.
    operands: HashMap<usize, Dictionary>,
    /// By callee, what the tests pass.
    usual: HashMap<&'a str, Vec<Value>>,
    /// How often the original did not finish with a huge number there.
    overloads: HashMap<Parameter<'a>, u32>,
    random: Rng,
}

impl<'a> Search<'a> {
    /// `functions` has the code around each of the runner's targets, and `sources` the files that they are in.
    pub fn new(
        runner: &'a Runner,
        sketches: BTreeMap<usize, &'a Sketch>,
        functions: &[&str],
        sources: &[&str],
        seed: u64,
    ) -> Self {
        let (mut everywhere, mut usual) = (Dictionary::default(), HashMap::<_, Vec<_>>::new());
        for sketch in sketches.values() {
            for (hole, value) in sketch.seeds.iter().flat_map(|seed| sketch.holes.iter().zip(seed)) {
                everywhere.add(value);
                usual.entry(&*hole.callee).or_default().push(value.clone());
            }
        }
        sources.iter().for_each(|source| everywhere.add_code(source));
        let mut dictionaries = HashMap::new();
        let mutant = |&code: &&str| {
            let dictionary = dictionaries.entry(code.to_owned()).or_insert_with(|| {
                let mut dictionary = Dictionary::default();
                dictionary.add_code(code);
                Arc::new(dictionary)
            });
            TargetMutant { dictionary: dictionary.clone(), ..TargetMutant::default() }
        };
        Self {
            runner,
            sketches,
            shapes: BTreeMap::new(),
            mutants: functions.iter().map(mutant).collect(),
            finds: Vec::new(),
            tries: 0,
            last_success: 0,
            pool: Pool::new(functions.len()),
            everywhere,
            operands: HashMap::new(),
            usual,
            overloads: HashMap::new(),
            random: Rng::with_seed(seed),
        }
    }

    /// Tries the inputs that the sketches were written with.
    pub fn begin(&mut self, deadline: Instant) -> Result<()> {
        self.learn_types(deadline)?;
        self.try_seeds(deadline)
    }

    /// Stops early once `patience` inputs in a row, and as many as came before them, brought nothing.
    pub fn run(&mut self, deadline: Instant, most_tries: u64, patience: u64) -> Result<()> {
        let (started, mut said) = (Instant::now(), Instant::now());
        let frontend = self.runner.launchers.frontend;
        let stage = frontend.begin(
            Stage::Searching,
            Some(deadline.saturating_duration_since(started).as_secs() as usize),
            None,
        );
        while Instant::now() < deadline && self.tries < most_tries && !frontend.cancellation.is_cancelled() {
            if said.elapsed() > NEWS_PERIOD {
                let found = self.mutants.iter().filter(|mutant| mutant.finds > 0).count();
                frontend.tell(Step::Found { found, mutants: self.mutants.len(), tries: self.tries });
                said = Instant::now();
            }
            stage.reached(started.elapsed().as_secs() as usize);
            let open = Vec::from_iter((0..self.mutants.len()).filter(|&it| self.mutants[it].finds == 0));
            let is_stale = self.tries - self.last_success
                > if open.is_empty() { 0 } else { patience.max(self.last_success) };
            let jobs = if is_stale { Vec::new() } else { self.round(&open) };
            if jobs.is_empty() {
                break;
            }
            self.attempt(&jobs, deadline)?;
        }
        Ok(())
    }

    fn learn_types(&mut self, deadline: Instant) -> Result<()> {
        let job = |&sketch: &usize| Job { sketch, view: None, input: Vec::new(), mutants: Arc::default() };
        let jobs = Vec::from_iter(self.sketches.keys().map(job));
        for (job, outcome) in jobs.iter().zip(self.runner.run(&jobs, Aim::EveryKill, deadline)?) {
            let (holes, types) = (&self.sketches[&job.sketch].holes, outcome.unwrap_or_default().types);
            let shape = |(hole, name): (&super::sketch::Hole, &String)| match &hole.form {
                Form::Choice(all) => {
                    Some(Shape::Integer { name: name.clone(), range: 0..=all.len() as i128 - 1 })
                }
                _ => Shape::named(name),
            };
            let shapes = holes.iter().zip(&types).map(shape).collect::<Option<Vec<_>>>();
            self.shapes.extend(shapes.filter(|all| all.len() == holes.len()).map(|all| (job.sketch, all)));
        }
        Ok(())
    }

    /// One seed in every view shows which views a sketch has, and then the others are tried in those.
    fn try_seeds(&mut self, deadline: Instant) -> Result<()> {
        for is_first in [true, false] {
            let (mutants, mut jobs) = (self.wanted(), Vec::new());
            for (&sketch, shapes) in &self.shapes {
                let seeds = self.sketches[&sketch].seeds.iter().filter(|seed| fits(seed, shapes));
                for input in seeds.skip(usize::from(!is_first)).take(if is_first { 1 } else { usize::MAX }) {
                    let views = View::ALL.into_iter().filter(|&view| self.pool.has_view(sketch, view));
                    jobs.extend(views.map(|view| Job {
                        sketch,
                        view: Some(view),
                        input: input.clone(),
                        mutants: mutants.clone(),
                    }));
                }
            }
            self.attempt(&jobs, deadline)?;
        }
        Ok(())
    }

    fn wanted(&mut self) -> Arc<Vec<u64>> {
        let is_wanted = |(_, it): &(u64, &TargetMutant)| {
            it.finds < ENOUGH_FINDS && self.random.u64(..=it.reached) <= EAGER_TRIES
        };
        Arc::new((0..).zip(&self.mutants).filter(is_wanted).map(|(index, _)| index).collect())
    }

    fn round(&mut self, open: &[usize]) -> Vec<Job> {
        let (mutants, mut jobs) = (self.wanted(), Vec::new());
        let sought = Vec::from_iter(open.iter().filter(|&&it| mutants.binary_search(&(it as u64)).is_ok()));
        for _ in 0..JOBS_PER_ROUND * 4 {
            let mutant = self.random.choice(&sought).map(|&&mutant| mutant);
            let guide = mutant.map(|it| self.guide(it));
            let Some(PooledInput { sketch, view, input, .. }) = self.pool.pick(guide, &mut self.random)
            else {
                continue;
            };
            let usual =
                Vec::from_iter(self.sketches[sketch].holes.iter().map(|hole| &self.usual[&*hole.callee][..]));
            let dictionaries = [
                mutant.map(|it| &*self.mutants[it].dictionary),
                self.operands.get(sketch),
                Some(&self.everywhere),
            ];
            let input = Variation::of(
                input,
                &self.shapes[sketch],
                &usual,
                dictionaries.into_iter().flatten().collect(),
                &mut self.random,
            );
            let job = Job { sketch: *sketch, view: Some(*view), input, mutants: mutants.clone() };
            if self.huge_numbers(&job).all(|it| self.overloads.get(&it).is_none_or(|it| *it < MOST_OVERLOADS))
            {
                jobs.push(job);
            }
            if jobs.len() == JOBS_PER_ROUND {
                break;
            }
        }
        jobs
    }

    /// The mutant whose inputs are varied for this one. Until it is reached, that is another in its function.
    fn guide(&mut self, mutant: usize) -> usize {
        let own = &self.mutants[mutant];
        if own.reached > 0 {
            return mutant;
        }
        let is_near = |it: &TargetMutant| it.reached > 0 && Arc::ptr_eq(&it.dictionary, &own.dictionary);
        let near = Vec::from_iter((0..self.mutants.len()).filter(|&it| is_near(&self.mutants[it])));
        self.random.choice(near).unwrap_or(mutant)
    }

    /// The places in which the job passes one.
    fn huge_numbers(&self, job: &Job) -> impl Iterator<Item = Parameter<'a>> {
        let holes = self.sketches[&job.sketch].holes.iter().zip(&job.input).enumerate();
        holes.filter(|(_, (_, value))| value.is_huge()).map(|(at, (hole, _))| match &*hole.callee {
            "" => Parameter::Hole(job.sketch, at),
            callee => Parameter::Of(callee),
        })
    }

    fn attempt(&mut self, jobs: &[Job], deadline: Instant) -> Result<()> {
        for (job, outcome) in jobs.iter().zip(self.runner.run(jobs, Aim::Finds(ENOUGH_FINDS), deadline)?) {
            let Some(outcome) = outcome else { continue };
            self.tries += 1;
            for parameter in Vec::from_iter(self.huge_numbers(job).filter(|_| outcome.seen.is_none())) {
                *self.overloads.entry(parameter).or_default() += 1;
            }
            outcome.reached.iter().for_each(|&mutant| self.mutants[mutant as usize].reached += 1);
            outcome
                .operands
                .iter()
                .for_each(|operand| self.operands.entry(job.sketch).or_default().add_code(operand));
            let is_news = outcome.kills.iter().any(|&mutant| self.mutants[mutant as usize].finds == 0);
            self.pool.learn(job, &outcome, is_news, &mut self.random);
            let is_needed =
                outcome.kills.iter().any(|&mutant| self.mutants[mutant as usize].finds < ENOUGH_FINDS);
            if let Some(find) = Find::of(job, outcome).filter(|_| is_needed) {
                find.kills.iter().for_each(|&mutant| self.mutants[mutant as usize].finds += 1);
                self.finds.push(find);
                self.last_success = if is_news { self.tries } else { self.last_success };
            }
        }
        Ok(())
    }
}

impl Find {
    fn of(job: &Job, outcome: JobResult) -> Option<Self> {
        let Some(Seen::Value { text, type_name }) = outcome.seen else { return None };
        Some(Self {
            sketch: job.sketch,
            view: job.view?,
            input: job.input.clone(),
            observed: (text, type_name),
            kills: outcome.kills,
        })
    }
}

fn fits(input: &[Value], shapes: &[Shape]) -> bool {
    shapes.iter().zip(input).all(|(shape, value)| shape.holds(value))
}
