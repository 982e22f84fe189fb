//! Finds the field in which two values differ, from what `Debug` wrote of them.

use mutest_core::switch::call_log::Logged;
use serde::{Deserialize, Serialize};

const SHOWN_CHARACTERS: usize = 70;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// Such as `.lines[1].total`. Empty if the values differ as a whole.
    pub path: String,
    pub original: String,
    pub mutated: String,
}

/// A value that is being read: the step that leads to it, and where it starts.
struct Level {
    opening: char,
    index: usize,
    field: Option<String>,
    start: usize,
}

/// `None` unless they surely differ: the order of a hash map and an address are no difference.
pub fn between(original: &str, mutated: &str) -> Option<Difference> {
    let is_hidden = |text: &str| text.is_empty() || text == "_";
    let has_map = marks(original).any(|(at, mark)| mark == '{' && !original[at + 1..].starts_with(' '));
    let are_errors = [original, mutated].iter().all(|it| it.starts_with("Err("));
    if is_hidden(original)
        || (are_errors && [original, mutated].contains(&Logged::SOME_ERROR))
        || is_hidden(mutated)
        || original == mutated
        || (has_map && sorted_entries(original) == sorted_entries(mutated))
    {
        return None;
    }
    let pairs = original.chars().zip(mutated.chars());
    let common: usize = pairs.take_while(|(one, other)| one == other).map(|(one, _)| one.len_utf8()).sum();
    let mut levels = vec![Level { opening: ' ', index: 0, field: None, start: 0 }];
    for (at, mark) in marks(&original[..common]) {
        let level = levels.last_mut()?;
        match mark {
            '(' | '[' | '{' => levels.push(Level { opening: mark, index: 0, field: None, start: at + 1 }),
            ',' => (level.index, level.field, level.start) = (level.index + 1, None, at + 1),
            ':' if level.opening == '{' && level.field.is_none() => {
                (level.field, level.start) = (Some(original[level.start..at].trim().into()), at + 1)
            }
            ')' | ']' | '}' if levels.len() > 1 => drop(levels.pop()),
            _ => {}
        }
    }
    // `Some(3)` says more than its `3`, and lists of different lengths are shown whole.
    let value = |text: &str, level: &Level| value_at(text, level.start);
    while let [_, .., last] = &levels[..] {
        let is_step = last.field.is_some() || last.opening == '[';
        if is_step
            && !value(original, last).is_empty()
            && value(original, last) != value(mutated, last)
            && !value(mutated, last).is_empty()
        {
            break;
        }
        levels.pop();
    }
    let step = |level: &Level| match (&level.field, level.opening) {
        (Some(field), _) if field.starts_with(char::is_alphabetic) => format!(".{field}"),
        (Some(key), _) => format!("[{key}]"),
        (None, '[') => format!("[{}]", level.index),
        _ => String::new(),
    };
    let last = levels.last()?;
    let [original, mutated] = [original, mutated].map(|text| value(text, last));
    let is_address = |text: &str| {
        let mut digits = marks(text).filter_map(|(at, _)| text[at..].strip_prefix("0x"));
        digits.any(|rest| rest.bytes().take_while(u8::is_ascii_hexdigit).count() >= 10)
    };
    // `==` takes them for equal.
    let are_zeros = [&original, &mutated].iter().all(|it| it.trim_start_matches('-') == "0.0");
    let from = common.saturating_sub(last.start);
    let found = Difference {
        path: levels.iter().map(step).collect(),
        original: shortened(&original, from),
        mutated: shortened(&mutated, from),
    };
    (!is_address(&original) && !are_zeros && found.original != found.mutated).then_some(found)
}

/// The parts between its commas and braces, whatever their order.
fn sorted_entries(text: &str) -> Vec<&str> {
    let (mut entries, mut start) = (Vec::new(), 0);
    for (at, _) in marks(text).filter(|(_, mark)| ",{}".contains(*mark)).chain([(text.len(), ',')]) {
        entries.push(text[start..at].trim());
        start = at + 1;
    }
    entries.sort_unstable();
    entries
}

/// The characters outside quotes, with their offsets.
fn marks(text: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut quote, mut is_escaped) = (None, false);
    text.char_indices().filter(move |&(_, character)| {
        let was_quoted = quote.is_some();
        match character {
            _ if std::mem::take(&mut is_escaped) => {}
            '\\' if was_quoted => is_escaped = true,
            '"' | '\'' if !was_quoted => quote = Some(character),
            _ if quote == Some(character) => quote = None,
            _ => {}
        }
        !was_quoted
    })
}

fn value_at(text: &str, start: usize) -> String {
    if start == 0 {
        return text.into();
    }
    let (rest, mut depth) = (&text[start..], 0);
    let end = marks(rest).find(|&(_, mark)| {
        depth += i32::from("([{".contains(mark)) - i32::from(")]}".contains(mark));
        depth < 0 || (depth == 0 && mark == ',')
    });
    rest[..end.map_or(rest.len(), |(at, _)| at)].trim().into()
}

/// Keeps the part around the byte at `from`.
pub fn shortened(text: &str, from: usize) -> String {
    let (length, before) =
        (text.chars().count(), text.char_indices().take_while(|(at, _)| *at < from).count());
    let skipped = before.saturating_sub(SHOWN_CHARACTERS / 2).min(length.saturating_sub(SHOWN_CHARACTERS));
    let dots = |is_cut| if is_cut { "…" } else { "" };
    let kept: String = text.chars().skip(skipped).take(SHOWN_CHARACTERS).collect();
    [dots(skipped > 0), &kept, dots(skipped + SHOWN_CHARACTERS < length)].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_innermost_field_that_differs_is_named() {
        for (original, mutated, expected) in [
            ("3", "31", ["", "3", "31"]),
            ("Some(3)", "None", ["", "Some(3)", "None"]),
            ("Ok(A { n: 1, s: Review })", "Ok(A { n: 1, s: Done })", [".s", "Review", "Done"]),
            (
                "A { l: [B { t: Some(1) }, B { t: Some(2) }] }",
                "A { l: [B { t: Some(1) }, B { t: Some(3) }] }",
                [".l[1].t", "Some(2)", "Some(3)"],
            ),
            ("A { l: [1, 2], n: 0 }", "A { l: [1], n: 0 }", [".l", "[1, 2]", "[1]"]),
            ("A { l: [1] }", "A { l: [] }", [".l", "[1]", "[]"]),
            (r#"A { s: "é, }\" x", n: 1 }"#, r#"A { s: "é, }\" x", n: 2 }"#, [".n", "1", "2"]),
            (r#"{"k": 1}"#, r#"{"k": 2}"#, [r#"["k"]"#, "1", "2"]),
            ("{1: 12}", "{1: 21}", ["[1]", "12", "21"]),
            ("{1: 5, 2: 7}", "{1: 7, 2: 5}", ["[1]", "5", "7"]),
            (r#""{a,b}""#, r#""{b,a}""#, ["", r#""{a,b}""#, r#""{b,a}""#]),
            (r#""0x0000000008""#, r#""0x0000000009""#, ["", r#""0x0000000008""#, r#""0x0000000009""#]),
        ] {
            let found = between(original, mutated).unwrap();
            assert_eq!([found.path, found.original, found.mutated], expected);
        }
    }

    #[test]
    fn what_may_differ_by_chance_or_is_hidden_is_no_difference() {
        for (original, mutated) in [
            ("{1, 2}", "{2, 1}"),
            ("A { m: {1: [2, 3], 4: B { c: 5 }} }", "A { m: {4: B { c: 5 }, 1: [2, 3]} }"),
            ("0.0", "-0.0"),
            ("A { p: 0x7f00aa001000 }", "A { p: 0x7f00aa002000 }"),
            ("_", "3"),
            ("", "3"),
            ("Err(..)", "Err(Empty)"),
        ] {
            assert_eq!(between(original, mutated), None);
        }
    }

    #[test]
    fn any_two_texts_can_be_compared() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut text = || {
            String::from_iter(
                (0..random.usize(..9)).flat_map(|_| random.choice(Vec::from_iter("([{}]),:\"\\é1 ".chars()))),
            )
        };
        for _ in 0..5000 {
            let (start, one, other) = (text(), text(), text());
            let found = between(&(start.clone() + &one), &(start + &other));
            assert!(found.is_none_or(|found| one != other && found.original != found.mutated));
        }
    }
}
