//! The inputs that are worth varying.

use super::batch::{Job, JobResult};
use crate::suggest::value::{Shape, Value};
use fastrand::Rng;
use mutest_core::switch::trial::{View, wire::Seen};
use std::{
    collections::{HashMap, HashSet},
    rc::Rc,
};

/// For each mutant and way of reaching it.
const NEAR_INPUTS: usize = 6;
/// An input is varied less often by as much as it takes more steps than this.
const CHEAP_STEPS: u64 = 600;
/// What a run that ends its process costs, in steps.
const FAILURE_STEPS: u64 = 200_000;

pub struct PooledInput {
    pub sketch: usize,
    pub view: View,
    pub input: Vec<Value>,
    steps: u64,
}

/// Inputs by sketch and view, so that no sketch crowds the others out.
#[derive(Clone, Default)]
struct Shelf(Vec<Vec<Rc<PooledInput>>>);

pub struct Pool {
    /// The seeds, and what made a site do something new.
    novel: Shelf,
    /// By mutant, what reaches it and what makes it compute something else.
    reaching: Vec<Shelf>,
    infecting: Vec<Shelf>,
    features: HashSet<(usize, u64)>,
    useless_views: HashSet<(usize, View)>,
    /// By sketch, how many inputs were tried and how many of them the original did not finish.
    failures: HashMap<usize, (u64, u64)>,
}

impl Shelf {
    fn put(&mut self, entry: &Rc<PooledInput>, room: usize, random: &mut Rng) {
        match self.0.iter_mut().find(|row| (row[0].sketch, row[0].view) == (entry.sketch, entry.view)) {
            Some(row) if row.len() < room => row.push(entry.clone()),
            Some(row) => {
                // Left to chance, inputs would only grow.
                let old = &mut row[random.usize(..room)];
                if entry.steps <= old.steps || random.u32(..3) == 0 {
                    *old = entry.clone();
                }
            }
            None => self.0.push(vec![entry.clone()]),
        }
    }

    fn pick(&self, random: &mut Rng) -> Option<&PooledInput> {
        let row = random.choice(&self.0)?;
        random.choice(row).map(|entry| &**entry)
    }
}

impl Pool {
    pub fn new(mutants: usize) -> Self {
        Self {
            novel: Shelf::default(),
            reaching: vec![Shelf::default(); mutants],
            infecting: vec![Shelf::default(); mutants],
            features: HashSet::new(),
            useless_views: HashSet::new(),
            failures: HashMap::new(),
        }
    }

    pub fn has_view(&self, sketch: usize, view: View) -> bool {
        !self.useless_views.contains(&(sketch, view))
    }

    pub fn learn(&mut self, job: &Job, outcome: &JobResult, found_a_mutant: bool, random: &mut Rng) {
        let (sketch, view) = (job.sketch, job.view.unwrap_or(View::Debug));
        let (tries, failures) = self.failures.entry(sketch).or_default();
        (*tries, *failures) = (*tries + 1, *failures + u64::from(outcome.seen.is_none()));
        let useless = match &outcome.seen {
            Some(Seen::Nothing) => vec![view],
            Some(Seen::Value { type_name, .. }) if view == View::Debug => {
                let is_literal = Shape::named(type_name).is_some() || type_name.ends_with("::String");
                [View::IsOk, View::IsSome].into_iter().chain(is_literal.then_some(View::Display)).collect()
            }
            _ => Vec::new(),
        };
        self.useless_views.extend(useless.into_iter().map(|view| (sketch, view)));
        if job.input.is_empty() || !self.has_view(sketch, view) {
            return;
        }
        let entry = Rc::new(PooledInput { sketch, view, input: job.input.clone(), steps: outcome.steps });
        let has_value = matches!(outcome.seen, Some(Seen::Value { .. }));
        // The number of the view stands for a first try of it, and for a first value.
        let firsts = [view as u64, view as u64 | u64::from(has_value) << 8];
        let features = outcome.features.iter().chain(&firsts);
        if features.filter(|&&feature| self.features.insert((sketch, feature))).count() > 0 || found_a_mutant
        {
            self.novel.put(&entry, usize::MAX, random);
        }
        for (shelves, mutants) in
            [(&mut self.reaching, &outcome.reached), (&mut self.infecting, &outcome.infected)]
        {
            // Keeping a sample is enough, and saves time.
            let is_kept = has_value && (random.u32(..4) == 0 || found_a_mutant);
            for &mutant in mutants {
                let shelf = &mut shelves[mutant as usize];
                if is_kept || shelf.0.len() < 4 {
                    shelf.put(&entry, NEAR_INPUTS, random);
                }
            }
        }
    }

    /// An input to vary in the hope of finding this mutant. It often declines a costly one.
    pub fn pick(&self, mutant: Option<usize>, random: &mut Rng) -> Option<&PooledInput> {
        let near = mutant.filter(|_| random.u32(..3) > 0).and_then(|mutant| {
            let infecting = self.infecting[mutant].pick(random).filter(|_| random.u32(..4) > 0);
            infecting.or_else(|| self.reaching[mutant].pick(random))
        });
        let entry =
            near.or_else(|| self.novel.pick(random)).filter(|it| self.has_view(it.sketch, it.view))?;
        let (tries, failures) = self.failures[&entry.sketch];
        let cost = entry.steps + FAILURE_STEPS * failures / tries;
        (random.u64(..=cost) <= CHEAP_STEPS).then_some(entry)
    }
}
