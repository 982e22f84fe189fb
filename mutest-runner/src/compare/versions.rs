//! Both versions with probes on their changed lines, to be built and compared with any plan's calls.

use super::{
    Comparison, Difference, Patience, Request,
    cause::{self, Witness},
    coverage::{Catalogs, Sites},
    explore::Exploration,
    probes::{ProbedLines, Probes},
    subject::{NEW, OLD, Sides, Subjects},
};
use crate::{
    change::{ChangedLines, unbuilt_mutants},
    error::Result,
    search::{Plan, Program, Source},
    workspace::Workspace,
};
use mutest_core::mutant::Mutant;
use std::time::{Duration, Instant};

/// The rest of the time is for making the differences small.
const EXPLORING_SHARE: f64 = 0.75;

pub struct ProbedVersions<'a> {
    request: &'a Request<'a>,
    subjects: Subjects,
    /// Without the probes.
    pub sources: Sides<Source>,
    workspaces: Sides<Workspace>,
    probes: Sides<Probes>,
    /// By subject.
    probed_lines: Vec<Sides<Option<ProbedLines>>>,
}

pub struct Explored {
    pub comparison: Comparison,
    /// Other calls would have no doubt to settle.
    pub is_conclusive: bool,
    /// How many functions were still open when the time ran out.
    pub cut_short: usize,
}

impl<'a> ProbedVersions<'a> {
    pub fn new(request: &'a Request, mut subjects: Subjects, sources: Sides<Source>) -> Self {
        let mut probes: Sides<Probes> = Default::default();
        let probed_lines = Vec::from_iter(subjects.functions.iter().map(|subject| {
            [OLD, NEW].map(|side| subject.bodies[side].as_ref().map(|body| probes[side].add(body)))
        }));
        let mut workspaces = request.workspaces.clone();
        for (workspace, probes) in workspaces.iter_mut().zip(&probes) {
            workspace.index = probes.applied_to(&workspace.index).into();
        }
        let changes = &request.changeset.files;
        for (mutant, condition) in unbuilt_mutants(changes, &ChangedLines::of(changes), request.catalogs[NEW])
        {
            let line = mutant.location.start.line;
            let reason = format!("line {line} is not built, as `cfg({condition})` does not hold");
            for subject in subjects.functions.iter_mut().filter(|it| it.holds(&mutant.file, line)) {
                subject.obstacle.get_or_insert(reason.clone());
            }
        }
        for function in sources[NEW].functions_leading_to_effects() {
            let own =
                subjects.functions.iter_mut().filter(|it| it.holds(&function.scope.file, function.body_line));
            own.for_each(|subject| subject.has_effects = true);
        }
        Self { request, subjects, sources, workspaces, probes, probed_lines }
    }

    pub fn compare(&self, plan: &Plan, patience: Patience, time: Duration) -> Result<Explored> {
        let Self { request, subjects, .. } = self;
        let frontend = &self.workspaces[NEW].frontend;
        let old = self.build(OLD, plan).map_err(|error| request.changeset.unusable_base(error))?;
        let is_manifest = |path: &str| path.ends_with("Cargo.toml") || path.ends_with("Cargo.lock");
        if !request.changeset.files.iter().any(|file| is_manifest(&file.path)) {
            (request.has_dependencies)();
        }
        let new = self.build(NEW, plan)?;
        (request.has_dependencies)();

        let (programs, started) = ([&old, &new], Instant::now());
        let mut exploration = Exploration::new(plan, programs, subjects, self.sites_in(programs));
        let deadline = started + time.mul_f64(EXPLORING_SHARE);
        let cut_short = exploration.run(request.settings.seed, patience, deadline, frontend)?;
        let witnesses = cause::witnesses(&exploration, started + time)?;
        frontend.cancellation.check()?;
        let differences = witnesses.iter().enumerate().filter_map(|(at, witness)| {
            let name = |it: &Witness| subjects.functions[it.subject].body().bare_name();
            let number = witnesses[..at].iter().filter(|earlier| name(earlier) == name(witness)).count();
            let workspaces = self.workspaces.each_ref();
            Difference::of(witness, number, &subjects.functions, plan, workspaces, &self.sources)
        });
        Ok(Explored {
            comparison: Comparison::of(subjects, &exploration, differences.collect()),
            is_conclusive: exploration.is_conclusive(),
            cut_short,
        })
    }

    fn build<'p>(&'p self, side: usize, plan: &'p Plan) -> Result<Program<'p>> {
        let bodies = Vec::from_iter(self.subjects.functions.iter().flat_map(|subject| &subject.bodies[side]));
        let listed = self.request.catalogs[side];
        let is_changed = |mutant: &Mutant| bodies.iter().any(|it| it.owns(mutant, listed));
        Program::build(&self.workspaces[side], self.request.settings, &self.sources[side], plan, &is_changed)
    }

    /// By subject.
    fn sites_in<'p>(&'p self, programs: Sides<&'p Program>) -> Vec<Sides<Option<Sites<'p>>>> {
        let catalogs = [OLD, NEW].map(|side| Catalogs {
            built: programs[side].catalogs(),
            listed: self.request.catalogs[side],
            probes: &self.probes[side],
        });
        let sites = self.subjects.functions.iter().zip(&self.probed_lines).map(|(subject, lines)| {
            [OLD, NEW].map(|side| {
                Some(Sites::of(subject.bodies[side].as_ref()?, lines[side].clone()?, &catalogs[side]))
            })
        });
        sites.collect()
    }
}
