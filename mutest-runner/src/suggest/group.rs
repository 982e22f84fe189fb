//! Decides which inputs share a test, as a person would not write one for each.

use super::{name::Name, test::Draft};

const MOST_PARAGRAPHS: usize = 3;

/// Those that are about one thing come together first, and then those that only call the same.
pub fn groups(drafts: Vec<Draft>) -> Vec<Vec<Draft>> {
    let are_rows = |one: &[Draft], other: &[Draft]| one.iter().chain(other).all(Draft::is_row);
    let mut groups = Vec::from_iter(without_repeats(drafts).into_iter().map(|draft| vec![draft]));
    groups = joined(groups, |one, other| one.iter().any(|it| it.name.is_same_case(&other[0].name)));
    groups = joined(groups, |one, other| are_rows(one, other) && name(one).shares_table_with(&name(other)));
    // Longer inputs would otherwise get names that only a number tells apart.
    groups = joined(groups, |one, other| {
        one.len() + other.len() <= MOST_PARAGRAPHS && name(one).is_as_vague_as(&name(other))
    });
    groups.sort_by_key(|group| group[0].mutant_line);
    // A call with several inputs has enough for a test of its own.
    let has_one_input = |group: &[Draft]| !group[1..].iter().any(|it| it.name.has_call_of(&group[0].name));
    groups = joined(groups, |one, other| {
        are_rows(one, other)
            && has_one_input(one)
            && has_one_input(other)
            && name(one).is_sibling_of(&name(other))
    });
    for group in &mut groups {
        if group.iter().all(|draft| draft.name.has_call_of(&group[0].name)) {
            group.sort_by_cached_key(Draft::reading_order);
        }
    }
    groups
}

/// Different inputs may be written the same, and the first then takes the kills of the others.
fn without_repeats(drafts: Vec<Draft>) -> Vec<Draft> {
    let mut all = Vec::<Draft>::new();
    for draft in drafts {
        let is_same = |it: &&mut Draft| it.place == draft.place && it.lines() == draft.lines();
        match all.iter_mut().find(is_same) {
            Some(first) => first.kills.extend(draft.kills),
            None => all.push(draft),
        }
    }
    all
}

pub fn name(group: &[Draft]) -> Name {
    Name::of_all(&Vec::from_iter(group.iter().map(|draft| &draft.name)))
}

fn joined<'a>(
    groups: Vec<Vec<Draft<'a>>>,
    belong_together: impl Fn(&[Draft], &[Draft]) -> bool,
) -> Vec<Vec<Draft<'a>>> {
    let mut all = Vec::<Vec<Draft>>::new();
    for group in groups {
        let takes_it = |earlier: &&mut Vec<Draft>| {
            belong_together(earlier, &group)
                && earlier.iter().all(|one| group.iter().all(|other| one.can_stand_beside(other)))
        };
        match all.iter_mut().find(takes_it) {
            Some(earlier) => earlier.extend(group),
            None => all.push(group),
        }
    }
    all
}
