//! Gathers the calls that may reach the code aimed at, and chooses those that fit into one build.

use super::{
    Outline, Place, Plan, Target, UNSEEN,
    api::Api,
    channels, helpers,
    holes::{self, Options},
    mocks, paused,
    places::{Origin, Places},
    program, scenario, slice,
};
use crate::search::{
    code, literal,
    sketch::{self, Changes, Sketch, Snippet},
    source::{Calls, Function, Ty},
    value::Value,
};
use std::{
    cell::OnceCell,
    collections::{BTreeMap, HashMap, HashSet, hash_map::Entry},
};

/// Compiling takes about a second for each hundred.
const MOST_SINGLE_CALLS: usize = 800;
const MOST_CALLS_IN_STORIES: usize = 450;
const MOST_SEEDS: usize = 48;
/// How many ways of making its arguments are tried for a public function.
pub const VARIANTS: usize = 4;
/// Of the sketches for one call, so many have choices beside their literals.
const WITH_CHOICES: u32 = 6;
/// Their outcome may be rare enough to get past all repeats.
pub const OF_CHANCE: [&str; 7] = [
    "thread_rng(",
    "rand::rng(",
    "rand::random",
    "OsRng",
    "from_entropy(",
    "from_os_rng(",
    "RandomState::new(",
];
/// It may give other results with any release of Rust.
const UNSPECIFIED_HASHER: &str = "DefaultHasher";

pub struct Candidate {
    outline: Outline,
    place: Place,
    /// Through how many calls it reaches what is searched for, as far as names show.
    distance: u32,
}

/// The candidates that differ only in their literals.
struct Group {
    first: Candidate,
    options: Options,
    rank: u32,
    seeds: Vec<Vec<Value>>,
}

pub struct Planner<'a> {
    api: &'a Api<'a>,
    calls: Calls<'a>,
    /// By function.
    pub distances: Vec<Option<u32>>,
}

impl<'a> Planner<'a> {
    pub fn new(api: &'a Api<'a>, lines: &[(&str, u32)]) -> Self {
        let (calls, functions) = (Calls::of(api.source), &api.source.functions);
        let is_aimed_at = |it: &Function| {
            lines.iter().any(|(file, line)| it.lines.contains(line) && *file == it.scope.file)
        };
        let distances = calls.distances((0..functions.len()).filter(|&it| is_aimed_at(&functions[it])));
        Self { api, calls, distances }
    }

    pub fn distance(&self, function: &Function) -> Option<u32> {
        self.distances[self.api.source.functions.iter().position(|it| std::ptr::eq(it, function))?]
    }

    fn outlines(&self, test: &Origin) -> Vec<Outline> {
        let (source, scope) = (self.api.source, &test.place.scope);
        let mut outlines = scenario::outlines(test, self.api, &|function| self.distance(function));
        // A slice follows variables, and cannot tell what the calls of a service do to each other. A story
        // cannot look at a call that uses up a variable, such as a mock.
        let looks_at_call = outlines.iter().any(|it| it.last_calls().contains(".await"));
        if !looks_at_call || test.place.runtime.is_none() {
            outlines.extend(slice::snippets(&test.body, scope, source).into_iter().map(|mut snippet| {
                snippet.setup.retain(|statement| !source.is_needless_import(&statement.code, scope));
                let expects_panic = test.function.is_some_and(|it| it.has_attribute("should_panic"));
                Outline { expects_panic, ..Outline::of(snippet, true) }
            }));
        }
        outlines
    }

    pub fn cut_from(&self, test: &'a Origin, may_reach: bool) -> Vec<Candidate> {
        let source = self.api.source;
        let mut outlines = self.outlines(test);
        outlines.extend(paused::timed(test));
        let lenient = mocks::with_all_calls_allowed(test, source);
        let mocked = lenient.as_ref().unwrap_or(test);
        outlines.extend(mocks::watching_arguments(mocked, source));
        for variant in lenient.iter().chain(&mocks::with_a_call_failing(mocked, self.api)) {
            outlines.extend(self.outlines(variant));
        }
        if let Some(closed) = channels::with_receiver_gone(test, source) {
            outlines.extend(scenario::outlines(&closed, self.api, &|function| self.distance(function)));
        }
        outlines.extend(Vec::from_iter(outlines.iter().flat_map(|it| program::with_more_input(it, source))));
        let distance_of =
            |code: &str| self.calls.made_by(code).into_iter().filter_map(|it| self.distances[it]).min();
        let candidate = |outline: Outline| {
            let all = Some(outline.code()).filter(|code| !self.is_unsteady(code))?;
            let unseen = (may_reach && !self.calls.made_by(&all).is_empty()).then_some(UNSEEN);
            let set_up = distance_of(&all).map(|it| it + if outline.extends.is_some() { 0 } else { 2 });
            let distance =
                [distance_of(&outline.last_calls()), set_up, unseen].into_iter().flatten().min()?;
            Some(Candidate { outline, place: test.place.clone(), distance })
        };
        outlines.into_iter().filter_map(candidate).collect()
    }

    /// Also through a helper of the tests.
    fn is_unsteady(&self, code: &str) -> bool {
        let called = self.calls.made_by(code).into_iter().map(|it| &self.api.source.functions[it]);
        let mut all = called.filter(|it| it.scope.test_only).map(|it| &*it.body).chain([code]);
        all.any(|code| code.contains(UNSPECIFIED_HASHER) || OF_CHANCE.iter().any(|it| code.contains(it)))
    }

    pub fn written_for(
        &self,
        function: &'a Function,
        distance: u32,
        mut place: Place,
        places: &Places,
    ) -> Vec<Candidate> {
        if place.scope.krate == function.scope.krate {
            place.conditions.extend_from_slice(&function.conditions);
        }
        let candidate = |snippet: Snippet| {
            let is_async = snippet.on_one_line().contains(".await");
            let runtime = if is_async { Some(places.runtime_near(&place.scope)?) } else { None };
            Some(Candidate {
                outline: Outline {
                    written_for: Some(Target {
                        name: function.name.clone(),
                        file: function.scope.file.clone(),
                        line: *function.lines.start(),
                    }),
                    ..Outline::of(snippet, false)
                },
                place: Place { runtime, ..place.clone() },
                distance,
            })
        };
        (0..VARIANTS)
            .flat_map(|variant| self.api.snippets(function, &place.scope, variant))
            .filter_map(candidate)
            .collect()
    }

    pub fn story_about(&self, owner: &str, method: &Function, places: &Places) -> Option<Candidate> {
        let mut place = places.for_function(method)?;
        let ty = Ty::new(owner, Vec::new());
        let outline = scenario::about(&ty, &place.scope, self.api, &|it| self.distance(it)).pop()?;
        if outline.code().contains(".await") {
            place.runtime = Some(places.runtime_near(&place.scope)?);
        }
        Some(Candidate { outline, place, distance: 0 })
    }

    /// Takes a few groups for each function in turn.
    pub fn choose(&self, candidates: Vec<Candidate>) -> Plan {
        let source = self.api.source;
        let (mut groups, unwatched): (Vec<_>, Vec<_>) =
            self.grouped(candidates).into_iter().partition(|it| {
                !self.calls.may_act_unwatched(&it.first.outline.code(), it.first.place.scope.krate)
            });
        groups.sort_by_key(|it| (it.rank, !it.first.outline.is_from_test));
        let (mut in_stories, mut in_others) = (0, 0);
        let fitting = groups.iter().filter(|it| {
            let calls = it.first.outline.subjects.len() + it.first.outline.actions.len();
            let (count, most) = if calls > 1 {
                (&mut in_stories, MOST_CALLS_IN_STORIES)
            } else {
                (&mut in_others, MOST_SINGLE_CALLS)
            };
            *count += calls;
            *count <= most
        });
        let mut sketches = Vec::from_iter(fitting.filter_map(|group| self.sketch(group)));
        let (searched, words) = (sketches.len(), self.words(&sketches));
        // Two versions are told apart by their values, however those are spelt.
        if !self.api.shows_details {
            sketches.extend(self.makers(&sketches));
        }
        Plan {
            surplus: groups.len() - searched,
            words,
            makers: searched..sketches.len(),
            sketches,
            targets: source.crates.iter().map(|it| it.target.clone()).collect(),
            helpers: helpers(source),
            repairs: OnceCell::new(),
            unwatched: unwatched.len(),
        }
    }

    /// For each module of these sketches, the calls of its tests that make a value from one literal.
    fn makers(&self, sketches: &[Sketch]) -> Vec<Sketch> {
        let places = BTreeMap::from_iter(sketches.iter().map(|it| (&it.place.scope, &it.place)));
        let mut makers = Vec::new();
        for (home, place) in places {
            let place = Place { runtime: None, ..place.clone() };
            let is_fit = |code: &&str| {
                code::literals(code).len() == 1 && !self.calls.may_act_unwatched(code, home.krate)
            };
            for code in self.api.habits.all_in(home).filter(is_fit) {
                let outline = Outline::of(Snippet { subject: code.into(), ..Snippet::default() }, true);
                let options = Options { arrays_grow: false, has_choices: false };
                makers.extend(holes::sketch(&outline, &place, self.api, options).map(|(sketch, _)| sketch));
            }
        }
        makers
    }

    fn words(&self, sketches: &[Sketch]) -> HashSet<String> {
        let functions = self.api.source.functions.iter().zip(&self.distances);
        let searched = functions.filter(|(_, distance)| **distance == Some(0));
        let in_code =
            searched.flat_map(|(it, _)| code::literals(&it.body)).filter_map(|it| literal::scalar(&it));
        let in_tests = sketches.iter().flat_map(|it| &it.holes).map(|hole| hole.seed.clone());
        let mut words = HashSet::new();
        for value in in_code.map(|(_, value)| value).chain(in_tests) {
            let Value::Text(text) = value else { continue };
            words.extend(text.split(|it: char| !it.is_alphabetic()).map(String::from));
        }
        words
    }

    fn grouped(&self, candidates: Vec<Candidate>) -> Vec<Group> {
        let (mut groups, mut known, mut turns) =
            (Vec::<Group>::new(), HashMap::<_, usize>::new(), HashMap::new());
        for Candidate { outline, place, distance } in candidates {
            let has_array = outline.code().replace("vec![", "").replace(" in [", "").contains('[')
                && outline.subjects.len() == 1;
            for arrays_grow in [true, false].into_iter().take(1 + usize::from(has_array)) {
                let options = Options { arrays_grow, has_choices: false };
                let Some((sketch, written)) = holes::sketch(&outline, &place, self.api, options) else {
                    continue;
                };
                let seed = Vec::from_iter(written.iter().map(|&hole| sketch.holes[hole].seed.clone()));
                let text = sketch::Function::of(&sketch, "", "", &HashSet::new()).text;
                let test = outline.extends.as_ref().map(|it| it.test.clone());
                match known.entry((text, place.scope.clone(), test, outline.expects_panic)) {
                    Entry::Occupied(earlier) => {
                        let seeds = &mut groups[*earlier.get()].seeds;
                        if seeds.len() < MOST_SEEDS && !seeds.contains(&seed) {
                            seeds.push(seed);
                        }
                    }
                    Entry::Vacant(entry) => {
                        entry.insert(groups.len());
                        let last_step = outline.setup.last().map_or("", |it| &it.code);
                        let called = self.calls.made_by(&format!("{last_step} {}", outline.last_calls()));
                        let turn: &mut u32 = turns
                            .entry((
                                if outline.is_from_test { called } else { Vec::new() },
                                outline.written_for.clone(),
                                outline.extends.is_some(),
                            ))
                            .or_default();
                        *turn += 1;
                        let has_choices = *turn <= WITH_CHOICES || outline.extends.is_some();
                        groups.push(Group {
                            first: Candidate { outline: outline.clone(), place: place.clone(), distance },
                            options: Options { arrays_grow, has_choices },
                            rank: *turn + 2 * distance,
                            seeds: vec![seed],
                        });
                    }
                }
            }
        }
        groups
    }

    fn sketch(&self, Group { first, options, seeds, .. }: &Group) -> Option<Sketch> {
        let (mut sketch, written) = holes::sketch(&first.outline, &first.place, self.api, *options)?;
        for seed in seeds.iter().skip(1).filter(|seed| seed.len() == written.len()) {
            let changes = Changes::from_iter(written.iter().copied().zip(seed.iter().cloned()));
            sketch.seeds.push(sketch.normalised(changes));
        }
        Some(sketch)
    }
}
