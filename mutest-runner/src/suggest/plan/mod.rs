//! Decides which sketches to search with, and where each would stand as a test. It runs nothing.

mod api;
mod calls;
mod examples;
mod index;
mod inline;
mod places;
mod slice;
#[cfg(test)]
mod tests;

pub use places::Place;

use super::{
    code,
    sketch::{Enums, Sketch, Snippet},
};
use crate::{
    report::{MutantResult, Report},
    suggest::crates::Crate,
};
use api::Api;
use calls::Calls;
use index::Index;
use places::Places;
use std::collections::{HashMap, HashSet};

/// Compiling takes about a second for each hundred.
const MOST_SKETCHES: usize = 900;
const MOST_SEEDS: usize = 48;
/// How many ways of making its arguments are tried for a public function.
const VARIANTS: usize = 4;

#[derive(Default)]
pub struct Plan {
    pub sketches: Vec<(Sketch, Place)>,
    /// How many snippets were left out because they may touch files, the network, processes or the clock.
    pub with_side_effects: usize,
    /// How many of the least promising sketches were left out to keep the build short.
    pub surplus: usize,
}

struct Candidate {
    snippet: Snippet,
    place: Place,
    is_from_test: bool,
    /// Through how many calls it reaches a survivor, as far as names show.
    distance: u32,
}

impl Plan {
    pub fn new(crates: &[Crate], report: &Report, survivors: &[(&str, &MutantResult)]) -> Self {
        mutest_core::source::on_deep_stack(|| Self::make(crates, report, survivors))
    }

    fn make(crates: &[Crate], report: &Report, survivors: &[(&str, &MutantResult)]) -> Self {
        let index = Index::of(crates);
        let (calls, places) = (Calls::of(&index), Places::of(&index, crates, report));
        let holds_survivor = |function: &index::Function| {
            survivors.iter().any(|(file, it)| {
                function.lines.contains(&it.location.start.line) && *file == function.scope.file
            })
        };
        let distances =
            calls.distances((0..index.functions.len()).filter(|&it| holds_survivor(&index.functions[it])));
        let distance_of = |code: &str| calls.made_by(code).into_iter().filter_map(|it| distances[it]).min();
        let covering = HashSet::<_>::from_iter(survivors.iter().flat_map(|(_, mutant)| &mutant.covered_by));

        let mut candidates = Vec::new();
        let tests = places.tests();
        for test in &tests {
            for mut snippet in slice::snippets(&test.body, &test.place.scope, &index) {
                snippet
                    .setup
                    .retain(|statement| !index.is_needless_import(&statement.code, &test.place.scope));
                // Operators, formatting and iteration make calls that no name shows.
                let all = whole(&snippet);
                let unseen = (covering.contains(&test.id) && !calls.made_by(&all).is_empty()).then_some(4);
                let distances = [distance_of(&snippet.subject), distance_of(&all).map(|it| it + 2), unseen];
                let Some(distance) = distances.into_iter().flatten().min() else { continue };
                candidates.push(Candidate {
                    snippet,
                    place: test.place.clone(),
                    is_from_test: true,
                    distance,
                });
            }
        }
        let api = Api::new(&index, crates, &Vec::from_iter(tests.iter().map(|test| &*test.body)));
        for (function, distance) in index.functions.iter().zip(&distances) {
            let is_public = api.public.iter().any(|it| std::ptr::eq(*it, function));
            let (Some(distance), true) = (*distance, is_public) else { continue };
            let Some(mut place) = places.for_file(&function.scope) else { continue };
            place.conditions.extend(
                function.conditions.iter().filter(|_| place.scope.krate == function.scope.krate).cloned(),
            );
            let snippets = (0..VARIANTS).flat_map(|variant| api.snippets(function, &place.scope, variant));
            candidates.extend(
                snippets
                    .map(|snippet| Candidate { snippet, place: place.clone(), is_from_test: false, distance })
                    .collect::<Vec<_>>(),
            );
        }
        Self::choose(candidates, &calls, &enums(&index))
    }

    /// Joins the snippets that differ only in their literals, and takes a few for each function in turn.
    fn choose(candidates: Vec<Candidate>, calls: &Calls, enums: &Enums) -> Self {
        let (mut plan, mut known, mut taken) =
            (Self::default(), HashMap::<_, Option<usize>>::new(), HashMap::new());
        let mut ranked: Vec<(_, Sketch, Place)> = Vec::new();
        for Candidate { snippet, place, is_from_test, distance } in candidates {
            let all = whole(&snippet);
            let has_array = all.replace("vec![", "").replace(" in [", "").contains('[');
            for arrays_grow in [true, false].into_iter().take(1 + usize::from(has_array)) {
                let Some(sketch) = Sketch::of(&snippet, enums, arrays_grow) else { continue };
                let key = sketch.function("", "");
                if let Some(earlier) = known.get(&key) {
                    let seeds = earlier.map(|earlier| &mut ranked[earlier].1.seeds);
                    seeds
                        .filter(|it| it.len() < MOST_SEEDS && !it.contains(&sketch.seeds[0]))
                        .into_iter()
                        .for_each(|it| it.extend(sketch.seeds.clone()));
                    continue;
                }
                // Other inputs could break what an `unsafe` block relies on.
                let has_side_effects = calls.touches_the_world(&all, place.scope.krate)
                    || code::free_names(&all).contains("unsafe");
                plan.with_side_effects += usize::from(has_side_effects);
                known.insert(key, (!has_side_effects).then_some(ranked.len()));
                if !has_side_effects {
                    let last_calls =
                        snippet.setup.last().map_or("", |it| &it.code).to_owned() + &snippet.subject;
                    let turn: &mut u32 = taken.entry((calls.made_by(&last_calls), is_from_test)).or_default();
                    *turn += 1;
                    ranked.push(((*turn + 2 * distance, !is_from_test), sketch, place.clone()));
                }
            }
        }
        ranked.sort_by_key(|(rank, ..)| *rank);
        plan.surplus = ranked.len().saturating_sub(MOST_SKETCHES);
        plan.sketches =
            ranked.into_iter().take(MOST_SKETCHES).map(|(_, sketch, place)| (sketch, place)).collect();
        plan
    }
}

fn whole(snippet: &Snippet) -> String {
    String::from_iter(snippet.setup.iter().flat_map(|statement| [&statement.code, " "])) + &snippet.subject
}

fn enums(index: &Index) -> Enums {
    let variants = |definition: &index::Definition<syn::Item>| {
        let syn::Item::Enum(item) = &definition.content else { return None };
        let is_unit = |it: &&syn::Variant| {
            matches!(it.fields, syn::Fields::Unit) && !it.attrs.iter().any(|it| it.path().is_ident("cfg"))
        };
        Some((
            definition.name.clone(),
            item.variants.iter().filter(is_unit).map(|it| it.ident.to_string()).collect(),
        ))
    };
    index.types.iter().filter_map(variants).collect()
}
