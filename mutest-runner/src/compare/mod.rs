//! Runs the code before a change and after it on the same inputs. The old code is one more mutant.
//!
//! 1. [`subject`] finds the functions that the change bears on.
//! 2. [`versions`] builds both with [`probes`] on the changed lines. [`explore`] searches each program,
//!    and runs what it finds on both, for as long as there is [`doubt`].
//! 3. [`cause`] picks one small input for each cause of a difference.
//! 4. [`reproduce`] checks those on plain builds. Only then are they differences.

mod cause;
mod coverage;
mod doubt;
mod explore;
mod interface;
mod manifest;
mod pin;
mod probes;
mod reproduce;
mod result;
mod subject;
mod versions;

pub use explore::Patience;
pub use result::{Compared, Comparison, Difference, FunctionResult};

use crate::{
    change::{Changeset, Versions},
    error::Result,
    events::{Level, Message},
    output,
    process::Protection,
    report::count,
    search::{Plan, Source},
    settings::Settings,
    workspace::Workspace,
};
use mutest_core::mutant::Catalog;
use std::time::Duration;
use subject::{NEW, OLD, Sides, Subjects};
use versions::ProbedVersions;

/// Of the time, what the calls in the changed packages get before all are tried.
const NEAR_SHARE: f64 = 0.25;

pub struct Request<'a> {
    pub changeset: &'a Changeset,
    /// The merge base's and the working tree's.
    pub workspaces: Sides<Workspace>,
    pub catalogs: Sides<&'a [Catalog]>,
    pub settings: &'a Settings,
    /// Whether the changes in this file are to be compared.
    pub is_asked: &'a dyn Fn(&str) -> bool,
    pub calls: Calls<'a>,
    /// For the search. The builds come on top.
    pub time: Duration,
    pub patience: Patience,
    /// Called once both versions' dependencies are compiled, so that other builds can take them.
    pub has_dependencies: &'a dyn Fn(),
}

/// Which calls make the inputs.
#[derive(Clone, Copy, PartialEq)]
pub enum Calls<'a> {
    /// Those of the base's tests and public functions.
    All,
    /// The same, but in other packages only if the changed ones leave a doubt. Each costs two more builds.
    NearFirst,
    /// Of the private functions at these files and lines of the base.
    Direct(&'a [(String, u32)]),
}

#[derive(Debug, thiserror::Error)]
pub enum CompareEvent {
    #[error("private functions by direct calls, as no other input ran all their changes")]
    CallingDirectly,
    #[error("{} with {commit}", count(*.functions, "function"))]
    Comparing { functions: usize, commit: String },
    #[error("{} on plain builds of both versions", count(*.0, "difference"))]
    Reproducing(usize),
    #[error("{} on both versions", count(*.0, "input"))]
    Tried(usize),
    #[error(
        "the time ran out while {} had a changed line or a mutant of one that no input had shown; \
         `compare --time` searches for longer",
        count(*.0, "function")
    )]
    OutOfTime(usize),
}

impl Message for CompareEvent {
    fn level(&self) -> Level {
        match self {
            Self::Comparing { .. } | Self::CallingDirectly => Level::Step("Comparing"),
            Self::OutOfTime(_) => Level::Note,
            Self::Tried(_) => Level::Step("Tried"),
            Self::Reproducing(_) => Level::Step("Reproducing"),
        }
    }
}

/// Its differences are still to be reproduced. It builds in both workspaces' mirrors.
pub fn compare(request: Request) -> Result<Comparison> {
    let Request { changeset, ref workspaces, .. } = request;
    let impact = Versions::new(&workspaces[NEW].index, &changeset.files).changed_code();
    let mut subjects = Subjects::of(&impact, &changeset.files, request.is_asked);
    // The calls come from the base's tests, since those that the change edited are no evidence.
    let mut sources = match subjects.functions.is_empty() {
        true => Default::default(),
        false => workspaces.each_ref().map(Source::of),
    };
    let places = subjects.places_in_base(&mut sources);
    if places.is_empty() {
        return Ok(Comparison::without_runs(&subjects, "no function that the base has uses it"));
    }
    if !Protection::of_system().is_complete() {
        let reason = "this system cannot keep made-up inputs from your files and services";
        return Ok(Comparison::without_runs(&subjects, reason));
    }
    let frontend = &workspaces[NEW].frontend;
    let functions = subjects.functions.len();
    let places = match request.calls {
        Calls::Direct(chosen) => chosen,
        Calls::All | Calls::NearFirst => &places,
    };
    let places = Vec::from_iter(places.iter().map(|(file, line)| (&**file, *line)));
    // Any code that gets a value of a changed type may show the change, without naming the type.
    let may_stop_near = request.calls == Calls::NearFirst && subjects.items.is_empty();
    let versions = ProbedVersions::new(&request, subjects, sources);
    let source = &versions.sources[OLD];
    if let Calls::Direct(_) = request.calls {
        let Some(plan) = Plan::of_private(source, &places) else { return Ok(Comparison::default()) };
        frontend.tell(CompareEvent::CallingDirectly);
        return Ok(versions.compare(&plan, request.patience, request.time)?.comparison);
    }
    frontend.tell(CompareEvent::Comparing { functions, commit: changeset.commit.to_string() });
    if may_stop_near && let Some(plan) = Plan::within_packages(source, &places) {
        let patience = Patience { unsettled: request.patience.settled, ..request.patience };
        let explored = versions.compare(&plan, patience, request.time.mul_f64(NEAR_SHARE))?;
        if explored.is_conclusive {
            output::log("to try no calls in other packages, as those in the changed ones leave no doubt");
            return Ok(explored.comparison);
        }
    }
    let explored = versions.compare(&Plan::new(source, &places, None), request.patience, request.time)?;
    if explored.cut_short > 0 {
        frontend.tell(CompareEvent::OutOfTime(explored.cut_short));
    }
    Ok(explored.comparison)
}
