//! Writes tests that kill undetected mutants, and reports the panics that it meets on the way.
//!
//! 1. The search finds inputs, but for those that [`machine`] rules out.
//! 2. [`choose`] takes assertions for the tests that exist, and then a few small inputs for new ones.
//! 3. [`test`] writes each as code, and [`prove`] builds and runs that both ways. [`group`] joins those
//!    that belong in one test, and [`name`] names it.
//! 4. [`suite`] runs all the tests together in a plain copy, before [`write`] adds them.

mod choose;
mod group;
mod machine;
mod name;
mod panics;
mod prove;
mod suite;
mod test;
pub mod write;

use crate::{
    error::{Cancelled, Result},
    events::{Level, Message},
    output,
    report::{DiagnosisKind, FoundPanic, MutantResult, NoInputFound, Reason, Report, count},
    search::{Difference, Input, Outcome, Plan, Program, Search, Source},
    secrets,
    settings::Settings,
    workspace::Workspace,
};
use mutest_core::mutant::{Id, Mutant, Watch};
use serde::{Deserialize, Serialize};
use std::{
    collections::HashSet,
    time::{Duration, Instant},
};
use suite::Admitted;
use test::{Draft, Formatter};

/// The share of the time in which inputs are found. In the rest they are chosen and shrunk.
const FINDING_SHARE: f64 = 0.75;
/// An optimised build is made if an average input takes so many steps, and the build should take less than
/// this share of the time.
const OPTIMISING_STEPS: u64 = 500;
const OPTIMISING_SHARE: f64 = 0.25;
/// How long an interrupted search may take to make tests of what it has.
const LAST_MOMENTS: Duration = Duration::from_secs(2);
/// A mutant that fewer inputs have reached has not been searched for thoroughly, unless there are no more.
const THOROUGH_TRIES: u64 = 200;
/// If it has computed something else on fewer than this, as at a limit that was seldom met, it takes ten times as many.
const THOROUGH_INFECTIONS: u64 = 20;

pub struct Request<'a> {
    pub report: &'a Report,
    pub survivors: &'a [(&'a str, &'a MutantResult)],
    pub time: Duration,
    pub most_tries: u64,
    pub most_tests: usize,
}

#[derive(Default, Serialize, Deserialize)]
pub struct SearchResult {
    pub tests: Vec<write::Proven>,
    pub panics: Vec<FoundPanic>,
    pub no_input_found: Vec<NoInputFound>,
    /// They have an input, but no test: there would be too many, or it failed its proof.
    pub without_test: Vec<Id>,
    /// They are not in the code as it is now.
    pub gone: Vec<Id>,
    pub tries: u64,
    pub search_time: Duration,
    #[serde(skip)]
    pub cancelled: Option<Cancelled>,
}

#[derive(Debug, thiserror::Error)]
enum SuggestEvent {
    #[error("for inputs to {}, against {}", count(*.calls, "call"), count(*.mutants, "mutant"))]
    Searching { calls: usize, mutants: usize },
    #[error("{}", count(*.0, "suggestion"))]
    Proving(usize),
    #[error("the whole suite with {}, in a plain copy", count(*.0, "suggestion"))]
    Testing(usize),
    #[error(
        "no test program is built with {}, as when a library has `test = false` and only doctests; \
         add a test in `tests/` that others can follow",
        count(*.0, "mutant")
    )]
    NoPlace(usize),
    #[error("proving what was found; interrupt again to stop at once")]
    ProvingAfterInterrupt,
    #[error("{} left out, as clippy or the whole suite does not pass with them", count(*.0, "suggestion"))]
    BreakSuite(usize),
    #[error("the tests are not formatted, as rustfmt did not run: {0}")]
    NotFormatted(String),
}

impl Message for SuggestEvent {
    fn level(&self) -> Level {
        match self {
            Self::Searching { .. } => Level::Step("Searching"),
            Self::Proving(_) => Level::Step("Proving"),
            Self::Testing(_) => Level::Step("Testing"),
            Self::ProvingAfterInterrupt | Self::BreakSuite(_) => Level::Note,
            Self::NotFormatted(_) | Self::NoPlace(_) => Level::Warning,
        }
    }
}

/// It takes over the workspace's mirror.
pub fn suggest(workspace: &Workspace, settings: &Settings, request: &Request) -> Result<SearchResult> {
    let (frontend, source) = (&workspace.frontend, Source::of(workspace));
    let lines = Vec::from_iter(request.survivors.iter().map(|(file, it)| (*file, it.location.start.line)));
    let plan = Plan::new(&source, &lines, Some(request.report));
    let wanted = HashSet::<_>::from_iter(request.survivors.iter().map(|(_, mutant)| mutant.id));
    let program = Program::build(workspace, settings, &source, &plan, &|it| wanted.contains(&it.id))?;
    let all = program.catalogs().iter().flat_map(|catalog| &catalog.mutants);
    let mutants = Vec::from_iter(all.filter(|mutant| wanted.contains(&mutant.id)));
    let (gone, unbuilt) = missing(request, &mutants, &source);
    if !unbuilt.is_empty() {
        frontend.tell(SuggestEvent::NoPlace(unbuilt.len()));
    }

    frontend.tell(SuggestEvent::Searching { calls: program.calls(), mutants: mutants.len() });
    let mut search = Search::new(&program, &mutants, settings.seed);
    search.shunned = Some(machine::shunned(&program, request.report));
    search.sites_with_effects =
        source.functions_with_effects().into_iter().flat_map(|it| program.sites_in(it)).collect();
    search.counts_time = request.most_tries == u64::MAX;
    let started = find(&mut search, &program, request)?;
    let cancelled = frontend.cancellation.take_cause();
    let deadline = match cancelled {
        Some(_) => {
            frontend.tell(SuggestEvent::ProvingAfterInterrupt);
            Instant::now() + LAST_MOMENTS
        }
        None => Instant::now() + request.time.mul_f64(1.0 - FINDING_SHARE),
    };
    let witnesses = choose::choose(&program, &search, &mutants, request, deadline)?;
    let panics = panics::report(&program, &search, &mutants)?;
    let (search_time, cancelled) =
        (started.elapsed(), cancelled.or_else(|| frontend.cancellation.take_cause()));

    let mut drafts = Vec::from_iter(witnesses.into_iter().map(|it| Draft::new(it, &source, &plan, &mutants)));
    drafts.retain(|draft| !draft.kills.is_empty());
    drafts.retain(|draft| {
        let has_secret = secrets::has_part(draft.lines().concat().as_bytes());
        if has_secret {
            output::log("left out a test, as it holds the value of a variable that could be a secret");
        }
        !has_secret
    });
    let drafts = prove::prove(drafts, workspace, settings, &mutants)?;
    let tests = test::finish(drafts, &source, &Formatter::new(&workspace.root, frontend));
    let (mut no_input_found, without_test) = leftovers(&search, &mutants, &tests, request);
    let tries = search.tries;
    let unreached = |id| NoInputFound { id, tries, reached: 0, reason: Some(Reason::NotReached) };
    no_input_found.extend(unbuilt.into_iter().map(unreached));
    Ok(SearchResult { tests, panics, no_input_found, without_test, gone, tries, search_time, cancelled })
}

/// Of the survivors that are not among the `built`, those whose file has changed, and the others.
fn missing(request: &Request, built: &[&Mutant], source: &Source) -> (Vec<Id>, Vec<Id>) {
    let (mut gone, mut unbuilt) = (Vec::new(), Vec::new());
    for (file, mutant) in request.survivors.iter().filter(|(_, it)| built.iter().all(|own| own.id != it.id)) {
        let text = source.text_of(file).map(|it| it.trim_start_matches('\u{feff}'));
        let list = if text == Some(&request.report.files[*file].source) { &mut unbuilt } else { &mut gone };
        list.push(mutant.id);
    }
    (gone, unbuilt)
}

/// Gives when the search began, as if any build on the way had taken no time.
fn find(search: &mut Search, program: &Program, request: &Request) -> Result<Instant> {
    let (mut started, time) = (Instant::now(), request.time.mul_f64(FINDING_SHARE));
    search.begin(started + time)?;
    if search.steps > OPTIMISING_STEPS * search.tries && request.most_tries == u64::MAX {
        started += program.optimise(request.time.mul_f64(OPTIMISING_SHARE))?;
    }
    search.run(started + time, request.most_tries)?;
    Ok(started)
}

fn leftovers(
    search: &Search,
    mutants: &[&Mutant],
    tests: &[write::Proven],
    request: &Request,
) -> (Vec<NoInputFound>, Vec<Id>) {
    let is_unchecked =
        |it: &MutantResult| it.diagnosis.as_ref().is_some_and(|it| it.kind == DiagnosisKind::Unchecked);
    let unchecked: HashSet<_> =
        request.survivors.iter().filter(|(_, it)| is_unchecked(it)).map(|(_, it)| it.id).collect();
    let (mut no_input_found, mut without_test) = (Vec::new(), Vec::new());
    for (&&Mutant { id, ref function, ref switching, .. }, seen) in mutants.iter().zip(&search.progress) {
        // A hint is only checked as a bound, and another number may be one too.
        let moves_hint = function.ends_with("::size_hint") && seen.reached > 0 && seen.infected > 0;
        let no_difference = match seen.gave_other_value {
            // A test has seen it give another result.
            _ if unchecked.contains(&id) => Reason::Hidden,
            true if !seen.gave_other_value_in_view => Reason::Hidden,
            false if matches!(switching.watch, Watch::Condition { .. }) => Reason::OneSided,
            _ => Reason::NotToldApart,
        };
        let reason = match seen.reached {
            _ if tests.iter().any(|it| it.test.kills.contains(&id)) => continue,
            _ if seen.finds > 0 => {
                without_test.push(id);
                continue;
            }
            _ if seen.differs_on_machine => Reason::Machine,
            _ if seen.hidden > 0 || moves_hint => Reason::Hidden,
            _ if seen.differs_in_panic => Reason::Panics,
            reached if seen.reached_on_machine > reached => Reason::Machine,
            0 if seen.reached_in_panic > 0 => Reason::Panics,
            0 => Reason::NotReached,
            _ if search.is_exhausted => no_difference,
            1..THOROUGH_TRIES => Reason::FewInputs,
            reached if seen.infected < THOROUGH_INFECTIONS && reached < 10 * THOROUGH_TRIES => {
                Reason::FewInputs
            }
            _ => no_difference,
        };
        no_input_found.push(NoInputFound {
            id,
            tries: search.tries,
            reached: seen.reached,
            reason: Some(reason),
        });
    }
    (no_input_found, without_test)
}

/// Keeps only the tests with which the whole suite passes in a plain copy of the workspace.
pub fn keep_passing(
    found: &mut SearchResult,
    workspace: &Workspace,
    settings: &Settings,
    report: &Report,
) -> Result<()> {
    if found.tests.is_empty() {
        return Ok(());
    }
    workspace.frontend.tell(SuggestEvent::Testing(found.tests.len()));
    let admitted = suite::admitted(&found.tests, workspace, settings, report)?;
    let dropped = found.tests.len() - admitted.len();
    if dropped > 0 {
        workspace.frontend.tell(SuggestEvent::BreakSuite(dropped));
    }
    for (position, mut proven) in std::mem::take(&mut found.tests).into_iter().enumerate() {
        let Some(Admitted { feature, .. }) = admitted.iter().find(|it| it.position == position) else {
            output::log(format_args!("left out, as a plain copy refuses it: {}", proven.test.input));
            found.without_test.extend(proven.test.kills);
            continue;
        };
        feature.iter().for_each(|feature| proven.require(feature));
        found.tests.push(proven);
    }
    Ok(())
}

/// A test that asserts what an input gave.
pub struct Pinned {
    pub file: String,
    pub name: String,
    /// The whole file, with the test in it.
    pub text: String,
    pub code: String,
}

/// A new test that passes where `input` has this outcome, and fails on the difference. It is to stand in
/// `source`, and has not been run. `None` if the outcome is no value.
pub fn pin(
    workspace: &Workspace,
    source: &Source,
    plan: &Plan,
    input: &Input,
    outcome: &Outcome,
    difference: &Difference,
    name: &str,
) -> Option<Pinned> {
    let draft = Draft::pinning(source, plan, input, outcome, difference, name)?;
    let proven =
        test::finish(vec![draft], source, &Formatter::new(&workspace.root, &workspace.frontend)).pop()?;
    let text = write::with_tests(source.text_of(&proven.test.file)?, &[&proven], false);
    Some(Pinned { file: proven.test.file, name: proven.test.name, text, code: proven.test.code })
}
