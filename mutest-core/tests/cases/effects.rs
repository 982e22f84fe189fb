//! Destructors and closures run as often as in the plain code, and in the same order.

use std::cell::RefCell;

thread_local!(static LOG: RefCell<String> = RefCell::default());

fn note(mark: char) -> u32 {
    LOG.with_borrow_mut(|log| log.push(mark));
    1
}

#[derive(Clone, Default, PartialEq)]
struct Loud { amount: u32 }
impl Drop for Loud { fn drop(&mut self) { note('d'); } }

#[derive(Default)]
struct Holder { loud: Option<Loud>, count: u32 }

fn loud() -> Loud { Loud { amount: 1 } }
fn holder() -> Holder { Holder { loud: Some(loud()), count: 1 } }
fn less(one: u32, other: u32) -> u32 { one - other }
fn keep<T>(_: T, _: u32) {}

fn assigned(all: &mut [u32]) { keep(all[0] += loud().amount, note('.')); }
fn assigned_last(all: &mut [u32]) {
    struct Last;
    impl Drop for Last { fn drop(&mut self) { note('.'); } }
    let _last = Last;
    all[0] += loud().amount
}
fn base() { keep(Holder { loud: None, ..holder() }, note('.')); }
fn argument(it: &Loud) { keep(less(it.clone().amount, 1), note('.')); }
fn scrutinee() { keep(less(match loud() { Loud { amount } => amount }, 1), note('.')); }
fn compared() { keep(Some(loud()) == None::<Loud>.or(None), note('.')); }
fn limit(size: u32, it: &Loud) { keep(size.clamp(0, it.clone().amount), note('.')); }

fn reversed(marks: &[char]) { marks.iter().map(|it| note(*it)).rev().zip([0]).for_each(drop); }
fn skipped(marks: &[char]) { for _ in marks.iter().skip(1).map(|it| note(*it)).zip([0].iter()) {} }
fn past_the_end(marks: &[char]) { marks.iter().map(|it| note(*it)).skip(9).take(1).for_each(drop); }
fn noted(marks: Vec<char>) -> impl Iterator<Item = u32> { marks.into_iter().map(note) }
fn returned(marks: &[char]) { noted(marks.to_vec()).zip([0]).for_each(drop); }

#[test]
fn temporaries_live_to_the_end_of_their_statement() {
    let kept = loud();
    let cases: [&dyn Fn(); 7] = [
        &|| assigned(&mut [0]),
        &|| assigned_last(&mut [0]),
        &base,
        &|| argument(&kept),
        &scrutinee,
        &compared,
        &|| limit(1, &kept),
    ];
    assert_eq!(cases.map(|case| (case(), LOG.take()).1), [".d"; 7]);
}

#[test]
fn a_chain_is_asked_for_no_more_items() {
    let cases: [fn(&[char]); 4] = [reversed, skipped, past_the_end, returned];
    assert_eq!(cases.map(|case| (case(&['a', 'b', 'c']), LOG.take()).1), ["c", "b", "", "a"]);
}
