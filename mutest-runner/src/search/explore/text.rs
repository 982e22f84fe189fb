//! How hard a text is to read. People read it in words and numbers, and stumble at a broken word.

use crate::search::{
    literal::{format_of, is_time_of_day},
    value::Value,
};
use std::{cmp::Reverse, collections::HashSet};

/// What a reader pays for a token that the test's own text has in that place too.
const KEPT: u64 = 8;
const KNOWN_WORD: u64 = 48;
/// For two tokens that never meet in the test's own text, such as two commas. That looks like a typo.
const UNUSUAL_JOINT: u64 = 24;
/// For a date or an amount that is not written as the test's own is.
const OTHER_FORMAT: u64 = 400;
/// Another time zone says that the zone matters.
const OTHER_ZONE: u64 = 200;
/// Its start reads as a word of some length and no other meaning.
const ALPHABET: &str = "abcdefghijklmnopqrstuvwxyz";

/// Runs of letters, runs of digits, and each other character.
fn tokens(text: &str) -> Vec<&str> {
    let kind = |it: char| (it.is_alphabetic(), it.is_ascii_digit());
    let (mut all, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let is_other = |it: char| kind(it) != kind(first) || !it.is_alphanumeric();
        let length = rest.find(is_other).unwrap_or(rest.len()).max(first.len_utf8());
        all.push(&rest[..length]);
        rest = &rest[length..];
    }
    all
}

/// The few `seeds` that have most of the start and the end of `text`. Weighing it beside all would take long.
pub fn most_like<'a>(text: &str, seeds: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    const FEW: usize = 4;
    let is_same = |(one, other): &(u8, u8)| one == other;
    let shared = |seed: &str| {
        let start = seed.bytes().zip(text.bytes()).take_while(is_same).count();
        let end = seed.bytes().rev().zip(text.bytes().rev()).take_while(is_same).count();
        (start + end).min(seed.len())
    };
    let mut ranked =
        Vec::from_iter(seeds.map(|seed| (Reverse(shared(seed)), seed.len().abs_diff(text.len()), seed)));
    ranked.sort_unstable();
    ranked.dedup();
    ranked.into_iter().take(FEW).map(|(.., seed)| seed).collect()
}

/// In the units of [`Value::weight`], for a reader who knows `seed` and the `words`.
pub fn weight_beside(seed: &str, text: &str, words: &HashSet<String>) -> u64 {
    let (old, new) = (tokens(seed), tokens(text));
    if new.is_empty() {
        return Value::Text(String::new()).weight();
    }
    let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let weight = |(at, token): (usize, &&str)| {
        if at < start || at >= new.len() - end || old.len() == new.len() && old[at] == *token {
            return KEPT;
        }
        let spelt = Value::Text(token.to_string()).weight();
        let is_known = token.is_ascii() && words.contains(*token)
            || old
                .iter()
                .any(|it| it.eq_ignore_ascii_case(token) && other_cases(it).iter().any(|it| it == token));
        match (is_known, ALPHABET.starts_with(token)) {
            (true, _) => spelt.min(KNOWN_WORD),
            (_, true) => spelt.min(KNOWN_WORD + token.len() as u64),
            _ => spelt,
        }
    };
    let usual = joints(&old);
    let unusual = joints(&new).into_iter().filter(|it| !usual.contains(it)).count() as u64;
    new.iter().enumerate().map(weight).sum::<u64>() + UNUSUAL_JOINT * unusual + misfit(seed, text)
}

/// The year of a text that starts with a date.
fn year(text: &str) -> Option<u64> {
    format_of(text).starts_with("0000-00-00").then(|| text[..4].parse().ok())?
}

/// With the widths that the numbers have in `seed`, if that is a date, a time or an amount of money.
fn in_format_of(seed: &str, text: &str) -> Option<String> {
    if seed.parse::<f64>().is_ok_and(|amount| format!("{amount:.2}") == seed) {
        return Some(format!("{:.2}", text.parse::<f64>().ok()?));
    }
    let (old, new) = (tokens(seed), tokens(text));
    let padded = |(old, new): (&&str, &&str)| match new.parse::<u64>() {
        Ok(number) => format!("{number:0width$}", width = old.len()),
        Err(_) => new.to_string(),
    };
    ((year(seed).is_some() || is_time_of_day(seed)) && old.len() == new.len())
        .then(|| old.iter().zip(&new).map(padded).collect())
}

/// A date stays a date of about the same time and zone, and an amount keeps its cents.
fn misfit(seed: &str, text: &str) -> u64 {
    const ZONE: usize = "2024-03-04T12:00:00".len();
    let has_format = in_format_of(seed, seed).is_none() || in_format_of(seed, text).as_deref() == Some(text);
    let distance = year(seed).zip(year(text)).map_or(0, |(old, new)| {
        let is_elsewhere = seed.get(ZONE..) != text.get(ZONE..);
        4 * old.abs_diff(new).min(OTHER_FORMAT / 5) + OTHER_ZONE * u64::from(is_elsewhere)
    });
    distance + OTHER_FORMAT * u64::from(!has_format)
}

/// Which kinds of token stand side by side.
fn joints(tokens: &[&str]) -> Vec<[char; 2]> {
    let kind = |token: &str| match token.chars().next().unwrap_or_default() {
        letter if letter.is_alphabetic() => 'a',
        '0'..='9' => '0',
        other => other,
    };
    tokens.windows(2).map(|pair| [kind(pair[0]), kind(pair[1])]).collect()
}

pub fn other_cases(word: &str) -> [String; 2] {
    [word.to_ascii_lowercase(), word.to_ascii_uppercase()]
}

fn plain_like(token: &str) -> &'static [&'static str] {
    if token.starts_with(char::is_numeric) {
        &["0", "1", "2"]
    } else if token.is_ascii() {
        &["a", "b", "x"]
    } else {
        // Its length in bytes may be what matters.
        &["a", "é", "€", "🦀"]
    }
}

/// With a few tokens less, or with one of them plainer or as `seed` has it.
pub fn simpler(seed: &str, text: &str) -> Vec<String> {
    let (old, new) = (tokens(seed), tokens(text));
    let mut all = Vec::from_iter(in_format_of(seed, text));
    let years = year(seed).into_iter().flat_map(|year| [year.saturating_sub(1), year + 1]);
    all.extend(years.map(|year| format!("{year}{}", new.get(1..).unwrap_or_default().concat())));
    for at in 0..new.len() {
        let with = |count: usize, token: &str| {
            [new[..at].concat(), token.into(), new[new.len().min(at + count)..].concat()].concat()
        };
        all.extend([1, 2, 3, 4, new.len()].map(|count| with(count, "")));
        all.push(new[at..].concat());
        let from_end = (old.len() + at).checked_sub(new.len());
        let as_in_seed = [Some(at), from_end].into_iter().flatten().filter_map(|at| old.get(at).copied());
        all.extend(as_in_seed.clone().chain(plain_like(new[at]).iter().copied()).map(|token| with(1, token)));
        all.extend(as_in_seed.flat_map(other_cases).map(|token| with(1, &token)));
        let run = new[at..].iter().take_while(|it| it.starts_with(char::is_alphanumeric)).count();
        all.extend(ALPHABET.get(..new[at..at + run].concat().len()).map(|word| with(run, word)));
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_words_weigh_less_than_broken_ones_and_short_texts_less_than_long_ones() {
        let words = HashSet::from(["beta".to_owned()]);
        let weights = ["1.2.3-a", "1.2.3-beta", "1.2.3-a.b", "1.2.3-a.pha"]
            .map(|text| weight_beside("1.2.3-alpha", text, &words));
        assert!(weights.is_sorted(), "{weights:?}");
        let [short, long] = ["1s 2z", "1s 2z 3us"].map(|text| weight_beside("1s 2ms 3us", text, &words));
        assert!(short < long);
    }

    #[test]
    fn what_looks_like_a_typo_has_a_lighter_text_of_its_length() {
        let weight = |text: &str| weight_beside("1.2.3-alpha", text, &HashSet::new());
        assert!(weight("1.2.3-a") < weight("1.2.3--"));
        assert!(weight("1.2.3-abcdefg") < weight("1.2.3-aa0aa0a"));
        assert!(simpler("1.2.3-alpha", "1.2.3-aa0aa0a").contains(&"1.2.3-abcdefg".to_owned()));
    }

    #[test]
    fn a_date_and_an_amount_keep_their_format() {
        for (seed, odd, better) in [
            ("2026-04-01", "2026-5-2", "2026-05-02"),
            ("2026-04-01", "0-04-01", "2025-04-01"),
            ("2026-04-01T10:00:00Z", "2026-04-01T6:00:00Z", "2026-04-01T06:00:00Z"),
            ("10:00", "9:5", "09:05"),
            ("5.00", "00", "0.00"),
        ] {
            let weight = |text: &str| weight_beside(seed, text, &HashSet::new());
            assert!(simpler(seed, odd).contains(&better.to_owned()) && weight(better) < weight(odd), "{odd}");
        }
    }

    #[test]
    fn the_tokens_of_any_text_make_it_up() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..200 {
            let text =
                String::from_iter((0..9).filter_map(|_| random.choice(['a', 'é', '1', '٣', '.', ' '])));
            assert_eq!(tokens(&text).concat(), text);
        }
    }
}
