//! Sites that a value passes through, and the values that replace a body.

use crate::rig::{Sight::*, check_variants, key, mutant, shown, sights, tracing};
use mutest_core::switch::{self, Bound, Code, make::*, shared_memory::Ending};
use std::{borrow::Cow, num::NonZero};

#[test]
fn a_number_moves_by_one_or_changes_sign() {
    let (literal, constant) = (key(Code::Literal), key(Code::Constant));
    check_variants(literal, || switch::number(literal, 5_i8), &[5, 6, 4, -5]);
    check_variants(literal, || switch::number(literal, 0.5_f32), &[0.5, 1.5, -0.5, -0.5]);
    check_variants(constant, || switch::number(constant, 2.5), &[2.5, 3.5, 1.5, -2.5]);
    assert_eq!(shown(&tracing().record(|| switch::number(literal, 5)).left), ["5"]);
}

#[test]
fn a_literal_wraps_and_a_constant_overflows() {
    let (literal, constant) = (key(Code::Literal), key(Code::Constant));
    assert_eq!(mutant(literal, 1).value(|| switch::number(literal, u8::MAX)), 0);
    assert_eq!(mutant(literal, 3).value(|| switch::number(literal, i8::MIN)), i8::MIN);
    let greatest = || switch::number(constant, u8::MAX);
    assert_eq!(mutant(constant, 1).run(greatest).result.unwrap_err(), "attempt to add with overflow");
    assert_eq!(mutant(constant, 1).with(|header| header.overflow_checks.set(0)).value(greatest), 0);
}

#[test]
fn a_range_gains_or_loses_just_its_end() {
    let (open, closed) = (key(Code::ExclusiveEnd), key(Code::InclusiveEnd));
    check_variants(open, || switch::number(open, 'a'), &['a', 'b']);
    check_variants(open, || switch::number(open, 1_f32), &[1.0, 1_f32.next_up()]);
    check_variants(closed, || switch::inclusive(closed, 0.0..=1.0), &[0.0..=1.0, 0.0..=1_f64.next_down()]);
    check_variants(closed, || switch::inclusive(closed, 'a'..='c'), &['a'..='c', 'a'..='b']);
    check_variants(closed, || switch::inclusive(closed, 0..=0_u8).count(), &[1, 0]);
    let start = 3;
    check_variants(closed, || switch::inclusive(closed, start..=0_u8), &[start..=0, start..=0]);
    assert_eq!(mutant(open, 1).ending(|| switch::number(open, u8::MAX)), Some(Ending::Unswitchable));
    let end = |site| switch::bounds(site, Bound::Unbounded, 5).1;
    check_variants(open, || end(open), &[Bound::Excluded(5), Bound::Included(5)]);
    check_variants(closed, || end(closed), &[Bound::Included(5), Bound::Excluded(5)]);
}

#[test]
fn flags_flip_and_texts_empty() {
    let site = key(Code::Other);
    check_variants(site, || (switch::flag(site, true), switch::text(site, "a")), &[(true, "a"), (false, "")]);
    check_variants(
        site,
        || [switch::flip(site, true), switch::invert(site, false)],
        &[[true, false], [false, true]],
    );
    assert_eq!(mutant(site, 1).ending(|| switch::flip(site, 1_u8)), Some(Ending::Unswitchable));
    check_variants(site, || switch::compared(site, true), &[true, true]);
    let [yes, no] = [true, false].map(|answer| tracing().record(|| switch::compared(site, answer)).results);
    assert_ne!(yes, no);
}

#[test]
fn a_filter_that_passes_everything_could_be_left_out() {
    let site = key(Code::Other);
    let filter =
        |verdict: bool| if switch::runs(site) { switch::tested(site, verdict) } else { switch::passed(site) };
    check_variants(site, || filter(false), &[false, true]);
    assert_eq!([sights(|| filter(true)), sights(|| filter(false))], [[Same], [Differs]]);
    assert_eq!(sights(|| (switch::runs(site), switch::tested(site, 1_u8))), [Unseen]);
}

#[test]
fn a_neighbour_is_the_same_if_its_value_is() {
    let site = key(Code::Other);
    check_variants(site, || switch::either(site, 1, 2), &[1, 2]);
    let copy = String::from("a");
    assert_eq!(
        [sights(|| switch::either(site, 1, 1)), sights(|| switch::either(site, "a", &copy))],
        [[Same]; 2]
    );
    assert_eq!(
        [sights(|| switch::either(site, 1, 2)), sights(|| switch::either(site, "a", "b"))],
        [[Differs]; 2]
    );
    assert_eq!(sights(|| switch::either(site, 0.0, -0.0)), [Differs]);
    assert_eq!(sights(|| switch::either(site, &[1], &[1])), [Unseen]);
    let record = tracing().record(|| switch::either(site, 1, 2));
    assert_eq!([shown(&record.left), shown(&record.right)], [["1"], ["2"]]);
}

#[test]
fn a_narrowed_pattern_differs_on_the_values_that_it_lost() {
    let site = key(Code::Other);
    let guard = || switch::narrowed(site, &4, &[true, false]);
    check_variants(site, guard, &[true, true, false]);
    assert_eq!(sights(guard), [Same, Differs]);
}

#[test]
fn a_changed_table_differs_only_in_the_row_that_is_read() {
    let site = key(Code::Other);
    let table = |is_indexed| switch::table(site, is_indexed, &[1, 2, 3], &[&[0, 2, 3], &[1, 2, 0]]);
    check_variants(site, || *table(false), &[[1, 2, 3], [0, 2, 3], [1, 2, 0]]);
    assert_eq!(sights(|| table(false)), [Unseen; 2]);
    assert_eq!(sights(|| table(true)[switch::row(site, 1_usize, &[0, 2])]), [Same; 2]);
    assert_eq!(sights(|| table(true)[switch::row(site, 2_usize, &[0, 2])]), [Same, Differs]);
    assert_eq!(sights(|| &table(true)[switch::row(site, 1..2, &[0, 2])]), [Unseen; 2]);
}

#[test]
fn a_dropped_call_gives_its_receiver_only_as_a_value_of_the_results_type() {
    assert_eq!(switch::unchanged::<_, i32>(&-3), -3);
    assert_eq!(switch::unchanged::<str, String>("é"), "é");
    let refusals: [fn(); 4] = [
        || _ = switch::unchanged::<i32, u32>(&3),
        || _ = switch::unchanged::<&i32, i32>(&&3),
        || _ = switch::unchanged::<&str, &str>(&"a"),
        || _ = switch::unchanged::<_, String>(&Some("a")),
    ];
    assert_eq!(refusals.map(|code| tracing().ending(code)), [Some(Ending::Unswitchable); 4]);
}

#[test]
fn a_maker_makes_the_value_that_its_edit_spells() {
    fn made<Maker: Make<T>, T>() -> T {
        Of::<Maker, T>::PROBE.make(0, 1)
    }
    assert_eq!(made::<(Blank, One, MinusOne, Word), (u8, bool, f32, &str)>(), (0, true, -1.0, "xyzzy"));
    assert_eq!(made::<InOk<InSome<Single<One>>>, Result<Option<Vec<u8>>, ()>>(), Ok(Some(vec![1])));
    assert_eq!(made::<(Leaked<One>, Repeated<MinusOne>), (&[u8], [i8; 2])>(), (&[1][..], [-1; 2]));
    assert_eq!(made::<Wrapped<One>, Box<NonZero<u8>>>().get(), 1);
    assert!(matches!(made::<Borrowed<Word>, Cow<str>>(), Cow::Borrowed("xyzzy")));
    let ill_typed = || Of::<MinusOne, u8>::PROBE.make(0, 1);
    assert_eq!(tracing().ending(ill_typed), Some(Ending::IllTyped));
}
