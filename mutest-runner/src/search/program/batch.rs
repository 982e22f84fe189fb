//! Has test processes try many inputs each, and goes on after those that a run ends.

use super::launch::{Ending, Launcher, Surroundings};
use crate::error::{Context, Result};
use mutest_core::switch::trial::{
    EVENTS_EXTENSION,
    wire::{Attempt, Batch, Event, Reader, Seen, Trace, Wire},
};
use std::{
    collections::HashMap,
    fs,
    time::{Duration, Instant},
};

/// Once so many inputs of a sketch have reached out of the sandbox, the rest of them in a batch are not run.
const MOST_OUTSIDERS: u32 = 2;
/// A process that was silent for so long before it ended is not worth waiting for again.
const SHORTEST_STALL: Duration = Duration::from_millis(600);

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
    let (mut records, mut outsiders) = (Vec::new(), HashMap::<u64, u32>::new());
    let mut size = batch.attempts.len();
    // The sandbox does not tell which attempt reached out, so then fewer are run at a time.
    while let Some(next) = batch.attempts.get(records.len()) {
        let is_given_up =
            |it: &Attempt| outsiders.get(&it.sketch).is_some_and(|count| *count >= MOST_OUTSIDERS);
        if is_given_up(next) {
            records.push(Record { ending: Some(Ending::Void), ..Record::default() });
            continue;
        }
        let attempts = batch.attempts[records.len()..].iter().take(size).take_while(|it| !is_given_up(it));
        let mut part = Batch { attempts: attempts.cloned().collect(), ..batch.clone() };
        let (count, mut done) =
            (part.attempts.len(), run_within_bounds(launcher, test, part.clone(), deadline)?);
        if done.is_none() && count == 1 && !part.sets[next.set as usize].is_empty() {
            part.sets.iter_mut().for_each(Vec::clear);
            done = run_within_bounds(launcher, test, part, deadline)?;
        }
        match done {
            Some(done) if done.len() < count => return Ok(records.into_iter().chain(done).collect()),
            Some(done) => {
                records.extend(done);
                size = (size * 2).min(batch.attempts.len());
            }
            None if count > 1 => size = count.div_ceil(8),
            None => {
                *outsiders.entry(next.sketch).or_default() += 1;
                records.push(Record { ending: Some(Ending::ReachedOut), ..Record::default() });
            }
        }
    }
    Ok(records)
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
    let events = file.with_extension(EVENTS_EXTENSION);
    while !batch.attempts.is_empty() {
        _ = fs::remove_file(&events);
        fs::write(&file, batch.to_bytes()).context("write the inputs to try")?;
        let ending = launcher.run(test, None, Surroundings::Batch(&file), deadline)?;
        let last_event = fs::metadata(&events).and_then(|it| it.modified());
        let has_stalled = last_event.is_ok_and(|at| at.elapsed().is_ok_and(|it| it > SHORTEST_STALL));
        let has_crashed = ending == Ending::Failed && !has_stalled;
        if ending == Ending::ReachedOut {
            return Ok(None);
        }
        let bytes = fs::read(&events).unwrap_or_default();
        let (before, last) = (done.len(), read_events(&bytes, &mut present, &mut done));
        batch.attempts.drain(..done.len() - before);
        let Some(attempt) = batch.attempts.first_mut().filter(|_| ending != Ending::Stopped) else { break };
        match last.mutant {
            // An earlier mutant may have damaged the memory, so what crashed is run again without it.
            _ if has_crashed && last.follows_other_mutant => {
                attempt.first_target = last.mutant.unwrap_or(attempt.first_target);
            }
            Some(mutant) if last.is_on => {
                attempt.first_target = mutant + 1;
                present.fatal.push((mutant, ending));
                // A crash may have taken a second, and each new process costs as much as many runs.
                if ending != Ending::OutOfSteps || batch.enough_finds < u64::MAX {
                    batch.sets.iter_mut().for_each(|set| set.retain(|&it| it != mutant));
                }
            }
            // No test could count on a crash that comes after the mutant's run.
            Some(mutant) if has_crashed => {
                attempt.first_target = mutant + 1;
                batch.sets.iter_mut().for_each(|set| set.retain(|&it| it != mutant));
            }
            _ => {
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

/// What a process was doing when it ended.
#[derive(Default)]
struct LastRun {
    /// The last that it tried on the attempt that it did not finish.
    mutant: Option<u64>,
    is_on: bool,
    follows_other_mutant: bool,
}

/// Adds to the record of the `present` attempt, and moves each that is finished to `done`.
fn read_events(bytes: &[u8], present: &mut Record, done: &mut Vec<Record>) -> LastRun {
    let (mut events, mut last) = (Reader(bytes), LastRun::default());
    while !events.0.is_empty() {
        let event = Event::read(&mut events);
        last.is_on = matches!(event, Event::MutantOn(_));
        match event {
            Event::Types(types) => present.types = types,
            Event::Original(seen, trace) => _ = present.original.get_or_insert((seen, trace)),
            Event::Unsteady(seen) => present.repeats.push(seen),
            Event::Differs(mutant, seen) => present.differing.push((mutant, seen)),
            Event::MutantOn(mutant) => last.follows_other_mutant |= last.mutant.replace(mutant).is_some(),
            Event::MutantOff => {}
            Event::Done => {
                last.follows_other_mutant |= last.mutant.take().is_some();
                done.push(std::mem::take(present));
            }
        }
    }
    last
}
