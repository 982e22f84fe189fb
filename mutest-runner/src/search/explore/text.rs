//! How hard a text is to read. People read it in words and numbers, and stumble at a broken word.

use crate::search::value::Value;
use std::collections::HashSet;

/// What a reader pays for a token that the test's own text has in that place too.
const KEPT: u64 = 8;
const KNOWN_WORD: u64 = 48;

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

/// In the units of [`Value::weight`], for a reader who knows `seed` and the `words`.
pub fn weight_beside(seed: &str, text: &str, words: &HashSet<String>) -> u64 {
    let (old, new) = (tokens(seed), tokens(text));
    let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let weight = |(at, token): (usize, &&str)| {
        let is_kept = at < start || at >= new.len() - end || old.len() == new.len() && old[at] == *token;
        let spelt = Value::Text(token.to_string()).weight();
        match (is_kept, words.contains(*token)) {
            (true, _) => KEPT,
            (_, true) if token.is_ascii() => spelt.min(KNOWN_WORD),
            _ if old.iter().any(|known| other_cases(known).iter().any(|it| it == token)) => {
                spelt.min(KNOWN_WORD)
            }
            _ => spelt,
        }
    };
    if new.is_empty() {
        Value::Text(String::new()).weight()
    } else {
        new.iter().enumerate().map(weight).sum()
    }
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
    let mut all = Vec::new();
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
    fn the_tokens_of_any_text_make_it_up() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..200 {
            let text =
                String::from_iter((0..9).filter_map(|_| random.choice(['a', 'é', '1', '٣', '.', ' '])));
            assert_eq!(tokens(&text).concat(), text);
        }
    }
}
