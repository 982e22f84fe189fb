//! Compares the forms of each generated function. `SUBJECTS` is appended.
use dep::{Odd, Pair, Watched};
use std::{collections::HashMap, num::Wrapping, panic};
use switch::shared_memory::{SharedMemory, TRACING};

type Function = fn(i32, u8, f64, &str, &[i32], Option<i32>, &mut Odd, &mut Watched<Pair>, &mut Watched<Vec<i32>>, &mut Vec<i32>, i32, &str) -> Option<i32>;
struct Mutant {
    description: &'static str,
    site: u64,
    variant: u8,
    observed_at: (u64, u8),
    only_changes_value: bool,
    edited: Function,
}
type Input = (i32, u8, f64, &'static str, &'static [i32], Option<i32>);
/// Its code, its plain form, its instrumented form and some of its mutants.
type Subject = (&'static str, Function, Function, &'static [Mutant]);

const INPUTS: [Input; 6] = [
    (0, 0, 0.25, "", &[0], None),
    (3, 1, 2.5, " é a ", &[3, 1, 2], Some(0)),
    (-5, 9, -7.75, " é ", &[5, 0, -4, 9], Some(4)),
    (4, 2, f64::NAN, "b", &[2, 2], Some(-1)),
    (i32::MAX, 255, 1e300, "a ", &[i32::MAX, 1], Some(i32::MAX)),
    (i32::MIN, 128, -1.0, " a", &[], Some(3)),
];

/// The result or a panic, all that it changed, and the order of its effects.
fn outcome(function: Function, (n, b, x, s, v, o): Input) -> String {
    let (mut odd, mut pair) = (Odd(n / 2 + 1), Watched(Pair { n: 6, w: Wrapping(n) }));
    let (mut cells, mut out) = (Watched(vec![1, n]), Vec::new());
    let call = panic::AssertUnwindSafe(|| function(n, b, x, s, v, o, &mut odd, &mut pair, &mut cells, &mut out, i32::from(b) - 2, "a"));
    let result = panic::catch_unwind(call).ok();
    // A traced `+=` that overflows reaches its target again, to panic as the crate was built to.
    let effects = result.and(Some(dep::effects()));
    format!("{:?}", (result, odd.0, pair.0.n, pair.0.w, cells.0, out, effects))
}

fn behaviour(function: Function) -> [String; 6] {
    INPUTS.map(|input| outcome(function, input))
}

/// Gives how many of the mutants that this input reaches it is known not to kill.
fn check_trace(&(code, plain, switched, mutants): &Subject, input: Input) -> usize {
    let expected = outcome(plain, input);
    switch::reload();
    assert_eq!(outcome(switched, input), expected, "tracing: {code}");
    let records = HashMap::<_, _>::from_iter(unsafe { switch::shared().unwrap().take_records() });
    let mut ruled_out = 0;
    for mutant in mutants {
        let (observer, variant) = mutant.observed_at;
        let is_same = records.get(&observer).is_some_and(|it| !it.differs_for(variant) && it.saw_all_of(variant));
        let is_reached = records.contains_key(&mutant.site);
        if !is_reached || (mutant.only_changes_value && is_same) {
            assert_eq!(outcome(mutant.edited, input), expected, "{} on {input:?}: {code}", mutant.description);
            ruled_out += usize::from(is_reached);
        }
    }
    ruled_out
}

fn start_tracing() {
    const SITES: usize = 5000;
    let layout = std::alloc::Layout::from_size_align(SharedMemory::bytes_for(SITES), 64).unwrap();
    unsafe {
        let memory = std::alloc::alloc_zeroed(layout);
        let header = SharedMemory::create(memory, SITES).header;
        header.site.set(TRACING);
        header.step_limit.set(u64::MAX);
        header.overflow_checks.set(1);
        header.memory_limit.set(1 << 30);
        header.file_size_limit.set(u64::MAX);
        std::fs::write("shared", std::slice::from_raw_parts(memory, layout.size())).unwrap();
        std::env::set_var(switch::SHARED_MEMORY_VARIABLE, "shared");
    }
    switch::reload();
    assert!(switch::awake(1 << 8));
}

fn main() {
    panic::set_hook(Box::new(|panic| {
        let text = panic.to_string();
        if text.contains("cannot run") { UNSWITCHABLE.set(true) } else if text.contains("assertion") { eprintln!("{text}") }
    }));
    thread_local!(static UNSWITCHABLE: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });
    let mut changing = 0;
    for &(code, plain, switched, mutants) in SUBJECTS {
        switch::select(None);
        assert_eq!(behaviour(switched), behaviour(plain), "off: {code}");
        for &Mutant { description, site, variant, edited, .. } in mutants {
            switch::select(Some((site, variant)));
            let (on, expected) = (behaviour(switched), behaviour(edited));
            // Such a mutant gets no verdict from the switch.
            if !UNSWITCHABLE.take() {
                assert_eq!(on, expected, "{description}: {code}");
                changing += usize::from(on != behaviour(plain));
            }
        }
    }
    assert!(changing > SUBJECTS.len(), "only {changing} mutants change anything");
    start_tracing();
    let ruled_out: usize = SUBJECTS.iter().flat_map(|subject| INPUTS.map(|input| check_trace(subject, input))).sum();
    assert!(ruled_out > SUBJECTS.len() / 2, "only {ruled_out} runs are ruled out by their values");
}
