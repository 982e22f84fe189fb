//! The test process's side of `cargo mutest suggest`: runs a batch of inputs with mutants off and on.

mod input;
mod view;
pub mod wire;

pub use input::{Input, leak};
pub use view::{Subject, View};

use super::{
    record::Record,
    shared_memory::{SharedMemory, TRACING},
    state::{reload, select, shared},
};
use std::{
    any::type_name,
    collections::{HashMap, HashSet},
    fs::{self, File},
    io::Write,
    panic::{self, AssertUnwindSafe},
    path::Path,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::Duration,
};
use wire::{Attempt, Batch, Event, Reader, Seen, Target, Wire};

/// Names the file that holds the [`Batch`].
pub const BATCH_VARIABLE: &str = "__MUTEST_BATCH";
/// The file of [`Event`]s has the batch's name with this extension.
pub const EVENTS_EXTENSION: &str = "events";
/// An input on which the original takes more steps would make a slow test.
const ORIGINAL_STEPS: u64 = 200_000;
/// What a mutant may take beyond a multiple of the original's steps. The proof allows far more.
const SPARE_STEPS: u64 = 10_000;
/// The order of even a small hash map seldom stays the same so often.
const STEADY_RUNS: usize = 8;
/// Ends a run that hangs where no step is counted.
const PATIENCE: Duration = Duration::from_secs(1);

static RUNS: AtomicU64 = AtomicU64::new(0);

/// Some calls whose literals come from a [`Trial`], and which show it their result.
pub type Sketch = fn(&mut Trial);

/// One run of a sketch.
pub struct Trial<'a> {
    pub view: View,
    input: Reader<'a>,
    /// Collects the types of the literals, in a run that stops there.
    types: Option<Vec<String>>,
    seen: Seen,
}

impl Trial<'_> {
    /// The value to use in place of a literal, which is given so that its type is inferred as before.
    pub fn input<T: Input>(&mut self, _literal: T) -> T {
        self.types.iter_mut().for_each(|types| types.push(type_name::<T>().into()));
        T::read(&mut self.input)
    }

    pub fn wants_only_types(&self) -> bool {
        self.types.is_some()
    }
}

/// Does nothing unless `cargo mutest suggest` started the process.
pub fn serve(sketches: &[(u64, Sketch)]) {
    let Some(path) = std::env::var_os(BATCH_VARIABLE) else { return };
    let batch = Batch::read(&mut Reader(&fs::read(&path).expect("the batch was written")));
    let events = File::create(Path::new(&path).with_extension(EVENTS_EXTENSION)).expect("it is writable");
    reload();
    panic::set_hook(Box::new(|_| {}));
    std::thread::spawn(end_when_stuck);
    let mut server = Server {
        shared: shared().expect("the process has a shared"),
        finds: vec![0; batch.targets.len()],
        features: HashSet::new(),
        satisfied: None,
        batch: &batch,
        events,
    };
    let sketches: HashMap<_, _> = sketches.iter().copied().collect();
    for attempt in &batch.attempts {
        if server.satisfied != Some(attempt.set) {
            server.attempt(sketches[&attempt.sketch], attempt);
        }
        server.tell(Event::Done);
    }
}

fn end_when_stuck() {
    let mut last = u64::MAX;
    loop {
        std::thread::sleep(PATIENCE);
        if std::mem::replace(&mut last, RUNS.load(Relaxed)) == RUNS.load(Relaxed) {
            std::process::abort();
        }
    }
}

struct Server<'a> {
    shared: SharedMemory<'static>,
    batch: &'a Batch,
    events: File,
    /// By target, how many inputs have told it from the original.
    finds: Vec<u64>,
    features: HashSet<u64>,
    /// The last set of which an input told all targets from the original.
    satisfied: Option<u64>,
}

impl Server<'_> {
    fn attempt(&mut self, sketch: Sketch, attempt: &Attempt) {
        let Some(view) = View::ALL.get(attempt.view as usize).copied() else {
            let mut trial =
                Trial { view: View::Debug, input: Reader(&[]), types: Some(vec![]), seen: Seen::Nothing };
            sketch(&mut trial);
            return self.tell(Event::Types(trial.types.unwrap_or_default()));
        };
        let header = self.shared.header;
        let run = |step_limit| {
            RUNS.fetch_add(1, Relaxed);
            header.steps.set(0);
            header.step_limit.set(step_limit);
            let mut trial = Trial { view, input: Reader(&attempt.input), types: None, seen: Seen::Nothing };
            let finished = panic::catch_unwind(AssertUnwindSafe(|| sketch(&mut trial))).is_ok();
            select(None);
            if finished { trial.seen } else { Seen::Panic }
        };
        // SAFETY: it is only called between two runs of the sketch.
        let take_records = || unsafe { self.shared.take_records() };
        take_records();
        header.site.set(TRACING);
        reload();
        let original = run(ORIGINAL_STEPS);
        let (steps, records) = (header.steps.get(), HashMap::from_iter(take_records()));
        let targets = &self.batch.targets;
        let wanted = self.batch.sets[attempt.set as usize].iter().copied();
        let reached: Vec<_> = wanted.filter(|&it| records.contains_key(&targets[it as usize].site)).collect();
        let may_differ = |index: &u64| may_differ(&targets[*index as usize], &records);
        let infected: Vec<_> = reached.iter().copied().filter(may_differ).collect();
        let (features, operands) = self.news(attempt.sketch, &records);
        let seen = original.clone();
        self.tell(Event::Original { seen, steps, reached, infected: infected.clone(), features, operands });
        let (wants_all, all) = (self.batch.wants_all, self.batch.sets[attempt.set as usize].len());
        if !matches!(original, Seen::Value { .. }) || wants_all && infected.len() < all {
            return;
        }
        let mut repeats = STEADY_RUNS;
        for index in infected.into_iter().filter(|&index| index >= attempt.first_target) {
            if self.finds[index as usize] >= self.batch.enough_finds {
                continue;
            }
            let target = &targets[index as usize];
            self.tell(Event::MutantOn(index));
            select(Some((target.site, target.variant as u8)));
            let mutated = run(steps * 30 + SPARE_STEPS);
            match (original.differs_from(&mutated), wants_all) {
                (false, true) => return,
                (false, false) => continue,
                (true, _) => self.tell(Event::MutantOff),
            }
            if (0..std::mem::replace(&mut repeats, 1)).any(|_| run(ORIGINAL_STEPS) != original) {
                return self.tell(Event::Unsteady);
            }
            self.finds[index as usize] += 1;
            self.tell(Event::Differs(index));
        }
        self.satisfied = wants_all.then_some(attempt.set);
    }

    /// What the sites did that is new in this batch, and the operands that they had then.
    fn news(&mut self, sketch: u64, records: &HashMap<u64, Record>) -> (Vec<u64>, Vec<String>) {
        let (mut features, mut operands) = (Vec::new(), Vec::new());
        for (site, record) in records {
            let feature = (site ^ record.differs.rotate_left(7) ^ u64::from(record.ties > 0))
                .wrapping_mul(0x100_0000_01b3);
            if self.features.insert(feature ^ sketch) {
                features.push(feature);
                if self.batch.targets.iter().any(|target| target.observed_site == *site) {
                    let samples = record.left.values().iter().chain(record.right.values());
                    operands.extend(samples.map(ToString::to_string));
                }
            }
        }
        operands.sort();
        (features, operands)
    }

    /// Unbuffered, since the next run may end the process.
    fn tell(&mut self, event: Event) {
        self.events.write_all(&event.to_bytes()).expect("the events' file is writable");
    }
}

fn may_differ(target: &Target, records: &HashMap<u64, Record>) -> bool {
    let variant = target.observed_variant as u8;
    let record = records.get(&target.observed_site).filter(|_| target.only_changes_value);
    record.is_none_or(|record| record.differs_for(variant) || !record.saw_all_of(variant))
}
