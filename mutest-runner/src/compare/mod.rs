//! Runs the code before a change and after it on the same inputs. The old code is one more mutant.
//!
//! 1. [`subject`] finds the functions that the change bears on.
//! 2. [`explore`] searches both instrumented programs, which have [`probes`] on the changed lines,
//!    and runs what it finds on both.
//! 3. [`cause`] picks one small input for each cause of a difference.
//! 4. [`reproduce`] checks those on plain builds. Only then are they differences.

mod cause;
mod coverage;
mod explore;
mod interface;
mod manifest;
mod pin;
mod probes;
mod reproduce;
mod result;
mod subject;

pub use explore::Patience;
pub use result::{Compared, Comparison, Difference, FunctionResult};

use crate::{
    change::{Changeset, Versions, unbuilt_mutants},
    error::Result,
    events::{Level, Message},
    process::Protection,
    report::count,
    search::{Plan, Program, Source},
    settings::Settings,
    workspace::Workspace,
};
use coverage::{Catalogs, Sites};
use explore::Exploration;
use mutest_core::mutant::{Catalog, Mutant};
use probes::Probes;
use std::time::{Duration, Instant};
use subject::{NEW, OLD, Sides, Subjects};

/// The rest of the time is for making the differences small.
const EXPLORING_SHARE: f64 = 0.75;

pub struct Request<'a> {
    pub changeset: &'a Changeset,
    /// The merge base's and the working tree's.
    pub workspaces: Sides<Workspace>,
    pub catalogs: Sides<&'a [Catalog]>,
    pub settings: &'a Settings,
    /// Whether the changes in this file are to be compared.
    pub is_asked: &'a dyn Fn(&str) -> bool,
    /// For the search. The builds come on top.
    pub time: Duration,
    pub patience: Patience,
    /// From then on, other builds can take the compiled dependencies.
    pub after_first_build: &'a mut dyn FnMut(),
}

#[derive(Debug, thiserror::Error)]
pub enum CompareEvent {
    #[error("{} with {commit}", count(*.functions, "function"))]
    Comparing { functions: usize, commit: String },
    #[error("{} on plain builds of both versions", count(*.0, "difference"))]
    Reproducing(usize),
    #[error("{} on both versions", count(*.0, "input"))]
    Tried(usize),
    #[error(
        "the time ran out while {} had a changed line or a mutant of one that no input had shown; \
         `compare --time` searches for longer",
        count(*.0, "function")
    )]
    OutOfTime(usize),
}

impl Message for CompareEvent {
    fn level(&self) -> Level {
        match self {
            Self::Comparing { .. } => Level::Step("Comparing"),
            Self::OutOfTime(_) => Level::Note,
            Self::Tried(_) => Level::Step("Tried"),
            Self::Reproducing(_) => Level::Step("Reproducing"),
        }
    }
}

/// Its differences are still to be reproduced. It builds in both workspaces' mirrors.
pub fn compare(request: Request) -> Result<Comparison> {
    let Request { changeset, mut workspaces, catalogs, settings, .. } = request;
    let impact = Versions::new(&workspaces[NEW].index, &changeset.files).changed_code();
    let mut subjects = Subjects::of(&impact, &changeset.files, request.is_asked);
    // The calls come from the base's tests, since those that the change edited are no evidence.
    let mut sources = match subjects.functions.is_empty() {
        true => Default::default(),
        false => workspaces.each_ref().map(Source::of),
    };
    let places = subjects.places_in_base(&mut sources);
    if places.is_empty() {
        return Ok(Comparison::without_runs(&subjects, "no function that the base has uses it"));
    }
    if !Protection::of_system().is_complete() {
        let reason = "this system cannot keep made-up inputs from your files and services";
        return Ok(Comparison::without_runs(&subjects, reason));
    }
    let frontend = &workspaces[NEW].frontend.clone();
    let functions = subjects.functions.len();
    frontend.tell(CompareEvent::Comparing { functions, commit: changeset.commit.to_string() });

    let places = Vec::from_iter(places.iter().map(|(file, line)| (&**file, *line)));
    let plan = Plan::new(&sources[OLD], &places, None);
    let mut probes: Sides<Probes> = Default::default();
    let probed_lines = Vec::from_iter(subjects.functions.iter().map(|subject| {
        [OLD, NEW].map(|side| subject.bodies[side].as_ref().map(|body| probes[side].add(body)))
    }));
    for (workspace, probes) in workspaces.iter_mut().zip(&probes) {
        workspace.index = probes.applied_to(&workspace.index).into();
    }
    let workspaces = workspaces.each_ref();
    let build = |side: usize| {
        let bodies = Vec::from_iter(subjects.functions.iter().flat_map(|subject| &subject.bodies[side]));
        let is_changed = |mutant: &Mutant| bodies.iter().any(|it| it.owns(mutant, catalogs[side]));
        Program::build(workspaces[side], settings, &sources[side], &plan, &is_changed)
    };
    let old = build(OLD).map_err(|error| changeset.unusable_base(error))?;
    (request.after_first_build)();
    let new = build(NEW)?;
    for (mutant, condition) in unbuilt_mutants(&changeset.files, catalogs[NEW]) {
        let holding =
            subjects.functions.iter_mut().filter(|it| it.holds(&mutant.file, mutant.location.start.line));
        let reason =
            format!("line {} is not built, as `cfg({condition})` does not hold", mutant.location.start.line);
        holding.for_each(|subject| _ = subject.obstacle.get_or_insert(reason.clone()));
    }

    let programs = [&old, &new];
    let catalogs = [OLD, NEW].map(|side| Catalogs {
        built: programs[side].catalogs(),
        listed: catalogs[side],
        probes: &probes[side],
    });
    let sites = subjects.functions.iter().zip(probed_lines).map(|(subject, mut lines)| {
        [OLD, NEW]
            .map(|side| Some(Sites::of(subject.bodies[side].as_ref()?, lines[side].take()?, &catalogs[side])))
    });
    let started = Instant::now();
    let mut exploration = Exploration::new(&plan, programs, &subjects, sites.collect());
    exploration.run(
        settings.seed,
        request.patience,
        started + request.time.mul_f64(EXPLORING_SHARE),
        frontend,
    )?;
    let witnesses = cause::witnesses(&exploration, started + request.time)?;
    frontend.cancellation.check()?;
    let differences = witnesses.iter().enumerate().filter_map(|(number, witness)| {
        Difference::of(witness, number, &subjects.functions, &plan, workspaces, &sources)
    });
    Ok(Comparison::of(&subjects, &exploration, differences.collect()))
}
