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
mod mocks;
mod moments;
mod operands;
mod paused;
mod places;
mod planner;
mod program;
mod scenario;
mod slice;
#[cfg(test)]
mod tests;

pub use api::HINTED_RANGE;
pub use mocks::watched_method;
pub use paused::TIME_TAKEN;
pub use places::Place;
pub use planner::OF_CHANCE;

use super::{
    SearchEvent, code,
    sketch::{self, Extension, Input, Sketch, Snippet, Statement},
    source::{Crate, Scope, Source},
};
use crate::{
    events::Frontend,
    report::{Report, TestId},
};
use api::Api;
use places::Places;
use planner::Planner;
use std::{
    cell::OnceCell,
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    ops::Range,
};

/// The distance that is assumed where operators, formatting or iteration make calls that no name shows.
const UNSEEN: u32 = 4;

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
            let Some(place) = places.for_function(function) else { continue };
            candidates.extend(planner.written_for(function, distance, place, &places));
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
                let Some(place) = places.module_in(&function.scope) else { continue };
                candidates.extend(planner.written_for(function, 0, place, &places));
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
