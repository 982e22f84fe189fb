//! Tells extracting and inlining from new logic: they move logic between functions, and add none.

use super::version::{Place, Version};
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

/// Sets `is_regrouped` and `has_new_logic` on the functions that changed.
pub fn trace<'a>(before: &mut Version<'a>, after: &mut Version<'a>) {
    let unmatched = |version: &Version<'a>| -> Vec<Place<'a>> {
        version.functions.iter().filter(|(_, body)| body.counterpart.is_none()).map(|it| *it.0).collect()
    };
    let (gone, fresh) = (unmatched(before), unmatched(after));
    let helpers: HashSet<_> = gone.iter().chain(&fresh).map(|place| bare_name(place.1)).collect();
    let (mut freed, mut regrouped, mut gains) = (Logic::default(), Vec::new(), Vec::new());
    gone.iter().for_each(|&place| freed.add(Logic::of(before, place, &helpers)));

    for (&place, body) in after.functions.iter().filter(|(_, body)| !body.is_unchanged) {
        let mut gained = Logic::of(after, place, &helpers);
        let Some(earlier) = body.counterpart else {
            // A function with no logic at all was not extracted from anything.
            gains.push((place, gained.0.is_empty(), gained, true));
            continue;
        };
        let mut lost = Logic::of(before, earlier, &helpers);
        gained.cancel(&mut lost);
        let (old, new) = (before.words(earlier), after.words(place));
        let number = |words: &[Word], text: &str| words.iter().filter(|word| word.text == text).count();
        let dropped_calls: HashSet<_> = old
            .iter()
            .filter(|it| is_call(it) && number(old, it.text) > number(new, it.text))
            .map(|it| it.text)
            .collect();
        let mut has_inlined = false;
        for (&callee, its_body) in
            before.functions.iter().filter(|it| dropped_calls.contains(bare_name(it.0.1)))
        {
            let is_renamed = its_body.counterpart.is_some_and(|it| bare_name(it.1) != bare_name(callee.1));
            if !is_renamed {
                // It may have been called, and so copied, many times.
                let copied = Logic::of(before, callee, &helpers);
                gained.0.retain(|word, _| !copied.0.contains_key(word));
                has_inlined = true;
            }
        }
        let calls_helper =
            new.iter().any(|it| is_call(it) && fresh.iter().any(|new| bare_name(new.1) == it.text));
        let has_extracted = calls_helper && !lost.0.is_empty();
        let is_regrouped = has_extracted
            || has_inlined
            || body.shape == before.functions[&earlier].shape
            || number(old, "let") != number(new, "let");
        if has_extracted {
            freed.add(lost);
        }
        regrouped.extend(is_regrouped.then_some((earlier, place)));
        gains.push((place, false, gained, false));
    }

    let mut with_new_logic = HashSet::new();
    for (place, is_empty, mut gained, is_fresh) in gains {
        if is_fresh {
            gained.cancel(&mut freed);
        }
        with_new_logic.extend((is_empty || !gained.0.is_empty()).then_some(place));
    }
    // A call of a new function that has new logic is new logic too.
    let mut known = 0;
    while std::mem::replace(&mut known, with_new_logic.len()) < with_new_logic.len() {
        let new_helpers: HashSet<_> =
            fresh.iter().filter(|it| with_new_logic.contains(*it)).map(|it| bare_name(it.1)).collect();
        let changed = after.functions.iter().filter(|(_, body)| !body.is_unchanged).map(|it| *it.0);
        let calls_one = |place: &Place<'a>| {
            after.words(*place).iter().any(|it| is_call(it) && new_helpers.contains(it.text))
        };
        with_new_logic.extend(changed.filter(calls_one).collect::<Vec<_>>());
    }

    let (earlier, later): (HashSet<_>, HashSet<_>) = regrouped.into_iter().unzip();
    for (version, regrouped) in [(before, earlier), (&mut *after, later)] {
        for (place, body) in &mut version.functions {
            body.is_regrouped = body.counterpart.is_none() || regrouped.contains(place);
        }
    }
    after.functions.iter_mut().for_each(|(place, body)| body.has_new_logic = with_new_logic.contains(place));
}
