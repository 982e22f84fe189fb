//! Tells extracting and inlining from new logic: they move logic between functions, and add none.

use super::version::{Body, Place, Regrouping, Version};
use crate::policy::{
    bare_name,
    identity::{
        spelling::{BLANK, spell},
        words::{Kind, Word},
    },
};
use std::collections::{HashMap, HashSet};

/// How often each word of logic occurs.
#[derive(Default)]
struct Logic(HashMap<String, usize>);

impl Logic {
    /// Calls of `helpers` only stand for logic that is elsewhere.
    fn of<'a>(version: &Version<'a>, place: Place<'a>, helpers: &HashSet<&str>) -> Self {
        let (file, body) = (&version.files[place.0], &version.functions[&place]);
        let naming = |word: &Word| match word.kind {
            // One kind of branch or loop can stand for another.
            Kind::Keyword if !matches!(word.text, "break" | "continue") => Some("if".into()),
            Kind::Variable => body.variables.contains(&word.text).then(|| BLANK.into()),
            _ => version.stand_in(word),
        };
        let mut logic = Self::default();
        for word in &file.words[file.body(&body.range)] {
            if word.is_logic() && !(is_call(word) && helpers.contains(word.text)) {
                *logic.0.entry(spell(word, &naming)).or_default() += 1;
            }
        }
        logic
    }

    /// Takes out of both what they have in common.
    fn cancel(&mut self, other: &mut Self) {
        self.0.retain(|word, count| {
            let Some(spare) = other.0.get_mut(word) else { return true };
            let common = (*count).min(*spare);
            (*count, *spare) = (*count - common, *spare - common);
            *count > 0
        });
        other.0.retain(|_, count| *count > 0);
    }

    fn add(&mut self, other: Self) {
        other.0.into_iter().for_each(|(word, count)| *self.0.entry(word).or_default() += count);
    }
}

fn is_call(word: &Word) -> bool {
    matches!(word.kind, Kind::Call | Kind::Method)
}

/// Sets `regrouping` and `has_new_logic` on the functions that changed.
pub fn trace<'a>(before: &mut Version<'a>, after: &mut Version<'a>) {
    let gone = places(before, |body| body.counterpart.is_none());
    let fresh = places(after, |body| body.counterpart.is_none());
    let changed = places(after, |body| !body.is_unchanged);
    let helpers = bare_names(gone.iter().chain(&fresh));
    let fresh_names = bare_names(&fresh);
    // Logic that has left its function, and may turn up in a new one.
    let mut freed = Logic::default();
    for &place in &gone {
        freed.add(Logic::of(before, place, &helpers));
    }

    let mut regrouped = Vec::new();
    let mut with_new_logic = HashSet::new();
    for &place in &changed {
        let Some(earlier) = after.functions[&place].counterpart else { continue };
        let (old, new) = (before.words(earlier), after.words(place));
        let mut gained = Logic::of(after, place, &helpers);
        let mut lost = Logic::of(before, earlier, &helpers);
        gained.cancel(&mut lost);
        let inlined = inlined_callees(before, old, new);
        for &callee in &inlined {
            // It may have been called, and so copied, many times.
            let copied = Logic::of(before, callee, &helpers);
            gained.0.retain(|word, _| !copied.0.contains_key(word));
        }
        let has_extracted = calls_any(new, &fresh_names) && !lost.0.is_empty();
        if has_extracted {
            freed.add(lost);
        }
        if has_extracted || !inlined.is_empty() {
            regrouped.push((earlier, place, Regrouping::AmongFunctions));
        } else if after.functions[&place].shape == before.functions[&earlier].shape
            || occurrences(old, "let") != occurrences(new, "let")
        {
            regrouped.push((earlier, place, Regrouping::Within(earlier)));
        }
        if !gained.0.is_empty() {
            with_new_logic.insert(place);
        }
    }
    for &place in &fresh {
        let mut logic = Logic::of(after, place, &helpers);
        // A function with no logic at all was not extracted from anything.
        let has_none = logic.0.is_empty();
        logic.cancel(&mut freed);
        if has_none || !logic.0.is_empty() {
            with_new_logic.insert(place);
        }
    }
    // A call of a new function that has new logic is new logic too.
    loop {
        let known = with_new_logic.len();
        let new_helpers = bare_names(fresh.iter().filter(|place| with_new_logic.contains(*place)));
        with_new_logic.extend(changed.iter().filter(|&&place| calls_any(after.words(place), &new_helpers)));
        if with_new_logic.len() == known {
            break;
        }
    }

    let (earlier, later): (HashMap<_, _>, HashMap<_, _>) =
        regrouped.into_iter().map(|(earlier, later, how)| ((earlier, how), (later, how))).unzip();
    let if_alone = |body: &Body| body.counterpart.is_none().then_some(Regrouping::AmongFunctions);
    for (place, body) in &mut before.functions {
        body.regrouping = if_alone(body).or(earlier.get(place).copied());
    }
    for (place, body) in &mut after.functions {
        body.regrouping = if_alone(body).or(later.get(place).copied());
        body.has_new_logic = with_new_logic.contains(place);
    }
}

/// The functions that `new` calls less often than `old` did, other than by a renaming.
fn inlined_callees<'a>(before: &Version<'a>, old: &[Word], new: &[Word]) -> Vec<Place<'a>> {
    let is_dropped =
        |word: &&Word| is_call(word) && occurrences(old, word.text) > occurrences(new, word.text);
    let dropped: HashSet<_> = old.iter().filter(is_dropped).map(|word| word.text).collect();
    let inlined = before.functions.iter().filter(|((_, callee), body)| {
        let is_renamed = body.counterpart.is_some_and(|(_, now)| bare_name(now) != bare_name(callee));
        dropped.contains(bare_name(callee)) && !is_renamed
    });
    inlined.map(|(&place, _)| place).collect()
}

fn places<'a>(version: &Version<'a>, is_wanted: fn(&Body) -> bool) -> Vec<Place<'a>> {
    version.functions.iter().filter(|(_, body)| is_wanted(body)).map(|(&place, _)| place).collect()
}

fn bare_names<'a>(places: impl IntoIterator<Item = &'a Place<'a>>) -> HashSet<&'a str> {
    places.into_iter().map(|(_, function)| bare_name(function)).collect()
}

fn calls_any(words: &[Word], names: &HashSet<&str>) -> bool {
    words.iter().any(|word| is_call(word) && names.contains(word.text))
}

pub fn occurrences(words: &[Word], text: &str) -> usize {
    words.iter().filter(|word| word.text == text).count()
}
