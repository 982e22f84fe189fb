//! Which body a function takes, and the steps by which a hang is known.

use crate::rig::{FUNCTION, Setup, elsewhere, key, mutant, tracing, trusted};
use mutest_core::switch::{
    self, Code,
    progress::Forecast,
    shared_memory::{Ending, function_index},
};

fn function() -> u64 {
    switch::site_key(FUNCTION, 300, 0)
}

/// Calls the function three times, as the command writes it. Gives how often it was instrumented.
fn call_thrice(setup: Setup) -> usize {
    let run = setup.run(|| {
        let calls = (0..3).filter(|_| switch::wakes(function()));
        Vec::from_iter(calls.map(|_| switch::enter(function()))).len()
    });
    assert_eq!((run.entered, setup.header().steps.get()), (vec![function_index(function())], 3));
    run.result.unwrap()
}

#[test]
fn each_call_is_counted_and_only_a_watched_function_takes_its_instrumented_body() {
    assert_eq!(call_thrice(elsewhere()), 0);
    assert_eq!(call_thrice(mutant(key(Code::Add), 1)), 3);
    assert_eq!(call_thrice(tracing().with(|header| header.put_to_sleep(FUNCTION))), 0);
    assert_eq!(call_thrice(tracing().with(|header| header.put_to_sleep(FUNCTION + 256))), 3);
    assert_eq!(call_thrice(elsewhere().with(|header| header.wakes_all.set(1))), 3);
    assert_eq!(call_thrice(elsewhere().with(|header| header.logs_calls.set(1))), 3);
}

#[test]
fn the_harness_takes_plain_bodies_while_nothing_is_on() {
    let is_awake = |setup: Setup| setup.value(|| switch::awake(function()));
    assert_eq!([is_awake(mutant(0, 0)), is_awake(elsewhere())], [false; 2]);
    assert_eq!([is_awake(tracing()), is_awake(mutant(key(Code::Add), 1))], [true; 2]);
}

#[test]
fn a_site_that_was_passed_over_can_still_be_switched_on() {
    let site = key(Code::Other);
    let variants = elsewhere().value(|| {
        [None, Some((site, 2)), None, Some((site, 1))].map(|mutant| {
            switch::select(mutant);
            [switch::pick(site), switch::pick(site)]
        })
    });
    assert_eq!(variants, [[0; 2], [2; 2], [0; 2], [1; 2]]);
}

#[test]
fn a_run_ends_at_the_first_step_past_its_limit() {
    let steps: [fn(); 3] = [switch::step, || switch::turn(function()), || _ = switch::enter(function())];
    for step in steps {
        let ending =
            |count| elsewhere().with(|it| it.step_limit.set(5)).ending(|| (0..count).for_each(|_| step()));
        assert_eq!([ending(5), ending(6)], [None, Some(Ending::OutOfSteps)]);
    }
}

fn forecast(code: impl FnOnce()) -> Forecast {
    let setup = elsewhere();
    setup.header().step_limit.set(0);
    setup.header().progress.watch_for(1000);
    assert_eq!(setup.apart(code).result, Ok(Some(Ending::OutOfSteps)));
    setup.header().progress.forecast()
}

fn count_while_less<T: Copy>(site: u64, mut counter: T, limit: T, next: fn(T) -> T) {
    while switch::operate(trusted(site), &counter, &limit) == switch::HOLDS {
        switch::step();
        counter = next(counter);
    }
}

#[test]
fn a_watched_run_tells_a_long_loop_from_an_endless_one() {
    let site = switch::site_key(FUNCTION, 77, Code::Lt as u8);
    assert_eq!(forecast(|| count_while_less(site, -2000, 3000, |n| n + 1)), Forecast::EndsAfter(5000));
    assert_eq!(forecast(|| count_while_less(site, 0.0, 3000.0, |x| x + 0.5)), Forecast::EndsAfter(6000));
    assert_eq!(forecast(|| count_while_less(site, 0, 3000, |n| n - 1)), Forecast::Endless);
    let over = |items: &mut dyn Iterator<Item = u32>| {
        forecast(|| switch::begin_loop(function(), items).for_each(|_| switch::turn(function())))
    };
    assert_eq!([over(&mut (0..7000)), over(&mut (0..))], [Forecast::EndsAfter(7000), Forecast::Endless]);
}

#[test]
fn a_watched_run_takes_a_wide_recursion_to_end() {
    fn tree(depth: u8) {
        switch::enter(function());
        if depth > 0 {
            (0..2).for_each(|_| tree(depth - 1));
        }
    }
    assert_eq!(forecast(|| tree(16)), Forecast::Ends);
    assert_eq!(forecast(|| (0..2000).for_each(|_| tree(0))), Forecast::Endless);
}
