//! Decides which sketches to search with, and where each would stand as a test. It runs nothing.

mod api;
mod call;
mod cases;
mod channels;
mod draft;
mod examples;
mod habits;
mod holes;
mod inline;
mod moments;
mod operands;
mod places;
mod program;
mod scenario;
mod slice;
#[cfg(test)]
mod tests;

pub use api::HINTED_RANGE;
pub use places::Place;

use super::{
    SearchEvent, code, literal,
    sketch::{self, Changes, Extension, Input, Sketch, Snippet, Statement},
    source::{Calls, Crate, Function, Scope, Source, Ty},
    value::Value,
};
use crate::{
    events::Frontend,
    report::{Report, TestId},
};
use api::Api;
use holes::Options;
use places::{Origin, Places};
use std::{
    cell::OnceCell,
    collections::{BTreeMap, BTreeSet, HashMap, HashSet, hash_map::Entry},
    ops::Range,
};

/// Compiling takes about a second for each hundred.
const MOST_SINGLE_CALLS: usize = 800;
const MOST_CALLS_IN_STORIES: usize = 450;
const MOST_SEEDS: usize = 48;
/// How many ways of making its arguments are tried for a public function.
const VARIANTS: usize = 4;
/// Of the sketches for one call, so many have choices beside their literals.
const WITH_CHOICES: u32 = 6;
/// The distance that is assumed where operators, formatting or iteration make calls that no name shows.
const UNSEEN: u32 = 4;

/// The first may give other results with any release of Rust. A call with the others can give the same twice by chance.
const UNSTEADY: [&str; 4] = ["DefaultHasher", "rand::rng(", "thread_rng(", "rand::random"];

pub struct Plan {
    pub(super) sketches: Vec<Sketch>,
    /// The last of those are not searched with. They are the calls by which the tests make their values.
    pub(super) makers: Range<usize>,
    /// Those of the texts in the tests, and in the functions that are searched.
    pub(super) words: HashSet<String>,
    /// The target of each crate of the source that it was made from.
    targets: Vec<String>,
    /// The code of each of the tests' helpers, by crate and name.
    helpers: HashMap<(String, String), String>,
    /// Those of the first program that was built, from which the others start.
    pub(super) repairs: OnceCell<super::program::Repairs>,
    /// How many calls were left out because the sandbox might not see what they do.
    unwatched: usize,
    /// How many of the least promising were left out to keep the build short.
    surplus: usize,
}

/// A sketch before its holes are cut.
#[derive(Clone, Default)]
struct Outline {
    imports: BTreeSet<String>,
    setup: Vec<Statement>,
    actions: Vec<String>,
    subjects: Vec<Subject>,
    cleanup: Vec<String>,
    extends: Option<Extension>,
    is_from_test: bool,
    expects_panic: bool,
    /// The function whose signature it was written from.
    written_for: Option<Target>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Target {
    name: String,
    file: String,
    line: u32,
}

#[derive(Clone)]
struct Subject {
    code: String,
    /// The test made this call after so many of its steps.
    steps_before: usize,
}

struct Candidate {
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

impl Outline {
    fn of(snippet: Snippet, is_from_test: bool) -> Self {
        let subjects = vec![Subject { code: snippet.subject, steps_before: usize::MAX }];
        Self { setup: snippet.setup, subjects, is_from_test, ..Self::default() }
    }

    fn last_calls(&self) -> String {
        String::from_iter(self.subjects.iter().flat_map(|it| [&it.code, " "]))
    }

    /// The way of a sketch's actions that makes the same call.
    fn action_for(&self, call: &str) -> Option<usize> {
        let (callee, _) = call.split_once('(')?;
        let starting = |code: &str| self.actions.iter().position(|it| it.starts_with(code));
        starting(call).or_else(|| starting(&format!("{callee}("))).map(|at| at + 1)
    }

    /// A call on something shared, such as a fake that is told to fail. As an action, it is known to move nothing.
    fn may_repeat(&self, step: &Statement) -> bool {
        let receiver = step.code.split('.').next().unwrap_or_default();
        let is_owned = self.setup.iter().any(|it| it.code.starts_with(&format!("let mut {receiver}")));
        step.optional && !is_owned && self.actions.contains(&step.code)
    }

    fn aims(&self) -> BTreeSet<String> {
        match &self.written_for {
            Some(function) => BTreeSet::from([function.name.clone()]),
            None => code::words(&self.last_calls()).iter().map(|word| word.name.into()).collect(),
        }
    }

    fn code(&self) -> String {
        let steps = self.setup.iter().map(|it| &it.code).chain(&self.actions);
        String::from_iter(steps.flat_map(|it| [it, " "])) + &self.last_calls()
    }
}

struct Planner<'a> {
    api: &'a Api<'a>,
    calls: Calls<'a>,
    /// By function.
    distances: Vec<Option<u32>>,
}

impl Plan {
    /// For the functions around these lines. With a report it uses only the tests that ran, and also calls
    /// the other public functions in the same files.
    pub fn new(source: &Source, lines: &[(&str, u32)], report: Option<&Report>) -> Self {
        let places = Places::of(source, report);
        let tests = places.tests();
        let mut api = Api::new(source, &Vec::from_iter(tests.iter().map(|test| &*test.body)));
        api.shows_details = report.is_none();
        let planner = Planner::new(&api, lines);

        let covering = report.map(|it| tests_that_enter(it, lines)).unwrap_or_default();
        let mut candidates = Vec::new();
        for test in &tests {
            candidates.extend(planner.cut_from(test, test.id.is_none_or(|id| covering.contains(&id))));
        }
        for function in &api.public {
            let is_near = report.is_some() && lines.iter().any(|(file, _)| *file == function.scope.file);
            let Some(distance) = planner.distance(function).or(is_near.then_some(UNSEEN)) else { continue };
            let place = places.for_function(function);
            candidates.extend(
                place.into_iter().flat_map(|it| planner.written_for(function, distance, it, &places)),
            );
        }
        let aimed_methods = api.public.iter().filter(|it| planner.distance(it) == Some(0));
        let owners = BTreeMap::from_iter(aimed_methods.filter_map(|it| Some((it.owner_name()?, *it))));
        for (owner, method) in owners {
            candidates.extend(planner.story_about(&owner, method, &places));
        }
        planner.choose(candidates)
    }

    /// Only the calls that stand in the packages of these lines. `None` if that is all of them, or none.
    pub fn within_packages(source: &Source, lines: &[(&str, u32)]) -> Option<Self> {
        let holds_line =
            |krate: &&Crate| krate.files.iter().any(|it| lines.iter().any(|(file, _)| it.name == *file));
        let packages: HashSet<_> = source.crates.iter().filter(holds_line).map(|it| &it.package).collect();
        if source.crates.iter().all(|krate| packages.contains(&krate.package)) {
            return None;
        }
        let mut plan = Self::new(source, lines, None);
        let all = plan.sketches.len();
        plan.sketches.retain(|it| packages.contains(&source.crates[it.place.scope.krate].package));
        let near = plan.sketches.len();
        plan.makers = near..near;
        (1..all).contains(&near).then_some(plan)
    }

    /// Calls of those functions around these lines that only their own crate can make. `None` if there are none.
    pub fn of_private(source: &Source, lines: &[(&str, u32)]) -> Option<Self> {
        let (places, mut api) = (Places::of(source, None), Api::new(source, &[]));
        (api.shows_details, api.sees_private) = (true, true);
        let planner = Planner::new(&api, lines);
        let mut candidates = Vec::new();
        for (function, distance) in source.functions.iter().zip(&planner.distances) {
            let is_public = api.public.iter().any(|it| std::ptr::eq(*it, function));
            let is_unsafe = matches!(function.signature.safety, syn::Safety::Unsafe(_));
            // A module at the end of the file cannot see into an inline one.
            if *distance == Some(0) && !is_public && !is_unsafe && function.scope.depth == 0 {
                let place = places.module_in(&function.scope);
                candidates
                    .extend(place.into_iter().flat_map(|it| planner.written_for(function, 0, it, &places)));
            }
        }
        Some(planner.choose(candidates)).filter(|plan| !plan.sketches.is_empty())
    }

    /// Without its imports.
    pub fn snippet(&self, input: &Input) -> Snippet {
        let mut snippet = self.sketch(input).snippet(input).tidied().inlined();
        snippet.setup.retain(|it| !it.code.starts_with("use "));
        snippet
    }

    pub fn code(&self, input: &Input) -> String {
        self.snippet(input).on_one_line()
    }

    /// Whether an input is another with less in it, and not with other values.
    pub fn only_leaves_out(&self, input: &Input, other: &Input) -> bool {
        let is_optional = |key: usize| self.sketch(input).hole(key).kind == sketch::HoleKind::Optional;
        input.changes.iter().all(|(key, value)| is_optional(*key) || other.changes.get(key) == Some(value))
    }

    pub fn sketch(&self, input: &Input) -> &Sketch {
        &self.sketches[input.sketch]
    }

    pub(super) fn announce(&self, frontend: &Frontend) {
        if self.unwatched > 0 {
            frontend.tell(SearchEvent::UnwatchedCalls(self.unwatched));
        }
        if self.surplus > 0 {
            frontend.tell(SearchEvent::SurplusCalls(self.surplus));
        }
    }

    /// Where a sketch of this place can stand in any version of the source: at the end of its module.
    pub fn place_in(&self, place: &Place, source: &Source) -> Option<Place> {
        let krate = source.crates.iter().position(|it| it.target == self.targets[place.scope.krate])?;
        let (places, scope) = (Places::of(source, None), Scope { krate, ..place.scope.clone() });
        let has_line = |line| {
            source.functions.iter().any(|it| it.is_test && it.scope == scope && *it.lines.end() == line)
        };
        let found = places.last_of(|it| it.krate == krate && it.module == scope.module);
        let found = found
            .or_else(|| has_line(place.after_line).then(|| Place { scope: scope.clone(), ..place.clone() }));
        let found = found.or_else(|| place.new_module.as_ref().and_then(|_| places.module_in(&scope)));
        let Place { scope, after_line, new_module, .. } = found.or_else(|| places.for_file(&scope))?;
        Some(Place { scope, after_line, new_module, ..place.clone() })
    }

    /// The names of the helpers that are not the same in this version, each with its crate's target.
    pub(super) fn helpers_changed_in(&self, source: &Source) -> HashSet<(String, String)> {
        let others = helpers(source);
        let differs =
            |(key, code): &(&(String, String), &String)| others.get(key).is_some_and(|other| other != *code);
        let mut changed = HashSet::from_iter(self.helpers.iter().filter(differs).map(|(key, _)| key.clone()));
        loop {
            let uses_one = |((target, name), code): &(&(String, String), &String)| {
                !changed.contains(&(target.clone(), name.clone()))
                    && code::words(code)
                        .iter()
                        .any(|word| changed.contains(&(target.clone(), word.name.into())))
            };
            let Some((user, _)) = self.helpers.iter().filter(|_| !changed.is_empty()).find(uses_one) else {
                return changed;
            };
            changed.insert(user.clone());
        }
    }
}

/// Of the functions around these lines. A test that misses the line itself may need only another input.
fn tests_that_enter(report: &Report, lines: &[(&str, u32)]) -> HashSet<TestId> {
    let aimed = report.results().filter(|(file, it)| lines.contains(&(file, it.location.start.line)));
    let functions = HashSet::<_>::from_iter(aimed.map(|(file, it)| (file, &it.function)));
    let near = report.results().filter(|(file, it)| functions.contains(&(*file, &it.function)));
    near.flat_map(|(_, mutant)| mutant.covered_by.iter().copied()).collect()
}

/// A method goes by the name of its type. Those of one name are taken together.
fn helpers(source: &Source) -> HashMap<(String, String), String> {
    let functions = source.functions.iter().filter(|it| !it.is_test);
    let functions = functions.map(|it| (&it.scope, it.owner_name().unwrap_or(it.name.clone()), &it.body));
    let others =
        source.constants.iter().chain(&source.macros).map(|it| (&it.scope, it.name.clone(), &it.content));
    let mut all = HashMap::<_, String>::new();
    for (scope, name, code) in functions.chain(others).filter(|(scope, ..)| scope.test_only) {
        *all.entry((source.crates[scope.krate].target.clone(), name)).or_default() +=
            &code::on_one_line(code);
    }
    all
}

impl<'a> Planner<'a> {
    fn new(api: &'a Api<'a>, lines: &[(&str, u32)]) -> Self {
        let (calls, functions) = (Calls::of(api.source), &api.source.functions);
        let is_aimed_at = |it: &Function| {
            lines.iter().any(|(file, line)| it.lines.contains(line) && *file == it.scope.file)
        };
        let distances = calls.distances((0..functions.len()).filter(|&it| is_aimed_at(&functions[it])));
        Self { api, calls, distances }
    }

    fn distance(&self, function: &Function) -> Option<u32> {
        self.distances[self.api.source.functions.iter().position(|it| std::ptr::eq(it, function))?]
    }

    fn cut_from(&self, test: &'a Origin, may_reach: bool) -> Vec<Candidate> {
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
        all.any(|code| UNSTEADY.iter().any(|it| code.contains(it)))
    }

    fn written_for(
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

    fn story_about(&self, owner: &str, method: &Function, places: &Places) -> Option<Candidate> {
        let mut place = places.for_function(method)?;
        let ty = Ty::new(owner, Vec::new());
        let outline = scenario::about(&ty, &place.scope, self.api, &|it| self.distance(it)).pop()?;
        if outline.code().contains(".await") {
            place.runtime = Some(places.runtime_near(&place.scope)?);
        }
        Some(Candidate { outline, place, distance: 0 })
    }

    /// Takes a few groups for each function in turn.
    fn choose(&self, candidates: Vec<Candidate>) -> Plan {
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
