//! Sites in iterator chains.

use crate::rig::{Sight::*, check_variants, key, mutant, shown, sights, tracing};
use fastrand::Rng;
use mutest_core::switch::{self, Code, Replaced, Reversed, Switched, shared_memory::Ending};
use std::{iter::Sum, num::Wrapping, ops::Range};

fn switched<I: Iterator>(code: Code, items: I) -> Switched<I> {
    switch::items(&items).summable(key(code), items)
}

fn sum<T: Sum + Copy>(items: &[T]) -> T {
    switched(Code::Other, items.iter().copied()).sum()
}

/// What an iterator gives when it is asked in ways that the seed chooses.
fn exercised(mut items: impl DoubleEndedIterator<Item = u8>, seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let answers = Vec::from_iter((0..random.u8(..5)).map(|_| match random.u8(..4) {
        0 => (items.next(), items.size_hint()),
        1 => (items.next_back(), items.size_hint()),
        2 => (items.nth(random.usize(..3)), items.size_hint()),
        _ => (items.nth_back(random.usize(..3)), items.size_hint()),
    }));
    let rest = match random.u8(..3) {
        0 => items.count(),
        1 => items.last().map_or(0, usize::from),
        _ => items.fold(1, |all, item| all * 10 + usize::from(item)),
    };
    format!("{answers:?} {rest}")
}

#[test]
fn adapters_answer_as_those_of_std_do() {
    let site = key(Code::Other);
    for seed in 0..100 {
        let [start, rest] = [exercised((1..9).take(5), seed), exercised((1..9).skip(5), seed)];
        let [backwards, forwards] = [exercised((1..9).rev(), seed), exercised(1..9, seed)];
        let chain = || switched(Code::Other, 1..9);
        check_variants(site, || exercised(chain().take(5), seed), &[start.clone(), rest.clone()]);
        check_variants(site, || exercised(chain().skip(5), seed), &[rest, start]);
        check_variants(site, || exercised(chain().rev(), seed), &[backwards, forwards]);
    }
}

#[test]
fn min_and_max_change_places() {
    let items = || [2, 1, 3].into_iter();
    check_variants(key(Code::Min), || switched(Code::Min, items()).min(), &[Some(1), Some(3)]);
    check_variants(key(Code::Max), || switched(Code::Max, items()).max(), &[Some(3), Some(1)]);
    assert_eq!(shown(&tracing().record(|| switched(Code::Max, items()).max()).left), ["3"]);
}

#[test]
fn a_sum_is_the_same_as_its_greatest_item_only_if_the_others_are_zero() {
    let site = key(Code::Other);
    check_variants(site, || [sum(&[2, 5, -1]), sum(&[-4, -2]), sum(&[])], &[[6, -6, 0], [5, -2, 0]]);
    assert_eq!([&[][..], &[-5], &[0, 5, 0]].map(|items| sights(|| sum(items))), [[Same]; 3]);
    assert_eq!([[5, 5], [-5, 0], [0, -5]].map(|items| sights(|| sum(&items))), [[Differs]; 3]);
    assert_eq!(shown(&tracing().record(|| sum(&[0, 5, 0])).left), ["3"]);
}

#[test]
fn a_sum_of_items_that_cannot_be_ordered_here_rules_nothing_out() {
    let site = key(Code::Other);
    assert_eq!(tracing().value(|| sum(&[0.5, 2.0])), 2.5);
    assert_eq!([sights(|| sum(&[0.0])), sights(|| sum(&[Wrapping(0)]))], [[Unseen]; 2]);
    assert_eq!(sights(|| switched(Code::Other, [Some(0)].into_iter()).sum::<Option<u8>>()), [Unseen]);
    assert_eq!(mutant(site, 1).ending(|| sum(&[0.5])), Some(Ending::IllTyped));
    assert_eq!(mutant(site, 1).ending(|| sum(&[Wrapping(1)])), Some(Ending::Unswitchable));
}

#[test]
fn a_reversal_is_the_same_only_if_the_items_are_seen_to_be_fewer_than_two() {
    let reversed = |length: u8| switched(Code::Other, 0..length).rev();
    assert_eq!(
        [0, 1, 2, 3].map(|length| sights(|| reversed(length).count())),
        [[Same], [Same], [Differs], [Differs]]
    );
    assert_eq!(sights(|| reversed(3).next()), [Unseen]);
    let count_after = |take: fn(&mut Reversed<Range<u8>>) -> Option<u8>| {
        let mut items = reversed(2);
        take(&mut items);
        items.count()
    };
    assert_eq!(sights(|| count_after(|items| items.next_back())), [Unseen]);
    assert_eq!(sights(|| count_after(|items| items.nth(1))), [Unseen]);
    assert_eq!(sights(|| count_after(|items| items.nth_back(1))), [Unseen]);
}

#[test]
fn a_method_that_is_not_stds_is_left_alone() {
    let site = key(Code::Min);
    assert_eq!(tracing().value(|| switch::items(&5).ordered(site, 5)), 5);
    assert_eq!(mutant(site, 1).ending(|| switch::items(&5).ordered(site, 5)), Some(Ending::Unswitchable));
}

#[test]
fn a_replaced_iterator_gives_its_items_once() {
    let forms = || [Replaced::Original(1..3), Replaced::Empty, Replaced::Once(|| 7)];
    assert_eq!(forms().map(|items| items.size_hint()), [(2, Some(2)), (0, Some(0)), (1, Some(1))]);
    assert_eq!(forms().map(Iterator::sum::<u8>), [3, 0, 7]);
    let first_two = forms().map(|mut items| [items.next(), items.next()]);
    assert_eq!(first_two, [[Some(1), Some(2)], [None, None], [Some(7), None]]);
}
