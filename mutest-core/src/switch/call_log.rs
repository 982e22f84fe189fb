//! Logs what calls return and do: the outermost ones, which a test makes, and those of the mutant's
//! function. Only the runs that explain a survivor do this, since it calls users' `Debug`.

use super::{
    branches::enter,
    key::function_of,
    record::Sample,
    scalar::{Operand, Scalar, discriminant_of, operand, variant_of},
    shared_memory::{Ending, Word},
    show::{Show, Text},
    state::{self, shared},
    trusted::Trusted,
    values::note_returned,
};
use std::{
    any::type_name,
    cell::{Cell, RefCell},
    fmt::Arguments,
    marker::PhantomData,
    mem::{self, ManuallyDrop},
    panic::{AssertUnwindSafe, catch_unwind},
    sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed},
};

/// Of each of the two kinds.
const MOST_CALLS: u32 = 500;
const END_OF_FIELD: &str = "\x1f";
const END_OF_CALL: &str = "\x1e";

/// One while this run logs calls.
pub(super) static LOGGING: Word = Word::new(0);

/// One call as the log has it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Logged {
    pub is_outermost: bool,
    pub is_mutants_function: bool,
    pub is_async: bool,
    pub function: String,
    pub arguments: String,
    /// Empty where it returns nothing, or its result cannot be seen.
    pub result: String,
    /// Its first `&mut` parameter, and what that held afterwards.
    pub changed: String,
    pub effect: String,
    /// Nothing of its result and of that parameter went unseen.
    pub is_whole: bool,
}

impl Logged {
    /// Stands for a function's name where the result is what a program printed.
    pub const PRINTING: &str = "print!";
    /// A result of which no more is known.
    pub const SOME_ERROR: &str = "Err(..)";

    /// The calls in the order in which they ended, and whether those are all.
    pub fn read(log: &str) -> (Vec<Self>, bool) {
        let read = |entry: &str| {
            let fields: Vec<_> = entry.split(END_OF_FIELD).map(String::from).collect();
            let [flags, function, arguments, result, changed, effect] = fields.try_into().ok()?;
            let [is_outermost, is_mutants_function, is_whole, is_async] =
                ['o', 'm', 'w', 'a'].map(|flag| flags.contains(flag));
            Some(Self {
                is_outermost,
                is_mutants_function,
                is_async,
                function,
                arguments,
                result,
                changed,
                effect,
                is_whole,
            })
        };
        let entries: Vec<_> = log.split_terminator(END_OF_CALL).map(read).collect();
        let is_complete = entries.iter().all(Option::is_some);
        (entries.into_iter().flatten().collect(), is_complete)
    }

    pub fn entry(&self) -> String {
        let flags = [
            (self.is_outermost, 'o'),
            (self.is_mutants_function, 'm'),
            (self.is_whole, 'w'),
            (self.is_async, 'a'),
        ];
        let flags: String = flags.iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| flag).collect();
        [&*flags, &self.function, &self.arguments, &self.result, &self.changed, &self.effect]
            .join(END_OF_FIELD)
            + END_OF_CALL
    }
}

/// A place and the way to show it, with their type forgotten.
#[derive(Clone, Copy)]
struct Erased {
    place: [*const u8; 2],
    show: *const (),
    restore: unsafe fn(Self, &mut Text),
}

impl Erased {
    fn new<T: ?Sized>(place: Option<*const T>, show: Show<T>) -> Self {
        unsafe fn restore<T: ?Sized>(erased: Erased, text: &mut Text) {
            // SAFETY: `new` stored these types, and the caller knows the place to be live.
            unsafe {
                let place: *const T = mem::transmute_copy(&erased.place);
                mem::transmute::<*const (), Show<T>>(erased.show)(&*place, text)
            }
        }
        let mut erased =
            Self { place: [std::ptr::null(); 2], show: show as *const (), restore: restore::<T> };
        if let Some(place) = place {
            // SAFETY: a pointer is at most two words.
            unsafe { erased.place.as_mut_ptr().cast::<*const T>().write(place) };
        }
        erased
    }

    /// With the mutant off, as `Debug` may run the mutated code.
    unsafe fn text(self) -> Text {
        let mut text = Text::default();
        // SAFETY: by the caller's knowledge.
        let show = AssertUnwindSafe(|| unsafe { (self.restore)(self, &mut text) });
        if state::with_none_on(|| catch_unwind(show)).is_ok() {
            text
        } else {
            Text { text: String::new(), is_partial: true }
        }
    }
}

struct Frame {
    call: Logged,
    /// What tells it from the others. Those of `async` functions end in any order.
    number: u64,
    /// Until it has been seen.
    result: Option<Erased>,
    effect: Option<Erased>,
}

#[derive(Default)]
struct Thread {
    depth: u32,
    frames: Vec<Frame>,
    /// How many outermost calls it has logged, and how many others.
    logged: [u32; 2],
    calls_of_mutants_function: u32,
}

thread_local! {
    /// It is borrowed while the log is at work, which hides the calls that `Debug` and the allocator make.
    static THREAD: ManuallyDrop<RefCell<Thread>> =
        const { ManuallyDrop::new(RefCell::new(Thread { depth: 0, frames: Vec::new(), logged: [0; 2], calls_of_mutants_function: 0 })) };
    static OWNS_LOG: Cell<bool> = const { Cell::new(false) };
}

/// The calls of `async` functions that have begun and not ended. One may end on another thread.
static WAITING_CALLS: AtomicU32 = AtomicU32::new(0);
static LAST_FRAME: AtomicU64 = AtomicU64::new(0);

fn on_thread<T>(work: impl FnOnce(&mut Thread) -> T) -> Option<T> {
    THREAD.with(|thread| thread.try_borrow_mut().ok().map(|mut thread| work(&mut thread)))
}

/// One call of a function that returns `T`, from its entry to its end.
pub struct Call<T> {
    pub entry: CallEntry,
    result: PhantomData<fn(T) -> T>,
}

pub struct CallEntry {
    /// The number of the body's replacement, or zero.
    pub variant: u8,
    pub is_logged: bool,
    is_counted: bool,
    is_async: bool,
    frame: u64,
}

#[inline(always)]
pub fn call<T>(Trusted(key): Trusted) -> Call<T> {
    Call { entry: begin(key, false), result: PhantomData }
}

#[inline(always)]
pub fn async_call<T>(Trusted(key): Trusted) -> Call<T> {
    Call { entry: begin(key, true), result: PhantomData }
}

#[inline]
fn begin(key: u64, is_async: bool) -> CallEntry {
    let mut entry =
        CallEntry { variant: enter(key), is_logged: false, is_counted: false, is_async, frame: 0 };
    if LOGGING.get() != 0 {
        entry.begin_logged(function_of(key) == function_of(state::site()));
    }
    entry
}

impl Thread {
    /// The number of the call's frame, if it is to be logged.
    fn begin(&mut self, is_outermost: bool, is_mutants_function: bool) -> Option<u64> {
        if !is_outermost && !is_mutants_function {
            return None;
        }
        self.calls_of_mutants_function =
            self.calls_of_mutants_function.saturating_add(is_mutants_function.into());
        let logged = &mut self.logged[usize::from(!is_outermost)];
        *logged = logged.saturating_add(1);
        if *logged == MOST_CALLS + 1 {
            write(END_OF_CALL);
        }
        if *logged > MOST_CALLS {
            // The rest of the test would add nothing to the log.
            if is_outermost && self.calls_of_mutants_function > MOST_CALLS {
                state::end(Ending::OutOfSteps);
            }
            return None;
        }
        let call = Logged { is_outermost, is_mutants_function, is_whole: true, ..Logged::default() };
        let number = LAST_FRAME.fetch_add(1, Relaxed) + 1;
        self.frames.push(Frame { call, number, result: None, effect: None });
        Some(number)
    }
}

impl<T> Call<T> {
    pub fn result(&self, show: Show<T>) {
        self.entry.expect_result(Erased::new(None, show));
    }

    /// Passes on what the function returns.
    #[inline]
    pub fn returned(&self, key: u64, value: T) -> T {
        if self.entry.is_logged {
            self.entry.see_result((&raw const value).cast());
        }
        note_returned(key, value)
    }
}

/// Passes on the operand of a `?`.
#[inline]
pub fn tried<T>(value: T, entry: &CallEntry) -> T {
    if entry.is_logged {
        entry.see_tried(variant_of(type_name::<T>(), discriminant_of(&value)));
    }
    value
}

/// Passes on what a program prints, which is the result that a test of the program sees.
#[inline]
pub fn printed(text: Arguments<'_>) -> Arguments<'_> {
    if LOGGING.get() != 0 {
        log_printed(text);
    }
    text
}

#[cold]
#[inline(never)]
fn log_printed(printed: Arguments<'_>) {
    on_thread(|_| {
        let mut text = Text::default();
        text.put(&printed.to_string().escape_debug().to_string());
        let (function, is_whole) = (Logged::PRINTING.into(), !text.is_partial);
        write(
            &Logged { is_outermost: true, function, result: text.text, is_whole, ..Logged::default() }
                .entry(),
        );
    });
}

impl CallEntry {
    #[cold]
    #[inline(never)]
    fn begin_logged(&mut self, is_mutants_function: bool) {
        // The first thread to make a call is the test's own.
        OWNS_LOG.set(OWNS_LOG.get() || shared().is_some_and(|shared| shared.claim_log()));
        let is_async = self.is_async;
        let begin = |thread: &mut Thread| {
            let is_outermost = thread.depth == 0 && WAITING_CALLS.load(Relaxed) == 0;
            WAITING_CALLS.fetch_add(is_async.into(), Relaxed);
            thread.depth += u32::from(!is_async);
            thread.begin(is_outermost, is_mutants_function)
        };
        if let Some(frame) = OWNS_LOG.get().then(|| on_thread(begin)).flatten() {
            (self.is_counted, self.is_logged, self.frame) = (true, frame.is_some(), frame.unwrap_or(0));
        }
    }

    fn on_frame(&self, work: impl FnOnce(&mut Frame)) {
        on_thread(|thread| thread.frames.iter_mut().rfind(|frame| frame.number == self.frame).map(work));
    }

    /// `is_whole` is false if the function has a result or an effect that will not be shown.
    #[inline(never)]
    pub fn name(&self, function: &str, is_whole: bool) {
        self.on_frame(|frame| (frame.call.function, frame.call.is_whole) = (function.into(), is_whole));
    }

    pub fn argument<A>(&self, value: &A) {
        self.see_argument(operand!(value: A));
    }

    /// `place` is behind a `&mut` parameter, and so outlives the call.
    pub fn effect<P: ?Sized>(&self, parameter: &str, place: *const P, show: Show<P>) {
        self.expect_effect(parameter, Erased::new(Some(place), show));
    }

    /// Passes on a result whose type the function does not name.
    pub fn returned_as<T>(&self, key: u64, show: Show<T>, value: T) -> T {
        if self.is_logged {
            self.expect_result(Erased::new(None, show));
            self.see_result((&raw const value).cast());
        }
        note_returned(key, value)
    }

    #[inline(never)]
    fn expect_result(&self, result: Erased) {
        self.on_frame(|frame| frame.result = Some(result));
    }

    #[inline(never)]
    fn expect_effect(&self, parameter: &str, effect: Erased) {
        self.on_frame(|frame| (frame.call.changed, frame.effect) = (parameter.into(), Some(effect)));
    }

    #[inline(never)]
    fn see_argument(&self, value: Operand) {
        self.on_frame(|Frame { call: Logged { arguments, .. }, .. }| {
            let mut text = Text::default();
            text.scalar(value);
            arguments.extend([if arguments.is_empty() { "" } else { ", " }, &text.text]);
        });
    }

    #[inline(never)]
    fn see_result(&self, value: *const u8) {
        self.on_frame(|frame| {
            let Some(result) = frame.result.take() else { return };
            // SAFETY: the value is a live one of the type that `expect_result` was given.
            let shown = unsafe { Erased { place: [value; 2], ..result }.text() };
            (frame.call.result, frame.call.is_whole) = (shown.text, frame.call.is_whole && !shown.is_partial);
        });
    }

    #[inline(never)]
    fn see_tried(&self, variant: Scalar) {
        self.on_frame(|frame| match &*Sample::of(variant).to_string() {
            "None" => (frame.call.result, frame.result) = ("None".into(), None),
            Logged::SOME_ERROR => frame.call.result = Logged::SOME_ERROR.into(),
            _ => {}
        });
    }

    #[cold]
    #[inline(never)]
    fn leave(&self) {
        WAITING_CALLS.fetch_sub(self.is_async.into(), Relaxed);
        on_thread(|thread| {
            thread.depth -= u32::from(!self.is_async);
            let Some(index) = thread.frames.iter().rposition(|frame| frame.number == self.frame) else {
                // It has ended on another thread, so the log lacks a call.
                return if self.is_logged {
                    write(END_OF_CALL)
                };
            };
            let Frame { mut call, result, effect, .. } = thread.frames.remove(index);
            // It left by `?`, a macro or a panic.
            call.is_whole &= result.is_none() && !std::thread::panicking();
            if let Some(effect) = effect.filter(|_| !std::thread::panicking()) {
                // SAFETY: see `CallEntry::effect`.
                let shown = unsafe { effect.text() };
                (call.effect, call.is_whole) = (shown.text, call.is_whole && !shown.is_partial);
            }
            call.is_async = self.is_async;
            write(&call.entry());
        });
    }
}

impl Drop for CallEntry {
    #[inline]
    fn drop(&mut self) {
        if self.is_counted {
            self.leave();
        }
    }
}

fn write(entry: &str) {
    if let Some(shared) = shared() {
        shared.append_to_log(entry);
    }
}
