//! Runs the calls with which the tests make values, to learn what else they can make.

use super::{Care, Job, LONGEST_LEARNING, Program};
use crate::{
    error::Result,
    search::{
        Input, code,
        facts::{Call, Recipe},
        sketch::HoleKind,
    },
};
use mutest_core::switch::trial::View;
use std::{rc::Rc, time::Instant};

impl Program<'_> {
    pub(super) fn learn_recipes(&self) -> Result<Vec<Recipe>> {
        let (jobs, calls): (Vec<_>, Vec<_>) =
            self.plan.makers.clone().filter_map(|it| self.probe(it)).unzip();
        let records = self.records(&jobs, &[], Care::Quick(0), Instant::now() + LONGEST_LEARNING)?;
        let recipe = |(call, record): (Call, Option<super::Record>)| {
            let (seen, _) = record?.original.filter(|(_, trace)| !trace.reads_machine)?;
            Recipe::learn(call, &self.source.type_named(&seen.type_name).name, seen.view(View::Debug)?)
        };
        Ok(calls.into_iter().zip(records).filter_map(recipe).collect())
    }

    fn probe(&self, number: usize) -> Option<(Job, Call)> {
        let (sketch, home) = (&self.plan.sketches[number], self.sketches.get(&number)?.place.scope.clone());
        let mut literals = sketch.holes.iter().enumerate().filter_map(|(key, hole)| match &hole.kind {
            HoleKind::Literal(form) => Some((key, hole, form.clone())),
            _ => None,
        });
        let (key, hole, form) = literals.next()?;
        let shape = hole.shape.get()?.clone();
        let literal = Recipe::probe(&hole.seed, &shape)?;
        let input = Input { sketch: number, changes: [(key, literal.clone())].into() };
        let code = sketch.subject(&input);
        let called = code::words(&code).first()?.name.to_owned();
        let is_helper = self.source.named(&called).any(|it| it.scope.test_only);
        Some((Job { input, mutants: Rc::default() }, Call { home, code, literal, form, shape, is_helper }))
    }
}
