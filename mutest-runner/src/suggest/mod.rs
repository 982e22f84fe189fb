//! Finds inputs that tell undetected mutants from the original, and writes tests that kill them.
//!
//! 1. [`plan`] cuts the tests into sketches, and writes more from the signatures of public functions.
//! 2. [`hosts`] builds them into the mirror's test programs.
//! 3. [`search`] varies their literals, and chooses a few small inputs that kill the most.
//! 4. [`test`] writes each as a test, and [`prove`] builds and runs that both ways.

mod code;
pub mod crates;
mod hosts;
mod launch;
mod literal;
mod plan;
mod prove;
mod search;
mod sketch;
mod test;
mod value;
pub mod write;

use crate::{
    build::{Builder, additions::Additions},
    error::{Cancelled, Error, Result},
    events::{Note, Step},
    output,
    process::Protection,
    report::{MutantResult, NoInputFound, Report, SuggestedTest},
    secrets,
    settings::Settings,
    workspace::Workspace,
};
use crates::Crate;
use hosts::Hosts;
use launch::Launchers;
use mutest_core::{
    mutant::{Catalog, Id, LineIndex, Mutant},
    switch::trial::wire::Target,
};
use plan::Plan;
use prove::{Claim, Proof};
use search::{Runner, Search};
use serde::{Deserialize, Serialize};
use std::{
    collections::{BTreeMap, HashSet},
    time::{Duration, Instant},
};
use test::{Draft, Formatter};

/// The shares of the time by which inputs are to be found, and then chosen and shrunk.
const FINDING_SHARE: f64 = 0.55;
const CHOOSING_SHARE: f64 = 0.97;
/// An optimised build is made if the search is short of time, and the build should take less than this share of it.
const OPTIMISING_SHARE: f64 = 0.25;
/// For each second allowed, how many inputs in a row may bring nothing before the search gives up.
const PATIENCE_PER_SECOND: f64 = 400.0;
/// How long an interrupted search may take to make tests of what it has.
const LAST_MOMENTS: Duration = Duration::from_secs(2);

pub struct Request<'a> {
    pub report: &'a Report,
    pub survivors: &'a [(&'a str, &'a MutantResult)],
    pub crates: &'a [Crate],
    pub time: Duration,
    pub most_tries: u64,
    pub most_tests: usize,
}

#[derive(Default, Serialize, Deserialize)]
pub struct SearchResult {
    pub tests: Vec<write::Proven>,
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

pub fn suggest(workspace: &Workspace, settings: &Settings, request: &Request) -> Result<SearchResult> {
    if !Protection::of_system().is_complete() {
        return Err(Error::Usage(
            "`suggest` calls your code with made-up inputs, and this system cannot keep those calls from your \
             files and services. Run it on Linux, as under WSL, or on macOS"
                .into(),
        ));
    }
    let plan = Plan::new(request.crates, request.report, request.survivors);
    let frontend = &workspace.frontend;
    let cancellation = &frontend.cancellation;
    if plan.with_side_effects > 0 {
        frontend.tell(Note::CallsWithSideEffects(plan.with_side_effects));
    }
    if plan.surplus > 0 {
        frontend.tell(Note::SurplusCalls(plan.surplus));
    }
    let build_with = |additions: &mut dyn Additions| {
        let mut builder = Builder::new(workspace, settings)?;
        builder.additions = Some(additions);
        builder.build().and_then(|build| cancellation.check().map(|()| build))
    };
    let mut hosts = Hosts::new(&plan, request.crates);
    let build = build_with(&mut hosts)?;
    let wanted = HashSet::<_>::from_iter(request.survivors.iter().map(|(_, mutant)| mutant.id));
    let all =
        build.catalogs.iter().flat_map(|catalog| catalog.mutants.iter().map(move |mutant| (catalog, mutant)));
    let mutants = Vec::from_iter(all.filter(|(_, mutant)| wanted.contains(&mutant.id)));
    let is_gone = |id: &Id| !mutants.iter().any(|(_, mutant)| mutant.id == *id);
    let gone = request.survivors.iter().map(|(_, mutant)| mutant.id).filter(is_gone).collect();

    let launchers = Launchers::new(&build, settings, frontend)?;
    let runner = Runner {
        launchers: &launchers,
        targets: mutants.iter().map(|(_, it)| target(it)).collect(),
        hosts: hosts.tests(&build),
    };
    let sketches = BTreeMap::from_iter(runner.hosts.keys().map(|&number| (number, &plan.sketches[number].0)));
    frontend.tell(Step::Searching { calls: sketches.len(), mutants: mutants.len() });
    let functions = Vec::from_iter(mutants.iter().map(|(catalog, mutant)| function_of(catalog, mutant)));
    let mut sources = Vec::from_iter(mutants.iter().map(|(catalog, _)| &*catalog.source));
    sources.dedup();
    let mut started = Instant::now();
    let mut search = Search::new(&runner, sketches, &functions, &sources, settings.seed);
    let patience = (request.time.as_secs_f64() * PATIENCE_PER_SECOND) as u64;
    search.begin(started + request.time.mul_f64(FINDING_SHARE))?;
    let time_wanted =
        started.elapsed().mul_f64(patience.min(request.most_tries) as f64 / search.tries.max(1) as f64);
    if time_wanted > request.time {
        started += runner.optimise(&build, request.time.mul_f64(OPTIMISING_SHARE))?;
    }
    search.run(started + request.time.mul_f64(FINDING_SHARE), request.most_tries, patience)?;
    let cancelled = cancellation.take_cause();
    if cancelled.is_some() {
        frontend.tell(Note::ProvingAfterInterrupt);
    }
    let deadline = if cancelled.is_some() {
        Instant::now() + LAST_MOMENTS
    } else {
        started + request.time.mul_f64(CHOOSING_SHARE)
    };
    let finds = search::choose(&search, request.most_tests, deadline)?;
    let (search_time, cancelled) = (started.elapsed(), cancelled.or_else(|| cancellation.take_cause()));

    let mut proof = Proof { claims: Vec::new(), crates: request.crates };
    for find in &finds {
        let (sketch, place) = &plan.sketches[find.sketch];
        let krate = &request.crates[place.scope.krate];
        let is_taken = |name: &str| {
            proof.claims.iter().any(|it| [&it.draft.name, &it.draft.blind_name].contains(&&name.into()))
                || krate.files.iter().any(|file| file.text.contains(&format!("fn {name}(")))
        };
        let mut draft =
            Draft::new(find, sketch.filled(&find.input, &search.shapes[&find.sketch]), place, is_taken);
        draft.import_for(krate);
        if secrets::has_part(draft.code().as_bytes()) {
            output::log("left out a test, as it holds the value of a variable that could be a secret");
            continue;
        }
        proof
            .claims
            .push(Claim { draft, kills: find.kills.iter().map(|&it| mutants[it as usize].1).collect() });
    }
    if !proof.claims.is_empty() {
        frontend.tell(Step::Proving { tests: proof.claims.len() });
        let build = build_with(&mut proof)?;
        proof.run(&build, &Launchers::new(&build, settings, frontend)?)?;
        cancellation.check()?;
    }

    let formatter = Formatter::new(&workspace.root, frontend);
    let tests = Vec::from_iter(proof.claims.iter().map(|claim| proven(claim, request.crates, &formatter)));
    let (mut no_input_found, mut without_test) = (Vec::new(), Vec::new());
    for (&(_, &Mutant { id, .. }), mutant) in mutants.iter().zip(&search.mutants) {
        match mutant.finds {
            0 => no_input_found.push(NoInputFound { id, tries: search.tries, reached: mutant.reached }),
            _ => without_test.extend((!tests.iter().any(|it| it.test.kills.contains(&id))).then_some(id)),
        }
    }
    Ok(SearchResult {
        tests,
        no_input_found,
        without_test,
        gone,
        tries: search.tries,
        search_time,
        cancelled,
    })
}

fn target(mutant: &Mutant) -> Target {
    let switching = &mutant.switching;
    Target {
        site: switching.site,
        variant: switching.variant.into(),
        observed_site: switching.observed_at.0,
        observed_variant: switching.observed_at.1.into(),
        only_changes_value: switching.only_changes_value,
    }
}

fn function_of<'a>(catalog: &'a Catalog, mutant: &Mutant) -> &'a str {
    let function = catalog.functions.iter().find(|function| function.name == mutant.function);
    function
        .and_then(|it| LineIndex::new(&catalog.source).bytes(it.location))
        .map_or("", |bytes| &catalog.source[bytes])
}

fn proven(Claim { draft, kills }: &Claim, crates: &[Crate], formatter: &Formatter) -> write::Proven {
    let (place, kills) = (&draft.place, Vec::from_iter(kills.iter().map(|mutant| mutant.id)));
    let format = |code: String| {
        formatter.format(&code, &place.scope.file, place.scope.depth, crates[place.scope.krate].edition)
    };
    let ((code, margin), (blind_code, _)) = (format(draft.code()), format(draft.blind_code()));
    let comment = test::kills_comment(&kills);
    let test = SuggestedTest {
        name: draft.name.clone(),
        file: place.scope.file.clone(),
        line: place.after_line,
        input: draft.input(),
        code: format!("{comment}{code}"),
        blind_code: format!("{comment}{blind_code}"),
        kills,
    };
    write::Proven { test, blind_name: draft.blind_name.clone(), margin, new_module: place.new_module.clone() }
}
