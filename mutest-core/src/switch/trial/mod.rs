//! The test process's side of the search: runs a batch of inputs with mutants off and on.

mod input;
mod view;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod waits;
pub mod wire;
pub mod world;

pub use input::{Hole, Input, hole, leak, list, number_like, pick, read};
pub use view::{Subject, View};

use super::{
    record::{Record, Samples},
    shared_memory::{SharedMemory, TRACING},
    state::{reload, select, shared},
};
use std::{
    backtrace::Backtrace,
    collections::{HashMap, HashSet},
    env,
    fs::{self, File},
    io::Write,
    mem,
    panic::{self, PanicHookInfo},
    path::{Path, PathBuf},
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};
use wire::{Attempt, Batch, Event, Filling, Panic, Reader, Seen, Target, Trace, Wire};

/// Names the file that holds the [`Batch`].
pub const BATCH_VARIABLE: &str = "__MUTEST_BATCH";
/// The file of [`Event`]s has the batch's name with this extension.
pub const EVENTS_EXTENSION: &str = "events";
/// What a mutant may take beyond a multiple of the original's steps. The proof allows far more.
const SPARE_STEPS: u64 = 10_000;
const REPEATS: usize = 2;
/// The order of even a small hash map seldom stays the same so often.
const THOROUGH_REPEATS: usize = 10;
/// Ends a run that hangs where few steps are counted, as a task does that wakes now and then.
const PATIENCE: Duration = Duration::from_millis(700);
/// In a tenth of that time.
const BRISK_STEPS: u64 = 2_000;

static RUNS: AtomicU64 = AtomicU64::new(0);
static IS_IN_SUBJECT: AtomicBool = AtomicBool::new(false);
static WANTS_CALLERS: AtomicBool = AtomicBool::new(false);
static STATE: Mutex<State> = Mutex::new(State {
    input: Vec::new(),
    types: Some(Vec::new()),
    seen: Seen { type_name: String::new(), views: Vec::new(), is_too_long: false, panic: Vec::new() },
});

/// Some calls with holes, which show their result to a [`Subject`]. It takes no argument, so that it can
/// be a test function with the attribute that gives it its async runtime.
pub type Sketch = fn();

/// Of the present run.
struct State {
    input: Vec<Filling>,
    /// Collects the types of the literals, in a run that stops there.
    types: Option<Vec<String>>,
    seen: Seen,
}

fn state() -> MutexGuard<'static, State> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether a sketch that has declared its holes is to go on.
pub fn begin() -> bool {
    let has_input = state().types.is_none();
    world::watch(has_input);
    has_input
}

/// Comes before a sketch's last call.
pub fn end_steps() {
    IS_IN_SUBJECT.store(true, Relaxed);
}

/// Does nothing unless the search started the process.
pub fn serve(sketches: &[(u64, Sketch)]) {
    let Some(path) = env::var_os(BATCH_VARIABLE).map(PathBuf::from) else { return };
    let batch = Batch::read(&mut Reader(&fs::read(&path).expect("the batch was written")));
    reload();
    panic::set_hook(Box::new(note_panic));
    let mut server = Server {
        shared: shared().expect("the process has shared memory"),
        finds: vec![0; batch.targets.len()],
        observed_sites: batch.targets.iter().map(|target| target.observed_site).collect(),
        features: HashSet::new(),
        events: File::create(path.with_extension(EVENTS_EXTENSION)).expect("it is writable"),
        temporary: Some(env::temp_dir()).filter(|it| path.parent().is_some_and(|own| it.starts_with(own))),
        batch: &batch,
    };
    let header = server.shared.header;
    std::thread::spawn(|| end_when_stuck(|| header.steps.get()));
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    waits::begin_alone();
    let sketches: HashMap<_, _> = sketches.iter().copied().collect();
    for attempt in &batch.attempts {
        state().types = batch.wants_types.then(Vec::new);
        state().input.clone_from(&attempt.input);
        if batch.wants_types {
            server.run(sketches[&attempt.sketch], 0, batch.step_limit);
            let types = state().types.take();
            server.tell(Event::Types(types.unwrap_or_default()));
        } else {
            server.attempt(sketches[&attempt.sketch], attempt);
        }
        server.tell(Event::Done);
    }
}

fn note_panic(panic: &PanicHookInfo) {
    let payload = panic.payload();
    let message =
        payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(|it| &**it));
    let mut places = Vec::from_iter(panic.location().map(|at| format!("{}:{}", at.file(), at.line())));
    // The place of a panic in a library is of less use than that of its caller.
    if WANTS_CALLERS.load(Relaxed)
        && panic
            .location()
            .is_some_and(|at| !Path::new(at.file()).exists() || Path::new(at.file()).is_absolute())
    {
        let frames = Backtrace::force_capture().to_string();
        let callers = frames.lines().filter_map(|line| line.trim().strip_prefix("at ")?.rsplit_once(':'));
        places.extend(callers.map(|(place, _)| place.to_owned()));
    }
    let known = &mut state().seen.panic;
    if known.is_empty() {
        known.push(Panic {
            message: message.unwrap_or_default().into(),
            is_in_subject: IS_IN_SUBJECT.load(Relaxed),
            places,
        });
    }
}

fn end_when_stuck(steps: impl Fn() -> u64) {
    let (mut last, mut idle) = ((0, 0), 0);
    loop {
        std::thread::sleep(PATIENCE / 10);
        let (runs, taken) = (RUNS.load(Relaxed), steps());
        let (runs_before, taken_before) = mem::replace(&mut last, (runs, taken));
        idle = if runs == runs_before && taken.abs_diff(taken_before) < BRISK_STEPS { idle + 1 } else { 0 };
        if idle >= if WANTS_CALLERS.load(Relaxed) { 50 } else { 10 } {
            std::process::abort();
        }
    }
}

struct Server<'a> {
    shared: SharedMemory<'static>,
    batch: &'a Batch,
    events: File,
    /// The process's own temporary folder, which each run finds empty.
    temporary: Option<PathBuf>,
    /// By target, how many inputs have told it from the original.
    finds: Vec<u64>,
    observed_sites: HashSet<u64>,
    features: HashSet<u64>,
}

/// The runs of the original after its first.
#[derive(Default)]
struct Repeats {
    count: usize,
    /// What they gave besides the first result.
    others: Vec<Seen>,
}

impl Server<'_> {
    fn attempt(&mut self, sketch: Sketch, attempt: &Attempt) {
        let is_thorough = self.batch.is_thorough;
        let (original, trace) = self.trace(sketch, attempt);
        let (steps, infected) = (trace.steps, trace.infected.clone());
        self.tell(Event::Original(original.clone(), trace));
        // A sketch's own `unwrap` only shows that the input makes no sense.
        if original.panic.iter().flat_map(|it| it.places.first()).any(|it| it.contains("__mutest_addition"))
            && !is_thorough
        {
            return;
        }
        let mut repeats = Repeats::default();
        if is_thorough {
            self.repeat(sketch, &original, &mut repeats, THOROUGH_REPEATS);
        }
        for index in infected.into_iter().filter(|&index| index >= attempt.first_target) {
            if self.finds[index as usize] >= self.batch.enough_finds {
                continue;
            }
            let target = &self.batch.targets[index as usize];
            self.tell(Event::MutantOn(index));
            self.switch(target.site, target.variant);
            let mutated = self.run(sketch, 0, steps * 30 + SPARE_STEPS);
            if !original.differs_from(&mutated, &[]) {
                continue;
            }
            self.tell(Event::MutantOff);
            self.repeat(sketch, &original, &mut repeats, REPEATS);
            if original.differs_from(&mutated, &repeats.others) {
                // What rests on chance differs under many mutants, so each difference earns one more look.
                let count = THOROUGH_REPEATS.min(repeats.count + 1);
                self.repeat(sketch, &original, &mut repeats, count);
            }
            if original.differs_from(&mutated, &repeats.others) {
                self.finds[index as usize] += 1;
                self.tell(Event::Differs(index, mutated));
            }
        }
    }

    /// Also for the programs that a sketch starts.
    fn switch(&self, site: u64, variant: u64) {
        self.shared.header.site.set(site);
        self.shared.header.variant.set(variant);
        if site == TRACING { reload() } else { select(Some((site, variant as u8))) }
    }

    /// Switches any mutant off afterwards.
    fn run(&self, sketch: Sketch, repeat: usize, step_limit: u64) -> Seen {
        RUNS.fetch_add(1, Relaxed);
        self.shared.header.steps.set(0);
        self.shared.header.step_limit.set(step_limit);
        IS_IN_SUBJECT.store(false, Relaxed);
        world::prepare(repeat);
        let has_finished = panic::catch_unwind(sketch).is_ok();
        world::watch(false);
        self.switch(0, 0);
        for entry in self.temporary.iter().flat_map(fs::read_dir).flatten().flatten() {
            _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
        }
        let mut seen = mem::take(&mut state().seen);
        seen.panic.resize(usize::from(!has_finished), Panic::default());
        seen
    }

    fn trace(&mut self, sketch: Sketch, attempt: &Attempt) -> (Seen, Trace) {
        // SAFETY: it is only called between two runs of the sketch.
        let take_records = || unsafe { self.shared.take_records() };
        take_records();
        self.switch(TRACING, 0);
        WANTS_CALLERS.store(self.batch.is_thorough, Relaxed);
        let started = Instant::now();
        let seen = self.run(sketch, 0, self.batch.step_limit);
        let microseconds = started.elapsed().as_micros() as u64;
        WANTS_CALLERS.store(false, Relaxed);
        let records = HashMap::from_iter(take_records());
        let target = |index: &u64| &self.batch.targets[*index as usize];
        let wanted = self.batch.sets[attempt.set as usize].iter().copied();
        let reached = Vec::from_iter(wanted.filter(|it| records.contains_key(&target(it).site)));
        let differs = |index: &u64| value_may_differ(target(index), &records);
        let is_infected = |index: &u64| !target(index).only_changes_value || differs(index);
        let mut trace = Trace {
            steps: self.shared.header.steps.get(),
            microseconds,
            sites: records.keys().copied().collect(),
            states: reached.iter().map(|it| way_taken(&records[&target(it).site])).collect(),
            other_value: reached.iter().copied().filter(differs).collect(),
            infected: reached.iter().copied().filter(is_infected).collect(),
            reached,
            reads_machine: world::was_machine_read(),
            ..Trace::default()
        };
        self.add_news(attempt.sketch, !seen.panic.is_empty(), &records, &mut trace);
        (seen, trace)
    }

    /// Until there are so many in all.
    fn repeat(&mut self, sketch: Sketch, original: &Seen, repeats: &mut Repeats, count: usize) {
        while repeats.count < count {
            repeats.count += 1;
            let seen = self.run(sketch, repeats.count, self.batch.step_limit);
            if original.differs_from(&seen, &[]) && !repeats.others.contains(&seen) {
                self.tell(Event::Unsteady(seen.clone()));
                repeats.others.push(seen);
            }
        }
    }

    /// What the sites did that is new in this batch, and the operands that they had then.
    fn add_news(
        &mut self,
        sketch: u64,
        has_panicked: bool,
        records: &HashMap<u64, Record>,
        trace: &mut Trace,
    ) {
        for (site, record) in records {
            let is_observed = self.observed_sites.contains(site);
            let nearness = if is_observed { nearness(record) } else { u64::from(record.ties > 0) };
            let feature = (site ^ record.differs.rotate_left(7) ^ nearness).wrapping_mul(0x100_0000_01b3);
            // What a run that panics has done is still new in one that gives a value.
            let feature = if has_panicked { !feature } else { feature };
            if self.features.insert(feature ^ sketch) {
                trace.features.push(feature);
                if is_observed {
                    let samples = record.left.values().iter().chain(record.right.values());
                    trace.operands.extend(samples.map(ToString::to_string));
                }
            }
        }
        trace.operands.sort();
    }

    /// Unbuffered, since the next run may end the process.
    fn tell(&mut self, event: Event) {
        self.events.write_all(&event.to_bytes()).expect("the events' file is writable");
    }
}

/// How far apart two numbers at a site were at the least: exactly if it is little, or else in bits.
fn nearness(record: &Record) -> u64 {
    let numbers = |side: &Samples| {
        Vec::from_iter(side.values().iter().filter_map(|it| it.to_string().parse::<i128>().ok()))
    };
    let (left, right) = (numbers(&record.left), numbers(&record.right));
    match left.iter().flat_map(|a| right.iter().map(|b| a.abs_diff(*b))).min() {
        _ if record.ties > 0 => 1,
        Some(gap @ ..4) => 2 + gap as u64,
        Some(gap) => 6 + u64::from(gap.ilog2().min(24) / 2),
        None => 0,
    }
}

fn way_taken(record: &Record) -> u64 {
    record.differs ^ if record.unseen == 0 { 0 } else { record.results }
}

fn value_may_differ(target: &Target, records: &HashMap<u64, Record>) -> bool {
    let variant = target.observed_variant as u8;
    let record = records.get(&target.observed_site);
    record.is_none_or(|record| record.differs_for(variant) || !record.saw_all_of(variant))
}
