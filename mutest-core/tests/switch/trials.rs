//! The test process's side of a search: a batch goes in, and events come out.

use crate::rig::{key, tracing, trusted};
use mutest_core::switch::{
    self, Code, HOLDS,
    trial::{self, Sketch, Subject, View, wire::*},
};
use std::{
    env, fs,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

const HOLE: u64 = 1;

/// `years >= 3`, whose first variant is `>` and whose second is `<`.
fn is_loyal(years: i32) -> bool {
    match switch::operate(trusted(key(Code::Ge)), &years, &3) {
        0 => years >= 3,
        answer => answer == HOLDS,
    }
}

fn with_years(show: impl FnOnce(i32)) {
    let years = trial::hole(0);
    if trial::begin() {
        trial::end_steps();
        show(trial::read(*years, HOLE));
    }
}

fn loyalty() {
    with_years(|years| Subject::of(is_loyal(years)).debug());
}

fn batch(inputs: &[i128]) -> Batch {
    let site = key(Code::Ge);
    let target = |variant| Target {
        site,
        variant,
        observed_site: site,
        observed_variant: variant,
        only_changes_value: true,
    };
    let attempt = |input: &i128| Attempt {
        input: vec![Filling { key: HOLE, bytes: input.to_le_bytes().into() }],
        ..Attempt::default()
    };
    let unreached = Target { site: key(Code::Add), ..target(1) };
    Batch {
        targets: vec![target(1), target(2), unreached],
        sets: vec![vec![0, 1, 2]],
        enough_finds: 2,
        step_limit: 1000,
        attempts: inputs.iter().map(attempt).collect(),
        ..Batch::default()
    }
}

fn serve(batch: &Batch, sketch: Sketch) -> Vec<Event> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("batch");
    fs::write(&path, batch.to_bytes()).unwrap();
    let setup = tracing();
    // SAFETY: the other tests read variables only through std, which locks them.
    unsafe { env::set_var(trial::BATCH_VARIABLE, &path) };
    setup.apart(|| trial::serve(&[(0, sketch)]));
    let bytes = fs::read(path.with_extension(trial::EVENTS_EXTENSION)).unwrap();
    let mut reader = Reader(&bytes);
    Vec::from_iter(std::iter::from_fn(|| (!reader.0.is_empty()).then(|| Event::read(&mut reader))))
}

/// For each input, the targets that it told from the original.
fn finds(events: &[Event]) -> Vec<Vec<u64>> {
    let target = |event: &Event| if let Event::Differs(target, _) = event { Some(*target) } else { None };
    let attempts = events.split_inclusive(|event| *event == Event::Done);
    attempts.map(|events| events.iter().filter_map(target).collect()).collect()
}

fn originals(events: Vec<Event>) -> Vec<(Seen, Trace)> {
    let original = |event| if let Event::Original(seen, trace) = event { Some((seen, trace)) } else { None };
    events.into_iter().filter_map(original).collect()
}

#[test]
fn a_target_is_tried_on_the_inputs_that_change_its_value_until_enough_are_found() {
    let events = serve(&batch(&[5, 3, 0]), loyalty);
    assert_eq!(finds(&events), [vec![1], vec![0, 1], vec![]]);
    assert_eq!(events.iter().filter(|it| matches!(it, Event::MutantOn(_))).count(), 3);
    let (seen, trace) = originals(events).remove(0);
    assert_eq!(
        (&*seen.type_name, seen.view(View::Debug), seen.view(View::Display)),
        ("bool", Some("true"), None)
    );
    assert_eq!([trace.sites, trace.reached, trace.infected], [vec![key(Code::Ge)], vec![0, 1], vec![1]]);
    assert_eq!(trace.operands, ["3", "5"]);

    let mut resumed = batch(&[3]);
    resumed.attempts[0].first_target = 1;
    assert_eq!(finds(&serve(&resumed, loyalty)), [[1]]);
}

#[test]
fn an_input_is_news_if_it_comes_nearer_to_a_boundary_or_crosses_it() {
    let traces = originals(serve(&batch(&[1000, 1001, 40, 6, 5, 3, 2, 2]), loyalty));
    let news = traces.iter().map(|(_, trace)| trace.features.len());
    assert_eq!(Vec::from_iter(news), [1, 0, 1, 1, 1, 1, 1, 0]);
    assert!(traces[0].1.states == traces[2].1.states && traces[0].1.states != traces[6].1.states);
}

#[test]
fn a_result_that_changes_by_itself_tells_no_mutant_apart() {
    static RUNS: AtomicU32 = AtomicU32::new(0);
    let events = serve(&batch(&[3]), || {
        with_years(|years| {
            is_loyal(years);
            Subject::of(RUNS.fetch_add(1, Relaxed)).debug();
        });
    });
    assert_eq!(finds(&events), [[0; 0]]);
    assert!(events.iter().any(|it| matches!(it, Event::Unsteady(_))));
}

#[test]
fn a_panic_is_a_result_with_its_message_and_its_place() {
    let events = serve(&batch(&[3, 0]), || with_years(|years| assert!(is_loyal(years), "only {years}")));
    assert_eq!(finds(&events), [vec![0, 1], vec![1]]);
    let panic = originals(events).remove(1).0.panic.remove(0);
    assert!(panic.is_in_subject && panic.places[0].contains("trials.rs:"));
    assert_eq!(panic.message, "only 0");
}

#[test]
fn a_sketch_can_be_asked_for_the_types_of_its_holes_alone() {
    let events = serve(&Batch { wants_types: true, ..batch(&[0]) }, loyalty);
    assert_eq!(events, [Event::Types(vec!["i32".into()]), Event::Done]);
}

#[test]
fn a_result_is_shown_in_each_view_that_its_type_has() {
    macro_rules! views {
        ($value:expr) => {{
            let sketch = || {
                let mut subject = Subject::of($value);
                _ = (subject.debug(), subject.display(), subject.error(), subject.success());
                _ = (subject.is_ok(), subject.is_some(), subject.items());
            };
            let views = originals(serve(&batch(&[0]), sketch)).remove(0).0.views;
            Vec::from_iter(views.into_iter().map(|it| it.text)).join(" | ")
        }};
    }
    assert_eq!(views!("a"), r#""a" | a"#);
    assert_eq!(views!(Ok::<_, u8>('a')), "Ok('a') | a | true");
    assert_eq!(views!(Err::<u8, _>('b')), "Err('b') | b | false");
    assert_eq!(views!(Some(2)), "Some(2) | 2 | true");
    assert_eq!(views!(1_u8..), format!("1.. | u8 | {:?}", Vec::from_iter(1..=16)));
    assert_eq!(views!("a".repeat(8000)), "a".repeat(8000));
}

#[test]
fn a_view_that_is_left_out_for_its_length_is_told_of() {
    let is_too_long = |sketch| originals(serve(&batch(&[0]), sketch)).remove(0).0.is_too_long;
    assert!(!is_too_long(|| Subject::of("a".repeat(8000)).display()));
    assert!(is_too_long(|| Subject::of("a".repeat(8001)).display()));
}

#[test]
fn a_hole_is_filled_from_its_bytes() {
    let mut bytes = Vec::new();
    bytes.extend((-2_i128).to_le_bytes());
    2_u64.write(&mut bytes);
    bytes.extend([1, 0_u128].map(u128::to_le_bytes).concat());
    String::from("é").write(&mut bytes);
    1_u64.write(&mut bytes);
    bytes.extend(u128::from(1.5_f64.to_bits()).to_le_bytes());
    let read = <(i8, &[bool], &str, Option<f32>) as trial::Input>::read(&mut Reader(&bytes));
    assert_eq!(read, (-2, &[true, false][..], "é", Some(1.5)));
    assert_eq!([2.0, 3.5].map(|value| trial::number_like("2.00".to_owned(), 2.0, value)), ["2.00", "3.5"]);
}
