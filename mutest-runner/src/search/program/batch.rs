//! Has test processes try many inputs each, and goes on after those that a run ends.

use super::launch::{Ending, Launcher, Surroundings};
use crate::error::{Context, Result};
use mutest_core::switch::trial::{
    EVENTS_EXTENSION,
    wire::{Attempt, Batch, Event, Reader, Seen, Trace, Wire},
};
use std::{fs, time::Instant};

/// What became of one attempt.
#[derive(Default)]
pub struct Record {
    pub types: Vec<String>,
    /// Absent if the original ended its process.
    pub original: Option<(Seen, Trace)>,
    pub ending: Option<Ending>,
    /// What else the original gave when it was repeated.
    pub repeats: Vec<Seen>,
    /// The targets that gave something else.
    pub differing: Vec<(u64, Seen)>,
    /// Those that ended their process.
    pub fatal: Vec<(u64, Ending)>,
}

/// Runs a batch in the test that serves its sketches. The records stop short if time runs out.
pub fn run(launcher: &Launcher, test: usize, batch: &Batch, deadline: Instant) -> Result<Vec<Record>> {
    if let Some(records) = run_within_bounds(launcher, test, batch.clone(), deadline)? {
        return Ok(records);
    }
    // The sandbox does not tell which attempt reached out.
    let part = |attempts: &[Attempt]| Batch { attempts: attempts.into(), ..batch.clone() };
    match &batch.attempts[..] {
        [only] if batch.sets[only.set as usize].is_empty() => {
            Ok(vec![Record { ending: Some(Ending::ReachedOut), ..Record::default() }])
        }
        [_] => run(
            launcher,
            test,
            &Batch { sets: vec![Vec::new(); batch.sets.len()], ..batch.clone() },
            deadline,
        ),
        attempts => {
            let (first, second) = attempts.split_at(attempts.len() / 2);
            let mut records = run(launcher, test, &part(first), deadline)?;
            if records.len() == first.len() {
                records.extend(run(launcher, test, &part(second), deadline)?);
            }
            Ok(records)
        }
    }
}

/// `None` if a process tried to write or connect outside its sandbox.
fn run_within_bounds(
    launcher: &Launcher,
    test: usize,
    mut batch: Batch,
    deadline: Instant,
) -> Result<Option<Vec<Record>>> {
    let (mut done, mut present) = (Vec::new(), Record::default());
    let file = launcher.folder().join("batch");
    while !batch.attempts.is_empty() {
        _ = fs::remove_file(file.with_extension(EVENTS_EXTENSION));
        fs::write(&file, batch.to_bytes()).context("write the inputs to try")?;
        let ending = launcher.run(test, None, Surroundings::Batch(&file), deadline)?;
        if ending == Ending::ReachedOut {
            return Ok(None);
        }
        let bytes = fs::read(file.with_extension(EVENTS_EXTENSION)).unwrap_or_default();
        let (mut events, mut mutant_on, before) = (Reader(&bytes), None, done.len());
        while !events.0.is_empty() {
            let event = Event::read(&mut events);
            mutant_on = if let Event::MutantOn(mutant) = event { Some(mutant) } else { None };
            match event {
                Event::Types(types) => present.types = types,
                Event::Original(seen, trace) => present.original = present.original.or(Some((seen, trace))),
                Event::Unsteady(seen) => present.repeats.push(seen),
                Event::Differs(mutant, seen) => present.differing.push((mutant, seen)),
                Event::Done => done.push(std::mem::take(&mut present)),
                Event::MutantOn(_) | Event::MutantOff => {}
            }
        }
        batch.attempts.drain(..done.len() - before);
        match (ending, mutant_on, batch.attempts.first_mut()) {
            (Ending::Stopped, ..) | (.., None) => break,
            (_, Some(mutant), Some(attempt)) => {
                attempt.first_target = mutant + 1;
                present.fatal.push((mutant, ending));
                // A crash may have taken a second, and each new process costs as much as many runs.
                if ending != Ending::OutOfSteps || batch.enough_finds < u64::MAX {
                    batch.sets.iter_mut().for_each(|set| set.retain(|&it| it != mutant));
                }
            }
            (_, None, Some(_)) => {
                batch.attempts.remove(0);
                let is_unsteady = std::mem::take(&mut present).original.is_some();
                done.push(Record {
                    ending: Some(if is_unsteady { Ending::Void } else { ending }),
                    ..Record::default()
                });
            }
        }
    }
    Ok(Some(done))
}
