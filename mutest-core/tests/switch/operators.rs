//! Sites with an operator or a method of two operands.

use crate::rig::{Sight::*, check_variants, key, mutant, shown, sight, sights, tracing, trusted};
use mutest_core::switch::{
    self, Code, HOLDS, Places, assign, operate, probe, shared_memory::Ending, take, variant::*,
};
use std::{num::Wrapping, ops, time::Duration};

fn add<T: ops::Add<Output = T>>(left: T, right: T) -> T {
    match operate(trusted(key(Code::Add)), &left, &right) {
        0 => left + right,
        _ => take(),
    }
}

fn less<T: PartialOrd>(left: T, right: T) -> bool {
    match operate(trusted(key(Code::Lt)), &left, &right) {
        0 => left < right,
        answer => answer == HOLDS,
    }
}

fn subtract_from<T: ops::SubAssign>(mut left: T, right: T) -> T {
    if assign(trusted(key(Code::Sub)), &mut left, &right) == 0 {
        left -= right;
    }
    left
}

/// The method's own result is given, as the switch never calls it.
fn method<L, R, T>(code: Code, left: L, right: R, result: T) -> T {
    let site = key(code);
    let left = switch::receiver(site, left);
    let right = switch::argument(site, switch::held(trusted(site)), right);
    drop((left, right));
    switch::computed(trusted(site), (), result)
}

#[test]
fn each_variant_computes_its_operator() {
    check_variants(key(Code::Add), || add(7_u8, 2), &[9, 5, 14]);
    check_variants(key(Code::Add), || add(7.5, 2.0), &[9.5, 5.5, 15.0]);
    check_variants(key(Code::Sub), || subtract_from(-8_i64, 2), &[-10, -6, -4]);
    let pairs = || [(1, 2), (2, 2), (3, 2)].map(|(left, right)| u8::from(less(left, right)));
    check_variants(key(Code::Lt), pairs, &[[1, 0, 0], [1, 1, 0], [0, 1, 1], [0, 1, 0], [0, 0, 1]]);
    check_variants(key(Code::Lt), || less(f32::NAN, 1.0), &[false; 5]);
    check_variants(key(Code::Lt), || less(-1.5_f32, 1.0), &[true, true, false]);
    let seconds = Duration::from_secs;
    check_variants(key(Code::Add), || add(seconds(7), seconds(2)), &[seconds(9), seconds(5)]);
}

#[test]
fn each_variant_of_a_method_gives_its_counterparts_result() {
    check_variants(key(Code::Min), || method(Code::Min, 'a', 'b', 'a'), &['a', 'b']);
    check_variants(key(Code::Max), || method(Code::Max, 1.5, 2.5, 2.5), &[2.5, 1.5]);
    check_variants(
        key(Code::CheckedAdd),
        || method(Code::CheckedAdd, 3_u8, 2_u8, Some(5_u8)),
        &[Some(5), Some(1)],
    );
    check_variants(
        key(Code::CheckedAdd),
        || method(Code::CheckedAdd, 2_u8, 3_u8, Some(5_u8)),
        &[Some(5), None],
    );
    let (one, three) = (Duration::from_secs(1), Duration::from_secs(3));
    let later = || method(Code::CheckedSub, one, one * 2, None);
    check_variants(key(Code::CheckedSub), later, &[None, Some(three)]);
    check_variants(key(Code::StartsWith), || method(Code::StartsWith, "aé", 'é', false), &[false, true]);
    check_variants(key(Code::EndsWith), || method(Code::EndsWith, "ab", "a", false), &[false, true]);
    let floor = key(Code::Floor);
    let rounded = || switch::computed(trusted(floor), (), switch::receiver(floor, 1.5_f64).floor());
    check_variants(floor, rounded, &[1.0, 2.0]);
}

#[test]
fn a_variant_is_the_same_only_if_it_was_so_every_time() {
    assert_eq!(sights(|| add(2, 2)), [Differs, Same]);
    assert_eq!(sights(|| add(5, 0)), [Same, Differs]);
    assert_eq!(sights(|| [add(5, 0), add(2, 2), add(0, 0)]), [Differs, Differs]);
    assert_eq!(sights(|| less(1, 2)), [Same, Differs, Differs, Differs]);
    assert_eq!(sights(|| less("b", "b")), [Differs, Differs, Differs, Same]);
    assert_eq!(sights(|| [method(Code::Min, 2, 2, 2)]), [Same]);
    assert_eq!(sights(|| [method(Code::Min, 2, 3, 2)]), [Differs]);
}

#[test]
fn a_variant_that_panics_differs_even_where_the_original_does_too() {
    assert_eq!(sights(|| subtract_from(0_u8, 0)), [Same, Differs]);
    assert_eq!(sights(|| operate(trusted(key(Code::Div)), &1, &0)), [Differs, Differs]);
}

#[test]
fn operands_of_other_types_are_left_to_their_own_operator_and_rule_nothing_out() {
    assert_eq!(tracing().value(|| add(Wrapping(2), Wrapping(2))), Wrapping(4));
    assert!(tracing().value(|| less([1], [2])));
    assert_eq!(tracing().value(|| subtract_from(Wrapping(5), Wrapping(2))), Wrapping(3));
    assert_eq!(sights(|| add(Wrapping(2), Wrapping(2))), [Unseen; 2]);
    assert_eq!(sights(|| less(Some(1), Some(2))), [Unseen; 4]);
    assert_eq!(sights(|| method(Code::Min, [1], [1], [1])), [Unseen]);
}

#[test]
fn a_comparison_notes_its_operands_its_ties_and_what_a_nudge_would_do() {
    let record = tracing().record(|| [less(4, 5), less(5, 5), less(5, 5)]);
    assert_eq!(
        (shown(&record.left).concat(), shown(&record.right).concat(), record.ties),
        ("45".into(), "5".into(), 2)
    );
    assert_eq!(tracing().record(|| add(5, 5)).ties, 0);
    let nudges = |left: f32| {
        let record = tracing().record(|| less(left, 5.0));
        [LEFT_UP, LEFT_DOWN, RIGHT_UP, RIGHT_DOWN].map(|variant| sight(&record, variant))
    };
    assert_eq!(nudges(4.0), [Differs, Same, Same, Differs]);
    assert_eq!(nudges(5.0), [Same, Differs, Differs, Same]);
    assert_eq!(nudges(3.5), [Same; 4]);
}

#[test]
fn a_range_notes_which_other_bounds_would_change_its_answer() {
    let changing = |code: Code, item: i32| {
        let record = tracing().record(|| switch::within(key(code), &1, &5, &item));
        assert_eq!(shown(&record.left), [item.to_string()]);
        let variants = [LEFT_DOWN, LEFT_UP, RIGHT_DOWN, RIGHT_UP, ONLY].into_iter();
        Vec::from_iter(variants.filter(|&variant| sight(&record, variant) != Same))
    };
    let exclusive: [&[u8]; 7] = [&[LEFT_DOWN], &[LEFT_UP], &[], &[], &[RIGHT_DOWN], &[RIGHT_UP, ONLY], &[]];
    let inclusive: [&[u8]; 7] = [&[LEFT_DOWN], &[LEFT_UP], &[], &[], &[], &[RIGHT_DOWN, ONLY], &[RIGHT_UP]];
    assert_eq!(Vec::from_iter((0..7).map(|item| changing(Code::ExclusiveEnd, item))), exclusive);
    assert_eq!(Vec::from_iter((0..7).map(|item| changing(Code::InclusiveEnd, item))), inclusive);
    assert_eq!(sights(|| switch::within(key(Code::ExclusiveEnd), &[1], &[5], &[3])), [Unseen]);
}

#[test]
fn overflow_panics_as_the_operator_would_only_where_it_is_checked() {
    let checked = mutant(key(Code::Add), 1);
    assert_eq!(checked.run(|| add(1_u8, 2)).result.unwrap_err(), "attempt to subtract with overflow");
    assert_eq!(checked.header().raised_panic.get(), 1);
    assert_eq!(checked.with(|header| header.overflow_checks.set(0)).value(|| add(1_u8, 2)), 255);
}

#[test]
fn a_mutant_that_cannot_be_computed_ends_the_process() {
    let (sum, second) = (key(Code::Add), Duration::from_secs(1));
    assert_eq!(mutant(sum, 1).ending(|| add(3, 2)), None);
    assert_eq!(mutant(sum, 2).ending(|| add(second, second)), Some(Ending::IllTyped));
    assert_eq!(mutant(sum, 1).ending(|| add(Wrapping(3), Wrapping(2))), Some(Ending::Unswitchable));
    assert_eq!(mutant(key(Code::Lt), 1).ending(|| less([1], [2])), Some(Ending::Unswitchable));
    let of_another_type = || (operate(trusted(sum), &3_u8, &2_u8), take::<u16>());
    assert_eq!(mutant(sum, 1).ending(of_another_type), Some(Ending::Unswitchable));
    assert_eq!(
        mutant(key(Code::Min), 1).ending(|| method(Code::Min, "a", "b", "a")),
        Some(Ending::Unswitchable)
    );
    assert_eq!(mutant(sum, 1).value(|| switch::same::<&str, &str>(trusted(sum), "a")), "a");
    assert_eq!(mutant(sum, 1).ending(|| switch::same::<u8, i8>(trusted(sum), 1)), Some(Ending::Unswitchable));
}

#[test]
fn a_site_with_its_own_arms_is_told_which_to_take() {
    let [sum, order] = [Code::Add, Code::Lt].map(|code| key(code) | u64::from(Code::OWN_ARMS));
    check_variants(sum, || operate(trusted(sum), &3, &2), &[0, 1, 2]);
    check_variants(order, || operate(trusted(order), &[3], &[2]), &[0, 1, 2]);
    assert_eq!(mutant(order, 2).value(|| operate(trusted(order), &3, &2)), HOLDS);
}

#[test]
fn a_place_is_read_only_if_the_switch_will_compute_with_it() {
    let own = |code| key(code) | u64::from(Code::OWN_ARMS);
    let numbers =
        [key(Code::Add), own(Code::Lt), own(Code::Add)].map(|it| Places::<u8, u8>::UNREAD.are_wanted(it));
    assert_eq!(numbers, [true, true, false]);
    assert!(!Places::<Wrapping<u8>, u8>::UNREAD.are_wanted(key(Code::Add)));
    assert_eq!(sights(|| Places::<u8, u8>::UNREAD.operate(trusted(key(Code::Add)))), [Unseen; 2]);
    let assigned = || {
        let mut place = 7;
        Places::<i32, i32>::at(&raw mut place, &2).assign(trusted(key(Code::Add)));
        place
    };
    assert_eq!([0, 1].map(|variant| mutant(key(Code::Add), variant).value(assigned)), [9, 5]);
    assert_eq!(tracing().value(|| Places::at(&7, &2).operate(trusted(key(Code::Add)))), 0);
}

#[test]
fn a_probe_takes_the_types_own_operator_if_there_is_one() {
    let (site, second) = (key(Code::Add), Duration::from_secs(1));
    let types = probe::types::<_, _, Duration>(&second, &second);
    assert_eq!(types.result(types.sub(site, 1, second * 3, second)), second * 2);
    assert_eq!(mutant(site, 2).ending(|| types.mul(site, 2, second, second)), Some(Ending::IllTyped));
}

#[test]
fn untrimmed_text_is_given_back_only_while_its_part_borrows_from_it() {
    let site = key(Code::Other);
    let trim_with = |text: &'static str, trim: fn(&'static str) -> &'static str| {
        switch::untrimmed(trusted(site), (), trim(switch::receiver(site, text)))
    };
    check_variants(site, || trim_with(" a ", str::trim), &["a", " a "]);
    assert_eq!(sights(|| trim_with("a ", str::trim)), [Differs]);
    assert_eq!(sights(|| trim_with("a", str::trim)), [Same]);
    let whole = "one two three";
    assert_eq!(sights(|| trim_with(&whole[4..7], |_| "another")), [Unseen]);
    for part in [&whole[3..6], &whole[5..8]] {
        let outside = || {
            switch::peek(trusted(site), &whole[4..7]);
            switch::untrimmed(trusted(site), (), part)
        };
        assert_eq!(mutant(site, 1).ending(outside), Some(Ending::Unswitchable));
    }
}
