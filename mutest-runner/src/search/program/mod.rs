//! One version of the code, built with a plan's sketches.

mod batch;
mod hosts;
mod launch;
mod recipes;

pub(super) use batch::Record;
pub(super) use hosts::Repairs;
pub use hosts::test_named;
pub use launch::{Ending, Launchers, Surroundings};

use super::{
    Check, Fact, Input, Outcome, Panic, Plan, Source, code,
    facts::{self, Recipe},
    literal::Form,
    sketch::{HoleKind, Part},
    source::Function,
    value::{DECIMAL, Shape, Value},
};
use crate::{
    build::{Builder, IsWanted},
    cache::CacheFile,
    campaign::Suite,
    error::Result,
    settings::Settings,
    workspace::Workspace,
};
use hosts::{Hosted, Hosts};
use mutest_core::{
    mutant::{Catalog, Digest, Id, Mutant},
    switch::trial::wire::{self, Attempt, Batch, Filling, Seen, Target, Trace},
};
use std::{
    cell::RefCell,
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    rc::Rc,
    time::{Duration, Instant},
};

/// Few enough to share among workers, and to write again after each hang.
const MOST_JOBS_PER_PROCESS: usize = 200;
/// A short list is shared too. Going by the number of workers would make the result rest on that.
const LEAST_PARTS: usize = 4;
const OPTIMISING_PER_SKETCH: Duration = Duration::from_millis(30);
const LONGEST_LEARNING: Duration = Duration::from_secs(600);
/// An input on which the original takes more steps would make a slow test.
const SEARCH_STEPS: u64 = 200_000;
/// Past this, an input with no huge number in it is taken to hang.
const THOROUGH_STEPS: u64 = 20_000_000;

pub struct Program<'a> {
    pub plan: &'a Plan,
    pub source: &'a Source,
    pub(super) launchers: Launchers,
    sketches: BTreeMap<usize, Hosted<'a>>,
    /// By sketch, the holes that have another type here than in the program that was built first.
    retyped: HashSet<(usize, usize)>,
    recipes: Vec<Recipe>,
    /// By the test that serves them, how long its last inputs took each.
    paces: RefCell<HashMap<usize, Duration>>,
}

/// What one input did.
#[derive(Clone, Debug)]
pub struct Run {
    pub outcome: Outcome,
    /// The keys of the sites that it reached.
    pub sites: Vec<u64>,
    /// The mutants that it tells from the original.
    pub kills: Vec<Id>,
    /// One for each of those.
    pub evidence: Vec<Kill>,
}

#[derive(Clone, Debug)]
pub struct Kill {
    pub id: Id,
    /// The positions of the facts that do not hold under it.
    pub facts: Vec<usize>,
    /// It ended its process in a way that takes long to see.
    pub is_slow: bool,
    /// It panics or hangs, perhaps before the last call, which then has nothing to do with it.
    pub may_be_in_steps: bool,
}

impl Kill {
    /// Whether a test could assert one of the facts that it breaks, among these of the original.
    pub fn is_readable(&self, facts: &[Fact]) -> bool {
        self.facts.iter().any(|&at| facts[at].is_readable())
    }
}

pub(super) struct Job {
    pub input: Input,
    /// Ascending positions of the mutants to try.
    pub mutants: Rc<Vec<u64>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Care {
    Types,
    /// A process leaves a mutant alone once so many inputs have shown it.
    Quick(u64),
    Thorough,
}

impl<'a> Program<'a> {
    /// It takes over the workspace's mirror.
    pub fn build(
        workspace: &Workspace,
        settings: &Settings,
        source: &'a Source,
        plan: &'a Plan,
        is_wanted: IsWanted,
    ) -> Result<Self> {
        Launchers::require_confinement()?;
        // What a second version lacks says nothing of the sketches, so only the first keeps its repairs.
        let cache =
            CacheFile::new(workspace.build_directory().join("repairs"), declarations(workspace, source));
        let mut known = plan.repairs.get().cloned().or_else(|| cache.read()).unwrap_or_default();
        let mut hosts = Hosts::new(plan, source, &known);
        let build = Builder::new(workspace, settings, is_wanted)?.with_additions(&mut hosts).build()?;
        workspace.frontend.cancellation.check()?;
        if plan.repairs.set(hosts.repairs()).is_ok() {
            known.extend(hosts.repairs());
            cache.write(&known, &workspace.frontend);
        }
        let sketches = hosts.in_build(&build);
        let launchers = Launchers::new(build, settings, &workspace.frontend)?;
        let mut program = Self {
            plan,
            source,
            launchers,
            sketches,
            retyped: HashSet::new(),
            recipes: Vec::new(),
            paces: RefCell::default(),
        };
        program.learn_types()?;
        program.recipes = program.learn_recipes()?;
        Ok(program)
    }

    pub fn catalogs(&self) -> &[Catalog] {
        &self.launchers.build.catalogs
    }

    pub fn sites_in(&self, function: &Function) -> impl Iterator<Item = u64> {
        let in_file = self.catalogs().iter().filter(|catalog| catalog.file == function.scope.file);
        let mutants = in_file.flat_map(|catalog| &catalog.mutants);
        mutants.filter(|it| function.lines.contains(&it.location.start.line)).map(|it| it.switching.site)
    }

    pub fn calls(&self) -> usize {
        self.sketches().map(|it| self.sketches[&it].guest.subjects()).sum()
    }

    /// Those that are searched with.
    pub(super) fn sketches(&self) -> impl Iterator<Item = usize> {
        self.sketches.keys().copied().filter(|it| !self.plan.makers.contains(it))
    }

    fn learn_types(&mut self) -> Result<()> {
        let job =
            |sketch| Job { input: Input { sketch, changes: Default::default() }, mutants: Rc::default() };
        let jobs = Vec::from_iter(self.sketches.keys().copied().map(job));
        let records = self.records(&jobs, &[], Care::Types, Instant::now() + LONGEST_LEARNING)?;
        for (Job { input, .. }, record) in jobs.iter().zip(records) {
            let (types, left_out) =
                (record.unwrap_or_default().types, &self.sketches[&input.sketch].guest.left_out);
            let holes = self.plan.sketch(input).holes.iter().enumerate();
            let mut types = types.iter();
            for (number, hole) in holes {
                let HoleKind::Literal(form) = &hole.kind else { continue };
                let shape = match (types.next(), form) {
                    _ if left_out.contains(&Part::Hole(number)) => continue,
                    (Some(_), Form::InMacro(_)) => Some(Shape::Float { name: DECIMAL.into() }),
                    (name, _) => name.and_then(|name| Shape::named(name)),
                };
                if shape.is_none_or(|shape| *hole.shape.get_or_init(|| shape.clone()) != shape) {
                    self.retyped.insert((input.sketch, number));
                }
            }
        }
        Ok(())
    }

    /// Whether all the code that an input needs compiles in this version.
    pub fn can_run(&self, input: &Input) -> bool {
        let Some(Hosted { guest, .. }) = self.sketches.get(&input.sketch) else { return false };
        let sketch = self.plan.sketch(input);
        sketch.active(&input.changes).into_iter().all(|key| {
            let (hole, value) = (sketch.hole(key), input.changes.get(&key));
            let number = key % super::sketch::TURN_OFFSET;
            let part = match hole.kind {
                HoleKind::Literal(_) => Part::Hole(number),
                _ => Part::Way(number, sketch.way(&input.changes, key)),
            };
            match (value, part) {
                (None, Part::Hole(_)) => true,
                (None, _) => !guest.left_out.contains(&part),
                (Some(value), Part::Hole(_)) => {
                    guest.function.offers.contains(&part)
                        && !self.retyped.contains(&(input.sketch, number))
                        && hole.shape.get().is_some_and(|shape| shape.holds(value))
                }
                (Some(_), _) => guest.function.offers.contains(&part),
            }
        })
    }

    /// Each input is repeated, so that only what is steady counts. It has no run if it cannot run in this
    /// version, or if the deadline or an interruption came first.
    pub fn run(&self, inputs: &[Input], mutants: &[&Mutant], deadline: Instant) -> Result<Vec<Option<Run>>> {
        let all = Vec::from_iter(0..mutants.len());
        self.run_each(&Vec::from_iter(inputs.iter().map(|it| (it.clone(), &*all))), mutants, true, deadline)
    }

    /// Each input with the positions of its own mutants. Unless it `is_thorough`, it is quicker, but some
    /// facts may not be steady, and a panic in a library has no place.
    pub fn run_each(
        &self,
        inputs: &[(Input, &[usize])],
        mutants: &[&Mutant],
        is_thorough: bool,
        deadline: Instant,
    ) -> Result<Vec<Option<Run>>> {
        let job = |(input, own): &(Input, &[usize])| {
            let own = BTreeSet::from_iter(own.iter().map(|&at| at as u64));
            Job { input: input.clone(), mutants: Rc::new(own.into_iter().collect()) }
        };
        let (jobs, care) = (
            Vec::from_iter(inputs.iter().map(job)),
            if is_thorough { Care::Thorough } else { Care::Quick(u64::MAX) },
        );
        let records = self.records(&jobs, mutants, care, deadline)?;
        Ok(jobs
            .iter()
            .zip(records)
            .map(|(job, record)| Some(self.read(&job.input, &record?, mutants)))
            .collect())
    }

    pub(super) fn records(
        &self,
        jobs: &[Job],
        mutants: &[&Mutant],
        care: Care,
        deadline: Instant,
    ) -> Result<Vec<Option<Record>>> {
        // The code of each input is parsed, so memory would grow for as long as the search goes on.
        code::forget_parsed();
        // The long limit on steps is only worth waiting for where no number is huge.
        let mut by_process = BTreeMap::<_, Vec<usize>>::new();
        for (at, Job { input, .. }) in
            jobs.iter().enumerate().filter(|(_, it)| care == Care::Types || self.can_run(&it.input))
        {
            let steps =
                if care == Care::Thorough && !input.is_huge() { THOROUGH_STEPS } else { SEARCH_STEPS };
            by_process.entry((self.sketches[&input.sketch].test, steps)).or_default().push(at);
        }
        let most = if care == Care::Thorough { MOST_JOBS_PER_PROCESS / 5 } else { MOST_JOBS_PER_PROCESS };
        let size = jobs.len().div_ceil(LEAST_PARTS).clamp(most / 10, most);
        let mut parts = Vec::new();
        for ((test, step_limit), all) in &by_process {
            for part in all.chunks(size) {
                let batch = self.batch(part.iter().map(|&at| &jobs[at]), mutants, care);
                parts.push((*test, part, Batch { step_limit: *step_limit, ..batch }));
            }
        }
        // The slowest start first, so that no worker is left alone with one at the end.
        let mut paces = self.paces.borrow_mut();
        parts.sort_by_key(|(test, part, _)| Reverse(paces.get(test).map(|pace| *pace * part.len() as u32)));
        let done = self.launchers.each(&parts, |launcher, (test, _, batch)| {
            let started = Instant::now();
            Ok((batch::run(launcher, *test, batch, deadline)?, started.elapsed()))
        })?;
        let mut records = Vec::from_iter(jobs.iter().map(|_| None));
        for ((test, part, _), (done, time)) in parts.iter().zip(done) {
            paces.insert(*test, time / part.len() as u32);
            part.iter().zip(done).for_each(|(&at, record)| records[at] = Some(record));
        }
        Ok(records)
    }

    fn batch<'j>(&self, jobs: impl Iterator<Item = &'j Job>, mutants: &[&Mutant], care: Care) -> Batch {
        let mut batch = Batch {
            targets: mutants.iter().map(|it| target(it)).collect(),
            enough_finds: if let Care::Quick(enough) = care { enough } else { u64::MAX },
            wants_types: care == Care::Types,
            is_thorough: care == Care::Thorough,
            ..Batch::default()
        };
        let mut last_set = None;
        for Job { input, mutants } in jobs {
            if last_set.replace(Rc::as_ptr(mutants)) != Some(Rc::as_ptr(mutants)) {
                batch.sets.push(mutants.to_vec());
            }
            let sketch = self.plan.sketch(input);
            let filling = |key: usize| {
                let mut bytes = Vec::new();
                sketch.value(&input.changes, key).write(&mut bytes);
                Filling { key: key as u64, bytes: bytes.into() }
            };
            // A hole with no filling reads as zero.
            let is_filled = |key: &usize| *sketch.value(&input.changes, *key) != Value::Integer(0);
            batch.attempts.push(Attempt {
                sketch: input.sketch as u64,
                input: sketch.active(&input.changes).into_iter().filter(is_filled).map(filling).collect(),
                set: batch.sets.len() as u64 - 1,
                first_target: 0,
            });
        }
        batch
    }

    pub(super) fn read(&self, input: &Input, record: &Record, mutants: &[&Mutant]) -> Run {
        let outcome = self.outcome(input, record);
        let kill = |mutant: u64, holds: &dyn Fn(&Fact) -> bool, is_slow, may_be_in_steps| {
            let broken = outcome.facts().iter().enumerate().filter(|(_, fact)| !holds(fact));
            Kill {
                id: mutants[mutant as usize].id,
                facts: broken.map(|(at, _)| at).collect(),
                is_slow,
                may_be_in_steps,
            }
        };
        let is_indirect = |panic: &wire::Panic| {
            !panic.is_in_subject || panic.places.first().is_some_and(|it| it.contains("__mutest_addition"))
        };
        let mut evidence = Vec::new();
        for (mutant, seen) in &record.differing {
            let others = self.facts(input, seen);
            let holds = |fact: &Fact| match (&fact.check, seen.panic.first()) {
                (Check::Panics(words), panic) => panic.is_some_and(|it| it.message.contains(words)),
                (_, panic) => panic.is_none() && fact.holds_among(&others),
            };
            let ends_panic = matches!(outcome, Outcome::Panic(_)) && seen.panic.is_empty();
            evidence.extend(
                Some(kill(*mutant, &holds, false, seen.panic.iter().any(is_indirect)))
                    .filter(|it| ends_panic || !it.facts.is_empty()),
            );
        }
        // With a huge number, a loop may only be long, and a plain build would finish it.
        if !input.is_huge() && !outcome.facts().is_empty() {
            let fatal = record.fatal.iter().filter(|(_, ending)| *ending != Ending::Void);
            evidence.extend(
                fatal.map(|(mutant, ending)| kill(*mutant, &|_| false, *ending != Ending::OutOfSteps, true)),
            );
        }
        let sites = record.original.as_ref().map(|(_, trace)| trace.sites.clone()).unwrap_or_default();
        Run { kills: evidence.iter().map(|it| it.id).collect(), evidence, sites, outcome }
    }

    fn facts(&self, input: &Input, seen: &Seen) -> Vec<Fact> {
        facts::of(seen, self.source, &self.recipes, &self.sketches[&input.sketch].place.scope)
    }

    fn outcome(&self, input: &Input, record: &Record) -> Outcome {
        let seen = match &record.original {
            None if record.ending == Some(Ending::OutOfSteps) && !input.is_huge() => return Outcome::Hang,
            None | Some((_, Trace { reads_machine: true, .. })) => return Outcome::Void,
            Some((seen, _)) => seen,
        };
        if record.repeats.iter().any(|it| it.panic.len() != seen.panic.len()) {
            return Outcome::Void;
        }
        if let Some(panic) = seen.panic.first() {
            let subject = panic.is_in_subject.then(|| self.plan.sketch(input).subject(input));
            let fact = subject.and_then(|it| facts::of_panic(&panic.message, &it, self.source));
            return Outcome::Panic(Panic { facts: Vec::from_iter(fact), ..self.located(panic) });
        }
        let repeats = Vec::from_iter(record.repeats.iter().map(|it| self.facts(input, it)));
        let mut facts = self.facts(input, seen);
        facts.retain(|fact| repeats.iter().all(|repeat| fact.holds_among(repeat)));
        Outcome::Value(facts)
    }

    fn located(&self, panic: &wire::Panic) -> Panic {
        let in_workspace = |place: &String| {
            let (path, line) = place.rsplit_once(':')?;
            let path = mutest_core::paths::with_slashes(path);
            let is_it = |file: &&str| {
                let folder = path.strip_suffix(*file);
                folder.is_some_and(|it| {
                    ["", "./"].contains(&it) || it.contains("/mirror/") && it.ends_with('/')
                })
            };
            let files = self.source.crates.iter().flat_map(|it| &it.files).map(|it| &*it.name);
            // A frame in a sketch ends the search, since its callers are not the code's.
            let file = if path.contains("__mutest_addition") {
                ""
            } else {
                files.filter(is_it).max_by_key(|it| it.len())?
            };
            Some((file.to_owned(), line.parse().ok()?))
        };
        let (file, line) = panic.places.iter().find_map(in_workspace).unwrap_or_default();
        Panic { message: panic.message.clone(), file, line, facts: Vec::new() }
    }

    /// Goes on with an optimised build, if that should take no longer than `most`. Gives how long it took.
    pub fn optimise(&self, most: Duration) -> Result<Duration> {
        let (started, suite) = (Instant::now(), &self.launchers.build.suite);
        let tests = Vec::from_iter(self.sketches.values().map(|it| it.test));
        let costs = tests.iter().filter_map(|&test| suite.speed(test).cost_of_optimising());
        let cost = costs.max().map(|cost| cost + OPTIMISING_PER_SKETCH * self.calls() as u32);
        if cost.is_some_and(|cost| cost <= most) && !self.launchers.frontend.cancellation.is_cancelled() {
            suite.optimise(&tests)?;
            tests.iter().for_each(|&test| suite.run_optimised(test, true));
        }
        Ok(started.elapsed())
    }
}

/// All that decides whether a sketch compiles. A function's body does not.
fn declarations(workspace: &Workspace, source: &Source) -> Digest {
    let lock = std::fs::read_to_string(workspace.root.join("Cargo.lock")).unwrap_or_default();
    let mut parts = vec![
        lock,
        format!("{:?}", (workspace.selection.cargo_arguments(), &workspace.toolchain.description)),
    ];
    for file in source.crates.iter().flat_map(|it| &it.files) {
        let bodies = Vec::from_iter(source.functions.iter().filter(|it| it.scope.file == file.name));
        let is_outside = |(number, _): &(u32, &str)| {
            !bodies.iter().any(|it| it.body_line < *number && number < it.lines.end())
        };
        parts.extend((1..).zip(file.text.lines()).filter(is_outside).map(|(_, line)| line.to_owned()));
    }
    Digest::of(parts)
}

fn target(mutant: &Mutant) -> Target {
    let switching = &mutant.switching;
    Target {
        site: switching.site,
        variant: switching.variant.into(),
        observed_site: switching.observed_at.0,
        observed_variant: switching.observed_at.1.into(),
        only_changes_value: switching.only_changes_value,
    }
}
