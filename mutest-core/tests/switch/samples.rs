//! The values that a diagnosis quotes, and the hash by which it compares results.

use crate::rig::{key, shown, tracing};
use mutest_core::switch::{Code, record::Record, seen};
use std::time::Duration;

fn record_of<T>(values: impl IntoIterator<Item = T>) -> Record {
    tracing().record(|| values.into_iter().for_each(|value| drop(seen(key(Code::Other), value))))
}

fn text_of<T>(value: T) -> String {
    shown(&record_of([value]).left).concat()
}

macro_rules! shown_as_debug {
    ($($value:expr),* $(,)?) => {$(
        assert_eq!(text_of($value), format!("{:?}", $value));
    )*};
}

#[test]
fn a_value_is_shown_as_debug_shows_it() {
    shown_as_debug!(u8::MAX, u16::MAX, u32::MAX, u64::MAX, u128::MAX, usize::MAX);
    shown_as_debug!(i8::MIN, i16::MIN, i32::MIN, i64::MIN, i128::MIN, isize::MIN);
    shown_as_debug!(0.1_f32, -0.0_f64, f64::NAN, true, false, 'é', Duration::new(3, 5), Duration::MAX);
    shown_as_debug!("", "a \"b\"\n", String::from("é"), &&5_u8, &mut -5_i8);
    shown_as_debug!(Some(-3_i16), None::<u64>, Some("a"), None::<&str>, Some(&2.5), Some(&String::from("b")));
}

#[test]
fn a_long_text_is_cut_between_characters() {
    assert_eq!(text_of("a".repeat(28)), format!("{:?}", "a".repeat(28)));
    assert_eq!(text_of("a".repeat(27) + "é"), format!("{:?}…", "a".repeat(27)));
}

#[test]
fn a_value_of_another_type_is_not_read() {
    let records = [
        record_of([vec![1]]),
        record_of([Some(1.5)]),
        record_of([Some(String::new())]),
        record_of([&Some(1)]),
        record_of([Some(&[1])]),
    ];
    for record in records {
        assert!(record.left.values().is_empty() && !record.saw_all_results());
    }
}

#[test]
fn the_first_three_distinct_values_are_kept() {
    let (three, more) = (record_of([4, 4, 0, 4, 9, 0]).left, record_of([4, 0, 9, 1, 2]).left);
    assert_eq!([shown(&three), shown(&more)], [["4", "0", "9"]; 2]);
    assert_eq!([three.has_more(), more.has_more()], [false, true]);
    let start = "a".repeat(40);
    assert_eq!(record_of([start.clone() + "bc", start.clone() + "cb", start + "bc"]).left.values().len(), 2);
}

#[test]
fn the_samples_of_two_tests_add_up() {
    let together = |first: &[u8], second: &[u8]| {
        let mut samples = record_of(first).left;
        samples.absorb(&record_of(second).left);
        (shown(&samples).concat(), samples.has_more())
    };
    assert_eq!(together(&[1, 2], &[2, 3]), ("123".into(), false));
    assert_eq!(together(&[1, 2], &[3, 4, 5]), ("123".into(), true));
    assert_eq!(together(&[1], &[1, 2, 3, 4]), ("123".into(), true));
}

#[test]
fn results_hash_alike_only_if_they_are_the_same_in_the_same_order() {
    let series: [&[u128]; 8] = [&[0], &[0, 0], &[1], &[1, 1], &[1, 2], &[2, 1], &[3 << 64], &[3 << 64 | 1]];
    let hashes = series.map(|results| record_of(results).results);
    assert_eq!(std::collections::BTreeSet::from(hashes).len(), series.len());
    assert_eq!(record_of([1_u128, 2]).results, hashes[4]);
    assert_ne!(record_of([Some(0)]).results, record_of([None::<i32>]).results);
    assert!(record_of([1]).saw_all_results());
}

#[test]
fn a_record_is_stored_whole() {
    let stored = Record::from_words(record_of(["a", "b"]).to_words());
    assert_eq!(shown(&stored.left), [r#""a""#, r#""b""#]);
    assert_eq!(stored.results, record_of(["a", "b"]).results);
}
