//! Sites that choose what runs.

use crate::rig::{FUNCTION, Sight::*, check_variants, elsewhere, key, mutant, shown, sights, tracing};
use mutest_core::switch::{self, Code, native, shared_memory::Ending, tried};
use std::{cell::Cell, sync::Mutex};

fn condition(value: impl FnOnce() -> bool) -> bool {
    let site = key(Code::Other);
    switch::test(site, switch::runs(site) && value())
}

fn logic(code: Code, left: impl FnOnce() -> bool, right: impl FnOnce() -> bool) -> bool {
    let site = key(code);
    match switch::left(site, switch::runs_left(site) && left()) {
        0 => false,
        1 => true,
        _ => switch::right(site, right()),
    }
}

#[test]
fn a_forced_condition_is_not_evaluated() {
    for value in [false, true] {
        let evaluate = || {
            let has_run = Cell::new(false);
            (condition(|| !has_run.replace(true) && value), has_run.get())
        };
        check_variants(key(Code::Other), evaluate, &[(value, true), (true, false), (false, false)]);
    }
}

#[test]
fn a_condition_rules_out_the_value_that_it_always_had() {
    assert_eq!(sights(|| condition(|| true)), [Same, Differs]);
    assert_eq!(sights(|| condition(|| false)), [Differs, Same]);
    assert_eq!(sights(|| [condition(|| true), condition(|| panic!())]), [Unseen, Differs]);
    assert_eq!(shown(&tracing().record(|| condition(|| true)).left), ["true"]);
}

#[test]
fn logic_runs_the_sides_that_its_edit_would() {
    let and = |left: &dyn Fn() -> bool, right: &dyn Fn() -> bool| left() && right();
    let or = |left: &dyn Fn() -> bool, right: &dyn Fn() -> bool| left() || right();
    for (a, b) in [(false, false), (false, true), (true, false), (true, true)] {
        let sides = Cell::new(0);
        let side = |bit: u8, value: bool| {
            sides.set(sides.get() | bit);
            value
        };
        let (left, right) = (|| side(1, a), || side(2, b));
        let with_sides = |value: bool| (value, sides.take());
        let [both, either] = [with_sides(and(&left, &right)), with_sides(or(&left, &right))];
        let [first, second] = [with_sides(left()), with_sides(right())];
        check_variants(
            key(Code::And),
            || with_sides(logic(Code::And, left, right)),
            &[both, either, first, second],
        );
        check_variants(
            key(Code::Or),
            || with_sides(logic(Code::Or, left, right)),
            &[either, both, first, second],
        );
    }
}

#[test]
fn logic_rules_out_nothing_that_rests_on_a_side_that_did_not_run() {
    for (code, neutral) in [(Code::And, true), (Code::Or, false)] {
        assert_eq!(sights(|| logic(code, || !neutral, || true)), [Unseen, Same, Unseen]);
        assert_eq!(sights(|| logic(code, || neutral, || neutral)), [Same; 3]);
        assert_eq!(sights(|| logic(code, || neutral, || !neutral)), [Differs, Differs, Same]);
        assert_eq!(sights(|| logic(code, || neutral, || panic!())), [Unseen; 3]);
    }
    let [stopped, went_on] =
        [false, true].map(|left| tracing().record(|| logic(Code::And, || left, || false)));
    assert_eq!([shown(&went_on.left), shown(&went_on.right)], [["true"], ["false"]]);
    assert_eq!(stopped.results, went_on.results);
    assert_ne!(stopped.results, 0);
}

#[test]
fn a_site_is_reached_in_a_trace_and_under_its_own_mutant() {
    let site = key(Code::Other);
    check_variants(site, || (switch::pick(site), switch::on(site)), &[(0, false), (1, true), (2, true)]);
    let reach = || [switch::pick(site), switch::pick(site)];
    let reached =
        [tracing, || mutant(key(Code::Other), 1), elsewhere].map(|on| on().run(reach).records.len());
    assert_eq!(reached, [1, 1, 0]);
}

#[test]
fn skipped_code_never_drops_a_resource_early() {
    let lock = Mutex::new(());
    assert_eq!(tracing().ending(|| switch::discard(String::new())), None);
    assert_eq!(tracing().ending(|| switch::discard(&lock)), None);
    assert_eq!(tracing().ending(|| switch::discard(lock.lock())), Some(Ending::Unswitchable));
}

#[test]
fn only_a_failure_is_swallowed() {
    let site = key(Code::Other);
    let swallow = |result: Result<u8, ()>| tried::of(&result).swallow(site, 1, result);
    check_variants(site, || [swallow(Ok(3)), swallow(Err(()))], &[[Ok(3), Err(())], [Ok(3), Ok(0)]]);
    let or_default = |option: Option<u8>| tried::of(&option).swallow(site, 1, option);
    check_variants(site, || [or_default(Some(3)), or_default(None)], &[[Some(3), None], [Some(3), Some(0)]]);
    assert_eq!([sights(|| swallow(Ok(3))), sights(|| swallow(Err(())))], [[Same], [Differs]]);
    assert_eq!(shown(&tracing().record(|| swallow(Ok(3))).left), ["true"]);

    let without_default = || tried::of(&Some(&1)).swallow(site, 1, Some(&1));
    assert_eq!(sights(without_default), [Unseen]);
    assert_eq!(tracing().ending(without_default), None);
    assert_eq!(mutant(site, 1).ending(without_default), Some(Ending::IllTyped));
}

#[test]
fn an_ignored_result_is_the_same_if_it_never_failed() {
    let site = key(Code::Other);
    check_variants(site, || tried::is_ignored(site, &Some(())), &[false, true]);
    assert_eq!(sights(|| (tried::observe(site, &Some([1])), tried::observe(site, &Ok::<_, u8>(1)))), [Same]);
    assert_eq!(sights(|| tried::observe(site, &None::<u8>)), [Differs]);
    assert_eq!(sights(|| tried::observe(site, &Err::<u8, _>(1))), [Differs]);
    assert_eq!(sights(|| tried::observe(site, &std::ops::ControlFlow::<u8>::Break(1))), [Unseen]);
}

#[test]
fn a_copy_runs_only_under_its_mutant_and_the_original_never_does() {
    let site = key(Code::Other);
    let function = switch::site_key(FUNCTION, 0, 0);
    assert_eq!(
        [mutant(site, 1).value(|| native::is_in(function)), elsewhere().value(|| native::is_in(function))],
        [true, false]
    );
    check_variants(site, || native::takes(site, 2), &[false, false, true]);
    assert!(!mutant(site, 2).record(|| native::takes(site, 2)).saw_all_of(2));
    assert_eq!(sights(|| native::reach(site)), [Unseen]);
    assert_eq!(tracing().ending(|| native::reach(site)), None);
    assert_eq!(mutant(site, 1).ending(|| native::reach(site)), Some(Ending::Unswitchable));
    assert_eq!(native::constant(|| 4), 4);
}
