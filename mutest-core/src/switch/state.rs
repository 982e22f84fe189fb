//! Which mutant is on in this process.

use super::{
    call_log::LOGGING,
    code::Code,
    key::function_of,
    progress::Progress,
    record::Record,
    shared_memory::{Ending, Header, SharedMemory, TRACING, Word},
    system,
};
use std::{
    cell::Cell,
    fs::File,
    sync::atomic::{Ordering::SeqCst, fence},
};

pub const SHARED_MEMORY_VARIABLE: &str = "__MUTEST_SHARED_MEMORY";

/// Zero when nothing is hot. It starts as `TRACING`, so that the first site looks for shared memory.
static SITE: Word = Word::new(TRACING);
static VARIANT: Word = Word::new(0);
static SHARED_MEMORY: Word = Word::new(0);
/// Not zero while progress is watched, for which every comparison is hot.
static WATCHES_PROGRESS: Word = Word::new(0);
/// The site last found to have recorded enough, as the site of an endless loop soon has.
static FULL_SITE: Word = Word::new(0);
/// Sites that were found not to be hot, each in a place that its key gives. Two that share one cost only speed.
static COLD_SITES: [Word; COLD_PLACES] = [const { Word::new(0) }; COLD_PLACES];
const COLD_PLACES: usize = 1 << 14;

/// The one function that needs its instrumented body, or `EVERY_FUNCTION`.
static WAKING: Word = Word::new(EVERY_FUNCTION);
const EVERY_FUNCTION: u64 = u64::MAX;

/// Functions that have marked their entry and take their plain body, each in a place that its key gives.
/// The harness does without it, as one of its processes may serve many runs.
static PLAIN_FUNCTIONS: [Word; PLAIN_PLACES] = [const { Word::new(0) }; PLAIN_PLACES];
const PLAIN_PLACES: usize = 1 << 11;

/// [`wakes`] for a build that also runs ordinary tests, where it costs one comparison.
#[inline(always)]
pub fn awake(key: u64) -> bool {
    SITE.get() != 0 && wakes_or_counts(key)
}

/// Whether a function with two bodies must take the instrumented one. If not, this counts its call.
#[inline]
pub fn wakes(key: u64) -> bool {
    if plain_place(key).get() != key {
        return WAKING.get() == function_of(key) || wakes_or_stays_plain(key);
    }
    // SAFETY: a function gets its place only once there is shared memory, which is never unmapped.
    unsafe { &*(SHARED_MEMORY.get() as *const Header) }.count_step(Step::Call(key));
    false
}

#[inline(always)]
fn plain_place(key: u64) -> &'static Word {
    // SAFETY: as in `cold_place`.
    unsafe { &*(&raw const PLAIN_FUNCTIONS as *const Word).add(function_of(key) as usize % PLAIN_PLACES) }
}

#[cold]
#[inline(never)]
fn wakes_or_stays_plain(key: u64) -> bool {
    let wakes = wakes_or_counts(key);
    if !wakes && header().is_some() {
        plain_place(key).set(key);
    }
    wakes
}

#[cold]
#[inline(never)]
fn wakes_or_counts(key: u64) -> bool {
    let (waking, function) = (WAKING.get(), function_of(key));
    if waking == function {
        return true;
    }
    let Some(header) = header() else { return waking == EVERY_FUNCTION };
    if waking == EVERY_FUNCTION && !header.is_asleep(function) {
        return true;
    }
    header.count_call(key);
    false
}

pub(super) fn site() -> u64 {
    SITE.get()
}

pub(super) fn with_none_on<T>(work: impl FnOnce() -> T) -> T {
    let variant = VARIANT.get();
    VARIANT.set(0);
    let result = work();
    VARIANT.set(variant);
    result
}

/// One comparison, since a long test spends most of its time at sites that are not hot.
#[inline(always)]
pub fn hot(key: u64) -> bool {
    !is_cold(key) && is_hot_apart(key)
}

/// The first half of [`hot`]. A common site leaves the rest to one call of a function of its own, which
/// keeps its operands in registers and the optimised build small.
#[inline(always)]
pub(super) fn is_cold(key: u64) -> bool {
    cold_place(key).get() == key
}

#[inline(always)]
fn cold_place(key: u64) -> &'static Word {
    // SAFETY: the index is in bounds. Unoptimised, a check would cost more than the rest.
    unsafe { &*(&raw const COLD_SITES as *const Word).add((key >> 8) as usize & (COLD_PLACES - 1)) }
}

/// The second half of [`hot`].
#[inline(always)]
pub(super) fn is_hot(key: u64) -> bool {
    SITE.get() == key || traces_or_cools(key)
}

#[cold]
#[inline(never)]
fn is_hot_apart(key: u64) -> bool {
    is_hot(key)
}

#[inline(never)]
fn traces_or_cools(key: u64) -> bool {
    let site = SITE.get();
    if site == TRACING {
        match shared() {
            Some(shared) if shared.slot(key).is_some_and(|slot| !slot.is_full()) => return true,
            Some(_) => {}
            None => return attach() && hot(key),
        }
    }
    if WATCHES_PROGRESS.get() != 0 && Code::of(key).compares() {
        return true;
    }
    cold_place(key).set(key);
    // Either `switch_to` on another thread sees that, or this sees what it chose.
    fence(SeqCst);
    if site == key || SITE.get() != site {
        cold_place(key).set(0);
    }
    site == key
}

fn switch_to(site: u64, variant: u64) {
    VARIANT.set(variant);
    SITE.set(site);
    let is_watched = |shared: SharedMemory| shared.header.wakes_all.get() != 0 || LOGGING.get() != 0;
    let wakes_all = site == TRACING || shared().is_some_and(is_watched);
    WAKING.set(if wakes_all { EVERY_FUNCTION } else { function_of(site) });
    fence(SeqCst);
    let empty =
        |places: &[Word]| places.iter().filter(|place| place.get() != 0).for_each(|place| place.set(0));
    match site {
        TRACING => empty(&COLD_SITES),
        _ => cold_place(site).set(0),
    }
    if wakes_all { empty(&PLAIN_FUNCTIONS) } else { plain_place(site).set(0) }
}

/// Counts a turn of a loop.
#[inline]
pub fn step() {
    if let Some(header) = header() {
        header.count_step(Step::Turn);
    }
}

/// Counts a turn of the `for` loop that has this key.
#[inline]
pub fn turn(key: u64) {
    if let Some(header) = header() {
        header.count_step(Step::TurnOf(key));
    }
}

/// Stands around what a `for` loop runs over. Only a run that gives no verdict asks it for its length.
#[inline]
pub fn begin_loop<I: IntoIterator>(key: u64, items: I) -> I::IntoIter {
    let items = items.into_iter();
    if WATCHES_PROGRESS.get() != 0 {
        note_loop(key, items.size_hint().1);
    }
    items
}

#[cold]
#[inline(never)]
fn note_loop(key: u64, most_turns: Option<usize>) {
    if let Some((progress, step)) = watched_progress() {
        progress.begin_loop(key, most_turns, step);
    }
}

/// With the number of the present step.
#[inline(always)]
pub(super) fn watched_progress() -> Option<(&'static Progress, u64)> {
    header().filter(|_| WATCHES_PROGRESS.get() != 0).map(|header| (&header.progress, header.steps.get()))
}

#[inline(always)]
pub(super) fn step_into(key: u64) {
    if let Some(header) = header() {
        header.count_call(key);
    }
}

#[inline(always)]
fn header() -> Option<&'static Header> {
    // SAFETY: it is null or starts shared memory, which is never unmapped. Unoptimised, `as_ref` would be a call.
    unsafe { std::mem::transmute::<*const Header, Option<&Header>>(SHARED_MEMORY.get() as *const Header) }
}

#[derive(Clone, Copy)]
enum Step {
    Call(u64),
    Turn,
    TurnOf(u64),
}

impl Header {
    #[inline(always)]
    fn count_call(&self, key: u64) {
        self.mark_entered(key);
        self.count_step(Step::Call(key));
    }

    #[inline(always)]
    fn count_step(&self, step: Step) {
        let steps = self.steps.get().wrapping_add(1);
        self.steps.set(steps);
        if steps > self.step_limit.get() {
            self.pass_limit(step, steps);
        }
    }

    #[cold]
    #[inline(never)]
    fn pass_limit(&self, step: Step, steps: u64) {
        if steps > self.progress.length.get() {
            end(Ending::OutOfSteps);
        }
        match step {
            Step::Call(key) => self.progress.call(key, &raw const steps as usize, steps),
            Step::Turn => self.progress.turn(None, steps),
            Step::TurnOf(key) => self.progress.turn(Some(key), steps),
        }
    }
}

/// Takes up what the shared memory says now.
pub fn reload() {
    match shared() {
        Some(shared) => {
            FULL_SITE.set(0);
            WATCHES_PROGRESS.set(shared.header.progress.length.get());
            system::limit_file_size(shared.header.file_size_limit.get());
            LOGGING.set(shared.header.logs_calls.get());
            switch_to(shared.header.site.get(), shared.header.variant.get());
        }
        None => drop(attach()),
    }
}

/// Switches a mutant, given by site and variant, on or off in this process alone.
pub fn select(mutant: Option<(u64, u8)>) {
    let (site, variant) = mutant.unwrap_or((0, 0));
    switch_to(site, variant.into());
}

/// The variant that is on at this site, or zero.
#[inline(always)]
pub(super) fn chosen(key: u64) -> u8 {
    if SITE.get() == key { VARIANT.get() as u8 } else { 0 }
}

#[inline(always)]
pub(super) fn has_recorded_enough(key: u64) -> bool {
    FULL_SITE.get() == key
}

#[inline(always)]
pub(super) fn note(key: u64, change: impl FnOnce(&mut Record)) {
    if !has_recorded_enough(key) {
        record(key, change);
    }
}

#[inline(never)]
fn record(key: u64, change: impl FnOnce(&mut Record)) {
    if shared().is_some_and(|shared| shared.note(key, change)) {
        FULL_SITE.set(key);
    }
}

#[inline(always)]
pub(super) fn overflow_checks() -> bool {
    shared().map_or(cfg!(debug_assertions), |shared| shared.header.overflow_checks.get() != 0)
}

pub(super) fn raise(message: &'static str) -> ! {
    if let Some(shared) = shared() {
        shared.header.raised_panic.set(1);
    }
    std::panic::panic_any(message)
}

/// Leaves the process, because a panic would satisfy `#[should_panic]`.
#[cold]
pub(super) fn end(ending: Ending) -> ! {
    let Some(shared) = shared() else { panic!("this mutant cannot run: {ending:?}") };
    shared.end(ending);
    system::exit(86)
}

#[inline(always)]
pub fn shared() -> Option<SharedMemory<'static>> {
    let memory = SHARED_MEMORY.get();
    // SAFETY: only `attach` sets it, to shared memory that is never unmapped.
    if memory == 0 { None } else { Some(unsafe { SharedMemory::at(memory as *mut u8) }) }
}

#[cold]
fn attach() -> bool {
    // This allocates, and the allocator may itself be instrumented.
    thread_local!(static ATTACHING: Cell<bool> = const { Cell::new(false) });
    if ATTACHING.replace(true) {
        return false;
    }
    let open = |path| File::options().read(true).write(true).open(path).ok();
    let memory = system::variable(SHARED_MEMORY_VARIABLE).and_then(open).and_then(|file| system::map(&file));
    ATTACHING.set(false);
    let Some(memory) = memory else {
        SITE.set(0);
        return false;
    };
    // SAFETY: the campaign made the file with `SharedMemory::create`.
    system::limit_resources(unsafe { SharedMemory::at(memory) }.header.memory_limit.get());
    SHARED_MEMORY.set(memory as u64);
    reload();
    true
}
