//! Has test processes try many inputs each, and goes on after those that a run ends.

use crate::{
    build::Build,
    campaign::Suite,
    error::{Context, Result},
    suggest::{
        launch::{Ending, Launcher, Launchers},
        value::Value,
    },
};
use mutest_core::switch::trial::{
    BATCH_VARIABLE, EVENTS_EXTENSION, View,
    wire::{Attempt, Batch, Event, Reader, Seen, Target, Wire},
};
use std::{
    collections::BTreeMap,
    fs,
    sync::Arc,
    time::{Duration, Instant},
};

/// Few enough to share among workers, and to write again after each hang.
const JOBS_PER_PROCESS: usize = 200;
/// A crash may have taken a second, so a mutant gets few of them.
const MOST_CRASHES: u32 = 2;
const OPTIMISING_PER_SKETCH: Duration = Duration::from_millis(30);

#[derive(Clone)]
pub struct Job {
    pub sketch: usize,
    /// With none, the job asks for the types of the sketch's holes.
    pub view: Option<View>,
    pub input: Vec<Value>,
    /// Ascending indices of the mutants to try.
    pub mutants: Arc<Vec<u64>>,
}

#[derive(Default)]
pub struct JobResult {
    pub types: Vec<String>,
    /// What the original gave. Nothing if it hung, crashed or differed from itself.
    pub seen: Option<Seen>,
    pub steps: u64,
    pub reached: Vec<u64>,
    pub infected: Vec<u64>,
    pub features: Vec<u64>,
    pub operands: Vec<String>,
    /// The mutants that gave something else, or did not finish.
    pub kills: Vec<u64>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Aim {
    /// This many inputs for each mutant.
    Finds(u64),
    /// All that each input kills.
    EveryKill,
    /// Of the jobs in a row that share their mutants, the first that kills them all.
    FirstToKillAll,
}

pub struct Runner<'a> {
    pub launchers: &'a Launchers<'a>,
    pub targets: Vec<Target>,
    /// By sketch, the test that serves it.
    pub hosts: BTreeMap<usize, usize>,
}

impl Runner<'_> {
    /// Goes on with an optimised build, if that should take no longer than `most`. Gives how long it took.
    pub fn optimise(&self, Build { suite, .. }: &Build, most: Duration) -> Result<Duration> {
        let started = Instant::now();
        let tests = Vec::from_iter(self.hosts.values().copied());
        let costs = tests.iter().filter_map(|&test| suite.speed(test).cost_of_optimising());
        let cost = costs.max().map(|cost| cost + OPTIMISING_PER_SKETCH * tests.len() as u32);
        if cost.is_some_and(|cost| cost <= most) && !self.launchers.frontend.cancellation.is_cancelled() {
            suite.optimise(&tests)?;
            tests.iter().for_each(|&test| suite.run_optimised(test, true));
        }
        Ok(started.elapsed())
    }

    /// A job has no outcome if the deadline or an interruption came first.
    pub fn run(&self, jobs: &[Job], aim: Aim, deadline: Instant) -> Result<Vec<Option<JobResult>>> {
        let mut by_host = BTreeMap::<_, Vec<usize>>::new();
        (0..jobs.len()).for_each(|job| by_host.entry(self.hosts[&jobs[job].sketch]).or_default().push(job));
        let parts = Vec::from_iter(by_host.values().flat_map(|all| all.chunks(JOBS_PER_PROCESS)));
        let done = self.launchers.each(&parts, |launcher, part| {
            self.run_part(launcher, &Vec::from_iter(part.iter().map(|&job| &jobs[job])), aim, deadline)
        })?;
        let mut outcomes = Vec::from_iter(jobs.iter().map(|_| None));
        parts
            .iter()
            .zip(done)
            .flat_map(|(part, done)| part.iter().zip(done))
            .for_each(|(&job, it)| outcomes[job] = Some(it));
        Ok(outcomes)
    }

    fn run_part(
        &self,
        launcher: &Launcher,
        jobs: &[&Job],
        aim: Aim,
        deadline: Instant,
    ) -> Result<Vec<JobResult>> {
        let mut batch = self.batch(jobs, aim);
        let (mut done, mut present) = (Vec::new(), JobResult::default());
        let (mut finds, mut crashes) = (vec![0; self.targets.len()], vec![0; self.targets.len()]);
        let file = launcher.folder().join("batch");
        while done.len() < jobs.len() && Instant::now() < deadline {
            _ = fs::remove_file(file.with_extension(EVENTS_EXTENSION));
            fs::write(&file, batch.to_bytes()).context("write the inputs to try")?;
            let ending =
                launcher.run(self.hosts[&jobs[0].sketch], None, &[(BATCH_VARIABLE, &file)], deadline)?;
            let bytes = fs::read(file.with_extension(EVENTS_EXTENSION)).unwrap_or_default();
            let (mut events, mut mutant_on, before) = (Reader(&bytes), None, done.len());
            while !events.0.is_empty() {
                let event = Event::read(&mut events);
                mutant_on = if let Event::MutantOn(mutant) = event { Some(mutant) } else { None };
                match event {
                    Event::Types(types) => present.types = types,
                    Event::Original { seen, steps, reached, infected, features, operands } => {
                        present = JobResult {
                            seen: Some(seen),
                            steps,
                            reached,
                            infected,
                            features,
                            operands,
                            ..present
                        };
                    }
                    Event::Differs(mutant) => {
                        finds[mutant as usize] += 1;
                        present.kills.push(mutant);
                    }
                    Event::Unsteady => present = JobResult::default(),
                    Event::Done => done.push(std::mem::take(&mut present)),
                    Event::MutantOn(_) | Event::MutantOff => {}
                }
            }
            batch.attempts.drain(..done.len() - before);
            match (ending, mutant_on, batch.attempts.first_mut()) {
                (Ending::Stopped, ..) | (.., None) => break,
                (_, Some(mutant), Some(attempt)) => {
                    attempt.first_target = mutant + 1;
                    // With a huge number, a loop may only be long, and a plain build would finish it.
                    let is_sure =
                        ending != Ending::Void && !jobs[done.len()].input.iter().any(Value::is_huge);
                    present.kills.extend(is_sure.then_some(mutant));
                    finds[mutant as usize] += 1;
                    crashes[mutant as usize] +=
                        u32::from(ending != Ending::OutOfSteps && aim != Aim::FirstToKillAll);
                    let is_wanted = |&it: &u64| {
                        finds[it as usize] < batch.enough_finds && crashes[it as usize] < MOST_CRASHES
                    };
                    batch.sets.iter_mut().for_each(|set| set.retain(is_wanted));
                }
                (_, None, Some(_)) => {
                    batch.attempts.remove(0);
                    present = JobResult::default();
                    done.push(JobResult::default());
                }
            }
        }
        Ok(done)
    }

    fn batch(&self, jobs: &[&Job], aim: Aim) -> Batch {
        let mut sets: Vec<Arc<Vec<u64>>> = Vec::new();
        let mut attempt = |job: &&Job| {
            if !sets.last().is_some_and(|last| Arc::ptr_eq(last, &job.mutants)) {
                sets.push(job.mutants.clone());
            }
            let mut input = Vec::new();
            job.input.iter().for_each(|value| value.write(&mut input));
            let view = job.view.map_or(u64::MAX, |view| view as u64);
            Attempt {
                sketch: job.sketch as u64,
                view,
                input: input.into(),
                set: sets.len() as u64 - 1,
                first_target: 0,
            }
        };
        let attempts = jobs.iter().map(&mut attempt).collect();
        Batch {
            targets: self.targets.clone(),
            sets: sets.iter().map(|set| set.to_vec()).collect(),
            enough_finds: if let Aim::Finds(enough) = aim { enough } else { u64::MAX },
            wants_all: aim == Aim::FirstToKillAll,
            attempts,
        }
    }
}
