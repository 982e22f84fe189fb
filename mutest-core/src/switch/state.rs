//! Which mutant is on in this process.

use super::{
    board::{Board, Ending, Header, TRACING, Word},
    record::Record,
};
use std::{cell::Cell, ffi::OsString, fs::File, os::fd::AsRawFd};

pub const BOARD_VARIABLE: &str = "__MUTEST_BOARD";

/// Zero when nothing is hot. It starts as `TRACING`, so that the first site looks for a board.
static SITE: Word = Word::new(TRACING);
static VARIANT: Word = Word::new(0);
static BOARD: Word = Word::new(0);
/// The site last found to have recorded enough, as the site of an endless loop soon has.
static FULL_SITE: Word = Word::new(0);

unsafe extern "C" {
    fn mmap(at: *mut u8, bytes: usize, protection: i32, flags: i32, file: i32, offset: isize) -> *mut u8;
    fn getrlimit(resource: i32, limits: *mut [usize; 2]) -> i32;
    fn setrlimit(resource: i32, limits: *const [usize; 2]) -> i32;
    safe fn _exit(code: i32) -> !;
}

/// Whether a function with two bodies must take the instrumented one.
#[inline(always)]
pub fn awake() -> bool {
    SITE.get() != 0
}

/// Inlined, since an endless loop spends most of its time at sites that are not hot.
#[inline(always)]
pub fn hot(key: u64) -> bool {
    let site = SITE.get();
    site == key || (site == TRACING && traces(key))
}

#[cold]
#[inline(never)]
fn traces(key: u64) -> bool {
    match board() {
        Some(board) if SITE.get() == TRACING => board.slot(key).is_some_and(|slot| !slot.is_full()),
        Some(_) => SITE.get() == key,
        None => attach() && hot(key),
    }
}

/// Counts a call or a turn of a loop.
#[inline(never)]
pub fn step() {
    let header = BOARD.get() as *const Header;
    if header as usize != 0 {
        // SAFETY: the board is never unmapped.
        let header = unsafe { &*header };
        let steps = header.steps.get() + 1;
        header.steps.set(steps);
        if steps > header.step_limit.get() {
            end(Ending::OutOfSteps);
        }
    }
}

/// Takes up what the board says now.
pub fn reload() {
    match board() {
        Some(board) => {
            FULL_SITE.set(0);
            VARIANT.set(board.header.variant.get());
            SITE.set(board.header.site.get());
        }
        None => drop(attach()),
    }
}

/// Switches a mutant, given by site and variant, on or off in this process alone.
pub fn select(mutant: Option<(u64, u8)>) {
    let (site, variant) = mutant.unwrap_or((0, 0));
    VARIANT.set(variant.into());
    SITE.set(site);
}

/// The variant that is on at this site, or zero.
#[inline(always)]
pub(super) fn chosen(key: u64) -> u8 {
    if SITE.get() == key { VARIANT.get() as u8 } else { 0 }
}

#[inline(always)]
pub(super) fn note(key: u64, change: impl FnOnce(&mut Record)) {
    if FULL_SITE.get() != key {
        record(key, change);
    }
}

#[inline(never)]
fn record(key: u64, change: impl FnOnce(&mut Record)) {
    if board().is_some_and(|board| board.note(key, change)) {
        FULL_SITE.set(key);
    }
}

pub(super) fn overflow_checks() -> bool {
    board().map_or(cfg!(debug_assertions), |board| board.header.overflow_checks.get() != 0)
}

pub(super) fn raise(message: &'static str) -> ! {
    if let Some(board) = board() {
        board.header.raised_panic.set(1);
    }
    std::panic::panic_any(message)
}

/// Leaves the process, because a panic would satisfy `#[should_panic]`.
#[cold]
pub(super) fn end(ending: Ending) -> ! {
    let Some(board) = board() else { panic!("this mutant cannot run: {ending:?}") };
    board.end(ending);
    _exit(86)
}

pub(super) fn board() -> Option<Board<'static>> {
    let memory = BOARD.get();
    // SAFETY: only `attach` sets it, to a board that is never unmapped.
    if memory == 0 { None } else { Some(unsafe { Board::at(memory as *mut u8) }) }
}

#[cold]
fn attach() -> bool {
    // This allocates, and the allocator may itself be instrumented.
    thread_local!(static ATTACHING: Cell<bool> = const { Cell::new(false) });
    if ATTACHING.replace(true) {
        return false;
    }
    let memory = board_path().and_then(map);
    ATTACHING.set(false);
    let Some(memory) = memory else {
        SITE.set(0);
        return false;
    };
    // SAFETY: the campaign made the file with `Board::create`.
    limit_resources(unsafe { Board::at(memory) }.header);
    BOARD.set(memory as u64);
    reload();
    true
}

fn board_path() -> Option<OsString> {
    let own = std::env::var_os(BOARD_VARIABLE);
    #[cfg(all(mutest_command, target_os = "linux"))]
    let own = own.or_else(|| {
        use std::os::unix::ffi::OsStringExt;
        unsafe extern "C" {
            safe fn getpgrp() -> i32;
        }
        // A test may clear the environment of a program that it starts. The test leads their group.
        let variables = std::fs::read(format!("/proc/{}/environ", getpgrp())).ok()?;
        let mut variables = variables.split(|&byte| byte == 0);
        let path =
            variables.find_map(|pair| pair.strip_prefix(BOARD_VARIABLE.as_bytes())?.strip_prefix(b"="))?;
        Some(OsString::from_vec(path.to_vec()))
    });
    own
}

fn map(path: OsString) -> Option<*mut u8> {
    const READ_AND_WRITE: i32 = 3;
    const SHARED: i32 = 1;
    let file = File::options().read(true).write(true).open(path).ok()?;
    let bytes = file.metadata().ok()?.len() as usize;
    // SAFETY: a new mapping of a whole open file.
    let memory = unsafe { mmap(std::ptr::null_mut(), bytes, READ_AND_WRITE, SHARED, file.as_raw_fd(), 0) };
    (memory as isize != -1).then_some(memory)
}

/// Done here and not between fork and exec, so that the campaign can use the faster `posix_spawn`.
fn limit_resources(header: &Header) {
    const DATA: i32 = 2;
    const CORE: i32 = 4;
    for (resource, cap) in [(DATA, header.memory_limit.get() as usize), (CORE, 0)] {
        let mut limits = [0; 2];
        // SAFETY: an `rlimit` is two words, the soft limit first.
        unsafe {
            if getrlimit(resource, &mut limits) == 0 {
                setrlimit(resource, &[limits[0].min(cap), limits[1]]);
            }
        }
    }
}
