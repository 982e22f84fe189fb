//! The inputs that are worth varying.

use crate::search::Input;
use fastrand::Rng;
use mutest_core::switch::trial::wire::Trace;
use std::{
    collections::{HashMap, HashSet},
    rc::Rc,
};

/// For each mutant and sketch that reaches it.
const NEAR_INPUTS: usize = 6;
/// An input is varied less often by as much as it costs more than this, or than most others do. A cost is
/// in microseconds, for which steps stand in.
const CHEAP: u64 = 600;
/// A sketch is costly at so many times that.
const COSTLY: u64 = 10;

pub struct Entry {
    pub input: Input,
    steps: u64,
    /// By mutant, what its site did.
    pub states: HashMap<u64, u64>,
    pub path: u64,
}

/// Inputs by sketch, so that no sketch crowds the others out.
#[derive(Clone, Default)]
struct Shelf(Vec<Vec<Rc<Entry>>>);

pub struct Pool {
    /// The seeds, and what made a site do something new.
    novel: Shelf,
    /// By mutant, what reaches it and what makes it compute something else.
    reaching: Vec<Shelf>,
    infecting: Vec<Shelf>,
    features: HashSet<(usize, u64)>,
    /// By sketch.
    costs: HashMap<usize, Costs>,
    cheap: u64,
}

/// What the runs of one sketch have cost, besides their steps.
struct Costs {
    tries: u64,
    total: u64,
    least: u64,
}

/// Stands for the sites that a run reached.
pub fn path(trace: &Trace) -> u64 {
    trace.sites.iter().fold(0, |path, site| path ^ site)
}

impl Shelf {
    fn put(&mut self, entry: &Rc<Entry>, room: usize, random: &mut Rng) {
        match self.0.iter_mut().find(|row| row[0].input.sketch == entry.input.sketch) {
            Some(row) if row.len() < room => row.push(entry.clone()),
            Some(row) => {
                // The first stays, as it is the nearest to a test. Left to chance, the others would only grow.
                let old = &mut row[random.usize(1..room)];
                let size = |it: &Entry| (it.input.changes.len(), it.steps);
                if size(entry) <= size(old) || random.u32(..4) == 0 {
                    *old = entry.clone();
                }
            }
            None => self.0.push(vec![entry.clone()]),
        }
    }

    fn pick(&self, random: &mut Rng) -> Option<&Rc<Entry>> {
        let row = random.choice(&self.0)?;
        random.choice(row)
    }

    /// Half the time from the sketches that are preferred, however few they are.
    fn pick_with(&self, is_preferred: &impl Fn(usize) -> bool, random: &mut Rng) -> Option<&Rc<Entry>> {
        if random.bool() {
            let preferred = Vec::from_iter(self.0.iter().filter(|row| is_preferred(row[0].input.sketch)));
            if let Some(row) = random.choice(preferred) {
                return random.choice(row);
            }
        }
        self.pick(random)
    }
}

impl Pool {
    pub fn new(mutants: usize) -> Self {
        Self {
            novel: Shelf::default(),
            reaching: vec![Shelf::default(); mutants],
            infecting: vec![Shelf::default(); mutants],
            features: HashSet::new(),
            costs: HashMap::new(),
            cheap: CHEAP,
        }
    }

    pub fn novel(&self) -> impl Iterator<Item = &Input> {
        self.novel.0.iter().flatten().map(|entry| &entry.input)
    }

    pub fn count_try(&mut self, input: &Input, cost: u64) {
        let costs = self.costs.entry(input.sketch).or_insert(Costs { tries: 0, total: 0, least: cost });
        costs.tries += 1;
        costs.total += cost;
        costs.least = costs.least.min(cost);
    }

    /// What its set-up costs on any input. A crash or a huge number does not raise that.
    pub fn least_cost(&self, sketch: usize) -> u64 {
        self.costs.get(&sketch).map_or(0, |it| it.least)
    }

    /// Of an average run.
    pub fn cost(&self, sketch: usize) -> u64 {
        self.costs.get(&sketch).map_or(0, |it| it.total / it.tries)
    }

    /// Takes what is cheap from the runs so far.
    pub fn settle_costs(&mut self) {
        let mut costs = Vec::from_iter(self.costs.keys().map(|&sketch| self.cost(sketch)));
        costs.sort_unstable();
        self.cheap = CHEAP.max(costs.get(costs.len() / 2).map_or(0, |median| 2 * median));
    }

    pub fn is_costly(&self, sketch: usize) -> bool {
        self.cost(sketch) > COSTLY * self.cheap
    }

    /// Gives whether a site did something new. An input that `is_wanted` is kept even if none did.
    pub fn learn(
        &mut self,
        input: &Input,
        trace: &Trace,
        has_value: bool,
        is_wanted: bool,
        random: &mut Rng,
    ) -> bool {
        let entry = Rc::new(Entry {
            input: input.clone(),
            steps: trace.steps,
            states: trace.reached.iter().copied().zip(trace.states.iter().copied()).collect(),
            path: path(trace),
        });
        // It stands for a first value from the sketch, which may only have panicked so far.
        let first = u64::from(has_value);
        let features = trace.features.iter().chain([&first]);
        let is_new = features.filter(|&&feature| self.features.insert((input.sketch, feature))).count() > 0;
        if is_new || is_wanted {
            self.novel.put(&entry, usize::MAX, random);
        }
        for (shelves, mutants) in
            [(&mut self.reaching, &trace.reached), (&mut self.infecting, &trace.infected)]
        {
            // Keeping a sample is enough, and saves time.
            let is_kept = has_value && (is_new || is_wanted || random.u32(..4) == 0);
            for &mutant in mutants {
                let shelf = &mut shelves[mutant as usize];
                if is_kept || shelf.0.is_empty() {
                    shelf.put(&entry, NEAR_INPUTS, random);
                }
            }
        }
        is_new
    }

    /// An input to vary in the hope of finding this mutant. It often declines a costly one. A sketch that
    /// calls the mutant's own function is the likeliest to show what that computes.
    pub fn pick(
        &self,
        mutant: Option<usize>,
        calls_it: impl Fn(usize) -> bool,
        random: &mut Rng,
    ) -> Option<Rc<Entry>> {
        let near = mutant.filter(|_| random.u32(..4) > 0).and_then(|mutant| {
            let infecting =
                self.infecting[mutant].pick_with(&calls_it, random).filter(|_| random.u32(..4) > 0);
            infecting.or_else(|| self.reaching[mutant].pick_with(&calls_it, random))
        });
        // A costly input that is not known to come near is worth a try only for what nothing reaches yet.
        let is_reached = match mutant {
            Some(mutant) => !self.reaching[mutant].0.is_empty(),
            None => self.reaching.iter().flat_map(|it| &it.0).any(|row| !self.is_costly(row[0].input.sketch)),
        };
        let is_affordable = |entry: &&Rc<Entry>| !is_reached || !self.is_costly(entry.input.sketch);
        let entry = near.or_else(|| self.novel.pick_with(&calls_it, random).filter(is_affordable))?;
        let mut cost = entry.steps + self.cost(entry.input.sketch);
        // Where nothing else reaches the mutant, the cost has to be borne.
        let rows = mutant.map_or(&[][..], |mutant| &self.reaching[mutant].0);
        if near.is_some() && rows.iter().all(|row| self.is_costly(row[0].input.sketch)) {
            cost = cost.min(COSTLY * self.cheap / 2);
        }
        (random.u64(..=cost) <= self.cheap).then(|| entry.clone())
    }
}
